#compdef perfscope
# zsh completion for perfscope. Commands and options come from its own --help.

local -a command=(${(Q)words[1]}) subcommands flags
local word

for word in '' $words[2,CURRENT-1]; do
	[[ -z $word || -n ${(M)subcommands:#$word:*} ]] || continue
	command+=($word)
	subcommands=(${(f)"$($command --help 2>/dev/null |
		sed -n '/^Commands:/,/^$/s/^  \([^ ]*\) */\1:/p')"})
done

if [[ $PREFIX == -* ]]; then
	flags=(${(f)"$($command --help 2>/dev/null |
		sed -n 's/^  \(-., \|    \)\(--[[:alnum:]_-]*\)\([ =[][^ ]\+\)\? */\2:/p')"})
	_describe option flags
elif [[ $command[-1] == (record|stat|top) && $words[CURRENT-1] == (-e|--event) ]]; then
	compadd -- $($command[1] list --raw-dump 2>/dev/null)
elif (($#subcommands)); then
	_describe command subcommands
else
	_files
fi
