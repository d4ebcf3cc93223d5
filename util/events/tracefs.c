#include "util/events/tracefs.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/format.h"
#include "util/events/pack.h"
#include "util/events/system.h"

#include <errno.h>
#include <unistd.h>

#define TEXT_LIMIT (16 * MIB)

static struct error *find_tracefs(struct strbuf *root)
{
	static const char *const places[] = { "kernel/tracing", "kernel/debug/tracing" };
	const char *forbidden = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *events = xasprintf("%s/%s/events", sysfs_root(), places[i]);

		if (!access(events, R_OK)) {
			strbuf_addf(root, "%s/%s", sysfs_root(), places[i]);
			return NULL;
		}
		if (errno == EACCES && !forbidden)
			forbidden = places[i];
	}
	if (forbidden)
		return error_new(ERR_UNSUPPORTED,
				 "no permission to read the tracepoints in %s/%s; run as root",
				 sysfs_root(), forbidden);
	return error_new(ERR_UNSUPPORTED, "tracepoints need tracefs; as root, run "
					  "'mount -t tracefs nodev /sys/kernel/tracing'");
}

struct error *tracefs_select(struct requests *requests, const char *system, const char *name)
{
	AUTO_STRBUF struct strbuf root = { 0 };

	TRY(find_tracefs(&root));
	strbuf_add_text(&root, "/events/");

	AUTO_GLOB glob_t paths = system_glob("%s%s/%s/id", strbuf_text(&root), system, name);

	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const int64_t id = system_number(-1, "%s", paths.gl_pathv[i]);
		char *found = paths.gl_pathv[i] + root.length;

		if (id < 0)
			return error_new(ERR_UNSUPPORTED, "cannot read %s; run as root",
					 paths.gl_pathv[i]);
		*strrchr(found, '/') = '\0';
		*strrchr(found, '/') = ':';
		requests_add(requests, PERF_TYPE_TRACEPOINT, (uint64_t)id, "%s", found)
			->tracepoint = arena_strdup(&requests->arena, found);
	}
	return NULL;
}

/* Each field has a line such as "\tfield:char comm[16];\toffset:8;...". */
struct error *tracefs_list_fields(const char *tracepoint, struct strbuf *names)
{
	AUTO_STRBUF struct strbuf root = { 0 }, format = { 0 }, line = { 0 };
	const int system_length = (int)strcspn(tracepoint, ":");

	TRY(find_tracefs(&root));
	system_text(&format, "%s/events/%.*s/%s/format", strbuf_text(&root), system_length,
		    tracepoint, tracepoint + system_length + 1);
	for (const char *rest = strbuf_text(&format); text_next_item(&rest, '\n', &line);) {
		const char *text = strbuf_text(&line);
		const char *name = memrchr(text, ' ', strcspn(text, ";"));

		if (name && text_starts_with(text, "\tfield:"))
			strbuf_addf(names, "%s%.*s", names->length ? ", " : "",
				    (int)strcspn(name + 1, "[;"), name + 1);
	}
	return NULL;
}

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

struct error *tracefs_describe(const struct requests *requests, struct strbuf *out)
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
	TRY(find_tracefs(&root));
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
