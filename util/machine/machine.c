#include "util/machine/machine.h"

#include "util/base/text.h"
#include "util/machine/tasks.h"
#include "util/machine/user-maps.h"

#include <time.h>

void machine_init(struct machine *machine, struct dsos *dsos, const struct recording *recording)
{
	const struct event_attr *attr = &recording->events.list.items[0]->attr;

	*machine = (struct machine){
		.dsos = dsos,
		.notes = recording->notes,
		.has_monotonic_clock =
			(attr->flags & ATTR_USE_CLOCKID) && attr->clockid == CLOCK_MONOTONIC,
	};
	exits_init(&machine->exits);
	/* perf writes its off-CPU totals after the exits of their processes. */
	machine->exits.keep_all = events_with_name(&recording->events, "offcpu-time");
}

void machine_deinit(struct machine *machine)
{
	vector_deinit(&machine->joined_maps);
	vector_for_each(process, &machine->processes)
		process_free_maps(*process);
	maps_deinit(&machine->modules);
	vector_deinit(&machine->processes);
	vector_deinit(&machine->threads);
	table_deinit(&machine->thread_of_tid);
	table_deinit(&machine->shared_files);
	table_deinit(&machine->jit_aliases);
	table_deinit(&machine->cgroup_of_id);
	task_notes_deinit(&machine->task_notes);
	string_pool_deinit(&machine->comms);
	arena_deinit(&machine->store.arena);
	arena_deinit(&machine->arena);
}

static uint64_t end_of(uint64_t start, uint64_t length)
{
	return start + MIN(length, UINT64_MAX - start);
}

static uint64_t first_dso_address(const struct dso *dso, const struct mmap_record *mmap)
{
	switch (dso->kind) {
	case DSO_USER:
		return mmap->protection & SIMPLEPERF_PROT_JIT_SYMBOLS ? mmap->start
								      : mmap->page_offset;
	case DSO_VDSO:
	case DSO_MODULE:
		return 0;
	default:
		return mmap->start;
	}
}

static void add_kernel_map(struct machine *machine, struct map *map, enum cpu_mode mode)
{
	const struct map **whole = mode == MODE_KERNEL ? &machine->kernel : &machine->guest_kernel;

	machine->kernel_version++;
	if (mode == MODE_KERNEL && map->dso->kind != DSO_KERNEL) {
		maps_insert(&machine->modules, &machine->store, map);
		return;
	}
	if (!map->start && !map->end)
		map->end = UINT64_MAX;
	/* Further pieces of the kernel, such as entry trampolines, count as modules. */
	if (mode == MODE_KERNEL && *whole &&
	    (map->start >= (*whole)->end || map->end <= (*whole)->start))
		maps_insert(&machine->modules, &machine->store, map);
	else if (mode == MODE_KERNEL || !*whole)
		*whole = arena_copy(&machine->store.arena, map, sizeof(*map));
}

/* The first file that was mapped shared from an inode. */
struct shared_file {
	struct file_identity first; /* as its first record had it */
	uint64_t generation;	    /* 0 until a record tells it */
};

static bool is_at_inode(const void *item, const void *wanted)
{
	const struct file_identity *a = &((const struct shared_file *)item)->first, *b = wanted;

	return a->inode == b->inode && a->major == b->major && a->minor == b->minor;
}

/*
 * Records made from /proc have no generation, and the kernel's have. Both get one identity for one
 * file, while a later file that reuses the inode keeps its own.
 */
static struct file_identity identify_shared(struct machine *machine,
					    const struct file_identity *file)
{
	const uint64_t hash = hash_pair(file->inode, (uint64_t)file->major << 32 | file->minor);
	struct shared_file *known = table_find(&machine->shared_files, hash, is_at_inode, file);

	if (!known) {
		known = ARENA_NEW(&machine->arena, struct shared_file);
		known->first = *file;
		table_add(&machine->shared_files, hash, known);
	}
	if (!known->generation)
		known->generation = file->generation;
	return !file->generation || file->generation == known->generation ? known->first : *file;
}

/* 'perf inject -B' can garble the mode of a host's user map, as it adds the build id. */
static enum cpu_mode mode_of_mapping(const struct record *record)
{
	return record->mode == MODE_GUEST_USER && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		       ? MODE_USER
		       : record->mode;
}

static void apply_mmap(struct machine *machine, const struct record *record)
{
	const struct mmap_record *mmap = &record->mmap;
	const enum cpu_mode mode = mode_of_mapping(record);
	struct dso *dso = dsos_for_mapping(machine->dsos, mmap, mode);
	struct map map = {
		.start = mmap->start,
		.end = end_of(mmap->start, mmap->length),
		.offset = first_dso_address(dso, mmap),
		.dso = dso,
		.page_offset = mmap->page_offset,
		.file = mmap->flags & MAP_SHARED ? identify_shared(machine, &mmap->file)
						 : mmap->file,
		.protection = mmap->protection,
		.flags = mmap->flags,
	};

	if (mode == MODE_KERNEL || mode == MODE_GUEST_KERNEL) {
		add_kernel_map(machine, &map, mode);
	} else if (mode != MODE_GUEST_USER) {
		struct process *process = machine_thread(machine, mmap->pid, mmap->tid)->process;

		user_maps_add(machine, process, map, !record->at.time);
		user_maps_take_jit_dump(machine, process, mmap);
	}
}

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *ksymbol)
{
	struct map map = {
		.start = ksymbol->address,
		.end = end_of(ksymbol->address, ksymbol->length),
		.offset = ksymbol->address,
		.protection = PROT_READ | PROT_EXEC,
	};

	machine->kernel_version++;
	if (ksymbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
		maps_remove(&machine->modules, &machine->store, map.start, map.end);
		return;
	}
	map.dso = dsos_for_ksymbol(machine->dsos, ksymbol);
	maps_insert(&machine->modules, &machine->store, &map);
}

static void apply_cgroup(struct machine *machine, const struct cgroup_record *cgroup)
{
	if (!table_get(&machine->cgroup_of_id, cgroup->id))
		table_add(&machine->cgroup_of_id, cgroup->id,
			  (char *)text_printable(&machine->arena, cgroup->path, SIZE_MAX));
}

void machine_apply(struct machine *machine, const struct record *record)
{
	dsos_see_record(machine->dsos, record);
	switch (record->type) {
	case PERF_RECORD_COMM:
		tasks_apply_comm(machine, &record->comm, record->at.time);
		break;
	case PERF_RECORD_FORK:
		tasks_apply_fork(machine, &record->task, record->misc);
		break;
	case PERF_RECORD_EXIT:
		tasks_apply_exit(machine, &record->task);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		apply_mmap(machine, record);
		break;
	case PERF_RECORD_CGROUP:
		apply_cgroup(machine, &record->cgroup);
		break;
	case RECORD_HEADER_BUILD_ID:
		tasks_apply_note(machine, record);
		break;
	case PERF_RECORD_KSYMBOL:
		apply_ksymbol(machine, &record->ksymbol);
		break;
	default:
		break;
	}
}

static bool has_entered_new_image(const struct process *process, const struct sample *sample)
{
	for (size_t i = 0; i + 1 < sample->callchain_length; i++) {
		if (sample->callchain[i] == (uint64_t)PERF_CONTEXT_USER)
			return maps_find(&process->maps, sample->callchain[i + 1]);
	}
	return sample->mode == MODE_USER;
}

struct thread *machine_thread_of_sample(struct machine *machine, const struct sample *sample)
{
	struct thread *thread = machine_thread(machine, sample->at.pid, sample->at.tid);
	struct process *process = thread->process;

	machine->recent[(uint32_t)sample->at.tid % RECENT_THREADS] = thread;
	if (process->maps_at_end)
		exits_postpone(&machine->exits, process);
	if (process->leaving.tree && has_entered_new_image(process, sample)) {
		maps_deinit(&process->leaving);
		process->maps.version = ++machine->store.last_version;
	}
	if (jit_code_advance(&process->jit, &machine->store, sample->at.time))
		process->maps.version = ++machine->store.last_version;
	return thread;
}

static const struct map *if_it_holds(const struct map *map, uint64_t address)
{
	return map && address >= map->start && address < map->end ? map : NULL;
}

const struct map *machine_find_map(const struct machine *machine, const struct thread *thread,
				   enum cpu_mode mode, uint64_t address)
{
	const struct map *map;

	switch (mode) {
	case MODE_USER:
		return user_maps_find(machine, thread->process, address);
	case MODE_KERNEL:
		map = maps_find(&machine->modules, address);
		return map ? map : if_it_holds(machine->kernel, address);
	case MODE_GUEST_KERNEL:
		return if_it_holds(machine->guest_kernel, address);
	default:
		return NULL;
	}
}

enum cpu_mode machine_mode_of_address(const struct machine *machine, const struct thread *thread,
				      uint64_t address)
{
	if (machine_find_map(machine, thread, MODE_USER, address))
		return MODE_USER;
	/* An unmapped address is the kernel's if it is in the upper half. */
	return address >> 63 || (address && machine_find_map(machine, thread, MODE_KERNEL, address))
		       ? MODE_KERNEL
		       : MODE_USER;
}
