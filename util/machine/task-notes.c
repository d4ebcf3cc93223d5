#include "util/machine/task-notes.h"

#include "util/base/text.h"

static uint64_t key_of(uint32_t kind, uint32_t subject)
{
	return (uint64_t)kind << 32 | subject;
}

static void add_to_list(struct task_notes *notes, struct task_note note, uint32_t subject)
{
	struct task_note_list *known = table_get(&notes->lists, key_of(note.kind, subject));

	if (!known) {
		known = ARENA_NEW(&notes->arena, struct task_note_list);
		table_add(&notes->lists, key_of(note.kind, subject), known);
	}
	if (note.since > note.time ||
	    (known->list.count && note.time < vector_last(&known->list)->time))
		return;
	note.name = text_printable(&notes->arena, note.name, SIZE_MAX);
	note.object = text_printable(&notes->arena, note.object, SIZE_MAX);
	vector_push(&known->list, note);
}

void task_notes_add(struct task_notes *notes, const struct task_note *note)
{
	if (note->time >= FIRST_MADE_UP_TIME)
		return;
	if (note->kind == TASK_NOTE_START)
		notes->start = note->time;
	else if (note->kind == TASK_NOTE_END)
		notes->end = note->time;
	else if ((note->kind >= TASK_NOTE_SUBJECT && note->kind <= TASK_NOTE_CGROUP) ||
		 note->kind == TASK_NOTE_COMMAND)
		add_to_list(notes, *note, (uint32_t)note->tid);
	else if (note->kind == TASK_NOTE_THROTTLE)
		add_to_list(notes, *note, note->cgroup);
}

void task_notes_deinit(struct task_notes *notes)
{
	struct task_note_list *known;

	table_for_each(known, &notes->lists)
		vector_deinit(&known->list);
	table_deinit(&notes->lists);
	arena_deinit(&notes->arena);
}

const struct task_note_list *task_notes_on(const struct task_notes *notes, enum task_note_kind kind,
					   uint32_t subject)
{
	static const struct task_note_list none;
	const struct task_note_list *known = table_get(&notes->lists, key_of(kind, subject));

	return known ? known : &none;
}
