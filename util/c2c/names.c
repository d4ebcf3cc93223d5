#include "util/c2c/names.h"

#include "util/base/text.h"
#include "util/symbol/process.h"

#include <sys/mman.h>

/* Later uses of a busy line repeat the instructions of the first ones. */
#define MOST_USES_ASKED 256

struct placed_object {
	struct data_object object;
	int64_t start; /* from the line's start */
};

/* The texts of a name, while they are written. */
struct name_draft {
	struct strbuf owner, path, type, declaration;
};

bool data_names_share_owner(const struct data_name *a, const struct data_name *b)
{
	return a->owner_kind == b->owner_kind && a->owner_size == b->owner_size &&
	       text_equal(a->owner, b->owner) && text_equal(a->type, b->type) &&
	       text_equal(a->declaration, b->declaration);
}

void line_namer_deinit(struct line_namer *namer)
{
	vector_deinit(&namer->objects);
}

static bool name_from_object(const struct placed_object *placed, uint32_t offset,
			     struct name_draft *draft, struct data_name *name)
{
	struct member member;

	if (!type_member_at(placed->object.type, (uint64_t)(offset - placed->start), &member,
			    &draft->path))
		return false;
	if (placed->object.is_variable) {
		variable_add_name(&draft->owner, placed->object.variable);
		type_add_name(&draft->type, placed->object.type);
		variable_add_declaration(&draft->declaration, placed->object.variable);
	} else {
		data_object_add_name(&draft->owner, &placed->object);
		if (!draft->owner.length)
			strbuf_add_text(&draft->owner, "(unnamed struct)");
	}
	name->owner_kind = placed->object.is_variable ? OWNER_VARIABLE : OWNER_POINTEE;
	name->owner_size = type_size(placed->object.type);
	name->is_member = true;
	name->start = (int64_t)((uint64_t)placed->start + member.start);
	name->size = member.size;
	return true;
}

static bool name_from_binary(const struct line_namer *namer, uint32_t offset,
			     struct name_draft *draft, struct data_name *name)
{
	const struct map *map = namer->line->naming_map;
	struct placed_object placed;

	if (!map || (map->flags & MAP_SHARED))
		return false;

	const uint64_t address = map_dso_address(map, namer->line->address + offset);

	if (object_find_static(namer->finder, map->dso, address, &placed.object)) {
		placed.start = (int64_t)(offset - placed.object.offset);
		if (name_from_object(&placed, offset, draft, name))
			return true;
	}

	const struct symbol *symbol = dso_symbol_at(map->dso, address);

	if (!symbol)
		return false;
	strbuf_add_text(&draft->owner, symbol_name(symbol));
	strbuf_addf(&draft->path, "+0x%" PRIx64, address - symbol->start);
	name->owner_kind = OWNER_SYMBOL;
	name->owner_size = symbol->size;
	return true;
}

static void find_objects(struct line_namer *namer)
{
	const struct c2c_use *use = namer->line->uses;

	namer->has_objects = true;
	for (size_t asked = 0; use && asked < MOST_USES_ASKED; use = use->next, asked++) {
		struct placed_object placed;

		if (!use->code_is_exact ||
		    !object_find_accessed(namer->finder, use->code,
					  use->has_index ? &use->indexed : NULL, &placed.object))
			continue;
		placed.start = (int64_t)(use->key.offset - placed.object.offset);
		vector_push(&namer->objects, placed);
	}
}

/* One typed pointer into an object also names the members that were reached without one. */
static bool name_from_code(struct line_namer *namer, uint32_t offset, struct name_draft *draft,
			   struct data_name *name)
{
	const struct placed_object *largest = NULL;
	uint64_t largest_size = 0;

	if (!namer->has_objects)
		find_objects(namer);
	vector_for_each(placed, &namer->objects) {
		const uint64_t size = type_size(placed->object.type);
		const uint64_t within = (uint64_t)offset - (uint64_t)placed->start;

		if ((within < size || within == placed->object.offset) && size > largest_size) {
			largest = placed;
			largest_size = size;
		}
	}
	return largest && name_from_object(largest, offset, draft, name);
}

bool shared_memory_add_name(struct strbuf *out, const struct map *map)
{
	const char *path = map->dso->name;

	if (!(map->flags & MAP_SHARED) || !text_ends_with(path, DELETED_SUFFIX))
		return false;

	const int length = (int)(strlen(path) - strlen(DELETED_SUFFIX));
	const int key_start = (int)strlen(SYSV_PREFIX);

	if (text_equal(path, "/dev/zero" DELETED_SUFFIX) ||
	    text_equal(path, "/anon_hugepage" DELETED_SUFFIX))
		strbuf_add_text(out, "[shared]");
	else if (text_starts_with(path, SYSV_PREFIX))
		strbuf_addf(out, "[sysv:0x%.*s]", length - key_start, path + key_start);
	else if (text_starts_with(path, "/memfd:"))
		strbuf_addf(out, "[%.*s]", length - 1, path + 1);
	else
		return false;
	return true;
}

static void name_from_mapping(const struct c2c_line *line, uint32_t offset,
			      struct name_draft *draft)
{
	const struct map *map = line->map;
	const uint64_t address = line->address + offset;

	if (!map) {
		strbuf_add_text(&draft->owner,
				line->mode == MODE_KERNEL ? "kernel memory" : "memory");
		strbuf_addf(&draft->path, " at 0x%" PRIx64, address);
		return;
	}

	const bool is_file = map->dso->kind == DSO_USER || (map->flags & MAP_SHARED);

	if (!shared_memory_add_name(&draft->owner, map))
		strbuf_add_text(&draft->owner, map->dso->short_name);
	strbuf_addf(&draft->path, "+0x%" PRIx64,
		    address - map->start + (is_file ? map->page_offset : 0));
}

static const char *keep(struct arena *arena, struct strbuf *text)
{
	const char *kept = arena_strdup(arena, strbuf_text(text));

	strbuf_deinit(text);
	return kept;
}

struct data_name line_namer_name(struct line_namer *namer, uint32_t offset)
{
	struct data_name name = { .start = offset };
	struct name_draft draft = { 0 };
	struct strbuf whole = { 0 };

	if (!name_from_binary(namer, offset, &draft, &name) &&
	    !name_from_code(namer, offset, &draft, &name))
		name_from_mapping(namer->line, offset, &draft);
	strbuf_addf(&whole, "%s%s", strbuf_text(&draft.owner), strbuf_text(&draft.path));
	strbuf_deinit(&draft.path);
	name.name = keep(namer->arena, &whole);
	name.owner = keep(namer->arena, &draft.owner);
	name.type = keep(namer->arena, &draft.type);
	name.declaration = keep(namer->arena, &draft.declaration);
	return name;
}
