#include "util/symbol/module.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/data/recording.h"
#include "util/symbol/binary.h"
#include "util/symbol/host.h"
#include "util/symbol/kallsyms-check.h"
#include "util/symbol/kernel.h"
#include "util/symbol/module-cache.h"
#include "util/symbol/module-file.h"
#include "util/symbol/process.h"

#include <fcntl.h>
#include <sys/stat.h>

/* How long a recorder may take to start, or to fill the cache after its last write. */
#define RECORDER_SLACK NS_PER_S

/* `start` is where the list has the module. */
static bool use_list(struct dso *module, const struct symtab *list, uint64_t start)
{
	struct dso_contents *contents = module->contents;

	if (!list || !kallsyms_code_fits(list, start, contents->length))
		return false;
	contents->bias = -start;
	contents->table = list;
	contents->state = DSO_NAMED;
	return true;
}

static bool may_be_same_boot(const struct dso *module, const struct kallsyms *kallsyms)
{
	uint64_t slide;

	kallsyms_slide(&kallsyms->kernel, module->contents->kernel, &slide);
	return !slide;
}

/*
 * kallsyms may be from another boot, which put the module elsewhere. Its code starts on a page of
 * its own, so a first function at the start of a page shows where it was then.
 */
static bool use_list_of_any_boot(struct dso *module, const struct kallsyms *kallsyms)
{
	const struct symtab *list = kallsyms_module(kallsyms, module->short_name);
	const struct symtab_entry *first = list ? kallsyms_first_code(list) : NULL;
	const bool starts_page = first && first->start % KERNEL_PAGE_SIZE == 0;

	return ((!starts_page || may_be_same_boot(module, kallsyms)) &&
		use_list(module, list, module->contents->start)) ||
	       (starts_page && use_list(module, list, first->start));
}

static bool try_given_kallsyms(struct file_search *search, struct dso *module)
{
	const struct dso_contents *kernel = module->contents->kernel->contents;

	if (kernel->kallsyms_origin != KALLSYMS_GIVEN ||
	    !kallsyms_module(&kernel->kallsyms, module->short_name))
		return false;
	return use_list_of_any_boot(module, &kernel->kallsyms) ||
	       search_mismatch(search,
			       "%s: does not match the recording: its %s has another size or place",
			       kernel->text_path, module->short_name);
}

static bool try_module_cache(struct file_search *search, struct dso *module)
{
	struct kallsyms *own = &module->contents->kallsyms;

	if (!module->build_id.size)
		return false;
	vector_for_each(cache, &search->dsos->caches) {
		AUTO_FREE char *path = module_cache_path(*cache, &module->build_id);
		struct error *error = kallsyms_read(own, path, module->contents->held_notes);
		const struct symtab_entry *anchor =
			symtab_find_name(&own->kernel, MODULE_CACHE_ANCHOR);

		if (error)
			search_unreadable(search, error);
		if (anchor &&
		    use_list(module, kallsyms_module(own, module->short_name), anchor->start))
			return true;
		kallsyms_deinit(own);
	}
	return false;
}

/* Without build ids to compare, the module must still be where it was. */
static bool try_running_kernel(struct file_search *search, struct dso *module)
{
	struct dso *kernel = module->contents->kernel;

	if (!kernel_is_running(kernel))
		return false;

	const struct build_id loaded = host_module_build_id(module->short_name);
	const bool has_ids = loaded.size && module->build_id.size;

	if (has_ids && !build_id_equal(&loaded, &module->build_id))
		return search_mismatch(search, "another build of %s is loaded now",
				       module->short_name);

	const struct kallsyms *running = kernel_running_kallsyms(kernel);

	if (has_ids)
		return use_list_of_any_boot(module, running);
	return may_be_same_boot(module, running) &&
	       use_list(module, kallsyms_module(running, module->short_name),
			module->contents->start);
}

static bool was_written_during(const char *path, const struct recording *recording)
{
	if (!recording || !recording->path)
		return false;

	AUTO_CLOSE int fd = open(recording->path, O_PATH | O_CLOEXEC);
	struct stat file, copy;

	if (fstat(fd, &file) || stat(path, &copy))
		return false;

	const struct features *features = &recording->features;
	const uint64_t written = timespec_to_ns(copy.st_mtim), ended = timespec_to_ns(file.st_mtim);
	const uint64_t born = file_birth(fd);
	const uint64_t span =
		recording->is_pipe ? 0 : features->last_sample_time - features->first_sample_time;
	/* A file that was moved here with its time of change is younger than that. */
	const uint64_t began = born && born <= ended ? born : ended - span - RECORDER_SLACK;

	return began <= written && written <= ended + RECORDER_SLACK;
}

/* The kernel's cached kallsyms has the modules of the day when it was first saved. */
static bool try_cached_kallsyms(struct file_search *search, struct dso *module)
{
	const struct dso_contents *kernel = module->contents->kernel->contents;

	if (kernel->kallsyms_origin != KALLSYMS_CACHED ||
	    !kallsyms_module(&kernel->kallsyms, module->short_name))
		return false;
	if (was_written_during(kernel->text_path, search->dsos->recording))
		return use_list_of_any_boot(module, &kernel->kallsyms);
	return search_mismatch(
		search,
		"%s: was saved at another time, so its %s may be another build (--kallsyms with this file insists)",
		kernel->text_path, module->short_name);
}

void module_load(struct dso *module)
{
	struct dso_contents *contents = module->contents;
	AUTO_SEARCH struct file_search search =
		search_for(module, &module->build_id, &contents->binary);
	struct dso *kernel = contents->kernel;

	if (kernel)
		kernel_seek_kallsyms(kernel);
	if ((kernel && try_given_kallsyms(&search, module)) || try_module_cache(&search, module) ||
	    (kernel && try_running_kernel(&search, module)) ||
	    (kernel && try_cached_kallsyms(&search, module)))
		return;
	if (module_file_find(&search, module))
		binary_read_symbols(module);
	else
		search_report(&search, module);
}
