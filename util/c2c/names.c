#include "util/c2c/names.h"

#include <sys/mman.h>

/* Later uses of a busy line repeat the instructions of the first ones. */
#define MOST_USES_ASKED 256

struct placed_object {
	struct object object;
	int64_t start; /* from the line's start */
};

/* The three texts of a name, while they are written. */
struct name_draft {
	struct strbuf owner, path, description;
};

void line_namer_deinit(struct line_namer *namer)
{
	vector_deinit(&namer->objects);
}

static void describe_variable(struct name_draft *draft, const struct object *object)
{
	struct strbuf *out = &draft->description;
	AUTO_STRBUF struct strbuf detail = { 0 };

	variable_add_name(&draft->owner, object->variable);
	type_add_name(&detail, object->type);
	strbuf_addf(out, "%s (%s%s%" PRIu64 " bytes)", strbuf_text(&draft->owner),
		    strbuf_text(&detail), detail.length ? ", " : "", type_size(object->type));
	detail.length = 0;
	if (variable_add_declaration(&detail, object->variable))
		strbuf_addf(out, " from %s", strbuf_text(&detail));
}

static void describe_pointee(struct name_draft *draft, const struct object *object)
{
	type_add_name(&draft->owner, object->type);
	if (!draft->owner.length)
		strbuf_add_text(&draft->owner, "(unnamed struct)");
	strbuf_addf(&draft->description, "%s (%" PRIu64 " bytes, by the type of a pointer to it)",
		    strbuf_text(&draft->owner), type_size(object->type));
}

static bool name_from_object(const struct placed_object *placed, uint32_t offset,
			     struct name_draft *draft, struct data_name *name)
{
	struct member member;

	if (!type_member_at(placed->object.type, (uint64_t)(offset - placed->start), &member,
			    &draft->path))
		return false;
	if (placed->object.is_variable)
		describe_variable(draft, &placed->object);
	else
		describe_pointee(draft, &placed->object);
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
	strbuf_addf(&draft->description, "%s (%" PRIu64 " bytes)", symbol_name(symbol),
		    symbol->size);
	return true;
}

static void find_objects(struct line_namer *namer)
{
	const struct c2c_use *use = namer->line->uses;

	namer->has_objects = true;
	for (size_t asked = 0; use && asked < MOST_USES_ASKED; use = use->next, asked++) {
		struct placed_object placed;

		if (!object_find_accessed(namer->finder, use, &placed.object))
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

	strbuf_add_text(&draft->owner, map->dso->short_name);
	strbuf_addf(&draft->path, "+0x%" PRIx64,
		    address - map->start + (is_file ? map->page_offset : 0));
}

/* Ends a description with where the line lies. */
static void add_place(struct strbuf *out, const struct c2c_line *line)
{
	const struct map *map = line->naming_map;

	strbuf_add_text(out, out->length ? ", in " : "unnamed data in ");
	if (!map)
		strbuf_add_text(out, line->mode == MODE_KERNEL
					     ? "kernel memory"
					     : "memory that has no recorded mapping");
	else if (map->flags & MAP_SHARED)
		strbuf_addf(out, "the shared mapping %s", map->dso->name);
	else if (map->dso->kind == DSO_ANONYMOUS)
		strbuf_addf(out, "%s at 0x%" PRIx64, map->dso->short_name, map->start);
	else
		strbuf_add_text(out, map->dso->short_name);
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
	add_place(&draft.description, namer->line);
	strbuf_addf(&whole, "%s%s", strbuf_text(&draft.owner), strbuf_text(&draft.path));
	strbuf_deinit(&draft.path);
	name.name = keep(namer->arena, &whole);
	name.owner = keep(namer->arena, &draft.owner);
	name.description = keep(namer->arena, &draft.description);
	return name;
}
