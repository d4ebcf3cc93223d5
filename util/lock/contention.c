#include "util/lock/contention.h"

#include "util/base/text.h"
#include "util/lock/names.h"

/* How many of its own frames a tracer may put before the lock function. */
#define TRACER_FRAMES 4

/* What is worked out once for each stack. */
struct judged_stack {
	const struct stack *callers;
	bool is_wanted;
};

struct contention_reader {
	struct contention *contention;
	struct session *session;
	const struct filter *filter;
	struct lock_events events;
	struct kernel_waits waits;
	struct lock_text text;
	struct table rows;
	VECTOR(struct judged_stack) by_stack;
	struct strbuf item;
	uint64_t uncertain;
	bool has_begins;
};

static void contention_reader_deinit(struct contention_reader *reader)
{
	lock_events_deinit(&reader->events);
	kernel_waits_deinit(&reader->waits);
	table_deinit(&reader->rows);
	vector_deinit(&reader->by_stack);
	strbuf_deinit(&reader->item);
}

static size_t frames_to_skip(struct contention_reader *reader, const struct stack *stack)
{
	const unsigned given = reader->contention->options->stack_skip;

	if (given != STACK_SKIP_AUTOMATIC)
		return given;
	for (size_t i = 0; i < MIN(stack->depth, TRACER_FRAMES); i++) {
		if (lock_text_holds(&reader->text, stack->frames[i]))
			return i;
	}
	return TRACER_FRAMES;
}

static const struct stack *callers_of(struct contention_reader *reader, const struct stack *stack)
{
	const size_t depth = MIN(stack->depth, reader->contention->options->max_stack);
	AUTO_VECTOR VECTOR(const struct frame *) kept = { 0 };

	vector_reserve(&kept, depth);
	for (size_t i = frames_to_skip(reader, stack); i < depth; i++) {
		if (!lock_text_holds(&reader->text, stack->frames[i]))
			vector_push(&kept, stack->frames[i]);
	}
	return stacks_intern(reader->contention->stacks, kept.count ? kept.items[0] : stack->leaf,
			     kept.items, kept.count, STACK_END_AS_RECORDED);
}

static bool has_wanted_name(struct contention_reader *reader, const struct stack *stack)
{
	const char *rest = reader->contention->options->stack_names;

	if (!rest)
		return true;
	while (text_next_item(&rest, ',', &reader->item)) {
		for (size_t i = 0; i < stack->depth; i++) {
			const struct symbol *symbol = frame_symbol(stack->frames[i]);

			if (symbol && strstr(symbol_name(symbol), strbuf_text(&reader->item)))
				return true;
		}
	}
	return false;
}

static struct judged_stack judge_stack(struct contention_reader *reader,
				       const struct sample *sample, const struct thread *thread)
{
	const struct contention_options *options = reader->contention->options;

	if (options->grouping != CONTENTION_BY_CALLER && !options->stack_names)
		return (struct judged_stack){ .is_wanted = true };

	const struct stack *stack = stacks_of_sample(reader->contention->stacks, sample, thread);
	struct judged_stack *verdict = vector_at(&reader->by_stack, stack->index);

	if (!verdict->callers)
		*verdict = (struct judged_stack){ callers_of(reader, stack),
						  has_wanted_name(reader, stack) };
	return *verdict;
}

static bool is_wanted_type(struct contention_reader *reader, const struct kernel_lock_type *type)
{
	const char *rest = reader->contention->options->types;

	while (text_next_item(&rest, ',', &reader->item)) {
		if (kernel_lock_type_is_named(type, strbuf_text(&reader->item)))
			return true;
	}
	return !reader->contention->options->types;
}

static bool is_wanted_lock(struct contention_reader *reader, uint64_t address)
{
	const char *rest = reader->contention->options->locks;

	if (!rest)
		return true;

	const struct symbol *symbol = kernel_lock_symbol(&reader->session->machine, address);

	while (text_next_item(&rest, ',', &reader->item)) {
		const char *item = strbuf_text(&reader->item);
		uint64_t number;

		if ((symbol && text_equal(symbol_name(symbol), item)) ||
		    (text_to_u64(item + (text_starts_with(item, "0x") ? 2 : 0), 16, &number) &&
		     number == address))
			return true;
	}
	return false;
}

static bool is_same_row(const void *item, const void *wanted)
{
	const struct contention_row *a = item, *b = wanted;

	return a->identity == b->identity && (!b->callers || a->type == b->type);
}

static struct contention_row *row_for(struct contention_reader *reader,
				      struct contention_row wanted)
{
	struct contention *contention = reader->contention;
	const enum contention_grouping grouping = contention->options->grouping;

	if (grouping == CONTENTION_BY_CALLER) {
		wanted.identity = wanted.callers->depth ? wanted.callers->index : UINT64_MAX;
	} else {
		wanted.identity =
			grouping == CONTENTION_BY_LOCK ? wanted.address : wanted.thread->index;
		wanted.callers = NULL;
	}

	struct contention_row *row =
		table_find(&reader->rows, wanted.identity, is_same_row, &wanted);

	if (row)
		return row;
	if (grouping == CONTENTION_BY_LOCK)
		wanted.symbol = kernel_lock_symbol(&reader->session->machine, wanted.address);
	wanted.index = contention->rows.count;
	wanted.values[CONTENTION_MINIMUM] = UINT64_MAX;
	row = arena_copy(&contention->arena, &wanted, sizeof(wanted));
	table_add(&reader->rows, row->identity, row);
	vector_push(&contention->rows, row);
	return row;
}

static void begin_wait(struct contention_reader *reader, const struct sample *sample,
		       const struct thread *thread, const struct lock_event *event)
{
	const struct kernel_lock_type *type = kernel_lock_type(event->flags);
	struct kernel_wait *earlier =
		kernel_waits_find(&reader->waits, sample, thread, event->address);

	reader->has_begins = true;
	/* A mutex begins again when it stops spinning; but after a loss, the end may be missing. */
	if (earlier && earlier->losses == reader->waits.losses)
		return;
	if (earlier)
		kernel_waits_end(&reader->waits, earlier);
	if (!filter_allows(reader->filter, sample, thread, NULL) || !is_wanted_type(reader, type) ||
	    !is_wanted_lock(reader, event->address))
		return;

	const struct judged_stack verdict = judge_stack(reader, sample, thread);

	if (!verdict.is_wanted)
		return;

	struct contention_row *row =
		row_for(reader, (struct contention_row){ .type = type,
							 .callers = verdict.callers,
							 .thread = thread,
							 .address = event->address });

	row->values[CONTENTION_COUNT]++;
	kernel_waits_begin(&reader->waits, sample, thread, event->address)->item = row;
}

static struct error *end_wait(struct contention_reader *reader, struct kernel_wait *wait,
			      uint64_t time)
{
	struct contention_row *row = wait->item;
	const uint64_t length = time - MIN(wait->start, time);
	uint64_t *values = row->values;

	if (__builtin_add_overflow(values[CONTENTION_TOTAL], length, &values[CONTENTION_TOTAL]))
		return error_new(ERR_UNSUPPORTED, "%s: the waits add up to more than 2^64 ns",
				 reader->session->recording->name);
	values[CONTENTION_MAXIMUM] = MAX(values[CONTENTION_MAXIMUM], length);
	values[CONTENTION_MINIMUM] = MIN(values[CONTENTION_MINIMUM], length);
	row->finished++;
	reader->uncertain += wait->losses != reader->waits.losses;
	kernel_waits_end(&reader->waits, wait);
	return NULL;
}

static struct error *take_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct contention_reader *reader = context;
	const struct lock_event event = lock_events_read(&reader->events, sample);
	struct kernel_wait *wait;

	if (event.kind == LOCK_EVENT_BEGIN)
		begin_wait(reader, sample, thread, &event);
	else if (event.kind == LOCK_EVENT_END &&
		 (wait = kernel_waits_find(&reader->waits, sample, thread, event.address)))
		return end_wait(reader, wait, sample->at.time);
	return NULL;
}
DEFINE_EACH_SAMPLE(take_samples, take_sample)

static struct error *take_loss(void *context, const struct record *record)
{
	struct contention_reader *reader = context;

	reader->waits.losses += record->type == PERF_RECORD_LOST;
	return NULL;
}

static bool wants_event(void *context, const struct event *event)
{
	const struct contention_reader *reader = context;
	const enum lock_event_kind kind = reader->events.formats.items[event->index].kind;

	return kind == LOCK_EVENT_BEGIN || kind == LOCK_EVENT_END;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct contention_row *a = *(struct contention_row *const *)left;
	const struct contention_row *b = *(struct contention_row *const *)right;
	const enum contention_field key = ((const struct contention *)context)->options->key;

	return COMPARE(b->values[key], a->values[key]) ?: COMPARE(a->index, b->index);
}

static void finish_rows(struct contention *contention)
{
	size_t kept = 0;

	vector_for_each(entry, &contention->rows) {
		struct contention_row *row = *entry;

		contention->unfinished += row->values[CONTENTION_COUNT] - row->finished;
		if (!row->finished)
			continue;
		row->values[CONTENTION_AVERAGE] = row->values[CONTENTION_TOTAL] / row->finished;
		contention->rows.items[kept++] = row;
	}
	contention->rows.count = kept;
	if (kept)
		qsort_r(contention->rows.items, kept, sizeof(struct contention_row *), compare_rows,
			contention);
}

static void add_notes(const struct contention_reader *reader)
{
	const struct contention *contention = reader->contention;
	const struct contention_options *options = contention->options;
	struct notes *notes = reader->session->notes;
	const char *own_filter = options->types		? "--type-filter"
				 : options->locks	? "--lock-filter"
				 : options->stack_names ? "--callstack-filter"
							: NULL;

	lock_events_note_malformed(&reader->events, reader->session->recording);
	if (contention->unfinished)
		notes_add(notes, NOTE_WARNING,
			  "waits without a recorded end, which add to no time: %" PRIu64,
			  contention->unfinished);
	if (reader->uncertain)
		notes_add(notes, NOTE_INCOMPLETE,
			  "waits that span lost events, and may be too long: %" PRIu64,
			  reader->uncertain);
	if (!reader->has_begins)
		notes_add(
			notes, NOTE_WARNING,
			"no wait for a kernel lock was recorded; 'perfscope lock why' shows programs' own locks");
	else if (!contention->rows.count && !contention->unfinished)
		filter_note_no_match(reader->filter, own_filter, "", notes);
	else if (options->grouping == CONTENTION_BY_CALLER &&
		 !recording_has_stacks(reader->session->recording))
		notes_add(notes, NOTE_WARNING,
			  "callers are unknown without stacks; record with -g");
}

static struct error *check_types(struct contention_reader *reader, const char *rest)
{
	while (text_next_item(&rest, ',', &reader->item)) {
		if (!kernel_lock_type_is_named(NULL, strbuf_text(&reader->item)))
			return error_new(
				ERR_USAGE,
				"--type-filter: '%s' is not a type such as spinlock, mutex, rwsem or rwlock:W",
				strbuf_text(&reader->item));
	}
	return NULL;
}

struct error *contention_read(struct contention *contention, struct session *session,
			      const struct filter *filter, const struct contention_options *options)
{
	CLEANUP(contention_reader_deinit)
	struct contention_reader reader = { contention, session, filter };
	const struct stack_options stacks = { options->stack_names ? DEFAULT_MAX_STACK
								   : options->max_stack,
					      .is_quiet = true };

	*contention = (struct contention){ options, .stacks = stacks_create(session, &stacks) };
	TRY(check_types(&reader, options->types));
	lock_events_init(&reader.events, session->recording);
	if (!reader.events.has_kernel_waits)
		return lock_events_missing(session->recording,
					   "lock:contention_begin and lock:contention_end");
	TRY(session_run(session, &(const struct tool){ &reader, take_samples, .lost = take_loss,
						       .wants = wants_event }));
	finish_rows(contention);
	add_notes(&reader);
	return NULL;
}

void contention_deinit(struct contention *contention)
{
	vector_deinit(&contention->rows);
	stacks_destroy_cleanup(&contention->stacks);
	arena_deinit(&contention->arena);
}
