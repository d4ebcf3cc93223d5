#include "util/symbol/jit-dwarf.h"

#include "util/data/pack.h"

#include <dwarf.h>

#define DWARF_VERSION 4
#define RANGES_VERSION 2

enum {
	UNIT_CODE = 1,
	FUNCTION_CODE
};

#define ADD_BYTES(out, ...) \
	strbuf_add(out, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* What is not negative reads the same in this form as an unsigned number. */
static void add_leb128(struct strbuf *out, int64_t value)
{
	for (; value < -64 || value > 63; value >>= 7)
		strbuf_add_char(out, (char)(value | 0x80));
	strbuf_add_char(out, (char)(value & 0x7f));
}

static void add_string(struct strbuf *out, const char *text)
{
	strbuf_add(out, text, strlen(text) + 1);
}

/* Leaves room for a unit's length. */
static void begin_unit(struct strbuf *out, uint16_t version)
{
	pack_u32(out, 0);
	strbuf_add(out, &version, sizeof(version));
}

/* Fills in a length that counts all that follows it. */
static void end_length(struct strbuf *out, size_t place)
{
	const uint32_t length = (uint32_t)(out->length - place - sizeof(length));

	memcpy(out->bytes + place, &length, sizeof(length));
}

struct line_program {
	struct strbuf steps, files;
	struct table number_of_file; /* by the name's address */
	struct arena arena;
};

static int64_t number_of_file(struct line_program *program, const char *name)
{
	int64_t *number = table_get(&program->number_of_file, (uintptr_t)name);

	if (!number) {
		number = ARENA_NEW(&program->arena, int64_t);
		table_add(&program->number_of_file, (uintptr_t)name, number);
		*number = (int64_t)program->number_of_file.count;
		add_string(&program->files, name);
		ADD_BYTES(&program->files, 0, 0, 0); /* no folder, date or size */
	}
	return *number;
}

static void add_step(struct strbuf *out, uint8_t opcode, int64_t operand)
{
	ADD_BYTES(out, opcode);
	add_leb128(out, operand);
}

/* A sequence for each run of one line, so that code between them stays without any. */
static void add_run(struct line_program *program, struct source_line line, uint64_t address,
		    uint64_t size)
{
	struct strbuf *out = &program->steps;

	ADD_BYTES(out, 0, 1 + sizeof(address), DW_LNE_set_address);
	pack_u64(out, address);
	add_step(out, DW_LNS_set_file, number_of_file(program, line.file));
	add_step(out, DW_LNS_advance_line, (int64_t)line.line - 1);
	ADD_BYTES(out, DW_LNS_copy);
	add_step(out, DW_LNS_advance_pc, (int64_t)size);
	ADD_BYTES(out, 0, 1, DW_LNE_end_sequence);
}

static void add_runs(struct line_program *program, const struct jit_dump *dump,
		     const struct symbol *function, uint64_t address)
{
	for (uint64_t start = 0, end = 1; start < function->size; start = end++) {
		const struct source_frame *frame = jit_dump_line_at(dump, function->start + start);

		while (end < function->size &&
		       jit_dump_line_at(dump, function->start + end) == frame)
			end++;
		if (frame)
			add_run(program, frame->line, address + start, end - start);
	}
}

static void write_lines(struct strbuf *out, const struct line_program *program)
{
	begin_unit(out, DWARF_VERSION);

	const size_t header_length = pack_count(out);

	/* Steps of one byte and one operation, all statements; a line base of 0 and range of 1. */
	ADD_BYTES(out, 1, 1, 1, 0, 1);
	/* The first special opcode, and how many operands each standard one has. */
	ADD_BYTES(out, DW_LNS_set_isa + 1, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);
	ADD_BYTES(out, 0); /* no folders */
	strbuf_add(out, program->files.bytes, program->files.length);
	ADD_BYTES(out, 0);
	end_length(out, header_length);
	strbuf_add(out, program->steps.bytes, program->steps.length);
	end_length(out, 0);
}

static void add_named_range(struct strbuf *out, uint8_t code, const char *name, uint64_t address,
			    uint64_t size)
{
	ADD_BYTES(out, code);
	add_string(out, name);
	pack_u64(out, address);
	pack_u64(out, size);
}

#define NAMED_RANGE \
	DW_AT_name, DW_FORM_string, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data8

static void write_unit(struct jit_dwarf *dwarf, const char *file, const struct symbol *function,
		       uint64_t address)
{
	ADD_BYTES(&dwarf->abbreviations, UNIT_CODE, DW_TAG_compile_unit, DW_CHILDREN_yes,
		  NAMED_RANGE, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0);
	ADD_BYTES(&dwarf->abbreviations, FUNCTION_CODE, DW_TAG_subprogram, DW_CHILDREN_no,
		  NAMED_RANGE, 0, 0, 0);

	begin_unit(&dwarf->info, DWARF_VERSION);
	pack_u32(&dwarf->info, 0); /* where the abbreviations are */
	ADD_BYTES(&dwarf->info, sizeof(address));
	add_named_range(&dwarf->info, UNIT_CODE, file, address, function->size);
	pack_u32(&dwarf->info, 0); /* where the lines are */
	add_named_range(&dwarf->info, FUNCTION_CODE, function->linkage_name, address,
			function->size);
	ADD_BYTES(&dwarf->info, 0);
	end_length(&dwarf->info, 0);

	begin_unit(&dwarf->ranges, RANGES_VERSION);
	pack_u32(&dwarf->ranges, 0); /* where the unit is */
	ADD_BYTES(&dwarf->ranges, sizeof(address), 0, 0, 0, 0, 0);
	pack_u64(&dwarf->ranges, address);
	pack_u64(&dwarf->ranges, function->size);
	strbuf_repeat(&dwarf->ranges, '\0', 2 * sizeof(address));
	end_length(&dwarf->ranges, 0);
}

void jit_dwarf_write(struct jit_dwarf *dwarf, const struct jit_dump *dump,
		     const struct symbol *function, uint64_t address)
{
	struct line_program program = { 0 };

	add_runs(&program, dump, function, address);
	if (program.steps.length) {
		write_lines(&dwarf->lines, &program);
		write_unit(dwarf, program.files.bytes, function, address);
	}
	strbuf_deinit(&program.steps);
	strbuf_deinit(&program.files);
	table_deinit(&program.number_of_file);
	arena_deinit(&program.arena);
}

void jit_dwarf_deinit(struct jit_dwarf *dwarf)
{
	strbuf_deinit(&dwarf->info);
	strbuf_deinit(&dwarf->abbreviations);
	strbuf_deinit(&dwarf->lines);
	strbuf_deinit(&dwarf->ranges);
}
