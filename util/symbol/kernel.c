#include "util/symbol/kernel.h"

#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"
#include "util/symbol/search.h"

/* The recorded id; without one, the running kernel's if its release is the recorded one. */
static struct build_id expected_build_id(const struct dso *kernel)
{
	if (!kernel->build_id.size && host_has_release(kernel->contents->owner->os_release))
		return host_kernel_build_id();
	return kernel->build_id;
}

static bool is_running(const struct dso *kernel)
{
	const struct build_id running = host_kernel_build_id();

	if (kernel->build_id.size && running.size)
		return build_id_equal(&kernel->build_id, &running);
	return host_has_release(kernel->contents->owner->os_release);
}

static bool try_kallsyms(struct search *search, struct dso *kernel, const char *path)
{
	struct dso_contents *contents = kernel->contents;
	struct error *error = kallsyms_read(&contents->kallsyms, path, contents->held_notes);

	if (!error && contents->kallsyms.kernel.entries.count) {
		contents->text_path = xstrdup(path);
		return true;
	}
	if (error && path == search->dsos->options->kallsyms)
		search_fail(search, DSO_DAMAGED, error);
	else if (error)
		search_fail(search, search_failure_of(error), error);
	else if (contents->kallsyms.hides_addresses)
		search_fail(
			search, DSO_RESTRICTED,
			error_new(
				ERR_OS,
				"%s: the addresses are hidden (run as root, or lower kernel.kptr_restrict and kernel.perf_event_paranoid)",
				path));
	else
		search_fail(search, DSO_DAMAGED,
			    error_new(ERR_CORRUPT, "%s: lists no kernel symbols", path));
	kallsyms_deinit(&contents->kallsyms);
	return false;
}

static bool try_cached_kallsyms(struct search *search, struct dso *kernel)
{
	const struct build_id id = expected_build_id(kernel);

	/* A copy may be from another boot, and without an anchor it cannot be moved. */
	if (!id.size || (!kernel->contents->page_offset && is_running(kernel)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(search->dsos->caches); i++) {
		const char *cache = search->dsos->caches[i];
		AUTO_FREE char *path = cache ? build_id_path(cache, &id, "/kallsyms") : NULL;

		if (path && try_kallsyms(search, kernel, path))
			return true;
	}
	return false;
}

/* The caller holds the kernel's lock. */
static bool find_kallsyms(struct search *search, struct dso *kernel)
{
	const struct dsos *dsos = search->dsos;
	AUTO_FREE char *in_symfs = xasprintf("%s/" KERNEL_NAME, dsos->root);

	if (kernel->contents->has_sought_kallsyms)
		return kernel->contents->text_path;
	kernel->contents->has_sought_kallsyms = true;
	if (dsos->options->kallsyms)
		return try_kallsyms(search, kernel, dsos->options->kallsyms);
	return (*dsos->root && try_kallsyms(search, kernel, in_symfs)) ||
	       try_cached_kallsyms(search, kernel) ||
	       (is_running(kernel) && try_kallsyms(search, kernel, HOST_KALLSYMS));
}

static bool find_vmlinux(struct search *search, const struct dso *kernel)
{
	static const struct {
		const char *before, *after; /* the release */
	} places[] = {
		{ "/boot/vmlinux-", "" },
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	const struct dsos *dsos = search->dsos;

	if (!*dsos->root)
		search->wanted = expected_build_id(kernel);
	if (!search->wanted.size && !*dsos->root)
		return false;
	for (size_t i = 0; dsos->os_release && i < ARRAY_SIZE(places); i++) {
		if (search_try(search, "%s%s%s%s", dsos->root, places[i].before, dsos->os_release,
			       places[i].after))
			return true;
	}
	return (*dsos->root && search_try(search, "%s" SYMFS_VMLINUX, dsos->root)) ||
	       search_debug_folder(search) || search_caches(search, "elf");
}

/* The recording says where one symbol was, and all the others moved with it. */
static bool undo_kaslr(struct search *search, struct dso_contents *contents,
		       const struct symtab *table, const char *path)
{
	const bool is_anchored = contents->page_offset && *contents->anchor;
	const struct symtab_entry *anchor =
		is_anchored ? symtab_find_name(table, contents->anchor) : NULL;

	if (is_anchored && !anchor) {
		search_fail(search, DSO_MISMATCHED,
			    error_new(ERR_UNSUPPORTED, "%s: lacks %s, which places the kernel",
				      path, contents->anchor));
		return false;
	}
	contents->bias = anchor ? contents->page_offset - anchor->start : 0;
	contents->table = table;
	contents->state = DSO_NAMED;
	return true;
}

static bool use_vmlinux(struct search *search, struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;

	binary_read_symbols(kernel);
	if (undo_kaslr(search, contents, &contents->own_table, contents->binary.path))
		return true;
	contents->table = NULL;
	elf_file_close(&contents->binary);
	return false;
}

static bool use_named_vmlinux(struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;
	AUTO_SEARCH struct search search = search_for(kernel, &kernel->build_id, &contents->binary);
	const char *path = search.dsos->options->vmlinux;

	if (((*search.dsos->root && search_try(&search, "%s/%s", search.dsos->root, path)) ||
	     search_try(&search, "%s", path)) &&
	    use_vmlinux(&search, kernel))
		return true;
	notes_add_error(
		contents->held_notes,
		error_wrap(TAKE(search.reason) ?: error_new(ERR_OS, "%s: no such file", path),
			   "ignoring --vmlinux"));
	return false;
}

/* Different kernels share their address and even their size, so those cannot stand in for an id. */
static const char *why_not_found(const struct dso *kernel)
{
	if (!kernel->build_id.size && !kernel->contents->owner->os_release)
		return "the recording does not say which kernel it is of (if it is the running one, give --kallsyms " HOST_KALLSYMS
		       ")";
	return "the recorded kernel is neither running nor in the build-id cache (give --kallsyms or --vmlinux)";
}

void kernel_load(struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;
	const struct symbol_options *options = contents->owner->options;
	AUTO_SEARCH struct search images = search_for(kernel, &kernel->build_id, &contents->binary);
	AUTO_SEARCH struct search lists = images;

	if (options->vmlinux && use_named_vmlinux(kernel))
		return;
	if (!options->kallsyms && find_vmlinux(&images, kernel) && use_vmlinux(&images, kernel))
		return;
	if (find_kallsyms(&lists, kernel) &&
	    undo_kaslr(&lists, contents, &contents->kallsyms.kernel, contents->text_path))
		return;
	if (search_servers(&images, DOWNLOAD_DEBUG_INFO, kernel) && use_vmlinux(&images, kernel))
		return;
	search_fail(&lists, DSO_MISMATCHED,
		    error_new(ERR_UNSUPPORTED, "%s", why_not_found(kernel)));
	search_report(&lists, kernel);
}

/* The module's lines in its kernel's kallsyms, or NULL. */
static const struct symtab *listed_symbols(const struct dso *module)
{
	struct dso *kernel = module->contents->kernel;

	if (!kernel)
		return NULL;

	AUTO_SEARCH struct search search = search_for(kernel, &kernel->build_id, NULL);

	dso_load(kernel);
	pthread_mutex_lock(&kernel->contents->lock);
	find_kallsyms(&search, kernel);
	pthread_mutex_unlock(&kernel->contents->lock);
	return kallsyms_module(&kernel->contents->kallsyms, module->short_name);
}

/*
 * kallsyms may be from another boot, which put the module elsewhere. Its code starts on a page of
 * its own, so a first function at the start of a page shows where it was then.
 */
static bool place_module(struct dso_contents *contents, const struct symtab *listed)
{
	const bool may_be_same_boot = !contents->kernel->contents->bias;

	vector_for_each(first, &listed->entries) {
		const bool starts_page = first->start % KERNEL_PAGE_SIZE == 0;

		if (!kallsyms_is_code(first))
			continue;
		if (first->start - contents->start < contents->length &&
		    (may_be_same_boot || !starts_page))
			contents->bias = -contents->start;
		else if (starts_page)
			contents->bias = -first->start;
		else
			return false;
		contents->table = listed;
		contents->state = DSO_NAMED;
		return true;
	}
	return false;
}

void kernel_load_module(struct dso *module)
{
	struct dso_contents *contents = module->contents;
	AUTO_SEARCH struct search search = search_for(module, &module->build_id, &contents->binary);
	const struct symtab *listed = listed_symbols(module);

	if (listed && place_module(contents, listed))
		return;
	if ((*module->path == '/' &&
	     search_try(&search, "%s%s", search.dsos->root, module->path)) ||
	    search_caches(&search, "elf"))
		binary_read_symbols(module);
	else
		search_report(&search, module);
}
