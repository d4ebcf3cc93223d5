/* The fields of the recorder's own records, for record_add_text(). A short body overruns. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/strbuf.h"

void recorder_add_id_index(struct strbuf *out, struct cursor *body);
void recorder_add_auxtrace_info(struct strbuf *out, struct cursor *body);
void recorder_add_auxtrace(struct strbuf *out, struct cursor *body);
void recorder_add_thread_map(struct strbuf *out, struct cursor *body);
void recorder_add_cpu_map(struct strbuf *out, struct cursor *body);
void recorder_add_event_update(struct strbuf *out, struct cursor *body);
void recorder_add_time_conversion(struct strbuf *out, struct cursor *body);
void recorder_add_feature(struct strbuf *out, struct cursor *body);
