/* speedscope's own format, with a profile for each thread in order of time. */
#include "ui/cli/help.h"
#include "ui/export/writers.h"
#include "ui/text/json-line.h"
#include "ui/text/json.h"

struct speedscope {
	const struct export_samples *samples;
	struct json_writer json;
	struct functions functions;
	struct function_path path;
	struct strbuf line;  /* the latest path's numbers */
	VECTOR(size_t) ends; /* of each step in that line */
	const char **text_of_row;
	struct arena arena;
};

static bool is_same_path(const struct moment *a, const struct moment *b)
{
	return a->row->stack == b->row->stack && a->row->activity == b->row->activity;
}

static const char *text_of(struct speedscope *file, const struct profile_row *row)
{
	const struct function_path *path = &file->path;
	const char **text = &file->text_of_row[row->index];

	if (*text)
		return *text;
	export_row_path(file->samples, row, false, &file->functions, &file->path);
	file->ends.count = path->kept;
	file->line.length = path->kept ? *vector_last(&file->ends) : 0;
	for (size_t i = path->kept; i < path->steps.count; i++) {
		json_put_unsigned(&file->line, NULL, path->steps.items[i]->index);
		vector_push(&file->ends, file->line.length);
	}
	return *text = arena_strdup(&file->arena, strbuf_text(&file->line));
}

static void write_stack(struct speedscope *file, const struct profile_row *row)
{
	struct strbuf *out = json_next_line(&file->json);

	strbuf_add_char(out, '[');
	strbuf_add_text(out, text_of(file, row));
	strbuf_add_char(out, ']');
}

/* For a pass over a track: gives a moment, and starts fetching the texts of those to come. */
static const struct moment *moment_in_turn(const struct speedscope *file,
					   const struct time_track *track, size_t index)
{
	const struct moment *moments = track->moments.items;
	const size_t last = track->moments.count - 1;
	const struct profile_row *soon = moments[MIN(index + 8, last)].row;
	const struct profile_row *sooner = moments[MIN(index + 4, last)].row;

	prefetch(moments[MIN(index + 24, last)].row);
	prefetch(&file->text_of_row[moments[MIN(index + 16, last)].row->index]);
	prefetch(file->text_of_row[soon->index] ?: (const void *)soon->stack);
	if (!file->text_of_row[sooner->index])
		stack_prefetch_frames(sooner->stack);
	return &moments[index];
}

/* A run of moments with the same stack is one sample. */
static void write_samples(struct speedscope *file, const struct time_track *track)
{
	AUTO_STRBUF struct strbuf weights = { 0 };
	uint64_t weight = 0;

	json_begin_array(&file->json, "samples");
	strbuf_add_char(&weights, '[');
	for (size_t i = 0; i < track->moments.count; i++) {
		const struct moment *moment = moment_in_turn(file, track, i);

		weight += file->samples->by_count ? 1 : moment->weight;
		if (i + 1 < track->moments.count && is_same_path(moment, moment + 1))
			continue;
		write_stack(file, moment->row);
		json_put_unsigned(&weights, NULL, weight);
		weight = 0;
	}
	strbuf_add_char(&weights, ']');
	json_end(&file->json);
	json_put_raw(json_next_line(&file->json), "weights", strbuf_text(&weights));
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
	write_samples(file, track);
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
		struct strbuf *out = json_next_line(&file->json);

		strbuf_add_char(out, '{');
		json_put_text(out, "name", (*function)->name);
		if ((*function)->dso)
			json_put_text(out, "file", (*function)->dso->name);
		strbuf_add_char(out, '}');
	}
	json_end(&file->json);
	json_end(&file->json);
}

void export_speedscope(const struct export_samples *samples, struct output *output)
{
	struct speedscope file = { .samples = samples, .json.output = output };

	file.text_of_row = xcalloc_dense(samples->profile->rows.count * sizeof(*file.text_of_row));
	json_begin_object(&file.json, NULL);
	json_write(&file.json, "$schema",
		   json_text("https://www.speedscope.app/file-format-schema.json"));
	json_write(&file.json, "exporter", json_text("perfscope@" PERFSCOPE_VERSION));
	json_write(&file.json, "name", json_text(samples->chosen->name));
	write_profiles(&file);
	write_frames(&file);
	json_end(&file.json);
	free((void *)file.text_of_row);
	arena_deinit(&file.arena);
	strbuf_deinit(&file.line);
	vector_deinit(&file.ends);
	function_path_deinit(&file.path);
	functions_deinit(&file.functions);
}
