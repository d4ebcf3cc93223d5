#include "util/data/stored-symbols.h"

#include "util/base/text.h"

#include <pb_decode.h>

enum file_type {
	FILE_KERNEL,
	FILE_MODULE,
	FILE_ELF,
	FILE_DEX,
};

/* Field numbers in the protobuf form. */
enum {
	FILE_PATH = 1,
	FILE_TYPE,
	FILE_CODE_ADDRESS,
	FILE_SYMBOL,
	FILE_ELF_PART = 6,
	FILE_MODULE_PART,

	SYMBOL_ADDRESS = 1,
	SYMBOL_SIZE,
	SYMBOL_NAME,

	PART_CODE_OFFSET = 1,
};

void stored_symbols_deinit(struct stored_symbols *stored)
{
	struct stored_file *file;

	table_for_each(file, &stored->files)
		vector_deinit(&file->symbols);
	table_deinit(&stored->files);
	strbuf_deinit(&stored->kallsyms);
	arena_deinit(&stored->arena);
}

static bool has_path(const void *file, const void *path)
{
	return text_equal(((const struct stored_file *)file)->path, path);
}

const struct stored_file *stored_symbols_of(const struct stored_symbols *stored, const char *path)
{
	return table_find(&stored->files, hash_text(path), has_path, path);
}

/* Each entry's reader gives the file's type. */
static void read_entries(struct stored_symbols *stored, struct cursor *feature,
			 uint64_t (*read)(struct cursor *, struct arena *, struct stored_file *))
{
	while (cursor_left(feature)) {
		struct cursor entry = cursor_split(feature, cursor_u32(feature));
		struct stored_file file = { "", .code_offset = STORED_OFFSET_UNKNOWN };
		const uint64_t type = read(&entry, &stored->arena, &file);

		if (type == FILE_KERNEL || type == FILE_DEX)
			file.code_address = file.code_offset = 0;
		if (entry.overrun)
			cursor_fail(feature);
		if (entry.overrun || type > FILE_DEX || !file.symbols.count ||
		    stored_symbols_of(stored, file.path))
			vector_deinit(&file.symbols);
		else
			table_add(&stored->files, hash_text(file.path),
				  arena_copy(&stored->arena, &file, sizeof(file)));
	}
}

static uint64_t read_plain_entry(struct cursor *entry, struct arena *arena,
				 struct stored_file *file)
{
	file->path = arena_strdup(arena, cursor_string(entry));

	const uint32_t type = cursor_u32(entry);

	file->code_address = cursor_u64(entry);
	for (uint32_t left = cursor_u32(entry); left && !entry->overrun; left--) {
		struct stored_symbol *symbol = vector_add(&file->symbols);

		symbol->address = cursor_u64(entry);
		symbol->size = cursor_u32(entry);
		symbol->name = arena_strdup(arena, cursor_string(entry));
	}
	if (cursor_left(entry) && (type == FILE_ELF || type == FILE_MODULE))
		file->code_offset = cursor_u64(entry);
	return type;
}

void stored_symbols_read(struct stored_symbols *stored, struct cursor *feature)
{
	read_entries(stored, feature, read_plain_entry);
}

struct proto_field {
	uint32_t number;
	uint64_t value;	     /* of a number */
	struct cursor bytes; /* of a string or a message */
};

static bool next_field(struct cursor *message, struct proto_field *field)
{
	const size_t size = cursor_left(message);
	pb_istream_t stream = pb_istream_from_buffer(message->at, size);
	pb_wire_type_t type;
	bool is_at_end;

	*field = (struct proto_field){ .bytes = cursor_over("", 0, false) };
	if (!size)
		return false;
	if (pb_decode_tag(&stream, &type, &field->number, &is_at_end) &&
	    (type == PB_WT_VARINT || type == PB_WT_STRING ? pb_decode_varint(&stream, &field->value)
							  : pb_skip_field(&stream, type)))
		cursor_take(message, size - stream.bytes_left);
	else
		cursor_fail(message);
	if (!message->overrun && type == PB_WT_STRING)
		field->bytes = cursor_split(message, field->value);
	return !message->overrun;
}

static const char *text_of(const struct proto_field *field, struct arena *arena)
{
	const size_t length = cursor_left(&field->bytes);

	return memcpy(arena_alloc(arena, length + 1), field->bytes.at, length);
}

static struct stored_symbol read_symbol(struct cursor *message, struct arena *arena)
{
	struct stored_symbol symbol = { .name = "" };

	for (struct proto_field field; next_field(message, &field);) {
		if (field.number == SYMBOL_ADDRESS)
			symbol.address = field.value;
		else if (field.number == SYMBOL_SIZE)
			symbol.size = field.value;
		else if (field.number == SYMBOL_NAME)
			symbol.name = text_of(&field, arena);
	}
	return symbol;
}

static uint64_t read_code_offset(struct cursor *message)
{
	uint64_t offset = 0;

	for (struct proto_field field; next_field(message, &field);) {
		if (field.number == PART_CODE_OFFSET)
			offset = field.value;
	}
	return offset;
}

static uint64_t read_protobuf_entry(struct cursor *entry, struct arena *arena,
				    struct stored_file *file)
{
	uint64_t type = FILE_KERNEL;

	for (struct proto_field field; next_field(entry, &field);) {
		if (field.number == FILE_PATH)
			file->path = text_of(&field, arena);
		else if (field.number == FILE_TYPE)
			type = field.value;
		else if (field.number == FILE_CODE_ADDRESS)
			file->code_address = field.value;
		else if (field.number == FILE_SYMBOL)
			vector_push(&file->symbols, read_symbol(&field.bytes, arena));
		else if (field.number == FILE_ELF_PART || field.number == FILE_MODULE_PART)
			file->code_offset = read_code_offset(&field.bytes);
		if (field.bytes.overrun)
			cursor_fail(entry);
	}
	return type;
}

void stored_symbols_read_protobuf(struct stored_symbols *stored, struct cursor *feature)
{
	read_entries(stored, feature, read_protobuf_entry);
}
