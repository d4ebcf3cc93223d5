#include "ui/annotate/show.h"

#include "ui/cli/privacy.h"
#include "util/base/text.h"

/* The functions of one binary that are left out for one reason. */
struct omission {
	const struct dso *dso;
	const char *first, *reason;
	size_t count;
};

struct showing {
	struct reading *reading;
	const struct annotate_show_options *options;
	struct json_writer writer;
	VECTOR(struct omission) omissions;
	size_t shown;
	uint64_t unfit_runs;
	struct arena arena;
};

static void omit(struct showing *showing, const struct annotation *annotation, const char *reason)
{
	const struct dso *dso = annotation->function->dso;

	vector_for_each(omission, &showing->omissions) {
		if (omission->dso == dso && text_equal(omission->reason, reason)) {
			omission->count++;
			return;
		}
	}
	vector_push(&showing->omissions,
		    (struct omission){ dso, arena_strdup(&showing->arena, annotation->name),
				       arena_strdup(&showing->arena, reason), 1 });
}

static struct error *describe(const struct omission *omission)
{
	AUTO_FREE char *others = xasprintf(" and %zu more", omission->count - 1);

	return error_new(ERR_UNSUPPORTED, "cannot annotate %s%s in %s: %s", omission->first,
			 omission->count > 1 ? others : "", omission->dso->short_name,
			 omission->reason);
}

static void begin_json(struct showing *showing)
{
	json_begin_object(&showing->writer, NULL);
	json_begin_array(&showing->writer, "functions");
}

static void show_function(struct showing *showing, const struct chosen_function *chosen)
{
	const struct annotate_show_options *options = showing->options;
	const bool wants_lines = options->text.form == FORM_SOURCE_VIEW && !options->json;
	AUTO_ANNOTATION struct annotation annotation;

	annotation_init(&annotation, chosen->annotator, chosen->function);
	if (wants_lines ? !annotation.has_lines : annotation.lack != NULL) {
		omit(showing, &annotation,
		     annotation.lack ?: "it has no source lines (build with -g)");
		return;
	}
	if (chosen->function->dso->kind == DSO_KERNEL)
		privacy_protect_stdout(showing->reading);
	if (!showing->shown++ && options->json)
		begin_json(showing);
	showing->unfit_runs += annotation.broken_runs;
	if (options->json)
		annotate_write_json(&showing->writer, &annotation);
	else
		annotate_show_text(&showing->reading->output, &annotation, &options->text);
}

struct error *annotate_show(struct reading *reading, const struct annotate_choice *choice,
			    const struct annotate_show_options *options)
{
	struct showing showing = { reading, options, { &reading->output } };
	struct error *error = NULL;

	for (size_t i = 0; i < choice->functions.count && output_drain(&reading->output); i++)
		show_function(&showing, &choice->functions.items[i]);
	vector_for_each(omission, &showing.omissions) {
		if (!error && !showing.shown && !options->skip_missing)
			error = describe(omission);
		else
			notes_add_error(reading->notes, describe(omission));
	}
	if (showing.unfit_runs)
		notes_add(
			reading->notes, NOTE_WARNING,
			"%" PRIu64
			" runs between two branches are left out: they do not fit the code, as when an interrupt came between",
			showing.unfit_runs);
	if (options->json && !error) {
		if (!showing.shown)
			begin_json(&showing);
		json_end(&showing.writer);
		json_end(&showing.writer);
	}
	vector_deinit(&showing.omissions);
	arena_deinit(&showing.arena);
	return error;
}
