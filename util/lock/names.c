#include "util/lock/names.h"

#include "util/base/text.h"
#include "util/sched/names.h"

/* How far out from the futex call a lock may still be an argument. */
#define MOST_WRAPPERS 8

void lock_namer_deinit(struct lock_namer *namer)
{
	object_finder_deinit(&namer->finder);
	code_cache_deinit(&namer->code);
	arena_deinit(&namer->arena);
}

static const char *keep(struct lock_namer *namer, struct strbuf *text)
{
	return arena_strdup(&namer->arena, strbuf_text(text));
}

/* Cuts off the members by which C++'s and Rust's libraries reach the futex. False without any. */
static bool drop_insides(struct strbuf *path)
{
	static const char *const insides[] = { "._M_impl._M_rwlock", "._M_rwlock", ".inner.futex",
					       ".inner.state", ".inner.writer_notify" };

	for (size_t i = 0; i < ARRAY_SIZE(insides); i++) {
		const char *inside = strstr(strbuf_text(path), insides[i]);

		if (inside) {
			path->length = (size_t)(inside - path->bytes);
			return true;
		}
	}
	return false;
}

static enum wait_kind kind_of_type(Dwarf_Die type)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	type_add_name(&text, type);

	const char *name = strbuf_text(&text);

	if (name_is_among(name, "pthread_cond_t cnd_t pthread_barrier_t __gthread_cond_t"))
		return WAIT_IDLE;
	return name_is_among(name, "*[Mm]utex* *lock_t mtx_t __native_type") ? WAIT_LOCK
									     : WAIT_UNKNOWN;
}

/* Adds the way from the object to the lock in it. */
static bool add_member(struct strbuf *text, const struct data_object *object, enum wait_kind *kind)
{
	struct member member;

	if (!type_member_at(object->type, object->offset, &member, text))
		return false;
	*kind = drop_insides(text) ? WAIT_LOCK : kind_of_type(member.type);
	return true;
}

static bool name_from_variable(struct lock_namer *namer, struct dso *dso, uint64_t address,
			       struct lock_name *name)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct data_object object;

	namer->finder.code = &namer->code;
	if (!object_find_static(&namer->finder, dso, address, &object))
		return false;
	variable_add_name(&text, object.variable);
	if (!add_member(&text, &object, &name->kind))
		return false;
	name->source = NAMED_BY_VARIABLE;
	name->text = keep(namer, &text);
	text.length = 0;
	if (variable_add_declaration(&text, object.variable))
		name->declaration = keep(namer, &text);
	return true;
}

struct lock_name lock_name_of_place(struct lock_namer *namer, const struct data_place *place,
				    const struct thread *thread)
{
	const struct map *map = data_place_naming_map(place, thread);
	const bool is_in_binary = map && !(map->flags & MAP_SHARED) &&
				  (map->dso->kind == DSO_USER || place->mode == MODE_KERNEL);
	const uint64_t address = map ? map_dso_address(map, place->address) : 0;
	AUTO_STRBUF struct strbuf text = { 0 };
	struct lock_name name = { NAMED_BY_ADDRESS };

	if (is_in_binary && name_from_variable(namer, map->dso, address, &name))
		return name;

	const struct symbol *symbol = is_in_binary ? dso_symbol_at(map->dso, address) : NULL;

	if (symbol) {
		name.source = NAMED_BY_SYMBOL;
		strbuf_add_text(&text, symbol_name(symbol));
		if (address != symbol->start)
			strbuf_addf(&text, "+0x%" PRIx64, address - symbol->start);
	} else {
		strbuf_addf(&text, "0x%" PRIx64, place->address);
	}
	name.text = keep(namer, &text);
	return name;
}

static bool name_from_argument(struct lock_namer *namer, const struct frame *caller, bool is_second,
			       struct lock_name *name)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct data_object object;
	enum wait_kind kind;

	namer->finder.code = &namer->code;
	if (!object_find_argument(&namer->finder, caller, is_second, &object) || object.is_variable)
		return false;
	type_add_name(&text, object.type);

	const size_t of_type = text.length;

	/* A bare mutex has no member to tell of. One of Rust's holds its data, whose type does. */
	if (!of_type || !add_member(&text, &object, &kind) || kind != WAIT_LOCK ||
	    (text.length == of_type && !strchr(strbuf_text(&text), '<')))
		return false;
	*name = (struct lock_name){ NAMED_BY_TYPE, keep(namer, &text), .kind = kind };
	return true;
}

bool lock_name_of_argument(struct lock_namer *namer, const struct lock_site *site,
			   struct lock_name *name)
{
	const struct stack *stack = site->stack;

	for (uint32_t i = MAX(site->caller, 1); i < MIN(stack->depth, site->caller + MOST_WRAPPERS);
	     i++) {
		const struct frame *callee = stack->frames[i - 1];

		if (i > site->caller && !frame_is_lock_function(callee))
			break;

		/* A guard's constructor gets the lock after itself. */
		const struct call call = frame_real_call(callee);
		const bool is_guard =
			name_is_among(call_function(&call),
				      "*::lock_guard *::unique_lock *::scoped_lock *::shared_lock");

		if (name_from_argument(namer, stack->frames[i], is_guard, name))
			return true;
	}
	return false;
}

struct lock_name lock_name_of_code(struct lock_namer *namer, const struct lock_site *site)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_text(&text, site->type);
	if (site->identity == IDENTITY_CALLER && site->caller < site->stack->depth &&
	    frame_symbol(site->stack->frames[site->caller]))
		strbuf_addf(&text, " in %s",
			    symbol_name(frame_symbol(site->stack->frames[site->caller])));
	return (struct lock_name){ NAMED_BY_CODE, keep(namer, &text) };
}

const struct symbol *kernel_lock_symbol(const struct machine *machine, uint64_t address)
{
	const struct map *map = machine_find_map(machine, NULL, MODE_KERNEL, address);
	const struct symbol *symbol =
		map ? dso_symbol_at(map->dso, map_dso_address(map, address)) : NULL;

	return symbol && symbol->start == map_dso_address(map, address) ? symbol : NULL;
}
