/*
 * A byte that chooses a command, then its options. The commands run, because sort keys, fields and
 * ranges are parsed late; so only those that neither write files nor start programs are listed.
 */
#include "tests/fuzz/target.h"

static const char *const commands[] = {
#include "tests/fuzz/option-commands.inc"
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	AUTO_FREE char *line =
		xasprintf("%s --symfs=. --kallsyms=kallsyms %.*s",
			  commands[data[0] % ARRAY_SIZE(commands)], (int)size - 1, data + 1);

	run_perfscope(line);
	return 0;
}
