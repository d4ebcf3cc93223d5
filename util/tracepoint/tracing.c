/* A set of tracepoint formats, from a recording's tracing data or from the running kernel. */
#include "util/tracepoint/private.h"

#include "util/base/file.h"
#include "util/base/text.h"

#include <glob.h>
#include <libgen.h>

#define LARGEST_KERNEL_FORMAT MIB

DEFINE_CLEANUP(struct tracing, tracing_destroy)

static void skip_header(struct cursor *data, const char *name)
{
	if (!text_equal(cursor_string(data), name))
		cursor_fail(data);
	cursor_take(data, cursor_u64(data));
}

static void read_formats(struct tracing *tracing, struct cursor *data, const char *system)
{
	size_t count = cursor_count(data, cursor_u32(data), sizeof(uint64_t));

	for (; count && !data->overrun; count--) {
		const struct cursor text = cursor_split(data, cursor_u64(data));

		tracing_add_format(tracing, system, (const char *)text.at, cursor_left(&text));
	}
}

static void read_printk_formats(struct tracing *tracing, struct cursor *data)
{
	const struct cursor text = cursor_split(data, cursor_u32(data));
	AUTO_FREE char *terminated = xstrndup((const char *)text.at, cursor_left(&text));

	tracing->printk_formats = arena_strdup(&tracing->arena, terminated);
}

/* Returns the part that is damaged, or NULL. */
static const char *read_parts(struct tracing *tracing, struct cursor *data)
{
	const char *magic = cursor_take(data, strlen(TRACING_MAGIC));

	if (!magic || memcmp(magic, TRACING_MAGIC, strlen(TRACING_MAGIC)) != 0)
		return "signature";
	cursor_string(data); /* the version only tells what follows the parts that we read */
	tracing->big_endian = cursor_u8(data);
	tracing->long_size = cursor_u8(data);
	data->swap = tracing->big_endian;
	cursor_u32(data); /* the page size */
	skip_header(data, "header_page");
	skip_header(data, "header_event");
	if (data->overrun || (tracing->long_size != 4 && tracing->long_size != 8))
		return "header";

	read_formats(tracing, data, "ftrace");
	for (uint32_t systems = cursor_u32(data); systems && !data->overrun; systems--)
		read_formats(tracing, data, cursor_string(data));
	if (data->overrun)
		return "list of formats";

	cursor_take(data, cursor_u32(data)); /* kallsyms, which perf leaves empty */
	read_printk_formats(tracing, data);
	return NULL;
}

struct error *tracing_parse(const void *bytes, size_t size, struct tracing **tracing)
{
	CLEANUP(tracing_destroy_cleanup) struct tracing *parsed = NEW(struct tracing);
	struct cursor data = cursor_over(bytes, size, false);
	const char *damaged = read_parts(parsed, &data);

	if (damaged)
		return error_new(ERR_CORRUPT, "the tracing data's %s is damaged", damaged);
	*tracing = TAKE(parsed);
	return NULL;
}

static bool read_kernel_file(const char *directory, const char *name, struct strbuf *contents)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	struct error *error = file_read_all(path, LARGEST_KERNEL_FORMAT, contents);
	const bool read = !error;

	error_free(error);
	return read;
}

/* `directory` is .../events/SYSTEM/NAME, and is cut short. */
static void add_kernel_format(struct tracing *tracing, char *directory, const uint64_t *ids,
			      size_t count)
{
	AUTO_STRBUF struct strbuf id_text = { 0 };
	AUTO_STRBUF struct strbuf format = { 0 };

	if (!read_kernel_file(directory, "id", &id_text))
		return;

	const uint64_t id = strtoull(strbuf_text(&id_text), NULL, 10);

	while (count && ids[count - 1] != id)
		count--;
	if (count && read_kernel_file(directory, "format", &format))
		tracing_add_format(tracing, basename(dirname(directory)), strbuf_text(&format),
				   format.length);
}

struct error *tracing_from_kernel(const uint64_t *ids, size_t count, struct tracing **tracing)
{
	CLEANUP(globfree) glob_t found = { 0 };

	if (glob("/sys/kernel/{tracing,debug/tracing}/events/*/*/", GLOB_BRACE, NULL, &found))
		return error_new(ERR_UNSUPPORTED, "cannot read the running kernel's tracepoint "
						  "formats in /sys/kernel/tracing");

	*tracing = NEW(struct tracing);
	(*tracing)->long_size = sizeof(long);
	for (size_t i = 0; i < found.gl_pathc && (*tracing)->by_id.count < count; i++)
		add_kernel_format(*tracing, found.gl_pathv[i], ids, count);
	return NULL;
}

void tracing_destroy(struct tracing *tracing)
{
	struct tracepoint *tracepoint;

	if (!tracing)
		return;
	table_for_each(tracepoint, &tracing->by_id)
		tracepoint_deinit(tracepoint);
	if (tracing->printer)
		trace_printer_destroy(tracing->printer);
	table_deinit(&tracing->by_id);
	arena_deinit(&tracing->arena);
	free(tracing);
}

const struct tracepoint *tracing_find(const struct tracing *tracing, uint64_t id)
{
	return tracing ? table_get(&tracing->by_id, id) : NULL;
}

void tracing_set_symbol_resolver(struct tracing *tracing,
				 const char *(*resolve)(void *context, uint64_t address,
							uint64_t *start),
				 void *context)
{
	tracing->resolve = resolve;
	tracing->resolve_context = context;
}
