/* A sample's raw data, then tracing data whose formats are used to print it. */
#include "tests/fuzz/target.h"
#include "util/tracepoint/tracing.h"

#define RAW_SIZE 68
/* The ids of the generator's tracepoints. */
#define FIRST_ID 300
#define LAST_ID 310

static void print(const struct tracepoint *tracepoint, struct raw_data data)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	size_t count, flag_count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	strbuf_add_text(&text, tracepoint_name(tracepoint));
	tracepoint_fits(tracepoint, data);
	tracepoint_add_payload(tracepoint, data, &text);
	for (size_t i = 0; i < count; i++) {
		tracepoint_add_field(tracepoint, &fields[i], data, &text);
		tracepoint_flags(tracepoint, fields[i].name, &flag_count);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tracing *tracing;

	if (size < RAW_SIZE ||
	    !succeeded(tracing_parse(data + RAW_SIZE, size - RAW_SIZE, &tracing)))
		return 0;

	/* A copy, so that a read past the raw data is caught. */
	AUTO_FREE uint8_t *raw = xmemdup(data, RAW_SIZE);

	for (uint64_t id = FIRST_ID; id <= LAST_ID; id++) {
		const struct tracepoint *tracepoint = tracing_find(tracing, id);

		if (tracepoint)
			print(tracepoint, (struct raw_data){ raw, RAW_SIZE });
	}
	tracing_destroy(tracing);
	return 0;
}
