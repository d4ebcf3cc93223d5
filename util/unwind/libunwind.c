#include "util/unwind/libunwind.h"

#include <dwarf.h>
#include <gelf.h>
#include <libunwind.h>

/* Exported, but declared in no header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
			       unw_proc_info_t *procedure, int need_unwind_info, void *context);

#define TABLE_HEADER_SIZE 12
#define TABLE_ENTRY_SIZE 8

struct libunwind_session {
	unw_addr_space_t space;
	uint64_t maps_version; /* that libunwind's cache was filled under */
	struct unwind_state *state;
	unw_cursor_t cursor;

	/* The binary of the frame being left. Its tables need not lie in a recorded map. */
	const struct map *map;
	Elf *elf;
	uint64_t bias;
};

/* The file's bytes from a virtual address to the end of their segment. */
static struct cursor bytes_at(const struct libunwind_session *session, uint64_t address)
{
	size_t size = 0;
	const char *file = session->elf ? elf_rawfile(session->elf, &size) : NULL;
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(session->elf, i, &segment); i++) {
		const uint64_t into = address - session->bias - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && into < segment.p_memsz &&
		    segment.p_offset <= size && into <= size - segment.p_offset)
			return cursor_over(file + segment.p_offset + into,
					   size - segment.p_offset - into, false);
	}
	return cursor_over("", 0, false);
}

static int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *procedure,
			  int need_unwind_info, void *context)
{
	const struct libunwind_session *session = context;
	GElf_Phdr segment = { 0 };

	for (int i = 0; session->elf && segment.p_type != PT_GNU_EH_FRAME; i++) {
		if (!gelf_getphdr(session->elf, i, &segment))
			return -UNW_ENOINFO;
	}

	const uint64_t header = segment.p_vaddr + session->bias;
	struct cursor bytes = bytes_at(session, header);
	const uint8_t *encodings = cursor_take(&bytes, 8);
	const uint64_t count = cursor_u32(&bytes);

	if (bytes.overrun || encodings[2] != DW_EH_PE_udata4 ||
	    encodings[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4) || ip < session->map->start ||
	    ip >= session->map->end)
		return -UNW_ENOINFO;

	unw_dyn_info_t table = {
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.start_ip = session->map->start,
		.end_ip = session->map->end,
		.u.rti = { .segbase = header,
			   .table_data = header + TABLE_HEADER_SIZE,
			   .table_len = count * TABLE_ENTRY_SIZE / sizeof(unw_word_t) },
	};

	return search_unwind_table(space, ip, &table, procedure, need_unwind_info, context);
}

static int access_memory(unw_addr_space_t space UNUSED, unw_word_t address, unw_word_t *value,
			 int write, void *context)
{
	const struct libunwind_session *session = context;
	struct cursor bytes = bytes_at(session, address);
	uint64_t word = cursor_u64(&bytes);

	/* libunwind also reads a slot that was popped, just below the stack pointer. */
	if (write || (bytes.overrun && !unwind_read(session->state, address, &word) &&
		      session->state->stack_start - address > 128))
		return -UNW_EINVAL;
	*value = word;
	return 0;
}

static int access_register(unw_addr_space_t space UNUSED, unw_regnum_t number, unw_word_t *value,
			   int write, void *context)
{
	const struct unwind_state *state = ((const struct libunwind_session *)context)->state;
	uint64_t word = state->pc;

	/* libunwind's numbers are DWARF's, with the program counter after them on arm64. */
	if (write ||
	    (number != state->arch->register_count && !unwind_get(state, (uint64_t)number, &word)))
		return -UNW_EBADREG;
	*value = word;
	return 0;
}

static void put_unwind_info(unw_addr_space_t space UNUSED, unw_proc_info_t *procedure UNUSED,
			    void *context UNUSED)
{
}

static int find_dynamic_info(unw_addr_space_t space UNUSED, unw_word_t *list, void *context UNUSED)
{
	*list = 0;
	return -UNW_ENOINFO;
}

struct libunwind_session *libunwind_create(void)
{
	struct libunwind_session *session = NEW(struct libunwind_session);
	unw_accessors_t accessors = {
		.find_proc_info = find_procedure,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = find_dynamic_info,
		.access_mem = access_memory,
		.access_reg = access_register,
	};

	session->space = allocated(unw_create_addr_space(&accessors, 0));
	unw_set_caching_policy(session->space, UNW_CACHE_GLOBAL);
	return session;
}

void libunwind_destroy(struct libunwind_session *session)
{
	unw_destroy_addr_space(session->space);
	free(session);
}

bool libunwind_can_walk(const struct unwind_arch *arch)
{
#if defined(__x86_64__)
	return arch->machine == EM_X86_64;
#elif defined(__aarch64__)
	return arch->machine == EM_AARCH64;
#else
	return !arch;
#endif
}

bool libunwind_start(struct libunwind_session *session, uint64_t maps_version,
		     struct unwind_state *state)
{
	if (session->maps_version != maps_version)
		unw_flush_cache(session->space, 0, 0);
	session->maps_version = maps_version;
	session->state = state;
	session->elf = NULL;
	return !unw_init_remote(&session->cursor, session->space, session);
}

bool libunwind_is_interrupted(struct libunwind_session *session)
{
	return unw_is_signal_frame(&session->cursor) > 0;
}

enum libunwind_step libunwind_step(struct libunwind_session *session, const struct map *map,
				   uint64_t address, uint64_t *pc, uint64_t *stack_pointer)
{
	uint64_t elf_address = 0;

	session->map = map;
	session->elf =
		map ? dso_unwinding_elf(map->dso, map_dso_address(map, address), &elf_address)
		    : NULL;
	session->bias = address - elf_address;
	session->state->wanted = 0;

	const int stepped = unw_step(&session->cursor);

	if (!stepped && session->elf && !session->state->wanted)
		return LIBUNWIND_OUTERMOST;
	if (stepped <= 0 || unw_get_reg(&session->cursor, UNW_REG_IP, pc) ||
	    unw_get_reg(&session->cursor, UNW_REG_SP, stack_pointer))
		return LIBUNWIND_FAILED;
	return LIBUNWIND_STEPPED;
}
