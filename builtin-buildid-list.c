#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/inspect/build-ids.h"
#include "util/callchain/dso-hits.h"
#include "util/record/kernel-maps.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"

struct buildid_list_options {
	struct reading_options reading;
	bool with_hits, kernel, kernel_maps, json;
};

#define FIELD(member) offsetof(struct buildid_list_options, member)
static const struct option_spec buildid_list_option_table[] = {
	{ 'H', "with-hits", OPTION_FLAG, FIELD(with_hits), NULL,
	  "list the binaries that samples lie in, whether or not they have an id" },
	{ 'k', "kernel", OPTION_FLAG, FIELD(kernel), NULL, "show the running kernel's build id" },
	{ 'm', "kernel-maps", OPTION_FLAG, FIELD(kernel_maps), NULL,
	  "list the running kernel and its modules, with their addresses" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 0 }
};

static struct error *add_hits(struct session *session, struct build_id_rows *rows)
{
	AUTO_VECTOR struct dso_list hits = { 0 };

	TRY(dso_hits_collect(session, HITS_OWN_ADDRESS, &hits));
	vector_for_each(dso, &hits.dsos)
		vector_push(&rows->list, (struct build_id_row){ (*dso)->build_id, (*dso)->path });
	return NULL;
}

static struct error *list_recording(struct reading *reading, const void *context)
{
	const struct buildid_list_options *options = context;
	const struct recording *recording = reading->recording;
	AUTO_VECTOR struct build_id_rows rows = { 0 };

	/* Without a table, the ids are among the records, if anywhere. */
	if (options->with_hits || recording->is_pipe || !recording->features.binaries.count) {
		TRY(add_hits(reading->session, &rows));
	} else {
		vector_for_each(binary, &recording->features.binaries)
			vector_push(&rows.list,
				    (struct build_id_row){ binary->build_id, binary->path });
	}
	build_ids_print(&reading->output, &rows, options->json);
	return NULL;
}

static struct error *show_one(const struct build_id *id, const char *owner, bool as_json)
{
	AUTO_VECTOR struct build_id_rows rows = { 0 };
	struct output output;

	if (!id->size)
		return error_new(ERR_UNSUPPORTED, "%s has no build id", owner);
	vector_push(&rows.list, (struct build_id_row){ *id });
	output_init_stdout(&output, false);
	build_ids_print(&output, &rows, as_json);
	return output_finish(&output);
}

static struct error *list_kernel_maps(bool as_json)
{
	CLEANUP(loaded_modules_deinit) struct loaded_modules modules = { 0 };
	AUTO_VECTOR struct build_id_rows rows = { 0 };
	struct output output;

	TRY(loaded_modules_read_with_kernel(&modules));
	vector_for_each(module, &modules.list) {
		const struct build_id id = module == modules.list.items
						   ? host_kernel_build_id()
						   : host_module_build_id(module->name);

		vector_push(&rows.list, (struct build_id_row){ id, module->name, module->start,
							       module->start + module->size });
	}
	output_init_stdout(&output, false);
	build_ids_print(&output, &rows, as_json);
	return output_finish(&output);
}

static struct error *run_buildid_list(const void *values, char *const *operands UNUSED)
{
	const struct buildid_list_options *options = values;
	const char *input = options->reading.input;
	struct build_id id;

	if (options->kernel_maps)
		return list_kernel_maps(options->json);
	if (options->kernel) {
		id = host_kernel_build_id();
		return show_one(&id, "the running kernel", options->json);
	}
	if (input) {
		struct error *not_a_binary = build_id_of_file(input, &id);

		if (!not_a_binary)
			return show_one(&id, input, options->json);
		error_free(not_a_binary);
	}
	return reading_run(&options->reading, list_recording, options);
}

const struct command buildid_list_command = {
	.name = "buildid-list",
	.summary = "List the build ids of a recording's binaries",
	.options = buildid_list_option_table,
	.defaults = &(const struct buildid_list_options){ .json = false },
	.size = sizeof(struct buildid_list_options),
	.run = run_buildid_list,
};
