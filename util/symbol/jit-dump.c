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
#define V8_HEADER_PADDING 0xdeadbeef
#define LARGEST_TABLE (256 * MIB)

/* Only each record's start is read: the code after the name is most of the file. */
#define RECORD_START_SIZE (64 * KIB)
#define WINDOW_SIZE (4 * RECORD_START_SIZE)

enum jit_record_kind {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
	JIT_CODE_DEBUG_INFO,
	JIT_CODE_UNWINDING_INFO = 4,
};

/* Where the body is of a record that describes a later load. Its offset is 0 if there is none. */
struct table_place {
	uint64_t offset, size;
};

struct dump_reader {
	int fd;
	uint64_t size;
	bool swap;
	uint8_t *window;
	uint64_t window_start, window_end;

	struct arena *names;
	struct symtab *table;
	struct jit_dump *result;
	struct table code_of_index;    /* its dso address, for moves */
	struct table lines_of_address; /* of struct table_place */
	struct table_place unwinding;
	struct error *table_damage; /* the first; it costs no names */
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
static struct error *peek(struct dump_reader *reader, uint64_t offset, struct cursor *bytes)
{
	const size_t wanted = MIN(reader->size - offset, RECORD_START_SIZE);

	if (offset + wanted > reader->window_end) {
		reader->window_start = offset;
		reader->window_end = MIN(reader->size, offset + WINDOW_SIZE);
		TRY(file_read_at(reader->fd, reader->window, reader->window_end - offset, offset));
	}
	*bytes =
		cursor_over(reader->window + (offset - reader->window_start), wanted, reader->swap);
	return NULL;
}

/* Gives nothing if the record cannot be read, which its reader then takes for damage. */
static struct cursor read_table(const struct dump_reader *reader, struct table_place place,
				struct strbuf *buffer)
{
	const size_t size = place.size <= LARGEST_TABLE ? place.size : 0;
	char *bytes = strbuf_extend(buffer, size);
	struct error *error = file_read_at(reader->fd, bytes, size, place.offset);
	const struct cursor body = cursor_over(bytes, error ? 0 : size, reader->swap);

	error_free(error);
	return body;
}

static void note_table_damage(struct dump_reader *reader, struct table_place place,
			      const char *what)
{
	if (!reader->table_damage)
		reader->table_damage = error_at(
			ERR_CORRUPT, place.offset - JIT_RECORD_HEADER_SIZE,
			"a function's %s table overruns its record or the limit of %zu MiB", what,
			LARGEST_TABLE / MIB);
}

static void add_tables(struct dump_reader *reader, const struct jit_load *load, const char *name)
{
	AUTO_STRBUF struct strbuf buffer = { 0 };
	struct table_place *lines = table_get(&reader->lines_of_address, load->start);
	struct jit_piece piece = { load->dso_address, load->size };

	if (lines && lines->offset &&
	    !jit_lines_add(&reader->result->lines, read_table(reader, *lines, &buffer), load, name,
			   &piece.lines))
		note_table_damage(reader, *lines, "line");
	if (reader->unwinding.offset &&
	    !jit_frames_init(&piece.frames, reader->names,
			     read_table(reader, reader->unwinding, &buffer), load->size))
		note_table_damage(reader, reader->unwinding, "unwinding");
	if (piece.lines.count || piece.frames.image)
		vector_push(&reader->result->pieces, piece);
	if (lines)
		lines->offset = 0;
	reader->unwinding.offset = 0;
}

static void keep_lines_for_load(struct dump_reader *reader, struct cursor body,
				struct table_place place)
{
	const uint64_t address = cursor_u64(&body);
	struct table_place *kept = table_get(&reader->lines_of_address, address);

	if (kept)
		*kept = place;
	else
		table_add(&reader->lines_of_address, address,
			  arena_copy(&reader->arena, &place, sizeof(place)));
}

/* `offset` and `size` are those of the whole body, of which `body` may hold only the start. */
static bool read_load(struct dump_reader *reader, struct cursor body, uint64_t time,
		      uint64_t offset, uint64_t size)
{
	const size_t available = cursor_left(&body);
	const uint32_t pid = cursor_u32(&body);

	cursor_take(&body, sizeof(uint32_t) + sizeof(uint64_t)); /* tid and vma */

	const uint64_t start = cursor_u64(&body), code_size = cursor_u64(&body);
	const uint64_t index = cursor_u64(&body);
	const char *name = cursor_string(&body);
	const size_t used = available - cursor_left(&body);
	const uint64_t address = offset + used;

	if (body.overrun || code_size > size - used || start + code_size < start)
		return false;
	if (!code_size) {
		reader->unwinding.offset = 0;
		return true;
	}
	vector_push(&reader->table->entries,
		    (struct symtab_entry){ address, arena_strdup(reader->names, name),
					   symtab_size(code_size) });
	vector_push(&reader->result->loads,
		    (struct jit_load){ time, start, code_size, address, pid });
	add_tables(reader, vector_last(&reader->result->loads), name);

	struct jit_load *code = table_get(&reader->code_of_index, index);

	if (!code) {
		code = ARENA_NEW(&reader->arena, struct jit_load);
		table_add(&reader->code_of_index, index, code);
	}
	*code = *vector_last(&reader->result->loads);
	return true;
}

static bool read_move(struct dump_reader *reader, struct cursor body, uint64_t time)
{
	const uint32_t pid = cursor_u32(&body);

	cursor_take(&body, sizeof(uint32_t) + 2 * sizeof(uint64_t)); /* up to the old address */

	const uint64_t start = cursor_u64(&body), size = cursor_u64(&body);
	const struct jit_load *code = table_get(&reader->code_of_index, cursor_u64(&body));

	if (body.overrun || start + size < start)
		return false;
	if (code && size)
		vector_push(&reader->result->loads,
			    (struct jit_load){ time, start, MIN(size, code->size),
					       code->dso_address, pid });
	return true;
}

static struct error *read_record(struct dump_reader *reader, uint64_t *offset)
{
	struct cursor record;

	TRY(peek(reader, *offset, &record));

	const uint32_t kind = cursor_u32(&record), size = cursor_u32(&record);
	const uint64_t time = cursor_u64(&record);

	if (record.overrun || size > reader->size - *offset)
		return error_at(ERR_CORRUPT, *offset, "the file ends inside a record");
	if (size < JIT_RECORD_HEADER_SIZE)
		return error_at(ERR_CORRUPT, *offset, "a record of %u bytes is too short", size);
	if (reader->table->entries.count == SYMTAB_MOST_ENTRIES)
		return error_at(ERR_UNSUPPORTED, *offset, "more than %u loads",
				SYMTAB_MOST_ENTRIES);

	const uint64_t body_size = size - JIT_RECORD_HEADER_SIZE;
	const struct cursor body = cursor_split(&record, MIN(body_size, cursor_left(&record)));
	const struct table_place place = { *offset + JIT_RECORD_HEADER_SIZE, body_size };

	if (kind == JIT_CODE_DEBUG_INFO)
		keep_lines_for_load(reader, body, place);
	if (kind == JIT_CODE_UNWINDING_INFO)
		reader->unwinding = place;
	if ((kind == JIT_CODE_LOAD && !read_load(reader, body, time, place.offset, place.size)) ||
	    (kind == JIT_CODE_MOVE && !read_move(reader, body, time)))
		return error_at(ERR_CORRUPT, *offset, "a record's code or name overruns it");
	*offset += size;
	return NULL;
}

static struct error *read_records(struct dump_reader *reader)
{
	struct cursor header;

	if (reader->size < JIT_HEADER_SIZE)
		return error_at(ERR_CORRUPT, reader->size, "the file ends inside its header");
	TRY(peek(reader, 0, &header));

	const uint32_t magic = cursor_u32(&header);

	header.swap = reader->swap = magic != JIT_MAGIC;
	cursor_u32(&header); /* the version */

	uint64_t offset = cursor_u32(&header);

	cursor_u32(&header); /* the machine */
	reader->result->lines.is_from_v8 = cursor_u32(&header) == V8_HEADER_PADDING;
	if ((reader->swap && magic != __builtin_bswap32(JIT_MAGIC)) || offset < JIT_HEADER_SIZE ||
	    offset > reader->size)
		return error_at(ERR_CORRUPT, 0, "not a jitdump file");
	while (offset < reader->size)
		TRY(read_record(reader, &offset));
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
			    struct jit_dump *dump)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(file_open_regular(path, &fd));
	if (fstat(fd, &status))
		return error_os("%s", path);

	AUTO_FREE uint8_t *window = xmalloc(WINDOW_SIZE);
	struct dump_reader reader = { .fd = fd,
				      .size = (uint64_t)status.st_size,
				      .window = window,
				      .names = names,
				      .table = table,
				      .result = dump };
	struct error *error = read_records(&reader) ?: TAKE(reader.table_damage);

	error_free(reader.table_damage);
	table_deinit(&reader.code_of_index);
	table_deinit(&reader.lines_of_address);
	arena_deinit(&reader.arena);
	vector_sort(&dump->loads, compare_loads);
	jit_lines_finish(&dump->lines);
	return error_wrap(error, "%s", path);
}

void jit_dump_deinit(struct jit_dump *dump)
{
	vector_for_each(piece, &dump->pieces)
		jit_frames_deinit(&piece->frames);
	vector_deinit(&dump->pieces);
	vector_deinit(&dump->loads);
	jit_lines_deinit(&dump->lines);
}

struct jit_piece *jit_dump_piece_at(const struct jit_dump *dump, uint64_t address)
{
	struct jit_piece *piece = vector_floor(&dump->pieces, dso_address, address);

	return piece && address - piece->dso_address < piece->size ? piece : NULL;
}

const struct source_frame *jit_dump_line_at(const struct jit_dump *dump, uint64_t address)
{
	const struct jit_piece *piece = jit_dump_piece_at(dump, address);

	return piece ? jit_lines_find(&dump->lines, piece->lines, address - piece->dso_address)
		     : NULL;
}

Elf *jit_dump_frames_at(const struct jit_dump *dump, uint64_t address, uint64_t *elf_address)
{
	struct jit_piece *piece = jit_dump_piece_at(dump, address);

	if (!piece)
		return NULL;
	*elf_address = address - piece->dso_address;
	return jit_frames_elf(&piece->frames);
}
