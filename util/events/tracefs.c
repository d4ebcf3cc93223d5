#include "util/events/tracefs.h"

#include "util/base/text.h"
#include "util/events/system.h"

#include <errno.h>
#include <unistd.h>

struct error *tracefs_find(struct strbuf *root)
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

	TRY(tracefs_find(&root));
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

	TRY(tracefs_find(&root));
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
