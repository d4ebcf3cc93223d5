#include "util/events/lock-preset.h"

#include "util/events/event-syntax.h"
#include "util/events/presets.h"
#include "util/events/registers.h"
#include "util/events/tracefs.h"

#define TIMER_HZ 997
/* Enough for the callers of a lock, and quick to copy at each futex call. */
#define STACK_COPY_SIZE 4096

/* Adds the tracepoint, if the kernel has it. STACKS_UNSET leaves its stacks to the options. */
static struct error *add_tracepoint(struct requests *requests, const char *system, const char *name,
				    enum stack_method stacks)
{
	const size_t before = requests->list.count;

	TRY(tracefs_select(requests, system, name));
	if (requests->list.count > before) {
		struct request *request = vector_last(&requests->list);

		request->attr.sample_period = 1;
		request->needs_kernel = true;
		request->call_graph.mode = stacks;
	}
	return NULL;
}

static struct error *add_holder_events(struct requests *requests, struct sampling_options *sampling)
{
	TRY(requests_parse(requests, "cpu-clock"));

	struct event_attr *timer = &vector_last(&requests->list)->attr;

	timer->flags |= ATTR_EXCLUDE_IDLE;
	if (!sampling->frequency && !sampling->period) {
		timer->sample_period = TIMER_HZ;
		timer->flags |= ATTR_FREQ;
	}
	return preset_off_cpu(requests, sampling);
}

struct error *preset_locks(struct requests *requests, struct sampling_options *sampling,
			   bool with_holders, struct notes *notes)
{
	/* Copying a stack while the kernel spins would make its contention worse. */
	const enum stack_method of_kernel_locks =
		sampling->call_graph.mode ? STACKS_UNSET : STACKS_FP;

	/* Frame pointers skip the very function that calls the C library. */
	if (!sampling->call_graph.mode)
		sampling->call_graph =
			registers_general_mask()
				? (struct stack_sampling){ STACKS_UNWIND, STACK_COPY_SIZE }
				: (struct stack_sampling){ STACKS_FP };
	/* Only its mapping tells which processes share a lock. */
	sampling->data_maps = true;
	TRY(add_tracepoint(requests, "lock", "contention_begin", of_kernel_locks));
	TRY(add_tracepoint(requests, "lock", "contention_end", STACKS_NONE));
	TRY(add_tracepoint(requests, "lock", "contended_release", of_kernel_locks));

	const size_t of_kernel = requests->list.count;

	TRY(add_tracepoint(requests, "syscalls", "sys_enter_futex", STACKS_UNSET));
	TRY(add_tracepoint(requests, "syscalls", "sys_exit_futex", STACKS_NONE));
	if (!requests->list.count)
		return error_new(
			ERR_UNSUPPORTED,
			"this kernel has neither lock:contention_begin nor syscalls:sys_enter_futex");
	if (!of_kernel)
		notes_add(
			notes, NOTE_WARNING,
			"the kernel's own locks are left out: lock:contention_begin came with Linux 5.19");
	if (requests->list.count == of_kernel)
		notes_add(notes, NOTE_WARNING,
			  "programs' locks are left out: this kernel lacks CONFIG_FTRACE_SYSCALLS");
	return with_holders ? add_holder_events(requests, sampling) : NULL;
}
