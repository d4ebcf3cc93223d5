#include "util/record/command-lines.h"

#include "util/base/text.h"
#include "util/data/task-note.h"
#include "util/events/system.h"

#include <unistd.h>

#define LONGEST_COMMAND_LINE (16 * KIB)
#define MOST_ANCESTORS 256

/* An exec is reported before the new program has its arguments. */
#define MOST_TRIES 3

struct pending_exec {
	uint64_t time;
	pid_t pid;
	unsigned tries;
	char name[16];
};

void command_lines_deinit(struct command_lines *lines)
{
	vector_deinit(&lines->pending);
}

void command_lines_see(struct command_lines *lines, const struct record *record)
{
	if (record->type != PERF_RECORD_COMM || !record->comm.exec || record->comm.pid <= 0)
		return;

	struct pending_exec *exec = vector_add(&lines->pending);

	*exec = (struct pending_exec){ record->at.time, record->comm.pid };
	memcpy(exec->name, record->comm.name, strnlen(record->comm.name, sizeof(exec->name) - 1));
}

/* The recorded command is the recorder's child. */
static bool is_in_workload(pid_t pid, const struct target *target)
{
	AUTO_STRBUF struct strbuf parent = { 0 };

	for (size_t steps = 0; pid > 0 && steps < MOST_ANCESTORS; steps++) {
		AUTO_FREE char *status = xasprintf("/proc/%d/status", pid);

		if (pid == getpid())
			return true;
		vector_for_each(subject, &target->subjects) {
			if (subject->pid == pid)
				return true;
		}
		if (!system_field(&parent, status, "PPid"))
			return false;
		pid = (pid_t)path_last_number(strbuf_text(&parent));
	}
	return false;
}

/* The process may have gone on to another program since. */
static bool is_of_exec(const struct pending_exec *exec, const char *program)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	return text_starts_with(basename(program), exec->name) ||
	       (system_text(&name, "/proc/%d/comm", exec->pid) &&
		text_equal(strbuf_text(&name), exec->name));
}

static void join_words(struct strbuf *words)
{
	while (words->length && !words->bytes[words->length - 1])
		words->length--;
	for (size_t i = 0; i < words->length; i++)
		words->bytes[i] = words->bytes[i] ?: ' ';
	if (words->length > LONGEST_COMMAND_LINE) {
		words->length = LONGEST_COMMAND_LINE;
		strbuf_add_text(words, "...");
	}
}

/* False if it is too early. A note without words ends the life of the process's earlier one. */
static bool note_exec(struct pending_exec *exec, const struct target *target,
		      struct strbuf *records)
{
	AUTO_STRBUF struct strbuf words = { 0 };

	if (is_in_workload(exec->pid, target) &&
	    system_text(&words, "/proc/%d/cmdline", exec->pid) && !words.length &&
	    ++exec->tries < MOST_TRIES)
		return false;
	if (words.length && !is_of_exec(exec, strbuf_text(&words)))
		words.length = 0;
	join_words(&words);
	task_note_pack(records,
		       &(struct task_note){ TASK_NOTE_COMMAND, exec->pid, exec->pid,
					    .time = exec->time, .object = strbuf_text(&words) });
	return true;
}

void command_lines_note(struct command_lines *lines, const struct target *target,
			struct strbuf *records)
{
	size_t kept = 0;

	vector_sort(&lines->pending, compare_u64);
	vector_for_each(exec, &lines->pending) {
		if (!note_exec(exec, target, records))
			lines->pending.items[kept++] = *exec;
	}
	lines->pending.count = kept;
}
