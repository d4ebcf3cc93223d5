#include "util/record/runtimes.h"

#include "util/record/jvm-attach.h"

#include <sys/mman.h>

#define NOTABLE_PERCENT 5.0

struct runtime_process {
	pid_t pid;
	enum origin origin;
	uint64_t samples;
};

static void prepend_options(const char *variable, const char *options)
{
	const char *own = getenv(variable);
	AUTO_FREE char *all = xasprintf("%s%s%s", options, own ? " " : "", own ?: "");

	setenv(variable, all, true);
}

void runtimes_set_environment(void)
{
	/* Plain --perf-basic-prof also leaves a log in the working directory. */
	prepend_options("NODE_OPTIONS", "--perf-basic-prof-only-functions");
	prepend_options("NODE_OPTIONS", "--interpreted-frames-native-stack");
	/* Before 17, a JVM would not start without the first. */
	prepend_options("JAVA_TOOL_OPTIONS",
			"-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
			"-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer");
	setenv("PYTHONPERFSUPPORT", "1", false);
}

static void see_map(struct runtimes *runtimes, const struct mmap_record *map)
{
	const enum origin origin = runtime_of_path(map->path);
	struct runtime_process *process = table_get(&runtimes->by_pid, (uint32_t)map->pid);

	if (origin != ORIGIN_JVM && origin != ORIGIN_NODE &&
	    (origin != ORIGIN_CPYTHON || python_version_of(map->path) < PYTHON_WITH_MAP))
		return;
	if (!process) {
		process = ARENA_NEW(&runtimes->arena, struct runtime_process);
		process->pid = map->pid;
		table_add(&runtimes->by_pid, (uint32_t)map->pid, process);
		vector_push(&runtimes->list, process);
	}
	process->origin = origin;
}

void runtimes_see_record(struct runtimes *runtimes, const struct record *record)
{
	if (record->type == PERF_RECORD_MMAP2 && (record->mmap.protection & PROT_EXEC))
		see_map(runtimes, &record->mmap);
	if (record->type != PERF_RECORD_SAMPLE)
		return;

	struct runtime_process *process = table_get(&runtimes->by_pid, (uint32_t)record->at.pid);

	if (process)
		process->samples++;
}

void runtimes_deinit(struct runtimes *runtimes)
{
	table_deinit(&runtimes->by_pid);
	vector_deinit(&runtimes->list);
	arena_deinit(&runtimes->arena);
}

void runtimes_ask_for_maps(const struct runtimes *runtimes, struct notes *notes)
{
	vector_for_each(entry, &runtimes->list) {
		const struct runtime_process *process = *entry;

		if (process->origin == ORIGIN_JVM && process->samples)
			notes_add_error(notes, error_wrap(jvm_write_map(process->pid),
							  "the JVM in process %d wrote no map",
							  process->pid));
	}
}

enum origin runtimes_find_unnamed(const struct runtimes *runtimes, const struct jit_files *files,
				  uint64_t all_samples)
{
	uint64_t samples[ORIGIN_COUNT] = { 0 };
	enum origin most = ORIGIN_OTHER;

	vector_for_each(entry, &runtimes->list) {
		const struct runtime_process *process = *entry;

		if (jit_files_lack_names(files, process->pid))
			samples[process->origin] += process->samples;
		if (samples[process->origin] > samples[most])
			most = process->origin;
	}
	return percent_of(samples[most], all_samples) >= NOTABLE_PERCENT ? most : ORIGIN_OTHER;
}
