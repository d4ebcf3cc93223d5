#include "util/spe/tenants.h"

static void move_in(struct cpu_tenants *cpu, struct tenant tenant)
{
	const struct tenant *last = cpu->list.count ? vector_last(&cpu->list) : NULL;

	cpu->left_at = 0;
	if (!last || last->tid != tenant.tid || last->pid != tenant.pid)
		vector_push(&cpu->list, tenant);
}

static void add_switch(struct cpu_tenants *cpu, const struct record *record)
{
	const struct switch_record *change = &record->context_switch;
	const uint64_t time = record->at.time;
	const struct tenant own = { time, record->at.pid, record->at.tid };
	const struct tenant other = { time, change->other_pid, change->other_tid };
	const bool is_cpu_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	const struct tenant *leaving = change->out ? &own : &other;

	/* The first to leave was there from the start. */
	if (!cpu->list.count && (change->out || is_cpu_wide))
		move_in(cpu, (struct tenant){ 0, leaving->pid, leaving->tid });
	if (is_cpu_wide) {
		move_in(cpu, change->out ? other : own);
	} else if (change->out) {
		cpu->left_at = time;
	} else {
		/*
		 * A thread is sampled until just after its switch-out record, and from just before
		 * its switch-in record. A sample between two such records is the nearer one's.
		 */
		const uint64_t gap = cpu->left_at && cpu->left_at < time ? time - cpu->left_at : 0;

		move_in(cpu, (struct tenant){ time - gap / 2, own.pid, own.tid });
	}
}

void tenants_add(struct tenants *tenants, const struct record *record)
{
	struct cursor body = record->body;

	if (record->at.cpu < 0 || !record->at.time)
		return;

	struct cpu_tenants *cpu = vector_at(&tenants->of_cpu, (size_t)record->at.cpu);

	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		add_switch(cpu, record);
	} else if (record->type == PERF_RECORD_ITRACE_START) {
		const int32_t pid = cursor_s32(&body), tid = cursor_s32(&body);

		if (!body.overrun)
			move_in(cpu, (struct tenant){ record->at.time, pid, tid });
	} else if (record->type == PERF_RECORD_EXIT && cpu->list.count &&
		   vector_last(&cpu->list)->tid == record->task.tid) {
		/* It leaves without a switch-out record, unless all of the CPU is recorded. */
		cpu->left_at = record->at.time;
	}
}

void tenants_deinit(struct tenants *tenants)
{
	vector_for_each(cpu, &tenants->of_cpu)
		vector_deinit(&cpu->list);
	vector_deinit(&tenants->of_cpu);
}
