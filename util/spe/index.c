#include "util/spe/index.h"

#include "util/data/reader.h"

#define CPU_BLOCK_MAGIC UINT64_C(0x1010101010101010)
#define VERSION_1_SIZE (2 * sizeof(uint64_t))
#define LIMIT_BUFFERS LIMIT_CPUS
#define LIMIT_CLOCK_SHIFT 63

struct spe_cpu {
	uint64_t number;
	struct spe_core core;
};

struct spe_exit {
	uint64_t tid, offset;
};

struct index_pass {
	struct spe_index *index;
	struct recording *recording;
	struct table buffer_of_key;
	VECTOR(struct spe_cpu) cpus; /* empty in version 1 */
	VECTOR(struct spe_exit) exits;
};

static void index_pass_deinit(struct index_pass *pass)
{
	table_deinit(&pass->buffer_of_key);
	vector_deinit(&pass->cpus);
	vector_deinit(&pass->exits);
}

static bool read_cpu_block(struct index_pass *pass, struct cursor *body)
{
	const uint64_t magic = cursor_u64(body), number = cursor_u64(body);
	struct cursor words = cursor_split(body, 8 * cursor_count(body, cursor_u64(body), 8));
	const uint64_t midr = cursor_u64(&words);

	if (magic != CPU_BLOCK_MAGIC || words.overrun)
		return false;
	/* Past the PMU's type and its least interval. Older files end there, which reads as 0. */
	cursor_take(&words, 2 * sizeof(uint64_t));
	vector_push(&pass->cpus, (struct spe_cpu){ number, spe_core_of(midr, cursor_u64(&words)) });
	return true;
}

static struct error *read_description(struct index_pass *pass, const struct record *record)
{
	struct cursor body = record->body;

	if (cursor_u32(&body) != AUXTRACE_ARM_SPE)
		return NULL;
	cursor_u32(&body);
	if (cursor_left(&body) == VERSION_1_SIZE)
		return NULL;

	struct cursor rest = body;
	const uint64_t version = cursor_u64(&body), header_words = cursor_u64(&body);

	cursor_u64(&body); /* the PMU's type */

	uint64_t blocks = cursor_u64(&body);

	if (!body.overrun && version != 2)
		return error_at(ERR_UNSUPPORTED, record->offset,
				"version %" PRIu64 " of Arm SPE's description is not known",
				version);
	cursor_take(&rest, 8 * cursor_count(&rest, header_words, 8));
	while (blocks && read_cpu_block(pass, &rest))
		blocks--;
	if (blocks || body.overrun)
		damages_add(&pass->index->damages, record->offset, 0,
			    "the list of Arm SPE's CPUs is damaged");
	return NULL;
}

static void read_clock(struct spe_index *index, const struct record *record)
{
	struct cursor body = record->body;
	struct spe_clock clock = { .shift = cursor_u64(&body), .mask = UINT64_MAX };

	clock.multiplier = cursor_u64(&body);
	clock.zero = cursor_u64(&body);
	if (body.overrun || clock.shift > LIMIT_CLOCK_SHIFT) {
		damages_add(&index->damages, record->offset, record->size,
			    "the conversion of Arm SPE's timestamps is damaged");
		return;
	}

	/* The short form of the record ends here. */
	const uint64_t base = cursor_u64(&body), mask = cursor_u64(&body);

	cursor_u8(&body);
	if (cursor_u8(&body)) {
		clock.base = base;
		clock.mask = mask;
	}
	index->clock = clock;
}

static struct error *add_chunk(struct index_pass *pass, struct source *source,
			       const struct record *record)
{
	struct spe_index *index = pass->index;
	struct cursor body = record->body;
	struct spe_chunk chunk = { source, record->offset + record->size, cursor_u64(&body) };

	chunk.size = MIN(chunk.size, source->end - chunk.offset);
	chunk.position = cursor_u64(&body);
	cursor_u64(&body);

	const uint32_t number = cursor_u32(&body);
	const int32_t tid = cursor_s32(&body), cpu = cursor_s32(&body);
	const uint64_t key = (uint64_t)number << 32 | (uint32_t)(cpu < 0 ? ~tid : cpu);
	struct spe_buffer *buffer = table_get(&pass->buffer_of_key, key);

	if (cpu < -1 || cpu >= LIMIT_CPUS) {
		damages_add(&index->damages, record->offset, chunk.size,
			    "a CPU number is past the limit of 65535");
		return NULL;
	}
	if (!buffer) {
		if (index->buffers.count == LIMIT_BUFFERS)
			return error_at(ERR_UNSUPPORTED, record->offset,
					"more than the limit of %d trace buffers", LIMIT_BUFFERS);
		buffer = NEW(struct spe_buffer);
		*buffer = (struct spe_buffer){ cpu, tid };
		table_add(&pass->buffer_of_key, key, buffer);
		vector_push(&index->buffers, buffer);
	}
	vector_push(&buffer->chunks, chunk);
	buffer->size += chunk.size;
	index->size += chunk.size;
	return NULL;
}

static void count_losses(struct spe_index *index, struct cursor body)
{
	cursor_take(&body, 2 * sizeof(uint64_t));

	const uint64_t flags = cursor_u64(&body);

	index->truncations += (flags & PERF_AUX_FLAG_TRUNCATED) != 0;
	index->partial_records += (flags & PERF_AUX_FLAG_PARTIAL) != 0;
	index->collisions += (flags & PERF_AUX_FLAG_COLLISION) != 0;
}

static struct error *take_in(struct index_pass *pass, const struct reader *reader,
			     const struct record *record)
{
	if (record->type == RECORD_AUXTRACE_INFO)
		return read_description(pass, record);
	if (record->type == RECORD_AUXTRACE && !reader->block->is_decompressed)
		return add_chunk(pass, reader->source, record);
	if (record->type == RECORD_TIME_CONV)
		read_clock(pass->index, record);
	else if (record->type == PERF_RECORD_AUX)
		count_losses(pass->index, record->body);
	else if (record->type == PERF_RECORD_EXIT && !pass->index->has_times)
		vector_push(&pass->exits,
			    (struct spe_exit){ (uint32_t)record->task.tid, record->offset });
	else
		tenants_add(&pass->index->tenants, record);
	return NULL;
}

static struct error *read_source(struct index_pass *pass, struct source *source)
{
	CLEANUP(block_store_deinit) struct block_store store;
	CLEANUP(reader_deinit) struct reader reader;
	struct damages reported_by_the_session = { 0 };
	struct record record;

	block_store_init(&store);
	reader_init(&reader, &pass->recording->events, source, &store, &reported_by_the_session);
	for (;;) {
		TRY(reader_next(&reader, &record));
		if (!record.bytes)
			return NULL;
		TRY(take_in(pass, &reader, &record));
	}
}

static int compare_cpus(const void *a, const void *b)
{
	return COMPARE(((const struct spe_cpu *)a)->number, ((const struct spe_cpu *)b)->number);
}

static int compare_exits(const void *left, const void *right)
{
	const struct spe_exit *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->offset, b->offset);
}

/* For a buffer whose CPU is not listed: what all CPUs have in common. */
static struct spe_core common_core(const struct index_pass *pass)
{
	const char *midr = pass->recording->features.cpu_id;

	if (!pass->cpus.count)
		return spe_core_of(midr ? strtoull(midr, NULL, 16) : 0, 0);

	struct spe_core core = pass->cpus.items->core;

	vector_for_each(cpu, &pass->cpus) {
		core.sources = cpu->core.sources == core.sources ? core.sources : NULL;
		core.reports_snoops &= cpu->core.reports_snoops;
	}
	return core;
}

static void describe_buffers(struct index_pass *pass)
{
	const struct spe_core common = common_core(pass);

	vector_sort(&pass->cpus, compare_cpus);
	vector_sort(&pass->exits, compare_exits);
	vector_for_each(item, &pass->index->buffers) {
		struct spe_buffer *buffer = *item;
		const uint64_t number = (uint64_t)buffer->cpu, tid = (uint32_t)buffer->tid;
		const struct spe_cpu *cpu = vector_floor(&pass->cpus, number, number);
		const struct spe_exit *exit = vector_floor(&pass->exits, tid, tid);

		buffer->core = cpu && cpu->number == number ? cpu->core : common;
		buffer->exit_offset =
			buffer->cpu < 0 && exit && exit->tid == tid ? exit->offset : 0;
	}
}

struct error *spe_index_read(struct spe_index *index, struct recording *recording)
{
	CLEANUP(index_pass_deinit) struct index_pass pass = { index, recording };

	*index = (struct spe_index){ .has_times = recording_samples(recording, PERF_SAMPLE_TIME) };
	TRY(recording_make_rereadable(recording));
	vector_for_each(source, &recording->sources)
		TRY(read_source(&pass, source));
	describe_buffers(&pass);
	return NULL;
}

void spe_index_deinit(struct spe_index *index)
{
	vector_for_each(buffer, &index->buffers) {
		vector_deinit(&(*buffer)->chunks);
		free(*buffer);
	}
	vector_deinit(&index->buffers);
	tenants_deinit(&index->tenants);
}
