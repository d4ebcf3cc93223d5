#include "util/callchain/return-address.h"

#include <gelf.h>

#define LONGEST_CALL 7

/* The length of an x86 instruction does not show from its end, so whatever could be a call is. */
static bool follows_x86_call(const uint8_t *end)
{
	static const uint8_t indirect_lengths[] = { 2, 3, 4, 6, LONGEST_CALL };

	for (size_t i = 0; i < ARRAY_SIZE(indirect_lengths); i++) {
		const uint8_t *start = end - indirect_lengths[i];

		if (start[0] == 0xff && (start[1] >> 3 & 7) == 2)
			return true;
	}
	return end[-5] == 0xe8;
}

/* BL, or BLR with or without pointer authentication. */
static bool follows_arm64_call(const uint8_t *end)
{
	return (end[-1] & 0xfc) == 0x94 || ((end[-1] & 0xfe) == 0xd6 && end[-2] == 0x3f);
}

bool return_address_is_planted(struct dso *dso, uint64_t address)
{
	Elf *elf = dso && dso->kind == DSO_USER ? dso_elf(dso) : NULL;
	size_t size = 0;
	const uint8_t *file = elf ? (const uint8_t *)elf_rawfile(elf, &size) : NULL;
	GElf_Ehdr header;

	if (!file || address < LONGEST_CALL || address > size || !gelf_getehdr(elf, &header))
		return false;
	if (header.e_machine == EM_X86_64 || header.e_machine == EM_386)
		return !follows_x86_call(file + address);
	return header.e_machine == EM_AARCH64 && !follows_arm64_call(file + address);
}
