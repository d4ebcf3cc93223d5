#include "util/inject/chains.h"

#include "util/unwind/state.h"

static struct error *check_event(const struct chain_conversion *conversion,
				 const struct event *event)
{
	const struct recording *recording = conversion->session->recording;

	if (event->user_data != USER_DATA_INLINE)
		return error_new(ERR_UNSUPPORTED,
				 "%s: stack copies that come late cannot be converted",
				 recording->name);
	if (!unwind_arch_of(features_elf_machine(&recording->features), &(struct registers){ 0 }))
		return error_new(ERR_UNSUPPORTED,
				 "%s: stacks of this architecture cannot be unwound",
				 recording->name);
	return NULL;
}

static struct error *begin(void *context, struct rewritten_header *header)
{
	struct chain_conversion *conversion = context;
	struct session *session = conversion->session;
	const struct recording *recording = session->recording;

	vector_for_each(event, &recording->events.list) {
		if (!event_samples(*event, PERF_SAMPLE_STACK_USER))
			continue;
		TRY(check_event(conversion, *event));
		attr_convert_copies(&header->events.list.items[(*event)->index].attr, 0);
	}
	if (!recording_samples(recording, PERF_SAMPLE_STACK_USER))
		notes_add(session->notes, NOTE_WARNING, "%s has no stack copies to convert",
			  recording->name);
	conversion->events = &header->events;
	chain_converter_init(&conversion->converter, session, conversion->unwinder);
	return NULL;
}

static bool convert(void *context, const struct record *record, struct strbuf *out)
{
	struct chain_conversion *conversion = context;

	/* These can hold a copy too. */
	if (record->recorded_type == SIMPLEPERF_UNWINDING_RESULT)
		return true;
	if (record->type != PERF_RECORD_SAMPLE ||
	    !event_samples(record->event, PERF_SAMPLE_STACK_USER))
		return false;
	chain_convert(&conversion->converter, record,
		      &conversion->events->list.items[record->event->index].attr, out);
	return true;
}

static struct error *finish(void *context, struct rewritten_header *header UNUSED)
{
	const struct chain_conversion *conversion = context;
	const uint64_t cut = conversion->converter.ends[STACK_END_BINARY_MISSING];

	if (cut)
		notes_add(conversion->session->notes, NOTE_WARNING,
			  "%" PRIu64 " of the converted stacks end at a missing binary (--symfs "
			  "supplies it); keep the original, which alone can give the rest",
			  cut);
	return NULL;
}

struct rewrite_step chain_conversion_step(struct chain_conversion *conversion)
{
	return (struct rewrite_step){ conversion, begin, convert, .finish = finish };
}

void chain_conversion_deinit(struct chain_conversion *conversion)
{
	chain_converter_deinit(&conversion->converter);
}
