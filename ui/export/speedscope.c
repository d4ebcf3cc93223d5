/* speedscope's own format, with a profile for each thread in order of time. */
#include "ui/cli/help.h"
#include "ui/export/writers.h"
#include "ui/text/json.h"

struct speedscope {
	const struct export_samples *samples;
	struct json_writer json;
	struct functions functions;
	struct function_path path;
};

static bool is_same_path(const struct moment *a, const struct moment *b)
{
	return a->row->stack == b->row->stack && a->row->activity == b->row->activity;
}

/* Writes one sample for each run of moments with the same stack, and returns their weights. */
static struct json_object *write_stacks(struct speedscope *file, const struct time_track *track)
{
	const struct moment *last = vector_last(&track->moments);
	struct json_object *weights = json_new_array();
	uint64_t weight = 0;

	json_begin_array(&file->json, "samples");
	vector_for_each(moment, &track->moments) {
		weight += file->samples->by_count ? 1 : moment->weight;
		if (moment != last && is_same_path(moment, moment + 1))
			continue;

		struct json_object *stack = json_new_array();

		export_row_path(file->samples, moment->row, false, &file->functions, &file->path);
		vector_for_each(step, &file->path.steps)
			json_push(stack, json_unsigned((*step)->index));
		json_write(&file->json, NULL, stack);
		json_push(weights, json_unsigned(weight));
		weight = 0;
	}
	json_end(&file->json);
	return weights;
}

static uint64_t weight_of(const struct speedscope *file, const struct time_track *track)
{
	uint64_t weight = 0;

	vector_for_each(moment, &track->moments)
		weight += file->samples->by_count ? 1 : moment->weight;
	return weight;
}

static void write_profile(struct speedscope *file, const struct time_track *track)
{
	const struct profile_row *row = vector_last(&track->moments)->row;
	AUTO_FREE char *name =
		xasprintf("%s (%d/%d)", row->comm->text, row->thread->pid, row->thread->tid);
	struct json_writer *json = &file->json;

	json_begin_object(json, NULL);
	json_write(json, "type", json_text("sampled"));
	json_write(json, "name", json_text(name));
	json_write(json, "unit",
		   json_text(export_metric(file->samples).is_time ? "nanoseconds" : "none"));
	json_write(json, "startValue", json_unsigned(0));
	json_write(json, "endValue", json_unsigned(weight_of(file, track)));
	json_write(json, "weights", write_stacks(file, track));
	json_end(json);
}

/* The viewer opens on the busiest thread. */
static void write_profiles(struct speedscope *file)
{
	uint64_t written = 0, busiest = 0, most = 0;

	json_begin_array(&file->json, "profiles");
	vector_for_each(track, &file->samples->chosen->tracks) {
		const uint64_t weight = weight_of(file, track);

		if (!weight)
			continue;
		if (weight > most) {
			most = weight;
			busiest = written;
		}
		write_profile(file, track);
		written++;
	}
	json_end(&file->json);
	json_write(&file->json, "activeProfileIndex", json_unsigned(busiest));
}

static void write_frames(struct speedscope *file)
{
	json_begin_object(&file->json, "shared");
	json_begin_array(&file->json, "frames");
	vector_for_each(function, &file->functions.list) {
		struct json_object *frame = json_new_object();

		json_set(frame, "name", json_text((*function)->name));
		if ((*function)->dso)
			json_set(frame, "file", json_text((*function)->dso->name));
		json_write(&file->json, NULL, frame);
	}
	json_end(&file->json);
	json_end(&file->json);
}

void export_speedscope(const struct export_samples *samples, struct output *output)
{
	struct speedscope file = { .samples = samples, .json.output = output };

	json_begin_object(&file.json, NULL);
	json_write(&file.json, "$schema",
		   json_text("https://www.speedscope.app/file-format-schema.json"));
	json_write(&file.json, "exporter", json_text("perfscope@" PERFSCOPE_VERSION));
	json_write(&file.json, "name", json_text(samples->chosen->name));
	write_profiles(&file);
	write_frames(&file);
	json_end(&file.json);
	function_path_deinit(&file.path);
	functions_deinit(&file.functions);
}
