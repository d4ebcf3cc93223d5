#include "util/record/kernel-maps.h"

#include "util/base/text.h"
#include "util/events/system.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"

#include <stdio.h>

struct kernel_extent {
	const char *start_symbol; /* NULL if none was found */
	uint64_t start, end;
};

/* Whether a line of kallsyms gives this symbol of the kernel proper. */
static bool line_names(const char *line, size_t length, const char *ending)
{
	const size_t size = strlen(ending);

	return length > size && !memcmp(line + length - size, ending, size);
}

static struct kernel_extent read_extent(const char *path, bool start_is_enough)
{
	struct kernel_extent extent = { 0 };
	AUTO_FREE char *line = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;

	if (!file)
		return extent;
	for (ssize_t got; (got = getline(&line, &capacity, file)) > 0;) {
		const size_t length = (size_t)got;

		if (!extent.start_symbol) {
			extent.start_symbol = line_names(line, length, " _text\n")    ? "_text"
					      : line_names(line, length, " _stext\n") ? "_stext"
										      : NULL;
			extent.start = strtoull(line, NULL, 16);
		} else if (start_is_enough || !extent.start) {
			break;
		} else if (line_names(line, length, " _etext\n") ||
			   line_names(line, length, " _end\n")) {
			extent.end = strtoull(line, NULL, 16);
		}
	}
	fclose(file);
	return extent;
}

/* The kernel takes far longer to list its symbols than a copy takes to read. */
static struct kernel_extent find_extent(const char *listing)
{
	const struct kernel_extent copied =
		listing ? read_extent(listing, false) : (struct kernel_extent){ 0 };
	struct kernel_extent extent = read_extent(HOST_KALLSYMS, copied.end != 0);

	if (copied.end)
		extent.end = extent.start + (copied.end - copied.start);
	return extent;
}

static void synthesize_modules(const struct synthesis *synthesis, const char *cache,
			       struct notes *notes)
{
	CLEANUP(loaded_modules_deinit) struct loaded_modules modules = { 0 };
	AUTO_STRBUF struct strbuf text = { 0 };

	system_text(&text, "/proc/modules");
	loaded_modules_parse(&modules, strbuf_text(&text));
	vector_for_each(module, &modules.list)
		synthesize_kernel_map(synthesis, module->name, module->start, module->size, 0);
	if (cache)
		notes_add_error(notes, error_wrap(module_cache_add(cache, modules.list.items,
								   modules.list.count),
						  "the build-id cache lacks the modules' symbols"));
}

/* Returns the path of the cached copy, which may be from any boot, or NULL. */
static char *cache_kallsyms(const char *cache, struct notes *notes)
{
	struct build_id id = { 0 };

	notes_add_error(notes, error_wrap(build_id_cache_add_kallsyms(cache, &id),
					  "the build-id cache lacks the kernel's symbols"));
	return id.size ? build_id_path(cache, &id, "/kallsyms") : NULL;
}

void synthesize_kernel(const struct synthesis *synthesis, const char *cache, struct notes *notes)
{
	AUTO_FREE char *listing = cache ? cache_kallsyms(cache, notes) : NULL;
	const struct kernel_extent kernel = find_extent(listing);

	if (!kernel.start_symbol || !kernel.start) {
		notes_add(notes, NOTE_WARNING,
			  "kernel addresses are hidden, so kernel samples will have no symbols; "
			  "run as root, or run 'sudo sysctl kernel.kptr_restrict=0'");
		return;
	}

	AUTO_FREE char *name = xasprintf(KERNEL_NAME "%s", kernel.start_symbol);
	const uint64_t end = kernel.end ? kernel.end : UINT64_MAX;

	synthesize_kernel_map(synthesis, name, kernel.start, end - kernel.start, kernel.start);
	synthesize_modules(synthesis, cache, notes);
}

static int compare_modules(const void *a, const void *b)
{
	return COMPARE(((const struct loaded_module *)a)->start,
		       ((const struct loaded_module *)b)->start);
}

void loaded_modules_parse(struct loaded_modules *modules, const char *text)
{
	AUTO_STRBUF struct strbuf buffer = { 0 };

	/* "name size users dependants state address" */
	while (text_next_item(&text, '\n', &buffer)) {
		const char *line = strbuf_text(&buffer), *size = strchr(line, ' ');
		const char *address = strstr(line, " 0x");
		const uint64_t start = address ? strtoull(address, NULL, 16) : 0;

		if (size && start)
			vector_push(&modules->list,
				    (struct loaded_module){
					    xasprintf("[%.*s]", (int)(size - line), line), start,
					    strtoull(size, NULL, 10) });
	}
	vector_sort(&modules->list, compare_modules);
	vector_for_each(module, &modules->list) {
		/* The size includes data that lies elsewhere, and so may reach the next module. */
		if (module != vector_last(&modules->list))
			module->size = MIN(module->size, module[1].start - module->start);
	}
}

void loaded_modules_deinit(struct loaded_modules *modules)
{
	vector_for_each(module, &modules->list)
		free(module->name);
	vector_deinit(&modules->list);
}

struct error *loaded_modules_read_with_kernel(struct loaded_modules *modules)
{
	const struct kernel_extent kernel = find_extent(NULL);
	CLEANUP(loaded_modules_deinit) struct loaded_modules others = { 0 };
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!kernel.start_symbol || !kernel.start || kernel.end <= kernel.start)
		return error_new(
			ERR_UNSUPPORTED,
			"kernel addresses are hidden; run as root, or run 'sudo sysctl kernel.kptr_restrict=0'");
	vector_push(&modules->list, (struct loaded_module){ xstrdup(KERNEL_NAME), kernel.start,
							    kernel.end - kernel.start });
	system_text(&text, "/proc/modules");
	loaded_modules_parse(&others, strbuf_text(&text));
	vector_for_each(module, &others.list)
		vector_push(&modules->list, (struct loaded_module){ TAKE(module->name),
								    module->start, module->size });
	return NULL;
}
