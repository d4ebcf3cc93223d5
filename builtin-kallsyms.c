#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/inspect/kernel-symbols.h"
#include "util/base/text.h"
#include "util/symbol/host.h"

static const struct option_spec kallsyms_option_table[] = {
	{ 0, "kallsyms", OPTION_TEXT, offsetof(struct reading_options, session.symbols.kallsyms),
	  "FILE", "search this copy of /proc/kallsyms" },
	{ 'v', "verbose", OPTION_COUNT, offsetof(struct reading_options, verbose), NULL,
	  "say what was searched" },
	{ 0 }
};

static struct error *search(struct reading *reading, const void *context)
{
	const char *path = reading->options->session.symbols.kallsyms ?: HOST_KALLSYMS;
	CLEANUP(kallsyms_deinit) struct kallsyms kallsyms = { 0 };
	AUTO_STRBUF struct strbuf name = { 0 };

	TRY(kallsyms_read_given(&kallsyms, path, reading->notes));
	if (kallsyms.hides_addresses)
		return error_new(
			ERR_UNSUPPORTED,
			"%s hides its addresses; run as root, or lower kernel.kptr_restrict", path);
	notes_add(reading->notes, NOTE_VERBOSE,
		  "%s lists %zu symbols of the kernel, and %zu modules", path,
		  kallsyms.kernel.entries.count, kallsyms.modules.count);
	for (char *const *operand = context; *operand; operand++) {
		for (const char *rest = *operand; text_next_item(&rest, ',', &name);)
			kernel_symbols_print(&reading->output.text, &kallsyms, strbuf_text(&name));
	}
	return NULL;
}

static struct error *run_kallsyms(const void *options, char *const *operands)
{
	if (!*operands)
		return error_new(ERR_USAGE, "a symbol's name is missing");
	return reading_run_several(options, search, operands);
}

const struct command kallsyms_command = {
	.name = "kallsyms",
	.summary = "Look up symbols of the running kernel",
	.operands = "SYMBOL...",
	.options = kallsyms_option_table,
	.defaults = &(const struct reading_options){ .no_pager = true },
	.size = sizeof(struct reading_options),
	.run = run_kallsyms,
};
