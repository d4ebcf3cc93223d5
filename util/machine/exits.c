#include "util/machine/exits.h"

/* About 8 MiB, and thousands of ordinary processes. */
#define MOST_MAPS_KEPT (128 * KIB)

void exits_init(struct exits *exits)
{
	*exits = (struct exits){ 0 };
	TAILQ_INIT(&exits->ended);
}

void process_free_maps(struct process *process)
{
	maps_deinit(&process->maps);
	maps_deinit(&process->leaving);
	maps_deinit(&process->jit.maps);
	process->jit = (struct jit_code){ 0 };
}

static void unlist(struct exits *exits, struct process *process)
{
	if (!process->maps_at_end)
		return;
	TAILQ_REMOVE(&exits->ended, process, among_ended);
	exits->map_count -= process->maps_at_end;
	process->maps_at_end = 0;
}

static void list(struct exits *exits, struct process *process)
{
	process->maps_at_end = maps_count(&process->maps) + maps_count(&process->leaving) +
			       maps_count(&process->jit.maps);
	if (!process->maps_at_end)
		return;
	TAILQ_INSERT_TAIL(&exits->ended, process, among_ended);
	exits->map_count += process->maps_at_end;
}

void exits_set_live_threads(struct exits *exits, struct process *process, uint32_t count)
{
	process->live_threads = count;
	unlist(exits, process);
	if (count || exits->keep_all)
		return;
	while (exits->map_count > MOST_MAPS_KEPT) {
		struct process *oldest = TAILQ_FIRST(&exits->ended);

		unlist(exits, oldest);
		process_free_maps(oldest);
	}
	list(exits, process);
}

void exits_postpone(struct exits *exits, struct process *process)
{
	unlist(exits, process);
	list(exits, process);
}
