#include "util/symbol/jit-lines.h"

#include "util/base/text.h"

#include <ctype.h>

/* V8 and LLVM add this to every address, to suit the ELF files that 'perf inject' once made. */
#define ELF_HEADER_SHIFT 0x40

/*
 * The V8 of node 18 and 20 writes a file's name after freeing it, so that its start is the
 * allocator's data. The length and the rest still tell which of the files in the functions' names
 * it is.
 */
#define OVERWRITTEN_BYTES 16
#define MOST_WORDS_BEFORE_FILE 4

#define SAME_FILE_AS_BEFORE "\xff"

struct jit_source_file {
	const char *name; /* NULL if unknown */
	bool is_ambiguous;
};

void jit_lines_deinit(struct jit_lines *lines)
{
	vector_deinit(&lines->list);
	table_deinit(&lines->files);
	arena_deinit(&lines->arena);
}

static struct jit_source_file *file_with_key(struct jit_lines *lines, uint64_t key)
{
	struct jit_source_file *file = table_get(&lines->files, key);

	if (!file) {
		file = ARENA_NEW(&lines->arena, struct jit_source_file);
		table_add(&lines->files, key, file);
	}
	return file;
}

static struct jit_source_file *file_named(struct jit_lines *lines, const char *name, size_t length)
{
	struct jit_source_file *file = file_with_key(lines, hash_bytes(name, length));

	if (!file->name)
		file->name = text_printable(&lines->arena, name, length);
	return file;
}

static struct jit_source_file *file_ending_like(struct jit_lines *lines, const char *name,
						size_t length)
{
	const size_t lost = MIN(length, OVERWRITTEN_BYTES);

	return file_with_key(lines, hash_pair(hash_bytes(name + lost, length - lost), length));
}

/* Where the text ends without its last ":NUMBER"; `end` if it has none. */
static const char *without_number(const char *text, const char *end)
{
	const char *digits = end;

	while (digits > text && isdigit((unsigned char)digits[-1]))
		digits--;
	return digits < end && digits > text && digits[-1] == ':' ? digits - 1 : end;
}

/*
 * V8's functions are called "JS:*NAME FILE:LINE:COLUMN", where NAME and FILE may have spaces. Node
 * 18 gives no column.
 */
static void learn_file_of(struct jit_lines *lines, const char *function)
{
	const char *end =
		without_number(function, without_number(function, strchr(function, '\0')));
	const char *name = function;

	for (int i = 0; i < MOST_WORDS_BEFORE_FILE; i++) {
		if (!*end || !(name = memchr(name, ' ', (size_t)(end - name))))
			return;

		const size_t length = (size_t)(end - ++name);
		const char *whole = file_named(lines, name, length)->name;
		struct jit_source_file *file = file_ending_like(lines, name, length);

		file->is_ambiguous |= file->name && file->name != whole;
		file->name = whole;
	}
}

static bool starts_entry(struct cursor rest, const struct jit_load *load)
{
	return cursor_u64(&rest) - load->start <= load->size + ELF_HEADER_SHIFT && !rest.overrun;
}

static bool is_overwritten(const char *name, size_t length)
{
	for (size_t i = 0; i < MIN(length, OVERWRITTEN_BYTES); i++) {
		if (iscntrl((unsigned char)name[i]))
			return true;
	}
	return false;
}

/* An overwritten name holds NULs, so it ends where the next entry or the padding starts. */
static const struct jit_source_file *read_v8_file(struct jit_lines *lines, struct cursor *record,
						  const struct jit_load *load, bool is_last,
						  const struct jit_source_file *previous)
{
	const char *name = (const char *)record->at;
	size_t length = cursor_left(record);

	if (is_last) {
		while (length && !name[length - 1])
			length--;
		cursor_take(record, length + 1);
	} else {
		do
			cursor_string(record);
		while (!record->overrun && !starts_entry(*record, load));
		length -= cursor_left(record) + 1;
	}
	if (record->overrun)
		return NULL;
	if (length == 1 && *name == *SAME_FILE_AS_BEFORE)
		return previous;
	/* The padding hides how long a short name was, and whether it ended in NULs. */
	if (is_last && length <= OVERWRITTEN_BYTES)
		return table_get(&lines->files, hash_bytes(name, length));
	return is_overwritten(name, length) ? file_ending_like(lines, name, length)
					    : file_named(lines, name, length);
}

static const struct jit_source_file *read_file(struct jit_lines *lines, struct cursor *record,
					       const struct jit_source_file *previous)
{
	const char *name = cursor_string(record);

	if (text_equal(name, SAME_FILE_AS_BEFORE))
		return previous;
	return *name ? file_named(lines, name, strlen(name)) : NULL;
}

static int compare_lines(const void *left, const void *right)
{
	const struct jit_line *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->number, b->number);
}

bool jit_lines_add(struct jit_lines *lines, struct cursor record, const struct jit_load *load,
		   const char *function, struct jit_line_span *span)
{
	const size_t first = lines->list.count;
	const struct jit_source_file *file = NULL;

	if (lines->is_from_v8)
		learn_file_of(lines, function);
	cursor_u64(&record); /* the code's address */
	for (uint64_t left = cursor_u64(&record); left && !record.overrun; left--) {
		struct jit_line line = { cursor_u64(&record) - load->start, lines->list.count };

		line.frame.line.line = cursor_u32(&record);
		cursor_u32(&record); /* the column or discriminator */
		line.file = file = lines->is_from_v8
					   ? read_v8_file(lines, &record, load, left == 1, file)
					   : read_file(lines, &record, file);
		vector_push(&lines->list, line);
	}
	if (record.overrun)
		lines->list.count = first;
	*span = (struct jit_line_span){ first, lines->list.count - first };
	if (span->count)
		qsort(lines->list.items + first, span->count, sizeof(struct jit_line),
		      compare_lines);
	return !record.overrun;
}

void jit_lines_finish(struct jit_lines *lines)
{
	uint64_t least = UINT64_MAX;

	vector_for_each(line, &lines->list) {
		least = MIN(least, line->offset);
		if (line->file && !line->file->is_ambiguous && line->frame.line.line)
			line->frame.line.file = line->file->name;
	}
	if (least == ELF_HEADER_SHIFT || (lines->is_from_v8 && least > ELF_HEADER_SHIFT))
		lines->shift = ELF_HEADER_SHIFT;
	table_deinit(&lines->files);
}

const struct source_frame *jit_lines_find(const struct jit_lines *lines, struct jit_line_span span,
					  uint64_t offset)
{
	if (!span.count)
		return NULL;

	const struct jit_line *own = lines->list.items + span.first;
	const size_t before =
		count_at_most(own, span.count, sizeof(*own), offsetof(struct jit_line, offset),
			      offset + lines->shift);

	return before && own[before - 1].frame.line.file ? &own[before - 1].frame : NULL;
}
