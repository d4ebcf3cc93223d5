/* An ELF file, for those of its tables that perfscope reads without libdw. */
#include "tests/fuzz/target.h"
#include "util/symbol/debug-link.h"
#include "util/symbol/elf-code.h"
#include "util/symbol/function-bounds.h"
#include "util/symbol/go-table.h"
#include "util/symbol/line-header.h"

#define MOST_LOOK_UPS 16

static void read_go_table(const struct elf_file *file)
{
	CLEANUP(go_table_close_cleanup) struct go_table *table = NULL;
	struct symtab symbols = { 0 };

	succeeded(go_symbols_add(&symbols, file));
	symtab_finish(&symbols);
	check_symtab(&symbols);
	succeeded(go_table_open(file, &table));
	for (size_t i = 0; table && i < MIN(symbols.entries.count, MOST_LOOK_UPS); i++)
		go_table_frame_at(table, symbols.entries.items[i].start +
						 symbols.entries.items[i].size / 2);
	symtab_deinit(&symbols);
}

static void read_line_header(const struct elf_file *file)
{
	struct dwarf_file dwarf = { 0 };
	const bool is_open = succeeded(dwarf_file_init(&dwarf, file));

	for (uint64_t index = 0; is_open && index < 3; index++) {
		const struct listed_file listed = { 0, index, "/source" };
		uint8_t checksum[LINE_CHECKSUM_SIZE];

		free(line_header_path(&dwarf, &listed));
		line_header_checksum(&dwarf, &listed, checksum);
	}
	dwarf_file_deinit(&dwarf);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_ELF_FILE struct elf_file file = { 0 };

	if (!succeeded(elf_file_adopt(&file, "input", xmemdup(data, size), size)))
		return 0;

	AUTO_DEBUG_PLACES struct debug_places places UNUSED = debug_places_of(&file, "/app");
	struct symtab bounds = { 0 };
	struct elf_code code = { 0 };

	read_go_table(&file);
	read_line_header(&file);
	succeeded(function_bounds_add(&bounds, &file));
	symtab_deinit(&bounds);
	elf_code_read(&code, &file, &(struct elf_file){ 0 });
	elf_code_deinit(&code);
	return 0;
}
