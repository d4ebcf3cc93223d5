#include "util/spe/data-source.h"

#include "util/data/data-src.h"

#define SOURCE_VALUES 19

#define TLB_HIT 0x02
#define TLB_MISS 0x04
#define TLB_WALKER 0x20

#define CACHE_TWO_HOPS (LEVEL_FLAG_REMOTE_CACHE & ~LEVEL_FLAG_CACHE_ONE_HOP)
#define RAM_ONE_HOP 0x100

#define HIT(flag, number, snooped)                                                \
	{                                                                         \
		.level_flags = LEVEL_FLAG_HIT | (flag), .level_number = (number), \
		.snoop = (snooped)                                                \
	}
#define REMOTE(flags, number, snooped)                                                \
	{                                                                             \
		.level_flags = (flags), .level_number = (number), .snoop = (snooped), \
		.remote = true                                                        \
	}
#define FROM_L1 HIT(LEVEL_FLAG_L1, LEVEL_L1, SNOOP_NONE)
#define FROM_L2(snooped) HIT(LEVEL_FLAG_L2, LEVEL_L2, snooped)
#define FROM_L3(snooped) HIT(LEVEL_FLAG_L3, LEVEL_L3, snooped)
#define FROM_RAM HIT(LEVEL_FLAG_LOCAL_RAM, LEVEL_RAM, SNOOP_NONE)
#define FROM_OTHER_CHIP REMOTE(LEVEL_FLAG_UNAVAILABLE, LEVEL_UNAVAILABLE, SNOOP_PEER)

/* Where a load's data came from, by the packet's value. */
struct spe_source_table {
	struct data_src of_value[SOURCE_VALUES];
};

static const struct spe_source_table common_sources = { {
	[0] = FROM_L1,
	[8] = FROM_L2(SNOOP_NONE),
	[9] = FROM_L2(SNOOP_PEER),  /* a peer core */
	[10] = FROM_L3(SNOOP_PEER), /* this cluster */
	[11] = FROM_L3(SNOOP_HIT),  /* the system's cache */
	[12] = FROM_L3(SNOOP_PEER), /* a peer cluster */
	[13] = FROM_OTHER_CHIP,
	[14] = FROM_RAM,
} };

static const struct spe_source_table ampere_sources = { {
	[0] = FROM_L2(SNOOP_PEER), /* a cache or device on this chip */
	[3] = FROM_L3(SNOOP_HIT),
	[5] = FROM_OTHER_CHIP,
	[7] = FROM_RAM,
	[8] = FROM_L1,
	[9] = FROM_L2(SNOOP_NONE),
} };

static const struct spe_source_table hisilicon_sources = { {
	[0] = FROM_L2(SNOOP_PEER),
	[1] = FROM_L2(SNOOP_PEER | SNOOP_HITM),
	[2] = FROM_L3(SNOOP_HIT),
	[3] = FROM_L3(SNOOP_HITM),
	[4] = HIT(LEVEL_FLAG_CACHE_ONE_HOP, LEVEL_L3, SNOOP_PEER), /* a peer cluster */
	[5] = HIT(LEVEL_FLAG_CACHE_ONE_HOP, LEVEL_L3, SNOOP_PEER | SNOOP_HITM),
	[6] = REMOTE(CACHE_TWO_HOPS, LEVEL_ANY_CACHE, SNOOP_PEER), /* another socket */
	[7] = REMOTE(CACHE_TWO_HOPS, LEVEL_ANY_CACHE, SNOOP_PEER | SNOOP_HITM),
	[8] = FROM_RAM,
	[9] = REMOTE(LEVEL_FLAG_HIT | RAM_ONE_HOP, LEVEL_RAM, 0),
	[13] = HIT(LEVEL_FLAG_IO, LEVEL_IO, SNOOP_NONE),
	[16] = FROM_L2(SNOOP_NONE),
	[17] = FROM_L2(SNOOP_HITM),
	[18] = FROM_L1,
} };

static const struct spe_source_table *sources_of(uint64_t midr)
{
	/* The implementer, then the part. */
	switch ((midr >> 24 & 0xff) << 12 | (midr >> 4 & 0xfff)) {
	case 0x41d0c: /* Neoverse N1 */
	case 0x41d40: /* Neoverse V1 */
	case 0x41d49: /* Neoverse N2 */
	case 0x41d4f: /* Neoverse V2 */
	case 0x41d84: /* Neoverse V3 */
	case 0x41d44: /* Cortex-X1 */
	case 0x41d4b: /* Cortex-A78C */
	case 0x41d4c: /* Cortex-X1C */
	case 0x41d4d: /* Cortex-A715 */
	case 0x41d4e: /* Cortex-X3 */
	case 0x41d81: /* Cortex-A720 */
	case 0x41d82: /* Cortex-X4 */
	case 0x41d85: /* Cortex-X925 */
	case 0x41d87: /* Cortex-A725 */
	case 0x41d89: /* Cortex-A720AE */
	case 0x4e010: /* NVIDIA */
		return &common_sources;
	case 0xc0ac4: /* AmpereOne */
		return &ampere_sources;
	case 0x48d06: /* HiSilicon HIP12 */
		return &hisilicon_sources;
	default:
		return NULL;
	}
}

struct spe_core spe_core_of(uint64_t midr, uint64_t event_filter)
{
	return (struct spe_core){ sources_of(midr), event_filter & SPE_SNOOPED };
}

bool spe_record_counts_as_memory(const struct spe_record *record)
{
	const uint64_t kind = spe_record_get(record, SPE_OPERATION);
	const bool is_simd = (kind & 0xfc) == 0x04, is_sve_or_sme = (kind & 0x09) == 0x08;

	return spe_record_is(record, SPE_CLASS_MEMORY) ||
	       (spe_record_is(record, SPE_CLASS_OTHER) && (is_simd || is_sve_or_sme));
}

static const struct spe_cache {
	uint32_t access, miss;
	uint16_t flag;
	uint8_t number;
} caches_from_outside[] = {
	{ SPE_LLC_ACCESS, SPE_LLC_MISS, LEVEL_FLAG_L3, LEVEL_L3 },
	{ SPE_L2_ACCESS, SPE_L2_MISS, LEVEL_FLAG_L2, LEVEL_L2 },
	{ SPE_L1_ACCESS, SPE_L1_MISS, LEVEL_FLAG_L1, LEVEL_L1 },
}, caches_from_inside[] = {
	{ SPE_L1_ACCESS, SPE_L1_MISS, LEVEL_FLAG_L1, LEVEL_L1 },
	{ SPE_RECENTLY_FETCHED, 0, LEVEL_FLAG_FILL_BUFFER, LEVEL_FILL_BUFFER },
	{ SPE_L2_ACCESS, SPE_L2_MISS, LEVEL_FLAG_L2, LEVEL_L2 },
	{ SPE_LLC_ACCESS, SPE_LLC_MISS, LEVEL_FLAG_L3, LEVEL_L3 },
};

/* A load is served by the nearest cache that it hits. Otherwise the farthest that it reached. */
static const struct spe_cache *cache_of(uint64_t events, bool is_load)
{
	for (size_t i = 0; is_load && i < ARRAY_SIZE(caches_from_inside); i++) {
		const struct spe_cache *cache = &caches_from_inside[i];

		if ((events & cache->access) && !(events & cache->miss))
			return cache;
	}
	for (size_t i = 0; i < ARRAY_SIZE(caches_from_outside); i++) {
		if (events & (caches_from_outside[i].access | caches_from_outside[i].miss))
			return &caches_from_outside[i];
	}
	return NULL;
}

static void set_level(struct data_src *source, const struct spe_cache *cache, uint64_t events)
{
	source->level_number = cache ? cache->number : LEVEL_UNAVAILABLE;
	source->level_flags = !cache		     ? LEVEL_FLAG_UNAVAILABLE
			      : events & cache->miss ? cache->flag | LEVEL_FLAG_MISS
						     : cache->flag | LEVEL_FLAG_HIT;
}

static uint8_t snoop_of(uint64_t events, const struct spe_core *core)
{
	if (events & SPE_SNOOPED)
		return events & SPE_MODIFIED ? SNOOP_HITM : SNOOP_HIT;
	return core->reports_snoops ? SNOOP_NONE : SNOOP_UNAVAILABLE;
}

static struct data_src look_up(const struct spe_record *record, const struct spe_core *core,
			       bool is_store)
{
	const struct spe_source_table *table = core->sources;
	const bool has_value = spe_record_has(record, SPE_SOURCE);
	struct data_src source = { 0 };

	if (table && has_value && record->fields[SPE_SOURCE] < SOURCE_VALUES)
		source = table->of_value[record->fields[SPE_SOURCE]];
	if (!table || !is_store || (table == &ampere_sources && has_value && !source.level_flags))
		return source;
	/* These cores do not say where a store went. */
	return (struct data_src){ .level_flags = LEVEL_FLAG_UNAVAILABLE,
				  .level_number = LEVEL_UNAVAILABLE,
				  .snoop = SNOOP_UNAVAILABLE };
}

uint64_t spe_data_src(const struct spe_record *record, const struct spe_core *core)
{
	if (!spe_record_counts_as_memory(record))
		return 0;

	const bool is_access = record->class == SPE_CLASS_MEMORY;
	const uint64_t kind = is_access ? record->fields[SPE_OPERATION] : 0;
	const uint64_t events = spe_record_get(record, SPE_EVENTS);
	const bool is_store = kind & 1, is_atomic = (kind & 0xe6) == 0x06;
	struct data_src source = look_up(record, core, is_store);

	source.operation = !is_access ? OPERATION_UNAVAILABLE
			   : is_store ? OPERATION_STORE
				      : OPERATION_LOAD;
	source.lock = is_atomic ? LOCK_LOCKED : 0;
	source.remote |= (events & SPE_REMOTE) != 0;
	if (!source.level_flags)
		set_level(&source, is_access ? cache_of(events, !is_store) : NULL, events);
	if (!(source.snoop & ~SNOOP_PEER))
		source.snoop |= snoop_of(events, core);
	if (events & (SPE_TLB_ACCESS | SPE_TLB_MISS))
		source.tlb = TLB_WALKER | (events & SPE_TLB_MISS ? TLB_MISS : TLB_HIT);
	return data_src_encode(&source);
}
