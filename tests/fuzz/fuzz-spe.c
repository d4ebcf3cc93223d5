/* The bytes of an Arm SPE trace. However it is cut into chunks, it holds the same records. */
#include "tests/fuzz/target.h"

#include "util/base/file.h"
#include "util/spe/buffer-reader.h"
#include "util/spe/itrace.h"

#include <fcntl.h>

static const uint64_t midrs[] = { 0x410fd0c0, 0xc00fac40, 0x480fd060, 0 };

/* A sum of all that is decoded, which depends on its order. */
static uint64_t decode(struct source *source, size_t chunk_size, const struct spe_core *core)
{
	struct spe_buffer buffer = { .size = source->end };
	CLEANUP(spe_reader_deinit) struct spe_reader reader;
	struct damages damages = { 0 };
	struct spe_record record = { 0 };
	uint64_t sum = 0;

	for (uint64_t at = 0; at < source->end; at += chunk_size)
		vector_push(
			&buffer.chunks,
			(struct spe_chunk){ source, at, MIN(chunk_size, source->end - at), at });
	spe_reader_init(&reader, &buffer, 0, &damages);
	while (succeeded(spe_reader_next(&reader, &record)) && record.present) {
		sum = sum * 31 + spe_data_src(&record, core) + itrace_events_of(&record);
		for (enum spe_field field = 0; field < SPE_UNUSED; field++)
			sum = sum * 31 + spe_record_address(&record, field);
	}
	if (reader.bytes_read != source->end)
		abort();
	vector_deinit(&buffer.chunks);
	return sum;
}

/* The first byte chooses the core and the size of the chunks. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	const struct spe_core core = spe_core_of(midrs[data[0] % ARRAY_SIZE(midrs)], 0);
	AUTO_CLOSE int fd = open(input_as_file(data + 1, size - 1), O_RDONLY);
	struct source source = { .fd = fd, .seekable = true, .end = size - 1 };

	if (decode(&source, size, &core) != decode(&source, 1 + data[0] / 4, &core))
		abort();
	return 0;
}
