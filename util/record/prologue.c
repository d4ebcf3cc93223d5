#include "util/record/prologue.h"

#include "util/base/text.h"
#include "util/data/features.h"
#include "util/data/task-note.h"

/* A kind of note beside those of enum task_note_kind: a process's JIT files. */
#define JIT_NOTE 0

/* A forked process shares its parent's. */
struct kept_record {
	size_t holders;
	uint64_t sequence;
	struct record record;
	uint64_t bytes[];
};

struct living_thread {
	int32_t pid, tid, parent_pid;
	bool in_workload;
	char *name;			/* NULL if unknown */
	struct kept_record *namespaces; /* likewise */
};

struct living_process {
	int32_t pid;
	size_t threads;
	VECTOR(struct kept_record *) maps; /* later ones cover earlier ones */
};

static struct kept_record *hold(struct kept_record *kept)
{
	kept->holders++;
	return kept;
}

static void release(struct kept_record *kept)
{
	if (kept && !--kept->holders)
		free(kept);
}

static uint64_t note_key(uint32_t kind, int32_t id)
{
	return (uint64_t)kind << 32 | (uint32_t)id;
}

static void forget_note(struct prologue *prologue, uint32_t kind, int32_t id)
{
	struct strbuf *note = table_get(&prologue->notes, note_key(kind, id));

	if (!note)
		return;
	table_remove(&prologue->notes, note_key(kind, id), note);
	strbuf_deinit(note);
	free(note);
}

static void keep_note(struct prologue *prologue, uint32_t kind, int32_t id,
		      const struct record *record)
{
	struct strbuf *note = table_get(&prologue->notes, note_key(kind, id));

	if (!note)
		table_add(&prologue->notes, note_key(kind, id), note = NEW(struct strbuf));
	if (kind != JIT_NOTE)
		note->length = 0;
	strbuf_add(note, record->bytes, record->size);
}

/* The other notes on tasks are about their own moment. */
static void see_announcement(struct prologue *prologue, const struct record *record)
{
	struct cursor entry = cursor_over(record->bytes, record->size, false);
	struct recorded_binary binary;
	struct task_note note;

	if (task_note_read(record, &note)) {
		if (note.kind == TASK_NOTE_SUBJECT || note.kind == TASK_NOTE_CGROUP)
			keep_note(prologue, note.kind, note.tid, record);
	} else if (recorded_binary_read(&entry, &binary) && binary.has_note && binary.note.pid) {
		keep_note(prologue, JIT_NOTE, binary.note.pid, record);
	} else {
		strbuf_add(&prologue->binaries, record->bytes, record->size);
	}
}

static void drop_maps(struct living_process *process)
{
	vector_for_each(map, &process->maps)
		release(*map);
	vector_deinit(&process->maps);
}

static struct living_process *process_of(struct prologue *prologue, int32_t pid)
{
	struct living_process *process = table_get(&prologue->processes, (uint32_t)pid);

	if (!process) {
		process = NEW(struct living_process);
		process->pid = pid;
		table_add(&prologue->processes, (uint32_t)pid, process);
	}
	return process;
}

static void remove_thread(struct prologue *prologue, int32_t tid)
{
	AUTO_FREE struct living_thread *thread = table_get(&prologue->threads, (uint32_t)tid);

	if (!thread)
		return;

	struct living_process *process = process_of(prologue, thread->pid);

	table_remove(&prologue->threads, (uint32_t)tid, thread);
	free(thread->name);
	release(thread->namespaces);
	if (--process->threads)
		return;
	table_remove(&prologue->processes, (uint32_t)process->pid, process);
	drop_maps(process);
	free(process);
}

static struct living_thread *thread_of(struct prologue *prologue, int32_t pid, int32_t tid)
{
	struct living_thread *thread = table_get(&prologue->threads, (uint32_t)tid);

	if (thread && thread->pid == pid)
		return thread;
	remove_thread(prologue, tid);
	thread = NEW(struct living_thread);
	*thread = (struct living_thread){ pid, tid, pid == tid ? 0 : pid };
	table_add(&prologue->threads, (uint32_t)tid, thread);
	process_of(prologue, pid)->threads++;
	return thread;
}

static void set_name(struct living_thread *thread, const char *name)
{
	free(thread->name);
	thread->name = name ? xstrdup(name) : NULL;
}

static void apply_comm(struct prologue *prologue, const struct record *record)
{
	struct living_thread *thread = thread_of(prologue, record->comm.pid, record->comm.tid);

	set_name(thread, record->comm.name);
	thread->in_workload |= !record->at.time && text_equal(record->comm.name, LAUNCH_NAME);
	if (record->comm.exec)
		drop_maps(process_of(prologue, thread->pid));
}

static void apply_fork(struct prologue *prologue, const struct record *record)
{
	const struct task_record *task = &record->task;
	struct living_thread *child = thread_of(prologue, task->pid, task->tid);
	const struct living_thread *parent =
		table_get(&prologue->threads, (uint32_t)task->parent_tid);

	child->parent_pid = task->parent_pid;
	if (!parent || parent == child || record->misc & PERF_RECORD_MISC_FORK_EXEC)
		return;
	set_name(child, parent->name);
	child->in_workload = parent->in_workload ||
			     table_get(&prologue->notes, note_key(TASK_NOTE_SUBJECT, parent->tid));
	if (parent->pid == child->pid)
		return;

	struct living_process *process = process_of(prologue, child->pid);
	const struct living_process *origin = process_of(prologue, parent->pid);

	drop_maps(process);
	vector_for_each(map, &origin->maps)
		vector_push(&process->maps, hold(*map));
}

static void apply_exit(struct prologue *prologue, const struct task_record *task)
{
	remove_thread(prologue, task->tid);
	forget_note(prologue, TASK_NOTE_SUBJECT, task->tid);
	forget_note(prologue, TASK_NOTE_CGROUP, task->tid);
	if (!table_get(&prologue->processes, (uint32_t)task->pid))
		forget_note(prologue, JIT_NOTE, task->pid);
}

static bool is_of_file(const struct mmap_record *map)
{
	return (map->file.inode || map->build_id.size) && !text_ends_with(map->path, "(deleted)");
}

/* Memory over a file may hold that file's text, moved there, so a reader needs both. */
static bool replaces(const struct mmap_record *map, const struct mmap_record *old)
{
	return old->start >= map->start && old->start + old->length <= map->start + map->length &&
	       (is_of_file(map) || !is_of_file(old));
}

static void apply_map(struct prologue *prologue, struct kept_record *kept)
{
	const struct mmap_record *map = &kept->record.mmap;
	struct living_process *process = process_of(prologue, map->pid);
	size_t count = 0;

	vector_for_each(old, &process->maps) {
		if (replaces(map, &(*old)->record.mmap))
			release(*old);
		else
			process->maps.items[count++] = *old;
	}
	process->maps.count = count;
	vector_push(&process->maps, hold(kept));
}

static void apply_ksymbol(struct prologue *prologue, struct kept_record *kept)
{
	const struct ksymbol_record *ksymbol = &kept->record.ksymbol;
	struct kept_record *old = table_get(&prologue->ksymbols, ksymbol->address);

	if (old) {
		table_remove(&prologue->ksymbols, ksymbol->address, old);
		release(old);
	}
	if (!(ksymbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		table_add(&prologue->ksymbols, ksymbol->address, hold(kept));
}

static void apply_namespaces(struct prologue *prologue, struct kept_record *kept)
{
	struct cursor body = kept->record.body;
	const int32_t pid = (int32_t)cursor_u32(&body);
	struct living_thread *thread = thread_of(prologue, pid, (int32_t)cursor_u32(&body));

	release(thread->namespaces);
	thread->namespaces = hold(kept);
}

static void apply_and_release(struct prologue *prologue, struct kept_record *kept)
{
	const struct record *record = &kept->record;

	if (record->type == PERF_RECORD_COMM)
		apply_comm(prologue, record);
	else if (record->type == PERF_RECORD_FORK)
		apply_fork(prologue, record);
	else if (record->type == PERF_RECORD_EXIT)
		apply_exit(prologue, &record->task);
	else if (record->type == PERF_RECORD_KSYMBOL)
		apply_ksymbol(prologue, kept);
	else if (record->type == PERF_RECORD_NAMESPACES)
		apply_namespaces(prologue, kept);
	else if (record->type == PERF_RECORD_CGROUP || record->mode == MODE_KERNEL)
		vector_push(&prologue->lasting, hold(kept));
	else
		apply_map(prologue, kept);
	release(kept);
}

static void see_change(struct prologue *prologue, const char *bytes, size_t size)
{
	struct kept_record *kept = xcalloc(1, sizeof(*kept) + size);

	kept->holders = 1;
	kept->sequence = prologue->sequence++;
	memcpy(kept->bytes, bytes, size);
	if (record_decode(prologue->layouts, (const uint8_t *)kept->bytes, NULL, &kept->record)) {
		free(kept);
	} else if (kept->record.at.time) {
		prologue->latest = MAX(prologue->latest, kept->record.at.time);
		vector_push(&prologue->pending, kept);
	} else {
		apply_and_release(prologue, kept);
	}
}

void prologue_add(struct prologue *prologue, const struct strbuf *records)
{
	for (size_t at = 0; at < records->length;) {
		const uint8_t *bytes = (const uint8_t *)records->bytes + at;
		const struct record_header header = record_header_read(bytes, false);
		struct record record;

		switch (header.type) {
		case RECORD_HEADER_BUILD_ID:
			if (!record_decode(prologue->layouts, bytes, NULL, &record))
				see_announcement(prologue, &record);
			break;
		case PERF_RECORD_COMM:
		case PERF_RECORD_FORK:
		case PERF_RECORD_EXIT:
		case PERF_RECORD_MMAP:
		case PERF_RECORD_MMAP2:
		case PERF_RECORD_KSYMBOL:
		case PERF_RECORD_NAMESPACES:
		case PERF_RECORD_CGROUP:
			see_change(prologue, records->bytes + at, header.size);
			break;
		default:
			break;
		}
		at += MAX(header.size, RECORD_HEADER_SIZE);
	}
}

static int compare_times(const void *left, const void *right)
{
	const struct kept_record *a = *(struct kept_record *const *)left;
	const struct kept_record *b = *(struct kept_record *const *)right;

	return COMPARE(a->record.at.time, b->record.at.time) ?: COMPARE(a->sequence, b->sequence);
}

void prologue_end_round(struct prologue *prologue)
{
	size_t count = 0;

	vector_sort(&prologue->pending, compare_times);
	vector_for_each(kept, &prologue->pending) {
		if ((*kept)->record.at.time <= prologue->latest_at_last_round)
			apply_and_release(prologue, *kept);
		else
			prologue->pending.items[count++] = *kept;
	}
	prologue->pending.count = count;
	prologue->latest_at_last_round = prologue->latest;
}

static void pack_threads(const struct prologue *prologue, const struct synthesis *synthesis,
			 bool leaders)
{
	const struct living_thread *thread;

	table_for_each(thread, &prologue->threads) {
		if ((thread->pid == thread->tid) != leaders || !thread->name)
			continue;
		synthesize_fork(synthesis, thread->pid, thread->tid, thread->parent_pid);
		if (thread->in_workload)
			synthesize_comm(synthesis, thread->pid, thread->tid, LAUNCH_NAME);
		synthesize_comm(synthesis, thread->pid, thread->tid, thread->name);
		if (thread->namespaces)
			synthesize_again(synthesis, &thread->namespaces->record, 0);
	}
}

void prologue_pack(const struct prologue *prologue, struct strbuf *announcements,
		   struct strbuf *records)
{
	const struct synthesis synthesis = { records, prologue->fields };
	const struct living_process *process;
	const struct kept_record *ksymbol;
	const struct strbuf *note;

	strbuf_add(announcements, prologue->binaries.bytes, prologue->binaries.length);
	table_for_each(note, &prologue->notes)
		strbuf_add(announcements, note->bytes, note->length);
	vector_for_each(kept, &prologue->lasting)
		synthesize_again(&synthesis, &(*kept)->record, 0);
	table_for_each(ksymbol, &prologue->ksymbols)
		synthesize_again(&synthesis, &ksymbol->record, 0);
	/* A leader's fork starts its process afresh. */
	pack_threads(prologue, &synthesis, true);
	pack_threads(prologue, &synthesis, false);
	table_for_each(process, &prologue->processes) {
		vector_for_each(map, &process->maps)
			synthesize_again(&synthesis, &(*map)->record, process->pid);
	}
	vector_for_each(kept, &prologue->pending)
		strbuf_add(records, (*kept)->bytes, (*kept)->record.size);
}

void prologue_deinit(struct prologue *prologue)
{
	struct living_process *process;
	struct living_thread *thread;
	struct kept_record *ksymbol;
	struct strbuf *note;

	table_for_each(note, &prologue->notes) {
		strbuf_deinit(note);
		free(note);
	}
	table_for_each(thread, &prologue->threads) {
		free(thread->name);
		release(thread->namespaces);
		free(thread);
	}
	table_for_each(process, &prologue->processes) {
		drop_maps(process);
		free(process);
	}
	table_for_each(ksymbol, &prologue->ksymbols)
		release(ksymbol);
	vector_for_each(kept, &prologue->lasting)
		release(*kept);
	vector_for_each(kept, &prologue->pending)
		release(*kept);
	table_deinit(&prologue->notes);
	table_deinit(&prologue->threads);
	table_deinit(&prologue->processes);
	table_deinit(&prologue->ksymbols);
	vector_deinit(&prologue->lasting);
	vector_deinit(&prologue->pending);
	strbuf_deinit(&prologue->binaries);
}
