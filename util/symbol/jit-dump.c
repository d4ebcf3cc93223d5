#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/symbol/jit.h"
#include "util/symbol/paths.h"

#include <sys/stat.h>

#define JIT_MAGIC 0x4a695444
#define JIT_HEADER_SIZE 40
#define JIT_RECORD_HEADER_SIZE 16

/* Of each record only the start is looked at: the code that follows the name is most of the file.
 */
#define RECORD_START_SIZE (64 * KIB)
#define WINDOW_SIZE (4 * RECORD_START_SIZE)

enum jit_record_kind {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
};

struct dump {
	int fd;
	uint64_t size;
	bool swap;
	uint8_t *window;
	uint64_t window_start, window_end;

	struct arena *names;
	struct symtab *table;
	struct jit_loads *loads;
	struct table code_of_index; /* its dso address, for moves */
	struct arena arena;
};

bool jit_is_dump_name(const char *path)
{
	const char *name = path_base(path);

	if (!text_starts_with(name, "jit-"))
		return false;
	name += strlen("jit-");

	const size_t digits = strspn(name, "0123456789");

	return digits && text_equal(name + digits, ".dump");
}

/* Offsets only grow. */
static struct error *peek(struct dump *dump, uint64_t offset, struct cursor *bytes)
{
	const size_t wanted = MIN(dump->size - offset, RECORD_START_SIZE);

	if (offset + wanted > dump->window_end) {
		dump->window_start = offset;
		dump->window_end = MIN(dump->size, offset + WINDOW_SIZE);
		TRY(file_read_at(dump->fd, dump->window, dump->window_end - offset, offset));
	}
	*bytes = cursor_over(dump->window + (offset - dump->window_start), wanted, dump->swap);
	return NULL;
}

/* `offset` and `size` are those of the whole body, of which `body` may hold only the start. */
static bool read_load(struct dump *dump, struct cursor body, uint64_t time, uint64_t offset,
		      uint64_t size)
{
	const size_t available = cursor_left(&body);

	cursor_take(&body, 2 * sizeof(uint32_t) + sizeof(uint64_t)); /* pid, tid and vma */

	const uint64_t start = cursor_u64(&body), code_size = cursor_u64(&body);
	const uint64_t index = cursor_u64(&body);
	const char *name = cursor_string(&body);
	const size_t used = available - cursor_left(&body);
	const uint64_t address = offset + used;

	if (body.overrun || code_size > size - used || start + code_size < start)
		return false;
	if (!code_size)
		return true;
	vector_push(&dump->table->entries,
		    (struct symtab_entry){ address, arena_strdup(dump->names, name),
					   symtab_size(code_size) });
	vector_push(&dump->loads->list, (struct jit_load){ time, start, code_size, address });

	struct jit_load *code = table_get(&dump->code_of_index, index);

	if (!code) {
		code = ARENA_NEW(&dump->arena, struct jit_load);
		table_add(&dump->code_of_index, index, code);
	}
	*code = *vector_last(&dump->loads->list);
	return true;
}

static bool read_move(struct dump *dump, struct cursor body, uint64_t time)
{
	cursor_take(&body, 2 * sizeof(uint32_t) + 2 * sizeof(uint64_t)); /* up to the old address */

	const uint64_t start = cursor_u64(&body), size = cursor_u64(&body);
	const struct jit_load *code = table_get(&dump->code_of_index, cursor_u64(&body));

	if (body.overrun || start + size < start)
		return false;
	if (code && size)
		vector_push(
			&dump->loads->list,
			(struct jit_load){ time, start, MIN(size, code->size), code->dso_address });
	return true;
}

static struct error *read_record(struct dump *dump, uint64_t *offset)
{
	struct cursor record;

	TRY(peek(dump, *offset, &record));

	const uint32_t kind = cursor_u32(&record), size = cursor_u32(&record);
	const uint64_t time = cursor_u64(&record);

	if (record.overrun || size > dump->size - *offset)
		return error_at(ERR_CORRUPT, *offset, "the file ends inside a record");
	if (size < JIT_RECORD_HEADER_SIZE)
		return error_at(ERR_CORRUPT, *offset, "a record of %u bytes is too short", size);
	if (dump->table->entries.count == SYMTAB_MOST_ENTRIES)
		return error_at(ERR_UNSUPPORTED, *offset, "more than %u loads",
				SYMTAB_MOST_ENTRIES);

	const uint64_t body_size = size - JIT_RECORD_HEADER_SIZE;
	const struct cursor body = cursor_split(&record, MIN(body_size, cursor_left(&record)));

	if ((kind == JIT_CODE_LOAD &&
	     !read_load(dump, body, time, *offset + JIT_RECORD_HEADER_SIZE, body_size)) ||
	    (kind == JIT_CODE_MOVE && !read_move(dump, body, time)))
		return error_at(ERR_CORRUPT, *offset, "a record's code or name overruns it");
	*offset += size;
	return NULL;
}

static struct error *read_records(struct dump *dump)
{
	struct cursor header;

	if (dump->size < JIT_HEADER_SIZE)
		return error_at(ERR_CORRUPT, dump->size, "the file ends inside its header");
	TRY(peek(dump, 0, &header));

	const uint32_t magic = cursor_u32(&header);

	header.swap = dump->swap = magic != JIT_MAGIC;
	cursor_u32(&header); /* the version */

	uint64_t offset = cursor_u32(&header);

	if ((dump->swap && magic != __builtin_bswap32(JIT_MAGIC)) || offset < JIT_HEADER_SIZE ||
	    offset > dump->size)
		return error_at(ERR_CORRUPT, 0, "not a jitdump file");
	while (offset < dump->size)
		TRY(read_record(dump, &offset));
	return NULL;
}

static int compare_loads(const void *a, const void *b)
{
	const struct jit_load *first = a, *second = b;

	return COMPARE(first->time, second->time)
		       ?: COMPARE(first->dso_address, second->dso_address)
		       ?: COMPARE(first->start, second->start);
}

struct error *jit_dump_read(const char *path, struct arena *names, struct symtab *table,
			    struct jit_loads *loads)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(file_open_regular(path, &fd));
	if (fstat(fd, &status))
		return error_os("%s", path);

	AUTO_FREE uint8_t *window = xmalloc(WINDOW_SIZE);
	struct dump dump = { .fd = fd,
			     .size = (uint64_t)status.st_size,
			     .window = window,
			     .names = names,
			     .table = table,
			     .loads = loads };
	struct error *error = read_records(&dump);

	table_deinit(&dump.code_of_index);
	arena_deinit(&dump.arena);
	vector_sort(&loads->list, compare_loads);
	return error_wrap(error, "%s", path);
}
