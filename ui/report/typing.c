#include "ui/report/typing.h"

static void add_shares(struct strbuf *out, const struct typing *typing, enum access_outcome first,
		       enum access_outcome end)
{
	static const char *const texts[ACCESS_OUTCOME_COUNT] = {
		[ACCESS_TYPED] = "typed",
		[ACCESS_STACK_OPERATION] = "in stack operations",
		[ACCESS_STACK_CANARY] = "in stack canaries",
		[ACCESS_STACK_SLOT] = "in stack slots",
		[ACCESS_NONE] = "in no memory access",
		[ACCESS_NO_CODE] = "without code to decode",
		[ACCESS_NO_DEBUG_INFO] = "without debug info",
		[ACCESS_NO_TYPE] = "through untyped pointers",
		[ACCESS_JUMP_TARGET] = "where paths meet",
	};
	const char *between = "";

	for (enum access_outcome outcome = first; outcome < end; outcome++) {
		if (outcome != ACCESS_TYPED && !typing->periods[outcome])
			continue;
		strbuf_addf(out, "%s%.2f%% %s", between,
			    percent_of(typing->periods[outcome], typing->total), texts[outcome]);
		between = ", ";
	}
}

void typing_add_summary(struct strbuf *out, const struct typing *typing, const char *before)
{
	strbuf_addf(out, "%sData types: ", before);
	add_shares(out, typing, ACCESS_TYPED, ACCESS_FIRST_UNTYPED);
	strbuf_addf(out, "%sCould not be typed: %.2f%%", before,
		    percent_of(typing_untyped(typing), typing->total));
	if (typing_untyped(typing)) {
		strbuf_add_text(out, " (");
		add_shares(out, typing, ACCESS_FIRST_UNTYPED, ACCESS_OUTCOME_COUNT);
		strbuf_add_char(out, ')');
	}
	if (typing->is_estimate)
		strbuf_addf(
			out,
			"%sAn estimate: these samples land late, so each counts for the instruction before it",
			before);
}

struct json_object *typing_json(const struct typing *typing)
{
	struct json_object *object = json_new_object(), *periods = json_new_object();

	for (enum access_outcome outcome = 0; outcome < ACCESS_OUTCOME_COUNT; outcome++)
		json_set(periods, access_outcome_name(outcome),
			 json_unsigned(typing->periods[outcome]));
	json_set(object, "estimate", json_boolean(typing->is_estimate));
	json_set(object, "untyped_percent",
		 json_real(percent_of(typing_untyped(typing), typing->total)));
	json_set(object, "periods", periods);
	return object;
}

void typing_add_gist(struct strbuf *out, const struct typing *typing)
{
	strbuf_addf(out, ", %.0f%% not typed%s", percent_of(typing_untyped(typing), typing->total),
		    typing->is_estimate ? " (estimate)" : "");
}
