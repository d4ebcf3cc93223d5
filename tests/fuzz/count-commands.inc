/* A stored case's first byte is a place in this list, so add at the end. */
"stat report",
"stat report --summary -j -A",
"stat report --summary -x, --per-core",
"stat report --per-thread --no-scale",
"stat report --per-cache --metric-only",
"stat report --per-node --hybrid-merge -j --metric-only",
