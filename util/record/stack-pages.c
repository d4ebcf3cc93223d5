#include "util/record/stack-pages.h"

#include <sys/uio.h>
#include <unistd.h>

/* From its growing end. The kernel reports the map again each time that it grows. */
#define MOST_PAGES 64

void stack_pages_touch(const struct mmap_record *map)
{
	if (!map_is_main_stack(map))
		return;

	const size_t page = (size_t)getpagesize(), count = MIN(map->length / page, MOST_PAGES);
	struct iovec pages[MOST_PAGES];
	char bytes[MOST_PAGES];

	for (size_t i = 0; i < count; i++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
		pages[i] = (struct iovec){ (void *)(uintptr_t)(map->start + i * page), 1 };
	}
	process_vm_readv(map->pid, &(const struct iovec){ bytes, count }, 1, pages, count, 0);
}
