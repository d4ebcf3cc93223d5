/* Telling the user what a file is, when it is not a recording. */
#include "util/base/text.h"
#include "util/data/header.h"

#include <regex.h>

#define TAR_MAGIC "ustar"
#define TAR_MAGIC_OFFSET 257

static bool starts_with(const struct strbuf *start, const char *magic, size_t size)
{
	return start->length >= size && !memcmp(start->bytes, magic, size);
}

static bool is_script_text(const char *text)
{
	regex_t sample_line;

	if (regcomp(&sample_line, "^# ========|[0-9] +(\\[[0-9]+\\] +)?[0-9]+\\.[0-9]{6,9}: ",
		    REG_EXTENDED | REG_NOSUB | REG_NEWLINE))
		out_of_memory();

	const bool found = !regexec(&sample_line, text, 0, NULL, 0);

	regfree(&sample_line);
	return found;
}

/* As the user would type it, so that the suggested command can be pasted. */
static char *shell_word(const char *path)
{
	struct strbuf word = { 0 };

	if (!path[strspn(path,
			 "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/+-")])
		return xstrdup(path);
	strbuf_add_char(&word, '\'');
	for (; *path; path++)
		strbuf_add(&word, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
	strbuf_add_char(&word, '\'');
	return strbuf_take(&word);
}

static bool is_tar(const struct strbuf *start)
{
	return start->length >= TAR_MAGIC_OFFSET + strlen(TAR_MAGIC) &&
	       !memcmp(start->bytes + TAR_MAGIC_OFFSET, TAR_MAGIC, strlen(TAR_MAGIC));
}

/* Under another name, it is recognised once it has been decompressed. */
static bool names_compressed_tar(const char *path)
{
	const char *name = strrchr(path, '/') ?: path;

	return strstr(name, ".tar.") || text_ends_with(name, ".tgz");
}

static struct error *refuse_tar(const char *path)
{
	AUTO_FREE char *word = shell_word(path);

	return error_new(ERR_UNSUPPORTED, "a tar archive; unpack it with: tar xf %s", word);
}

static struct error *refuse_compressed(const char *path, const char *tool)
{
	AUTO_FREE char *word = shell_word(path);

	if (names_compressed_tar(path))
		return refuse_tar(path);
	if (text_equal(path, "-"))
		return error_new(ERR_COMPRESSED, "compressed with %s; open it with: ... | %s -dc",
				 tool, tool);
	return error_new(ERR_COMPRESSED, "compressed with %s; open it with: %s -dc %s", tool, tool,
			 word);
}

bool header_may_start_with(const struct strbuf *start)
{
	static const char *const magics[] = { FILE_MAGIC, "2ELIFREP", "PERFFILE" };

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		if (!start->length || starts_with(start, magics[i], MIN(start->length, MAGIC_SIZE)))
			return true;
	}
	return false;
}

struct error *header_check_magic(const char *path, struct strbuf *start)
{
	static const struct {
		const char *magic, *tool;
	} wrappers[] = { { "\x1f\x8b", "gzip" },
			 { "\xfd"
			   "7zXZ",
			   "xz" },
			 { "\x28\xb5\x2f\xfd", "zstd" },
			 { "BZh", "bzip2" } };

	if (!start->length)
		return error_new(ERR_CORRUPT, "the file is empty");
	if (header_may_start_with(start)) {
		if (start->length < PIPE_HEADER_SIZE)
			return error_at(ERR_CORRUPT, start->length,
					"the file ends inside its header");
		return NULL;
	}
	if (is_tar(start))
		return refuse_tar(path);
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		if (starts_with(start, wrappers[i].magic, strlen(wrappers[i].magic)))
			return refuse_compressed(path, wrappers[i].tool);
	}
	if (is_script_text(strbuf_text(start)))
		return error_new(ERR_UNSUPPORTED,
				 "this is text from 'perf script'; perfscope needs the perf.data "
				 "recording that it was made from");
	return error_at(ERR_CORRUPT, 0,
			"not a perf.data recording: it does not start with PERFILE2");
}
