/* A byte that chooses a command, then a recording: the whole way from a file to a view. */
#include "tests/fuzz/target.h"

static const char *const commands[] = {
#include "tests/fuzz/report-commands.inc"
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	AUTO_FREE char *line = xasprintf("%s --symfs=. --kallsyms=kallsyms --jobs=1 -i %s",
					 commands[data[0] % ARRAY_SIZE(commands)],
					 input_as_file(data + 1, size - 1));

	run_perfscope(line);
	return 0;
}
