#compdef perfscope
# zsh completion for perfscope. Commands and options come from its own --help.

local -a command=(${(Q)words[1]}) commands options
local word

for word in '' $words[2,CURRENT-1]; do
	[[ -z $word || -n ${(M)commands:#$word:*} ]] || continue
	command+=($word)
	commands=(${(f)"$($command --help 2>/dev/null |
		sed -n '/^Commands:/,/^$/s/^  \([^ ]*\) */\1:/p')"})
done

if [[ $PREFIX == -* ]]; then
	options=(${(f)"$($command --help 2>/dev/null |
		sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\)\([ =[][^ ]\+\)\? */\2:/p')"})
	_describe option options
elif (($#commands)); then
	_describe command commands
else
	_files
fi
