/* A verdict in words: its name, and what it means. */
#include "ui/c2c/findings.h"

#include "util/base/text.h"

#include <sys/mman.h>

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
		[MISSING_SAME_TIME] = "the threads may take short turns",
		[MISSING_DENSITY] = "too few samples for so many lines",
		[MISSING_ORDER] = "the threads sweep the same elements, perhaps at different times",
	};

	return texts[missing];
}

static void add_place(struct strbuf *out, const struct c2c_line *line)
{
	const struct map *map = line->naming_map;
	AUTO_STRBUF struct strbuf shared = { 0 };

	if (!map)
		strbuf_add_text(out, line->mode == MODE_KERNEL
					     ? "kernel memory"
					     : "memory that has no recorded mapping");
	else if (shared_memory_add_name(&shared, map))
		strbuf_addf(out, "the shared memory %s at 0x%" PRIx64, strbuf_text(&shared),
			    map->start);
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

static void explain_array(struct strbuf *out, const struct finding *finding)
{
	const struct array_shape *array = &finding->array;
	const size_t threads = finding->parts.users.list.count;
	const enum verdict_kind kind = finding->verdict.kind;

	strbuf_addf(out, "%zu threads use %s elements of %s at once, and ", threads,
		    kind == VERDICT_FALSE ? "different" : "the same",
		    finding->parts.parts.items->data.name);
	if (array->writers == threads)
		strbuf_add_text(out, threads == 2 ? "both write." : "all write.");
	else
		strbuf_addf(out, "%zu of them %s.", array->writers,
			    array->writers == 1 ? "writes" : "write");
	if (array->period)
		strbuf_addf(
			out,
			" What each %s repeats every %u bytes, so they meet on line after line.",
			kind == VERDICT_FALSE ? "uses" : "writes", array->period);
	else if (kind & VERDICT_FALSE)
		strbuf_add_text(
			out,
			" A line holds several elements, so a write to one takes the others away too.");
}

void c2c_add_explanation(struct strbuf *out, const struct finding *finding)
{
	if (finding->is_array) {
		explain_array(out, finding);
		return;
	}
	if (finding->verdict.kind & VERDICT_FALSE)
		explain_false(out, finding);
	if (finding->verdict.kind == VERDICT_BOTH)
		strbuf_add_char(out, ' ');
	if (finding->verdict.kind & VERDICT_TRUE)
		explain_true(out, finding);
}
