#include "ui/doctor/remedies.h"

#include "ui/doctor/advice.h"
#include "ui/doctor/labels.h"
#include "util/base/text.h"

#include <stdlib.h>

#define KEEP_FRAME_POINTERS "-fno-omit-frame-pointer"
#define USUAL_KERNEL_DEPTH 127

static const struct symbol_options *symbol_options(const struct advice *advice)
{
	return &advice->checkup->session->options.symbols;
}

/* Arm SPE takes a period, and refuses a frequency. */
static const char *rate_option(const struct advice *advice, const char *for_period)
{
	return advice->checkup->session->recording->has_spe_trace ? for_period : "-F";
}

static void advise_on_buffer(const struct advice *advice)
{
	const char *slower = rate_option(advice, "a larger -c");
	const char *size = given_number(advice, 'm', "--mmap-pages");

	if (size)
		advise(advice, "Record with a buffer (-m) larger than %s, or a lower rate (%s).",
		       size, slower);
	else
		advise(advice, "Record with a larger buffer (-m 16M) or a lower rate (%s).",
		       slower);
}

static void advise_on_kernel_time(const struct advice *advice)
{
	if (was_given(advice, "--all-user"))
		advise(advice, "Record without --all-user.");
	else if (was_given(advice, "clock:u"))
		advise(advice, "Record without the modifier u.");
	advise(advice, "Sampling the kernel takes root, or 'sysctl kernel.perf_event_paranoid=1'. "
		       "'time COMMAND' shows the kernel's share as sys.");
}

static void advise_on_absent_binary(const struct advice *advice, const struct culprit *culprit)
{
	const char *folder = symbol_options(advice)->symfs;

	if (folder)
		advise(advice, "Put the recorded build of %s under %s.", culprit->binary->dso->name,
		       folder);
	else
		advise(advice, "Point --symfs at a copy of the recorded build, or run "
			       "'perfscope archive' where it was recorded.");
}

static void advise_on_debug_symbols(const struct advice *advice)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	advise(advice, "Install the distribution's debug symbols (PACKAGE-dbgsym or -debuginfo)%s.",
	       servers && *servers ? "" : ", or set DEBUGINFOD_URLS to its server");
}

static void advise_on_kernel_names(const struct advice *advice)
{
	const struct symbol_options *options = symbol_options(advice);

	if (options->kallsyms || options->vmlinux)
		advise(advice,
		       "%s does not name this code. Copy /proc/kallsyms as root on the "
		       "recording machine, before it reboots, and use that.",
		       options->vmlinux ? options->vmlinux : options->kallsyms);
	else
		advise(advice, "Pass --kallsyms with a copy of the recording machine's "
			       "/proc/kallsyms, made as root, or -k with its vmlinux.");
}

static void advise_on_stripped(const struct advice *advice, const struct binary_health *binary)
{
	if (binary->dso->kind == DSO_VDSO)
		advise(advice,
		       "The vdso names only its entry points, such as clock_gettime. Install "
		       "the kernel's debug symbols, or go by the callers.");
	else if (dso_is_of_distribution(binary->dso))
		advise_on_debug_symbols(advice);
	else if (binary->origin == ORIGIN_GO)
		advise(advice, "Build without -s in -ldflags, and do not strip.");
	else if (binary->origin == ORIGIN_RUST)
		advise(advice, "Build with strip = false in the Cargo profile.");
	else
		advise(advice, "Use a build of %s that is not stripped, or install its debug file.",
		       binary_health_name(binary));
}

static void advise_on_names(const struct advice *advice, enum unnamed_reason reason,
			    const struct culprit *culprit)
{
	const struct binary_health *binary = culprit->binary;

	if (dso_is_of_kernel(binary->dso))
		advise_on_kernel_names(advice);
	else if (reason == UNNAMED_JIT)
		advise_on_generated_names(advice, binary);
	else if (reason == UNNAMED_STRIPPED)
		advise_on_stripped(advice, binary);
	else if (reason == UNNAMED_NO_SYMBOL)
		advise(advice, "The symbol table leaves this code out: give assembly functions a "
			       ".type and a .size, and keep local symbols when linking.");
	else if (reason == UNNAMED_RESTRICTED)
		advise(advice, "Run perfscope as a user who may read that code.");
	else if (reason == UNNAMED_NO_FILE)
		advise(advice, "Have the runtime write /tmp/perf-PID.map or a jitdump file.");
	else if (reason == UNNAMED_GUEST)
		advise(advice, "Record inside the guest.");
	else if (reason == UNNAMED_UNMAPPED && advice->checkup->lost)
		advise_on_buffer(advice);
	else if (reason == UNNAMED_UNMAPPED)
		advise(advice, "The recording lacks the map records of that code: record again.");
	else
		advise_on_absent_binary(advice, culprit);
}

/* The flag that would give the user's own code frame pointers, or NULL if there is none to add. */
static const char *frame_pointer_flag(const struct binary_health *binary)
{
	if (binary->origin == ORIGIN_RUST)
		return "RUSTFLAGS='-C force-frame-pointers=yes'";
	if (binary->origin != ORIGIN_OTHER || binary->dso->kind != DSO_USER ||
	    dso_was_built_with(binary->dso, KEEP_FRAME_POINTERS))
		return NULL;
	return KEEP_FRAME_POINTERS;
}

static void advise_on_frame_pointers(const struct advice *advice, const struct problem *problem)
{
	AUTO_STRBUF struct strbuf rebuilds = { 0 };
	bool has_native_code = !problem->culprit_count, mends_all = true;

	for (size_t i = 0; i < problem->culprit_count; i++) {
		const struct binary_health *binary = problem->culprits[i].binary;

		if (dso_is_generated(binary->dso)) {
			advise_on_generated_stacks(advice, binary);
			continue;
		}

		const char *flag = frame_pointer_flag(binary);

		has_native_code = true;
		mends_all &= flag != NULL;
		if (flag)
			strbuf_addf(&rebuilds, "%s %s with %s", rebuilds.length ? ", and" : "",
				    binary_health_name(binary), flag);
	}
	if (has_native_code)
		advise(advice, "Record with --call-graph unwind.");
	if (rebuilds.length)
		advise(advice, "Or%s rebuild%s.", mends_all ? "" : ", for its own part alone,",
		       strbuf_text(&rebuilds));
}

static void advise_on_rules(const struct advice *advice, const struct binary_health *binary)
{
	if (dso_is_generated(binary->dso))
		advise_on_generated_stacks(advice, binary);
	else if (binary->origin == ORIGIN_GO)
		advise(advice, "Go keeps frame pointers: record with -g instead.");
	else if (binary->origin == ORIGIN_RUST)
		advise(advice, "Rebuild %s with RUSTFLAGS='-C force-unwind-tables=yes'.",
		       binary_health_name(binary));
	else if (binary->dso->kind != DSO_USER || dso_state(binary->dso) == DSO_NO_FILE)
		advise(advice,
		       "That code has no file to take rules from; it needs frame pointers.");
	else if (dso_dwarf(binary->dso))
		advise(advice,
		       "%s has debug info, so the code is assembly, or was built apart: it "
		       "needs .cfi directives or a frame pointer.",
		       binary_health_name(binary));
	else if (dso_is_of_distribution(binary->dso))
		advise_on_debug_symbols(advice);
	else
		advise(advice,
		       "Rebuild %s with -fasynchronous-unwind-tables; assembly needs .cfi "
		       "directives.",
		       binary_health_name(binary));
}

/* A frame-pointer chain needs no copy of the stack. */
static void advise_on_chains(const struct advice *advice, const struct binary_health *binary)
{
	const char *flag = binary ? frame_pointer_flag(binary) : NULL;

	if (flag)
		advise(advice, "Rebuild %s with %s, and record with --call-graph fp.",
		       binary_health_name(binary), flag);
	else if (binary && binary->origin == ORIGIN_GO)
		advise_on_rules(advice, binary);
	else
		advise(advice, "Record with --call-graph fp, if the code keeps frame pointers.");
}

static void advise_on_copy(const struct advice *advice, const struct problem *problem)
{
	const struct checkup *checkup = advice->checkup;
	const struct binary_health *binary = problem->culprits[0].binary;
	const uint64_t size = checkup_suggested_copy_size(checkup);
	const bool stopped_early = checkup->copies_stopped_early > problem->samples / 2;
	/* The sample's other fields take some of the largest record. */
	const bool is_largest = checkup->copy_size > LARGEST_STACK_COPY - COPY_GRAIN;
	const bool can_grow = !is_largest && size > checkup->copy_size;

	if (checkup->copy_needed > LARGEST_STACK_COPY || (is_largest && !stopped_early)) {
		advise(advice, "No copy is large enough.");
		advise_on_chains(advice, binary);
		return;
	}
	if (can_grow)
		advise(advice, "Record with --call-graph unwind,%" PRIu64 ".", size);
	if (stopped_early && binary && binary->origin == ORIGIN_OTHER &&
	    !dso_was_built_with(binary->dso, "-fstack-clash-protection"))
		advise(advice,
		       "'perfscope record' maps untouched pages in a command's main thread; "
		       "for other threads, build with -fstack-clash-protection.");
	else if (!can_grow)
		advise_on_chains(advice, binary);
}

static void advise_on_depth(const struct advice *advice, const struct problem *problem)
{
	const struct checkup *checkup = advice->checkup;

	if (checkup->cut_by_max_stack)
		advise(advice, "Read without --max-stack.");
	if (checkup->cut_by_max_stack == problem->samples)
		return;
	if (checkup->has_lbr_stacks)
		advise(advice, "%s with --call-graph unwind.",
		       checkup->options->stitch_lbr ? "Record"
						    : "Read with --stitch-lbr, or record");
	else if (checkup->recorded_depth && checkup->recorded_depth < USUAL_KERNEL_DEPTH &&
		 was_given(advice, "fp,"))
		advise(advice, "Record with -g, which sets no depth of its own.");
	else
		advise(advice,
		       "Raise the sysctl kernel.perf_event_max_stack above %u, and record "
		       "again%s.",
		       checkup->recorded_depth ? checkup->recorded_depth : USUAL_KERNEL_DEPTH,
		       checkup->has_unwound_stacks ? "" : "; or record with --call-graph unwind");
}

static void advise_on_stacks(const struct advice *advice, const struct problem *problem)
{
	switch (problem->health) {
	case HEALTH_COPY_TOO_SMALL:
		advise_on_copy(advice, problem);
		break;
	case HEALTH_BINARY_MISSING:
		for (size_t i = 0; i < problem->culprit_count; i++)
			advise_on_absent_binary(advice, &problem->culprits[i]);
		break;
	case HEALTH_NO_RULE:
		for (size_t i = 0; i < problem->culprit_count; i++)
			advise_on_rules(advice, problem->culprits[i].binary);
		if (!problem->culprit_count)
			advise_on_chains(advice, NULL);
		break;
	case HEALTH_NO_FRAME_POINTER:
		advise_on_frame_pointers(advice, problem);
		break;
	case HEALTH_USER_PART_LOST:
		advise(advice, "Record without defer; 'perfscope report --stats=ud' gives the "
			       "likely cause.");
		break;
	default:
		advise_on_depth(advice, problem);
	}
}

void remedy_describe(struct strbuf *out, const struct checkup *checkup,
		     const struct problem *problem)
{
	const struct advice *advice = &(struct advice){ out, checkup };
	const char *rate = given_number(advice, 'F', "--freq");

	switch (problem->kind) {
	case PROBLEM_DAMAGED:
	case PROBLEM_UNKNOWN_EVENTS:
		advise(advice, "Every whole record was read. For the rest, copy the file again or "
			       "record again.");
		break;
	case PROBLEM_COUNTS_ONLY:
		advise(advice, "For a profile, use 'perfscope record'.");
		break;
	case PROBLEM_TOO_FEW_SAMPLES:
		if (rate && text_equal(rate, "max"))
			advise(advice, "Record for longer.");
		else
			advise(advice, "Record for longer, or at a higher rate (%s).",
			       rate_option(advice, "a smaller -c"));
		if (checkup->lacks_kernel && !checkup->samples)
			advise_on_kernel_time(advice);
		break;
	case PROBLEM_LOST_SAMPLES:
		advise_on_buffer(advice);
		break;
	case PROBLEM_SKIPPED_DATA:
		advise(advice, "Read that part with the perf that recorded it.");
		break;
	case PROBLEM_THROTTLED:
		advise(advice,
		       "Record at a lower rate (%s), or raise kernel.perf_event_max_sample_rate.",
		       rate_option(advice, "a larger -c"));
		break;
	case PROBLEM_USER_SPACE_ONLY:
		advise_on_kernel_time(advice);
		break;
	case PROBLEM_CUT_STACKS:
		advise_on_stacks(advice, problem);
		break;
	case PROBLEM_UNNAMED_FRAMES:
		for (size_t i = 0; i < problem->culprit_count; i++)
			advise_on_names(advice, problem->reason, &problem->culprits[i]);
		break;
	case PROBLEM_SKIPPED_CALLERS:
		advise_on_frame_pointers(advice, problem);
		break;
	case PROBLEM_INTERPRETER:
		advise_on_interpreter(advice, problem->culprits[0].binary);
		break;
	}
}
