/* A verdict in words: its name, what it means and what to do about it. */
#include "ui/c2c/findings.h"

#include "util/base/text.h"

#include <sys/mman.h>

#define MOST_NAMED 3

const char *verdict_text(enum verdict_kind kind)
{
	static const char *const texts[] = {
		[VERDICT_UNKNOWN] = "cannot tell",
		[VERDICT_FALSE] = "false sharing",
		[VERDICT_TRUE] = "true sharing",
		[VERDICT_BOTH] = "true and false sharing",
	};

	return texts[kind];
}

const char *missing_evidence_text(enum missing_evidence missing)
{
	static const char *const texts[] = {
		[MISSING_SAMPLES] = "too few samples",
		[MISSING_SECOND_THREAD] = "only one thread was sampled",
		[MISSING_WRITES] = "no write was sampled",
		[MISSING_WRITTEN_SAMPLES] = "too few samples of what is written",
	};

	return texts[missing];
}

static void add_place(struct strbuf *out, const struct c2c_line *line)
{
	const struct map *map = line->naming_map;

	if (!map)
		strbuf_add_text(out, line->mode == MODE_KERNEL
					     ? "kernel memory"
					     : "memory that has no recorded mapping");
	else if (map->flags & MAP_SHARED)
		strbuf_addf(out, "the shared mapping %s", map->dso->name);
	else if (map->dso->kind == DSO_ANONYMOUS)
		strbuf_addf(out, "%s at 0x%" PRIx64, map->dso->short_name, map->start);
	else
		strbuf_add_text(out, map->dso->short_name);
}

void c2c_add_owner(struct strbuf *out, const struct c2c_line *line, const struct data_name *data)
{
	if (data->owner_kind == OWNER_MAPPING)
		strbuf_add_text(out, "unnamed data in ");
	else
		strbuf_addf(out, "%s (%s%s%" PRIu64 " bytes%s)%s%s, in ", data->owner, data->type,
			    *data->type ? ", " : "", data->owner_size,
			    data->owner_kind == OWNER_POINTEE ? ", by the type of a pointer to it"
							      : "",
			    *data->declaration ? " from " : "", data->declaration);
	add_place(out, line);
}

static void explain_false(struct strbuf *out, const struct finding *finding)
{
	const struct verdict *verdict = &finding->verdict;
	const char *written = verdict->avoided->data.name,
		   *other = verdict->avoiders_part->data.name;

	strbuf_addf(out, "Thread %d writes %s, while thread %d %s %s%s on the same line.",
		    verdict->writer->thread->tid, written, verdict->avoider->thread->tid,
		    verdict->avoider_writes ? "writes" : "reads",
		    text_equal(written, other) ? "another " : "", other);
	if (verdict->is_likely)
		strbuf_add_text(out, " The samples have no size, and one access could cover both.");
}

static void explain_true(struct strbuf *out, const struct finding *finding)
{
	const struct line_part *part = finding->verdict.shared;
	const size_t writers = finding->verdict.shared_writers;

	if (writers == part->users.list.count)
		strbuf_addf(out, "%zu threads write %s.", writers, part->data.name);
	else
		strbuf_addf(out, "%zu threads use %s, and %zu of them %s it.",
			    part->users.list.count, part->data.name, writers,
			    writers == 1 ? "writes" : "write");
}

void c2c_add_explanation(struct strbuf *out, const struct finding *finding)
{
	if (finding->verdict.kind & VERDICT_FALSE)
		explain_false(out, finding);
	if (finding->verdict.kind == VERDICT_BOTH)
		strbuf_add_char(out, ' ');
	if (finding->verdict.kind & VERDICT_TRUE)
		explain_true(out, finding);
}

/* "a", "a and b", "a, b, c and 2 more". */
static void add_true_parts(struct strbuf *out, const struct finding *finding)
{
	size_t count = 0, named = 0;

	vector_for_each(part, &finding->parts.parts)
		count += part->is_truly_shared;
	vector_for_each(part, &finding->parts.parts) {
		if (!part->is_truly_shared || named == MOST_NAMED)
			continue;
		if (named++)
			strbuf_add_text(out, named == count ? " and " : ", ");
		strbuf_add_text(out, part->data.name);
	}
	if (count > named)
		strbuf_addf(out, " and %zu more", count - named);
}

/* The length of the array's name if the two names part at an index, else 0. */
static size_t common_array(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	while (length && a[length - 1] >= '0' && a[length - 1] <= '9')
		length--;
	return length && a[length - 1] == '[' ? length - 1 : 0;
}

static void remedy_false(struct strbuf *out, const struct finding *finding, uint32_t line_size)
{
	const struct line_part *written = finding->verdict.avoided,
			       *other = finding->verdict.avoiders_part;
	const size_t array = common_array(written->data.name, other->data.name);

	if (array)
		strbuf_addf(
			out,
			"Put the elements of %.*s on separate lines: pad and align each to %u bytes.",
			(int)array, written->data.name, line_size);
	else if (text_equal(written->data.name, other->data.name))
		strbuf_addf(out, "Put each thread's %s on a separate line: align them to %u bytes.",
			    written->data.owner, line_size);
	else
		strbuf_addf(
			out,
			"Put %s and %s on separate lines: pad or align them, as with alignas(%u).",
			written->data.name, other->data.name, line_size);
}

void c2c_add_remedy(struct strbuf *out, const struct finding *finding, uint32_t line_size)
{
	if (finding->verdict.kind & VERDICT_FALSE)
		remedy_false(out, finding, line_size);
	if (finding->verdict.kind == VERDICT_BOTH)
		strbuf_add_char(out, ' ');
	if (!(finding->verdict.kind & VERDICT_TRUE))
		return;
	strbuf_add_text(out, "No layout helps ");
	add_true_parts(out, finding);
	strbuf_add_text(out, ": write less often. Keep a per-thread copy and combine them later, "
			     "batch the updates, or split the data and its lock into shards.");
}
