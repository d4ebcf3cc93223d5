#include "util/symbol/own-id.h"

#include "util/symbol/content-id.h"
#include "util/symbol/contents.h"
#include "util/symbol/host.h"
#include "util/symbol/kernel.h"

static bool is_running(struct dso *kernel)
{
	if (!kernel || !kernel_is_running(kernel))
		return false;

	/* These lists were sought by the running kernel's id, and fit the recorded map. */
	const enum kallsyms_origin origin = dso_use(kernel)->kallsyms_origin;

	return origin == KALLSYMS_RUNNING || origin == KALLSYMS_CACHED;
}

/* What is loaded comes first, since its file may have been replaced. */
static struct build_id module_build_id(struct dso *dso)
{
	const struct build_id loaded =
		is_running(dso->contents->kernel) && dso_state(dso) == DSO_NAMED
			? host_module_build_id(dso->short_name)
			: (struct build_id){ 0 };

	return loaded.size || !dso_elf(dso) ? loaded : dso_use(dso)->binary.build_id;
}

struct build_id dso_own_build_id(struct dso *dso)
{
	const struct build_id none = { 0 };

	if (dso->contents->part.size || build_id_is_made(&dso->build_id))
		return none;
	if (dso->build_id.size)
		return dso->build_id;
	switch (dso->kind) {
	case DSO_USER:
	case DSO_VDSO:
		return dso_use(dso)->binary.build_id;
	case DSO_KERNEL:
		if (dso_elf(dso))
			return dso_use(dso)->binary.build_id;
		return is_running(dso) ? host_kernel_build_id() : none;
	case DSO_MODULE:
		return module_build_id(dso);
	default:
		return none;
	}
}
