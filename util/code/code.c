#include "util/code/code.h"

#include "util/symbol/code-image.h"

#include <elfutils/libdw.h>
#include <gelf.h>

#define LIMIT_FUNCTION_SIZE (1 * MIB)
#define UNNAMED_CODE_REACH (4 * KIB)
#define MOST_INSTRUCTIONS_SEARCHED 512

void code_cache_deinit(struct code_cache *cache)
{
	struct function_code *function;
	struct code_image *image;

	table_for_each(image, &cache->jit_dumps) {
		code_image_deinit(image);
		free(image);
	}
	table_deinit(&cache->jit_dumps);
	table_for_each(function, &cache->functions) {
		vector_deinit(&function->instructions);
		vector_deinit(&function->jumps);
		free(function->bytes);
		free(function);
	}
	table_deinit(&cache->functions);
}

static const struct architecture *architecture_of_machine(unsigned machine)
{
	if (machine == EM_X86_64)
		return &architecture_x86_64;
	return machine == EM_AARCH64 ? &architecture_arm64 : NULL;
}

static const struct architecture *architecture_of(Elf *elf)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	return architecture_of_machine(header.e_machine);
}

/* The file's bytes for the function, or NULL. */
static const uint8_t *function_bytes(Elf *elf, const struct function_code *function)
{
	const uint64_t size = function->end - function->start;
	size_t count = 0;
	GElf_Phdr segment;

	(void)elf_getphdrnum(elf, &count);
	for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &segment); i++) {
		const uint64_t offset = function->start - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || offset >= segment.p_filesz ||
		    size > segment.p_filesz - offset)
			continue;

		const Elf_Data *data = elf_getdata_rawchunk(
			elf, (int64_t)(segment.p_offset + offset), size, ELF_T_BYTE);

		return data ? data->d_buf : NULL;
	}
	return NULL;
}

static bool describe_next(const struct function_code *function, csh capstone, cs_insn *decoded,
			  struct cursor code, struct instruction *instruction)
{
	const struct architecture *architecture = function->architecture;
	size_t left = cursor_left(&code);
	uint64_t address = instruction->address;
	struct cursor word = code;

	instruction->length = architecture->fixed_length;
	if (left < instruction->length)
		return false;
	if (architecture->describe_word &&
	    architecture->describe_word(cursor_u32(&word), instruction))
		return true;
	if (cs_disasm_iter(capstone, &code.at, &left, &address, decoded)) {
		instruction->length = (uint8_t)decoded->size;
		architecture->describe(capstone, decoded, instruction);
	} else {
		instruction->written = BIT(REGISTER_NONE) - 1;
	}
	if (instruction->flow == FLOW_CALL)
		instruction->written |= architecture->call_clobbers;
	return instruction->length;
}

static int compare_jumps(const void *a, const void *b)
{
	return COMPARE(((const struct jump *)a)->target, ((const struct jump *)b)->target);
}

static void decode(struct function_code *function, const uint8_t *bytes)
{
	const struct architecture *architecture = function->architecture;
	struct cursor code = cursor_over(bytes, function->end - function->start, false);
	csh capstone;

	if (cs_open(architecture->capstone_arch, architecture->capstone_mode, &capstone))
		return;
	cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
	function->bytes = xmemdup(bytes, cursor_left(&code));

	cs_insn *decoded = allocated(cs_malloc(capstone));

	while (cursor_left(&code)) {
		struct instruction instruction = {
			.address = function->end - cursor_left(&code),
			.operand = { .base = REGISTER_NONE, .index = REGISTER_NONE },
		};

		if (!describe_next(function, capstone, decoded, code, &instruction))
			break;
		if (instruction.target)
			vector_push(
				&function->jumps,
				(struct jump){ instruction.target, function->instructions.count });
		vector_push(&function->instructions, instruction);
		cursor_take(&code, instruction.length);
	}
	vector_sort(&function->jumps, compare_jumps);
	cs_free(decoded, 1);
	cs_close(&capstone);
}

/* Widens the range to the stretch over which the address's call-frame rule holds. */
static bool widen_to_rule(Dwarf_CFI *rules, uint64_t address, struct function_code *range)
{
	AUTO_FREE Dwarf_Frame *rule = NULL;
	Dwarf_Addr start, end;

	if (dwarf_cfi_addrframe(rules, address, &rule) ||
	    dwarf_frame_info(rule, &start, &end, NULL) < 0 || start > address || end <= address)
		return false;
	range->start = MIN(range->start, start);
	range->end = MAX(range->end, end);
	return true;
}

/* A stripped binary still has call-frame rules, and those start where instructions do. */
static bool find_unnamed_code(Elf *elf, uint64_t address, struct function_code *range)
{
	Dwarf_CFI *rules = dwarf_getcfi_elf(elf);

	range->start = range->end = address;
	while (range->end - address < UNNAMED_CODE_REACH && widen_to_rule(rules, range->end, range))
		continue;
	while (range->end > address && address - range->start < UNNAMED_CODE_REACH &&
	       widen_to_rule(rules, range->start - 1, range))
		continue;
	dwarf_cfi_end(rules);
	return range->end > address;
}

static bool find_extent(const struct frame *frame, uint64_t address, struct function_code *range)
{
	const struct symbol *symbol = frame_symbol(frame);

	if (!symbol)
		return find_unnamed_code(dso_elf(frame->dso), address, range);
	range->start = address - (frame->address - symbol->start);
	range->end = range->start + symbol->size;
	return true;
}

static bool is_same_function(const void *item, const void *wanted)
{
	const struct function_code *a = item, *b = wanted;

	return a->dso == b->dso && a->start == b->start && a->end == b->end;
}

/* `is_new` says that it has yet to be decoded. */
static struct function_code *cached_function(struct code_cache *cache,
					     const struct function_code *wanted, bool *is_new)
{
	const uint64_t hash = hash_pair(wanted->dso->index, wanted->start);
	struct function_code *function =
		table_find(&cache->functions, hash, is_same_function, wanted);

	*is_new = !function;
	if (*is_new) {
		function = xmemdup(wanted, sizeof(*wanted));
		table_add(&cache->functions, hash, function);
	}
	return function;
}

static enum code_status find_instruction(const struct function_code *function, uint64_t address,
					 struct code_point *point)
{
	const struct instruction *found = vector_floor(&function->instructions, address, address);

	if (!found || found->address != address)
		return CODE_UNDECODABLE;
	*point = (struct code_point){ function, (size_t)(found - function->instructions.items) };
	return CODE_FOUND;
}

static const struct code_image *jit_image(struct code_cache *cache, struct dso *dso)
{
	struct code_image *image = table_get(&cache->jit_dumps, dso->index);

	if (!image) {
		image = NEW(struct code_image);
		code_image_init(image, dso);
		table_add(&cache->jit_dumps, dso->index, image);
	}
	return image;
}

/* Runtimes use an address again for other code, so dso addresses stand for ELF addresses here. */
static enum code_status find_jit_code(struct code_cache *cache, const struct frame *frame,
				      struct code_point *point)
{
	const struct code_image *image = jit_image(cache, frame->dso);
	const struct symbol *symbol = frame_symbol(frame);
	bool is_new;

	if (image->lack || !symbol || !architecture_of_machine(image->machine))
		return CODE_MISSING;
	if (symbol->size > LIMIT_FUNCTION_SIZE)
		return CODE_UNDECODABLE;

	const struct function_code wanted = { .architecture =
						      architecture_of_machine(image->machine),
					      .dso = frame->dso,
					      .start = symbol->start,
					      .end = symbol->start + symbol->size };
	struct function_code *function = cached_function(cache, &wanted, &is_new);
	AUTO_STRBUF struct strbuf bytes = { 0 };
	struct error *error =
		is_new ? code_image_read(image, symbol->start, symbol->size, &bytes) : NULL;

	if (is_new && !error && bytes.length == symbol->size)
		decode(function, (const uint8_t *)bytes.bytes);
	error_free(error);
	return find_instruction(function, frame->address, point);
}

enum code_status code_find(struct code_cache *cache, const struct frame *frame,
			   struct code_point *point)
{
	if (frame->dso && frame->dso->kind == DSO_JIT_DUMP)
		return find_jit_code(cache, frame, point);

	Elf *elf = frame->dso ? dso_elf(frame->dso) : NULL;
	struct function_code wanted = { .architecture = architecture_of(elf), .dso = frame->dso };
	uint64_t address;
	bool is_new;

	if (!wanted.architecture)
		return CODE_MISSING;
	if (!dso_elf_address(frame->dso, frame->address, &address) ||
	    !find_extent(frame, address, &wanted) ||
	    wanted.end - wanted.start > LIMIT_FUNCTION_SIZE)
		return CODE_UNDECODABLE;

	struct function_code *function = cached_function(cache, &wanted, &is_new);
	const uint8_t *bytes = is_new ? function_bytes(elf, function) : NULL;

	if (bytes)
		decode(function, bytes);
	return find_instruction(function, address, point);
}

/* The last of the jumps to an instruction, or NULL. The others stand just before it. */
static const struct jump *last_jump_to(struct code_point point)
{
	const uint64_t address = code_instruction(point)->address;
	const struct jump *jump = vector_floor(&point.function->jumps, target, address);

	return jump && jump->target == address ? jump : NULL;
}

bool code_is_jump_target(struct code_point point)
{
	return last_jump_to(point);
}

/* Padding after a plain jump is never run. */
static bool is_fallen_into(struct code_point point)
{
	while (point.index) {
		point = code_step(point, -1);

		const struct instruction *earlier = code_instruction(point);

		if (earlier->flow == FLOW_JUMP)
			return false;
		if (earlier->flow != FLOW_NEXT || earlier->written || earlier->access_size ||
		    !earlier->control.keeps_flags || !point.index || code_is_jump_target(point))
			return true;
	}
	return false;
}

size_t code_predecessors(struct code_point point, struct code_point *found, size_t room)
{
	const struct jump *jumps = point.function->jumps.items, *last = last_jump_to(point);
	size_t count = 0;

	/* Callers come there too. */
	if (!point.index)
		return 0;
	if (is_fallen_into(point))
		found[count++] = code_step(point, -1);
	for (size_t left = last ? (size_t)(last - jumps) + 1 : 0;
	     left && count <= room && jumps[left - 1].target == last->target; left--, count++) {
		if (count < room)
			found[count] = (struct code_point){ point.function, jumps[left - 1].from };
	}
	return count;
}

/* The instructions that a search has reached, in the order in which it visits them. */
struct definition_search {
	size_t indexes[MOST_INSTRUCTIONS_SEARCHED];
	size_t count;
};

static bool reach(struct definition_search *search, size_t index)
{
	for (size_t i = 0; i < search->count; i++) {
		if (search->indexes[i] == index)
			return true;
	}
	if (search->count == ARRAY_SIZE(search->indexes))
		return false;
	search->indexes[search->count++] = index;
	return true;
}

/* False at the function's entry, where registers hold what the caller left. */
static bool reach_predecessors(struct definition_search *search, struct code_point point)
{
	const struct jump *jumps = point.function->jumps.items, *last = last_jump_to(point);

	if (!point.index)
		return false;
	for (size_t left = last ? (size_t)(last - jumps) + 1 : 0;
	     left && jumps[left - 1].target == last->target; left--) {
		if (!reach(search, jumps[left - 1].from))
			return false;
	}
	return code_instruction(code_step(point, -1))->flow == FLOW_JUMP ||
	       reach(search, point.index - 1);
}

bool code_find_definition(struct code_point point, unsigned number, struct code_point *definition)
{
	struct definition_search search = { .count = 0 };
	size_t found = 0;

	if (!reach_predecessors(&search, point))
		return false;
	for (size_t i = 0; i < search.count; i++) {
		point.index = search.indexes[i];
		if (code_instruction(point)->written & BIT(number)) {
			*definition = point;
			found++;
		} else if (!reach_predecessors(&search, point)) {
			return false;
		}
	}
	return found == 1;
}
