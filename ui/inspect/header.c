#include "ui/inspect/header.h"

#include "ui/inspect/attr-text.h"
#include "ui/inspect/header-machine.h"
#include "ui/text/units.h"
#include "util/base/text.h"

#include <time.h>

#define FIELD(member) offsetof(struct header_options, member)
const struct option_spec header_option_table[] = {
	{ 0, "header", OPTION_FLAG, FIELD(show), NULL, "show the recording's header first" },
	{ 0, "header-only", OPTION_FLAG, FIELD(only), NULL, "show the header and nothing else" },
	{ 'I', "show-info", OPTION_FLAG, FIELD(extended), NULL,
	  "add the machine's CPU, cache and memory layout to the header" },
	{ 0 }
};

static void add_file_facts(struct strbuf *out, const struct recording *recording)
{
	const time_t modified = (time_t)recording->modified;
	char date[64];

	strbuf_addf(out, "# captured on    : %s", ctime_r(&modified, date) ?: "unknown\n");
	strbuf_addf(out, "# header version : %u\n", recording->version - 1);
	strbuf_addf(out, "# data offset    : %" PRIu64 "\n", recording->data_offset);
	strbuf_addf(out, "# data size      : %" PRIu64 "\n", recording->data_size);
	strbuf_addf(out, "# feat offset    : %" PRIu64 "\n", recording->features_offset);
}

static void add_labelled(struct strbuf *out, const char *label, const char *text)
{
	if (text)
		strbuf_addf(out, "# %s : %s\n", label, text);
}

static void add_origin(struct strbuf *out, const struct features *features)
{
	add_labelled(out, "hostname", features->hostname);
	add_labelled(out, "os release", features->os_release);
	add_labelled(out, "perf version", features->perf_version);
	add_labelled(out, "arch", features->arch);
	if (features_has(features, FEATURE_NRCPUS))
		strbuf_addf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n",
			    features->cpus_online, features->cpus_available);
	add_labelled(out, "cpudesc", features->cpu_description);
	add_labelled(out, "cpuid", features->cpu_id);
	if (features_has(features, FEATURE_TOTAL_MEM))
		strbuf_addf(out, "# total memory : %" PRIu64 " kB\n", features->total_memory_kb);
	if (features_has(features, FEATURE_CMDLINE)) {
		strbuf_add_text(out, "# cmdline : ");
		vector_for_each(word, &features->command_line.strings)
			strbuf_addf(out, "%s ", *word);
		strbuf_add_char(out, '\n');
	}
}

static void add_event(struct strbuf *out, const struct event *event)
{
	strbuf_addf(out, "# event : name = %s, , ", event->name);
	for (size_t i = 0; i < event->ids.count; i++)
		strbuf_addf(out, "%s%" PRIu64, i ? ", " : "id = { ", event->ids.items[i]);
	if (event->ids.count)
		strbuf_add_text(out, " }, ");
	attr_add_fields(out, event, " = ");
	strbuf_add_char(out, '\n');
}

static void add_groups(struct strbuf *out, const struct events *events)
{
	vector_for_each(event, &events->list) {
		if ((*event)->leader != *event || (*event)->group_size < 2)
			continue;
		strbuf_add_text(out, "# group: ");
		event_add_group(out, events, *event);
		strbuf_add_char(out, '\n');
	}
}

static void add_pmus(struct strbuf *out, const struct features *features)
{
	strbuf_add_text(out, features->pmus.count ? "# pmu mappings: "
						  : "# pmu mappings: not available");
	vector_for_each(pmu, &features->pmus)
		strbuf_addf(out, "%s%s = %u", pmu == features->pmus.items ? "" : ", ", pmu->name,
			    pmu->type);
	strbuf_add_char(out, '\n');
}

static void add_sample_times(struct strbuf *out, const struct features *features)
{
	strbuf_add_text(out, "# time of first sample : ");
	add_seconds(out, features->first_sample_time, 6, 0);
	strbuf_add_text(out, "\n# time of last sample : ");
	if (features->first_sample_time && !features->last_sample_time) {
		strbuf_add_text(out, "unknown\n");
		return;
	}
	add_seconds(out, features->last_sample_time, 6, 0);
	strbuf_addf(out, "\n# sample duration : %10.3f ms\n",
		    (double)(int64_t)(features->last_sample_time - features->first_sample_time) /
			    (double)NS_PER_MS);
}

static void add_clock_resolution(struct strbuf *out, const struct features *features)
{
	if (features->clock_resolution)
		strbuf_addf(out, "# clockid frequency: %g MHz\n",
			    (double)NS_PER_US / (double)features->clock_resolution);
}

static void add_directory_version(struct strbuf *out, const struct features *features)
{
	strbuf_addf(out, "# directory data version : %" PRIu64 "\n", features->directory_version);
}

static void add_compression(struct strbuf *out, const struct features *features)
{
	strbuf_addf(out, "# compressed : %s, level = %u, ratio = %u\n",
		    features->compression.type == COMPRESSION_ZSTD ? "Zstd" : "Unknown",
		    features->compression.level, features->compression.ratio);
}

static void add_clock(struct strbuf *out, const struct features *features)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	const uint32_t id = features->clock.id;
	const char *name = id < ARRAY_SIZE(names) && names[id] ? names[id] : "(not found)";

	strbuf_addf(out, "# clockid: %s (%u)\n# reference time: ", name, id);
	add_time_of_day(out, features->clock.wall_time, 6);
	strbuf_add_text(out, " = ");
	add_seconds(out, features->clock.wall_time, 6, 0);
	strbuf_add_text(out, " (TOD) = ");
	add_seconds(out, features->clock.clock_time, 9, 0);
	strbuf_addf(out, " (%s)\n", name);
}

/* A line for each PMU: for the one called "cpu", or for all the others. */
static void add_capabilities(struct strbuf *out, const struct features *features, bool of_cpu)
{
	const char *pmu = NULL;

	vector_for_each(capability, &features->capabilities) {
		if (text_equal(capability->pmu, "cpu") != of_cpu)
			continue;
		if (pmu && text_equal(pmu, capability->pmu))
			strbuf_add_text(out, ", ");
		else
			strbuf_addf(out, "%s# %s pmu capabilities: ", pmu ? "\n" : "",
				    capability->pmu);
		strbuf_addf(out, "%s=%s", capability->name, capability->value);
		pmu = capability->pmu;
	}
	if (pmu)
		strbuf_add_char(out, '\n');
}

static void add_cpu_capabilities(struct strbuf *out, const struct features *features)
{
	add_capabilities(out, features, true);
}

static void add_other_capabilities(struct strbuf *out, const struct features *features)
{
	add_capabilities(out, features, false);
}

static void add_cache_line_size(struct strbuf *out, const struct features *features)
{
	strbuf_addf(out, "# cacheline size: %u\n", features->cache_line_size);
}

static const struct header_section {
	void (*add)(struct strbuf *out, const struct features *features);
	bool is_extended;
	const char *text; /* in place of add() */
} sections[FEATURE_KNOWN_END] = {
	[FEATURE_CPU_TOPOLOGY] = { header_add_cpu_topology, true },
	[FEATURE_NUMA_TOPOLOGY] = { header_add_numa_topology, true },
	[FEATURE_BRANCH_STACK] = { .text = "# contains samples with branch stack\n" },
	[FEATURE_PMU_MAPPINGS] = { add_pmus },
	[FEATURE_AUXTRACE] = { .text = "# contains AUX area data (e.g. instruction trace)\n" },
	[FEATURE_STAT] = { .text = "# contains stat data\n" },
	[FEATURE_CACHE] = { header_add_caches, true },
	[FEATURE_SAMPLE_TIME] = { add_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { header_add_memory_topology, true },
	[FEATURE_CLOCKID] = { add_clock_resolution },
	[FEATURE_DIR_FORMAT] = { add_directory_version },
	[FEATURE_COMPRESSED] = { add_compression },
	[FEATURE_CPU_PMU_CAPS] = { add_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { add_clock },
	[FEATURE_HYBRID_TOPOLOGY] = { header_add_hybrid_topology, true },
	[FEATURE_PMU_CAPS] = { add_other_capabilities },
	[FEATURE_CLN_SIZE] = { add_cache_line_size },
};

static void add_section(struct strbuf *out, const struct recording *recording, unsigned feature,
			bool extended)
{
	const struct header_section *section = &sections[feature];

	if (feature == FEATURE_GROUP_DESC)
		add_groups(out, &recording->events);
	else if (section->is_extended && !extended)
		strbuf_addf(out, "# %s info available, use -I to display\n", feature_name(feature));
	else if (section->add)
		section->add(out, &recording->features);
	else if (section->text)
		strbuf_add_text(out, section->text);
}

static void add_missing_features(struct strbuf *out, const struct features *features)
{
	strbuf_add_text(out, "# missing features: ");
	for (unsigned feature = FEATURE_TRACING_DATA; feature <= FEATURE_PMU_CAPS; feature++) {
		if (!features_has(features, feature))
			strbuf_addf(out, "%s ", feature_name(feature));
	}
	strbuf_add_char(out, '\n');
}

void header_show(struct reading *reading, const struct header_options *options)
{
	const struct recording *recording = reading->recording;
	const struct features *features = &recording->features;
	struct strbuf *out = &reading->output.text;

	if (!header_is_wanted(options))
		return;
	strbuf_add_text(out, "# ========\n");
	add_file_facts(out, recording);
	add_origin(out, features);
	if (features_has(features, FEATURE_EVENT_DESC) || reading->options->verbose) {
		vector_for_each(event, &recording->events.list) {
			if (!(*event)->is_decoded)
				add_event(out, *event);
		}
	}
	for (unsigned feature = 0; feature < FEATURE_KNOWN_END; feature++) {
		if (features_has(features, feature))
			add_section(out, recording, feature, options->extended);
	}
	if (!recording->is_pipe)
		add_missing_features(out, features);
	strbuf_add_text(out, "# ========\n#\n");
	output_drain(&reading->output);
}
