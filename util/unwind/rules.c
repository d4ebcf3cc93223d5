#include "util/unwind/rules.h"

#include "util/base/text.h"

#include <dwarf.h>
#include <gelf.h>

/* Entry code without rules, such as the dynamic loader's, is no longer than this. */
#define ENTRY_CODE_SIZE 128

struct frame_tables {
	bool is_open;
	Dwarf_CFI *eh_frame;
	bool has_sought_debug_frame;
	Dwarf_CFI *debug_frame; /* the dso owns it */
};

/* A rule being put together. Padding is zero, so that equal rules have equal bytes. */
union draft {
	struct unwind_rule rule;
	uint8_t room[sizeof(struct unwind_rule) + UNWIND_REGISTERS * sizeof(struct saved_register)];
};

void unwind_rules_forget_frames(struct unwind_rules *rules)
{
	shared_table_deinit(&rules->by_frame);
	table_deinit(&rules->distinct);
	arena_deinit(&rules->arena);
}

void unwind_rules_deinit(struct unwind_rules *rules)
{
	vector_for_each(tables, &rules->by_dso) {
		if (tables->eh_frame)
			dwarf_cfi_end(tables->eh_frame);
	}
	vector_deinit(&rules->by_dso);
	unwind_rules_forget_frames(rules);
}

static struct unwind_expression keep_expression(struct unwind_rules *rules, const Dwarf_Op *ops,
						size_t count)
{
	return (struct unwind_expression){ arena_copy(&rules->arena, ops, count * sizeof(*ops)),
					   count };
}

static void add_saved(struct unwind_rules *rules, struct unwind_rule *rule, unsigned number,
		      const Dwarf_Op *ops, size_t count)
{
	struct saved_register *saved = &rule->saved[rule->saved_count++];
	const bool ends_in_value = ops[count - 1].atom == DW_OP_stack_value;
	const size_t length = count - ends_in_value;

	saved->number = (uint8_t)number;
	saved->is_value = ends_in_value || ops[0].atom == DW_OP_regx;
	if (ops[0].atom != DW_OP_call_frame_cfa || length > 2 ||
	    (length == 2 && ops[1].atom != DW_OP_plus_uconst))
		saved->expression = keep_expression(rules, ops, count);
	else if (length == 2)
		saved->offset = (int64_t)ops[1].number;
	rule->reads_registers |= saved->expression.count > 0;
}

static enum rule_kind translate(struct unwind_rules *rules, const struct unwind_arch *arch,
				Dwarf_Frame *frame, struct unwind_rule *rule)
{
	const int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (return_column < 0 || return_column >= arch->register_count ||
	    dwarf_frame_cfa(frame, &ops, &count) || !count)
		return RULE_ABSENT;
	rule->return_column = (uint8_t)return_column;
	if (count == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < UNWIND_REGISTERS) {
		rule->cfa_register = (uint8_t)ops[0].number;
		rule->cfa_offset = (int64_t)ops[0].number2;
	} else {
		rule->cfa_expression = keep_expression(rules, ops, count);
	}
	for (int number = 0; number < arch->register_count; number++) {
		if (dwarf_frame_register(frame, number, room, &ops, &count))
			return RULE_ABSENT;
		/* Other undefined registers stay: libdw's defaults leave some preserved ones
		 * undefined. */
		if (!count && ops && number == return_column)
			return RULE_OUTERMOST;
		if (count)
			add_saved(rules, rule, (unsigned)number, ops, count);
	}
	return RULE_STEP;
}

static Dwarf_CFI *open_table(Elf *elf)
{
	WATCH_ALLOCATIONS;

	return dwarf_getcfi_elf(elf);
}

static Dwarf_Frame *frame_in(Dwarf_CFI *table, uint64_t address)
{
	WATCH_ALLOCATIONS;
	Dwarf_Frame *frame;

	return table && !dwarf_cfi_addrframe(table, address, &frame) ? frame : NULL;
}

static Dwarf_Frame *find_frame(struct unwind_rules *rules, struct dso *dso, uint64_t address)
{
	struct frame_tables *tables = vector_at(&rules->by_dso, dso->index);

	if (!tables->is_open)
		*tables = (struct frame_tables){ true, open_table(dso_elf(dso)) };

	Dwarf_Frame *frame = frame_in(tables->eh_frame, address);

	if (frame)
		return frame;

	/* Only now, because opening debug info can be slow. */
	if (!tables->has_sought_debug_frame)
		tables->debug_frame = dso_debug_frame(dso);
	tables->has_sought_debug_frame = true;
	return frame_in(tables->debug_frame, address);
}

static bool is_in_plt(Elf *elf, uint64_t address)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    address - header.sh_addr >= header.sh_size)
			continue;

		const char *name = elf_strptr(elf, names, header.sh_name);

		return name && (text_starts_with(name, ".plt") || text_equal(name, ".iplt"));
	}
	return false;
}

/* A stub has no frame: things are as the call left them. Some linkers write no rule for it. */
static enum rule_kind stub_rule(const struct unwind_arch *arch, struct unwind_rule *rule)
{
	rule->cfa_register = arch->stack_pointer;
	rule->return_column = arch->return_column;
	if (!arch->has_link_register) {
		rule->cfa_offset = arch->word_size;
		rule->saved[0].number = arch->return_column;
		rule->saved[0].offset = -(int64_t)arch->word_size;
		rule->saved_count = 1;
	}
	return RULE_STEP;
}

enum rule_kind unwind_rule_absence(struct dso *dso)
{
	const bool has_file = dso && (dso->kind == DSO_USER || dso->kind == DSO_VDSO);

	return has_file && !dso_elf(dso) && dso_state(dso) != DSO_NO_FILE ? RULE_BINARY_MISSING
									  : RULE_ABSENT;
}

static bool is_entry_code(struct dso *dso, uint64_t address, const GElf_Ehdr *header,
			  uint64_t elf_address)
{
	if (!header->e_entry || elf_address - (header->e_entry & ~UINT64_C(1)) >= ENTRY_CODE_SIZE)
		return false;

	const struct symbol *symbol = dso_symbol_at(dso, address);

	return !symbol || strstr(symbol->linkage_name, "_start");
}

static enum rule_kind jit_rule(struct unwind_rules *rules, const struct unwind_arch *arch,
			       struct dso *dso, uint64_t address, struct unwind_rule *rule)
{
	uint64_t elf_address;
	Elf *elf = dso_unwinding_elf(dso, address, &elf_address);

	if (!elf)
		return RULE_ABSENT;
	/* libdw takes the rules that a table leaves out from the machine's conventions. */
	elf64_getehdr(elf)->e_machine = (uint16_t)arch->machine;

	Dwarf_CFI *table = open_table(elf);

	if (!table)
		return RULE_ABSENT;

	AUTO_FREE Dwarf_Frame *found = frame_in(table, elf_address);
	const enum rule_kind kind = found ? translate(rules, arch, found, rule) : RULE_ABSENT;

	dwarf_cfi_end(table);
	return kind;
}

static enum rule_kind work_out(struct unwind_rules *rules, const struct unwind_arch *arch,
			       struct dso *dso, uint64_t address, struct unwind_rule *rule)
{
	Elf *elf = dso ? dso_elf(dso) : NULL;
	GElf_Ehdr header;
	uint64_t elf_address;

	if (dso && dso->kind == DSO_JIT_DUMP)
		return jit_rule(rules, arch, dso, address, rule);
	if (!elf || !gelf_getehdr(elf, &header) || header.e_machine != arch->machine ||
	    !dso_elf_address(dso, address, &elf_address))
		return unwind_rule_absence(dso);

	AUTO_FREE Dwarf_Frame *found = find_frame(rules, dso, elf_address);

	if (found)
		return translate(rules, arch, found, rule);
	if (is_in_plt(elf, elf_address))
		return stub_rule(arch, rule);
	return is_entry_code(dso, address, &header, elf_address) ? RULE_OUTERMOST : RULE_ABSENT;
}

static size_t size_of(const struct unwind_rule *rule)
{
	return sizeof(*rule) + rule->saved_count * sizeof(*rule->saved);
}

static bool same_rule(const void *item, const void *wanted)
{
	return size_of(item) == size_of(wanted) && !memcmp(item, wanted, size_of(item));
}

static struct unwind_rule *make_rule(struct unwind_rules *rules, const struct unwind_arch *arch,
				     struct dso *dso, uint64_t address)
{
	union draft draft = { .room = { 0 } };

	draft.rule.kind = work_out(rules, arch, dso, address, &draft.rule);

	const uint64_t hash = hash_bytes(&draft, size_of(&draft.rule));
	struct unwind_rule *rule = table_find(&rules->distinct, hash, same_rule, &draft);

	if (!rule) {
		rule = arena_copy(&rules->arena, &draft, size_of(&draft.rule));
		table_add(&rules->distinct, hash, rule);
	}
	return rule;
}

const struct unwind_rule *unwind_rules_at(struct unwind_rules *rules,
					  const struct unwind_arch *arch, struct dso *dso,
					  uint64_t address, const void *frame)
{
	struct unwind_rule *rule = shared_table_get(&rules->by_frame, (uintptr_t)frame);

	if (LIKELY(rule))
		return rule;
	pthread_mutex_lock(&rules->lock);
	rule = make_rule(rules, arch, dso, address);
	pthread_mutex_unlock(&rules->lock);
	return shared_table_add(&rules->by_frame, (uintptr_t)frame, rule, NULL);
}
