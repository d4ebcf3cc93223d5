#include "util/c2c/collect.h"

#include "util/c2c/accesses.h"
#include "util/c2c/nodes.h"
#include "util/c2c/processor.h"

#define PRECISE_WITHOUT_SKID 2
#define KNOWN_KINDS 256

struct access_kind {
	uint64_t data_src, counters;
};

struct access_collector {
	struct c2c *c2c;
	struct access_kind kinds[KNOWN_KINDS];
	const struct filter *filter;
	struct cpu_nodes nodes;
	struct timer_decoder decoder;
	uint64_t other_samples;
	bool is_ibs;
	bool has_match;
	struct accesses accesses;
};

struct stacked_sample {
	const struct sample *sample;
	const struct thread *thread;
	const struct stack *stack;
};

/* Leaves the counters to the caller. */
static struct access *start_access(struct access_collector *collector,
				   const struct stacked_sample *seen, uint64_t address)
{
	const struct c2c *c2c = collector->c2c;
	const struct sample *sample = seen->sample;
	struct access *access = accesses_add(&collector->accesses);

	access->place =
		data_place_find(&c2c->session->machine, seen->thread, sample->mode, address);
	access->key = (struct c2c_use_key){
		.line = cacheline_id_of(&access->place, c2c->line_size),
		.thread = seen->thread,
		.comm = seen->thread->comm,
		.stack = seen->stack,
		.physical_line = cacheline_start(sample->physical_address, c2c->line_size),
		.offset = (uint16_t)(address & (c2c->line_size - 1)),
		.cpu_word = (uint16_t)(MAX(sample->at.cpu, 0) / 64),
		.cpu_node = cpu_nodes_find(&collector->nodes, sample->at.cpu),
	};
	access->decoded.function = NULL;
	access->ip = sample->ip;
	access->time = sample->at.time;
	access->period = sample->period;
	access->weight = sample->weight;
	access->cpu = sample->at.cpu;
	access->mode = sample->mode;
	access->ip_is_exact = (sample->misc & PERF_RECORD_MISC_EXACT_IP) ||
			      attr_precise_ip(&sample->event->attr) >= PRECISE_WITHOUT_SKID;
	return access;
}

/* A recording has few kinds of access, and they come in no order that a CPU could predict. */
static uint64_t classify(struct access_collector *collector, const struct sample *sample)
{
	struct access_kind *kind = &collector->kinds[hash_pair(sample->data_src, 0) % KNOWN_KINDS];

	if (!sample->address)
		return c2c_classify(sample->data_src, false, collector->is_ibs);
	if (kind->data_src != sample->data_src || !kind->counters)
		*kind = (struct access_kind){ sample->data_src, c2c_classify(sample->data_src, true,
									     collector->is_ibs) };
	return kind->counters;
}

static void add_hardware_sample(struct access_collector *collector,
				const struct stacked_sample *seen)
{
	const struct sample *sample = seen->sample;
	uint64_t counters = classify(collector, sample);

	if (counters & BIT(COUNT_SNOOPED_LOADS))
		collector->c2c->is_inferred = false;
	if (!sample->address || (counters & BIT(COUNT_UNPARSED))) {
		counters_raise(collector->c2c->totals, counters);
		return;
	}

	struct access *access = start_access(collector, seen, sample->address);

	/* This counter is perf's, which gives a kernel sample only the kernel's maps. */
	if (!seen->stack->leaf->dso || !access->place.map || access->place.mode != sample->mode)
		counters |= BIT(COUNT_UNMAPPED);
	access->counters = counters;
}

static void add_timer_access(struct access_collector *collector, const struct stacked_sample *seen,
			     const struct timer_access *found, bool is_nearby,
			     uint64_t window_start)
{
	struct access *access = start_access(collector, seen, found->address);

	access->counters =
		BIT(COUNT_SAMPLES) |
		(found->writes ? BIT(COUNT_STORES) | BIT(COUNT_WRITES) : BIT(COUNT_LOADS));
	access->key.size = code_instruction(found->code)->access_size;
	access->key.distance = (int32_t)found->distance;
	access->key.is_nearby = is_nearby;
	access->decoded = found->code;
	access->indexed = found->indexed;
	access->window_start = window_start;
}

static void count_left_out(struct c2c *c2c, const struct frame *frame)
{
	if (!(*vector_at(&c2c->left_out_of_frame, frame->index))++)
		vector_push(&c2c->left_out_frames, frame);
}

static void add_timer_sample(struct access_collector *collector, const struct stacked_sample *seen)
{
	struct c2c *c2c = collector->c2c;
	const struct sample *sample = seen->sample;
	const uint64_t window_start =
		overlaps_window_start(&collector->accesses.overlaps, seen->thread, sample);
	struct timer_result result;

	timer_decode(&collector->decoder, seen->stack->leaf, sample, seen->thread->index, &result);
	timeline_add_tick(&c2c->timeline, (struct tick){ sample->at.time, result.sampled },
			  sample->period);
	c2c->timer_outcomes[result.outcome]++;
	if (result.outcome >= TIMER_FIRST_LEFT_OUT)
		count_left_out(c2c, seen->stack->leaf);
	if (result.outcome == TIMER_ACCESS)
		add_timer_access(collector, seen, &result.access, false, window_start);
	else
		c2c->totals[COUNT_SAMPLES]++;
	for (size_t i = 0; i < result.nearby_count; i++)
		add_timer_access(collector, seen, &result.nearby[i], true, window_start);
}

static void add_sample(struct access_collector *collector, const struct sample *sample,
		       const struct thread *thread)
{
	struct c2c *c2c = collector->c2c;

	if (!c2c_reads_event(c2c, sample->event)) {
		collector->other_samples++;
		return;
	}

	const struct stacked_sample seen = { sample, thread,
					     stacks_of_sample(c2c->stacks, sample, thread) };

	if (!filter_allows(collector->filter, sample, thread, seen.stack->leaf))
		return;
	collector->has_match = true;
	if (c2c->is_estimate)
		add_timer_sample(collector, &seen);
	else
		add_hardware_sample(collector, &seen);
}

static struct error *on_samples(void *context, const struct thread_sample *run, size_t count)
{
	struct access_collector *collector = context;

	for (size_t i = 0; i < count; i++)
		add_sample(collector, run[i].sample, run[i].thread);
	accesses_flush(&collector->accesses);
	return NULL;
}

struct error *c2c_collect(struct c2c *c2c, const struct filter *filter)
{
	struct access_collector collector = { .c2c = c2c,
					      .filter = filter,
					      .decoder = { &c2c->code, c2c->line_size } };
	const struct tool tool = { .context = &collector,
				   .samples = on_samples,
				   .sums_periods = true,
				   .sums_weights = true };

	collector.is_ibs = processor_samples_by_ibs(c2c->session->recording);
	accesses_init(&collector.accesses, c2c);
	cpu_nodes_init(&collector.nodes, &c2c->session->recording->features);

	struct error *error = session_run(c2c->session, &tool);

	accesses_sum_up(&collector.accesses);
	c2c->simultaneous_samples = collector.accesses.overlaps.simultaneous_samples;
	if (!error && !collector.has_match)
		filter_note_no_match(filter, NULL, "", c2c->session->notes);
	if (collector.other_samples)
		notes_add(c2c->session->notes, NOTE_WARNING,
			  "%" PRIu64 " samples of other events were left out",
			  collector.other_samples);
	accesses_deinit(&collector.accesses);
	cpu_nodes_deinit(&collector.nodes);
	timer_decoder_deinit(&collector.decoder);
	return error;
}
