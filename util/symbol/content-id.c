#include "util/symbol/content-id.h"

#include "util/base/alloc.h"
#include "util/base/table.h"

#include <unistd.h>

#define MARK "made"
#define MARK_SIZE (sizeof(MARK) - 1)
#define READ_STEP (128 * KIB)

_Static_assert(sizeof(XXH128_canonical_t) + MARK_SIZE == BUILD_ID_MAX_SIZE, "the two fill an id");

static struct build_id id_of_hash(XXH128_hash_t hash)
{
	struct build_id id = { .size = BUILD_ID_MAX_SIZE };
	XXH128_canonical_t bytes;

	XXH128_canonicalFromHash(&bytes, hash);
	memcpy(id.bytes, &bytes, sizeof(bytes));
	memcpy(id.bytes + sizeof(bytes), MARK, MARK_SIZE);
	return id;
}

struct build_id content_id_of_file(int fd)
{
	AUTO_FREE char *bytes = xmalloc(READ_STEP);
	const off_t size = lseek(fd, 0, SEEK_END);
	XXH3_state_t state;

	XXH3_128bits_reset(&state);
	for (off_t done = 0; done != size;) {
		const ssize_t got = pread(fd, bytes, MIN(READ_STEP, (size_t)(size - done)), done);

		if (size < 0 || got <= 0)
			return (struct build_id){ 0 };
		XXH3_128bits_update(&state, bytes, (size_t)got);
		done += got;
	}
	return id_of_hash(XXH3_128bits_digest(&state));
}

struct build_id content_id_of_bytes(const void *bytes, size_t size)
{
	return id_of_hash(XXH3_128bits(bytes, size));
}

struct build_id content_id_unknown(void)
{
	return id_of_hash((XXH128_hash_t){ 0 });
}

bool build_id_is_made(const struct build_id *id)
{
	return id->size == BUILD_ID_MAX_SIZE &&
	       !memcmp(id->bytes + BUILD_ID_MAX_SIZE - MARK_SIZE, MARK, MARK_SIZE);
}
