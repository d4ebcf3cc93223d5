#include "util/base/text.h"
#include "util/hist/sort-tables.h"

static const struct sort_key *const tables[] = { sample_sort_keys, address_sort_keys,
						 type_sort_keys };

const struct sort_key *sort_key_find(const char *name)
{
	const struct sort_key *shortest = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++) {
			if (text_starts_with(key->name, name) &&
			    (!shortest || strlen(key->name) < strlen(shortest->name)))
				shortest = key;
		}
	}
	return shortest;
}

const struct sort_key *sort_key_in_style(const struct sort_key *key, unsigned style,
					 struct arena *arena)
{
	if (!(key->styles & style))
		return key;

	struct sort_key *styled = arena_copy(arena, key, sizeof(*key));

	styled->style = key->styles & style;
	/* perf's column is this much wider. */
	styled->least_width += styled->style & STYLE_NANOSECONDS ? 4 : 0;
	return styled;
}

void sort_keys_add_names(struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++)
			strbuf_addf(out, "%s%s", key == tables[0] ? "" : " ", key->name);
	}
}

struct call sort_key_call(const struct sort_key *key, const struct hist_point *point)
{
	switch (key->subject) {
	case SUBJECT_FROM:
		return frame_real_call(point->facts->from);
	case SUBJECT_TO:
		return frame_real_call(point->facts->to);
	case SUBJECT_DATA:
		return frame_real_call(point->facts->data);
	case SUBJECT_LINE:
		return frame_real_call(point->facts->line_start);
	default:
		return point->call;
	}
}
