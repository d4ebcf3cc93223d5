#include "util/profile/thread-counts.h"

#include "util/data/read-record.h"

void thread_counts_deinit(struct thread_counts *counts)
{
	vector_for_each(thread, &counts->threads)
		table_deinit(&(*thread)->of_event);
	vector_deinit(&counts->threads);
	table_deinit(&counts->of_task);
	arena_deinit(&counts->arena);
}

static struct thread_count *thread_for(struct thread_counts *counts, int32_t pid, int32_t tid)
{
	const uint64_t key = (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid;
	struct thread_count *thread = table_get(&counts->of_task, key);

	if (!thread) {
		thread = arena_copy(&counts->arena, &(struct thread_count){ pid, tid },
				    sizeof(*thread));
		table_add(&counts->of_task, key, thread);
		vector_push(&counts->threads, thread);
	}
	return thread;
}

void thread_counts_add(struct thread_counts *counts, const struct record *record)
{
	struct read_record read;

	if (record->type != PERF_RECORD_READ)
		return;
	if (!read_record_parse(record, &read)) {
		counts->unreadable++;
		return;
	}

	struct thread_count *thread = thread_for(counts, read.pid, read.tid);
	uint64_t *total = table_get(&thread->of_event, record->event->index);

	if (!total) {
		total = ARENA_NEW(&counts->arena, uint64_t);
		table_add(&thread->of_event, record->event->index, total);
	}
	if (read.counter.value > UINT64_MAX - *total)
		counts->unreadable++;
	else
		*total += read.counter.value;
}

void thread_counts_note_shortfalls(const struct thread_counts *counts,
				   const struct recording *recording)
{
	if (counts->unreadable)
		notes_add(
			recording->notes, NOTE_INCOMPLETE,
			"%s: %" PRIu64
			" READ records hold no count for their event, or an absurd one, and are left out",
			recording->name, counts->unreadable);
	else if (!counts->threads.count)
		notes_add(recording->notes, NOTE_WARNING,
			  "%s has no counts of threads: perf record -s adds those that end",
			  recording->name);
}

uint64_t thread_count_of(const struct thread_count *thread, const struct event *event)
{
	const uint64_t *total = table_get(&thread->of_event, event->index);

	return total ? *total : 0;
}
