#include "ui/annotate/data-types.h"
#include "ui/report/typing.h"

static struct json_object *json_extent(uint64_t offset, uint64_t size)
{
	struct json_object *object = json_new_object();

	json_set(object, "offset", json_unsigned(offset));
	json_set(object, "size", json_unsigned(size));
	return object;
}

static void write_type(struct json_writer *writer, const struct event_types *event,
		       const struct annotated_type *type, enum percent_type percent_type)
{
	json_begin_object(writer, NULL);
	json_write(writer, "name", json_text(type->type->name));
	json_write(writer, "dso", json_text(type->type->dso->name));
	json_write(writer, "hot_lines", json_unsigned(type->hot_lines));
	json_write(writer, "packed_lines", json_unsigned(type->packed_lines));
	json_write(writer, "cut", json_boolean(type->is_cut));
	json_begin_array(writer, "fields");
	vector_for_each(field, &type->fields) {
		struct json_object *object = json_extent(field->offset, field->size);

		json_set(object, "path", json_text(field->path));
		json_set(object, "type", json_text(field->type_name));
		json_set(object, "depth", json_unsigned(field->depth));
		json_set(object, "hot", json_boolean(field->is_hot));
		json_set(object, "samples", json_unsigned(field->sum.samples));
		json_set(object, "period", json_unsigned(field->sum.period));
		json_set(object, "percent",
			 json_real(data_type_percent(event, type, field->sum, percent_type)));
		json_write(writer, NULL, object);
	}
	json_end(writer);
	json_begin_array(writer, "holes");
	vector_for_each(hole, &type->holes)
		json_write(writer, NULL, json_extent(hole->offset, hole->size));
	json_end(writer);
	json_end(writer);
}

void data_types_write_json(struct output *output, const struct data_types *types,
			   enum percent_type percent_type)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "line_size", json_unsigned(types->line_size));
	json_begin_array(&writer, "events");
	vector_for_each(event, &types->events) {
		json_begin_object(&writer, NULL);
		json_write(&writer, "name", json_text(event->metric->name));
		json_write(&writer, "data_types", typing_json(&event->typing));
		json_begin_array(&writer, "types");
		vector_for_each(type, &event->types)
			write_type(&writer, event, *type, percent_type);
		json_end(&writer);
		json_end(&writer);
	}
	json_end(&writer);
	json_end(&writer);
}
