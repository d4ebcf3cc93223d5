#include "util/callchain/frame.h"

#include "util/base/parallel.h"
#include "util/base/radix-sort.h"
#include "util/symbol/origin.h"
#include "util/symbol/sources.h"

#include <gelf.h>

#define FRAMES_IN_SLAB 255

void frames_deinit(struct frames *frames)
{
	vector_deinit(&frames->list);
	shared_table_deinit(&frames->by_address);
	arena_deinit(&frames->pool.arena);
	frames->pool = (struct frame_pool){ 0 };
	frames->resolved = frames->with_sources = 0;
	frames->generation++;
}

static bool same_frame(const void *item, const void *wanted)
{
	const struct frame *a = item, *b = wanted;

	return a->address == b->address && a->dso == b->dso && a->mode == b->mode &&
	       a->is_return_address == b->is_return_address;
}

static struct frame *add_frame(struct frames *frames, struct frame_pool *pool, uint64_t key,
			       const struct frame *wanted)
{
	if (pool->next == pool->end) {
		char *room = arena_alloc(&pool->arena, (FRAMES_IN_SLAB + 1) * sizeof(struct frame));

		pool->next = (struct frame *)(room + -(uintptr_t)room % sizeof(struct frame));
		pool->end = pool->next + FRAMES_IN_SLAB;
	}
	*pool->next = *wanted;
	return shared_table_add(&frames->by_address, key, pool->next++, same_frame);
}

/* The outcome is the same in whatever order threads get here. */
static void reach_again(struct frame *frame, const struct map *map, uint64_t address)
{
	const uint64_t known_address = __atomic_load_n(&frame->virtual_address, __ATOMIC_RELAXED);
	const struct map *known = __atomic_load_n(&frame->map, __ATOMIC_RELAXED);

	if (known_address && known_address != address)
		__atomic_store_n(&frame->virtual_address, 0, __ATOMIC_RELAXED);
	while (known != map && known->serial > map->serial &&
	       !__atomic_compare_exchange_n(&frame->map, &known, map, true, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED))
		continue;
}

const struct frame *frames_find(struct frames *frames, struct frame_pool *pool,
				const struct map *map, enum cpu_mode mode, uint64_t address,
				bool is_return_address)
{
	const struct frame wanted = {
		.dso = map ? map->dso : NULL,
		.address = map ? map_dso_address(map, address) : address,
		.map = map,
		.virtual_address = address,
		.mode = mode,
		.index = UNLISTED,
		.is_return_address = is_return_address && map,
		.has_symbol = !map,
		.is_resolved = !map,
		.has_source = !map,
	};
	const uint64_t key = frame_key(map, address);
	struct frame *frame = shared_table_find(&frames->by_address, key, same_frame, &wanted)
				      ?: add_frame(frames, pool, key, &wanted);

	if (map)
		reach_again(frame, map, address);
	return frame;
}

void frames_list(struct frames *frames, const struct frame *frame)
{
	struct frame *own = (struct frame *)frame;

	own->index = (uint32_t)frames->list.count;
	vector_push(&frames->list, own);
	if (frames->names_at_once) {
		own->symbol = frame_symbol(frame);
		own->has_symbol = true;
	}
}

const struct frame *frames_intern(struct frames *frames, const struct map *map, enum cpu_mode mode,
				  uint64_t address, bool is_return_address)
{
	const struct frame *frame =
		frames_find(frames, &frames->pool, map, mode, address, is_return_address);

	if (frame->index == UNLISTED)
		frames_list(frames, frame);
	return frame;
}

const struct frame *frames_copy(struct frames *frames, const struct frame *original,
				const struct map *map)
{
	const size_t count = frames->list.count;
	const uint64_t address =
		map ? original->address - map->offset + map->start : original->address;
	const uint32_t index =
		frames_intern(frames, map, original->mode, address, original->is_return_address)
			->index;
	struct frame *frame = frames->list.items[index];

	if (index == count && frame->dso == original->dso) {
		*frame = *original;
		frame->map = map;
		frame->index = index;
	} else if (!original->virtual_address) {
		frame->virtual_address = 0;
	}
	return frame;
}

/* Whether the instruction before a user address is a direct call. */
static bool follows_call(const struct frame *frame)
{
	Elf *elf = frame->mode == MODE_USER ? dso_elf(frame->dso) : NULL;
	size_t size = 0;
	const uint8_t *file = elf ? (const uint8_t *)elf_rawfile(elf, &size) : NULL;
	GElf_Ehdr header;

	if (!file || frame->address < 5 || frame->address > size || !gelf_getehdr(elf, &header))
		return false;
	if (header.e_machine == EM_AARCH64)
		return (file[frame->address - 1] & 0xfc) == 0x94;
	return (header.e_machine == EM_X86_64 || header.e_machine == EM_386) &&
	       file[frame->address - 5] == 0xe8;
}

/* A symbol without a size reaches the next one, which may be far off after stripping. */
static const struct symbol *symbol_at(struct dso *dso, uint64_t address)
{
	const struct symbol *symbol = dso_symbol_at(dso, address);
	uint64_t start;

	if (symbol && symbol->is_label && dso_state(dso) == DSO_STRIPPED &&
	    dso_function_start(dso, address, &start) && start > symbol->start)
		return NULL;
	return symbol;
}

/*
 * A call that never returns can be a function's last instruction, and then its return address is
 * not in that function. But a chain may also hold a function's own start, such as a trampoline's.
 */
const struct symbol *frame_look_up_symbol(const struct frame *frame)
{
	const struct symbol *symbol = symbol_at(frame->dso, frame->address);

	if (frame->is_return_address && (!symbol || symbol->start == frame->address) &&
	    follows_call(frame))
		return symbol_at(frame->dso, frame->address - 1);
	return symbol;
}

bool frame_look_up_start(const struct frame *frame, uint64_t *start)
{
	const bool found = dso_function_start(frame->dso, frame->address, start);

	if (frame->is_return_address && (!found || *start == frame->address) && follows_call(frame))
		return dso_function_start(frame->dso, frame->address - 1, start);
	return found;
}

void address_add_as_name(struct strbuf *out, uint64_t address)
{
	strbuf_add_text(out, address ? "0x" : "");
	strbuf_repeat(out, '0', __builtin_clzll(address | 1) / 4);
	strbuf_add_hex(out, address, 0);
}

void call_add_name(struct strbuf *out, const struct call *call)
{
	if (call->symbol)
		strbuf_add_text(out, symbol_name(call->symbol));
	else
		address_add_as_name(out, frame_unnamed_address(call->frame));
}

static uint64_t source_address(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	return frame->address -
	       (frame->is_return_address && (!symbol || symbol->start != frame->address));
}

/* The functions at the address, innermost first. Returns their number. */
static inline uint16_t sources_of(const struct frame *frame, const struct source_frame **sources)
{
	*sources = frame->source;
	if (LIKELY(frame->has_source))
		return frame->source_count;

	const size_t count = dso_source_frames(frame->dso, source_address(frame), sources);

	return count <= UINT16_MAX ? (uint16_t)count : 0;
}

static struct source_line line_at_level(const struct frame *frame, size_t level)
{
	const struct source_frame *sources;

	if (level >= sources_of(frame, &sources))
		return (struct source_line){ 0 };
	dso_read_lines(frame->dso);
	return sources[level].line;
}

struct source_line frame_source_line(const struct frame *frame)
{
	return line_at_level(frame, 0);
}

size_t frame_call_count(const struct frame *frame, bool inlines)
{
	const struct source_frame *sources;

	return inlines ? sources_of(frame, &sources) ?: 1 : 1;
}

struct call frame_call(const struct frame *frame, bool inlines, size_t level)
{
	const struct source_frame *sources;
	const bool inlined = inlines && level + 1 < sources_of(frame, &sources);

	return (struct call){ frame, inlined ? sources[level].inlined : frame_symbol(frame),
			      (uint32_t)level };
}

struct source_line call_source_line(const struct call *call)
{
	return line_at_level(call->frame, call->level);
}

/* The frames that one thread looks up, because they are in one dso. */
struct dso_frames {
	VECTOR(struct frame *) list;
};

struct resolution {
	VECTOR(struct dso_frames) by_dso;
	enum frame_detail detail;
};

static void resolve_sources(const struct dso_frames *frames)
{
	AUTO_VECTOR VECTOR(uint64_t) addresses = { 0 };

	vector_for_each(frame, &frames->list)
		vector_push(&addresses, source_address(*frame));
	vector_radix_sort(&addresses);
	dso_prepare_source_frames(frames->list.items[0]->dso, addresses.items, addresses.count);
	vector_for_each(slot, &frames->list) {
		struct frame *frame = *slot;

		frame->source_count = sources_of(frame, &frame->source);
		frame->has_source = true;
		for (size_t level = 0; level + 1 < frame->source_count; level++)
			symbol_name(frame->source[level].inlined);
	}
}

static void resolve_dso(void *context, size_t index)
{
	const struct resolution *resolution = context;
	const struct dso_frames *frames = &resolution->by_dso.items[index];

	vector_for_each(slot, &frames->list) {
		struct frame *frame = *slot;

		frame->symbol = frame_symbol(frame);
		frame->has_start = !frame->symbol && frame_look_up_start(frame, &frame->start);
		frame->has_symbol = frame->is_resolved = true;
		if (frame->symbol)
			symbol_name(frame->symbol);
	}
	if (!frames->list.count)
		return;
	origin_of(frames->list.items[0]->dso); /* which is then only read */
	if (resolution->detail == FRAME_NAMES)
		return;
	if (resolution->detail == FRAME_LINES)
		dso_read_lines(frames->list.items[0]->dso);
	resolve_sources(frames);
}

struct error *frames_resolve(struct frames *frames, enum frame_detail detail, unsigned jobs,
			     const struct progress *progress)
{
	struct resolution resolution = { .detail = detail };
	const bool sources = detail != FRAME_NAMES;

	TRY(progress_update(progress, "Reading symbols", 0, 0));
	for (size_t i = sources ? frames->with_sources : frames->resolved; i < frames->list.count;
	     i++) {
		struct frame *frame = frames->list.items[i];

		if (sources ? frame->has_source : frame->is_resolved)
			continue;

		struct dso_frames *own = vector_at(&resolution.by_dso, frame->dso->index);

		vector_push(&own->list, frame);
	}
	parallel_for(jobs, resolution.by_dso.count, resolve_dso, &resolution);
	vector_for_each(list, &resolution.by_dso)
		vector_deinit(&list->list);
	vector_deinit(&resolution.by_dso);
	frames->resolved = frames->list.count;
	frames->with_sources = sources ? frames->resolved : frames->with_sources;
	return NULL;
}
