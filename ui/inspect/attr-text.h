/* An event's attribute, field by field, under perf's names. */
#pragma once

#include "util/data/event.h"

/* Calls visit() with each field that is not zero. */
void attr_for_each_field(const struct event *event,
			 void (*visit)(void *context, const char *name, const char *value),
			 void *context);

/* "name = value, name = value", where `equals` is " = ". */
void attr_add_fields(struct strbuf *out, const struct event *event, const char *equals);

/* "{cycles,instructions}", after the group's name if it has one. */
void event_add_group(struct strbuf *out, const struct events *events, const struct event *leader);
