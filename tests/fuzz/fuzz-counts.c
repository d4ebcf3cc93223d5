/* A byte that chooses a view, then a recording of counts. */
#include "tests/fuzz/target.h"

static const char *const commands[] = {
#include "tests/fuzz/count-commands.inc"
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	AUTO_FREE char *line = xasprintf("%s -o - -i %s", commands[data[0] % ARRAY_SIZE(commands)],
					 input_as_file(data + 1, size - 1));

	run_perfscope(line);
	return 0;
}
