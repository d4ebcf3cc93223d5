/* Paragraphs, wrapped so that no name or figure is split. */
#pragma once

#include "util/base/arena.h"
#include "util/base/strbuf.h"

struct prose {
	struct strbuf *out;
	int columns;
	struct strbuf paragraph;
	struct arena phrases;
};

void prose_deinit(struct prose *prose);
#define AUTO_PROSE CLEANUP(prose_deinit)

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2);

/* Phrases for prose_add() in which no line breaks. They last as long as the prose. */
const char *prose_tied(struct prose *prose, const char *format, ...) PRINTF_LIKE(2);
const char *prose_duration(struct prose *prose, uint64_t ns);

/* Both write the paragraph out, with later lines indented further. Only prose_end() adds '\n'. */
void prose_wrap(struct prose *prose, int indent);
void prose_end(struct prose *prose, int indent);
