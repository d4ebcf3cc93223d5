#include "util/record/watch.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/record/file-series.h"
#include "util/record/priority.h"
#include "util/record/stall-search.h"
#include "util/record/window.h"

#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Looks are spaced to take one part in so many of a core, within these bounds. */
#define PAUSE_FACTOR 50
#define SHORTEST_PAUSE (2 * NS_PER_S)
#define LONGEST_PAUSE (10 * NS_PER_S)

struct watch {
	struct watch_setup setup;
	struct feed *feed;
	struct round_window window;
	size_t fresh_size; /* of the rounds since the last look began */
	uint64_t began, look_began, next_look;
	struct watch_summary summary;

	struct worker worker;
	atomic_bool is_looking, has_copied; /* the excerpt */
	_Atomic pid_t unhurried; /* the worker, while it looks at an ordinary priority; or 0 */

	/* The worker's, while it looks. */
	struct excerpt excerpt;
	struct description description;
	struct stall_search search;
	struct file_series series;
	bool saw_tasks, has_saved;
	uint64_t cost;
	struct error *error;
};

struct watch *watch_create(const struct watch_setup *setup)
{
	struct watch *watch = NEW(struct watch);

	watch->setup = *setup;
	watch->search = (struct stall_search){ setup->least, getpid() };
	watch->series.most = setup->most_files;
	return watch;
}

/* Better to learn of a wrong one now than at the one stall of the week. */
static struct error *make_folder(const char *folder)
{
	if (mkdir(folder, ACCESSPERMS) && errno != EEXIST)
		return error_os("cannot create %s", folder);

	AUTO_FREE char *inside = xasprintf("%s/.", folder);

	return eaccess(inside, W_OK) ? error_os("cannot write in %s", folder) : NULL;
}

static struct error *write_excerpt(struct watch *watch, int fd)
{
	const struct destination memory = { { fd, "the recording in memory" } };
	CLEANUP(writer_deinit) struct writer writer = { 0 };

	TRY(writer_begin(&writer, &memory, &watch->feed->stored, &watch->description, 0));
	TRY(excerpt_write(&watch->excerpt, &writer, NULL));
	return writer_finish(&writer, &watch->description);
}

static struct error *save(struct watch *watch, int fd, struct stalls *stalls, struct notes *notes)
{
	AUTO_FREE char *prefix = xasprintf("%s/stall-", watch->setup.folder);
	AUTO_FREE char *path = file_series_name(&watch->series, prefix, ".data");
	struct whole_file file;

	TRY(whole_file_open(&file, path));
	lseek(fd, 0, SEEK_SET);
	TRY(whole_file_finish(&file, file_copy_rest(fd, file.fd)));
	watch->has_saved = true;
	TRY(file_series_add(&watch->series, path));
	return watch->setup.tell(watch->setup.context, path, stalls, notes);
}

/* What is judged is the very file that may be saved, so `why` finds the same in it. */
static struct error *judge_excerpt(struct watch *watch)
{
	const struct watch_setup *setup = &watch->setup;
	AUTO_CLOSE int fd = memfd_create("stall", MFD_CLOEXEC);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	CLEANUP(recording_close_cleanup) struct recording *recording = NULL;

	if (fd < 0)
		return error_os("cannot make a file in memory");
	TRY(write_excerpt(watch, fd));
	watch->has_copied = true;
	TRY(recording_open(path, notes, &recording));
	recording->name = "the stall's recording";

	CLEANUP(session_destroy_cleanup)
	struct session *session = session_create(
		recording,
		&(struct session_options){ .symbols.build_id_cache = setup->cache, .jobs = 1 },
		NULL);
	AUTO_TIMELINE struct timeline timeline = { 0 };
	AUTO_STALLS struct stalls stalls = { 0 };

	TRY(timeline_read_for(&timeline, session, setup->stacks, setup->filter));
	stall_search_run(&watch->search, &stalls, &timeline, setup->filter);
	watch->saw_tasks |= stalls.has_tasks;
	return stalls.groups.count ? save(watch, fd, &stalls, notes) : NULL;
}

static void look(void *context)
{
	struct watch *watch = context;
	const uint64_t before = clock_now(CLOCK_THREAD_CPUTIME_ID);

	/* At the recorder's priority, a look would cause stalls of its own. */
	priority_give_up();
	watch->unhurried = gettid();
	watch->error = judge_excerpt(watch);
	watch->unhurried = 0;
	malloc_trim(0);
	watch->cost = clock_now(CLOCK_THREAD_CPUTIME_ID) - before;
	watch->is_looking = false;
}

/* Half of the room is for what the next look needs again, and half for what comes meanwhile. */
static void prepare_look(struct watch *watch)
{
	struct round_window *window = &watch->window;
	const uint64_t limit = window_limit(window, watch->setup.most_size / 2);
	const uint64_t memory = window->last_end - limit;

	watch->excerpt = window_excerpt(window);
	watch->has_copied = false;
	description_copy(&watch->description, &watch->feed->description);
	feed_describe_binaries(watch->feed, &watch->description);
	watch->search.limit = limit;
	watch->fresh_size = 0;
	watch->look_began = window->last_end;
	window_drop_until(window, limit);
	if (limit)
		watch->summary.shortest_memory =
			MIN(watch->summary.shortest_memory ?: memory, memory);
}

static void update_summary(struct watch *watch)
{
	struct watch_summary *summary = &watch->summary;

	summary->watched = watch->window.last_end - watch->began;
	summary->lost = watch->feed ? lost_counts_total(&watch->feed->tally.lost) : 0;
	summary->saved = watch->series.count;
	summary->kept = watch->series.kept.count;
	summary->outlasted = watch->search.outlasted;
	summary->longest_unexplained = watch->search.longest_unexplained;
	summary->saw_tasks = watch->saw_tasks;
}

static struct error *end_look(struct watch *watch)
{
	worker_wait(&watch->worker);

	const uint64_t pause = MIN(MAX(watch->cost * PAUSE_FACTOR, SHORTEST_PAUSE), LONGEST_PAUSE);

	update_summary(watch);
	if (watch->has_saved)
		binaries_save_hits(&watch->feed->tally.binaries);
	watch->has_saved = false;
	excerpt_deinit(&watch->excerpt);
	description_deinit(&watch->description);
	window_drop_until(&watch->window, watch->search.keep_from);
	watch->next_look = monotonic_now() +
			   (watch->search.is_waiting ? SECONDS_AFTER_STALL * NS_PER_S : pause);
	return TAKE(watch->error);
}

static struct error *announce(void *context, const struct strbuf *records)
{
	window_announce(&((struct watch *)context)->window, records);
	return NULL;
}

static struct error *take(void *context, const struct strbuf *records)
{
	window_take(&((struct watch *)context)->window, records);
	return NULL;
}

/* A crowded machine is where stalls are, and it may leave an ordinary thread no time to look. */
static void hurry_if_late(struct watch *watch)
{
	if (watch->window.last_end - watch->look_began < SHORTEST_PAUSE &&
	    watch->fresh_size < watch->setup.most_size / 4)
		return;

	const pid_t tid = atomic_exchange(&watch->unhurried, 0);

	if (tid)
		priority_share(tid);
}

static struct error *end_round(void *context)
{
	struct watch *watch = context;
	struct round_window *window = &watch->window;
	const bool is_first = watch->feed->rounds == 1;
	const bool has_looked = watch->worker.running && !watch->is_looking;

	watch->fresh_size += window_end_round(window);
	if (has_looked)
		TRY(end_look(watch));

	const uint64_t overflow = window_limit(window, watch->setup.most_size);

	if (overflow) {
		watch->summary.skipped += overflow - window->rounds.items[0]->began;
		window_drop_until(window, overflow);
	}
	if (is_first || has_looked || overflow)
		watch->setup.review(watch->setup.context, &watch->summary);
	if (watch->worker.running) {
		if (watch->has_copied)
			excerpt_deinit(&watch->excerpt);
		hurry_if_late(watch);
		return NULL;
	}
	if (window->last_end < watch->next_look &&
	    watch->fresh_size < watch->setup.most_size / 8 * 3)
		return NULL;
	prepare_look(watch);
	watch->is_looking = true;
	if (!worker_start(&watch->worker, look, watch))
		return error_new(ERR_UNSUPPORTED, "cannot start a thread to look for stalls");
	return NULL;
}

static struct error *begin(void *context, struct feed *feed)
{
	struct watch *watch = context;

	watch->feed = feed;
	feed->tally.binaries.is_lasting = feed->tally.skips_runtimes = true;
	window_init(&watch->window, feed);
	watch->began = monotonic_now();
	watch->next_look = watch->began + SHORTEST_PAUSE;
	return make_folder(watch->setup.folder);
}

static struct error *finish(void *context)
{
	struct watch *watch = context;

	TRY(end_look(watch));
	window_end_round(&watch->window);
	prepare_look(watch);
	watch->search.is_last = true;
	watch->error = judge_excerpt(watch);
	return end_look(watch);
}

struct record_output watch_output(struct watch *watch)
{
	return (struct record_output){ { watch, announce, take, end_round }, begin, finish };
}

struct watch_summary watch_end(struct watch *watch)
{
	error_free(end_look(watch));

	const struct watch_summary summary = watch->summary;

	window_deinit(&watch->window);
	file_series_deinit(&watch->series);
	free(watch);
	return summary;
}
