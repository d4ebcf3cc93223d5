#include "ui/inspect/recorder-text.h"

#include "util/base/ranges.h"
#include "util/base/text.h"
#include "util/data/format.h"

#define THREAD_NAME_SIZE 16

enum cpu_map_kind {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE,
};

void recorder_add_id_index(struct strbuf *out, struct cursor *body)
{
	const size_t count = cursor_count(body, cursor_u64(body), 4 * sizeof(uint64_t));

	strbuf_addf(out, " nr: %zu", count);
	for (size_t i = 0; i < count; i++) {
		const uint64_t id = cursor_u64(body), ring = cursor_u64(body);
		const int64_t cpu = (int64_t)cursor_u64(body), tid = (int64_t)cursor_u64(body);

		strbuf_addf(out,
			    "\n ... id: %" PRIu64 "  idx: %" PRIu64 "  cpu: %" PRId64
			    "  tid: %" PRId64,
			    id, ring, cpu, tid);
	}
}

void recorder_add_auxtrace_info(struct strbuf *out, struct cursor *body)
{
	strbuf_addf(out, " type: %u", cursor_u32(body));
}

void recorder_add_auxtrace(struct strbuf *out, struct cursor *body)
{
	strbuf_addf(out, " size: %#" PRIx64, cursor_u64(body));
	strbuf_addf(out, "  offset: %#" PRIx64, cursor_u64(body));
	strbuf_addf(out, "  ref: %#" PRIx64, cursor_u64(body));
	strbuf_addf(out, "  idx: %u", cursor_u32(body));
	strbuf_addf(out, "  tid: %d", cursor_s32(body));
	strbuf_addf(out, "  cpu: %d", cursor_s32(body));
}

void recorder_add_thread_map(struct strbuf *out, struct cursor *body)
{
	const size_t count =
		cursor_count(body, cursor_u64(body), sizeof(uint64_t) + THREAD_NAME_SIZE);

	strbuf_addf(out, " nr: %zu thread%s: ", count, count > 1 ? "s" : "");
	for (size_t i = 0; i < count; i++) {
		strbuf_addf(out, "%s%d", i ? ", " : "", (int32_t)cursor_u64(body));
		cursor_take(body, THREAD_NAME_SIZE);
	}
}

static void add_cpu_mask(struct range_writer *cpus, struct cursor *body)
{
	const uint16_t count = cursor_u16(body), word_size = cursor_u16(body);
	const bool is_wide = word_size == sizeof(uint64_t);

	if (is_wide)
		cursor_u32(body); /* padding */
	for (uint64_t i = 0; i < count && !body->overrun; i++)
		range_writer_add_bits(cpus, i * 8 * word_size,
				      is_wide ? cursor_u64(body) : cursor_u32(body));
}

static void add_cpus(struct strbuf *out, struct cursor *body)
{
	struct range_writer cpus = { .out = out };
	const uint16_t kind = cursor_u16(body);

	if (kind == CPU_MAP_MASK) {
		add_cpu_mask(&cpus, body);
	} else if (kind == CPU_MAP_RANGE) {
		cursor_u16(body); /* whether "any CPU" is one of them */
		range_writer_add(&cpus, cursor_u16(body));
		cpus.last = cursor_u16(body);
	} else {
		for (size_t left = cursor_count(body, cursor_u16(body), 2); left; left--) {
			const uint16_t cpu = cursor_u16(body);

			if (cpu == UINT16_MAX)
				strbuf_add_text(out, "-1");
			else
				range_writer_add(&cpus, cpu);
		}
	}
	range_writer_finish(&cpus);
}

void recorder_add_cpu_map(struct strbuf *out, struct cursor *body)
{
	strbuf_add_text(out, ": ");
	add_cpus(out, body);
}

void recorder_add_event_update(struct strbuf *out, struct cursor *body)
{
	const uint64_t kind = cursor_u64(body);

	strbuf_addf(out, "\n... id:    %" PRIu64 "\n... ", cursor_u64(body));
	if (kind == EVENT_UPDATE_UNIT || kind == EVENT_UPDATE_NAME) {
		strbuf_add_text(out, kind == EVENT_UPDATE_UNIT ? "unit:  " : "name:  ");
		text_add_printable(out, (const char *)body->at, cursor_left(body));
	} else if (kind == EVENT_UPDATE_SCALE) {
		const union {
			uint64_t bits;
			double value;
		} scale = { cursor_u64(body) };

		strbuf_addf(out, "scale: %f", scale.value);
	} else if (kind == EVENT_UPDATE_CPUS) {
		add_cpus(out, body);
	} else {
		strbuf_add_text(out, "unknown type");
	}
}

void recorder_add_time_conversion(struct strbuf *out, struct cursor *body)
{
	strbuf_addf(out, "\n... Time Shift      %" PRIu64, cursor_u64(body));
	strbuf_addf(out, "\n... Time Muliplier  %" PRIu64,
		    cursor_u64(body)); /* as perf spells it */
	strbuf_addf(out, "\n... Time Zero       %" PRIu64, cursor_u64(body));
	if (!cursor_left(body))
		return;
	strbuf_addf(out, "\n... Time Cycles     %" PRIu64, cursor_u64(body));
	strbuf_addf(out, "\n... Time Mask       %#" PRIx64, cursor_u64(body));
	strbuf_addf(out, "\n... Cap Time Zero   %u", cursor_u8(body));
	strbuf_addf(out, "\n... Cap Time Short  %u", cursor_u8(body));
}

void recorder_add_feature(struct strbuf *out, struct cursor *body)
{
	strbuf_addf(out, " feature: %" PRIu64, cursor_u64(body));
}
