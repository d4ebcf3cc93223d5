/*
 * Preloaded, makes perf_event_open act like Linux 4.19 on a machine with a PMU whose highest
 * precision is 2. The PMU's events are played by cpu-clock. With REFUSAL=ERRNO in the environment,
 * it refuses every event that samples.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define FLAGS_OFFSET 40
#define KNOWN_FLAGS 29
#define KNOWN_FIELDS 20
#define KNOWN_READ_FORMATS 4
#define ARGUMENTS 6

long syscall(long number, ...);

static int refusal(const struct perf_event_attr *attr)
{
	const char *chosen = getenv("REFUSAL");
	uint64_t flags;

	if (chosen && attr->sample_period)
		return (int)strtol(chosen, NULL, 10);
	memcpy(&flags, (const char *)attr + FLAGS_OFFSET, sizeof(flags));
	if (flags >> KNOWN_FLAGS || attr->sample_type >> KNOWN_FIELDS ||
	    attr->read_format >> KNOWN_READ_FORMATS)
		return EINVAL;
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ)
		return EINVAL;
	return attr->precise_ip > 2 ? EOPNOTSUPP : 0;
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
		struct perf_event_attr *attr = words[0];

		if ((errno = refusal(attr)))
			return -1;
		if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW) {
			attr->type = PERF_TYPE_SOFTWARE;
			attr->config = PERF_COUNT_SW_CPU_CLOCK;
		}
	}
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
