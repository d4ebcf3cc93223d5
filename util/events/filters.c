#include "util/events/filters.h"

#include "util/events/tracefs.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool filters_add(struct requests *requests, size_t first, const char *condition)
{
	bool added = false;

	for (size_t i = first; i < requests->list.count; i++) {
		struct request *request = &requests->list.items[i];

		if (!request->tracepoint)
			continue;

		AUTO_FREE char *both =
			request->filter ? xasprintf("(%s) && (%s)", request->filter, condition)
					: NULL;

		request->filter = arena_strdup(&requests->arena, both ? both : condition);
		added = true;
	}
	return added;
}

struct error *filters_exclude_self(struct requests *requests)
{
	AUTO_FREE char *condition = xasprintf("common_pid != %d", getpid());

	if (!filters_add(requests, 0, condition))
		return error_new(ERR_USAGE, "--exclude-perf needs a tracepoint among the events");
	return NULL;
}

struct error *filter_install(const struct request *request, int fd)
{
	AUTO_STRBUF struct strbuf fields = { 0 };

	if (!request->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, request->filter))
		return NULL;
	if (errno != EINVAL)
		return error_os("cannot filter %s", request->name);
	TRY(tracefs_list_fields(request->tracepoint, &fields));
	return error_new(ERR_USAGE,
			 "the kernel refuses the filter '%s'; compare fields of %s (%s) by == != < "
			 "<= > >= & or ~, and join with && or ||",
			 request->filter, request->tracepoint, strbuf_text(&fields));
}
