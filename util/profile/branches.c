/* Rows from branch stacks: single branches, the blocks between them, and whole histories. */
#include "util/profile/private.h"

#define OUTCOME_FLAGS \
	(BRANCH_MISPREDICTED | BRANCH_PREDICTED | BRANCH_IN_TRANSACTION | BRANCH_ABORT)

/* A branch does not say in which mode it was taken. */
static const struct frame *frame_at(struct profile *profile, const struct thread *thread,
				    uint64_t address)
{
	const struct machine *machine = &profile->session->machine;
	const struct map *user = machine_find_map(machine, thread, MODE_USER, address);
	const struct map *map =
		user ? user : machine_find_map(machine, thread, MODE_KERNEL, address);
	const enum cpu_mode mode = user ? MODE_USER : MODE_KERNEL;

	return frames_intern(stacks_frames(profile->stacks), map, map ? mode : MODE_UNKNOWN,
			     address, false);
}

static void add_with_facts(struct profile *profile, struct profile_row *row,
			   const struct frame *leaf, const struct sample_facts *facts)
{
	row->stack = stacks_intern(profile->stacks, leaf, NULL, 0, STACK_END_AS_RECORDED);
	row->facts = profile_intern_facts(profile, facts);
	profile_add_row(profile, row);
}

/* As in perf, every branch weighs 1, and its place in the code is its target. */
static void add_branch(struct profile *profile, const struct branch_entry *branch,
		       struct profile_row *row, struct sample_facts *facts)
{
	facts->from = frame_at(profile, row->thread, branch->from);
	facts->to = frame_at(profile, row->thread, branch->to);
	if (profile->options->facts & FACT_BRANCH_OUTCOME)
		facts->branch_flags = (uint16_t)(branch->flags & OUTCOME_FLAGS);
	if (profile->options->facts & FACT_BRANCH_CYCLES)
		facts->branch_cycles = (uint16_t)BRANCH_CYCLES(branch->flags);
	row->period = 1;
	add_with_facts(profile, row, facts->to, facts);
}

/* A block runs from the older branch's target to the newer branch, which has its cycles. */
static void add_block(struct profile *profile, const struct branch_entry *newer,
		      struct profile_row *row, struct sample_facts *facts)
{
	const struct branch_entry *older = newer + 1;

	row->period = BRANCH_CYCLES(newer->flags);
	if (!row->period || !older->to)
		return;
	facts->from = frame_at(profile, row->thread, older->to);
	facts->to = frame_at(profile, row->thread, newer->from);
	if (older->to > newer->from || facts->from->dso != facts->to->dso)
		profile->broken_blocks++;
	else
		add_with_facts(profile, row, facts->from, facts);
}

void profile_add_branches(struct profile *profile, const struct sample *sample,
			  struct profile_row *row)
{
	const struct branch_stack *branches = &sample->branches;
	struct sample_facts facts;

	profile_take_facts(profile, sample, row->thread, &facts);
	for (size_t i = 0; i < branches->count; i++) {
		if (profile->options->unit == PROFILE_BRANCHES)
			add_branch(profile, &branches->entries[i], row, &facts);
		else if (i + 1 < branches->count)
			add_block(profile, &branches->entries[i], row, &facts);
	}
}

static void add_run(struct profile *profile, struct branch_run wanted, uint64_t flags)
{
	struct branch_runs *runs = &profile->branch_runs;
	void *item;

	if (item_set_intern(&runs->by_branch, wanted.branch->index, ITEM_KEY(&wanted, count),
			    &profile->arena, &item))
		vector_push(&runs->list, item);

	struct branch_run *run = item;

	run->count++;
	run->judged += !!(flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED));
	run->mispredicted += !!(flags & BRANCH_MISPREDICTED);
	run->timed += BRANCH_CYCLES(flags) != 0;
	run->cycles += BRANCH_CYCLES(flags);
}

void profile_add_branch_runs(struct profile *profile, const struct sample *sample,
			     const struct thread *thread)
{
	const struct branch_stack *branches = &sample->branches;
	const bool has_all = sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY;

	for (size_t i = 0; i < branches->count && !event_has_lbr_call_stack(sample->event); i++) {
		const struct branch_entry *entry = &branches->entries[i];
		const uint64_t start = has_all && i + 1 < branches->count ? entry[1].to : 0;

		add_run(profile,
			(struct branch_run){ profile->uses[sample->event->index].metric, thread,
					     thread->comm,
					     start ? frame_at(profile, thread, start) : NULL,
					     frame_at(profile, thread, entry->from) },
			entry->flags);
	}
}

static void count_branch(struct branch_counts *counts, const struct callchain_node *node)
{
	if (node->is_branch_source) {
		counts->sources++;
		counts->cycles += BRANCH_CYCLES(node->branch_flags);
		counts->iterations += node->loops_removed;
		counts->iteration_cycles += node->loop_cycles;
	} else {
		counts->targets++;
		/* Some hardware sets neither flag, which is no sign of a misprediction. */
		counts->predicted += !(node->branch_flags & BRANCH_MISPREDICTED);
		counts->aborts += !!(node->branch_flags & BRANCH_ABORT);
	}
}

void profile_add_branch_history(struct profile *profile, const struct sample *sample,
				struct profile_row *row)
{
	const struct frame *leaf =
		stacks_frame_at(profile->stacks, row->thread, sample->mode, sample->ip);
	const struct callchain_cursor *cursor =
		stacks_fill_branch_history(profile->stacks, sample, row->thread);

	profile->frames.count = 0;
	vector_for_each(node, &cursor->nodes)
		vector_push(&profile->frames, node->frame);
	row->stack = stacks_intern(profile->stacks, leaf, profile->frames.items,
				   profile->frames.count, cursor->end);

	const uintptr_t key = (uintptr_t)profile_add_row(profile, row);
	struct branch_counts *counts = table_get(&profile->histories, key);

	if (!counts) {
		counts = ARENA_ARRAY(&profile->arena, struct branch_counts, cursor->nodes.count);
		table_add(&profile->histories, key, counts);
	}
	for (size_t i = 0; i < cursor->nodes.count; i++) {
		if (cursor->nodes.items[i].is_branch)
			count_branch(&counts[i], &cursor->nodes.items[i]);
	}
}

const struct branch_counts *profile_branch_counts(const struct profile *profile,
						  const struct profile_row *row)
{
	return table_get(&profile->histories, (uintptr_t)row);
}
