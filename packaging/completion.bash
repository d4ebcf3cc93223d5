# bash completion for perfscope. Commands and options come from its own --help.

_perfscope_commands() {
	"$@" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
}

_perfscope() {
	local command=("$1") current=$2 word words

	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		if _perfscope_commands "${command[@]}" | grep -qxF -- "$word"; then
			command+=("$word")
		fi
	done
	if [[ $current == -* ]]; then
		words=$("${command[@]}" --help 2>/dev/null |
			sed -n 's/^  \(-., \|    \)\(--[[:alnum:]_-]*\).*/\2/p')
	elif [[ ${command[-1]} =~ ^(record|stat|top)$ && ($3 == -e || $3 == --event) ]]; then
		words=$("$1" list --raw-dump 2>/dev/null)
	else
		words=$(_perfscope_commands "${command[@]}")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _perfscope perfscope
