/* A jitdump file. */
#include "tests/fuzz/target.h"
#include "util/symbol/jit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena names = { 0 };
	struct symtab table = { 0 };
	struct jit_dump dump = { 0 };

	succeeded(jit_dump_read(input_as_file(data, size), &names, &table, &dump));
	check_symtab(&table);
	vector_for_each(load, &dump.loads) {
		uint64_t address;

		jit_dump_line_at(&dump, load->dso_address);
		jit_dump_frames_at(&dump, load->dso_address, &address);
	}
	jit_dump_deinit(&dump);
	symtab_deinit(&table);
	arena_deinit(&names);
	return 0;
}
