#include "ui/script/fields.h"

#include "util/base/text.h"

#include <ctype.h>

#define MOMENT_FIELDS (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT)
#define CODE_FIELDS (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define MEMORY_FIELDS                                                              \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_PHYS_ADDR | \
	 SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static const struct field {
	const char *name;
	uint32_t bit;
	uint64_t needs;	    /* any of these PERF_SAMPLE_* */
	const char *remedy; /* the option of record that samples it */
} fields[] = {
	{ "comm", SHOW_COMM },
	{ "tid", SHOW_TID, PERF_SAMPLE_TID },
	{ "pid", SHOW_PID, PERF_SAMPLE_TID },
	{ "time", SHOW_TIME, PERF_SAMPLE_TIME, "-T" },
	{ "cpu", SHOW_CPU, PERF_SAMPLE_CPU, "--sample-cpu" },
	{ "event", SHOW_EVENT },
	{ "trace", SHOW_TRACE },
	{ "ip", SHOW_IP, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN },
	{ "sym", SHOW_SYM },
	{ "dso", SHOW_DSO },
	{ "addr", SHOW_ADDR, PERF_SAMPLE_ADDR, "-d" },
	{ "symoff", SHOW_SYMOFF },
	{ "srcline", SHOW_SRCLINE },
	{ "period", SHOW_PERIOD },
	{ "iregs", SHOW_IREGS, PERF_SAMPLE_REGS_INTR, "-I" },
	{ "uregs", SHOW_UREGS, PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", SHOW_BRSTACK },
	{ "brstacksym", SHOW_BRSTACKSYM },
	{ "brstackoff", SHOW_BRSTACKOFF },
	{ "data_src", SHOW_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d" },
	{ "weight", SHOW_WEIGHT, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "ins_lat", SHOW_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "phys_addr", SHOW_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
	{ "misc", SHOW_MISC },
	{ "tod", SHOW_TOD, PERF_SAMPLE_TIME, "-T" },
	{ "udid", SHOW_UDID },
	{ "cgroup", SHOW_CGROUP, PERF_SAMPLE_CGROUP, "--all-cgroups" },
	{ "insn", SHOW_INSN, PERF_SAMPLE_IP },
	{ "insnlen", SHOW_INSNLEN, PERF_SAMPLE_IP },
};

static const char *const lacking_fields[] = {
	"flags",	 "bpf-output", "brstackinsn", "brstackinsnlen", "callindent", "synth",
	"metric",	 "srccode",    "ipc",	      "machine_pid",	"vcpu",	      "dsoff",
	"brstackdisasm", "disasm",     "retire_lat",  "brcntr",
};

static const char *const class_prefixes[CLASS_OTHER] = { "hw:", "sw:", "trace:", "raw:", "break:" };

static bool is_lacking(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(lacking_fields); i++) {
		if (text_equal(name, lacking_fields[i]))
			return true;
	}
	return false;
}

static struct error *unknown_field(const char *name)
{
	AUTO_STRBUF struct strbuf known = { 0 };

	if (is_lacking(name))
		return error_new(ERR_USAGE, "perf's field '%s' is unsupported", name);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		strbuf_addf(&known, "%s%s", i ? ", " : "", fields[i].name);
	return error_new(ERR_USAGE, "unknown field '%s'; the fields are %s", name,
			 strbuf_text(&known));
}

static struct error *parse_field(const char *word, struct class_choice *change)
{
	const char *name = word + (*word == '+' || *word == '-');
	const struct field *field = fields;

	if (*word == '-' && is_lacking(name)) {
		change->replaces_defaults &= change->added != 0;
		return NULL;
	}
	while (!text_equal(field->name, name)) {
		if (++field == fields + ARRAY_SIZE(fields))
			return unknown_field(name);
	}
	if ((change->added | change->removed) && change->replaces_defaults != (name == word))
		return error_new(ERR_USAGE, "cannot mix +field or -field with a plain list");
	change->replaces_defaults = name == word;
	change->added = *word == '-' ? change->added & ~field->bit : change->added | field->bit;
	change->removed =
		*word == '-' ? change->removed | field->bit : change->removed & ~field->bit;
	return NULL;
}

static struct error *parse_list(const char *list, struct class_choice *change)
{
	AUTO_STRBUF struct strbuf word = { 0 };

	*change = (struct class_choice){ .replaces_defaults = true };
	while (text_next_item(&list, ',', &word)) {
		if (word.length)
			TRY(parse_field(strbuf_text(&word), change));
	}
	return NULL;
}

static void apply(struct class_choice *choice, const struct class_choice *change)
{
	if (change->replaces_defaults) {
		*choice = *change;
		return;
	}
	choice->added = (choice->added & ~change->removed) | change->added;
	choice->removed = (choice->removed & ~change->added) | change->removed;
}

static struct error *parse_for_class(struct field_choice *choice, const char *argument)
{
	struct class_choice change;
	size_t class = 0;

	while (!text_starts_with(argument, class_prefixes[class])) {
		if (++class == ARRAY_SIZE(class_prefixes))
			return error_new(
				ERR_USAGE,
				"the type in '%s' is not one of hw, sw, trace, raw and break",
				argument);
	}
	TRY(parse_list(argument + strlen(class_prefixes[class]), &change));
	if ((change.added & SHOW_TRACE) && class != CLASS_TRACEPOINT)
		return error_new(ERR_USAGE, "only tracepoints have the field 'trace'");
	apply(&choice->classes[class], &change);
	return NULL;
}

struct error *field_choice_parse(void *field, const char *argument)
{
	struct field_choice *choice = field;
	struct class_choice change;

	if (strchr(argument, ':'))
		return parse_for_class(choice, argument);
	TRY(parse_list(argument, &change));
	if (!change.added && change.replaces_defaults)
		return error_new(ERR_USAGE, "the list of fields is empty");
	for (size_t class = 0; class < CLASS_COUNT; class ++)
		apply(&choice->classes[class], &change);
	return NULL;
}

static enum event_class class_of(const struct event *event)
{
	switch (event->attr.type) {
	case PERF_TYPE_HARDWARE:
		return CLASS_HARDWARE;
	case PERF_TYPE_SOFTWARE:
		return CLASS_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return CLASS_TRACEPOINT;
	case PERF_TYPE_RAW:
		return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CLASS_BREAKPOINT;
	default:
		return CLASS_OTHER;
	}
}

static uint32_t sampled_fields(const struct event *event)
{
	uint32_t sampled = 0;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		if (!field->needs || (event->attr.sample_type & field->needs))
			sampled |= field->bit;
	}
	return class_of(event) == CLASS_TRACEPOINT ? sampled : sampled & ~(uint32_t)SHOW_TRACE;
}

static uint32_t default_fields(const struct event *event, bool shows_stacks)
{
	if (class_of(event) == CLASS_TRACEPOINT)
		return MOMENT_FIELDS | SHOW_TRACE |
		       (shows_stacks && event_has_stacks(event) ? CODE_FIELDS : 0);
	return MOMENT_FIELDS | SHOW_PERIOD | CODE_FIELDS |
	       (class_of(event) == CLASS_RAW ? MEMORY_FIELDS : 0);
}

uint32_t field_choice_for(const struct field_choice *choice, const struct event *event,
			  uint32_t extra_defaults, bool shows_stacks)
{
	const struct class_choice *chosen = &choice->classes[class_of(event)];
	/* In perf any -F ends a tracepoint's stacks. Here, fields about stacks keep them. */
	const bool keeps_stacks =
		!(chosen->added | chosen->removed) || (chosen->added & (SHOW_SRCLINE | SHOW_UDID));
	const uint32_t defaults =
		chosen->replaces_defaults
			? 0
			: default_fields(event, shows_stacks && keeps_stacks) | extra_defaults;

	return (defaults | chosen->added) & ~chosen->removed & sampled_fields(event);
}

/* perf2bolt asks for addresses, and goes on without them only if the refusal has perf's words. */
static struct error *refuse_field(const struct field *field, const struct recording *recording)
{
	AUTO_FREE char *attribute = xstrdup(field->name);

	for (char *letter = attribute; *letter; letter++)
		*letter = (char)toupper(*letter);
	return error_new(
		ERR_UNSUPPORTED,
		"%s: Samples for '%s' event do not have %s attribute set. Cannot print '%s' field.%s%s",
		recording->name, recording->events.list.items[0]->name, attribute, field->name,
		field->remedy ? " perfscope record adds it with " : "", field->remedy ?: "");
}

struct error *field_choice_check(const struct field_choice *choice,
				 const struct recording *recording)
{
	uint32_t asked = 0, shown = 0;

	vector_for_each(event, &recording->events.list) {
		asked |= choice->classes[class_of(*event)].added;
		shown |= field_choice_for(choice, *event, 0, true);
	}
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		if (field->needs && (asked & ~shown & field->bit))
			return refuse_field(field, recording);
	}
	if ((asked & SHOW_TOD) && !features_has(&recording->features, FEATURE_CLOCK_DATA))
		return error_new(
			ERR_UNSUPPORTED,
			"%s: the field 'tod' needs a reference time; perfscope record adds it with -k",
			recording->name);
	if ((asked & SHOW_SYMOFF) && !(shown & (SHOW_SYM | SHOW_BRSTACKSYM)))
		return error_new(ERR_USAGE, "the field 'symoff' needs 'sym'");
	if ((asked & SHOW_SRCLINE) && !(shown & SHOW_IP))
		return error_new(ERR_USAGE, "the field 'srcline' needs 'ip'");
	return NULL;
}
