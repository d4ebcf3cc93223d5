#include "ui/inspect/build-ids.h"

#include "ui/text/json.h"
#include "util/base/text.h"

static void print_text(struct strbuf *out, const struct build_id_row *row)
{
	build_id_add_text(&row->id, out);
	if (row->path) {
		strbuf_repeat(out, ' ', 2 * (BUILD_ID_MAX_SIZE - row->id.size) + 1);
		if (row->end)
			strbuf_addf(out, "%16" PRIx64 " %16" PRIx64 " ", row->start, row->end);
		text_add_printable(out, row->path, SIZE_MAX);
	}
	strbuf_add_char(out, '\n');
}

static struct json_object *json_row(const struct build_id_row *row)
{
	struct json_object *object = json_new_object();
	AUTO_STRBUF struct strbuf id = { 0 };
	AUTO_STRBUF struct strbuf path = { 0 };

	build_id_add_text(&row->id, &id);
	json_set(object, "build_id", json_text(id.length ? strbuf_text(&id) : NULL));
	if (row->path) {
		text_add_printable(&path, row->path, SIZE_MAX);
		json_set(object, "path", json_text(strbuf_text(&path)));
	}
	if (row->end) {
		json_set(object, "start", json_address(row->start));
		json_set(object, "end", json_address(row->end));
	}
	return object;
}

void build_ids_print(struct output *output, const struct build_id_rows *rows, bool as_json)
{
	struct json_writer writer = { .output = output };

	if (!as_json) {
		vector_for_each(row, &rows->list)
			print_text(&output->text, row);
		return;
	}
	json_begin_object(&writer, NULL);
	json_begin_array(&writer, "binaries");
	vector_for_each(row, &rows->list)
		json_write(&writer, NULL, json_row(row));
	json_end(&writer);
	json_end(&writer);
}
