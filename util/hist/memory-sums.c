#include "util/hist/memory-sums.h"

#include "util/data/data-src.h"

#define LOAD_AND_STORE 0x20 /* beside enum data_src_operation */
#define TLB_L1 0x8
#define TLB_L2 0x10

/* A part takes the accesses whose trait has any of its bits, unless an earlier one does. */
static const struct breakdown_part {
	const char *label;
	unsigned bits;
} parts[BREAKDOWN_COUNT][MOST_BREAKDOWN_PARTS] = {
	[BREAKDOWN_OPERATION] = { { "Load", OPERATION_LOAD },
				  { "Store", OPERATION_STORE },
				  { "Ld+St", LOAD_AND_STORE },
				  { "Pfetch", OPERATION_PREFETCH },
				  { "Exec", OPERATION_EXECUTE },
				  { "Other" } },
	[BREAKDOWN_CACHE] = { { "L1", BIT(LEVEL_L1) },
			      { "L2", BIT(LEVEL_L2) },
			      { "L3", BIT(LEVEL_L3) },
			      { "L4", BIT(LEVEL_L4) },
			      { "L1-buf", BIT(LEVEL_FILL_BUFFER) },
			      { "L2-buf", BIT(LEVEL_L2_MISS_BUFFER) },
			      { "Other" } },
	[BREAKDOWN_MEMORY] = { { "RAM", BIT(LEVEL_RAM) },
			       { "MSC", BIT(LEVEL_MEMORY_SIDE_CACHE) },
			       { "Uncach", BIT(LEVEL_UNCACHED) },
			       { "CXL", BIT(LEVEL_CXL) },
			       { "IO", BIT(LEVEL_IO) },
			       { "PMEM", BIT(LEVEL_PMEM) },
			       { "Other" } },
	[BREAKDOWN_SNOOP] = { { "Hit", SNOOP_HIT },
			      { "HitM", SNOOP_HITM },
			      { "Miss", SNOOP_MISS },
			      { "Other" } },
	[BREAKDOWN_TLB] = { { "L1-Hit", TLB_L1 },
			    { "L2-Hit", TLB_L2 },
			    { "L?-Hit", LEVEL_FLAG_HIT },
			    { "Miss", LEVEL_FLAG_MISS },
			    { "Other" } },
};

const char *breakdown_label(enum breakdown breakdown, unsigned part)
{
	return part < MOST_BREAKDOWN_PARTS ? parts[breakdown][part].label : NULL;
}

static unsigned tlb_trait(unsigned flags)
{
	const unsigned levels = flags & (TLB_L1 | TLB_L2);

	if (!(flags & LEVEL_FLAG_HIT))
		return flags & LEVEL_FLAG_MISS;
	return levels == TLB_L1 || levels == TLB_L2 ? levels : LEVEL_FLAG_HIT;
}

void memory_sums_add(struct memory_sums *sums, const struct sample_facts *facts, uint64_t period,
		     uint64_t samples)
{
	const struct data_src source = data_src_decode(facts->data_src);
	const unsigned operation = sample_facts_operation(facts);
	const bool is_both = (operation & OPERATION_LOAD) && (operation & OPERATION_STORE);
	/* "L1 miss" says where the data was not. */
	const bool missed =
		(source.level_flags & (LEVEL_FLAG_HIT | LEVEL_FLAG_MISS)) == LEVEL_FLAG_MISS;
	const unsigned level = missed ? 0 : 1U << data_src_level(&source);
	const unsigned traits[BREAKDOWN_COUNT] = {
		is_both ? LOAD_AND_STORE : operation,
		level,
		level,
		source.snoop & SNOOP_HITM ? SNOOP_HITM : source.snoop,
		tlb_trait(source.tlb),
	};

	sums->latencies[0] += facts->weight * samples;
	sums->latencies[1] += facts->instruction_latency * samples;
	sums->latencies[2] += facts->retire_latency * samples;
	for (size_t i = 0; i < BREAKDOWN_COUNT; i++) {
		size_t part = 0;

		while (parts[i][part].bits && !(parts[i][part].bits & traits[i]))
			part++;
		sums->parts[i][part] += period;
	}
}
