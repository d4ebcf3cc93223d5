#include "util/doctor/reason.h"

#include "util/base/text.h"
#include "util/doctor/stack-health.h"

struct reason reason_of_user_binary(enum dso_state state)
{
	static const struct reason reasons[] = {
		[DSO_NAMED] = { { "no_symbol", "no symbol covers the address" },
				"Give assembly functions a .size, and install the binary's debug info." },
		[DSO_STRIPPED] = { { "stripped", "the symbols were stripped" },
				   "Install the debug symbols, set DEBUGINFOD_URLS, or build without stripping." },
		[DSO_MISSING] = { { "missing", "no file was found" },
				  "Point --symfs at a copy, or run 'perfscope archive' where it was recorded." },
		[DSO_MISMATCHED] = { { "mismatched", "what was found is not the recorded build" },
				     "Point --symfs at the build that was recorded, or record again." },
		[DSO_DAMAGED] = { { "damaged", "what was found is damaged" },
				  "Point --symfs at a sound copy." },
		[DSO_RESTRICTED] = { { "restricted", "reading is not permitted" },
				     "Run perfscope as a user who may read that code." },
		[DSO_NO_FILE] = { { "no_file", "the code has no file" },
				  "Have the runtime write /tmp/perf-PID.map or a jitdump file." },
	};

	return reasons[state];
}

struct reason reason_of(struct dso *dso)
{
	if (!dso)
		return (struct reason){
			{ "unmapped", "no recorded mapping holds the address" },
			"Map records were lost or not recorded: record again, with a larger -m."
		};

	struct reason reason = reason_of_user_binary(dso_state(dso));

	if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE) {
		reason.remedy =
			"Pass --kallsyms with a copy of the recording machine's /proc/kallsyms, "
			"made as root, or -k with its vmlinux.";
		if (dso_state(dso) == DSO_RESTRICTED)
			reason.label.text = "the kernel hides its addresses (kernel.kptr_restrict)";
		else if (dso_is_unavailable(dso))
			reason.label.text = "the recorded kernel's symbols were not found";
	} else if (dso->kind == DSO_JIT_MAP || dso->kind == DSO_JIT_DUMP) {
		reason.label = (struct label){ "jit", "no JIT map names this code" };
		reason.remedy = "Have the runtime write /tmp/perf-PID.map (node --perf-basic-prof, "
				"java -XX:+DumpPerfMapAtExit), and keep it.";
	} else if (dso->kind == DSO_VDSO && dso_state(dso) == DSO_STRIPPED) {
		reason.remedy =
			"The vdso names only its entry points, such as clock_gettime. Install "
			"the kernel's debug symbols, or see the callers with report -g.";
	} else if (dso->kind == DSO_GUEST) {
		reason = (struct reason){ { "guest", "the code is a virtual machine's" },
					  "Record inside the guest." };
	}
	return reason;
}

bool reason_equal(struct reason a, struct reason b)
{
	return text_equal(a.label.text, b.label.text) && text_equal(a.remedy, b.remedy);
}
