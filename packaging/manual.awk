# Turns a page of Documentation/ into the Markdown of a manual page.

function cells(row, into,    count, i) {
	gsub(/\\\|/, "\001", row)
	gsub(/^\| *| *\|$/, "", row)
	count = split(row, into, / *\| */)
	for (i = 1; i <= count; i++)
		gsub(/\001/, "|", into[i])
	return count
}

/^```/ { fenced = !fenced }
fenced { print; next }

NR == 1 { printf "# NAME\n\n%s - ", $2; next }
!summary && !NF { next }
{ summary = 1 }

/^## / { $0 = toupper($0) }
/^##/ { $0 = substr($0, 2) }

# A link to another file is of no use in a terminal, so only its text stays.
{
	while (match($0, /\[[^]]*\]\([^)]*\)/)) {
		link = substr($0, RSTART, RLENGTH)
		$0 = substr($0, 1, RSTART - 1) substr(link, 2, index(link, "](") - 2) \
			substr($0, RSTART + RLENGTH)
	}
}

# A table is too wide for a terminal, so each row becomes a term and its definition.
!/^\|/ { columns = 0; print; next }
!columns { columns = cells($0, heading); next }
/^[-|: ]*$/ { next }
{
	cells($0, cell)
	printf "%s\n: ", cell[1]
	for (i = 2; i <= columns; i++) {
		if (cell[i] != "")
			printf "%s%s%s", (columns > 2 ? heading[i] ": " : ""), cell[i], (i < columns ? "; " : "")
	}
	printf "\n\n"
}
