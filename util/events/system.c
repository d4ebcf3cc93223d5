#include "util/events/system.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <ctype.h>
#include <stdio.h>

#define TEXT_LIMIT (64 * MIB)

const char *sysfs_root(void)
{
	const char *root = getenv("SYSFS_PATH");

	return root && *root ? root : "/sys";
}

static bool read_text(struct strbuf *text, const char *path)
{
	text->length = 0;

	struct error *error = file_read_all(path, TEXT_LIMIT, text);

	if (error) {
		error_free(error);
		text->length = 0;
		return false;
	}
	if (text->length && text->bytes[text->length - 1] == '\n')
		text->length--;
	return true;
}

bool system_text(struct strbuf *text, const char *path_format, ...)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	STRBUF_ADD_VARARGS(&path, path_format);
	return read_text(text, strbuf_text(&path));
}

int64_t system_number(int64_t absent, const char *path_format, ...)
{
	AUTO_STRBUF struct strbuf path = { 0 }, text = { 0 };
	char *end;

	STRBUF_ADD_VARARGS(&path, path_format);
	read_text(&text, strbuf_text(&path));

	const char *digits = strbuf_text(&text);
	const int64_t number = strtoll(digits, &end, 10);

	return end == digits ? absent : number;
}

bool system_field(struct strbuf *value, const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	bool found = false;

	value->length = 0;
	if (!file)
		return false;
	for (size_t capacity = 0; !found && getline(&line, &capacity, file) > 0;) {
		char *colon = strchr(line, ':'), *end = colon;

		if (!colon)
			continue;
		while (end > line && isblank((uint8_t)end[-1]))
			end--;
		*end = '\0';
		found = text_ends_with(line, key);

		const char *start = colon + 1 + strspn(colon + 1, " \t");

		if (found)
			strbuf_add(value, start, strcspn(start, "\n"));
	}
	fclose(file);
	return found;
}

glob_t system_glob(const char *pattern_format, ...)
{
	AUTO_STRBUF struct strbuf pattern = { 0 };
	glob_t paths = { 0 };

	STRBUF_ADD_VARARGS(&pattern, pattern_format);
	if (glob(strbuf_text(&pattern), 0, NULL, &paths) == GLOB_NOSPACE)
		out_of_memory();
	return paths;
}

uint64_t path_last_number(const char *path)
{
	const char *digits = path + strlen(path);

	while (digits > path && isdigit((uint8_t)digits[-1]))
		digits--;
	return strtoull(digits, NULL, 10);
}
