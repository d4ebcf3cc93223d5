#include "util/data/off-cpu.h"

bool off_cpu_sample_unpack(struct sample *sample, struct swap_space *space)
{
	struct cursor raw = cursor_over(sample->raw.bytes, sample->raw.size, sample->event->swap);

	sample->at.pid = cursor_s32(&raw);
	sample->at.tid = cursor_s32(&raw);
	sample->period = cursor_u64(&raw);
	sample->callchain_length = cursor_count(&raw, cursor_u64(&raw), sizeof(uint64_t));
	for (size_t i = 0; i < sample->callchain_length; i++)
		space->words[i] = cursor_u64(&raw);
	sample->callchain = space->words;
	sample->cgroup = cursor_u64(&raw);
	/* The chain starts with the user marker. */
	sample->ip = sample->callchain_length > 1 ? space->words[1] : 0;
	sample->mode = MODE_USER;
	return !raw.overrun;
}
