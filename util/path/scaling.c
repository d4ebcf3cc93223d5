#include "util/path/scaling.h"

#include "util/base/text.h"
#include "util/sched/names.h"

/* Marks a cached set of bits as worked out. */
#define IS_KNOWN (UINT32_C(1) << MOST_WHAT_IFS)

struct task_matches {
	const char *name; /* for which `bits` hold */
	uint32_t bits;
};

void scaling_deinit(struct scaling *scaling)
{
	vector_deinit(&scaling->by_stack);
	vector_deinit(&scaling->by_frame);
	vector_deinit(&scaling->by_life);
}

/* A compiler's copies, such as parse.isra.0 and parse.cold, are the function too. */
static bool names_function(const char *wanted, const char *function)
{
	const size_t length = strlen(wanted);

	if (strncmp(function, wanted, length) != 0)
		return false;
	return !function[length] ||
	       name_is_among(function + length,
			     ".isra.* .constprop.* .part.* .cold* .lto_priv.* .llvm.*");
}

static uint32_t frame_matches(struct scaling *scaling, const struct frame *frame)
{
	uint32_t *bits = vector_at(&scaling->by_frame, frame->index);

	if (*bits)
		return *bits;

	const struct timeline *timeline = scaling->graph->timeline;
	const bool inlines = timeline_has_inlines(timeline) && frame->has_source;

	*bits = IS_KNOWN;
	for (size_t level = frame_call_count(frame, inlines); level--;) {
		const struct symbol *symbol = frame_call(frame, inlines, level).symbol;

		for (size_t i = 0; symbol && i < scaling->count; i++) {
			if (scaling->what_ifs[i].subjects & WHAT_IF_FUNCTION &&
			    names_function(scaling->what_ifs[i].name, symbol_name(symbol)))
				*bits |= UINT32_C(1) << i;
		}
	}
	return *bits;
}

static inline uint32_t stack_matches(struct scaling *scaling, const struct stack *stack)
{
	uint32_t *bits = vector_at(&scaling->by_stack, stack->index);

	if (UNLIKELY(!*bits)) {
		*bits = frame_matches(scaling, stack->leaf);
		for (uint32_t i = 0; i < stack->depth; i++)
			*bits |= frame_matches(scaling, stack->frames[i]);
	}
	return *bits;
}

/* The kernel cuts names short. */
static bool names_comm(const char *wanted, const char *comm)
{
	return strlen(comm) == TRACED_NAME_SIZE - 1 ? text_starts_with(wanted, comm)
						    : text_equal(wanted, comm);
}

static bool names_task(const struct scaling *scaling, const char *wanted,
		       const struct sched_task *task, const char *comm)
{
	const struct machine *machine = scaling->graph->timeline->scheduler->tasks.machine;
	const struct thread *leader = machine_find_thread(machine, task->pid);
	uint64_t id;

	if (text_to_u64(wanted, 10, &id) && id <= INT32_MAX &&
	    ((int32_t)id == task->tid || (int32_t)id == task->pid))
		return true;
	return names_comm(wanted, comm) ||
	       (task->thread && leader && task->pid != task->tid &&
		leader->process == task->thread->process && names_comm(wanted, leader->comm->text));
}

static inline uint32_t life_matches(struct scaling *scaling, const struct life *life,
				    const char *comm)
{
	struct task_matches *known = vector_at(&scaling->by_life, life->index);

	if (LIKELY(known->name == comm))
		return known->bits;
	*known = (struct task_matches){ comm };
	for (size_t i = 0; i < scaling->count; i++) {
		if (scaling->what_ifs[i].subjects & WHAT_IF_PROCESS &&
		    names_task(scaling, scaling->what_ifs[i].name, life->task, comm))
			known->bits |= UINT32_C(1) << i;
	}
	return known->bits;
}

uint32_t scaling_matches(struct scaling *scaling, const struct life *life,
			 const struct piece *piece)
{
	const uint32_t bits = (life_matches(scaling, life, piece->comm->text) |
			       (piece->stack ? stack_matches(scaling, piece->stack) : 0)) &
			      ~IS_KNOWN;

	scaling->matched |= bits;
	return bits;
}

double scaling_factor(struct scaling *scaling, const struct life *life, const struct piece *piece)
{
	double factor = 1;

	for (uint32_t bits = scaling_matches(scaling, life, piece); bits; bits &= bits - 1)
		factor *= scaling->what_ifs[__builtin_ctz(bits)].percent / 100;
	return factor;
}
