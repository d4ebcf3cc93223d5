/* A recording in a regular file, up to the delivery of its samples. */
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_recording(input_as_file(data, size));
	return 0;
}
