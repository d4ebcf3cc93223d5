/* Keys for the data type and the member that a sample's instruction touched. */
#include "util/code/typed-access.h"
#include "util/hist/sort-tables.h"

enum type_detail {
	DETAIL_TYPE,
	DETAIL_MEMBER,
	DETAIL_LINE,
};

static enum type_detail detail_of(const struct sort_key *key)
{
	return *(const enum type_detail *)key->data;
}

static uint64_t position_of(const struct sort_key *key, const struct typed_access *access)
{
	if (detail_of(key) == DETAIL_TYPE)
		return 0;
	return detail_of(key) == DETAIL_LINE ? access->line : access->offset;
}

static uint64_t hash_type(const struct sort_key *key, const struct hist_point *point)
{
	const struct typed_access *access = point->facts->access;

	return hash_pair(hash_text(typed_access_type_name(access)), position_of(key, access));
}

static int compare_type(const struct sort_key *key, const struct hist_point *a,
			const struct hist_point *b)
{
	const struct typed_access *left = a->facts->access, *right = b->facts->access;

	return compare_texts(typed_access_type_name(left), typed_access_type_name(right))
		       ?: COMPARE(position_of(key, left), position_of(key, right))
		       ?: (detail_of(key) == DETAIL_MEMBER ? strcmp(left->field, right->field) : 0);
}

static void format_type(const struct sort_key *key, const struct hist_point *point,
			struct strbuf *out)
{
	const struct typed_access *access = point->facts->access;

	if (detail_of(key) == DETAIL_MEMBER)
		typed_access_add_member(out, access);
	else
		strbuf_add_text(out, typed_access_type_name(access));
	if (detail_of(key) == DETAIL_LINE && access->type)
		strbuf_addf(out, ": cache-line %" PRIu64, access->line);
}

static uint64_t hash_instruction(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return point->facts->access->address;
}

static int compare_instruction(const struct sort_key *key UNUSED, const struct hist_point *a,
			       const struct hist_point *b)
{
	const struct typed_access *left = a->facts->access, *right = b->facts->access;

	return COMPARE(left->address, right->address)
		       ?: COMPARE(dso_rank(left->sampled->dso), dso_rank(right->sampled->dso));
}

static void format_instruction(const struct sort_key *key UNUSED, const struct hist_point *point,
			       struct strbuf *out)
{
	const struct typed_access *access = point->facts->access;
	const struct symbol *symbol = frame_symbol(access->sampled);

	strbuf_addf(out, "[%c] ", cpu_mode_letter(access->sampled->mode));
	if (symbol)
		strbuf_addf(out, "%s+0x%" PRIx64, symbol_name(symbol),
			    access->address - symbol->start);
	else
		address_add_as_name(out, access->address);
}

#define TYPE(detail)                                                                   \
	hash_type, compare_type, format_type, .ragged = true, .facts = FACT_DATA_TYPE, \
					      .data = &(const enum type_detail)        \
	{                                                                              \
		detail                                                                 \
	}

const struct sort_key type_sort_keys[] = { { "type", "Data Type", TYPE(DETAIL_TYPE) },
					   { "typeoff", "Data Type Offset", TYPE(DETAIL_MEMBER) },
					   { "typecln", "Data Type Cacheline", TYPE(DETAIL_LINE) },
					   { 0 } };

const struct sort_key accessing_instruction_key = {
	"symoff",	    "Symbol Offset", hash_instruction,	      compare_instruction,
	format_instruction, .ragged = true,  .facts = FACT_DATA_TYPE,
};
