#include "ui/cli/features.h"

#include "ui/cli/alias.h"
#include "ui/cli/help.h"

#include <strings.h>

/* The build has no optional libraries, so none of this depends on it. */
static const struct build_feature features[] = {
	{ "aio", "HAVE_AIO_SUPPORT", false },
	{ "bpf", "HAVE_LIBBPF_SUPPORT", false },
	{ "bpf_skeletons", "HAVE_BPF_SKEL", false },
	{ "debuginfod", "HAVE_DEBUGINFOD_SUPPORT", true },
	{ "dwarf", "HAVE_LIBDW_SUPPORT", true },
	{ "dwarf_getlocations", "HAVE_LIBDW_SUPPORT", true },
	{ "dwarf-unwind", "HAVE_DWARF_UNWIND_SUPPORT", true },
	{ "libbfd", "HAVE_LIBBFD_SUPPORT", false },
	{ "babeltrace2-ctf-writer", "HAVE_BABELTRACE2_CTF_WRITER_SUPPORT", false },
	{ "libbpf-strings", "HAVE_LIBBPF_STRINGS_SUPPORT", false },
	{ "libcapstone", "HAVE_LIBCAPSTONE_SUPPORT", true },
	{ "libdw-dwarf-unwind", "HAVE_LIBDW_SUPPORT", true },
	{ "libelf", "HAVE_LIBELF_SUPPORT", true },
	{ "libLLVM", "HAVE_LIBLLVM_SUPPORT", false },
	{ "libnuma", "HAVE_LIBNUMA_SUPPORT", false },
	{ "libopencsd", "HAVE_CSTRACE_SUPPORT", false },
	{ "libperl", "HAVE_LIBPERL_SUPPORT", false },
	{ "libpfm4", "HAVE_LIBPFM", false },
	{ "libpython", "HAVE_LIBPYTHON_SUPPORT", false },
	{ "libslang", "HAVE_SLANG_SUPPORT", false },
	{ "libtraceevent", "HAVE_LIBTRACEEVENT", true },
	{ "libunwind", "HAVE_LIBUNWIND_SUPPORT", true },
	{ "lzma", "HAVE_LZMA_SUPPORT", true },
	{ "numa_num_possible_cpus", "HAVE_LIBNUMA_SUPPORT", false },
	{ "zlib", "HAVE_ZLIB_SUPPORT", true },
	{ "zstd", "HAVE_ZSTD_SUPPORT", true },
	{ "rust", "HAVE_RUST_SUPPORT", false },
};

void version_add_line(struct strbuf *out)
{
	strbuf_add_text(out, runs_as_perf() ? "perf version " FOLLOWED_PERF_VERSION ".perfscope-"
					    : "perfscope version ");
	strbuf_add_text(out, PERFSCOPE_VERSION "\n");
}

const struct build_feature *build_feature_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (!strcasecmp(name, features[i].name) || !strcasecmp(name, features[i].macro))
			return &features[i];
	}
	return NULL;
}

void build_feature_add_line(struct strbuf *out, const struct build_feature *feature)
{
	strbuf_addf(out, "%22s: [ %-3s ]  # %s\n", feature->name,
		    feature->is_present ? "on" : "OFF", feature->macro);
}

void build_features_add_lines(struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		build_feature_add_line(out, &features[i]);
}
