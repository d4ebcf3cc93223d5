/* A jitdump file. */
#include "tests/fuzz/target.h"
#include "util/symbol/jit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena names = { 0 };
	struct symtab table = { 0 };
	struct jit_loads loads = { 0 };

	succeeded(jit_dump_read(input_as_file(data, size), &names, &table, &loads));
	check_symtab(&table);
	vector_deinit(&loads.list);
	symtab_deinit(&table);
	arena_deinit(&names);
	return 0;
}
