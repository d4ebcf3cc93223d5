#include "util/symbol/known-files.h"

#include "util/base/alloc.h"
#include "util/symbol/zip.h"

/* Only so many notes wait for one pid, so that a look through them is never slow. */
#define MOST_WAITING_NOTES 1024

struct file_key {
	const char *path;
	const struct file_identity *file;
	uint64_t offset;
	bool is_part;
};

void known_files_deinit(struct known_files *files)
{
	struct known_process *process;

	table_for_each(process, &files->processes)
		free(process);
	table_deinit(&files->exact);
	table_deinit(&files->by_inode);
	table_deinit(&files->processes);
	arena_deinit(&files->arena);
}

static uint64_t hash_inode(const struct file_key *wanted)
{
	const struct file_identity *file = wanted->file;

	return hash_pair(hash_pair((uintptr_t)wanted->path, file->inode),
			 (uint64_t)file->major << 32 | file->minor);
}

static uint64_t hash_exact(const struct file_key *wanted)
{
	return hash_pair(hash_inode(wanted), wanted->file->generation);
}

static bool has_inode(const void *item, const void *context)
{
	const struct known_file *known = item;
	const struct file_key *wanted = context;
	const struct file_identity *a = &known->note.file, *b = wanted->file;

	return known->path == wanted->path && a->inode == b->inode && a->major == b->major &&
	       a->minor == b->minor && wanted->is_part == (known->note.part.size > 0) &&
	       file_part_holds(&known->note.part, wanted->offset);
}

static bool is_exact(const void *known, const void *wanted)
{
	return has_inode(known, wanted) &&
	       ((const struct known_file *)known)->note.file.generation ==
		       ((const struct file_key *)wanted)->file->generation;
}

/* Records made from /proc have no generation. */
static struct known_file *find(const struct known_files *files, const struct file_key *wanted)
{
	struct known_file *known = table_find(&files->exact, hash_exact(wanted), is_exact, wanted);

	if (known)
		return known;
	known = table_find(&files->by_inode, hash_inode(wanted), has_inode, wanted);
	return known && (!known->note.file.generation || !wanted->file->generation) ? known : NULL;
}

struct known_file *known_files_find(const struct known_files *files, const char *path,
				    const struct mmap_record *mmap)
{
	return find(files, &(struct file_key){ path, &mmap->file, mmap->page_offset, true })
		       ?: find(files, &(struct file_key){ path, &mmap->file });
}

static void replace(struct table *table, uint64_t hash,
		    bool (*matches)(const void *item, const void *wanted),
		    const struct file_key *wanted, struct known_file *known)
{
	const struct known_file *old = table_find(table, hash, matches, wanted);

	if (old)
		table_remove(table, hash, old);
	table_add(table, hash, known);
}

struct known_file *known_files_add(struct known_files *files, const char *path,
				   const struct file_identity *file, const struct file_part *part)
{
	const struct file_key wanted = { path, file, part->start, part->size > 0 };
	struct known_file *known = ARENA_NEW(&files->arena, struct known_file);

	*known = (struct known_file){ path, { *file, *part } };
	replace(&files->exact, hash_exact(&wanted), is_exact, &wanted, known);
	replace(&files->by_inode, hash_inode(&wanted), has_inode, &wanted, known);
	return known;
}

struct known_process *known_process_of(struct known_files *files, int32_t pid)
{
	struct known_process *process = table_get(&files->processes, (uint32_t)pid);

	if (!process) {
		process = NEW(struct known_process);
		table_add(&files->processes, (uint32_t)pid, process);
	}
	return process;
}

void known_files_add_note(struct known_files *files, const char *path, const struct build_id *id,
			  const struct file_note *note)
{
	struct known_file *known = note->pid
					   ? ARENA_NEW(&files->arena, struct known_file)
					   : known_files_add(files, path, &note->file, &note->part);

	*known = (struct known_file){ path, *note, *id, .is_noted = true };
	if (note->pid) {
		struct known_process *process = known_process_of(files, note->pid);

		known->next = process->notes;
		process->notes = known;
	}
}

void known_files_see_record(struct known_files *files, const struct record *record)
{
	if (record->type == PERF_RECORD_FORK && record->task.pid == record->task.tid) {
		struct known_process *process = known_process_of(files, record->task.pid);
		const bool is_made_up = record->misc & PERF_RECORD_MISC_FORK_EXEC;

		if (!is_made_up)
			*process =
				(struct known_process){ record->at.time, .notes = process->notes };
	} else if (record->type == PERF_RECORD_COMM && record->comm.exec) {
		/* The recorded command was forked before its recording began. */
		struct known_process *process = known_process_of(files, record->comm.pid);

		process->started = process->started ?: record->at.time;
		process->jit_dump = NULL;
	}
}

/* Notes have no time of their own, and arrive ahead of the records around them. */
const struct known_file *known_process_claim(struct known_process *process, const char *path,
					     uint64_t now)
{
	const struct known_file *latest = NULL;
	struct known_file **link = &process->notes;

	for (size_t seen = 0; *link && seen < MOST_WAITING_NOTES; seen++) {
		if ((*link)->path == path && (*link)->note.since <= now) {
			latest = latest ?: *link;
			*link = (*link)->next;
		} else {
			link = &(*link)->next;
		}
	}
	return latest;
}
