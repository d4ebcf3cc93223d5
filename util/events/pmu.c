#include "util/events/pmu.h"

#include "util/base/ranges.h"
#include "util/base/text.h"

#include <stdio.h>
#include <unistd.h>

#define DEVICES "%s/bus/event_source/devices/"

/* Intel's cpu_atom is there even when all its cores are switched off. */
static bool has_no_cpus(const char *folder)
{
	AUTO_STRBUF struct strbuf cpus = { 0 };

	return system_text(&cpus, "%s/cpus", folder) && !cpus.length;
}

glob_t pmus_with(const char *file)
{
	glob_t paths = system_glob(DEVICES "*/%s", sysfs_root(), file);
	size_t kept = 0;

	for (size_t i = 0; i < paths.gl_pathc; i++) {
		char *folder = paths.gl_pathv[i];
		char *name = folder + snprintf(NULL, 0, DEVICES, sysfs_root());

		name[strcspn(name, "/")] = '\0';
		if (has_no_cpus(folder))
			free(folder);
		else
			paths.gl_pathv[kept++] = folder;
	}
	paths.gl_pathc = kept;
	return paths;
}

glob_t pmus_of_hybrid_cores(void)
{
	glob_t paths = pmus_with("cpus");

	if (paths.gl_pathc > 1)
		return paths;
	globfree(&paths);
	return (glob_t){ 0 };
}

static void add_cpus(struct ranges *cpus, const char *folder, const char *file)
{
	AUTO_STRBUF struct strbuf list = { 0 };

	if (system_text(&list, "%s/%s", folder, file))
		error_free(ranges_parse(cpus, strbuf_text(&list), LIMIT_CPUS - 1));
}

bool pmus_miss_a_cpu(const glob_t *cores)
{
	CLEANUP(ranges_deinit) struct ranges online = { 0 }, served = { 0 };

	for (size_t i = 0; i < cores->gl_pathc; i++)
		add_cpus(&served, cores->gl_pathv[i], "cpus");
	add_cpus(&online, sysfs_root(), "devices/system/cpu/online");
	vector_for_each(range, &online.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++) {
			if (!ranges_contain(&served, cpu))
				return true;
		}
	}
	return false;
}

char *pmu_folder(const char *name)
{
	AUTO_FREE char *folder = xasprintf(DEVICES "%s", sysfs_root(), name);

	return pmu_has(folder, "type") ? TAKE(folder) : NULL;
}

uint32_t pmu_type(const char *folder)
{
	return (uint32_t)system_number(-1, "%s/type", folder);
}

bool pmu_has(const char *folder, const char *file)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, file);

	return !access(path, F_OK);
}

const char *pmu_cpu_list(const char *folder, struct arena *arena)
{
	AUTO_STRBUF struct strbuf list = { 0 };

	if (!system_text(&list, "%s/cpus", folder) && !system_text(&list, "%s/cpumask", folder))
		return NULL;
	return arena_strdup(arena, strbuf_text(&list));
}

static uint64_t *config_word(struct event_attr *attr, const char *name)
{
	static const char *const names[] = { "config", "config1", "config2", "config3", "config4" };
	uint64_t *const words[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3,
				    &attr->config4 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(name, names[i]))
			return words[i];
	}
	return NULL;
}

static struct error *unknown_term(const char *folder, const char *term)
{
	AUTO_GLOB glob_t formats = system_glob("%s/format/*", folder);
	AUTO_STRBUF struct strbuf known = { 0 };

	for (size_t i = 0; i < formats.gl_pathc; i++)
		strbuf_addf(&known, "%s, ", basename(formats.gl_pathv[i]));
	return error_new(ERR_USAGE, "%s has no term or event '%s'; its terms are %sconfig",
			 pmu_name(folder), term, strbuf_text(&known));
}

/* Deals the value's bits out over the ranges, lowest first. */
static struct error *spread(const struct ranges *bits, const char *term, uint64_t value,
			    uint64_t *word)
{
	unsigned width = 0;

	for (unsigned bit = 0; bit < 64; bit++) {
		if (ranges_contain(bits, bit))
			*word = (*word & ~BIT(bit)) | (value >> width++ & 1) << bit;
	}
	if (width < 64 && value >> width)
		return error_new(ERR_USAGE, "%s is at most %" PRIu64, term, BIT(width) - 1);
	return NULL;
}

struct error *pmu_set_term(const char *folder, const char *term, uint64_t value,
			   struct event_attr *attr)
{
	AUTO_STRBUF struct strbuf format = { 0 }, name = { 0 };
	CLEANUP(ranges_deinit) struct ranges bits = { 0 };
	uint64_t *word = config_word(attr, term);

	if (word) {
		*word = value;
		return NULL;
	}
	if (!system_text(&format, "%s/format/%s", folder, term))
		return unknown_term(folder, term);

	const char *rest = strbuf_text(&format);

	text_next_item(&rest, ':', &name);
	word = config_word(attr, strbuf_text(&name));
	if (!word || !rest)
		return error_new(ERR_UNSUPPORTED, "%s/format/%s: cannot understand '%s'", folder,
				 term, strbuf_text(&format));
	TRY(error_wrap(ranges_parse(&bits, rest, 63), "%s/format/%s", folder, term));
	return spread(&bits, term, value, word);
}

glob_t pmus_numbered(const char *name)
{
	const glob_t pmus = system_glob(DEVICES "%s_[0-9]*", sysfs_root(), name);

	return pmus.gl_pathc ? pmus : system_glob(DEVICES "uncore_%s_[0-9]*", sysfs_root(), name);
}

void pmu_event_unit(const char *folder, const char *event, struct request *request,
		    struct arena *arena)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	if (system_text(&text, "%s/events/%s.unit", folder, event))
		request->unit = arena_strdup(arena, strbuf_text(&text));
	if (system_text(&text, "%s/events/%s.scale", folder, event))
		request->scale = strtod(strbuf_text(&text), NULL);
}

bool pmu_event_terms(const char *folder, const char *event, struct strbuf *terms)
{
	return system_text(terms, "%s/events/%s", folder, event);
}
