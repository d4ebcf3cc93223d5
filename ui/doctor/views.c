#include "ui/doctor/views.h"

#include "ui/doctor/descriptions.h"
#include "ui/doctor/labels.h"
#include "ui/doctor/remedies.h"
#include "ui/text/json.h"
#include "util/base/text.h"

#define SCREEN_WIDTH 80
#define BINARIES_SHOWN 4
#define HEADING_WIDTH 9

static void add_verdict(struct output *output, const struct checkup *checkup, size_t problems,
			bool has_omissions)
{
	struct strbuf *text = &output->text;

	strbuf_addf(text, "%s: ", checkup->session->recording->name);
	output_set_colour(output, problems ? COLOUR_RED : COLOUR_GREEN);
	if (problems)
		strbuf_addf(text, "%zu %s", problems, problems == 1 ? "problem" : "problems");
	else
		strbuf_add_text(text, "healthy");
	output_set_colour(output, COLOUR_NONE);
	if (!problems)
		strbuf_addf(text, "; this profile can be trusted%s",
			    has_omissions ? ", but see what it leaves out" : "");
	strbuf_add_text(text, "\n\n");
}

static void add_samples(struct strbuf *text, const struct checkup *checkup)
{
	strbuf_addf(text, "Samples  %" PRIu64, checkup->samples);
	if (checkup->last_time > checkup->first_time) {
		strbuf_add_text(text, " over ");
		strbuf_add_duration(text, checkup->last_time - checkup->first_time);
	}
	strbuf_addf(text, "; %" PRIu64 " lost, %" PRIu64 " throttled\n", checkup->lost,
		    checkup->throttles);
}

static void add_stacks(struct strbuf *text, const struct checkup *checkup)
{
	if (checkup->stacks[HEALTH_NO_STACK] == checkup->samples) {
		strbuf_add_text(text, "Stacks   none were recorded (record -g)\n");
		return;
	}
	strbuf_addf(text, "Stacks   %.1f%% %s\n",
		    percent_of(checkup->stacks[HEALTH_COMPLETE], checkup->samples),
		    checkup->has_unwound_stacks ? "complete" : "seem complete");
	for (enum stack_health health = 0; health < HEALTH_COUNT; health++) {
		const double percent = percent_of(checkup->stacks[health], checkup->samples);

		if (health != HEALTH_COMPLETE && percent >= 0.05)
			strbuf_addf(text, "%14.1f%%  %s\n", percent,
				    stack_health_label(health).text);
	}
}

static void add_names(struct strbuf *text, const struct checkup *checkup)
{
	strbuf_addf(text, "Names    %.1f%% of the frames have no name\n",
		    percent_of(checkup->unnamed_frames, checkup->frames));
	for (size_t i = 0; i < MIN(checkup->binaries.count, BINARIES_SHOWN); i++) {
		const struct binary_health *binary = &checkup->binaries.items[i];
		const double percent = percent_of(binary->unnamed_frames, checkup->frames);

		if (percent >= 0.05)
			strbuf_addf(text, "%14.1f%%  %s: %s\n", percent, binary_health_name(binary),
				    unnamed_reason_label(unnamed_reason_of(binary->dso)).text);
	}
}

static void add_omissions(struct strbuf *text, const struct checkup *checkup)
{
	for (enum omission omission = 0; omission < OMISSION_COUNT; omission++) {
		AUTO_STRBUF struct strbuf what = { 0 };

		if (!omission_describe(&what, checkup, omission))
			continue;
		strbuf_add_text(text, "Left out");
		text_add_wrapped(text, strbuf_text(&what), HEADING_WIDTH, SCREEN_WIDTH);
	}
}

void doctor_show_text(struct output *output, const struct checkup *checkup,
		      const struct problems *problems)
{
	struct strbuf *text = &output->text;
	AUTO_STRBUF struct strbuf omissions = { 0 };

	add_omissions(&omissions, checkup);
	add_verdict(output, checkup, problems->list.count, omissions.length);
	add_samples(text, checkup);
	if (checkup->samples) {
		add_stacks(text, checkup);
		add_names(text, checkup);
	}
	strbuf_add_text(text, strbuf_text(&omissions));
	for (size_t i = 0; i < problems->list.count; i++) {
		AUTO_STRBUF struct strbuf description = { 0 };
		AUTO_STRBUF struct strbuf remedy = { 0 };

		problem_describe(&description, checkup, &problems->list.items[i]);
		remedy_describe(&remedy, checkup, &problems->list.items[i]);
		strbuf_addf(text, "\n%zu.", i + 1);
		text_add_wrapped(text, strbuf_text(&description), 3, SCREEN_WIDTH);
		strbuf_add_text(text, "   Remedy:");
		text_add_wrapped(text, strbuf_text(&remedy), 3, SCREEN_WIDTH);
	}
}

static struct json_object *stacks_as_json(const struct checkup *checkup)
{
	struct json_object *stacks = json_new_object();

	for (enum stack_health health = 0; health < HEALTH_COUNT; health++)
		json_set(stacks, stack_health_label(health).key,
			 json_unsigned(checkup->stacks[health]));
	return stacks;
}

static void write_binaries(struct json_writer *json, const struct checkup *checkup)
{
	json_begin_array(json, "unnamed_by_binary");
	vector_for_each(binary, &checkup->binaries) {
		if (!binary->unnamed_frames)
			break;

		struct json_object *row = json_new_object();

		json_set(row, "binary", json_text(binary->dso ? binary->dso->name : NULL));
		json_set(row, "frames", json_unsigned(binary->unnamed_frames));
		json_set(row, "reason",
			 json_text(unnamed_reason_label(unnamed_reason_of(binary->dso)).key));
		json_write(json, NULL, row);
	}
	json_end(json);
}

static void write_damage(struct json_writer *json, const struct damages *damages)
{
	json_begin_array(json, "damage");
	for (size_t i = 0; i < damages_listed(damages); i++) {
		struct json_object *row = json_new_object();

		json_set(row, "offset", json_address(damages->first[i].offset));
		json_set(row, "bytes_skipped", json_unsigned(damages->first[i].bytes_skipped));
		json_set(row, "cause", json_text(damages->first[i].cause));
		json_write(json, NULL, row);
	}
	json_end(json);
}

static void write_omissions(struct json_writer *json, const struct checkup *checkup)
{
	json_begin_array(json, "left_out");
	for (enum omission omission = 0; omission < OMISSION_COUNT; omission++) {
		AUTO_STRBUF struct strbuf what = { 0 };
		const char *key = omission_describe(&what, checkup, omission);

		if (!key)
			continue;

		struct json_object *row = json_new_object();

		json_set(row, "kind", json_text(key));
		json_set(row, "text", json_text(strbuf_text(&what)));
		json_write(json, NULL, row);
	}
	json_end(json);
}

static void write_problems(struct json_writer *json, const struct checkup *checkup,
			   const struct problems *problems)
{
	json_begin_array(json, "findings");
	vector_for_each(problem, &problems->list) {
		struct json_object *row = json_new_object();
		AUTO_STRBUF struct strbuf description = { 0 };
		AUTO_STRBUF struct strbuf remedy = { 0 };

		problem_describe(&description, checkup, problem);
		remedy_describe(&remedy, checkup, problem);
		json_set(row, "kind", json_text(problem_key(problem)));
		json_set(row, "samples", json_unsigned(problem->samples));
		json_set(row, "text", json_text(strbuf_text(&description)));
		json_set(row, "remedy", json_text(strbuf_text(&remedy)));
		json_write(json, NULL, row);
	}
	json_end(json);
}

void doctor_show_json(struct output *output, const struct checkup *checkup,
		      const struct problems *problems)
{
	struct json_writer json = { .output = output };
	const uint64_t copy_size = checkup_suggested_copy_size(checkup);

	json_begin_object(&json, NULL);
	json_write(&json, "healthy", json_boolean(!problems->list.count));
	json_write(&json, "samples", json_unsigned(checkup->samples));
	json_write(&json, "affected_samples", json_unsigned(checkup->affected_samples));
	json_write(&json, "lost", json_unsigned(checkup->lost));
	json_write(&json, "throttles", json_unsigned(checkup->throttles));
	json_write(&json, "throttled_ns", json_unsigned(checkup->throttled_time));
	json_write(&json, "stacks", stacks_as_json(checkup));
	json_write(&json, "suggested_stack_size", copy_size ? json_unsigned(copy_size) : NULL);
	json_write(&json, "frames", json_unsigned(checkup->frames));
	json_write(&json, "unnamed_frames", json_unsigned(checkup->unnamed_frames));
	write_binaries(&json, checkup);
	write_damage(&json, &checkup->session->recording->damages);
	write_omissions(&json, checkup);
	write_problems(&json, checkup, problems);
	json_end(&json);
}
