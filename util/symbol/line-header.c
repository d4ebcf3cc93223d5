#include "util/symbol/line-header.h"

#include "util/base/text.h"
#include "util/symbol/paths.h"

#include <dwarf.h>

#define LENGTH_OF_DWARF64 UINT32_MAX

struct line_header {
	struct dwarf_file *dwarf;
	struct cursor in;
	size_t offset_size;
	uint16_t version;
};

/* An item in the list of folders or of files. */
struct item {
	uint64_t form; /* of the name */
	struct cursor name;
	uint64_t folder;
	const uint8_t *checksum; /* NULL if it has none */
};

static void step_to_lists(struct line_header *header)
{
	struct cursor *in = &header->in;
	const uint32_t length = cursor_u32(in);

	header->offset_size = length == LENGTH_OF_DWARF64 ? sizeof(uint64_t) : sizeof(uint32_t);
	*in = cursor_split(in, length == LENGTH_OF_DWARF64 ? cursor_u64(in) : length);
	header->version = cursor_u16(in);
	cursor_take(in, header->version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	cursor_word(in, header->offset_size);	       /* the header's length */
	cursor_take(in, header->version >= 4 ? 5 : 4); /* how instructions and lines advance */
	cursor_take(in, cursor_u8(in) - UINT64_C(1));  /* the lengths of the opcodes */
}

/* Steps over a value, and returns it if it is a number. */
static uint64_t read_value(struct line_header *header, uint64_t form)
{
	struct cursor *in = &header->in;

	switch (form) {
	case DW_FORM_data1:
		return cursor_u8(in);
	case DW_FORM_data2:
		return cursor_u16(in);
	case DW_FORM_udata:
		return cursor_uleb128(in);
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		return cursor_word(in, header->offset_size);
	case DW_FORM_string:
		cursor_string(in);
		return 0;
	case DW_FORM_data16:
		cursor_take(in, LINE_CHECKSUM_SIZE);
		return 0;
	default:
		cursor_fail(in);
		return 0;
	}
}

/* In DWARF 5, a list starts with the meaning and form of each of its columns. */
static struct item read_list(struct line_header *header, uint64_t index)
{
	struct cursor *in = &header->in;
	const uint8_t column_count = cursor_u8(in);
	const struct cursor columns = *in;
	struct item found = { 0 };

	for (int i = 0; i < 2 * column_count; i++)
		cursor_uleb128(in);

	const size_t count = cursor_count(in, cursor_uleb128(in), 1);

	for (size_t i = 0; i < count && !in->overrun; i++) {
		struct cursor column = columns;

		for (int j = 0; j < column_count; j++) {
			const uint64_t meaning = cursor_uleb128(&column);
			const uint64_t form = cursor_uleb128(&column);
			const struct cursor start = *in;
			const uint64_t value = read_value(header, form);

			if (i == index && meaning == DW_LNCT_path)
				found = (struct item){ form, start, found.folder, found.checksum };
			else if (i == index && meaning == DW_LNCT_directory_index)
				found.folder = value;
			else if (i == index && meaning == DW_LNCT_MD5 && form == DW_FORM_data16)
				found.checksum = start.at;
		}
	}
	return found;
}

/* Before DWARF 5, a list counts from 1 and ends with an empty name. */
static struct item read_old_list(struct line_header *header, uint64_t index, bool of_files)
{
	struct cursor *in = &header->in;
	struct item found = { 0 };

	for (uint64_t i = 1;; i++) {
		struct item item = { DW_FORM_string, *in };

		if (!*cursor_string(in))
			return found;
		if (of_files) {
			item.folder = cursor_uleb128(in);
			cursor_uleb128(in); /* its time */
			cursor_uleb128(in); /* its size */
		}
		if (i == index)
			found = item;
	}
}

static struct item read_item(struct line_header *header, uint64_t index, bool of_files)
{
	return header->version >= 5 ? read_list(header, index)
				    : read_old_list(header, index, of_files);
}

static const char *name_of(const struct line_header *header, struct item item)
{
	struct cursor in = item.name;

	if (item.form == DW_FORM_strp || item.form == DW_FORM_line_strp) {
		in = dwarf_file_section(header->dwarf, item.form == DW_FORM_strp
							       ? ".debug_str"
							       : ".debug_line_str");
		cursor_take(&in, cursor_word(&item.name, header->offset_size));
	} else if (item.form != DW_FORM_string) {
		return NULL;
	}

	const char *name = cursor_string(&in);

	return in.overrun ? NULL : name;
}

static char *without_dots(const char *path)
{
	AUTO_STRBUF struct strbuf plain = { 0 }, part = { 0 };

	while (text_next_item(&path, '/', &part)) {
		const char *name = strbuf_text(&part);

		if (text_equal(name, ".."))
			plain.length =
				plain.length
					? (size_t)(path_base(strbuf_text(&plain)) - 1 - plain.bytes)
					: 0;
		else if (*name && !text_equal(name, "."))
			strbuf_addf(&plain, "/%s", name);
	}
	return strbuf_take(&plain);
}

char *line_header_path(struct dwarf_file *dwarf, const struct listed_file *file)
{
	struct line_header header = { dwarf, dwarf_file_section(dwarf, ".debug_line") };

	cursor_take(&header.in, file->table);
	step_to_lists(&header);

	struct line_header at_folders = header;

	read_item(&header, 0, false);

	const struct item item = read_item(&header, file->index, true);
	const char *name = name_of(&header, item);
	const char *folder =
		item.folder ? name_of(&header, read_item(&at_folders, item.folder, false)) : ".";

	if (header.in.overrun || !name || !folder)
		return NULL;

	AUTO_FREE char *whole_folder = path_join(file->folder, folder);
	AUTO_FREE char *path = path_join(whole_folder, name);

	return without_dots(path);
}

bool line_header_checksum(struct dwarf_file *dwarf, const struct listed_file *file,
			  uint8_t *checksum)
{
	static const uint8_t unknown[LINE_CHECKSUM_SIZE];
	struct line_header header = { dwarf, dwarf_file_section(dwarf, ".debug_line") };

	cursor_take(&header.in, file->table);
	step_to_lists(&header);
	read_item(&header, 0, false);

	const struct item item = read_item(&header, file->index, true);

	if (header.in.overrun || !item.checksum || !memcmp(item.checksum, unknown, sizeof(unknown)))
		return false;
	memcpy(checksum, item.checksum, LINE_CHECKSUM_SIZE);
	return true;
}
