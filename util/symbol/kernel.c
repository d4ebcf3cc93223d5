#include "util/symbol/kernel.h"

#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/symbol/binary.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"
#include "util/symbol/kallsyms-check.h"
#include "util/symbol/paths.h"
#include "util/symbol/search.h"

#include <unistd.h>

/* The recorded id; without one, the running kernel's if its release is the recorded one. */
static struct build_id expected_build_id(const struct dso *kernel)
{
	if (!kernel->build_id.size && host_has_release(kernel->contents->owner->os_release))
		return host_kernel_build_id();
	return kernel->build_id;
}

bool kernel_is_running(const struct dso *kernel)
{
	const struct build_id running = host_kernel_build_id();

	if (kernel->build_id.size && running.size)
		return build_id_equal(&kernel->build_id, &running);
	return host_has_release(kernel->contents->owner->os_release);
}

/* Reads a list into the kernel's own, which stays empty if there is nothing in it to use. */
static bool read_list(struct file_search *search, struct dso *kernel, const char *path)
{
	struct kallsyms *kallsyms = &kernel->contents->kallsyms;
	struct notes *notes = kernel->contents->held_notes;
	const bool is_option = path == search->dsos->options->kallsyms;
	struct error *error = is_option ? kallsyms_read_given(kallsyms, path, notes)
					: kallsyms_read(kallsyms, path, notes);

	if (!error && !kallsyms->hides_addresses &&
	    (kallsyms->kernel.entries.count || kallsyms->modules.count))
		return true;
	if (error && is_option)
		search_fail(search, DSO_DAMAGED, error);
	else if (error)
		search_unreadable(search, error);
	else if (kallsyms->hides_addresses)
		search_fail(
			search, DSO_RESTRICTED,
			error_new(
				ERR_OS,
				"%s: the addresses are hidden (run as root, or lower kernel.kptr_restrict and kernel.perf_event_paranoid)",
				path));
	else
		search_fail(search, DSO_DAMAGED,
			    error_new(ERR_CORRUPT, "%s: lists no kernel symbols", path));
	kallsyms_deinit(kallsyms);
	return false;
}

static bool try_kallsyms(struct file_search *search, struct dso *kernel, const char *path,
			 enum kallsyms_origin origin)
{
	struct dso_contents *contents = kernel->contents;

	if (!read_list(search, kernel, path))
		return false;

	const bool has_recorded_id = origin != KALLSYMS_GIVEN && kernel->build_id.size;
	const char *contradiction =
		has_recorded_id ? NULL
				: kallsyms_contradicts_map(&contents->kallsyms.kernel, kernel);

	if (contradiction) {
		kallsyms_deinit(&contents->kallsyms);
		return search_mismatch(search, "%s: does not match the recording: %s", path,
				       contradiction);
	}
	contents->text_path = xstrdup(path);
	contents->kallsyms_origin = origin;
	return true;
}

static bool try_cached_kallsyms(struct file_search *search, struct dso *kernel)
{
	const struct build_id id = expected_build_id(kernel);

	/* A copy may be from another boot, and without an anchor it cannot be moved. */
	if (!id.size || (!kernel->contents->page_offset && kernel_is_running(kernel)))
		return false;
	vector_for_each(cache, &search->dsos->caches) {
		AUTO_FREE char *path = build_id_path(*cache, &id, "/kallsyms");

		if (try_kallsyms(search, kernel, path, KALLSYMS_CACHED))
			return true;
	}
	return false;
}

/* The copy that `perf record --kcore` leaves in its directory. */
static bool try_kcore_folder(struct file_search *search, struct dso *kernel)
{
	const struct recording *recording = search->dsos->recording;

	if (!recording || !recording->path)
		return false;

	const bool is_part = text_equal(path_base(recording->path), "data");
	AUTO_FREE char *folder = is_part ? path_folder(recording->path) : xstrdup(recording->path);
	AUTO_FREE char *path = xasprintf("%s/kcore_dir/kallsyms", folder);

	return try_kallsyms(search, kernel, path, KALLSYMS_GIVEN);
}

/* Where the recorded build's own list is to be had, it is the best witness. */
static const char *contradiction_of_build(const struct dso *kernel)
{
	const struct dso_contents *contents = kernel->contents;
	const struct dsos *dsos = contents->owner;
	CLEANUP(kallsyms_deinit) struct kallsyms known = { 0 };
	CLEANUP(notes_destroy_cleanup) struct notes *ignored = notes_create();

	if (text_equal(dsos->options->kallsyms, HOST_KALLSYMS))
		return kernel_is_running(kernel) || !(kernel->build_id.size || dsos->os_release)
			       ? NULL
			       : "another kernel is running";
	if (!kernel->build_id.size)
		return NULL;

	AUTO_FREE char *cached =
		dsos->user_cache ? build_id_path(dsos->user_cache, &kernel->build_id, "/kallsyms")
				 : NULL;

	if (cached && !access(cached, R_OK))
		error_free(kallsyms_read(&known, cached, ignored));
	else if (kernel_is_running(kernel))
		error_free(kallsyms_read(&known, HOST_KALLSYMS, ignored));
	return kallsyms_contradicts_list(&contents->kallsyms.kernel, &known.kernel, kernel);
}

/* The user's word stands, even against the recording's. */
static bool use_kallsyms_option(struct file_search *search, struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;
	const char *path = search->dsos->options->kallsyms;

	if (!read_list(search, kernel, path))
		return false;

	const char *contradiction = kallsyms_contradicts_map(&contents->kallsyms.kernel, kernel)
					    ?: contradiction_of_build(kernel);

	if (contradiction)
		notes_add(contents->held_notes, NOTE_WARNING,
			  "%s: does not match the recording: %s; kernel names are probably wrong",
			  path, contradiction);
	contents->text_path = xstrdup(path);
	contents->kallsyms_origin = KALLSYMS_GIVEN;
	return true;
}

/* The caller holds the kernel's lock. */
static bool find_kallsyms(struct file_search *search, struct dso *kernel)
{
	const struct dsos *dsos = search->dsos;
	AUTO_FREE char *in_symfs = xasprintf("%s/" KERNEL_NAME, dsos->root);

	if (kernel->contents->has_sought_kallsyms)
		return kernel->contents->text_path;
	kernel->contents->has_sought_kallsyms = true;
	if (dsos->options->kallsyms)
		return use_kallsyms_option(search, kernel);
	return try_kcore_folder(search, kernel) ||
	       (*dsos->root && try_kallsyms(search, kernel, in_symfs, KALLSYMS_GIVEN)) ||
	       try_cached_kallsyms(search, kernel) ||
	       (kernel_is_running(kernel) &&
		try_kallsyms(search, kernel, HOST_KALLSYMS, KALLSYMS_RUNNING));
}

static bool find_vmlinux(struct file_search *search, const struct dso *kernel)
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
static bool undo_kaslr(struct file_search *search, struct dso *kernel, const struct symtab *table,
		       const char *path)
{
	struct dso_contents *contents = kernel->contents;

	if (!kallsyms_slide(table, kernel, &contents->bias))
		return search_mismatch(search, "%s: lacks %s, which places the kernel", path,
				       contents->anchor);
	contents->table = table;
	contents->state = DSO_NAMED;
	return true;
}

static bool use_vmlinux(struct file_search *search, struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;

	binary_read_symbols(kernel);
	if (undo_kaslr(search, kernel, &contents->own_table, contents->binary.path))
		return true;
	contents->table = NULL;
	elf_file_close(&contents->binary);
	return false;
}

static bool use_named_vmlinux(struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;
	AUTO_SEARCH struct file_search search =
		search_for(kernel, &kernel->build_id, &contents->binary);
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
	AUTO_SEARCH struct file_search images =
		search_for(kernel, &kernel->build_id, &contents->binary);
	AUTO_SEARCH struct file_search lists = images;
	const bool uses_images = !options->vmlinux || *options->vmlinux; /* --ignore-vmlinux */

	if (uses_images && options->vmlinux && use_named_vmlinux(kernel))
		return;
	if (uses_images && !options->kallsyms && find_vmlinux(&images, kernel) &&
	    use_vmlinux(&images, kernel))
		return;
	if (find_kallsyms(&lists, kernel) &&
	    undo_kaslr(&lists, kernel, &contents->kallsyms.kernel, contents->text_path))
		return;
	if (uses_images && search_servers(&images, DOWNLOAD_DEBUG_INFO, kernel) &&
	    use_vmlinux(&images, kernel))
		return;
	search_mismatch(&lists, "%s", why_not_found(kernel));
	search_report(&lists, kernel);
}

void kernel_seek_kallsyms(struct dso *kernel)
{
	AUTO_SEARCH struct file_search search = search_for(kernel, &kernel->build_id, NULL);

	dso_load(kernel);
	pthread_mutex_lock(&kernel->contents->lock);
	find_kallsyms(&search, kernel);
	pthread_mutex_unlock(&kernel->contents->lock);
}

const struct kallsyms *kernel_running_kallsyms(struct dso *kernel)
{
	struct dso_contents *contents = kernel->contents;

	if (contents->kallsyms_origin == KALLSYMS_RUNNING)
		return &contents->kallsyms;
	pthread_mutex_lock(&contents->lock);
	if (!contents->has_read_running_kallsyms)
		error_free(kallsyms_read(&contents->running_kallsyms, HOST_KALLSYMS,
					 contents->held_notes));
	contents->has_read_running_kallsyms = true;
	pthread_mutex_unlock(&contents->lock);
	return &contents->running_kallsyms;
}
