#include "util/events/target.h"

#include "util/base/text.h"
#include "util/data/format.h"
#include "util/events/event-open.h"
#include "util/events/system.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *find_cpus(struct target *target, const char *chosen)
{
	AUTO_STRBUF struct strbuf online = { 0 };

	if (!system_text(&online, "%s/devices/system/cpu/online", sysfs_root()))
		return error_new(ERR_UNSUPPORTED, "cannot list the CPUs: is %s mounted?",
				 sysfs_root());
	TRY(ranges_parse(&target->online_cpus, strbuf_text(&online), LIMIT_CPUS - 1));
	if (chosen)
		TRY(error_wrap(ranges_parse(&target->chosen_cpus, chosen, LIMIT_CPUS - 1),
			       "option --cpu"));
	vector_for_each(range, &target->chosen_cpus.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++) {
			if (!ranges_contain(&target->online_cpus, cpu))
				return error_new(ERR_USAGE,
						 "CPU %" PRIu64 " is not among those online (%s)",
						 cpu, strbuf_text(&online));
		}
	}
	return NULL;
}

static void add_thread(struct target *target, pid_t pid, pid_t tid)
{
	if (table_get(&target->by_tid, (uint32_t)tid))
		return;
	table_add(&target->by_tid, (uint32_t)tid, target);
	vector_push(&target->threads, (struct target_thread){ pid, tid });
}

static void add_threads_of(struct target *target, pid_t pid)
{
	AUTO_GLOB glob_t threads = system_glob("/proc/%d/task/*", pid);

	for (size_t i = 0; i < threads.gl_pathc; i++)
		add_thread(target, pid, (pid_t)path_last_number(threads.gl_pathv[i]));
}

static void add_process(struct target *target, pid_t pid)
{
	vector_push(&target->processes, pid);
	add_threads_of(target, pid);
}

struct pid_list {
	VECTOR(pid_t) pids;
};

/* The children of the processes that are not targets themselves, nor this program. */
static struct pid_list other_children(const struct target *target)
{
	AUTO_GLOB glob_t files = system_glob("/proc/[0-9]*");
	AUTO_STRBUF struct strbuf parent = { 0 };
	struct pid_list children = { 0 };

	for (size_t i = 0; i < files.gl_pathc; i++) {
		const pid_t pid = (pid_t)path_last_number(files.gl_pathv[i]);
		AUTO_FREE char *status = xasprintf("%s/status", files.gl_pathv[i]);

		if (pid == getpid() || table_get(&target->by_tid, (uint32_t)pid) ||
		    !system_field(&parent, status, "PPid"))
			continue;

		const pid_t parent_pid = (pid_t)path_last_number(strbuf_text(&parent));

		vector_for_each(wanted, &target->processes) {
			if (*wanted == parent_pid) {
				vector_push(&children.pids, pid);
				break;
			}
		}
	}
	return children;
}

/* Adds a generation. Returns whether there was one. */
static bool add_children(struct target *target, struct notes *notes)
{
	AUTO_VECTOR struct pid_list children = other_children(target);
	const size_t before = target->threads.count;

	vector_for_each(pid, &children.pids) {
		if (event_probe_bits((struct event_attr){ 0 }, *pid) != EACCES)
			add_process(target, *pid);
		else
			notes_add(notes, NOTE_WARNING,
				  "child process %d is left out: watching it needs root", *pid);
	}
	return target->threads.count > before;
}

static void note_children(const struct target *target, struct notes *notes)
{
	AUTO_VECTOR struct pid_list children = other_children(target);

	if (children.pids.count)
		notes_add(notes, NOTE_WARNING,
			  "%zu running child process%s left out; --children takes them in",
			  children.pids.count, children.pids.count == 1 ? " is" : "es are");
}

bool target_add_new_threads(struct target *target, struct notes *notes)
{
	const size_t before = target->threads.count;

	vector_for_each(pid, &target->processes)
		add_threads_of(target, *pid);
	while (target->with_children && add_children(target, notes))
		continue;
	return target->threads.count > before;
}

static struct error *add_task(struct target *target, const char *number, bool whole_process)
{
	AUTO_STRBUF struct strbuf group = { 0 };
	uint64_t id, pid;

	if (!text_to_u64(number, 10, &id) || id > INT32_MAX)
		return error_new(ERR_USAGE, "'%s' is not a process or thread id", number);

	AUTO_FREE char *status = xasprintf("/proc/%" PRIu64 "/status", id);

	if (!system_field(&group, status, "Tgid") || !text_to_u64(strbuf_text(&group), 10, &pid))
		return error_new(ERR_UNSUPPORTED, "there is no %s %s",
				 whole_process ? "process" : "thread", number);
	add_thread(target, (pid_t)pid, (pid_t)id);
	if (whole_process)
		add_process(target, (pid_t)pid);
	return NULL;
}

static struct error *add_tasks(struct target *target, const char *list, bool whole_processes)
{
	AUTO_STRBUF struct strbuf number = { 0 };

	if (list && !*list)
		return error_new(ERR_USAGE, "the list of processes or threads is empty");
	while (text_next_item(&list, ',', &number))
		TRY(add_task(target, strbuf_text(&number), whole_processes));
	return NULL;
}

/* Even the user may not watch some of them, such as a login's sshd. */
static struct error *add_user(struct target *target, const char *user, struct notes *notes)
{
	const struct passwd *account = getpwnam(user);
	uint64_t uid = account ? account->pw_uid : 0;
	size_t forbidden = 0;

	if (!account && !text_to_u64(user, 10, &uid))
		return error_new(ERR_USAGE, "there is no user '%s'", user);

	AUTO_GLOB glob_t processes = system_glob("/proc/[0-9]*");

	for (size_t i = 0; i < processes.gl_pathc; i++) {
		const pid_t pid = (pid_t)path_last_number(processes.gl_pathv[i]);
		struct stat status;

		if (pid == getpid() || stat(processes.gl_pathv[i], &status) || status.st_uid != uid)
			continue;
		if (event_probe_bits((struct event_attr){ 0 }, pid) == EACCES)
			forbidden++;
		else
			add_process(target, pid);
	}
	if (!target->threads.count)
		return error_new(ERR_UNSUPPORTED, "user %s has no processes%s", user,
				 forbidden ? " that you may watch; run as root" : "");
	if (forbidden)
		notes_add(notes, NOTE_WARNING,
			  "%zu of the user's processes are left out: watching them needs root",
			  forbidden);
	return NULL;
}

struct error *target_init(struct target *target, const struct target_options *options,
			  bool has_command, struct notes *notes)
{
	if (options->children && !options->pids)
		return error_new(ERR_USAGE, "--children needs -p");
	TRY(find_cpus(target, options->cpus));
	if (options->user)
		TRY(add_user(target, options->user, notes));
	TRY(add_tasks(target, options->pids, true));
	TRY(add_tasks(target, options->tids, false));
	target->is_of_user = options->user;
	target->with_children = options->children || (options->whole_machine && options->pids);
	if (target->with_children)
		target_add_new_threads(target, notes);
	else if (options->pids && options->no_inherit != TOGGLE_ON)
		note_children(target, notes);
	target->inherit =
		!toggle_or(options->no_inherit, options->tids && !options->pids && !options->user);
	vector_for_each(thread, &target->threads)
		vector_push(&target->subjects, *thread);
	if (options->whole_machine) {
		target->threads.count = target->processes.count = 0;
		target->with_children = false;
	}
	if (target->threads.count) {
		target->kind = TARGET_TASKS;
		if (options->all_cpus)
			notes_add(notes, NOTE_WARNING, "-p, -t and -u override -a");
	} else if (options->all_cpus || options->whole_machine || options->cpus || !has_command) {
		target->kind = TARGET_CPUS;
		add_thread(target, EVERY_TASK, EVERY_TASK);
	}
	if (options->per_thread && (target->kind == TARGET_CPUS || options->cpus)) {
		notes_add(notes, NOTE_WARNING,
			  "--per-thread is ignored for whole CPUs and with -C");
	} else if (options->per_thread) {
		target->is_per_thread = true;
		target->inherit = false;
	}
	return NULL;
}

/* A process lives on while it has any thread but a dead leader, also one that began later. */
static bool has_ended(const struct target_thread *thread, bool whole_process)
{
	AUTO_FREE char *status = xasprintf("/proc/%d/task/%d/status", thread->pid, thread->tid);
	AUTO_STRBUF struct strbuf value = { 0 };

	if (!system_field(&value, status, "State"))
		return true;
	if (strbuf_text(&value)[0] != 'Z')
		return false;
	return !whole_process || !system_field(&value, status, "Threads") ||
	       text_equal(strbuf_text(&value), "1");
}

bool target_has_ended(const struct target *target, size_t *ended)
{
	while (*ended < target->subjects.count &&
	       has_ended(&target->subjects.items[*ended], target->inherit))
		++*ended;
	return *ended && *ended == target->subjects.count;
}

void target_deinit(struct target *target)
{
	ranges_deinit(&target->online_cpus);
	ranges_deinit(&target->chosen_cpus);
	vector_deinit(&target->threads);
	vector_deinit(&target->processes);
	table_deinit(&target->by_tid);
	vector_deinit(&target->subjects);
}
