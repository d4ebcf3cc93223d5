/* What the JVM, node and CPython need to show a profiler their programs' functions. */
#include "ui/doctor/advice.h"
#include "ui/doctor/labels.h"

#define JAVA_UNLOCK "-XX:+UnlockDiagnosticVMOptions"
#define JAVA_MAP "-XX:+DumpPerfMapAtExit"
#define JAVA_FRAMES "-XX:+PreserveFramePointer"
#define NODE_MAP "--perf-basic-prof"
#define NODE_INTERPRETED "--interpreted-frames-native-stack"

/* Whether the runtime was started with this flag, which --runtimes sets for a command. */
static bool was_set(const struct advice *advice, const char *flag)
{
	return was_given(advice, flag) ||
	       (was_given(advice, "--runtimes") && !given_number(advice, 'p', "--pid") &&
		!given_number(advice, 't', "--tid"));
}

static void advise_on_runtimes(const struct advice *advice)
{
	if (!was_given(advice, "--runtimes"))
		advise(advice, "'perfscope record --runtimes' sees to that for a command.");
}

static bool node_writes_names(const struct advice *advice)
{
	return was_set(advice, NODE_MAP) || was_given(advice, "--perf-prof");
}

static void advise_on_lost_map(const struct advice *advice)
{
	advise(advice, "The runtime was told to name its code, but its file is not here. Read the "
		       "recording where it was made, before /tmp is cleared, or run "
		       "'perfscope archive' there.");
}

/* The times in a jitdump file mean nothing beside those of the kernel's own clock. */
static bool has_dump_without_clock(const struct session *session)
{
	if (session->recording->events.list.items[0]->attr.flags & ATTR_USE_CLOCKID)
		return false;
	for (size_t i = 0; i < dsos_count(session->dsos); i++) {
		if (dsos_at(session->dsos, i)->kind == DSO_JIT_DUMP &&
		    dso_state(dsos_at(session->dsos, i)) == DSO_NAMED)
			return true;
	}
	return false;
}

void advise_on_generated_names(const struct advice *advice, const struct binary_health *code)
{
	const enum dso_state state = dso_state(code->dso);
	const bool has_file = state != DSO_MISSING && state != DSO_MISMATCHED;

	if (state == DSO_RESTRICTED) {
		advise(advice, "Run perfscope as a user who may read %s.", code->dso->name);
	} else if (has_dump_without_clock(advice->checkup->session)) {
		advise(advice, "Record with -k mono, the clock of the runtime's jitdump file.");
	} else if (has_file && code->origin == ORIGIN_JVM) {
		advise(advice, "The JVM's map lists only the code that it had when it wrote it. "
			       "Record a JVM that has warmed up, and right afterwards run "
			       "'jcmd PID Compiler.perfmap'.");
	} else if (has_file) {
		advise(advice,
		       "The runtime's file, %s, does not cover this code. Record again, "
		       "and leave that file alone.",
		       code->dso->name);
	} else if (code->origin == ORIGIN_JVM) {
		if (was_set(advice, JAVA_MAP))
			advise(advice, "The JVM writes its map only at an orderly exit, into its "
				       "own /tmp.");
		else
			advise(advice, "Start java (17 or later) with %s" JAVA_MAP ".",
			       was_given(advice, JAVA_UNLOCK) ? "" : JAVA_UNLOCK " ");
		advise(advice, "For a JVM that is still running, 'jcmd PID Compiler.perfmap' "
			       "writes the map now.");
		advise_on_runtimes(advice);
	} else if (code->origin == ORIGIN_NODE && !node_writes_names(advice)) {
		advise(advice, "Start node with " NODE_MAP "%s.",
		       was_given(advice, NODE_INTERPRETED) ? "" : " " NODE_INTERPRETED);
		advise_on_runtimes(advice);
	} else if (code->origin == ORIGIN_NODE || code->origin == ORIGIN_CPYTHON) {
		advise_on_lost_map(advice);
	} else {
		advise(advice, "Have the runtime write /tmp/perf-PID.map or a jitdump file, and "
			       "keep it.");
	}
}

static unsigned python_version(const struct checkup *checkup)
{
	unsigned version = 0;

	vector_for_each(binary, &checkup->binaries) {
		if (binary->origin == ORIGIN_CPYTHON && !dso_is_generated(binary->dso))
			version = MAX(version, python_version_of(binary->dso->name));
	}
	return version;
}

void advise_on_generated_stacks(const struct advice *advice, const struct binary_health *code)
{
	const uint64_t cut =
		code->cut_stacks[HEALTH_NO_FRAME_POINTER] + code->cut_stacks[HEALTH_NO_RULE];
	/* The flag came from a launcher, or the hot code has left the register alone by chance. */
	const bool mostly_whole = cut < code->passing.samples / 5;

	if (code->origin == ORIGIN_JVM && !was_set(advice, JAVA_FRAMES))
		advise(advice, "Start java with " JAVA_FRAMES "%s.",
		       mostly_whole
			       ? ", unless it has that already: stubs and the starts of functions never keep frame pointers"
			       : "");
	else if (code->origin == ORIGIN_JVM || code->origin == ORIGIN_NODE)
		advise(advice, "The runtime keeps frame pointers, but not in its stubs or at the "
			       "start of a function; no flag changes that.");
	else if (code->origin != ORIGIN_CPYTHON)
		advise(advice,
		       "Have the runtime keep frame pointers in the code that it generates.");
	else if (!advice->checkup->has_unwound_stacks)
		advise(advice, "Record with --call-graph unwind.");
	else if (code->dso->kind == DSO_JIT_DUMP)
		advise(advice, "Use a Python that was built with -fno-omit-frame-pointer.");
	else
		advise(advice,
		       "Start python%s with -X perf_jit instead, which describes its frames.",
		       python_version(advice->checkup) >= PYTHON_WITH_DUMP ? "" : " 3.13 or later");
}

/* Where stacks are absent or cut, no frame shows it; but then there is a map that nothing hit. */
static bool python_writes_names(const struct checkup *checkup)
{
	const struct dsos *dsos = checkup->session->dsos;

	for (size_t i = 0; i < dsos_count(dsos); i++) {
		struct dso *dso = dsos_at(dsos, i);
		bool is_of_another = false;

		if (!dso_is_generated(dso))
			continue;
		vector_for_each(binary, &checkup->binaries)
			is_of_another |= binary->dso == dso && binary->origin != ORIGIN_CPYTHON;
		if (!is_of_another && dso_state(dso) == DSO_NAMED)
			return true;
	}
	return false;
}

static void advise_on_python(const struct advice *advice, const struct binary_health *python)
{
	const struct checkup *checkup = advice->checkup;
	const unsigned version = python_version_of(python->dso->name);
	const bool needs_unwinding =
		!checkup->has_unwound_stacks &&
		checkup->stacks[HEALTH_COMPLETE] < checkup->samples - python->interpreted / 2;

	if (version && version < PYTHON_WITH_MAP)
		advise(advice,
		       "Python %u.%u cannot name its functions to a profiler. Run the program with 3.12 or later, and -X perf.",
		       version / 100, version % 100);
	else if (!python_writes_names(checkup))
		advise(advice, "Start python%s with -X perf, or set PYTHONPERFSUPPORT=1.",
		       version ? "" : " (3.12 or later)");
	else if (!needs_unwinding)
		advise(advice, "Python names only the functions that it calls after it has started "
			       "up, and only whole stacks reach them. Record for longer.");
	if ((!version || version >= PYTHON_WITH_MAP) && !python_writes_names(checkup))
		advise_on_runtimes(advice);
	if (needs_unwinding)
		advise(advice, "Record with --call-graph unwind.");
}

void advise_on_interpreter(const struct advice *advice, const struct binary_health *interpreter)
{
	const enum origin origin = interpreter->origin;

	if (origin == ORIGIN_CPYTHON)
		advise_on_python(advice, interpreter);
	else if (origin == ORIGIN_JVM && was_given(advice, "-Xint"))
		advise(advice, "The JVM names only compiled methods: start java without -Xint.");
	else if (origin == ORIGIN_JVM)
		advise(advice, "The JVM names a method once it has compiled it. Record for longer, "
			       "or once the program has warmed up.");
	else if (origin == ORIGIN_NODE && !was_set(advice, NODE_INTERPRETED))
		advise(advice, "Start node with %s" NODE_INTERPRETED ".",
		       node_writes_names(advice) ? "" : NODE_MAP " ");
	else if (origin == ORIGIN_NODE)
		advise(advice, "node does not name the functions of its own start-up. Record for "
			       "longer.");
	else
		advise(advice,
		       "The profile holds for the interpreter itself. For the program's "
		       "functions, use a profiler made for %s.",
		       origin_language(origin));
}
