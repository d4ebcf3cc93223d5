#include "util/record/synthesis.h"

#include "util/data/pack.h"
#include "util/events/cgroup.h"
#include "util/events/system.h"
#include "util/record/stack-pages.h"

#include <fts.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* A time of 0 makes a record take effect at once, and an id of 0 stands for the first event. */
static const struct sample_id at_start;

static void end_record(const struct synthesis *synthesis, size_t place, const struct sample_id *at)
{
	struct strbuf *out = synthesis->records;

	pack_u64(out, 0); /* pid and tid */
	pack_u64(out, at->time);
	if (synthesis->fields & PERF_SAMPLE_CPU) {
		pack_u32(out, (uint32_t)at->cpu);
		pack_u32(out, 0);
	}
	if (synthesis->fields & PERF_SAMPLE_IDENTIFIER)
		pack_u64(out, at->id);
	pack_record_end(out, place);
}

void synthesize_comm(const struct synthesis *synthesis, pid_t pid, pid_t tid, const char *name)
{
	const size_t place = pack_record(synthesis->records, PERF_RECORD_COMM, 0);

	pack_u32(synthesis->records, (uint32_t)pid);
	pack_u32(synthesis->records, (uint32_t)tid);
	pack_text(synthesis->records, name);
	end_record(synthesis, place, &at_start);
}

void synthesize_kernel_map(const struct synthesis *synthesis, const char *name, uint64_t start,
			   uint64_t length, uint64_t page_offset)
{
	struct strbuf *out = synthesis->records;
	const size_t place = pack_record(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	pack_u32(out, HOST_PID);
	pack_u32(out, 0);
	pack_u64(out, start);
	pack_u64(out, length);
	pack_u64(out, page_offset);
	pack_text(out, name);
	end_record(synthesis, place, &at_start);
}

void synthesize_lost(const struct synthesis *synthesis, const struct sample_id *at, uint64_t count)
{
	const size_t place = pack_record(synthesis->records, PERF_RECORD_LOST, 0);

	pack_u64(synthesis->records, at->id);
	pack_u64(synthesis->records, count);
	end_record(synthesis, place, at);
}

void synthesize_lost_samples(const struct synthesis *synthesis, const struct sample_id *at,
			     uint64_t count)
{
	const size_t place = pack_record(synthesis->records, PERF_RECORD_LOST_SAMPLES, 0);

	pack_u64(synthesis->records, count);
	end_record(synthesis, place, at);
}

/* A cgroup's id is the inode of its folder. */
struct error *synthesize_cgroups(const struct synthesis *synthesis)
{
	AUTO_STRBUF struct strbuf root = { 0 };

	TRY(cgroup_find_root(&root));

	const size_t prefix = root.length;
	AUTO_FREE char *path = strbuf_take(&root);
	FTS *walk = fts_open((char *[]){ path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	if (!walk)
		return error_os("%s", path);
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D)
			continue;

		const size_t place = pack_record(synthesis->records, PERF_RECORD_CGROUP, 0);

		pack_u64(synthesis->records, entry->fts_statp->st_ino);
		pack_text(synthesis->records, entry->fts_level ? entry->fts_path + prefix : "/");
		end_record(synthesis, place, &at_start);
	}
	fts_close(walk);
	return NULL;
}

/* A namespace that the kernel lacks, or that may not be looked at, is all zeros. */
void synthesize_namespaces(const struct synthesis *synthesis, pid_t pid, pid_t tid)
{
	static const char *const links[] = {
		[NET_NS_INDEX] = "net",	      [UTS_NS_INDEX] = "uts",	[IPC_NS_INDEX] = "ipc",
		[PID_NS_INDEX] = "pid",	      [USER_NS_INDEX] = "user", [MNT_NS_INDEX] = "mnt",
		[CGROUP_NS_INDEX] = "cgroup",
	};
	struct strbuf *out = synthesis->records;

	if (!synthesis->namespaces)
		return;

	const size_t place = pack_record(out, PERF_RECORD_NAMESPACES, 0);

	pack_u32(out, (uint32_t)pid);
	pack_u32(out, (uint32_t)tid);
	pack_u64(out, ARRAY_SIZE(links));
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/ns/%s", pid, tid, links[i]);
		struct stat status;
		const bool is_known = !stat(path, &status);

		pack_u64(out, is_known ? status.st_dev : 0);
		pack_u64(out, is_known ? status.st_ino : 0);
	}
	end_record(synthesis, place, &at_start);
}

void synthesize_again(const struct synthesis *synthesis, const struct record *record, pid_t pid)
{
	struct strbuf *out = synthesis->records;
	const size_t place = pack_record(out, record->type, record->misc);
	struct cursor body = record->body;

	if (pid) {
		pack_u32(out, (uint32_t)pid);
		pack_u32(out, (uint32_t)pid);
		cursor_u64(&body);
	}
	strbuf_add(out, body.at, cursor_left(&body));
	end_record(synthesis, place, &at_start);
}

void synthesize_fork(const struct synthesis *synthesis, pid_t pid, pid_t tid, pid_t parent)
{
	struct strbuf *out = synthesis->records;
	const size_t place = pack_record(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);

	pack_u32(out, (uint32_t)pid);
	pack_u32(out, (uint32_t)parent);
	pack_u32(out, (uint32_t)tid);
	pack_u32(out, (uint32_t)parent);
	pack_u64(out, 0);
	end_record(synthesis, place, &at_start);
}

static void synthesize_thread(const struct synthesis *synthesis, pid_t pid, pid_t tid, pid_t parent)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	if (!system_text(&name, "/proc/%d/task/%d/comm", pid, tid))
		return;
	synthesize_fork(synthesis, pid, tid, parent);
	synthesize_comm(synthesis, pid, tid, strbuf_text(&name));
	synthesize_namespaces(synthesis, pid, tid);
}

/* Reads a number, and steps over the separator after it. */
static uint64_t take_number(const char **at, int base)
{
	char *end;
	const uint64_t number = strtoull(*at, &end, base);

	*at = end + (*end != '\0');
	return number;
}

/* "start-end rwxp offset major:minor inode   path" */
static bool parse_map(const char *line, struct mmap_record *map)
{
	map->start = take_number(&line, 16);
	map->length = take_number(&line, 16) - map->start;
	if (strlen(line) < strlen("rwxp"))
		return false;
	map->protection = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
			  (line[2] == 'x' ? PROT_EXEC : 0);
	map->flags = line[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	line += strlen("rwxp");
	map->page_offset = take_number(&line, 16);
	map->file.major = (uint32_t)take_number(&line, 16);
	map->file.minor = (uint32_t)take_number(&line, 16);
	map->file.inode = take_number(&line, 10);
	line += strspn(line, " ");
	map->path = *line ? line : "//anon";
	return true;
}

static void synthesize_map(const struct synthesis *synthesis, pid_t pid,
			   const struct mmap_record *map)
{
	const bool is_code = map->protection & PROT_EXEC;
	struct strbuf *out = synthesis->records;
	const size_t place =
		pack_record(out, PERF_RECORD_MMAP2,
			    PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA));
	struct mmap_record own = *map;

	own.pid = own.tid = pid;
	pack_map_fields(out, &own);
	end_record(synthesis, place, &at_start);
}

/* Whether code lies in a hole in one file's maps, as text does that a program has moved. */
static bool fills_hole(const struct mmap_record *below, const struct mmap_record *code,
		       const struct mmap_record *above)
{
	return (code->protection & PROT_EXEC) && below->file.inode &&
	       below->file.inode == above->file.inode && below->file.inode != code->file.inode &&
	       below->start + below->length == code->start &&
	       code->start + code->length == above->start;
}

static void synthesize_maps(const struct synthesis *synthesis, pid_t pid, char *text)
{
	AUTO_VECTOR VECTOR(struct mmap_record) maps = { 0 };

	for (const char *line; (line = strsep(&text, "\n"));) {
		struct mmap_record map = { 0 };

		if (parse_map(line, &map))
			vector_push(&maps, map);
	}
	for (size_t i = 0; i < maps.count; i++) {
		const struct mmap_record *map = &maps.items[i];

		/* If all of a file's text was moved, only its data shows whose it is. */
		if ((map->protection & PROT_EXEC) || (synthesis->data_maps && map->protection) ||
		    (synthesis->stack_maps && map_is_main_stack(map)) ||
		    (i + 2 < maps.count && fills_hole(map, map + 1, map + 2)) ||
		    (i >= 2 && fills_hole(map - 2, map - 1, map)))
			synthesize_map(synthesis, pid, map);
	}
}

void synthesize_process(const struct synthesis *synthesis, pid_t pid)
{
	AUTO_GLOB glob_t threads = system_glob("/proc/%d/task/*", pid);
	AUTO_FREE char *status = xasprintf("/proc/%d/status", pid);
	AUTO_STRBUF struct strbuf parent = { 0 }, maps = { 0 };

	if (synthesis->no_tasks || !system_field(&parent, status, "PPid"))
		return;
	synthesize_thread(synthesis, pid, pid, (pid_t)path_last_number(strbuf_text(&parent)));
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		const pid_t tid = (pid_t)path_last_number(threads.gl_pathv[i]);

		if (tid != pid)
			synthesize_thread(synthesis, pid, tid, pid);
		/* A main thread that has left before the others shows no maps. */
		if (!maps.length && !synthesis->no_maps)
			system_text(&maps, "%s/maps", threads.gl_pathv[i]);
	}

	AUTO_FREE char *text = strbuf_take(&maps);

	synthesize_maps(synthesis, pid, text);
}
