#include "util/record/window.h"

#include "util/base/clock.h"
#include "util/data/pack.h"

void window_init(struct round_window *window, const struct feed *feed)
{
	*window = (struct round_window){ { &feed->tally.converted_events, feed->synthesis.fields },
					 .last_end = monotonic_now() };
}

static void release_round(struct kept_round *round)
{
	if (!--round->holders)
		free(round);
}

void window_deinit(struct round_window *window)
{
	vector_for_each(round, &window->rounds)
		release_round(*round);
	vector_deinit(&window->rounds);
	strbuf_deinit(&window->announcements);
	strbuf_deinit(&window->records);
	prologue_deinit(&window->prologue);
}

void window_announce(struct round_window *window, const struct strbuf *records)
{
	strbuf_add(&window->announcements, records->bytes, records->length);
}

void window_take(struct round_window *window, const struct strbuf *records)
{
	strbuf_add(&window->records, records->bytes, records->length);
}

static struct strbuf move_to(char *place, struct strbuf *records)
{
	const size_t length = records->length;

	if (length)
		memcpy(place, records->bytes, length);
	records->length = 0;
	return (struct strbuf){ .bytes = place, .length = length };
}

static size_t size_of(const struct kept_round *round)
{
	return sizeof(*round) + round->announcements.length + round->records.length;
}

size_t window_end_round(struct round_window *window)
{
	const size_t length = window->announcements.length + window->records.length;
	const uint64_t began = window->last_end;

	window->last_end = monotonic_now();
	if (!length)
		return 0;

	struct kept_round *round = xreallocarray(NULL, 1, sizeof(*round) + length);
	char *bytes = (char *)(round + 1);

	*round = (struct kept_round){ began, window->last_end, 1 };
	round->records = move_to(bytes, &window->records);
	round->announcements = move_to(bytes + round->records.length, &window->announcements);
	vector_push(&window->rounds, round);
	window->size += size_of(round);
	return size_of(round);
}

void window_drop_until(struct round_window *window, uint64_t time)
{
	struct kept_round **rounds = window->rounds.items;
	size_t dropped = 0;

	for (; dropped < window->rounds.count && rounds[dropped]->ended <= time; dropped++) {
		prologue_add(&window->prologue, &rounds[dropped]->announcements);
		prologue_add(&window->prologue, &rounds[dropped]->records);
		prologue_end_round(&window->prologue);
		window->size -= size_of(rounds[dropped]);
		release_round(rounds[dropped]);
	}
	window->rounds.count -= dropped;
	if (dropped)
		memmove(rounds, rounds + dropped,
			window->rounds.count * sizeof(struct kept_round *));
}

uint64_t window_limit(const struct round_window *window, size_t size)
{
	size_t left = window->size;
	uint64_t time = 0;

	for (size_t i = 0; left > size && i + 1 < window->rounds.count; i++) {
		left -= size_of(window->rounds.items[i]);
		time = window->rounds.items[i]->ended;
	}
	return time;
}

struct excerpt window_excerpt(const struct round_window *window)
{
	struct excerpt excerpt = { window->prologue.layouts };

	prologue_pack(&window->prologue, &excerpt.announcements, &excerpt.records);
	vector_for_each(round, &window->rounds) {
		(*round)->holders++;
		vector_push(&excerpt.rounds, *round);
	}
	return excerpt;
}

void excerpt_deinit(struct excerpt *excerpt)
{
	vector_for_each(round, &excerpt->rounds)
		release_round(*round);
	vector_deinit(&excerpt->rounds);
	strbuf_deinit(&excerpt->announcements);
	strbuf_deinit(&excerpt->records);
}

void sample_span_add(struct sample_span *span, const struct events *layouts,
		     const struct strbuf *records)
{
	struct record record;

	for (size_t at = 0; at < records->length; at += MAX(record.size, RECORD_HEADER_SIZE)) {
		if (record_decode(layouts, (const uint8_t *)records->bytes + at, NULL, &record) ||
		    record.type != PERF_RECORD_SAMPLE)
			continue;
		span->first_time =
			span->samples++ ? MIN(span->first_time, record.at.time) : record.at.time;
		span->last_time = MAX(span->last_time, record.at.time);
	}
}

void describe_sample_span(struct description *description, const struct sample_span *span)
{
	if (!span->samples)
		return;

	struct strbuf *times = description_begin(description, FEATURE_SAMPLE_TIME);

	pack_u64(times, span->first_time);
	pack_u64(times, span->last_time);
}

struct error *excerpt_write(const struct excerpt *excerpt, struct writer *writer,
			    struct sample_span *span)
{
	TRY(writer_add_plain(writer, &excerpt->announcements));
	TRY(writer_add(writer, &excerpt->records));
	vector_for_each(round, &excerpt->rounds) {
		TRY(writer_add_plain(writer, &(*round)->announcements));
		TRY(writer_add(writer, &(*round)->records));
		TRY(writer_end_round(writer));
		if (span)
			sample_span_add(span, excerpt->layouts, &(*round)->records);
	}
	return NULL;
}
