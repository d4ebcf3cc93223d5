#include "util/machine/user-maps.h"

#include "util/base/text.h"
#include "util/machine/moved-text.h"
#include "util/symbol/paths.h"

/* Memory that a program fills itself, although the kernel may show it as a file. */
static bool is_plain_memory(const struct map *map)
{
	const struct dso *dso = map->dso;

	if (dso->kind != DSO_USER)
		return dso->kind == DSO_JIT_MAP || dso->kind == DSO_ANONYMOUS;
	return !dso->build_id.size &&
	       (text_starts_with(dso->path, "/memfd:") || strstr(dso->path, "/libhugetlbfs.tmp."));
}

/* A runtime that never has writable code maps one file twice, and so has to share it. */
static bool may_hold_jit_code(const struct map *map)
{
	return (map->protection & PROT_EXEC) &&
	       (is_plain_memory(map) || ((map->flags & MAP_SHARED) && !map->dso->build_id.size));
}

static bool is_inherited_jit_code(const struct process *process, const struct map *map)
{
	return map->jit_pid && map->jit_pid != process->pid;
}

/*
 * Whether new memory still holds the code that was there before. A change of protection has the
 * same record as a new mapping.
 */
static bool keeps_code(const struct process *process, const struct map *memory,
		       const struct map *code)
{
	if (is_inherited_jit_code(process, code) &&
	    (code->dso == memory->dso ||
	     (code->dso->kind == DSO_JIT_MAP && memory->dso->kind == DSO_JIT_MAP)))
		return true;
	return is_plain_memory(memory) && map_is_file_text(code) &&
	       moved_text_is_permanent(process, code->dso);
}

/* What the part of `memory` that covers `old` shows, if that is not simply the memory. */
static bool part_over(const struct process *process, const struct map *memory,
		      const struct map *old, struct map *part)
{
	const struct map *code = old->former_code ?: old;
	const uint64_t start = MAX(memory->start, old->start), end = MIN(memory->end, old->end);

	if (!(memory->protection & PROT_EXEC)) {
		*part = map_part(memory, start, end);
		part->former_code = code;
		return map_is_file_text(code) || is_inherited_jit_code(process, code);
	}
	*part = map_part(code, start, end);
	part->protection = memory->protection;
	part->jit_pid = code->jit_pid ?: process->pid;
	return keeps_code(process, memory, code);
}

/* Only a process's own anonymous code is sure to be named by its own JIT map. */
static bool needs_jit_maps(const struct process *process, const struct map *map)
{
	return map->jit_pid && (map->jit_pid != process->pid || map->dso->kind != DSO_JIT_MAP);
}

static void insert(struct machine *machine, struct process *process, const struct map *map)
{
	process->asks_jit_maps |= needs_jit_maps(process, map);
	maps_insert(&process->maps, &machine->store, map);
}

static void insert_memory(struct machine *machine, struct process *process,
			  const struct map *memory)
{
	AUTO_VECTOR VECTOR(struct map) parts = { 0 };
	struct map part;

	for (const struct map *old = maps_at_or_after(&process->maps, memory->start);
	     old && old->start < memory->end; old = maps_at_or_after(&process->maps, old->end)) {
		if (part_over(process, memory, old, &part))
			vector_push(&parts, part);
	}
	insert(machine, process, memory);
	vector_for_each(kept, &parts)
		insert(machine, process, kept);
}

/* An exec maps the program first, and in a running process it lies below the libraries. */
static void note_program(struct process *process, const struct map *map)
{
	if (!process->program && map_is_file_text(map) && !is_plain_memory(map) &&
	    !strstr(path_base(map->dso->path), ".so"))
		process->program = map->dso;
}

static void restore_moved_text(struct machine *machine, struct process *process, uint64_t address)
{
	const struct map *memory = maps_find(&process->maps, address);
	struct map text;

	if (!memory || !memory->jit_pid || !is_plain_memory(memory) ||
	    !moved_text_find_beside(process, memory, &text))
		return;
	text.jit_pid = memory->jit_pid;
	insert(machine, process, &text);
	note_program(process, &text);
}

void user_maps_add(struct machine *machine, struct process *process, struct map map,
		   bool is_from_proc)
{
	const struct map *next = is_from_proc ? maps_at_or_after(&process->maps, map.start) : NULL;

	/* A recording without times looks like such a list, until one map replaces another. */
	is_from_proc &= !next || next->start >= map.end;
	if (may_hold_jit_code(&map)) {
		map.jit_pid = process->pid;
		process->has_jit_memory = true;
	}
	if (map.jit_pid || is_plain_memory(&map))
		insert_memory(machine, process, &map);
	else
		insert(machine, process, &map);
	note_program(process, &map);
	if (is_from_proc && process->has_jit_memory)
		restore_moved_text(machine, process, map.start - !map.jit_pid);
}

static struct dso *jit_map_of(const struct machine *machine, const struct process *process)
{
	const struct mmap_record anonymous = {
		.pid = process->pid, .tid = process->pid, .protection = PROT_EXEC, .path = "//anon"
	};

	return dsos_for_mapping(machine->dsos, &anonymous, MODE_USER);
}

static bool is_same_map(const void *item, const void *wanted)
{
	const struct map *a = item, *b = wanted;

	return a->start == b->start && a->end == b->end && a->dso == b->dso;
}

/* The same addresses, named by a JIT map. It is made on demand, and so is only a cache. */
static const struct map *as_jit_code(const struct machine *machine, const struct map *map,
				     struct dso *names)
{
	struct machine *filled = (struct machine *)machine;
	const uint64_t hash = hash_pair(map->start, (uintptr_t)names);
	struct map wanted = *map;

	wanted.dso = names;
	wanted.offset = map->start;

	struct map *alias = table_find(&machine->jit_aliases, hash, is_same_map, &wanted);

	if (!alias) {
		alias = arena_copy(&filled->store.arena, &wanted, sizeof(wanted));
		table_add(&filled->jit_aliases, hash, alias);
	}
	return alias;
}

/* The process's own JIT map comes first, then those of the processes it forked from. */
static const struct map *ask_jit_maps(const struct machine *machine, const struct process *process,
				      const struct map *map, uint64_t address)
{
	struct dso *names = jit_map_of(machine, process);

	for (int i = 0; names && names != map->dso && i < MOST_FORKS_FOLLOWED; i++) {
		if (dso_symbol_at(names, address))
			return as_jit_code(machine, map, names);
		names = process->pid == map->jit_pid ? NULL : process->parents_jit_map;
		process = process->forked_from;
	}
	return map;
}

const struct map *user_maps_find(const struct machine *machine, const struct process *process,
				 uint64_t address)
{
	const struct map *map = maps_find(&process->jit.maps, address);

	if (!map)
		map = maps_find(&process->maps, address);
	if (!map)
		return maps_find(&process->leaving, address);
	return needs_jit_maps(process, map) ? ask_jit_maps(machine, process, map, address) : map;
}

static void map_jit_dump_without_times(struct machine *machine, struct process *process)
{
	if (!machine->has_monotonic_clock &&
	    jit_code_map_without_times(&process->jit, &machine->store))
		notes_add(machine->notes, NOTE_WARNING,
			  "%s: addresses that were reused stay unnamed, because the recording has "
			  "another clock; record with -k mono",
			  process->jit.dso->name);
}

void user_maps_inherit(struct machine *machine, struct process *child, struct process *parent,
		       uint64_t time)
{
	if (jit_code_advance(&parent->jit, &machine->store, time))
		parent->maps.version = ++machine->store.last_version;
	maps_copy(&child->maps, &parent->maps);
	jit_code_inherit(&child->jit, &parent->jit, child->pid);
	map_jit_dump_without_times(machine, child);
	child->forked_from = parent;
	child->parents_jit_map = parent->has_jit_memory ? jit_map_of(machine, parent) : NULL;
	child->program = parent->program;
	child->has_jit_memory = child->asks_jit_maps = parent->has_jit_memory;
	/* Equal versions promise equal look-ups, and with these the two may differ. */
	if (parent->leaving.tree || parent->jit.dso || parent->has_jit_memory)
		child->maps.version = ++machine->store.last_version;
}

void user_maps_take_jit_dump(struct machine *machine, struct process *process,
			     const struct mmap_record *mmap)
{
	const struct jit_load *loads;
	size_t count;
	struct dso *dso = dsos_for_jit_dump(machine->dsos, mmap, &loads, &count);

	if (!dso || !count || dso == process->jit.dso)
		return;
	jit_code_start(&process->jit, dso, loads, count);
	map_jit_dump_without_times(machine, process);
}
