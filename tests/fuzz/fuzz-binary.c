/* A byte that chooses a command, then the sampled binary, which is also its own .dwp package. */
#include "tests/fuzz/target.h"

static const char *const commands[] = {
#include "tests/fuzz/binary-commands.inc"
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	AUTO_FREE char *line = xasprintf("%s --symfs=. --jobs=1 -i binary.data",
					 commands[data[0] % ARRAY_SIZE(commands)]);

	/* The recording's binary is a link to this file. */
	input_as_file(data + 1, size - 1);
	run_perfscope(line);
	return 0;
}
