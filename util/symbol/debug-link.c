#include "util/symbol/debug-link.h"

#include "util/base/text.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/paths.h"

#include <elfutils/libdwelf.h>

struct debug_places debug_places_of(const struct elf_file *binary, const char *path)
{
	struct debug_places places = { 0 };
	const char *link = dwelf_elf_gnu_debuglink(binary->elf, &places.checksum);
	AUTO_FREE char *folder = path_folder(path);

	if (binary->build_id.size)
		vector_push(&places.paths,
			    build_id_path(SYSTEM_DEBUG_FOLDER, &binary->build_id, ".debug"));
	if (link && !text_equal(link, path_base(path)))
		vector_push(&places.paths, xasprintf("%s/%s", folder, link));
	if (link) {
		vector_push(&places.paths, xasprintf("%s/.debug/%s", folder, link));
		vector_push(&places.paths, xasprintf(SYSTEM_DEBUG_FOLDER "%s/%s", folder, link));
	}
	if (binary->build_id.size)
		vector_push(&places.paths, xasprintf(SYSTEM_DEBUG_FOLDER "%s.debug", path));
	return places;
}

void debug_places_deinit(struct debug_places *places)
{
	vector_for_each(path, &places->paths)
		free(*path);
	vector_deinit(&places->paths);
}
