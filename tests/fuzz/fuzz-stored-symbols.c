/* The same bytes as both forms of the feature in which simpleperf stores symbols. */
#include "tests/fuzz/target.h"
#include "util/data/stored-symbols.h"

static void read_with(void (*read)(struct stored_symbols *stored, struct cursor *feature),
		      struct cursor feature)
{
	const size_t size = cursor_left(&feature);
	struct stored_symbols stored = { 0 };
	struct stored_file *file;

	read(&stored, &feature);
	table_for_each(file, &stored.files) {
		if (stored_symbols_of(&stored, file->path) != file)
			abort();
		vector_for_each(symbol, &file->symbols) {
			if (strlen(symbol->name) > size)
				abort();
		}
	}
	stored_symbols_deinit(&stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_with(stored_symbols_read, cursor_over(data, size, false));
	read_with(stored_symbols_read_protobuf, cursor_over(data, size, false));
	return 0;
}
