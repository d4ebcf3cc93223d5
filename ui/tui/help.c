#include "ui/tui/help.h"

#define KEYS_WIDTH 17
#define HELP_HINT "? help"

static void add_key_name(struct strbuf *out, int key)
{
	static const struct {
		int key;
		const char *name;
	} names[] = {
		{ '\n', "Enter" },	   { '\t', "Tab" },	   { ' ', "Space" },
		{ KEY_ESCAPE, "Esc" },	   { KEY_UP, "Up" },	   { KEY_DOWN, "Down" },
		{ KEY_LEFT, "Left" },	   { KEY_RIGHT, "Right" }, { KEY_PPAGE, "PgUp" },
		{ KEY_NPAGE, "PgDn" },	   { KEY_HOME, "Home" },   { KEY_END, "End" },
		{ KEY_BTAB, "Shift-Tab" }, { KEY_F(1), "F1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].key == key) {
			strbuf_add_text(out, names[i].name);
			return;
		}
	}
	strbuf_add_text(out, keyname(key));
}

struct key_list {
	struct strbuf *out;
	int width;
	bool taken[KEY_MAX]; /* by an earlier binding, which hides later ones */
};

static bool add_binding(void *context, const struct binding *binding)
{
	struct key_list *listing = context;
	AUTO_STRBUF struct strbuf keys = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(binding->keys) && binding->keys[i]; i++) {
		if (listing->taken[binding->keys[i]])
			continue;
		listing->taken[binding->keys[i]] = true;
		add_key_name(&keys, binding->keys[i]);
		strbuf_add_char(&keys, ' ');
	}
	if (keys.length)
		strbuf_addf(listing->out, "%-*s%s\n", KEYS_WIDTH, strbuf_text(&keys),
			    binding->help);
	return true;
}

void help_add_keys(const struct view *view, struct strbuf *out)
{
	view_for_each_binding(view, add_binding, &(struct key_list){ .out = out });
	strbuf_addf(out, "%-*s%s\n", KEYS_WIDTH, "Mouse",
		    "click to select, again to open; the wheel scrolls");
}

static bool add_hint(void *context, const struct binding *binding)
{
	struct key_list *listing = context;
	const size_t before = listing->out->length;

	if (binding->hint && !listing->taken[binding->keys[0]]) {
		add_key_name(listing->out, binding->keys[0]);
		strbuf_addf(listing->out, " %s  ", binding->hint);
	}
	listing->taken[binding->keys[0]] = true;
	if ((int)listing->out->length > listing->width)
		listing->out->length = before;
	return true;
}

void help_add_hints(const struct view *view, int width, struct strbuf *out)
{
	struct key_list listing = { .out = out, .width = width - (int)strlen(HELP_HINT) };

	view_for_each_binding(view, add_hint, &listing);
	strbuf_add_text(out, HELP_HINT);
}
