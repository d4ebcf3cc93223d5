/* A byte that chooses a command, then a recording: the whole way from a file to a view. */
#include "tests/fuzz/target.h"
#include "util/base/text.h"

static const char *const commands[] = {
#include "tests/fuzz/report-commands.inc"
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	const char *command = commands[data[0] % ARRAY_SIZE(commands)];
	AUTO_FREE char *line = xasprintf("%s --symfs=. --kallsyms=kallsyms --jobs=1 %s %s", command,
					 text_starts_with(command, "diff") ? "" : "-i",
					 input_as_file(data + 1, size - 1));

	run_perfscope(line);
	return 0;
}
