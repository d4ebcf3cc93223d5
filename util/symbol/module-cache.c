#include "util/symbol/module-cache.h"

#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/paths.h"

#include <unistd.h>

struct uncached {
	const struct loaded_module *module;
	struct build_id id;
};

char *module_cache_path(const char *cache, const struct build_id *id)
{
	struct strbuf path = { 0 };

	strbuf_addf(&path, "%s/[modules]/", cache);
	build_id_add_text(id, &path);
	return strbuf_take(&path);
}

static struct error *store(const char *cache, const struct uncached *uncached,
			   const struct kallsyms *kallsyms)
{
	const struct loaded_module *module = uncached->module;
	const struct symtab *symbols = kallsyms_module(kallsyms, module->name);
	const struct build_id id = host_module_build_id(module->name);
	AUTO_FREE char *path = module_cache_path(cache, &uncached->id);
	AUTO_STRBUF struct strbuf text = { 0 };

	/* It may have been replaced while kallsyms was read. */
	if (!symbols || !build_id_equal(&id, &uncached->id) ||
	    !kallsyms_code_fits(symbols, module->start, module->size))
		return NULL;
	strbuf_addf(&text, "%016" PRIx64 " T " MODULE_CACHE_ANCHOR "\n", module->start);
	vector_for_each(entry, &symbols->entries) {
		if (entry->start - module->start < module->size)
			kallsyms_add_line(&text, entry, 0, module->name);
	}
	TRY(path_make_folders(path));
	return build_id_cache_write(path, text.bytes, text.length);
}

struct error *module_cache_add(const char *cache, const struct loaded_module *modules, size_t count)
{
	AUTO_VECTOR VECTOR(struct uncached) missing = { 0 };
	CLEANUP(kallsyms_deinit) struct kallsyms kallsyms = { 0 };
	CLEANUP(notes_destroy_cleanup) struct notes *ignored = notes_create();

	for (size_t i = 0; i < count; i++) {
		const struct build_id id = host_module_build_id(modules[i].name);
		AUTO_FREE char *path = module_cache_path(cache, &id);

		if (id.size && access(path, F_OK))
			vector_push(&missing, (struct uncached){ &modules[i], id });
	}
	if (missing.count)
		TRY(kallsyms_read(&kallsyms, HOST_KALLSYMS, ignored));
	vector_for_each(uncached, &missing)
		TRY(store(cache, uncached, &kallsyms));
	return NULL;
}
