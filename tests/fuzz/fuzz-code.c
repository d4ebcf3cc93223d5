/* Machine code. The first byte chooses the architecture, and the second a sampled address. */
#include "tests/fuzz/target.h"
#include "util/code/disassembly.h"

#define ADDRESS 0x400000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const unsigned machines[] = { EM_X86_64, EM_386, EM_AARCH64, EM_ARM };

	if (size < 2)
		return 0;

	struct code_image image = { .machine = machines[data[0] & 3], .is_fixed = data[0] & 4 };
	const uint64_t sampled = ADDRESS + data[1];
	const struct asm_request request = { &image,   ADDRESS, data + 2,   size - 2,
					     &sampled, 1,	data[0] & 8 };
	AUTO_VECTOR struct asm_lines lines = { 0 };
	struct arena arena = { 0 };
	uint64_t next = ADDRESS;

	if (image.machine == EM_ARM)
		vector_push(&image.elf_code.regions,
			    (struct code_region){ 0, data[0] & 16 ? REGION_THUMB : REGION_CODE });
	succeeded(disassemble(&request, &arena, &lines));
	vector_for_each(line, &lines.list) {
		if (line->address != next || !*line->mnemonic ||
		    (next < sampled && sampled < next + line->length))
			abort();
		next += line->length;
	}
	if (next != ADDRESS + request.size)
		abort();
	elf_code_deinit(&image.elf_code);
	arena_deinit(&arena);
	return 0;
}
