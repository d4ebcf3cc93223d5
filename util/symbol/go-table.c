#include "util/symbol/go-table.h"

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/symbol/elf-pointers.h"

#define MAGIC_1_2 0xfffffffbU
#define MAGIC_1_16 0xfffffffaU
#define MAGIC_1_18 0xfffffff0U
#define MAGIC_1_20 0xfffffff1U

/* In the runtime's moduledata, `text` follows a pointer, six slices and three more words. */
#define MODULE_TEXT_WORD 22

/* The parts of the table, in the order of their offsets in its header. */
enum part {
	PART_NAMES,
	PART_UNITS,
	PART_FILES,
	PART_VALUES,
	PART_FUNCTIONS,
	PART_COUNT
};

struct go_function {
	uint64_t start, end;
	uint64_t record; /* from the start of PART_FUNCTIONS */
};

struct go_table {
	const struct elf_file *file;
	uint64_t address, offset; /* of the header */
	uint32_t magic;
	uint8_t instruction_size, word_size;
	uint64_t function_count;
	struct cursor parts[PART_COUNT];
	uint64_t part_offsets[PART_COUNT];

	VECTOR(struct go_function) functions;
	struct table frames;	 /* by address */
	struct table file_names; /* by offset in PART_FILES */
	struct arena arena;
};

/* What is used of the runtime's _func. */
struct go_record {
	uint32_t name, files, lines, unit;
};

void go_table_close(struct go_table *table)
{
	vector_deinit(&table->functions);
	table_deinit(&table->frames);
	table_deinit(&table->file_names);
	arena_deinit(&table->arena);
	free(table);
}

static struct error *damaged(const struct go_table *table, const char *cause)
{
	return error_at(ERR_CORRUPT, table->offset, "%s: Go's function table: %s",
			table->file->path, cause);
}

static struct cursor part_from(const struct go_table *table, enum part part, uint64_t offset)
{
	struct cursor in = table->parts[part];

	cursor_take(&in, offset);
	return in;
}

/* Since 1.18 a function's start is a 32-bit offset in the text; before, it was a pointer. */
static bool has_offsets(const struct go_table *table)
{
	return table->magic != MAGIC_1_16;
}

static size_t start_size(const struct go_table *table)
{
	return has_offsets(table) ? sizeof(uint32_t) : table->word_size;
}

static bool read_header(struct go_table *table, struct cursor in)
{
	const struct cursor whole = in;

	table->magic = cursor_u32(&in);
	if (table->magic != MAGIC_1_16 && table->magic != MAGIC_1_18 && table->magic != MAGIC_1_20)
		return false;

	const uint16_t padding = cursor_u16(&in);

	table->instruction_size = cursor_u8(&in);
	table->word_size = cursor_u8(&in);
	if (padding || !table->instruction_size || table->word_size != elf_word_size(table->file))
		return false;
	table->function_count = cursor_word(&in, table->word_size);
	/* The number of files; and the start of the text, which not every linker fills in. */
	cursor_take(&in, (size_t)table->word_size * (1 + has_offsets(table)));
	for (size_t part = 0; part < PART_COUNT; part++) {
		const uint64_t offset = cursor_word(&in, table->word_size);

		if (offset > cursor_left(&whole) || offset < (uint64_t)(in.at - whole.at))
			return false;
		table->part_offsets[part] = offset;
		table->parts[part] = whole;
		table->parts[part].at += offset;
		if (part && offset < table->part_offsets[part - 1])
			return false;
		if (part)
			table->parts[part - 1].end = table->parts[part].at;
	}
	return !in.overrun &&
	       table->function_count < cursor_left(&table->parts[PART_FUNCTIONS]) / 8;
}

static bool read_header_in(struct go_table *table, const struct elf_section *section, bool search)
{
	struct cursor in = elf_section_cursor(table->file, section);

	table->address = section->header.sh_addr;
	table->offset = section->header.sh_offset;
	while (!read_header(table, in)) {
		if (!search || !cursor_take(&in, sizeof(uint32_t)))
			return false;
		table->address += sizeof(uint32_t);
		table->offset += sizeof(uint32_t);
	}
	return true;
}

static struct error *find_header(struct go_table *table)
{
	const struct elf_file *file = table->file;
	struct elf_section section;

	if (elf_file_find_section(file, ".gopclntab", &section) ||
	    elf_file_find_section(file, ".data.rel.ro.gopclntab", &section)) {
		if (read_header_in(table, &section, false))
			return NULL;
		return damaged(table, table->magic == MAGIC_1_2
					      ? "its format is older than Go 1.16"
					      : "its header is damaged, or of an unknown format");
	}
	/* A C linker merges that second section into this one. */
	if (elf_file_find_section(file, ".data.rel.ro", &section) &&
	    read_header_in(table, &section, true))
		return NULL;
	return error_new(ERR_UNSUPPORTED, "%s: Go's function table was not found", file->path);
}

/* The module's record starts with pointers to the header and to the names. */
static bool find_text_in(const struct go_table *table, const struct elf_section *section,
			 uint64_t *text)
{
	AUTO_VECTOR struct elf_pointers words = { 0 };

	elf_pointers_read(&words, table->file, section->header.sh_addr,
			  elf_section_cursor(table->file, section));
	for (size_t i = 0; i + MODULE_TEXT_WORD < words.list.count; i++) {
		const uint64_t *module = &words.list.items[i];

		if (module[0] == table->address &&
		    module[1] == table->address + table->part_offsets[PART_NAMES]) {
			*text = module[MODULE_TEXT_WORD];
			return true;
		}
	}
	return false;
}

/* Go's text need not start where .text does: a C linker puts its own code first. */
static bool find_text(const struct go_table *table, uint64_t *text)
{
	struct elf_section section;

	return (elf_file_find_section(table->file, ".go.module", &section) ||
		elf_file_find_section(table->file, ".noptrdata", &section)) &&
	       find_text_in(table, &section, text);
}

/* The list pairs each function's start with the offset of its record, and ends with an end. */
static struct error *list_functions(struct go_table *table)
{
	const size_t count = 2 * table->function_count + 1;
	struct cursor in = table->parts[PART_FUNCTIONS];
	struct cursor list = cursor_split(&in, count * start_size(table));
	AUTO_VECTOR struct elf_pointers words = { 0 };
	uint64_t text = 0;

	if (in.overrun || table->function_count > SYMTAB_MOST_ENTRIES / 4)
		return damaged(table, "it counts too many functions");
	if (!has_offsets(table))
		elf_pointers_read(&words, table->file,
				  table->address + table->part_offsets[PART_FUNCTIONS], list);
	else if (!find_text(table, &text))
		return damaged(table, "no module says where its code starts");
	while (words.list.count < count)
		vector_push(&words.list, cursor_u32(&list));
	for (size_t i = 0; i + 2 < count; i += 2) {
		const uint64_t *word = &words.list.items[i];

		if (word[2] < word[0])
			return damaged(table, "its functions are out of order");
		vector_push(&table->functions,
			    (struct go_function){ text + word[0], text + word[2], word[1] });
	}
	return NULL;
}

struct error *go_table_open(const struct elf_file *file, struct go_table **result)
{
	*result = NULL;
	if (!elf_file_has_section(file, ".gopclntab") &&
	    !elf_file_has_section(file, ".go.buildinfo"))
		return NULL;

	CLEANUP(go_table_close_cleanup) struct go_table *table = NEW(struct go_table);

	table->file = file;
	for (size_t part = 0; part < PART_COUNT; part++)
		table->parts[part] = elf_file_cursor(file, NULL, 0);
	TRY(find_header(table));
	TRY(list_functions(table));
	*result = TAKE(table);
	return NULL;
}

static bool read_record(const struct go_table *table, const struct go_function *function,
			struct go_record *record)
{
	struct cursor in = part_from(table, PART_FUNCTIONS, function->record);

	cursor_take(&in, start_size(table));
	record->name = cursor_u32(&in);
	cursor_take(&in, 3 * sizeof(uint32_t)); /* args, deferreturn, pcsp */
	record->files = cursor_u32(&in);
	record->lines = cursor_u32(&in);
	cursor_u32(&in); /* npcdata */
	record->unit = cursor_u32(&in);
	return !in.overrun;
}

static const char *text_at(const struct go_table *table, enum part part, uint32_t offset)
{
	struct cursor in = part_from(table, part, offset);
	const char *text = cursor_string(&in);

	return in.overrun ? NULL : text;
}

struct error *go_symbols_add(struct symtab *symbols, const struct elf_file *file)
{
	CLEANUP(go_table_close_cleanup) struct go_table *table = NULL;

	TRY(go_table_open(file, &table));
	if (!table)
		return NULL;
	vector_for_each(function, &table->functions) {
		struct go_record record;
		const char *name = read_record(table, function, &record)
					   ? text_at(table, PART_NAMES, record.name)
					   : NULL;

		if (!name)
			return damaged(table, "a function's record or name lies outside it");
		if (*name)
			vector_push(&symbols->entries,
				    (struct symtab_entry){
					    .start = function->start,
					    .name = name,
					    .size = symtab_size(function->end - function->start) });
	}
	return NULL;
}

/*
 * A value that changes along a function is a run of pairs: the change, with its sign in the lowest
 * bit, and the number of instructions for which it holds. Negative where there is none.
 */
static int32_t value_at(const struct go_table *table, uint32_t run, uint64_t offset)
{
	struct cursor in = part_from(table, PART_VALUES, run);
	uint32_t value = UINT32_MAX;

	for (uint64_t reached = 0; run;) {
		const uint32_t change = (uint32_t)cursor_uleb128(&in);

		if (in.overrun || (!change && reached))
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		reached += (uint64_t)(uint32_t)cursor_uleb128(&in) * table->instruction_size;
		if (offset < reached)
			return (int32_t)value;
		if (!reached)
			break;
	}
	return -1;
}

static const char *file_name(struct go_table *table, uint64_t index)
{
	struct cursor in = part_from(table, PART_UNITS, index * sizeof(uint32_t));
	const uint32_t offset = cursor_u32(&in);
	const char *raw = in.overrun ? NULL : text_at(table, PART_FILES, offset);
	const char *name = raw ? table_get(&table->file_names, offset) : NULL;

	if (raw && !name) {
		name = text_printable(&table->arena, raw, SIZE_MAX);
		table_add(&table->file_names, offset, (void *)name);
	}
	return name;
}

const struct source_frame *go_table_frame_at(struct go_table *table, uint64_t address)
{
	struct source_frame *frame = table_get(&table->frames, address);

	if (frame)
		return frame;

	const struct go_function *function = vector_floor(&table->functions, start, address);
	struct go_record record;

	if (!function || address >= function->end || !read_record(table, function, &record))
		return NULL;

	const int32_t file = value_at(table, record.files, address - function->start);
	const int32_t line = value_at(table, record.lines, address - function->start);

	if (file < 0 || line < 0)
		return NULL;
	frame = ARENA_NEW(&table->arena, struct source_frame);
	frame->line.file = file_name(table, (uint64_t)record.unit + (uint64_t)file);
	frame->line.line = frame->line.file ? (uint32_t)line : 0;
	table_add(&table->frames, address, frame);
	return frame;
}
