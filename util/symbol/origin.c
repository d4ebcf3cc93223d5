#include "util/symbol/origin.h"

#include "util/base/text.h"
#include "util/symbol/contents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fnmatch.h>
#include <stdio.h>

static bool name_matches(const char *name, const char *pattern)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

enum origin runtime_of_path(const char *path)
{
	static const char *const patterns[ORIGIN_COUNT] = {
		[ORIGIN_JVM] = "libjvm.so",
		[ORIGIN_NODE] = "@(node|nodejs|libnode.so*)",
		[ORIGIN_CPYTHON] = "@(python|python[23]|?(lib)python[23].[0-9]*)",
		[ORIGIN_PERL] = "@(perl|perl5.*|libperl.so*)",
		[ORIGIN_RUBY] = "@(ruby|ruby[0-9].[0-9]|libruby[-.0-9]*)",
		[ORIGIN_PHP] = "@(php|php-fpm|php-cgi|libphp)?([0-9.]*)",
		[ORIGIN_LUA] = "?(lib)lua?(jit)?([-.0-9]*)",
	};

	for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
		if (patterns[origin] && name_matches(basename(path), patterns[origin]))
			return origin;
	}
	return ORIGIN_OTHER;
}

bool dso_is_of_distribution(const struct dso *dso)
{
	return name_matches(dso->name, "?(/usr)/@(bin|sbin|lib|lib32|lib64|libexec)/*");
}

/* Not by a pattern, since it is asked for every stack. */
bool dso_starts_threads(const struct dso *dso)
{
	static const char *const stems[] = { "libc",   "libpthread", "libstdc++",
					     "libc++", "libgomp",    "ld" };
	const size_t length = dso ? strcspn(dso->short_name, "-.") : 0;

	for (size_t i = 0; length && dso->short_name[length] && i < ARRAY_SIZE(stems); i++) {
		if (!strncmp(dso->short_name, stems[i], length) && !stems[i][length])
			return true;
	}
	return false;
}

static bool was_built_by_rustc(const struct elf_file *file)
{
	static const char compiler[] = "rustc version";
	struct elf_section section;
	const Elf_Data *data = elf_file_find_section(file, ".comment", &section)
				       ? elf_rawdata(section.handle, NULL)
				       : NULL;

	return data && data->d_buf && memmem(data->d_buf, data->d_size, compiler, strlen(compiler));
}

static enum origin find_origin(struct dso *dso)
{
	const enum origin runtime = runtime_of_path(dso->name);
	const struct elf_file file = { .elf = dso_elf(dso) };

	if (origin_is_runtime(runtime))
		return runtime;
	if (file.elf && elf_file_has_section(&file, ".PyRuntime"))
		return ORIGIN_CPYTHON;
	if (file.elf && elf_file_has_section(&file, ".go.buildinfo"))
		return ORIGIN_GO;
	if (dso_is_of_distribution(dso))
		return ORIGIN_DISTRIBUTION;
	return file.elf && was_built_by_rustc(&file) ? ORIGIN_RUST : ORIGIN_OTHER;
}

enum origin origin_of(struct dso *dso)
{
	if (!dso || dso->kind != DSO_USER)
		return ORIGIN_OTHER;
	if (!dso->contents->has_origin) {
		dso->contents->origin = find_origin(dso);
		dso->contents->has_origin = true;
	}
	return dso->contents->origin;
}

unsigned python_version_of(const char *path)
{
	const char *name = strstr(basename(path), "python");
	char major[2], minor[3];
	uint64_t high, low;

	if (!name || sscanf(name, "python%1[23].%2[0-9]", major, minor) != 2 ||
	    !text_to_u64(major, 10, &high) || !text_to_u64(minor, 10, &low))
		return 0;
	return (unsigned)(100 * high + low);
}

bool dso_was_built_with(struct dso *dso, const char *flag)
{
	Dwarf *dwarf = dso->kind == DSO_USER ? dso_dwarf(dso) : NULL;
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	bool found = false;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL)) {
		Dwarf_Attribute attribute;
		const char *producer =
			dwarf_formstring(dwarf_attr(&root, DW_AT_producer, &attribute));

		if (producer && !strstr(producer, flag))
			return false;
		found |= producer != NULL;
	}
	return found;
}
