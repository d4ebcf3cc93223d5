/* Warnings of what a layout wants and the recording lacks. */
#include "util/profile/unit.h"
#include "util/report/layout.h"

/* The sample fields, any of which gives a fact. */
static uint64_t fields_giving(unsigned facts)
{
	static const struct {
		unsigned facts;
		uint64_t fields;
	} sources[] = {
		{ FACT_CPU, PERF_SAMPLE_CPU },
		{ FACT_TIME, PERF_SAMPLE_TIME },
		{ FACT_WEIGHT | FACT_LATENCY, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT },
		{ FACT_DATA_SRC, PERF_SAMPLE_DATA_SRC },
		{ FACT_DATA_ADDRESS | FACT_CACHE_LINE, PERF_SAMPLE_ADDR },
		{ FACT_PHYSICAL_ADDRESS, PERF_SAMPLE_PHYS_ADDR },
		{ FACT_CGROUP, PERF_SAMPLE_CGROUP },
		{ FACT_CODE_PAGE, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ FACT_DATA_PAGE, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ FACT_PAYLOAD, PERF_SAMPLE_RAW },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (facts & sources[i].facts)
			return sources[i].fields;
	}
	return 0;
}

void layout_note_shortfalls(const struct layout *layout, const struct recording *recording)
{
	const struct hist_options *options = &layout->options;
	const bool asks_for_graphs =
		options->call_graph.given && options->call_graph.style != CALL_GRAPH_NONE;
	uint64_t recorded = 0;

	if ((asks_for_graphs || layout->selection.parent || layout->selection.ignore_callees) &&
	    !profile_unit_has_stacks(options->unit, recording))
		notes_add(
			recording->notes, NOTE_WARNING, "%s",
			recording_has_stacks(recording)
				? "branches have no call graphs: --no-branch-stack shows those of the samples"
				: "there are no call graphs to show: record with -g");
	vector_for_each(event, &recording->events.list)
		recorded |= (*event)->attr.sample_type;
	vector_for_each(column, &layout->order.list) {
		const struct measure_info *info = measure_info(column->measure);
		const uint64_t needed =
			fields_giving(column->key ? column->key->facts : info->facts);

		if (needed && !(needed & recorded) && column->measure != MEASURE_OPERATION)
			notes_add(recording->notes, NOTE_WARNING,
				  "%s does not record what the key '%s' shows", recording->name,
				  column->key ? column->key->name : info->name);
	}
}
