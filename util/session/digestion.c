#include "util/session/digestion.h"

#define RECENT_TASKS 64

static inline struct thread *thread_of(const struct machine *machine,
				       const struct reduction *reduction,
				       const struct alike_sum *sum)
{
	return machine_settled_thread(machine,
				      &(struct sample_id){ .pid = sum->pid,
							   .tid = sum->tid,
							   .time = reduction->latest_time });
}

/* A sample can change the maps: the first after an exec, or one after a JIT has moved its code. */
static bool has_fixed_maps(const struct digestion *digestion, const struct reduction *reduction)
{
	const struct tool *tool = digestion->tool;
	const struct alike_sum *checked[RECENT_TASKS] = { NULL };

	vector_for_each(sum, &reduction->sums) {
		const struct alike_sum **same = &checked[(uint32_t)sum->tid % RECENT_TASKS];

		if (*same && (*same)->tid == sum->tid && (*same)->pid == sum->pid)
			continue;

		const struct thread *thread =
			thread_of(&digestion->session->machine, reduction, sum);

		if (!thread || thread->process->asks_jit_maps ||
		    !tool->digesting.suits(tool->context, thread))
			return false;
		*same = sum;
	}
	return true;
}

static bool admits(void *context, const struct reduction *reduction)
{
	const struct digestion *digestion = context;
	struct session_stats *stats = &digestion->session->stats;
	const uint64_t period = digestion->tool->sums_periods ? reduction->period : 0;

	/* Taken one by one, the error names the very sample. */
	if (period > UINT64_MAX - *digestion->period_sum || !has_fixed_maps(digestion, reduction))
		return false;
	*digestion->period_sum += period;
	stats->records[RECORD_FINISHED_ROUND] += reduction->rounds;
	stats->records[PERF_RECORD_SAMPLE] += reduction->samples;
	vector_for_each(sum, &reduction->sums) {
		stats->events.items[sum->event].samples += sum->samples;
		stats->events.items[sum->event].period += sum->period;
	}
	return true;
}

static void digest(void *context, const struct batch *batch, unsigned worker)
{
	const struct digestion *digestion = context;
	const struct session *session = digestion->session;
	const struct tool *tool = digestion->tool;
	const struct alike_sum *sums = batch->reduction->sums.items;
	const size_t total = batch->reduction->sums.count;
	struct record records[MAX_SAMPLES_AT_ONCE];
	struct thread_sample samples[MAX_SAMPLES_AT_ONCE];

	memset(records, 0, MIN(total, MAX_SAMPLES_AT_ONCE) * sizeof(*records));
	for (size_t i = 0; i < total; i++) {
		const size_t place = i % MAX_SAMPLES_AT_ONCE;

		batch_prefetch(batch, sums[MIN(i + RECORDS_FETCHED_AHEAD, total - 1)].first);
		batch_decode_one(batch, sums[i].first, &session->recording->events, NULL,
				 &records[place]);
		records[place].sample.period = sums[i].period;
		samples[place] = (struct thread_sample){ &records[place].sample,
							 thread_of(&session->machine,
								   batch->reduction, &sums[i]),
							 sums[i].samples - 1U, sums[i].last_time };
		if (place + 1 == MAX_SAMPLES_AT_ONCE || i + 1 == total)
			tool->digesting.digest(tool->context, worker, samples, place + 1,
					       batch->digest);
	}
}

struct digester digestion_stages(struct digestion *digestion)
{
	return (struct digester){ admits, digest, digestion, digestion->tool->digesting.likeness };
}
