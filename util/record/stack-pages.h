/*
 * The kernel's copy of a user stack stops at the first page that the program never touched, such as
 * one inside a large array. Reading such a page from outside maps the shared zero page there.
 */
#pragma once

#include "util/base/text.h"
#include "util/data/record.h"

static inline bool map_is_main_stack(const struct mmap_record *map)
{
	return text_equal(map->path, "[stack]");
}

/* Does nothing unless the map is a main thread's stack that we may read. */
void stack_pages_touch(const struct mmap_record *map);
