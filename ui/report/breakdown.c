#include "ui/report/breakdown.h"

#define PART_WIDTH 7

void breakdown_add_labels(struct strbuf *out, const struct report_table *table,
			  enum breakdown breakdown)
{
	for (unsigned part = 0; part < MOST_BREAKDOWN_PARTS; part++) {
		if (table->memory.parts[breakdown][part])
			strbuf_add_padded(out, breakdown_label(breakdown, part), PART_WIDTH);
	}
}

void breakdown_add_shares(struct strbuf *out, const struct report_table *table,
			  enum breakdown breakdown, const struct report_entry *entry,
			  uint32_t member)
{
	const struct memory_sums *sums = report_weight(entry, member)->memory;

	for (unsigned part = 0; part < MOST_BREAKDOWN_PARTS; part++) {
		if (table->memory.parts[breakdown][part])
			strbuf_addf(out, "%*.1f%%", PART_WIDTH - 1,
				    percent_of(sums ? sums->parts[breakdown][part] : 0,
					       table->totals[member]));
	}
}

void breakdown_add_title(struct strbuf *out, const char *title, int width)
{
	const int spare = width - (int)strlen(title);

	if (spare < 4) {
		strbuf_add_padded(out, title, width);
		return;
	}
	strbuf_repeat(out, '-', spare / 2 - 1);
	strbuf_addf(out, " %s ", title);
	strbuf_repeat(out, '-', spare - spare / 2 - 1);
}

void breakdown_write_json(struct json_writer *json, const struct report_table *table,
			  const struct hist_weight *weight)
{
	const struct memory_sums *sums = weight->memory ?: &(const struct memory_sums){ 0 };

	vector_for_each(column, &table->columns.list) {
		const struct measure_info *info = measure_info(column->measure);

		if (info->form == FORM_MEAN)
			json_write(json, info->name,
				   json_real((double)sums->latencies[info->part] /
					     (double)MAX(weight->samples, 1)));
		if (info->form != FORM_BREAKDOWN)
			continue;
		json_begin_object(json, info->name);
		for (unsigned part = 0; part < MOST_BREAKDOWN_PARTS; part++) {
			if (table->memory.parts[info->part][part])
				json_write(json, breakdown_label(info->part, part),
					   json_unsigned(sums->parts[info->part][part]));
		}
		json_end(json);
	}
}
