#include "ui/compare/views.h"

#include "ui/text/json.h"

static void set_estimate(struct json_object *object, const struct change_estimate *estimate)
{
	json_set(object, "before", json_real(estimate->means[BEFORE]));
	json_set(object, "after", json_real(estimate->means[AFTER]));
	json_set(object, "change", json_real(estimate_change(estimate)));
	json_set(object, "low", json_real(estimate->low));
	json_set(object, "high", json_real(estimate->high));
}

static struct json_object *json_of_totals(const struct run_comparison *comparison)
{
	static const char *const names[TOTAL_COUNT] = {
		"wall_time", "cpu_time",      "sampled",     "peak_memory",	 "instructions",
		"cycles",    "branch_misses", "page_faults", "context_switches",
	};
	struct json_object *totals = json_new_object();

	for (enum total total = 0; total < TOTAL_COUNT; total++) {
		if (!comparison_has_total(comparison, total))
			continue;

		struct json_object *object = json_new_object();

		json_set(object, "verdict", json_text(total_verdict(comparison, total)));
		set_estimate(object, &comparison->totals[total]);
		json_set(totals, names[total], object);
	}
	return totals;
}

static struct json_object *json_of_callers(const struct subject *subject)
{
	const struct caller_chains callers =
		subject->direction ? callers_of_change(subject) : (struct caller_chains){ 0 };
	struct json_object *chains = json_new_array();

	for (const struct caller_chain *chain = callers.chains;
	     chain < callers.chains + callers.count; chain++) {
		struct json_object *object = json_new_object(), *names = json_new_array();

		for (size_t i = 0; i < chain->depth; i++)
			json_push(names, json_text(chain->callers[i]->name));
		json_set(object, "names", names);
		json_set(object, "change", json_real(chain->change));
		json_push(chains, object);
	}
	return chains;
}

static struct json_object *json_of_inlining(const struct inlining *inlining)
{
	if (!inlining->host)
		return NULL;

	struct json_object *object = json_new_object();

	json_set(object, "into", json_text(inlining->host->name));
	json_set(object, "side", json_text(inlining->side == AFTER ? "after" : "before"));
	json_set(object, "certain", json_boolean(inlining->is_certain));
	return object;
}

static struct json_object *json_of_subject(const struct run_comparison *comparison,
					   const struct subject *subject)
{
	struct json_object *object = json_new_object();

	json_set(object, "name", json_text(subject->name));
	json_set(object, "verdict", json_text(function_verdict(subject)));
	json_set(object, "dso", json_text(subject->binary));
	json_set(object, "kernel",
		 json_boolean(subject->function && subject->function->kind == FUNCTION_KERNEL));
	set_estimate(object, &subject->own);
	json_set(object, "percent_of_total",
		 json_real(comparison_percent(comparison, estimate_change(&subject->own))));
	json_set(object, "samples", json_unsigned((uint64_t)subject->series->samples));
	json_set(object, "callers", json_of_callers(subject));
	json_set(object, "inlined", json_of_inlining(&subject->inlining));
	return object;
}

static struct json_object *json_of_check(const struct compare_result *result)
{
	if (result->check_percent < 0)
		return NULL;

	struct json_object *object = json_new_object();

	json_set(object, "passed", json_boolean(!compare_check_fails(result)));
	json_set(object, "allowed_percent", json_real(result->check_percent));
	return object;
}

void compare_write_json(struct output *output, const struct compare_result *result)
{
	static const char *const stops[] = { "runs", "clear", "budget" };
	const struct run_comparison *comparison = result->comparison;
	const bool is_evened = comparison->has_yardstick && !comparison->is_same_speed;
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	for (enum side side = BEFORE; side < SIDES; side++) {
		json_begin_object(&writer, side == BEFORE ? "before" : "after");
		json_write(&writer, "name", json_text(result->names[side]));
		json_write(&writer, "runs", json_unsigned(comparison->runs->counts[side]));
		json_end(&writer);
	}
	json_write(&writer, "event", json_text(comparison->runs->metric.name));
	json_write(&writer, "confidence", json_real(1 - FALSE_ALARM_CHANCE));
	json_write(&writer, "stopped_by", json_text(stops[result->stop]));
	json_write(&writer, "same_speed", json_boolean(comparison->is_same_speed));
	json_write(&writer, "speed_ratio", is_evened ? json_real(comparison->speed_ratio) : NULL);
	json_write(&writer, "totals", json_of_totals(comparison));
	json_begin_array(&writer, "functions");
	vector_for_each(subject, &comparison->subjects.list)
		json_write(&writer, NULL, json_of_subject(comparison, *subject));
	json_end(&writer);
	json_write(&writer, "rarely_sampled", json_unsigned(comparison->subjects.rare_count));
	json_write(&writer, "hidden_percent",
		   comparison->least_certain ? json_real(comparison_hidden_percent(comparison))
					     : NULL);
	json_write(&writer, "regression_percent",
		   json_real(comparison_regression_percent(comparison)));
	json_write(&writer, "check", json_of_check(result));
	json_end(&writer);
}
