#include "util/symbol/own-id.h"

#include "util/symbol/content-id.h"
#include "util/symbol/contents.h"
#include "util/symbol/host.h"

static bool is_running(struct dso *kernel)
{
	return kernel && dso_use(kernel)->kallsyms_origin == KALLSYMS_RUNNING;
}

struct build_id dso_own_build_id(struct dso *dso)
{
	const struct build_id none = { 0 };
	const struct dsos *dsos = dso->contents->owner;

	if (dso->contents->part.size || build_id_is_made(&dso->build_id))
		return none;
	if (dso->build_id.size)
		return dso->build_id;
	switch (dso->kind) {
	case DSO_USER:
	case DSO_VDSO:
		return dso_use(dso)->binary.build_id;
	case DSO_KERNEL:
		if (dsos->options->vmlinux)
			return dso_use(dso)->binary.build_id;
		return is_running(dso) ? host_kernel_build_id() : none;
	case DSO_MODULE:
		return is_running(dso->contents->kernel) && dso_state(dso) == DSO_NAMED
			       ? host_module_build_id(dso->short_name)
			       : none;
	default:
		return none;
	}
}
