/* A sampled type's members and holes, and whether its hot members could share fewer cache lines. */
#include "util/annotate/data-types.h"

#include "util/base/text.h"

#include <dwarf.h>

#define LIMIT_FIELDS 10000
#define LEAST_HOT_PERCENT 2.0
#define LEAST_HOT_SAMPLES 5

struct sample_sum annotated_type_sum(const struct annotated_type *type, uint64_t start,
				     uint64_t end)
{
	struct sample_sum sum = { 0 };
	const struct type_hit *before = start ? vector_floor(&type->hits, offset, start - 1) : NULL;

	for (const struct type_hit *hit = before ? before + 1 : type->hits.items;
	     hit <= vector_last(&type->hits) && hit->offset < end; hit++) {
		sum.period += hit->sum.period;
		sum.samples += hit->sum.samples;
	}
	return sum;
}

static int compare_starts(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->size, b->size) ?: strcmp(a->name ?: "", b->name ?: "");
}

/* Rust reorders members. */
static void list_members(struct member owner, struct members *members)
{
	if (!type_has_members(owner.type) || type_is_opaque(owner.type))
		return;
	type_list_members(owner.type, owner.start, members);
	if (!type_is_of_c(owner.type))
		vector_sort(&members->list, compare_starts);
}

static struct type_field describe(struct member member, const struct type_field *owner,
				  struct arena *arena)
{
	struct type_field field = { .name = text_printable(arena, member.name ?: "", SIZE_MAX),
				    .offset = member.start,
				    .size = member.size,
				    .depth = owner ? owner->depth + 1 : 0 };
	const char *before = owner ? owner->path : "";
	AUTO_STRBUF struct strbuf text = { 0 };

	type_add_description(&text, member.type);
	field.type_name = arena_strdup(arena, strbuf_text(&text));
	text.length = 0;
	strbuf_addf(&text, "%s%s%s", before, *before && *field.name ? "." : "", field.name);
	field.path = arena_strdup(arena, strbuf_text(&text));
	return field;
}

/* NOLINTNEXTLINE(misc-no-recursion): the nesting is limited */
static void add_field(struct annotated_type *type, struct member member,
		      const struct type_field *owner, bool is_in_leaf, struct arena *arena)
{
	struct type_field field = describe(member, owner, arena);
	Dwarf_Die peeled = member.type;
	const int tag = type_peel(&peeled);
	const bool is_open_ended = !owner || (!member.size && tag == DW_TAG_array_type);
	AUTO_VECTOR struct members members = { 0 };
	bool overlap = false;

	type->is_cut |= type->fields.count == LIMIT_FIELDS || field.depth > LIMIT_TYPE_NESTING;
	if (type->is_cut)
		return;
	list_members(member, &members);
	for (size_t i = 1; i < members.list.count; i++)
		overlap |= members.list.items[i].start == members.list.items[i - 1].start &&
			   !type_is_of_c(member.type) && members.list.items[i - 1].size;

	/* An empty base takes no room. */
	const bool is_empty = !members.list.count && member.size <= 1 &&
			      type_has_members(member.type) && !type_is_opaque(member.type);

	field.opens = members.list.count;
	field.is_leaf =
		!is_in_leaf && !is_empty && (!field.opens || overlap || tag == DW_TAG_union_type);
	if (!is_empty)
		field.sum =
			annotated_type_sum(type, member.start,
					   is_open_ended ? UINT64_MAX : member.start + member.size);
	vector_push(&type->fields, field);
	vector_for_each(inner, &members.list)
		add_field(type, *inner, &field, is_in_leaf || field.is_leaf, arena);
}

static void find_holes(struct annotated_type *type)
{
	uint64_t end = 0;

	vector_for_each(field, &type->fields) {
		if (!field->is_leaf)
			continue;
		if (field->offset > end)
			vector_push(&type->holes, (struct type_hole){ end, field->offset - end });
		end = MAX(end, field->offset + field->size);
	}
	if (end < type->type->size)
		vector_push(&type->holes, (struct type_hole){ end, type->type->size - end });
}

/* Sorted by their alignment, members need no padding between them. */
static void find_hot_members(struct annotated_type *type, uint32_t line_size)
{
	uint64_t end = 0, next_line = 0;

	vector_for_each(field, &type->fields) {
		const uint64_t own_end = field->offset + field->size;

		field->is_hot =
			field->is_leaf && field->size && field->size < line_size &&
			field->sum.samples >= LEAST_HOT_SAMPLES &&
			percent_of(field->sum.period, type->sum.period) >= LEAST_HOT_PERCENT;
		if (!field->is_hot || own_end <= end)
			continue;
		type->hot_bytes += own_end - MAX(end, field->offset);
		type->hot_lines +=
			(own_end - 1) / line_size + 1 - MAX(next_line, field->offset / line_size);
		next_line = (own_end - 1) / line_size + 1;
		end = own_end;
	}
	type->packed_lines = (type->hot_bytes + line_size - 1) / line_size;
}

void annotated_type_lay_out(struct annotated_type *type, uint32_t line_size, struct arena *arena)
{
	vector_sort(&type->hits, compare_u64);
	add_field(type, (struct member){ .type = type->type->die, .size = type->type->size }, NULL,
		  false, arena);
	if (type->is_cut)
		return;
	find_holes(type);
	find_hot_members(type, line_size);
}
