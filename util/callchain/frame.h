/*
 * An address in a binary, interned: every process that runs the same code shares its frames. Only
 * their owner changes them, in frames_resolve(). Until then, each question is put to the binary.
 */
#pragma once

#include "util/base/shared-table.h"
#include "util/base/strbuf.h"
#include "util/machine/map.h"

#define UNLISTED UINT32_MAX /* the index of what only a worker has met so far */

/* It fills one cache line: waiting for frames is much of what an analysis costs. */
struct frame {
	struct dso *dso;	  /* NULL if nothing was mapped there */
	uint64_t address;	  /* the dso address; the virtual address without a dso */
	const struct map *map;	  /* the oldest through which it was reached; NULL without a dso */
	uint64_t virtual_address; /* where every process had it; 0 if they differ */
	uint32_t index;		  /* from 0, in order of listing: for arrays of per-frame data */
	enum cpu_mode mode : 8;
	/* A caller's: the call itself is just before it, and its lines are looked up there. */
	bool is_return_address : 1;

	/* Set by frames_resolve(): use the functions below. */
	bool has_symbol : 1, is_resolved : 1, has_source : 1, has_start : 1;
	uint16_t source_count;
	const struct symbol *symbol;
	uint64_t start; /* if `has_start`: that of a function without a name */
	const struct source_frame *source;
};

const struct symbol *frame_look_up_symbol(const struct frame *frame);
bool frame_look_up_start(const struct frame *frame, uint64_t *start);

/* The real function at the address, never an inlined one. NULL if unknown. */
static inline const struct symbol *frame_symbol(const struct frame *frame)
{
	return LIKELY(frame->has_symbol) ? frame->symbol : frame_look_up_symbol(frame);
}

/* Whether the frame has no symbol, but lies in a function whose bounds are known. */
static inline bool frame_is_in_unnamed_function(const struct frame *frame)
{
	return LIKELY(frame->is_resolved)
		       ? frame->has_start
		       : !frame_symbol(frame) && frame_look_up_start(frame, &(uint64_t){ 0 });
}

/* For a frame without a symbol: the dso address of its function's start, or else its own. */
static inline uint64_t frame_unnamed_start(const struct frame *frame)
{
	uint64_t start = frame->start;
	const bool has_start = LIKELY(frame->is_resolved)
				       ? frame->has_start
				       : !frame_symbol(frame) && frame_look_up_start(frame, &start);

	return has_start ? start : frame->address;
}

/* What stands for a missing name. As in perf, a caller without bounds has its virtual address. */
static inline uint64_t frame_unnamed_address(const struct frame *frame)
{
	return frame->is_return_address && frame->virtual_address &&
			       !frame_is_in_unnamed_function(frame)
		       ? frame->virtual_address
		       : frame_unnamed_start(frame);
}

/* An address in a name's place: "%#.16x", which gives zero no prefix. */
void address_add_as_name(struct strbuf *out, uint64_t address);

/* The address's own line: the innermost, where functions are inlined. */
struct source_line frame_source_line(const struct frame *frame);

/* A frame is one function, or several where some were inlined. A view shows each as a call. */
struct call {
	const struct frame *frame;
	const struct symbol *symbol; /* NULL if unknown; symbol->inlined marks an inlined one */
	uint32_t level;		     /* of inlining: 0 is the frame's innermost function */
};

/* The real function's, on the innermost line. */
static inline struct call frame_real_call(const struct frame *frame)
{
	return (struct call){ .frame = frame, .symbol = frame_symbol(frame) };
}

/* How many calls a frame makes: 1 unless `inlines` is set and functions are inlined there. */
size_t frame_call_count(const struct frame *frame, bool inlines);
struct call frame_call(const struct frame *frame, bool inlines, size_t level);

/* The function's name, or the address that stands for it. */
void call_add_name(struct strbuf *out, const struct call *call);

/* The line that this call's function was at. */
struct source_line call_source_line(const struct call *call);

/* Where one thread's new frames go. A zeroed one is empty. */
struct frame_pool {
	struct frame *next, *end;
	struct arena arena;
};

/* A session's frames. A zeroed set is empty. */
struct frames {
	VECTOR(struct frame *) list; /* by index */
	struct shared_table by_address;
	struct frame_pool pool;
	bool names_at_once; /* for a tool that wants each symbol long before frames_resolve() */
	size_t resolved, with_sources; /* how many of the list are */
	uint64_t generation; /* changes when they are forgotten, and numbered from 0 again */
};

void frames_deinit(struct frames *frames);

/* The frame for a virtual address in a map, which may be NULL. */
const struct frame *frames_intern(struct frames *frames, const struct map *map, enum cpu_mode mode,
				  uint64_t address, bool is_return_address);

/*
 * The two halves of that. Any thread may find frames, with a pool that outlives them. Only the
 * owner lists them, so their indexes do not depend on who was first.
 */
const struct frame *frames_find(struct frames *frames, struct frame_pool *pool,
				const struct map *map, enum cpu_mode mode, uint64_t address,
				bool is_return_address);
void frames_list(struct frames *frames, const struct frame *frame);

/*
 * A frame of another set, in a copy of its map. What is known of it is kept, unless the map's dso
 * is another.
 */
const struct frame *frames_copy(struct frames *frames, const struct frame *original,
				const struct map *map);

/* The frame's key in `by_address`, for fetching ahead. */
static inline uint64_t frame_key(const struct map *map, uint64_t address)
{
	return map ? hash_pair(map_dso_address(map, address), (uintptr_t)map->dso) : address;
}

/* Each includes those before it. */
enum frame_detail {
	FRAME_NAMES,
	FRAME_INLINES, /* lines are then read when the first is asked for, in a second pass */
	FRAME_LINES,
};

/*
 * Looks up that much of all frames so far, on several cores.
 * Afterwards any thread may read those frames, their symbols' names and their binaries' origins.
 */
MUST_CHECK struct error *frames_resolve(struct frames *frames, enum frame_detail detail,
					unsigned jobs, const struct progress *progress);
