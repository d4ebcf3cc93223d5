#include "ui/inspect/sample-names.h"

#include <elf.h>
#include <stdio.h>

#define BRANCH_TYPE_EXTENDED 15

static const char *const x86_names[] = { "AX", "BX",	"CX",  "DX",  "SI",  "DI",  "BP",  "SP",
					 "IP", "FLAGS", "CS",  "SS",  "DS",  "ES",  "FS",  "GS",
					 "R8", "R9",	"R10", "R11", "R12", "R13", "R14", "R15" };
static const char *const arm_names[] = { "fp", "ip", "sp", "lr", "pc" };
static const char *const arm64_names[] = { "lr", "sp", "pc" };
static const char *const power_names[] = { "nip",   "msr",  "orig_r3", "ctr",  "link",
					   "xer",   "ccr",  "softe",   "trap", "dar",
					   "dsisr", "sier", "mmcra" };

/* A machine's first registers are a letter and a number, and the rest have names. */
static const struct register_file {
	unsigned machine;
	char letter;
	unsigned numbered;
	const char *const *names;
	size_t name_count;
} register_files[] = {
	{ EM_X86_64, 0, 0, x86_names, ARRAY_SIZE(x86_names) },
	{ EM_386, 0, 0, x86_names, ARRAY_SIZE(x86_names) },
	{ EM_ARM, 'r', 11, arm_names, ARRAY_SIZE(arm_names) },
	{ EM_AARCH64, 'x', 30, arm64_names, ARRAY_SIZE(arm64_names) },
	{ EM_PPC64, 'r', 32, power_names, ARRAY_SIZE(power_names) },
};

void register_add_name(struct strbuf *out, unsigned machine, unsigned number, int width)
{
	const struct register_file *file = register_files;
	const struct register_file *end = register_files + ARRAY_SIZE(register_files);
	char numbered[16];

	while (file < end && file->machine != machine)
		file++;
	if (file < end && number - file->numbered < file->name_count) {
		strbuf_add_padded(out, file->names[number - file->numbered], width);
		return;
	}
	/* An unknown register goes by its bit in the mask. */
	snprintf(numbered, sizeof(numbered), "%c%u",
		 file < end && number < file->numbered ? file->letter : '#', number);
	strbuf_add_padded(out, numbered, width);
}

const char *branch_type_name(uint64_t flags)
{
	static const char *const types[BRANCH_TYPE_EXTENDED] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_types[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	const unsigned extended = BRANCH_EXTENDED_TYPE(flags);

	if (BRANCH_TYPE(flags) != BRANCH_TYPE_EXTENDED)
		return types[BRANCH_TYPE(flags)];
	return extended < ARRAY_SIZE(extended_types) ? extended_types[extended] : "UNKNOWN";
}
