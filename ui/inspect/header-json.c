#include "ui/inspect/header.h"

#include "ui/inspect/evlist.h"

static struct json_object *strings_json(const struct string_list *list)
{
	struct json_object *array = json_new_array();

	vector_for_each(text, &list->strings)
		json_push(array, json_text(*text));
	return array;
}

static struct json_object *feature_names_json(const struct features *features)
{
	struct json_object *names = json_new_array();

	for (unsigned feature = 0; feature < FEATURE_KNOWN_END; feature++) {
		if (features_has(features, feature) && feature_name(feature))
			json_push(names, json_text(feature_name(feature)));
	}
	return names;
}

static void write_number(struct json_writer *writer, const struct features *features,
			 unsigned feature, const char *key, uint64_t number)
{
	json_write(writer, key, features_has(features, feature) ? json_unsigned(number) : NULL);
}

static void write_layout(struct json_writer *writer, const struct features *features)
{
	json_write(writer, "sockets", strings_json(&features->socket_siblings));
	json_write(writer, "cores", strings_json(&features->core_siblings));
	json_begin_array(writer, "numa_nodes");
	vector_for_each(node, &features->numa_nodes) {
		struct json_object *row = json_new_object();

		json_set(row, "node", json_unsigned(node->number));
		json_set(row, "total_memory_kb", json_unsigned(node->total_kb));
		json_set(row, "cpus", json_text(node->cpu_list));
		json_write(writer, NULL, row);
	}
	json_end(writer);
	json_begin_array(writer, "caches");
	vector_for_each(cache, &features->caches) {
		struct json_object *row = json_new_object();

		json_set(row, "level", json_unsigned(cache->level));
		json_set(row, "type", json_text(cache->type));
		json_set(row, "size", json_text(cache->size));
		json_set(row, "cpus", json_text(cache->cpu_list));
		json_write(writer, NULL, row);
	}
	json_end(writer);
}

void header_write_json(struct json_writer *writer, const struct recording *recording,
		       const struct header_options *options)
{
	const struct features *features = &recording->features;

	if (!header_is_wanted(options))
		return;
	json_begin_object(writer, "header");
	json_write(writer, "hostname", json_text(features->hostname));
	json_write(writer, "os_release", json_text(features->os_release));
	json_write(writer, "perf_version", json_text(features->perf_version));
	json_write(writer, "arch", json_text(features->arch));
	json_write(writer, "cpu_description", json_text(features->cpu_description));
	json_write(writer, "cpu_id", json_text(features->cpu_id));
	write_number(writer, features, FEATURE_NRCPUS, "cpus_online", features->cpus_online);
	write_number(writer, features, FEATURE_NRCPUS, "cpus_available", features->cpus_available);
	write_number(writer, features, FEATURE_TOTAL_MEM, "total_memory_kb",
		     features->total_memory_kb);
	write_number(writer, features, FEATURE_SAMPLE_TIME, "first_sample_time",
		     features->first_sample_time);
	json_write(writer, "last_sample_time",
		   features->last_sample_time ? json_unsigned(features->last_sample_time) : NULL);
	json_write(writer, "command_line", strings_json(&features->command_line));
	json_write(writer, "features", feature_names_json(features));
	evlist_write_json(writer, &recording->events);
	if (options->extended)
		write_layout(writer, features);
	json_end(writer);
}
