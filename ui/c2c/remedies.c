/* What to do about a finding, in the words of the program's language. */
#include "ui/c2c/findings.h"

#include "util/base/text.h"
#include "util/c2c/idioms.h"

#define MOST_NAMED 3

static void add_alignment(struct strbuf *out, enum language language, uint32_t line_size)
{
	static const struct {
		const char *before, *after;
	} ways[LANGUAGE_COUNT] = {
		[LANGUAGE_UNKNOWN] = { "alignas(", ")" },
		[LANGUAGE_C] = { "_Alignas(", ")" },
		[LANGUAGE_CXX] = { "alignas(", ")" },
		[LANGUAGE_RUST] = { "a #[repr(align(", "))] wrapper or crossbeam's CachePadded" },
		[LANGUAGE_GO] = { "a field _ [", "]byte or cpu.CacheLinePad" },
		[LANGUAGE_JAVA] = { "", " bytes of unused fields or @Contended" },
	};

	strbuf_addf(out, "as with %s%u%s.", ways[language].before, line_size, ways[language].after);
}

static const char *own_copy(struct idioms idioms)
{
	static const char *const texts[LANGUAGE_COUNT] = {
		[LANGUAGE_UNKNOWN] = "a per-thread copy",
		[LANGUAGE_C] = "a local or _Thread_local copy",
		[LANGUAGE_CXX] = "a local or thread_local copy",
		[LANGUAGE_RUST] = "a local or thread_local! copy",
		[LANGUAGE_GO] = "a copy in each goroutine",
		[LANGUAGE_JAVA] = "a per-thread copy, as LongAdder does,",
	};

	return idioms.is_openmp ? "a private copy, as a reduction clause does,"
				: texts[idioms.language];
}

/* For data that the threads really share. NULL if the general advice is best. */
static const char *idiom_remedy(enum idiom idiom)
{
	static const char *const texts[IDIOM_COUNT] = {
		[IDIOM_SHARED_PTR] =
			"This is a shared_ptr's count, which every copy of the pointer writes. Pass it by const reference, or pass the plain pointer, and copy it once for each thread.",
		[IDIOM_ARC] =
			"This is an Arc's count, which every clone and drop writes. Pass a reference, and clone it once for each thread.",
		[IDIOM_CHANNEL] =
			"This is a channel, which every send and receive writes. Send batches, or give each worker a channel of its own.",
		[IDIOM_OPENMP_SCHEDULE] =
			"This is the counter from which OpenMP hands out iterations. Use larger chunks, as in schedule(dynamic, 1024), or schedule(static).",
		[IDIOM_OPENMP_CRITICAL] =
			"This is the lock of an OpenMP critical section. Use a reduction clause, or gather results privately and enter it once for each thread.",
		[IDIOM_READ_LOCK] =
			"This is a read-write lock, which even its readers write. Take it once for many reads, give each thread a snapshot of the data, or split it into shards.",
		[IDIOM_LOCK] =
			"This is a lock. Take it less often, by doing more each time or working on a private copy, or split the data and its lock into shards on separate lines.",
	};

	return texts[idiom];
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

static void remedy_false(struct strbuf *out, const struct c2c *c2c, const struct finding *finding)
{
	const struct line_part *written = finding->verdict.avoided,
			       *other = finding->verdict.avoiders_part;
	const size_t array = common_array(written->data.name, other->data.name);
	const bool is_same_name = text_equal(written->data.name, other->data.name);
	const struct idioms idioms = idioms_of(c2c, written);

	if (array)
		strbuf_addf(out, "Put the elements of %.*s on separate lines: pad and align each, ",
			    (int)array, written->data.name);
	else if (is_same_name)
		strbuf_addf(out, "Put each thread's %s on a separate line: pad or align them, ",
			    written->data.owner);
	else
		strbuf_addf(out, "Put %s and %s on separate lines: pad or align them, ",
			    written->data.name, other->data.name);
	add_alignment(out, idioms.language, c2c->line_size);
	if (idioms.idiom == IDIOM_VECTOR_ENDS)
		strbuf_add_text(
			out,
			" A vector writes its own end at every push_back: or let each thread fill a local one, and move it into place.");
	else if ((array || is_same_name) && !idioms.idiom)
		strbuf_addf(out, " Or keep %s and store it once at the end.", own_copy(idioms));
}

static void remedy_true(struct strbuf *out, const struct c2c *c2c, const struct finding *finding)
{
	const struct line_part *shared = finding->verdict.shared ?: finding->parts.parts.items;
	const struct idioms idioms = idioms_of(c2c, shared);

	strbuf_add_text(out, finding->verdict.kind == VERDICT_BOTH
				     ? "That does not end the sharing of "
				     : "No layout helps ");
	add_true_parts(out, finding);
	if (idiom_remedy(idioms.idiom))
		strbuf_addf(out, ". %s", idiom_remedy(idioms.idiom));
	else if (shared->has_one_writer)
		strbuf_add_text(
			out,
			": one thread writes what another reads. Publish in batches, and let the reader keep its last value until it needs a newer one.");
	else
		strbuf_addf(
			out,
			": write less often. Keep %s and combine them later, batch the updates, or split the data and its lock into shards.",
			own_copy(idioms));
}

static const char *way_to_blocks(struct idioms idioms)
{
	if (idioms.is_openmp)
		return ", as schedule(static) does without a chunk size";
	if (idioms.language == LANGUAGE_RUST)
		return ", as chunks_mut() does";
	return idioms.language == LANGUAGE_GO ? ", such as a sub-slice for each goroutine" : "";
}

static void remedy_array(struct strbuf *out, const struct c2c *c2c, const struct finding *finding)
{
	const struct idioms idioms = idioms_of(c2c, finding->parts.parts.items);
	const bool is_lock = idioms.idiom == IDIOM_LOCK || idioms.idiom == IDIOM_READ_LOCK;

	if (finding->verdict.kind == VERDICT_TRUE) {
		remedy_true(out, c2c, finding);
	} else if (is_lock) {
		strbuf_add_text(out, "Put each lock on a line of its own, ");
		add_alignment(out, idioms.language, c2c->line_size);
	} else if (finding->verdict.kind == VERDICT_FALSE || finding->array.period) {
		strbuf_addf(
			out,
			"Give each thread one block of neighbouring elements%s. If they use different members of each element, give each member an array of its own.",
			way_to_blocks(idioms));
	} else {
		strbuf_addf(
			out,
			"For the whole array, keep %s and combine the copies at the end. Padding would spare only the neighbours.",
			idioms.is_openmp ? "a private copy, as with reduction(+:array[:n]),"
					 : own_copy(idioms));
	}
}

void c2c_add_remedy(struct strbuf *out, const struct c2c *c2c, const struct finding *finding)
{
	if (finding->is_array) {
		remedy_array(out, c2c, finding);
		return;
	}
	if (finding->verdict.kind & VERDICT_FALSE)
		remedy_false(out, c2c, finding);
	if (finding->verdict.kind == VERDICT_BOTH)
		strbuf_add_char(out, ' ');
	if (finding->verdict.kind & VERDICT_TRUE)
		remedy_true(out, c2c, finding);
}
