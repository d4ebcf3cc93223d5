#include "util/events/clones.h"

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/events/system.h"

#include <unistd.h>

/* The rings fill meanwhile, and a thread may wait for a disk or a CPU for much longer. */
#define LONGEST_WAIT (50 * NS_PER_MS)
#define LONGEST_CLONE (2 * NS_PER_MS) /* of CPU time */
#define POLL_INTERVAL_US 250

struct busy_thread {
	pid_t tid;
	uint64_t run_time; /* when it was found */
};

struct clone_search {
	VECTOR(pid_t) processes;
	struct table by_pid;
	VECTOR(struct busy_thread) busy;
};

/* No part of a clone sleeps interruptibly. */
static bool is_busy(pid_t tid)
{
	AUTO_FREE char *status = xasprintf("/proc/%d/status", tid);
	AUTO_STRBUF struct strbuf state = { 0 };

	return system_field(&state, status, "State") && strspn(strbuf_text(&state), "RD");
}

static uint64_t run_time_of(pid_t tid)
{
	return (uint64_t)system_number(0, "/proc/%d/schedstat", tid);
}

static void add_process(struct clone_search *search, pid_t pid)
{
	if (pid <= 0 || table_get(&search->by_pid, (uint32_t)pid))
		return;
	table_add(&search->by_pid, (uint32_t)pid, search);
	vector_push(&search->processes, pid);
}

static void add_children(struct clone_search *search, const char *thread_folder)
{
	AUTO_STRBUF struct strbuf children = { 0 }, child = { 0 };

	system_text(&children, "%s/children", thread_folder);
	for (const char *list = strbuf_text(&children); text_next_item(&list, ' ', &child);)
		add_process(search, (pid_t)path_last_number(strbuf_text(&child)));
}

static void find_busy_threads(struct clone_search *search, const struct target *target)
{
	const bool is_command = target->kind == TARGET_COMMAND;

	if (is_command)
		add_process(search, target->command);
	vector_for_each(thread, &target->threads)
		add_process(search, thread->pid);
	for (size_t i = 0; i < search->processes.count; i++) {
		AUTO_GLOB glob_t folders =
			system_glob("/proc/%d/task/*", search->processes.items[i]);

		for (size_t j = 0; j < folders.gl_pathc; j++) {
			const pid_t tid = (pid_t)path_last_number(folders.gl_pathv[j]);

			if (is_busy(tid))
				vector_push(&search->busy,
					    (struct busy_thread){ tid, run_time_of(tid) });
			if (is_command)
				add_children(search, folders.gl_pathv[j]);
		}
	}
}

bool clones_await(const struct target *target)
{
	struct clone_search search = { 0 };

	if (!target->inherit || target->kind == TARGET_CPUS)
		return false;
	find_busy_threads(&search, target);

	const uint64_t deadline = monotonic_now() + LONGEST_WAIT;

	vector_for_each(thread, &search.busy) {
		while (monotonic_now() < deadline && is_busy(thread->tid) &&
		       run_time_of(thread->tid) < thread->run_time + LONGEST_CLONE)
			usleep(POLL_INTERVAL_US);
	}
	vector_deinit(&search.processes);
	table_deinit(&search.by_pid);
	vector_deinit(&search.busy);
	return true;
}
