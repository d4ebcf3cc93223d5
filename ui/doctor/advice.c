#include "ui/doctor/advice.h"

#include "util/base/text.h"

#include <ctype.h>

void advise(const struct advice *advice, const char *format, ...)
{
	AUTO_STRBUF struct strbuf sentence = { 0 };

	STRBUF_ADD_VARARGS(&sentence, format);
	if (!strstr(strbuf_text(advice->text), strbuf_text(&sentence)))
		strbuf_addf(advice->text, "%s%s", advice->text->length ? " " : "",
			    strbuf_text(&sentence));
}

static const struct string_list *command_line(const struct advice *advice)
{
	return &advice->checkup->session->recording->features.command_line;
}

bool was_given(const struct advice *advice, const char *text)
{
	vector_for_each(word, &command_line(advice)->strings) {
		if (strstr(*word, text))
			return true;
	}
	return false;
}

const char *given_number(const struct advice *advice, char letter, const char *name)
{
	const char *const *words = command_line(advice)->strings.items;
	const size_t count = command_line(advice)->strings.count;

	for (size_t i = 0; i < count; i++) {
		const char *value = "-";

		if (words[i][0] == '-' && words[i][1] == letter)
			value = words[i] + 2;
		else if (text_starts_with(words[i], name))
			value = words[i] + strlen(name);
		if (*value == '=')
			value++;
		else if (!*value && i + 1 < count)
			value = words[i + 1];
		if (isdigit((unsigned char)*value) || text_equal(value, "max"))
			return value;
	}
	return NULL;
}
