#include "util/base/notes.h"

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/base/vector.h"

#include <errno.h>
#include <pthread.h>

struct note {
	enum note_level level;
	const char *text;
};

struct notes {
	pthread_mutex_t lock;
	struct arena arena;
	struct table seen;
	VECTOR(struct note) list;
	size_t most; /* 0 for any number */
	bool is_incomplete;
};

struct notes *notes_create(void)
{
	struct notes *notes = NEW(struct notes);

	pthread_mutex_init(&notes->lock, NULL);
	return notes;
}

void notes_destroy(struct notes *notes)
{
	pthread_mutex_destroy(&notes->lock);
	arena_deinit(&notes->arena);
	table_deinit(&notes->seen);
	vector_deinit(&notes->list);
	free(notes);
}

void notes_set_limit(struct notes *notes, size_t most)
{
	notes->most = most;
}

static bool same_text(const void *item, const void *wanted)
{
	return text_equal(item, wanted);
}

static void keep(struct notes *notes, enum note_level level, const char *text, uint64_t hash)
{
	/* Those that few will see get only half of the room. */
	if (notes->most && level == NOTE_VERBOSE && notes->list.count >= notes->most / 2)
		return;
	if (!notes->most || notes->list.count < notes->most) {
		char *kept = arena_strdup(&notes->arena, text);

		table_add(&notes->seen, hash, kept);
		vector_push(&notes->list, (struct note){ level, kept });
	} else if (notes->list.count == notes->most) {
		vector_push(&notes->list,
			    (struct note){ NOTE_WARNING, "there are more warnings than are kept" });
	}
}

void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
{
	AUTO_STRBUF struct strbuf raw = { 0 };
	AUTO_STRBUF struct strbuf line = { 0 };

	STRBUF_ADD_VARARGS(&raw, format);
	text_add_printable(&line, strbuf_text(&raw), raw.length);

	const char *text = strbuf_text(&line);
	const uint64_t hash = hash_bytes(text, line.length);

	pthread_mutex_lock(&notes->lock);
	notes->is_incomplete |= level == NOTE_INCOMPLETE;
	if (!table_find(&notes->seen, hash, same_text, text))
		keep(notes, level, text, hash);
	pthread_mutex_unlock(&notes->lock);
}

void notes_add_error(struct notes *notes, struct error *error)
{
	if (!error)
		return;
	if (error->kind == ERR_OS && error->code == ENOMEM)
		out_of_memory();

	AUTO_FREE char *message = error_message(error);

	notes_add(notes, NOTE_WARNING, "%s", message);
	error_free(error);
}

bool notes_say_incomplete(struct notes *notes)
{
	pthread_mutex_lock(&notes->lock);

	const bool is_incomplete = notes->is_incomplete;

	pthread_mutex_unlock(&notes->lock);
	return is_incomplete;
}

static int compare_notes(const void *a, const void *b)
{
	return strverscmp(((const struct note *)a)->text, ((const struct note *)b)->text);
}

void notes_for_each(struct notes *notes,
		    void (*show)(void *context, enum note_level level, const char *text),
		    void *context)
{
	pthread_mutex_lock(&notes->lock);
	vector_sort(&notes->list, compare_notes);
	vector_for_each(note, &notes->list)
		show(context, note->level, note->text);
	pthread_mutex_unlock(&notes->lock);
}
