/* A zip, from each page of which a library may have been mapped. */
#include "tests/fuzz/target.h"
#include "util/base/file.h"
#include "util/symbol/zip.h"

#include <fcntl.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = open(input_as_file(data, size), O_RDONLY | O_CLOEXEC);

	for (uint64_t offset = 0; offset <= size; offset += 4 * KIB) {
		const struct file_part part = zip_find_library(fd, offset);
		AUTO_CLOSE int copy = part.size ? zip_extract(fd, &part) : -1;

		if (!file_part_holds(&part, offset) ||
		    (copy >= 0 && (uint64_t)lseek(copy, 0, SEEK_END) != part.size))
			abort();
	}
	return 0;
}
