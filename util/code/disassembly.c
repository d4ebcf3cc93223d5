#include "util/code/disassembler.h"
#include "util/code/x86-length.h"

#define WORD_SIZE 4
#define THUMB_SIZE 2
#define FIRST_WIDE_THUMB 0xe8 /* as the upper byte of an instruction's first half */

static const struct asm_machine {
	unsigned machine;
	cs_arch arch;
	cs_mode mode;
	void (*describe)(struct disassembler *state, struct asm_line *line);
} machines[] = {
	{ EM_X86_64, CS_ARCH_X86, CS_MODE_64, x86_describe_line },
	{ EM_386, CS_ARCH_X86, CS_MODE_32, x86_describe_line },
	{ EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, arm64_describe_line },
	{ EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, arm_describe_line },
};

void disassembler_forget_written(struct disassembler *state, int (*number)(unsigned reg))
{
	cs_regs read, written;
	uint8_t read_count, count;

	if (!state->known)
		return;
	if (cs_regs_access(state->capstone, state->decoded, read, &read_count, written, &count)) {
		state->known = 0;
		return;
	}
	for (uint8_t i = 0; i < count; i++) {
		if (number(written[i]) >= 0)
			state->known &= ~(uint32_t)BIT(number(written[i]));
	}
}

/* The bytes up to the next address at which an instruction is known to start, or to the end. */
static size_t room_at(const struct asm_request *request, uint64_t address)
{
	const size_t passed =
		count_at_most(request->starts, request->start_count, sizeof(uint64_t), 0, address);
	const size_t left = request->size - (address - request->address);

	return passed < request->start_count ? MIN(request->starts[passed] - address, left) : left;
}

/* Follows Arm's changes of instruction set. Returns the size of the data here, or 0 for code. */
static size_t enter_region(struct disassembler *state, uint64_t address)
{
	const struct elf_code *code = &state->request->image->elf_code;
	const struct code_region *region = vector_floor(&code->regions, start, address);
	const bool is_arm = state->request->image->machine == EM_ARM;
	size_t size = WORD_SIZE - address % WORD_SIZE;

	if (table_get(&state->literals, address))
		return size;
	if (region && region->kind == REGION_DATA)
		return region == vector_last(&code->regions) ? size
							     : MIN(size, region[1].start - address);
	if (is_arm && region && (region->kind == REGION_THUMB) != state->is_thumb) {
		state->is_thumb = !state->is_thumb;
		cs_option(state->capstone, CS_OPT_MODE,
			  state->is_thumb ? CS_MODE_THUMB : CS_MODE_ARM);
	}
	return 0;
}

static void show_bytes(struct asm_line *line, size_t size, bool as_word, struct arena *arena)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct cursor bytes =
		cursor_over(line->bytes, size, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	line->length = (uint8_t)size;
	line->mnemonic = ".byte";
	if (as_word && size == WORD_SIZE) {
		line->mnemonic = line->kind == ASM_DATA ? ".word" : ".inst";
		strbuf_addf(&text, "0x%08" PRIx32, cursor_u32(&bytes));
	}
	while (cursor_left(&bytes))
		strbuf_addf(&text, "%s0x%02x", text.length ? "," : "", cursor_u8(&bytes));
	line->operands = arena_strdup(arena, strbuf_text(&text));
}

/* A direct target is the last operand. AT&T operands lose their spaces, as in objdump. */
static void show_decoded(struct asm_line *line, const cs_insn *decoded, bool is_compact,
			 struct arena *arena)
{
	char *operands = arena_strdup(arena, decoded->op_str), *end = operands;

	for (const char *at = decoded->op_str; *at; at++) {
		if (!is_compact || *at != ' ' || at == decoded->op_str || at[-1] != ',')
			*end++ = *at;
	}
	*end = '\0';
	if (line->has_target) {
		char *space = strrchr(operands, ' ');

		*(space ? space + 1 : operands) = '\0';
	}
	line->length = (uint8_t)decoded->size;
	line->mnemonic = arena_strdup(arena, decoded->mnemonic);
	line->operands = operands;
}

static void decode_line(struct disassembler *state, const struct asm_machine *machine,
			struct asm_line *line, struct arena *arena)
{
	const struct asm_request *request = state->request;
	const bool is_x86 = machine->arch == CS_ARCH_X86;
	const size_t data_size = enter_region(state, line->address);
	const size_t room = room_at(request, line->address);
	const struct x86_shape shape =
		is_x86 ? x86_measure(line->bytes, room, machine->mode == CS_MODE_64)
		       : (struct x86_shape){ 0 };
	const uint8_t *bytes = line->bytes;
	uint64_t address = line->address;
	size_t left = room;

	if (data_size) {
		line->kind = ASM_DATA;
		show_bytes(line, MIN(data_size, room), true, arena);
	} else if (cs_disasm_iter(state->capstone, &bytes, &left, &address, state->decoded) &&
		   (!shape.is_vector || shape.length == state->decoded->size)) {
		machine->describe(state, line);
		show_decoded(line, state->decoded, is_x86 && !request->is_intel, arena);
	} else {
		const bool is_narrow =
			state->is_thumb && (room < THUMB_SIZE || line->bytes[1] < FIRST_WIDE_THUMB);
		const size_t size = is_x86 ? shape.length : is_narrow ? THUMB_SIZE : WORD_SIZE;

		line->kind = ASM_UNKNOWN;
		line->touches_memory = shape.has_memory_operand;
		state->known = 0;
		show_bytes(line, MIN(size, room), !is_x86 && !state->is_thumb, arena);
	}
	/* What follows a jump is reached with other values. */
	if (line->flow == ASM_JUMP || line->flow == ASM_RETURN)
		state->known = 0;
	state->previous_flow = line->flow;
}

struct error *disassemble(const struct asm_request *request, struct arena *arena,
			  struct asm_lines *lines)
{
	const struct asm_machine *machine = NULL;
	struct disassembler state = { request };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i].machine == request->image->machine)
			machine = &machines[i];
	}
	if (!machine || cs_open(machine->arch, machine->mode, &state.capstone))
		return error_new(ERR_UNSUPPORTED,
				 "its code is for ELF machine %u, not x86-64, i386, arm64 or arm",
				 request->image->machine);
	cs_option(state.capstone, CS_OPT_DETAIL, CS_OPT_ON);
	if (machine->arch == CS_ARCH_X86 && !request->is_intel)
		cs_option(state.capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	state.decoded = allocated(cs_malloc(state.capstone));
	for (size_t at = 0; at < request->size; at += vector_last(&lines->list)->length) {
		vector_push(&lines->list, (struct asm_line){ request->address + at,
							     .bytes = request->bytes + at });
		decode_line(&state, machine, vector_last(&lines->list), arena);
	}
	table_deinit(&state.literals);
	cs_free(state.decoded, 1);
	cs_close(&state.capstone);
	return NULL;
}
