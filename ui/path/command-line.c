#include "ui/path/command-line.h"

#include "util/base/text.h"
#include "util/sched/names.h"

#define ELLIPSIS " ..."
#define SOURCE_FILES "*.[cCsSfF] *.cc *.cpp *.cxx *.f90 *.m *.mm *.rs *.go *.java *.[jt]s *.py *.sh"

enum word_rank {
	WORD_PROGRAM,
	WORD_SOURCE,
	WORD_OUTPUT,
	WORD_OTHER,
};

struct command_word {
	const char *text;
	enum word_rank rank;
	bool is_kept;
};

struct command_words {
	VECTOR(struct command_word) list;
};

static enum word_rank rank_of(const char *word, const char *previous)
{
	if (text_equal(word, "-o") || text_equal(previous, "-o"))
		return WORD_OUTPUT;
	/* gcc repeats the source's name after -dumpbase. */
	return *word != '-' && !text_starts_with(previous, "-dump") &&
			       name_is_among(word, SOURCE_FILES)
		       ? WORD_SOURCE
		       : WORD_OTHER;
}

static struct command_words split_words(char *text)
{
	struct command_words words = { 0 };
	const char *previous = strsep(&text, " ");

	vector_push(&words.list, (struct command_word){ basename(previous), WORD_PROGRAM });
	for (const char *word; (word = strsep(&text, " ")); previous = word)
		vector_push(&words.list, (struct command_word){ word, rank_of(word, previous) });
	return words;
}

static void add_kept(struct strbuf *out, const struct command_words *words)
{
	vector_for_each(word, &words->list) {
		if (word->is_kept)
			strbuf_addf(out, "%s%s", word == words->list.items ? "" : " ", word->text);
		else if (word[-1].is_kept)
			strbuf_add_text(out, ELLIPSIS);
	}
}

/* Keeps the words of one rank from the left, as far as they fit. */
static void keep_rank(struct command_words *words, enum word_rank rank, int columns)
{
	AUTO_STRBUF struct strbuf trial = { 0 };

	vector_for_each(word, &words->list) {
		if (word->rank != rank)
			continue;
		word->is_kept = true;
		trial.length = 0;
		add_kept(&trial, words);
		if (text_width(strbuf_text(&trial)) > columns) {
			word->is_kept = false;
			return;
		}
	}
}

void command_line_add_short(struct strbuf *out, const char *command, int columns)
{
	AUTO_FREE char *text = xstrdup(command);
	AUTO_VECTOR struct command_words words = split_words(text);
	AUTO_STRBUF struct strbuf line = { 0 };

	vector_for_each(word, &words.list)
		word->is_kept = true;
	add_kept(&line, &words);
	if (text_width(strbuf_text(&line)) > columns) {
		vector_for_each(word, &words.list)
			word->is_kept = word->rank == WORD_PROGRAM;
		for (enum word_rank rank = WORD_SOURCE; rank <= WORD_OTHER; rank++)
			keep_rank(&words, rank, columns);
		line.length = 0;
		add_kept(&line, &words);
	}
	strbuf_add(out, line.bytes, text_fit(strbuf_text(&line), columns));
}
