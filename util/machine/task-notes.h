/* The recorder's notes on tasks, kept so that they can be looked up by thread and time. */
#pragma once

#include "util/data/task-note.h"

/* In time order. The texts are printable. */
struct task_note_list {
	VECTOR(struct task_note) list;
};

/* A zeroed set is empty. */
struct task_notes {
	uint64_t start, end; /* of the recording; 0 if not noted */
	struct table lists;
	struct arena arena;
};

void task_notes_add(struct task_notes *notes, const struct task_note *note);
void task_notes_deinit(struct task_notes *notes);

/* The notes of one kind on a tid, or for throttling on a cgroup's number. Never NULL. */
const struct task_note_list *task_notes_on(const struct task_notes *notes, enum task_note_kind kind,
					   uint32_t subject);
