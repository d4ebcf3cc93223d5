#include "util/symbol/line-table.h"

#include "util/base/text.h"
#include "util/symbol/paths.h"

#include <dwarf.h>

void line_table_deinit(struct line_table *table)
{
	vector_deinit(&table->rows);
	vector_deinit(&table->files);
	arena_deinit(&table->arena);
}

static struct line_row read_row(Dwarf_Line *line)
{
	Dwarf_Files *files;
	Dwarf_Addr address = 0;
	size_t file = NO_FILE;
	int number = 0;
	bool ends = false;

	dwarf_lineaddr(line, &address);
	dwarf_lineno(line, &number);
	dwarf_lineendsequence(line, &ends);
	if (!ends)
		dwarf_line_file(line, &files, &file);
	return (struct line_row){ address, (uint32_t)file, (uint32_t)number };
}

/* Keeps the last row of each address, and only where the line changes. */
static void add_row(struct line_table *table, struct line_row row)
{
	if (table->rows.count && vector_last(&table->rows)->address == row.address)
		table->rows.count--;
	if (!table->rows.count || vector_last(&table->rows)->file != row.file ||
	    vector_last(&table->rows)->line != row.line)
		vector_push(&table->rows, row);
}

static void add_file(struct line_table *table, const char *folder, const char *name)
{
	AUTO_FREE char *path = folder && *folder == '/' ? path_join(folder, name) : xstrdup(name);

	vector_push(&table->files, text_printable(&table->arena, path, SIZE_MAX));
}

bool line_table_read(struct line_table *table, Dwarf_Die *root)
{
	Dwarf_Attribute attribute;
	Dwarf_Lines *lines;
	Dwarf_Files *files;
	size_t line_count, file_count;

	table->is_read = true;
	if (!dwarf_hasattr(root, DW_AT_stmt_list))
		return true;
	if (dwarf_getsrclines(root, &lines, &line_count) ||
	    dwarf_getsrcfiles(root, &files, &file_count))
		return false;

	const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));

	for (size_t i = 0; i < line_count; i++)
		add_row(table, read_row(dwarf_onesrcline(lines, i)));
	for (size_t i = 0; i < file_count; i++)
		add_file(table, folder, dwarf_filesrc(files, i, NULL, NULL) ?: "");
	return true;
}

const char *line_table_file(const struct line_table *table, uint32_t index)
{
	return index < table->files.count ? table->files.items[index] : NULL;
}

struct source_line line_table_at(const struct line_table *table, uint64_t address)
{
	const struct line_row *row = vector_floor(&table->rows, address, address);
	const char *file = row ? line_table_file(table, row->file) : NULL;

	return (struct source_line){ file, file ? row->line : 0 };
}
