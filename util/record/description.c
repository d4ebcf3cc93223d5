#include "util/record/description.h"

#include "util/base/clock.h"
#include "util/data/pack.h"
#include "util/events/pmu.h"

#include <sys/utsname.h>
#include <time.h>

#define CPUINFO "/proc/cpuinfo"

void description_deinit(struct description *description)
{
	for (size_t i = 0; i < ARRAY_SIZE(description->sections); i++)
		strbuf_deinit(&description->sections[i]);
	*description = (struct description){ 0 };
}

void description_copy(struct description *to, const struct description *from)
{
	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		const struct strbuf *section = &from->sections[feature];

		if (description_has(from, feature))
			strbuf_add(description_begin(to, (enum feature)feature), section->bytes,
				   section->length);
	}
}

struct strbuf *description_begin(struct description *description, enum feature feature)
{
	description->present[feature / 64] |= BIT(feature % 64);
	description->sections[feature].length = 0;
	return &description->sections[feature];
}

static void describe_processor(struct description *description)
{
	static const char *const id_keys[] = { "vendor_id", "cpu family", "model", "stepping" };
	AUTO_STRBUF struct strbuf value = { 0 }, id = { 0 };

	if (system_field(&value, CPUINFO, "model name"))
		pack_string(description_begin(description, FEATURE_CPUDESC), strbuf_text(&value));
	for (size_t i = 0; i < ARRAY_SIZE(id_keys); i++) {
		if (!system_field(&value, CPUINFO, id_keys[i]))
			return;
		strbuf_addf(&id, "%s%s", i ? "," : "", strbuf_text(&value));
	}
	pack_string(description_begin(description, FEATURE_CPUID), strbuf_text(&id));
}

static void describe_command_line(struct description *description)
{
	AUTO_STRBUF struct strbuf words = { 0 };
	struct strbuf *out = description_begin(description, FEATURE_CMDLINE);
	const size_t count = pack_count(out);

	system_text(&words, "/proc/self/cmdline");

	const char *first = strbuf_text(&words);

	for (const char *word = first; word < first + words.length; word += strlen(word) + 1) {
		pack_count_one(out, count);
		pack_string(out, word);
	}
}

static void describe_pmus(struct description *description)
{
	AUTO_GLOB glob_t pmus = pmus_with("type");
	struct strbuf *out = description_begin(description, FEATURE_PMU_MAPPINGS);

	pack_u32(out, (uint32_t)pmus.gl_pathc);
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		pack_u32(out, pmu_type(pmus.gl_pathv[i]));
		pack_string(out, pmu_name(pmus.gl_pathv[i]));
	}
}

static void pack_capabilities(struct strbuf *out, const char *pmu)
{
	AUTO_GLOB glob_t files = system_glob("%s/caps/*", pmu);
	AUTO_STRBUF struct strbuf value = { 0 };

	pack_u32(out, (uint32_t)files.gl_pathc);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		system_text(&value, "%s", files.gl_pathv[i]);
		pack_string(out, basename(files.gl_pathv[i]));
		pack_string(out, strbuf_text(&value));
	}
}

static void describe_capabilities(struct description *description)
{
	AUTO_GLOB glob_t pmus = pmus_with("caps/*");
	struct strbuf *others = NULL;

	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		const char *pmu = pmus.gl_pathv[i];

		if (i && !strcmp(pmu, pmus.gl_pathv[i - 1]))
			continue;
		if (!strcmp(pmu_name(pmu), "cpu")) {
			pack_capabilities(description_begin(description, FEATURE_CPU_PMU_CAPS),
					  pmu);
			continue;
		}
		if (!others) {
			others = description_begin(description, FEATURE_PMU_CAPS);
			pack_count(others);
		}
		pack_count_one(others, 0);
		pack_capabilities(others, pmu);
		pack_string(others, pmu_name(pmu));
	}
}

void describe_host(struct description *description, const char *version)
{
	AUTO_STRBUF struct strbuf memory = { 0 };
	struct utsname host = { 0 };

	uname(&host);
	pack_string(description_begin(description, FEATURE_HOSTNAME), host.nodename);
	pack_string(description_begin(description, FEATURE_OSRELEASE), host.release);
	pack_string(description_begin(description, FEATURE_ARCH), host.machine);
	pack_string(description_begin(description, FEATURE_VERSION), version);
	if (system_field(&memory, "/proc/meminfo", "MemTotal"))
		pack_u64(description_begin(description, FEATURE_TOTAL_MEM),
			 strtoull(strbuf_text(&memory), NULL, 10));
	describe_processor(description);
	describe_command_line(description);
	describe_pmus(description);
	describe_capabilities(description);
}

void describe_event_names(struct description *description, const struct requests *requests)
{
	struct strbuf *out = description_begin(description, FEATURE_EVENT_DESC);

	pack_u32(out, (uint32_t)requests->list.count);
	pack_u32(out, requests->list.items[0].attr.size);
	vector_for_each(request, &requests->list) {
		strbuf_add(out, &request->attr, request->attr.size);
		pack_u32(out, (uint32_t)request->ids.count);
		pack_string(out, request->name);
		strbuf_add(out, request->ids.items, request->ids.count * sizeof(uint64_t));
	}
}

static void describe_groups(struct description *description, const struct requests *requests)
{
	AUTO_STRBUF struct strbuf groups = { 0 };
	const size_t count = pack_count(&groups);
	size_t members = 0;

	vector_for_each(request, &requests->list) {
		if (request->group_name) {
			pack_count_one(&groups, count);
			pack_string(&groups, request->group_name);
			pack_u32(&groups, (uint32_t)(request - requests->list.items));
			members = pack_count(&groups);
		}
		if (request->group_name || request->is_member)
			pack_count_one(&groups, members);
	}
	if (members)
		strbuf_add(description_begin(description, FEATURE_GROUP_DESC), groups.bytes,
			   groups.length);
}

/* Ties the chosen clock to the time of day. */
static void describe_clock(struct description *description, clockid_t clock)
{
	struct timespec resolution;

	if (clock_getres(clock, &resolution))
		return;
	pack_u64(description_begin(description, FEATURE_CLOCKID), timespec_to_ns(resolution));

	struct strbuf *out = description_begin(description, FEATURE_CLOCK_DATA);

	pack_u32(out, SECTION_VERSION);
	pack_u32(out, (uint32_t)clock);
	pack_u64(out, clock_now(CLOCK_REALTIME));
	pack_u64(out, clock_now(clock));
}

struct error *describe_events(struct description *description, const struct requests *requests)
{
	const struct event_attr *first = &requests->list.items[0].attr;

	describe_event_names(description, requests);
	describe_groups(description, requests);
	if (first->flags & ATTR_USE_CLOCKID)
		describe_clock(description, first->clockid);
	if (first->branch_sample_type &&
	    !(first->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		description_begin(description, FEATURE_BRANCH_STACK);
	TRY(describe_tracepoints(requests, &description->sections[FEATURE_TRACING_DATA]));
	if (description->sections[FEATURE_TRACING_DATA].length)
		description->present[0] |= BIT(FEATURE_TRACING_DATA);
	return NULL;
}
