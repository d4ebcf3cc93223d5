/* A recording that arrives through a pipe on standard input. */
#include "tests/fuzz/target.h"
#include "util/base/file.h"

#include <fcntl.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int ends[2];

	if (pipe(ends) || dup2(ends[0], STDIN_FILENO) < 0)
		abort();

	const size_t capacity = (size_t)fcntl(ends[1], F_GETPIPE_SZ);

	if (!succeeded(file_write(ends[1], data, MIN(size, capacity))))
		abort();
	close(ends[0]);
	close(ends[1]);
	read_recording("-");
	return 0;
}
