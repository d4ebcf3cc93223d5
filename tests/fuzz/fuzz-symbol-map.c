/* The same text as a JIT map and as kallsyms. */
#include "tests/fuzz/target.h"
#include "util/symbol/jit.h"
#include "util/symbol/kallsyms.h"

static void read_jit_map(const char *path, struct notes *notes)
{
	struct listing listing = { 0 };
	struct symtab table = { 0 };

	if (succeeded(jit_map_read(path, &listing, &table, notes)))
		check_symtab(&table);
	symtab_deinit(&table);
	listing_deinit(&listing);
}

static void read_kallsyms(const char *path, struct notes *notes)
{
	struct kallsyms kallsyms = { 0 };

	if (succeeded(kallsyms_read(&kallsyms, path, notes))) {
		const struct symtab *module = kallsyms_module(&kallsyms, "[ext4]");

		check_symtab(&kallsyms.kernel);
		if (module)
			check_symtab(module);
	}
	kallsyms_deinit(&kallsyms);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	const char *path = input_as_file(data, size);

	read_jit_map(path, notes);
	read_kallsyms(path, notes);
	return 0;
}
