#include "ui/top/saving.h"

#include "ui/export/writers.h"
#include "ui/report/text.h"
#include "util/base/whole-file.h"
#include "util/report/flames.h"

#include <sys/stat.h>

#define NARROWEST_BOX_PERCENT 0.01

static char *first_free_name(void)
{
	for (unsigned number = 0;; number++) {
		AUTO_FREE char *text = xasprintf("perf.hist.%u", number);
		AUTO_FREE char *picture = xasprintf("%s.svg", text);
		struct stat status;

		if (lstat(text, &status) && lstat(picture, &status))
			return TAKE(text);
	}
}

/* The files stay private, since they may hold kernel addresses and other users' names. */
static struct error *save_text(const char *path, const struct report *report, const char *comment)
{
	AUTO_WHOLE_FILE struct whole_file file = WHOLE_FILE_INIT;
	struct output output;

	TRY(whole_file_open(&file, path));
	output_init_fd(&output, file.fd, path);
	strbuf_addf(&output.text, "# %s\n#\n", comment);
	report_show_text(&output, report, false);
	TRY(output_finish(&output));
	return whole_file_commit(&file);
}

static struct error *save_flames(const char *path, const struct report *report,
				 const struct report_table *table)
{
	AUTO_WHOLE_FILE struct whole_file file = WHOLE_FILE_INIT;
	CLEANUP(flames_deinit)
	struct flames flames = { .unit = table->metric->is_time ? NULL : table->metric->name };
	struct output output;

	TRY(report_fill_flames(report, table, &flames.graph));
	strbuf_add_text(&flames.title, "perfscope top");
	strbuf_add_text(&flames.subtitle, table->metric->name);
	TRY(whole_file_open(&file, path));
	output_init_fd(&output, file.fd, path);
	export_svg(&flames, NARROWEST_BOX_PERCENT, &output);
	TRY(output_finish(&output));
	return whole_file_commit(&file);
}

struct error *top_save(const struct report *report, const struct report_table *table,
		       const char *comment, struct strbuf *names)
{
	AUTO_FREE char *text = first_free_name();
	AUTO_FREE char *picture = xasprintf("%s.svg", text);

	TRY(save_text(text, report, comment));
	strbuf_add_text(names, text);
	if (!table->has_stacks)
		return NULL;
	strbuf_addf(names, " and %s", picture);
	return save_flames(picture, report, table);
}
