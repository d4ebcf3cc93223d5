/* Stands in for libFuzzer, so that any compiler and build can run a target on stored inputs. */
#include "tests/fuzz/target.h"
#include "util/base/file.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO_STRBUF struct strbuf input = { 0 };

		if (!succeeded(file_read_all(argv[i], MIB, &input)))
			return EXIT_FAILURE;
		fprintf(stderr, "replaying %s\n", argv[i]);

		AUTO_FREE uint8_t *exact = xmemdup(input.bytes, input.length);

		LLVMFuzzerTestOneInput(exact, input.length);
	}
	return EXIT_SUCCESS;
}
