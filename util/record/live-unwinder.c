#include "util/record/live-unwinder.h"

#include "util/base/parallel.h"
#include "util/callchain/convert.h"
#include "util/record/live.h"
#include "util/session/forget.h"

/* Past the first, samples come without their copies. Past the second, the rings have to wait. */
#define USUAL_BACKLOG (32 * MIB)
#define LARGEST_BACKLOG (2 * USUAL_BACKLOG)

/* Room beyond this that a burst has left unused is given back. */
#define KEPT_ROOM (4 * MIB)

/* Records on their way to the session. */
struct backlog {
	struct strbuf records;
	VECTOR(size_t) round_ends; /* offsets in them */
	bool is_last;
};

struct live_unwinder {
	struct worker worker;

	/* The worker's. */
	const struct requests *converted;
	struct notes *notes; /* never shown: whoever reads the recording gets the same */
	struct recording *recording;
	struct session *session;
	struct chain_converter converter;
	struct forgetting forgetting;
	uint64_t reached; /* the time of the latest record */
	struct backlog in_hand;
	struct strbuf made;

	pthread_mutex_t lock; /* for all below */
	pthread_cond_t changed;
	struct backlog waiting;
	struct strbuf ready;
	struct error *error;
};

static struct error *convert_record(void *context, const struct record *record)
{
	struct live_unwinder *unwinder = context;
	const struct event *event = record->event;

	unwinder->reached = MAX(unwinder->reached, record->at.time);
	if (record->type == PERF_RECORD_SAMPLE && event) {
		const struct event_attr *attr = &unwinder->converted->list.items[event->index].attr;

		if (attr->sample_type != event->attr.sample_type) {
			chain_convert(&unwinder->converter, record, attr, &unwinder->made);
			return NULL;
		}
	}
	if (event || record->type == RECORD_UNKNOWN)
		strbuf_add(&unwinder->made, record->bytes, record->size);
	return NULL;
}

static void forget_ended_tasks(struct live_unwinder *unwinder)
{
	CLEANUP(dsos_in_use_deinit) struct dsos_in_use used = { 0 };

	stacks_clear(unwinder->converter.stacks);
	session_forget_ended(unwinder->session, &unwinder->forgetting, unwinder->reached, &used);
}

static struct error *convert_backlog(struct live_unwinder *unwinder)
{
	struct backlog *backlog = &unwinder->in_hand;
	const char *bytes = strbuf_text(&backlog->records);
	size_t done = 0;

	vector_for_each(end, &backlog->round_ends) {
		recording_feed(unwinder->recording, bytes + done, *end - done);
		recording_end_round(unwinder->recording);
		TRY(session_run(unwinder->session, NULL));
		done = *end;
	}
	recording_feed(unwinder->recording, bytes + done, backlog->records.length - done);
	if (backlog->records.capacity > 4 * backlog->records.length + KEPT_ROOM)
		strbuf_deinit(&backlog->records);
	backlog->records.length = backlog->round_ends.count = 0;
	if (forgetting_is_due(&unwinder->forgetting, unwinder->session))
		forget_ended_tasks(unwinder);
	if (!backlog->is_last)
		return NULL;
	recording_end_feed(unwinder->recording);
	return session_run(unwinder->session, NULL);
}

static void move_records(struct strbuf *to, struct strbuf *from)
{
	const struct strbuf spare = *to;

	if (spare.length) {
		strbuf_add(to, from->bytes, from->length);
		from->length = 0;
	} else {
		*to = *from;
		*from = spare;
	}
}

static void work(void *context)
{
	struct live_unwinder *unwinder = context;

	pthread_mutex_lock(&unwinder->lock);
	while (!unwinder->in_hand.is_last && !unwinder->error) {
		const struct backlog next = unwinder->waiting;

		if (!next.round_ends.count && !next.is_last) {
			pthread_cond_wait(&unwinder->changed, &unwinder->lock);
			continue;
		}
		unwinder->waiting = unwinder->in_hand;
		unwinder->in_hand = next;
		pthread_cond_signal(&unwinder->changed);
		pthread_mutex_unlock(&unwinder->lock);

		struct error *error = convert_backlog(unwinder);

		pthread_mutex_lock(&unwinder->lock);
		unwinder->error = error;
		move_records(&unwinder->ready, &unwinder->made);
	}
	unwinder->waiting.is_last = true;
	pthread_cond_signal(&unwinder->changed);
	pthread_mutex_unlock(&unwinder->lock);
}

struct error *live_unwinder_create(const struct live_unwinder_setup *setup,
				   struct live_unwinder **result)
{
	struct live_unwinder *unwinder = *result = NEW(struct live_unwinder);
	const struct symbol_options symbols = { .build_id_cache = setup->cache,
						.only_stacks = true,
						.open_build = lent_files_open,
						.context = setup->lent };

	pthread_mutex_init(&unwinder->lock, NULL);
	pthread_cond_init(&unwinder->changed, NULL);
	unwinder->converted = setup->converted;
	unwinder->notes = notes_create();
	notes_set_limit(unwinder->notes, 1);
	TRY(live_open(setup->given, setup->description, unwinder->notes, &unwinder->recording));
	unwinder->session = session_create(unwinder->recording,
					   &(struct session_options){ symbols, .jobs = 1 }, NULL);
	chain_converter_init(&unwinder->converter, unwinder->session, UNWINDER_RULES);
	session_add_tool(unwinder->session, &(struct tool){ unwinder, .record = convert_record,
							    .wants_sample_records = true });
	if (!worker_start(&unwinder->worker, work, unwinder))
		return error_new(ERR_UNSUPPORTED, "cannot start a thread to unwind stacks");
	return NULL;
}

size_t live_unwinder_room(struct live_unwinder *unwinder)
{
	pthread_mutex_lock(&unwinder->lock);

	const size_t room = USUAL_BACKLOG - MIN(unwinder->waiting.records.length, USUAL_BACKLOG);

	pthread_mutex_unlock(&unwinder->lock);
	return room;
}

void live_unwinder_add(struct live_unwinder *unwinder, struct strbuf *records, bool ends_round)
{
	struct backlog *waiting = &unwinder->waiting;

	pthread_mutex_lock(&unwinder->lock);
	while (waiting->records.length > LARGEST_BACKLOG && waiting->round_ends.count &&
	       !waiting->is_last)
		pthread_cond_wait(&unwinder->changed, &unwinder->lock);
	move_records(&waiting->records, records);
	if (ends_round) {
		vector_push(&waiting->round_ends, waiting->records.length);
		pthread_cond_signal(&unwinder->changed);
	}
	pthread_mutex_unlock(&unwinder->lock);
}

static void stop(struct live_unwinder *unwinder)
{
	pthread_mutex_lock(&unwinder->lock);
	unwinder->waiting.is_last = true;
	pthread_cond_signal(&unwinder->changed);
	pthread_mutex_unlock(&unwinder->lock);
	worker_wait(&unwinder->worker);
}

void live_unwinder_finish(struct live_unwinder *unwinder, struct strbuf *records)
{
	live_unwinder_add(unwinder, records, false);
	stop(unwinder);
}

struct error *live_unwinder_take(struct live_unwinder *unwinder, struct strbuf *records)
{
	pthread_mutex_lock(&unwinder->lock);
	move_records(records, &unwinder->ready);

	struct error *error = TAKE(unwinder->error);

	pthread_mutex_unlock(&unwinder->lock);
	return error;
}

static void backlog_deinit(struct backlog *backlog)
{
	strbuf_deinit(&backlog->records);
	vector_deinit(&backlog->round_ends);
}

void live_unwinder_destroy(struct live_unwinder *unwinder)
{
	stop(unwinder);
	chain_converter_deinit(&unwinder->converter);
	session_destroy_cleanup(&unwinder->session);
	recording_close_cleanup(&unwinder->recording);
	notes_destroy(unwinder->notes);
	backlog_deinit(&unwinder->in_hand);
	backlog_deinit(&unwinder->waiting);
	strbuf_deinit(&unwinder->made);
	strbuf_deinit(&unwinder->ready);
	error_free(unwinder->error);
	pthread_cond_destroy(&unwinder->changed);
	pthread_mutex_destroy(&unwinder->lock);
	free(unwinder);
}
