/* The feature section that holds the formats of the recorded tracepoints. */
#include "util/record/description.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/pack.h"
#include "util/events/system.h"
#include "util/events/tracefs.h"
#include "util/tracepoint/tracing.h"

#include <unistd.h>

#define TEXT_LIMIT (16 * MIB)

static struct error *pack_file(struct strbuf *out, const char *root, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/events/%s", root, name);
	AUTO_STRBUF struct strbuf text = { 0 };

	TRY(file_read_all(path, TEXT_LIMIT, &text));
	pack_u64(out, text.length);
	strbuf_add(out, text.bytes, text.length);
	return NULL;
}

static struct error *pack_preamble(struct strbuf *out, const char *root)
{
	static const char magic[] = TRACING_MAGIC "0.6";
	static const char *const headers[] = { "header_page", "header_event" };

	strbuf_add(out, magic, sizeof(magic));
	strbuf_add_char(out, 0); /* little-endian */
	strbuf_add_char(out, sizeof(long));
	pack_u32(out, (uint32_t)getpagesize());
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		strbuf_add(out, headers[i], strlen(headers[i]) + 1);
		TRY(pack_file(out, root, headers[i]));
	}
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The names are sorted, so a system's are together. */
static struct error *pack_formats(struct strbuf *out, const char *root, const char *const *names,
				  size_t count)
{
	const size_t systems = pack_count(out);
	size_t formats = 0;

	for (size_t i = 0; i < count; i++) {
		const size_t length = strcspn(names[i], ":");
		AUTO_FREE char *file = xasprintf("%s/format", names[i]);

		if (i && text_equal(names[i], names[i - 1]))
			continue;
		if (!i || strncmp(names[i], names[i - 1], length + 1) != 0) {
			pack_count_one(out, systems);
			strbuf_add(out, names[i], length);
			strbuf_add_char(out, '\0');
			formats = pack_count(out);
		}
		file[length] = '/';
		pack_count_one(out, formats);
		TRY(pack_file(out, root, file));
	}
	return NULL;
}

struct error *describe_tracepoints(const struct requests *requests, struct strbuf *out)
{
	AUTO_VECTOR VECTOR(const char *) names = { 0 };
	AUTO_STRBUF struct strbuf root = { 0 }, printk = { 0 };

	vector_for_each(request, &requests->list) {
		if (request->tracepoint)
			vector_push(&names, request->tracepoint);
	}
	if (!names.count)
		return NULL;
	vector_sort(&names, compare_names);
	TRY(tracefs_find(&root));
	TRY(pack_preamble(out, strbuf_text(&root)));
	pack_u32(out, 0); /* ftrace's own formats */
	TRY(pack_formats(out, strbuf_text(&root), names.items, names.count));
	pack_u32(out, 0); /* kallsyms */

	/* The constant strings that some tracepoints record by address. */
	if (system_text(&printk, "%s/printk_formats", strbuf_text(&root)) && printk.length)
		strbuf_add_char(&printk, '\n');
	pack_u32(out, (uint32_t)printk.length);
	strbuf_add(out, printk.bytes, printk.length);
	pack_u64(out, 0); /* saved comms */
	return NULL;
}
