# Turns a page of Documentation/ into the Markdown of a manual page.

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
	print
}
