/* Ids that perfscope makes up for files without a build id. Their last bytes mark them as such. */
#pragma once

#include "util/data/build-id.h"

/* From all the bytes of a file. Of size 0 if it cannot be read. */
struct build_id content_id_of_file(int fd);
struct build_id content_id_of_bytes(const void *bytes, size_t size);

/* Stands for contents that nobody saw, so no file has it. */
struct build_id content_id_unknown(void);

bool build_id_is_made(const struct build_id *id);
