#include "ui/cli/always-on.h"
#include "ui/record/flight-options.h"
#include "ui/record/record.h"
#include "util/base/text.h"
#include "util/events/arguments.h"
#include "util/events/event-syntax.h"
#include "util/events/registers.h"

#include <ctype.h>
#include <sched.h>
#include <unistd.h>
#include <zstd.h>

static struct error *parse_compression_level(void *level, const char *text)
{
	uint64_t number;

	TRY(parse_up_to(text, (uint64_t)ZSTD_maxCLevel(), &number));
	*(unsigned *)level = (unsigned)number;
	return NULL;
}

/* A number without a unit counts in `bare_unit`. Too large a size becomes UINT64_MAX. */
static bool read_size(const char *text, uint64_t bare_unit, uint64_t *bytes)
{
	static const char units[] = "BKMG";
	const size_t digits = strspn(text, "0123456789");
	const char *suffix = text + digits, *unit = strchr(units, toupper((uint8_t)*suffix));
	AUTO_FREE char *number = xstrndup(text, digits);
	uint64_t count;

	if (!unit || strlen(suffix) > 1 || !text_to_u64(number, 10, &count) || !count)
		return false;
	if (__builtin_mul_overflow(count, *suffix ? BIT(10 * (unit - units)) : bare_unit, bytes))
		*bytes = UINT64_MAX;
	return true;
}

struct error *parse_file_size(void *size, const char *text)
{
	if (!read_size(text, 1, size))
		return error_new(ERR_USAGE, "'%s' is not a size such as 100M", text);
	return NULL;
}

struct error *parse_ring_size(void *size, const char *text)
{
	const size_t page = (size_t)getpagesize();
	size_t *bytes = size;
	uint64_t wanted;

	if (!read_size(text, page, &wanted))
		return error_new(ERR_USAGE,
				 "'%s' is neither a number of pages nor a size such as 8M", text);
	if (wanted > LARGEST_RING_SIZE)
		return error_new(ERR_USAGE, "'%s' passes the limit of 1G", text);
	for (*bytes = page; *bytes < wanted;)
		*bytes *= 2;
	return NULL;
}

struct error *parse_priority(void *priority, const char *text)
{
	uint64_t number;

	TRY(parse_up_to(text, (uint64_t)sched_get_priority_max(SCHED_FIFO), &number));
	*(unsigned *)priority = (unsigned)number;
	return NULL;
}

static struct error *parse_synthesis(void *field, const char *text)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	struct synthesis_choice choice = { true, true, true };

	while (text_next_item(&text, ',', &word)) {
		const char *kind = strbuf_text(&word);

		if (text_equal(kind, "all"))
			choice = (struct synthesis_choice){ 0 };
		else if (text_equal(kind, "task"))
			choice.no_tasks = false;
		else if (text_equal(kind, "mmap"))
			choice.no_tasks = choice.no_maps = false;
		else if (text_equal(kind, "cgroup"))
			choice.no_cgroups = false;
		else if (!text_equal(kind, "no"))
			return error_new(ERR_USAGE, "'%s' is not one of all|no|task|mmap|cgroup",
					 kind);
	}
	*(struct synthesis_choice *)field = choice;
	return NULL;
}

static const struct option_spec hint_table[] = {
	OPTION_HINT("aio", "N", "writes are left to the page cache", .implied = "1",
		    .attached = true),
	OPTION_HINT("threads", "SPEC", "one thread empties the buffers into one file",
		    .implied = "cpu", .attached = true),
	OPTION_HINT("affinity", "node|cpu", "that thread runs wherever the kernel puts it"),
	OPTION_HINT("mmap-flush", "SIZE", "buffers are emptied whole"),
	OPTION_HINT("num-thread-synthesize", "N", "one thread lists the running tasks"),
	OPTION_HINT("proc-map-timeout", "MS", "a process's maps are always read whole"),
	OPTION_HINT("tail-synthesize", NULL, "tasks are listed at the start, and then followed"),
	OPTION_HINT("off-cpu-thresh", "MS", "every wait is recorded on its own"),
	{ 0 }
};

#define FIELD(member) offsetof(struct target_options, member)
static const struct option_spec target_option_table[] = {
	{ 'a', "all-cpus", OPTION_FLAG, FIELD(all_cpus), NULL,
	  "record whatever runs (the default without a command)" },
	{ 'C', "cpu", OPTION_TEXT, FIELD(cpus), "LIST", "record these CPUs, such as 0-3,8" },
	{ 'p', "pid", OPTION_TEXT, FIELD(pids), "LIST", "record these running processes" },
	{ 0, "children", OPTION_FLAG, FIELD(children), NULL,
	  "with -p, also record the descendants that are running already" },
	{ 't', "tid", OPTION_TEXT, FIELD(tids), "LIST", "record these running threads" },
	{ 'u', "uid", OPTION_TEXT, FIELD(user), "USER", "record this user's running processes" },
	{ 'i', "no-inherit", OPTION_TOGGLE, FIELD(no_inherit), NULL,
	  "leave out new children and threads (the default with -t)" },
	{ 0, "per-thread", OPTION_FLAG, FIELD(per_thread), NULL,
	  "give each thread a buffer, rather than each CPU; implies -i" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct sampling_options, member)
static const struct option_spec sampling_option_table[] = {
	{ 'F', "freq", OPTION_CUSTOM, FIELD(frequency), "HZ|max",
	  "take this many samples a second (default: 4000)", .parse = parse_frequency },
	{ 0, "strict-freq", OPTION_FLAG, FIELD(strict_frequency), NULL,
	  "fail if the kernel does not allow that rate" },
	{ 'c', "count", OPTION_CUSTOM, FIELD(period), "N", "take a sample every N events",
	  .parse = parse_period },
	{ 'n', "no-samples", OPTION_FLAG, FIELD(no_samples), NULL,
	  "take no samples: record only tasks, maps and the counts of -s" },
	{ 'g', NULL, OPTION_FLAG, FIELD(wants_stacks), NULL,
	  "record stacks: by unwinding where that is affordable, else by frame pointers" },
	{ 0, "call-graph", OPTION_CUSTOM, FIELD(call_graph), "MODE",
	  "record stacks by unwind[,SIZE], fp[,DEPTH][,defer], dwarf[,SIZE] or lbr",
	  .parse = parse_call_graph },
	{ 0, "user-callchains", OPTION_FLAG, FIELD(user_stacks_only), NULL,
	  "keep only the user part of stacks" },
	{ 0, "kernel-callchains", OPTION_FLAG, FIELD(kernel_stacks_only), NULL,
	  "keep only the kernel part of stacks" },
	{ 'b', "branch-any", OPTION_FLAG, FIELD(any_branch), NULL, "record the last branches" },
	{ 'j', "branch-filter", OPTION_CUSTOM, FIELD(branch_filter), "LIST",
	  "record the last branches of these kinds, such as any_call,u",
	  .parse = parse_branch_filter },
	{ 'd', "data", OPTION_FLAG, FIELD(data_address), NULL,
	  "record data addresses and where the data came from" },
	{ 0, "sample-mem-info", OPTION_FLAG, FIELD(data_source), NULL,
	  "record where the data came from, without its address" },
	{ 0, "data-mmap", OPTION_TOGGLE, FIELD(with_data_maps), NULL,
	  "record the maps of data too (the default with -d and dwarf)" },
	{ 0, "phys-data", OPTION_FLAG, FIELD(physical_address), NULL, "record physical addresses" },
	{ 0, "data-page-size", OPTION_FLAG, FIELD(data_page_size), NULL,
	  "record the size of the data's page" },
	{ 0, "code-page-size", OPTION_FLAG, FIELD(code_page_size), NULL,
	  "record the size of the code's page" },
	{ 0, "transaction", OPTION_FLAG, FIELD(transaction), NULL,
	  "record why hardware transactions abort" },
	{ 'W', "weight", OPTION_FLAG, FIELD(weight), NULL, "record weights, such as latencies" },
	{ 0, "user-regs", OPTION_CUSTOM, FIELD(user_registers), "LIST",
	  "record user registers (default: all); ? lists them", .implied = "all", .attached = true,
	  .parse = parse_registers },
	{ 'I', "intr-regs", OPTION_CUSTOM, FIELD(interrupt_registers), "LIST",
	  "record the registers at the interrupt (default: all)", .implied = "all",
	  .attached = true, .parse = parse_registers },
	{ 0, "sample-cpu", OPTION_FLAG, FIELD(cpu), NULL, "record each sample's CPU" },
	{ 0, "all-cgroups", OPTION_FLAG, FIELD(cgroups), NULL,
	  "record each sample's cgroup, for report --sort cgroup" },
	{ 0, "namespaces", OPTION_FLAG, FIELD(namespaces), NULL, "record each task's namespaces" },
	{ 0, "running-time", OPTION_FLAG, FIELD(running_time), NULL,
	  "with each count of :S, record how long its event was enabled and running" },
	{ 's', "stat", OPTION_FLAG, FIELD(thread_counts), NULL,
	  "record each new thread's counts as it ends, for report -T" },
	{ 0, "sample-identifier", OPTION_FLAG, FIELD(identifier), NULL,
	  "record each sample's event id, even for one event" },
	{ 'P', "period", OPTION_TOGGLE, FIELD(with_period), NULL,
	  "record each sample's period (the default with -F)" },
	{ 'T', "timestamp", OPTION_TOGGLE, FIELD(with_time), NULL,
	  "record each sample's time (always done)" },
	{ 'R', "raw-samples", OPTION_FLAG, FIELD(raw), NULL, "record every event's raw data" },
	{ 0, "all-user", OPTION_FLAG, FIELD(all_user), NULL, "sample user space only" },
	{ 0, "all-kernel", OPTION_FLAG, FIELD(all_kernel), NULL, "sample the kernel only" },
	{ 0, "switch-events", OPTION_FLAG, FIELD(switches), NULL, "record context switches" },
	{ 0, "no-bpf-event", OPTION_FLAG, FIELD(no_bpf), NULL,
	  "do not record the symbols of BPF programs as they load" },
	{ 0, "no-buffering", OPTION_FLAG, FIELD(unbuffered), NULL,
	  "write each sample as it comes" },
	{ 'k', "clockid", OPTION_CUSTOM, FIELD(clock), "CLOCK",
	  "take times from mono (the default), raw, real, boot or tai", .parse = parse_clock },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct build_id_options, member)
static const struct option_spec build_id_option_table[] = {
	{ 'N', "no-buildid-cache", OPTION_FLAG, FIELD(no_cache), NULL,
	  "do not keep binaries in the build-id cache" },
	{ 'B', "no-buildid", OPTION_FLAG, FIELD(none), NULL, "do not record build ids at all" },
	{ 0, "buildid-all", OPTION_FLAG, FIELD(all), NULL,
	  "list and keep every mapped binary, hit or not" },
	{ 0, "buildid-mmap", OPTION_FLAG, FIELD(in_maps), NULL,
	  "also put each binary's build id in its map records" },
	{ 0, "buildid-dir", OPTION_TEXT, FIELD(cache), "DIR",
	  "the build-id cache (default: ~/.debug)" },
	{ 0 }
};
#undef FIELD

#define FIELD(member) offsetof(struct record_command_options, member)
const struct option_spec record_option_table[] = {
	{ 'o', "output", OPTION_TEXT, FIELD(record.output), "FILE",
	  "where to write; - is standard output (default: perf.data)" },
	{ 0, "timestamp-filename", OPTION_FLAG, FIELD(stamps_output), NULL,
	  "add the time of the start to the file's name" },
	{ 'e', "event", OPTION_LIST, FIELD(record.events), "EVENTS",
	  "record these events; see 'perfscope list'" },
	{ 0, "filter", OPTION_CUSTOM, FIELD(record.events), "CONDITION",
	  "sample the tracepoints of the -e before only if this holds", .parse = parse_filter },
	{ 'G', "cgroup", OPTION_CUSTOM, FIELD(record.events), "NAMES",
	  "sample the events before only in these cgroups, one each or one for all",
	  .parse = parse_cgroups },
	{ 0, "exclude-perf", OPTION_FLAG, FIELD(record.exclude_recorder), NULL,
	  "leave out the tracepoints that perfscope itself hits" },
	{ 0, "off-cpu", OPTION_FLAG, FIELD(record.off_cpu), NULL,
	  "also record where and how long tasks wait; implies -g" },
	{ 0, "latency", OPTION_FLAG, FIELD(record.latency), NULL,
	  "also record when threads run, for report --latency" },
	{ 0, "runtimes", OPTION_FLAG, FIELD(record.runtimes), NULL,
	  "have node, Java and Python name their programs' functions" },
	OPTIONS_OF(target_option_table, FIELD(record.target)),
	OPTIONS_OF(flight_option_table, FIELD(record)),
	OPTIONS_OF(sampling_option_table, FIELD(record.sampling)),
	{ 'm', "mmap-pages", OPTION_CUSTOM, FIELD(record.ring_size), "SIZE",
	  "each CPU's buffer, in pages or with a unit such as 8M", .parse = parse_ring_size },
	{ 'r', "realtime", OPTION_CUSTOM, FIELD(record.realtime_priority), "PRIORITY",
	  "empty the buffers at this real-time priority", .parse = parse_priority },
	{ 0, "max-size", OPTION_CUSTOM, FIELD(record.max_size), "SIZE",
	  "stop once this much is written, such as 100M", .parse = parse_file_size },
	{ 'z', "compression-level", OPTION_CUSTOM, FIELD(record.compression_level), "N",
	  "compress with zstd, at level 1 to 22 (default: 1)", .implied = "1", .attached = true,
	  .parse = parse_compression_level },
	OPTIONS_OF(build_id_option_table, FIELD(record.build_ids)),
	{ 0, "synth", OPTION_CUSTOM, FIELD(record.synthesis), "KINDS",
	  "what to list of the state at the start: all (the default), no, task, mmap or cgroup",
	  .parse = parse_synthesis },
	OPTION_ALWAYS_ON(0, "timestamp-boundary", "store the times of the first and last sample"),
	OPTIONS_OF(hint_table, 0),
	{ 0, "dry-run", OPTION_FLAG, FIELD(dry_run), NULL,
	  "print the events that would be opened, and stop" },
	{ 'q', "quiet", OPTION_FLAG, FIELD(quiet), NULL, "leave out notes and the closing line" },
	{ 'v', "verbose", OPTION_COUNT, FIELD(verbose), NULL, "say more" },
	OPTIONS_LACKING("-S --snapshot --aux-sample --clang-opt --clang-path --debuginfod --group "
			"--kcore --vmlinux --setup-filter"),
	{ 0 }
};
