#include "ui/c2c/findings.h"

#define BYTES_IN_ROW 64
#define BYTES_IN_GROUP 8
#define MOST_THREADS 8
#define LABEL_WIDTH 14
#define FULL_WIDTH (3 + LABEL_WIDTH + BYTES_IN_ROW + BYTES_IN_ROW / BYTES_IN_GROUP)

char c2c_part_letter(const struct finding *finding, const struct line_part *part)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz";

	return letters[(size_t)(part - finding->parts.parts.items) % strlen(letters)];
}

/* What the thread does to the part; without a thread, the part's letter. */
static char mark_of(const struct finding *finding, const struct line_part *part,
		    const struct user *user)
{
	if (!user)
		return c2c_part_letter(finding, part);

	const struct usage usage = users_usage_of(&part->users, user);

	if (usage.writes)
		return 'W';
	return usage.samples ? 'R' : '.';
}

static void add_bytes(struct strbuf *out, const struct finding *finding, const struct user *user,
		      uint32_t first, uint32_t end)
{
	char marks[BYTES_IN_ROW];

	memset(marks, '.', sizeof(marks));
	vector_for_each(part, &finding->parts.parts) {
		for (uint32_t at = MAX(part->offset, first);
		     at < MIN(part->offset + part->size, end); at++)
			marks[at - first] = mark_of(finding, part, user);
	}
	for (uint32_t at = 0; at < end - first; at++) {
		if (at % BYTES_IN_GROUP == 0)
			strbuf_add_char(out, ' ');
		strbuf_add_char(out, marks[at]);
	}
	strbuf_add_char(out, '\n');
}

static void add_ruler(struct strbuf *out, uint32_t first, uint32_t end)
{
	strbuf_addf(out, "   %-*s", LABEL_WIDTH, "offset");
	for (uint32_t at = first; at < end; at += BYTES_IN_GROUP)
		strbuf_addf(out, " 0x%-*x", at + BYTES_IN_GROUP < end ? BYTES_IN_GROUP - 2 : 0, at);
	strbuf_add_char(out, '\n');
}

static int compare_by_samples(const void *left, const void *right)
{
	const struct user *a = left, *b = right;
	const int order = COMPARE(b->usage.samples, a->usage.samples);

	return order ? order : COMPARE(a->index, b->index);
}

static int compare_by_place(const void *left, const void *right)
{
	const struct user *a = left, *b = right;
	const int order = COMPARE(a->first_offset, b->first_offset);

	return order ? order : COMPARE(a->index, b->index);
}

void c2c_add_picture(struct strbuf *out, const struct finding *finding, uint32_t line_size,
		     int columns)
{
	const uint32_t in_row = columns >= FULL_WIDTH ? BYTES_IN_ROW : BYTES_IN_ROW / 2;
	const struct users *all = &finding->parts.users;
	AUTO_VECTOR struct users drawn = { 0 };

	vector_for_each(user, &all->list)
		vector_push(&drawn.list, *user);
	vector_sort(&drawn.list, compare_by_samples);
	drawn.list.count = MIN(drawn.list.count, MOST_THREADS);
	vector_sort(&drawn.list, compare_by_place);
	for (uint32_t first = 0; first < line_size; first += in_row) {
		const uint32_t end = MIN(first + in_row, line_size);

		add_ruler(out, first, end);
		strbuf_addf(out, "   %-*s", LABEL_WIDTH, "data");
		add_bytes(out, finding, NULL, first, end);
		vector_for_each(user, &drawn.list) {
			strbuf_addf(out, "   thread %-*d", LABEL_WIDTH - (int)strlen("thread "),
				    user->thread->tid);
			add_bytes(out, finding, user, first, end);
		}
	}
	strbuf_addf(out, "   %*s W writes, R only reads", LABEL_WIDTH, "");
	if (all->list.count > drawn.list.count)
		strbuf_addf(out, "; %zu more threads are not drawn",
			    all->list.count - drawn.list.count);
	strbuf_add_char(out, '\n');
}
