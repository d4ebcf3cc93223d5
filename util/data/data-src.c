#include "util/data/data-src.h"

/* The TLB flags start as the level flags do: unavailable, hit, miss. */
#define OUTCOME_FLAGS (LEVEL_FLAG_HIT | LEVEL_FLAG_MISS)

enum memory_level data_src_level(const struct data_src *source)
{
	static const struct {
		uint16_t flags;
		enum memory_level level;
	} levels[] = {
		{ LEVEL_FLAG_REMOTE_CACHE, LEVEL_ANY_CACHE },
		{ LEVEL_FLAG_LOCAL_RAM | LEVEL_FLAG_REMOTE_RAM, LEVEL_RAM },
		{ LEVEL_FLAG_L3, LEVEL_L3 },
		{ LEVEL_FLAG_L2, LEVEL_L2 },
		{ LEVEL_FLAG_FILL_BUFFER, LEVEL_FILL_BUFFER },
		{ LEVEL_FLAG_L1, LEVEL_L1 },
		{ LEVEL_FLAG_IO, LEVEL_IO },
		{ LEVEL_FLAG_UNCACHED, LEVEL_UNCACHED },
	};

	if (data_src_has_level_number(source))
		return source->level_number;
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (source->level_flags & levels[i].flags)
			return levels[i].level;
	}
	return LEVEL_UNAVAILABLE;
}

bool data_src_is_remote(const struct data_src *source)
{
	/* The remote bit and flags may also mean another core of this node, but then the hops say
	 * so. */
	if (source->hops)
		return source->hops != HOPS_OTHER_CORE;
	return source->remote ||
	       source->level_flags & (LEVEL_FLAG_REMOTE_RAM | LEVEL_FLAG_REMOTE_CACHE);
}

/* Adds the names of the set bits, with "or" between them. Returns whether there were any. */
static bool add_flag_names(struct strbuf *out, unsigned flags, const char *const *names)
{
	for (unsigned rest = flags; rest; rest &= rest - 1) {
		if (rest != flags)
			strbuf_add_text(out, " or ");
		strbuf_add_text(out, names[__builtin_ctz(rest)]);
	}
	return flags;
}

static void add_outcome(struct strbuf *out, unsigned flags)
{
	if (flags & LEVEL_FLAG_HIT)
		strbuf_add_text(out, " hit");
	if (flags & LEVEL_FLAG_MISS)
		strbuf_add_text(out, " miss");
}

void data_src_add_mem(struct strbuf *out, uint64_t word)
{
	static const char *const flag_names[] = {
		"N/A",
		"HIT",
		"MISS",
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	static const char *const number_names[] = {
		"",	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	static const char *const hops_names[] = {
		"", "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	const struct data_src source = data_src_decode(word);

	/* A kernel that gives a number repeats it in the flags, for older readers. */
	if (data_src_has_level_number(&source)) {
		if (source.remote)
			strbuf_add_text(out, "Remote ");
		if (source.hops < ARRAY_SIZE(hops_names))
			strbuf_add_text(out, hops_names[source.hops]);
		strbuf_add_text(out, number_names[source.level_number]);
	} else if (!add_flag_names(out, source.level_flags & ~OUTCOME_FLAGS, flag_names)) {
		strbuf_add_text(out, "N/A");
	}
	add_outcome(out, source.level_flags);
}

void data_src_add_snoop(struct strbuf *out, uint64_t word)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };

	if (!add_flag_names(out, data_src_decode(word).snoop, names))
		strbuf_add_text(out, "N/A");
}

void data_src_add_tlb(struct strbuf *out, uint64_t word)
{
	static const char *const names[] = { "N/A", "HIT", "MISS", "L1", "L2", "Walker", "Fault" };
	const unsigned flags = data_src_decode(word).tlb;

	if (!add_flag_names(out, flags & ~OUTCOME_FLAGS, names))
		strbuf_add_text(out, "N/A");
	add_outcome(out, flags);
}

void data_src_add_locked(struct strbuf *out, uint64_t word)
{
	const unsigned flags = data_src_decode(word).lock;

	if (flags & LOCK_UNAVAILABLE)
		strbuf_add_text(out, "N/A");
	else
		strbuf_add_text(out, flags & LOCK_LOCKED ? "Yes" : "No");
}

void data_src_add_blocked(struct strbuf *out, uint64_t word)
{
	const unsigned flags = data_src_decode(word).blocked;

	if (!flags || (flags & BLOCKED_UNAVAILABLE)) {
		strbuf_add_text(out, " N/A");
		return;
	}
	if (flags & BLOCKED_BY_DATA)
		strbuf_add_text(out, " Data");
	if (flags & BLOCKED_BY_ADDRESS)
		strbuf_add_text(out, " Addr");
}

static void add_operation(struct strbuf *out, uint64_t word)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	const unsigned flags = data_src_decode(word).operation;

	strbuf_add_text(out, flags ? names[__builtin_ctz(flags)] : "No");
}

/* Local and other are said of the caching agent that served the access. */
static void add_region(struct strbuf *out, unsigned region)
{
	static const char *const names[] = {
		"N/A",
		"Reserved",
		"Local shared cache",
		"Local non-shared cache",
		"Other I/O agent",
		"Other shared cache",
		"Other non-shared cache",
		"MMIO",
	};
	const unsigned first_memory = ARRAY_SIZE(names), memory_regions = 8;

	if (region < first_memory)
		strbuf_add_text(out, names[region]);
	else if (region < first_memory + memory_regions)
		strbuf_addf(out, "Memory %u", region - first_memory);
	else
		strbuf_addf(out, "Unknown (%u)", region);
}

void data_src_add_all(struct strbuf *out, uint64_t word)
{
	static const struct {
		const char *label;
		void (*add)(struct strbuf *out, uint64_t word);
	} parts[] = {
		{ "|OP ", add_operation },	  { "|LVL ", data_src_add_mem },
		{ "|SNP ", data_src_add_snoop },  { "|TLB ", data_src_add_tlb },
		{ "|LCK ", data_src_add_locked }, { "|BLK ", data_src_add_blocked },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		strbuf_add_text(out, parts[i].label);
		parts[i].add(out, word);
	}
	if (data_src_decode(word).region) {
		strbuf_add_text(out, "|REGION ");
		add_region(out, data_src_decode(word).region);
	}
}
