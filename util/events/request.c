#include "util/events/request.h"

void requests_deinit(struct requests *requests)
{
	vector_for_each(request, &requests->list)
		vector_deinit(&request->ids);
	vector_deinit(&requests->list);
	arena_deinit(&requests->arena);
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

const struct request *requests_tracker(const struct requests *requests)
{
	const struct request *last = vector_last(&requests->list);

	return last->only_tracks ? last : requests->list.items;
}
