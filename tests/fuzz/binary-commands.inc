/* A stored case's first byte is a place in this list, so add at the end. */
"script -F ip,sym,srcline --inline",
"annotate --json",
"report --stdio --sort type,typeoff",
"report --stdio --no-children -g none",
