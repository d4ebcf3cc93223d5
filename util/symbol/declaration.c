#include "util/symbol/declaration.h"

#include "util/base/text.h"
#include "util/symbol/demangle.h"

#include <dwarf.h>

/* Damaged entries can refer to each other in a circle. */
#define MOST_REFERENCES 16
#define MOST_SCOPES 64

/* How gcc writes a closure's type in names. */
#define GCC_LAMBDA "<lambda"

void declarations_forget_handle(struct declarations *declarations)
{
	table_deinit(&declarations->by_place);
	entry_parents_deinit(&declarations->parents);
}

static const char *linkage_name(Dwarf_Die *entry)
{
	return entry_text(entry, DW_AT_linkage_name) ?: entry_text(entry, DW_AT_MIPS_linkage_name);
}

static bool follow(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_formref_die(dwarf_attr(entry, attribute_name, &attribute), &target))
		return false;
	*entry = target;
	return true;
}

/* A definition may stand anywhere, but the first declaration stands in its scope. */
static Dwarf_Die first_declared(Dwarf_Die entry)
{
	for (int i = 0; i < MOST_REFERENCES; i++) {
		if (!follow(&entry, DW_AT_abstract_origin) && !follow(&entry, DW_AT_specification))
			break;
	}
	return entry;
}

/* A class that lies in a type unit leaves only a signature behind. */
static const char *own_name(Dwarf_Die entry)
{
	const char *name = dwarf_diename(&entry);

	return name || !follow(&entry, DW_AT_signature) ? name : dwarf_diename(&entry);
}

static bool is_of_lambda(Dwarf_Die *member)
{
	const char *name = dwarf_diename(member) ?: "";

	return text_starts_with(name, "operator()") || text_equal(name, "_FUN") ||
	       strstr(name, GCC_LAMBDA);
}

/* Debug info does not number lambdas as the linker's names do, so their place tells them apart. */
static void add_unnamed_type(struct strbuf *out, Dwarf_Die *type, Dwarf_Die *member)
{
	Dwarf_Die *placed = entry_number(type, DW_AT_decl_line, 0) ? type : member;
	const uint32_t line = entry_number(placed, DW_AT_decl_line, 0);
	const uint32_t column = entry_number(placed, DW_AT_decl_column, 0);

	strbuf_add_text(out, is_of_lambda(member) ? "{lambda" : "{unnamed type");
	if (line)
		strbuf_addf(out, "@%" PRIu32, line);
	if (line && column)
		strbuf_addf(out, ":%" PRIu32, column);
	strbuf_add_char(out, '}');
}

/* Blocks have no part in a name. */
static void add_scope(struct strbuf *out, Dwarf_Die *scope, Dwarf_Die *member)
{
	const char *name = own_name(*scope);
	const int tag = dwarf_tag(scope);

	if (name)
		strbuf_add_text(out, name);
	else if (tag == DW_TAG_namespace)
		strbuf_add_text(out, "(anonymous namespace)");
	else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
		 tag == DW_TAG_union_type)
		add_unnamed_type(out, scope, member);
	else
		return;
	strbuf_add_text(out, "::");
}

/* A function's name for the linker holds all of its scopes. */
static bool add_demangled(struct strbuf *out, Dwarf_Die *scope)
{
	const char *name = dwarf_tag(scope) == DW_TAG_subprogram ? linkage_name(scope) : NULL;
	AUTO_STRBUF struct strbuf readable = { 0 };

	if (!name || !demangle_name(&readable, name))
		return false;
	strbuf_addf(out, "%s::", strbuf_text(&readable));
	return true;
}

static void add_scopes(struct strbuf *out, struct entry_parents *parents, Dwarf_Die *function)
{
	Dwarf_Die chain[MOST_SCOPES] = { *function }, parent;
	size_t count = 1;

	while (count < MOST_SCOPES && entry_parents_find(parents, &chain[count - 1], &parent) &&
	       !add_demangled(out, &parent))
		chain[count++] = first_declared(parent);
	while (--count)
		add_scope(out, &chain[count], &chain[count - 1]);
}

/* C has no scopes, and Go's names hold theirs. */
static bool needs_scopes(Dwarf_Die *entry)
{
	Dwarf_Die root;
	const int language = dwarf_diecu(entry, &root, NULL, NULL) ? dwarf_srclang(&root) : -1;

	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11 && language != DW_LANG_Go;
}

/* gcc gives no linkage name to a function that other units cannot call. */
static void name_by_scopes(struct declarations *declarations, struct declaration *declaration,
			   Dwarf_Die *origin)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	Dwarf_Die first = first_declared(*origin);

	if (needs_scopes(&first))
		add_scopes(&name, &declarations->parents, &first);
	strbuf_add_text(&name, dwarf_diename(origin) ?: "[unknown]");
	declaration->name = arena_strdup(&declarations->arena, strbuf_text(&name));
	if (strstr(declaration->name, GCC_LAMBDA))
		declaration->instance = dwarf_cuoffset(&first);
}

/* libdw checks an offset against its section, and may not have been shown .debug_line. */
static bool read_table_offset(Dwarf_Die *root, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	uint8_t size;

	if (!dwarf_attr(root, DW_AT_stmt_list, &attribute) ||
	    dwarf_cu_info(root->cu, NULL, NULL, NULL, NULL, NULL, NULL, &size))
		return false;
	attribute.code = DW_AT_const_value;
	if (attribute.form == DW_FORM_sec_offset)
		attribute.form = size == sizeof(uint64_t) ? DW_FORM_data8 : DW_FORM_data4;
	return !dwarf_formudata(&attribute, offset);
}

static void read_file(struct declarations *declarations, struct declaration *declaration,
		      Dwarf_Die *origin, struct unit_roots *roots)
{
	struct listed_file *file = &declaration->file;
	Dwarf_Attribute index, attribute;
	Dwarf_Die root = roots->lines;

	if (dwarf_formudata(dwarf_attr_integrate(origin, DW_AT_decl_file, &index), &file->index) ||
	    (index.cu != roots->entries.cu &&
	     !dwarf_cu_die(index.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL)) ||
	    !read_table_offset(&root, &file->table))
		return;
	file->folder = arena_strdup(&declarations->arena,
				    dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute))
					    ?: ".");
	declaration->has_file = true;
	declaration->is_in_shared_file =
		dwarf_cu_getdwarf(root.cu) != dwarf_cu_getdwarf(roots->lines.cu);
}

struct declaration *declarations_of_call(struct declarations *declarations, Dwarf_Die *call,
					 struct unit_roots *roots)
{
	const char *name = linkage_name(call);
	struct declaration *declaration = table_get(&declarations->by_place, (uintptr_t)name);
	Dwarf_Die origin = *call;

	if (declaration)
		return declaration;
	follow(&origin, DW_AT_abstract_origin);
	declaration = table_get(&declarations->by_place, (uintptr_t)origin.addr);
	if (declaration)
		return declaration;

	const bool is_external = dwarf_hasattr_integrate(&origin, DW_AT_external);

	declaration = ARENA_NEW(&declarations->arena, struct declaration);
	if (name)
		declaration->name = arena_strdup(&declarations->arena, name);
	else
		name_by_scopes(declarations, declaration, &origin);
	if (!is_external) {
		declaration->line = entry_number(&origin, DW_AT_decl_line, 0);
		declaration->column = entry_number(&origin, DW_AT_decl_column, 0);
		read_file(declarations, declaration, &origin, roots);
	}
	table_add(&declarations->by_place, (uintptr_t)(name && is_external ? name : origin.addr),
		  declaration);
	return declaration;
}
