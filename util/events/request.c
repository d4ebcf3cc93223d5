#include "util/events/request.h"

#include "util/base/file.h"
#include "util/events/event-open.h"

void requests_deinit(struct requests *requests)
{
	vector_for_each(request, &requests->list)
		vector_deinit(&request->ids);
	vector_deinit(&requests->list);
	vector_for_each(fd, &requests->cgroup_fds)
		file_close(fd);
	vector_deinit(&requests->cgroup_fds);
	arena_deinit(&requests->arena);
}

struct requests requests_copy(const struct requests *requests)
{
	struct requests copy = { 0 };

	vector_for_each(request, &requests->list) {
		struct request own = *request;

		memset(&own.ids, 0, sizeof(own.ids));
		vector_for_each(id, &request->ids)
			vector_push(&own.ids, *id);
		vector_push(&copy.list, own);
	}
	return copy;
}

int request_open(const struct request *request, pid_t tid, int cpu, int group_fd)
{
	return request->cgroup
		       ? event_open_in_cgroup(&request->attr, request->cgroup->fd, cpu, group_fd)
		       : event_open(&request->attr, tid, cpu, group_fd);
}

struct cursor request_ids(const struct request *request)
{
	return request->ids.count ? cursor_over(request->ids.items,
						request->ids.count * sizeof(uint64_t), false)
				  : cursor_over("", 0, false);
}

struct error *requests_to_events(const struct requests *requests, struct events *events)
{
	vector_for_each(request, &requests->list)
		TRY(events_add(events, cursor_over(&request->attr, request->attr.size, false),
			       request_ids(request)));
	return NULL;
}

struct request *requests_add(struct requests *requests, uint32_t type, uint64_t config,
			     const char *name_format, ...)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	struct request *request = vector_add(&requests->list);

	STRBUF_ADD_VARARGS(&name, name_format);
	request->attr.type = type;
	request->attr.config = config;
	request->name = arena_strdup(&requests->arena, strbuf_text(&name));
	return request;
}

uint32_t requests_attr_size(const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (request->attr.config3 || request->attr.config4)
			return sizeof(struct event_attr);
	}
	return offsetof(struct event_attr, config3);
}

bool requests_sample(const struct requests *requests, uint64_t fields)
{
	vector_for_each(request, &requests->list) {
		if (request->attr.sample_type & fields)
			return true;
	}
	return false;
}

bool requests_unwind(const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (request->unwinds)
			return true;
	}
	return false;
}

const struct request *requests_tracker(const struct requests *requests)
{
	const struct request *last = vector_last(&requests->list);

	return last->only_tracks ? last : requests->list.items;
}
