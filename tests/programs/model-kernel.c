/*
 * Preloaded, makes perf_event_open refuse what another kernel on another machine refuses, and plays
 * the hardware events that it accepts by cpu-clock. The environment says which:
 *
 *	MODEL_LINUX	the version, such as 612 for 6.12 (default: 419)
 *	MODEL_DRIVER	intel (the default), amd, arm, arm-sve, arm11, apple or no-interrupt
 *	MODEL_CORES	for each CPU the type of its PMU, or 0 if it has none (default: 4 for all)
 *	MODEL_USER	if set, the caller lacks privilege, and perf_event_paranoid is 2
 *	REFUSAL		an errno with which every event that samples is refused
 *
 * The checks come in the kernel's order: the attribute, privilege, the choice of PMU, its driver.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#define BIT(number) (UINT64_C(1) << (number))
#define FLAGS_OFFSET 40
#define ARGUMENTS 6
#define IBS_OP_TYPE 11
#define MEM_LOADS 0x1cd
#define ARM64_VG BIT(46)
#define X86_REGISTER BIT(0)

struct call {
	struct perf_event_attr *attr;
	int pid, cpu, group;
};

long syscall(long number, ...);

static long setting(const char *name, long absent)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : absent;
}

static bool since(long version)
{
	return setting("MODEL_LINUX", 419) >= version;
}

static bool driver_is(const char *prefix)
{
	const char *driver = getenv("MODEL_DRIVER");

	return !strncmp(driver ? driver : "intel", prefix, strlen(prefix));
}

static bool is_arm(void)
{
	return driver_is("arm") || driver_is("apple");
}

static uint32_t core_type(int cpu)
{
	char *rest = getenv("MODEL_CORES");
	uint32_t type = PERF_TYPE_RAW;

	for (int i = 0; rest && *rest && i <= (cpu < 0 ? 0 : cpu); i++)
		type = (uint32_t)strtol(rest, &rest, 10);
	return type;
}

static bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
	       attr->type != PERF_TYPE_BREAKPOINT;
}

static bool excludes_a_level(const struct perf_event_attr *attr)
{
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
}

static bool is_unknown(const struct perf_event_attr *attr)
{
	const int known_flags = since(600) ? 38 : 29, known_formats = since(600) ? 5 : 4;
	const int known_fields = since(600) ? 25 : since(414) ? 20 : 19;
	const int known_branches = since(507) ? 18 : since(405) ? 17 : 14;
	uint64_t flags;

	memcpy(&flags, (const char *)attr + FLAGS_OFFSET, sizeof(flags));
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	    attr->branch_sample_type >> known_branches)
		return true;
	if (attr->sample_regs_user & ARM64_VG && !driver_is("arm-sve"))
		return true;
	return flags >> known_flags || attr->sample_type >> known_fields ||
	       attr->read_format >> known_formats ||
	       (attr->inherit && attr->sample_type & PERF_SAMPLE_READ && !since(612));
}

static bool needs_privilege(const struct call *call)
{
	return !call->attr->exclude_kernel || call->pid == -1 ||
	       call->attr->sample_type & PERF_SAMPLE_PHYS_ADDR;
}

static int ibs_refusal(const struct call *call)
{
	const struct perf_event_attr *attr = call->attr;
	const bool filters_in_software = since(614) && attr->config2 & 1;

	if (attr->exclude_guest || attr->exclude_host ||
	    (excludes_a_level(attr) && !filters_in_software))
		return EINVAL;
	return call->pid != -1 && !since(602) ? EINVAL : 0;
}

static int core_refusal(const struct call *call)
{
	const struct perf_event_attr *attr = call->attr;

	if (driver_is("no-interrupt"))
		return attr->sample_period ? EOPNOTSUPP : 0;
	if (is_arm() && attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return EOPNOTSUPP;
	if (driver_is("apple"))
		return attr->exclude_guest ? 0 : EOPNOTSUPP;
	if (driver_is("arm11"))
		return excludes_a_level(attr) || attr->exclude_guest ? EINVAL : 0;
	if (is_arm())
		return 0;
	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	if (driver_is("amd"))
		return attr->precise_ip ? ibs_refusal(call) : 0;

	const bool is_loads = attr->type == PERF_TYPE_RAW && attr->config == MEM_LOADS;

	return is_loads && attr->sample_type & PERF_SAMPLE_DATA_SRC && call->group < 0 ? ENODATA
										       : 0;
}

static int hardware_refusal(const struct call *call)
{
	const struct perf_event_attr *attr = call->attr;
	const uint32_t core = core_type(call->cpu);
	const uint32_t extended = (uint32_t)(attr->config >> PERF_PMU_TYPE_SHIFT);

	if (attr->type == IBS_OP_TYPE && driver_is("amd"))
		return ibs_refusal(call);
	if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
		return attr->type == core ? core_refusal(call) : ENOENT;
	if (extended && !since(513))
		return EINVAL;
	if (!core || (extended && (extended != core || (is_arm() && !since(606)))))
		return ENOENT;
	return core_refusal(call);
}

static int refusal(const struct call *call)
{
	const struct perf_event_attr *attr = call->attr;

	if (getenv("REFUSAL") && attr->sample_period)
		return (int)setting("REFUSAL", 0);
	if (is_unknown(attr))
		return EINVAL;
	if (getenv("MODEL_USER") && needs_privilege(call))
		return EACCES;
	if (is_hardware(attr))
		return hardware_refusal(call);
	/* Only a core's PMU can sample extended registers. */
	return attr->sample_regs_user & ARM64_VG ? EOPNOTSUPP : 0;
}

/* Where this kernel cannot give the samples their promised layout, the event has none. */
static void play(struct perf_event_attr *attr)
{
	const bool is_foreign = is_arm() && __builtin_popcountll(attr->sample_regs_user) > 1;
	const bool has_branches = attr->sample_type & PERF_SAMPLE_BRANCH_STACK;

	if (is_arm() && attr->sample_regs_user)
		attr->sample_regs_user = X86_REGISTER;
	if (is_hardware(attr)) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
	}
	if (attr->type == PERF_TYPE_SOFTWARE && (is_foreign || has_branches))
		attr->config = PERF_COUNT_SW_DUMMY;
}

long syscall(long number, ...)
{
	long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	void *words[ARGUMENTS];
	va_list arguments;

	va_start(arguments, number);
	for (int i = 0; i < ARGUMENTS; i++)
		words[i] = va_arg(arguments, void *);
	va_end(arguments);
	if (number == SYS_perf_event_open) {
		const struct call call = { words[0], (int)(intptr_t)words[1],
					   (int)(intptr_t)words[2], (int)(intptr_t)words[3] };

		if ((errno = refusal(&call)))
			return -1;
		play(call.attr);
	}
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int uname(struct utsname *name)
{
	const long result = syscall(SYS_uname, name);

	if (is_arm())
		memcpy(name->machine, "aarch64", sizeof("aarch64"));
	return (int)result;
}
