/* The ordered queue, and sessions over records that are fed from memory. */
#include "tests/unit/unit.h"

#include "util/session/ordered.h"
#include "util/session/session.h"

#define KERNEL ((uint64_t)PERF_CONTEXT_KERNEL)
#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ })
#define TID(tid) ((uint64_t)(tid) << 32 | (tid))

/* Takes what is due, and checks its order. An entry has its order of arrival as its `position`. */
static size_t drain(struct ordered_queue *queue, uint64_t limit, struct block_entry *last)
{
	size_t taken = 0;

	ordered_close_run(queue);
	for (const struct sorted_run *run; (run = ordered_peek(queue, limit));) {
		const size_t count = ordered_count_next(queue, limit, 5);

		for (size_t i = 0; i < count; i++) {
			const struct block_entry entry = run->block->entries.items[run->next + i];

			assert_in_range(entry.time, last->time, limit);
			assert_true(entry.time > last->time || entry.position > last->position);
			*last = entry;
		}
		ordered_pop(queue, count);
		taken += count;
	}
	return taken;
}

static void the_queue_sorts_by_time_and_keeps_the_order_of_ties(void **state UNUSED)
{
	for (unsigned seed = 1; seed <= 50; seed++) {
		struct ordered_queue queue = { 0 };
		struct block_entry last = { 0 };
		struct block_store store;
		unsigned random = seed;
		uint32_t added = 0, early = 0;

		block_store_init(&store);
		for (int ring = 0; ring < 7; ring++) {
			struct block *block = block_create(&store, 0, false);

			for (uint64_t time = 1; time < 60; time += (unsigned)rand_r(&random) % 4) {
				ordered_add(&queue, block, (struct block_entry){ time, added++ });
				early += time <= 30;
			}
		}
		assert_int_equal(drain(&queue, 30, &last), early);
		assert_int_equal(drain(&queue, UINT64_MAX, &last), added - early);
		ordered_deinit(&queue);
		block_store_deinit(&store);
	}
}

struct fixture {
	struct notes *notes;
	struct recording *recording;
	struct session *session;
};

static void add_record(struct strbuf *out, uint32_t type, const void *body, size_t size)
{
	const struct record_header header = { type, PERF_RECORD_MISC_USER,
					      (uint16_t)(RECORD_HEADER_SIZE + size) };

	strbuf_add(out, &header, sizeof(header));
	strbuf_add(out, body, size);
}

static struct fixture open_live(uint64_t flags)
{
	const struct event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
		.flags = ATTR_SAMPLE_ID_ALL | flags,
	};
	AUTO_STRBUF struct strbuf header = { 0 };
	struct fixture live = { notes_create() };

	strbuf_add_text(&header, FILE_MAGIC);
	strbuf_add(&header, WORDS(PIPE_HEADER_SIZE));
	add_record(&header, RECORD_HEADER_ATTR, &attr, sizeof(attr));
	assert_null(recording_open_live("rings", header.bytes, header.length, live.notes,
					&live.recording));
	live.session = session_create(live.recording, &(struct session_options){ .jobs = 2 }, NULL);
	return live;
}

static void close_live(struct fixture *live)
{
	session_destroy(live->session);
	recording_close(live->recording);
	notes_destroy(live->notes);
}

/* In two pieces, as from a ring that wraps. */
static void feed(struct fixture *live, uint32_t type, const void *body, size_t size)
{
	AUTO_STRBUF struct strbuf record = { 0 };

	add_record(&record, type, body, size);
	recording_feed(live->recording, record.bytes, 5);
	recording_feed(live->recording, record.bytes + 5, record.length - 5);
}

static void feed_sample(struct fixture *live, uint64_t time)
{
	feed(live, PERF_RECORD_SAMPLE, WORDS(TID(7), time, 0));
}

static void end_round(struct fixture *live)
{
	recording_end_round(live->recording);
	assert_null(session_run(live->session, NULL));
	assert_int_equal(live->session->state, STREAM_WAITING);
}

static void end_feed(struct fixture *live)
{
	recording_end_feed(live->recording);
	assert_null(session_run(live->session, NULL));
	assert_int_equal(live->session->state, STREAM_ENDED);
}

/* Logs "time:address:address... ", with a question mark if the user part never came. */
static struct error *log_sample(void *log, const struct sample *sample,
				struct thread *thread UNUSED)
{
	strbuf_add_unsigned(log, sample->at.time, 0);
	for (size_t i = 0; i < sample->callchain_length; i++) {
		if (!callchain_value_is_marker(sample->callchain[i]))
			strbuf_addf(log, ":%" PRIx64, (uint64_t)sample->callchain[i]);
	}
	strbuf_add_text(log, sample->user_part == USER_PART_UNMATCHED ? "? " : " ");
	return NULL;
}
DEFINE_EACH_SAMPLE(log_samples, log_sample)

static struct error *log_record(void *log, const struct record *record)
{
	if (record->type < RECORD_HEADER_ATTR)
		strbuf_addf(log, "%s ", record_type_name(record->type));
	return NULL;
}

static struct error *log_fate(void *log, const struct record *record UNUSED,
			      enum user_data_fate fate)
{
	static const char *const names[] = { "matched ", "duplicate ", "unmatched " };

	strbuf_add_text(log, names[fate]);
	return NULL;
}

static void a_round_is_delivered_in_order_once_the_next_has_ended(void **state UNUSED)
{
	struct fixture live = open_live(0);
	AUTO_STRBUF struct strbuf log = { 0 };

	session_add_tool(live.session, &(struct tool){ &log, .samples = log_samples });
	feed_sample(&live, 30);
	feed_sample(&live, 10);
	end_round(&live);
	assert_string_equal(strbuf_text(&log), "");
	feed_sample(&live, 40);
	feed_sample(&live, 20);
	end_round(&live);
	assert_string_equal(strbuf_text(&log), "10 20 30 ");
	end_round(&live);
	assert_string_equal(strbuf_text(&log), "10 20 30 40 ");
	feed_sample(&live, 50);
	end_feed(&live);
	assert_string_equal(strbuf_text(&log), "10 20 30 40 50 ");
	assert_false(notes_say_incomplete(live.notes));
	close_live(&live);
}

static struct error *count_sample(void *count, const struct sample *sample,
				  struct thread *thread UNUSED)
{
	assert_int_equal(sample->at.time, ++*(uint64_t *)count);
	return NULL;
}
DEFINE_EACH_SAMPLE(count_samples, count_sample)

static void a_long_feed_loses_nothing_and_keeps_only_a_round(void **state UNUSED)
{
	struct fixture live = open_live(0);
	uint64_t count = 0, time = 0;

	session_add_tool(live.session, &(struct tool){ &count, .samples = count_samples });
	for (int round = 0; round < 12; round++) {
		for (int i = 0; i < 5000; i++)
			feed_sample(&live, ++time);
		end_round(&live);
		assert_int_equal(count, time - 5000);
		assert_in_range(live.recording->sources.items->kept.length, 0, 5100 * 32);
	}
	end_feed(&live);
	assert_int_equal(count, time);
	close_live(&live);
}

static void a_whole_recording_is_stepped_a_batch_at_a_time(void **state UNUSED)
{
	struct fixture live = open_live(0);
	uint64_t count = 0;
	size_t partial_views = 0;

	for (uint64_t time = 1; time <= 20000; time++)
		feed_sample(&live, time);
	recording_end_feed(live.recording);
	session_add_tool(live.session, &(struct tool){ &count, .samples = count_samples });
	while (live.session->state != STREAM_ENDED) {
		assert_null(session_step(live.session));
		assert_int_equal(live.session->stats.events.items[0].samples, count);
		partial_views += count && count < 20000;
	}
	assert_int_equal(count, 20000);
	assert_true(partial_views >= 4);
	close_live(&live);
}

static bool wants_none(void *context UNUSED, const struct event *event UNUSED)
{
	return false;
}

static void each_tool_gets_what_it_asked_for(void **state UNUSED)
{
	struct fixture live = open_live(0);
	AUTO_STRBUF struct strbuf samples = { 0 }, others = { 0 }, all = { 0 };

	session_add_tool(live.session, &(struct tool){ &others, .record = log_record,
						       .lost = log_record, .wants = wants_none });
	session_add_tool(live.session, &(struct tool){ &samples, .samples = log_samples });
	session_add_tool(live.session,
			 &(struct tool){ &all, .samples = log_samples, .record = log_record,
					 .wants_sample_records = true });
	feed_sample(&live, 10);
	feed_sample(&live, 30);
	feed(&live, PERF_RECORD_LOST, WORDS(0, 3, TID(7), 20));
	end_feed(&live);
	assert_string_equal(strbuf_text(&samples), "10 30 ");
	assert_string_equal(strbuf_text(&others), "LOST LOST ");
	assert_string_equal(strbuf_text(&all), "SAMPLE 10 LOST SAMPLE 30 ");
	close_live(&live);
}

/* Logs "time*samples=period ". */
static void log_sums(void *context UNUSED, unsigned worker UNUSED,
		     const struct thread_sample *samples, size_t count, struct strbuf *digest)
{
	for (const struct thread_sample *sum = samples; sum < samples + count; sum++)
		strbuf_addf(digest, "%" PRIu64 "*%u=%" PRIu64 " ", sum->sample->at.time,
			    1 + sum->repeats, sum->sample->period);
}

static struct error *keep_log(void *log, const struct strbuf *digest)
{
	strbuf_add(log, digest->bytes, digest->length);
	return NULL;
}

static struct error *log_in_turn(void *log, const struct thread_sample *samples, size_t count)
{
	for (size_t i = 0; i < count; i++)
		strbuf_addf(log, "%" PRIu64 " ", samples[i].sample->at.time);
	return NULL;
}

static bool is_not_thread_9(void *context UNUSED, const struct thread *thread)
{
	return thread->tid != 9;
}

/* Delivers what has been fed, as one batch. */
static void release(struct fixture *live)
{
	recording_end_round(live->recording);
	end_round(live);
}

static void samples_are_digested_while_the_machine_stands_still(void **state UNUSED)
{
	static const char *const expected[] = {
		[ALIKE_NEVER] = "1 2 3 4*1=1 5*1=1 6*1=1 7*1=1 8 10 11 12 ",
		[ALIKE_BY_CHAIN] = "1 2 3 4*2=2 5*1=1 6*1=1 8 10 11 12 ",
		[ALIKE_BY_ADDRESS] = "1 2 3 4*3=3 6*1=1 8 10 11 12 ",
	};

	for (enum sample_likeness likeness = 0; likeness < ARRAY_SIZE(expected); likeness++) {
		struct fixture live = open_live(0);
		AUTO_STRBUF struct strbuf log = { 0 };

		session_add_tool(live.session,
				 &(struct tool){ &log, log_in_turn,
						 .digesting = { is_not_thread_9, log_sums, keep_log,
								likeness } });
		for (uint32_t tid = 7; tid <= 9; tid++) /* which makes the threads */
			feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(tid), tid - 6, 1, 0xa));
		release(&live);
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 4, 1, 0xa));
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 5, 1, 0xb));
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(8), 6, 1, 0xa));
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 7, 1, 0xa));
		release(&live);
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 8, 1, 0xa));
		feed(&live, PERF_RECORD_LOST, WORDS(0, 0, TID(7), 9));
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 10, 1, 0xa));
		release(&live);
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(7), 11, 1, 0xa));
		feed(&live, PERF_RECORD_SAMPLE, WORDS(TID(9), 12, 1, 0xa));
		end_feed(&live);
		assert_string_equal(strbuf_text(&log), expected[likeness]);
		assert_int_equal(live.session->stats.records[PERF_RECORD_SAMPLE], 11);
		assert_int_equal(live.session->stats.records[RECORD_FINISHED_ROUND], 6);
		assert_int_equal(live.session->stats.events.items[0].samples, 11);
		close_live(&live);
	}
}

static void feed_waiting_sample(struct fixture *live, uint32_t tid, uint64_t time, uint64_t cookie)
{
	feed(live, PERF_RECORD_SAMPLE,
	     WORDS(TID(tid), time, 4, KERNEL, 0xf, CONTEXT_USER_DEFERRED, cookie));
}

static void feed_user_part(struct fixture *live, uint32_t tid, uint64_t time, uint64_t cookie,
			   uint64_t address)
{
	feed(live, RECORD_CALLCHAIN_DEFERRED, WORDS(cookie, 1, address, TID(tid), time));
}

static void the_join_completes_samples_by_thread_and_cookie(void **state UNUSED)
{
	struct fixture live = open_live(ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
	AUTO_STRBUF struct strbuf log = { 0 };

	session_add_tool(live.session,
			 &(struct tool){ &log, .samples = log_samples, .user_data = log_fate });
	feed_waiting_sample(&live, 7, 1, 100);
	feed_waiting_sample(&live, 8, 2, 100);
	feed_waiting_sample(&live, 7, 3, 100);
	feed_waiting_sample(&live, 9, 4, 100);
	feed_user_part(&live, 7, 5, 100, 0xa);
	feed_user_part(&live, 7, 6, 100, 0xa);
	feed_user_part(&live, 7, 7, 101, 0xc);
	/* Thread 8 sleeps through several batches. */
	for (uint64_t time = 10; time < 10000; time++)
		feed(&live, PERF_RECORD_LOST, WORDS(0, 0, TID(7), time));
	feed_user_part(&live, 8, 10000, 100, 0xb);
	end_feed(&live);
	assert_string_equal(strbuf_text(&log),
			    "1:f:a 2:f:b 3:f:a 4:f? matched duplicate unmatched matched ");
	assert_int_equal(live.session->stats.user_data.joined, 3);
	assert_true(notes_say_incomplete(live.notes));
	close_live(&live);
}

static void assert_refused(struct fixture *live, const char *cause)
{
	struct error *error =
		session_run(live->session, &(struct tool){ .samples = count_samples });

	assert_non_null(error);
	assert_int_equal(error->kind, ERR_UNSUPPORTED);
	assert_non_null(strstr(error->text, cause));
	error_free(error);
	close_live(live);
}

static void what_a_session_cannot_do_is_refused(void **state UNUSED)
{
	struct fixture live = open_live(ATTR_DEFER_CALLCHAIN);

	assert_refused(&live, "cannot be read twice");
	live = open_live(0);
	session_add_tool(live.session, &(struct tool){ .keep_user_data_apart = true });
	assert_refused(&live, "keep it apart");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_queue_sorts_by_time_and_keeps_the_order_of_ties),
		cmocka_unit_test(a_round_is_delivered_in_order_once_the_next_has_ended),
		cmocka_unit_test(a_long_feed_loses_nothing_and_keeps_only_a_round),
		cmocka_unit_test(a_whole_recording_is_stepped_a_batch_at_a_time),
		cmocka_unit_test(each_tool_gets_what_it_asked_for),
		cmocka_unit_test(samples_are_digested_while_the_machine_stands_still),
		cmocka_unit_test(the_join_completes_samples_by_thread_and_cookie),
		cmocka_unit_test(what_a_session_cannot_do_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
