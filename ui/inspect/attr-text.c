#include "ui/inspect/attr-text.h"

#include "util/base/text.h"

/* Lists of names by bit, lowest first. */
#define FLAG_NAMES                                                                               \
	"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle " \
	"mmap comm freq inherit_stat enable_on_exec task watermark precise_ip precise_ip "       \
	"mmap_data sample_id_all exclude_host exclude_guest exclude_callchain_kernel "           \
	"exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward "      \
	"namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread "      \
	"remove_on_exec sigtrap defer_callchain defer_output"
#define SAMPLE_NAMES                                                                          \
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER " \
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "   \
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT"
#define READ_NAMES "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST"
#define BRANCH_NAMES                                                                            \
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK " \
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS"

struct attr_walk {
	void (*visit)(void *context, const char *name, const char *value);
	void *context;
	struct strbuf value;
};

static void emit(struct attr_walk *walk, const char *name)
{
	if (walk->value.length)
		walk->visit(walk->context, name, strbuf_text(&walk->value));
	walk->value.length = 0;
}

static void emit_decimal(struct attr_walk *walk, const char *name, uint64_t value)
{
	if (value)
		strbuf_add_unsigned(&walk->value, value, 0);
	emit(walk, name);
}

static void emit_hex(struct attr_walk *walk, const char *name, uint64_t value)
{
	if (value)
		strbuf_addf(&walk->value, "%#" PRIx64, value);
	emit(walk, name);
}

static void add_alternative(struct strbuf *value, const char *name)
{
	strbuf_addf(value, "%s%s", value->length ? "|" : "", name);
}

/* Bits beyond the names are shown as a number. */
static void add_bits(struct strbuf *value, const char *names, uint64_t bits)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	for (uint64_t bit = 1; text_next_item(&names, ' ', &name); bit <<= 1) {
		if (bits & bit)
			add_alternative(value, strbuf_text(&name));
		bits &= ~bit;
	}
	if (bits) {
		add_alternative(value, "0x");
		strbuf_add_hex(value, bits, 0);
	}
}

static void emit_bits(struct attr_walk *walk, const char *name, const char *names, uint64_t bits)
{
	add_bits(&walk->value, names, bits);
	emit(walk, name);
}

static void emit_sample_type(struct attr_walk *walk, const struct event *event)
{
	const uint64_t user_data_id =
		event->user_data == USER_DATA_PROPOSAL ? PROPOSAL_SAMPLE_USER_DATA_ID : 0;
	/* perf lists them by bit, except for these. */
	const uint64_t early =
		(PERF_SAMPLE_WEIGHT - 1) | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_REGS_INTR;
	const uint64_t order[] = { early, PERF_SAMPLE_DATA_SRC,
				   ~(early | PERF_SAMPLE_DATA_SRC | user_data_id) };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		add_bits(&walk->value, SAMPLE_NAMES, event->attr.sample_type & order[i]);
	if (event->attr.sample_type & user_data_id)
		add_alternative(&walk->value, "USER_DATA_ID");
	emit(walk, "sample_type");
}

static void emit_flags(struct attr_walk *walk, const struct event *event)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	uint64_t bit = 1;

	for (const char *names = FLAG_NAMES; text_next_item(&names, ' ', &name); bit <<= 1) {
		const bool is_set = event->attr.flags & bit;

		if (bit == BIT(ATTR_PRECISE_SHIFT))
			emit_decimal(walk, strbuf_text(&name), attr_precise_ip(&event->attr));
		else if (bit == PROPOSAL_ATTR_USER_DATA && event->user_data == USER_DATA_PROPOSAL)
			emit_decimal(walk, "user_data", is_set);
		else if (!(bit & ATTR_PRECISE_MASK))
			emit_decimal(walk, strbuf_text(&name), is_set);
	}
	emit_hex(walk, "unknown_flags", event->attr.flags & -bit);
}

void attr_for_each_field(const struct event *event,
			 void (*visit)(void *context, const char *name, const char *value),
			 void *context)
{
	const struct event_attr *attr = &event->attr;
	struct attr_walk walk = { visit, context };

	emit_decimal(&walk, "type", attr->type);
	emit_decimal(&walk, "size", attr->size);
	emit_hex(&walk, "config", attr->config);
	emit_decimal(&walk, "{ sample_period, sample_freq }", attr->sample_period);
	emit_sample_type(&walk, event);
	emit_bits(&walk, "read_format", READ_NAMES, attr->read_format);
	emit_flags(&walk, event);
	emit_decimal(&walk, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	emit_decimal(&walk, "bp_type", attr->bp_type);
	emit_hex(&walk, "{ bp_addr, config1 }", attr->config1);
	emit_hex(&walk, "{ bp_len, config2 }", attr->config2);
	emit_bits(&walk, "branch_sample_type", BRANCH_NAMES, attr->branch_sample_type);
	emit_hex(&walk, "sample_regs_user", attr->sample_regs_user);
	emit_decimal(&walk, "sample_stack_user", attr->sample_stack_user);
	if (attr->clockid)
		strbuf_add_signed(&walk.value, attr->clockid, 0);
	emit(&walk, "clockid");
	emit_hex(&walk, "sample_regs_intr", attr->sample_regs_intr);
	emit_decimal(&walk, "aux_watermark", attr->aux_watermark);
	emit_decimal(&walk, "sample_max_stack", attr->sample_max_stack);
	emit_decimal(&walk, "aux_sample_size", attr->aux_sample_size);
	emit_hex(&walk, "aux_action", attr->aux_action);
	emit_decimal(&walk, "sig_data", attr->sig_data);
	emit_hex(&walk, "config3", attr->config3);
	emit_hex(&walk, "config4", attr->config4);
	strbuf_deinit(&walk.value);
}

struct field_list {
	struct strbuf *out;
	const char *separator, *equals;
};

static void add_field(void *context, const char *name, const char *value)
{
	struct field_list *list = context;

	strbuf_addf(list->out, "%s%s%s%s", list->separator, name, list->equals, value);
	list->separator = ", ";
}

void attr_add_fields(struct strbuf *out, const struct event *event, const char *equals)
{
	attr_for_each_field(event, add_field, &(struct field_list){ out, "", equals });
}

void event_add_group(struct strbuf *out, const struct events *events, const struct event *leader)
{
	strbuf_addf(out, "%s{", leader->group_name ?: "");
	for (uint32_t i = 0; i < leader->group_size; i++)
		strbuf_addf(out, "%s%s", i ? "," : "", events->list.items[leader->index + i]->name);
	strbuf_add_char(out, '}');
}
