#include "util/symbol/types.h"

#include "util/base/text.h"

#include <dwarf.h>

bool type_of(Dwarf_Die die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), type);
}

int type_peel(Dwarf_Die *type)
{
	return dwarf_peel_type(type, type) ? 0 : dwarf_tag(type);
}

static bool is_pointer(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool type_pointee(Dwarf_Die type, Dwarf_Die *pointee)
{
	return is_pointer(type_peel(&type)) && type_of(type, pointee);
}

uint64_t type_size(Dwarf_Die type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(&type, &size) ? 0 : size;
}

bool type_has_members(Dwarf_Die type)
{
	const int tag = type_peel(&type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool type_is_of_c(Dwarf_Die type)
{
	Dwarf_Die unit;
	const int language = dwarf_srclang(dwarf_diecu(&type, &unit, NULL, NULL));

	return language != DW_LANG_Rust && language != DW_LANG_Go;
}

/* False if only void is left. */
static bool skip_qualifiers(Dwarf_Die *type)
{
	for (int i = 0; i < LIMIT_TYPE_NESTING; i++) {
		const int tag = dwarf_tag(type);

		if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
		    tag != DW_TAG_atomic_type && tag != DW_TAG_restrict_type)
			break;
		if (!type_of(*type, type))
			return false;
	}
	return true;
}

static const char *find_name(Dwarf_Die *type)
{
	return skip_qualifiers(type) ? dwarf_diename(type) : NULL;
}

bool type_is_same(Dwarf_Die a, Dwarf_Die b)
{
	if (!type_peel(&a) || !type_peel(&b))
		return false;

	const char *left = dwarf_diename(&a), *right = dwarf_diename(&b);

	return a.addr == b.addr ||
	       (left && right && text_equal(left, right) && type_size(a) == type_size(b));
}

static const char *keyword_of(Dwarf_Die *type)
{
	const int tag = type_is_of_c(*type) ? dwarf_tag(type) : 0;

	return tag == DW_TAG_structure_type ? "struct " : tag == DW_TAG_union_type ? "union " : "";
}

void type_add_name(struct strbuf *out, Dwarf_Die type)
{
	const char *name = find_name(&type);

	if (!name)
		return;
	strbuf_add_text(out, keyword_of(&type));
	text_add_printable(out, name, SIZE_MAX);
}

/* The last name on the way through typedefs to a struct. */
static Dwarf_Die innermost_named(Dwarf_Die type)
{
	Dwarf_Die next = type;

	for (int i = 0; i < LIMIT_TYPE_NESTING && dwarf_tag(&type) == DW_TAG_typedef &&
			!type_is_opaque(type) && type_of(type, &next) && find_name(&next);
	     i++)
		type = next;
	return type;
}

static void describe(struct strbuf *out, Dwarf_Die type, unsigned depth)
{
	Dwarf_Die inner;

	if (!skip_qualifiers(&type)) {
		strbuf_add_text(out, "void");
		return;
	}

	const int tag = dwarf_tag(&type);

	if (dwarf_diename(&type)) {
		type_add_name(out, type_has_members(type) ? innermost_named(type) : type);
	} else if ((is_pointer(tag) || tag == DW_TAG_array_type) && depth < LIMIT_TYPE_NESTING) {
		if (type_of(type, &inner))
			describe(out, inner, depth + 1);
		else
			strbuf_add_text(out, "void");
		strbuf_add_text(out, tag == DW_TAG_array_type	  ? "[]"
				     : tag == DW_TAG_pointer_type ? "*"
								  : "&");
	} else if (tag == DW_TAG_subroutine_type) {
		strbuf_add_text(out, "(function)");
	} else {
		strbuf_addf(out, "%s(unnamed)", keyword_of(&type));
	}
}

void type_add_description(struct strbuf *out, Dwarf_Die type)
{
	describe(out, type, 0);
}

static bool is_opaque_name(const char *name, bool is_of_c)
{
	static const char *const names[] = {
		"pthread_mutex_t", "pthread_rwlock_t",
		"pthread_cond_t",  "pthread_barrier_t",
		"sem_t",	   "mtx_t",
		"cnd_t",	   "atomic_flag",
		"sync.Mutex",	   "sync.RWMutex",
		"sync.WaitGroup",
	};
	static const char *const rust_atomics[] = { "Atomic<", "AtomicBool", "AtomicPtr<",
						    "AtomicUsize", "AtomicIsize" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(name, names[i]))
			return true;
	}
	if (is_of_c)
		return text_starts_with(name, "atomic<") ||
		       text_starts_with(name, "__atomic_base<");
	for (size_t i = 0; i < ARRAY_SIZE(rust_atomics); i++) {
		if (text_starts_with(name, rust_atomics[i]))
			return true;
	}
	if (text_starts_with(name, "AtomicU") || text_starts_with(name, "AtomicI"))
		return text_to_u64(name + strlen("AtomicU"), 10, &(uint64_t){ 0 });
	return text_starts_with(name, "sync/atomic.");
}

bool type_is_opaque(Dwarf_Die type)
{
	const bool is_of_c = type_is_of_c(type);

	for (int i = 0; i < LIMIT_TYPE_NESTING; i++) {
		const char *name = find_name(&type);

		if (name && is_opaque_name(name, is_of_c))
			return true;
		if (dwarf_tag(&type) != DW_TAG_typedef || !type_of(type, &type))
			break;
	}
	return false;
}
