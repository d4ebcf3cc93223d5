#include "util/events/memory-events.h"

#include "util/base/text.h"
#include "util/data/data-src.h"
#include "util/events/event-syntax.h"
#include "util/events/pmu.h"
#include "util/events/registers.h"

#define TIMER_PERIOD_NS 250000

static void spell_loads(const char *pmu, const struct memory_options *options, struct strbuf *out)
{
	/* Where this event exists, loads have no data source unless it leads their group. */
	const bool needs_leader = pmu_has(pmu, "events/mem-loads-aux");

	if (needs_leader)
		strbuf_addf(out, "{%s/mem-loads-aux/,", pmu_name(pmu));
	strbuf_addf(out, "%s/mem-loads", pmu_name(pmu));
	if (pmu_has(pmu, "format/ldlat"))
		strbuf_addf(out, ",ldlat=%u", options->load_latency);
	strbuf_add_text(out, needs_leader ? "/}:P" : "/P");
}

static void spell_stores(const char *pmu, const struct memory_options *options UNUSED,
			 struct strbuf *out)
{
	strbuf_addf(out, "%s/mem-stores/P", pmu_name(pmu));
}

static void spell_ibs(const char *pmu, const struct memory_options *options UNUSED,
		      struct strbuf *out)
{
	/* Without this term the kernel refuses to keep user and kernel samples apart. */
	strbuf_add_text(out, pmu_has(pmu, "format/swfilt") ? "ibs_op/swfilt=1/" : "ibs_op//");
}

static const struct memory_kind {
	const char *name;
	const char *sign; /* a file in the folder of each PMU that has this kind */
	void (*spell)(const char *pmu, const struct memory_options *options, struct strbuf *out);
	unsigned operations;
} kinds[] = {
	{ "ldlat-loads", "events/mem-loads", spell_loads, OPERATION_LOAD },
	{ "ldlat-stores", "events/mem-stores", spell_stores, OPERATION_STORE },
	{ "mem-ldst", "format/cnt_ctl", spell_ibs, OPERATION_LOAD | OPERATION_STORE },
};

/* Appends the kind's events in the syntax of -e. False if this machine has none. */
static bool spell_kind(const struct memory_kind *kind, const struct memory_options *options,
		       struct strbuf *out)
{
	AUTO_GLOB glob_t pmus = pmus_with(kind->sign);

	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		if (out->length)
			strbuf_add_char(out, ',');
		kind->spell(pmus.gl_pathv[i], options, out);
	}
	return pmus.gl_pathc;
}

static void spell_all(const struct memory_options *options, struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!options->operations || (options->operations & kinds[i].operations))
			spell_kind(&kinds[i], options, out);
	}
}

static struct error *spell_chosen(const char *name, const struct memory_options *options,
				  struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!text_equal(kinds[i].name, name))
			continue;
		if (spell_kind(&kinds[i], options, out))
			return NULL;
		return error_new(ERR_UNSUPPORTED,
				 "this machine has no %s event; see 'perfscope c2c record -e list'",
				 name);
	}
	return error_new(ERR_USAGE,
			 "'%s' is not a memory event; see 'perfscope c2c record -e list'", name);
}

static struct error *spell_events(const struct memory_options *options, struct strbuf *out)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	if (!options->kinds.values.count)
		spell_all(options, out);
	vector_for_each(list, &options->kinds.values) {
		for (const char *rest = *list; text_next_item(&rest, ',', &name);)
			TRY(spell_chosen(strbuf_text(&name), options, out));
	}
	return NULL;
}

static struct error *select_hardware(const struct memory_options *options, const char *events,
				     struct requests *requests, struct sampling_options *sampling)
{
	TRY(requests_parse(requests, events));
	vector_for_each(request, &requests->list) {
		if (!options->physical_addresses)
			break;
		request->attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
		request->optional_fields = PERF_SAMPLE_PHYS_ADDR;
	}
	sampling->data_address = sampling->weight = sampling->cpu = true;
	return NULL;
}

static struct error *select_timer(struct requests *requests, struct sampling_options *sampling)
{
	if (sampling->all_kernel)
		return error_new(ERR_UNSUPPORTED,
				 "timer samples show accesses of user code only; leave out -k");
	if (!registers_general_mask())
		return error_new(ERR_UNSUPPORTED, "this architecture's registers are not known");
	TRY(requests_parse(requests, "cpu-clock:u"));
	if (!sampling->frequency && !sampling->period)
		sampling->period = TIMER_PERIOD_NS;
	sampling->user_registers |= registers_general_mask();
	sampling->data_maps = sampling->cpu = true;
	sampling->with_period = TOGGLE_ON;
	return NULL;
}

struct error *memory_events_select(const struct memory_options *options, struct requests *requests,
				   struct sampling_options *sampling, struct notes *notes)
{
	AUTO_STRBUF struct strbuf events = { 0 };

	if (options->software && options->kinds.values.count)
		return error_new(ERR_USAGE, "--software and -e exclude each other");
	if (options->operations && options->kinds.values.count)
		return error_new(ERR_USAGE, "--type and -e exclude each other");
	if (!options->software)
		TRY(spell_events(options, &events));
	if (options->operations && options->operations != (OPERATION_LOAD | OPERATION_STORE) &&
	    (!events.length || text_starts_with(strbuf_text(&events), "ibs_op")))
		notes_add(
			notes, NOTE_WARNING,
			"these samples cannot be limited to loads or to stores; give --type to the report too");
	if (options->software)
		return select_timer(requests, sampling);
	if (events.length)
		return select_hardware(options, strbuf_text(&events), requests, sampling);
	notes_add(notes, NOTE_WARNING,
		  "this machine has no memory events, so timer samples with registers are "
		  "recorded; the report will be an estimate");
	return select_timer(requests, sampling);
}

bool memory_events_are_default(const struct memory_options *options)
{
	AUTO_STRBUF struct strbuf events = { 0 };

	if (options->software || options->kinds.values.count)
		return false;
	spell_all(options, &events);
	return events.length;
}

void memory_events_list(const struct memory_options *options, struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		AUTO_STRBUF struct strbuf events = { 0 };

		if (spell_kind(&kinds[i], options, &events))
			strbuf_addf(out, "%-13s: available as %s\n", kinds[i].name,
				    strbuf_text(&events));
		else
			strbuf_addf(out, "%-13s: not on this machine\n", kinds[i].name);
	}
}
