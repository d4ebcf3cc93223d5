/* Keys for what a sample says of its task, its moment, its branch and its memory access. */
#include "util/data/data-src.h"
#include "util/data/sizes.h"
#include "util/hist/sort-tables.h"
#include "util/profile/payload.h"

#define TID_WIDTH 7
#define THREAD_WIDTH 15
#define TIME_WIDTH 12
#define WEIGHT_WIDTH 12

/* Defines a function for a row of the table below. Few of them need to know their key. */
#define HASH(name, expression)                                                                  \
	static uint64_t name(const struct sort_key *key UNUSED, const struct hist_point *point) \
	{                                                                                       \
		return (uint64_t)(expression);                                                  \
	}
#define ORDER(name, expression)                                                        \
	static int name(const struct sort_key *key UNUSED, const struct hist_point *a, \
			const struct hist_point *b)                                    \
	{                                                                              \
		return (expression);                                                   \
	}
#define RANK(name, expression)                                                                  \
	static uint64_t name(const struct sort_key *key UNUSED, const struct hist_point *point, \
			     size_t depth UNUSED)                                               \
	{                                                                                       \
		return (uint64_t)(expression);                                                  \
	}
#define FORMAT(name, statement)                                                             \
	static void name(const struct sort_key *key UNUSED, const struct hist_point *point, \
			 struct strbuf *out)                                                \
	{                                                                                   \
		statement;                                                                  \
	}

FORMAT(format_number, strbuf_add_unsigned(out, key->hash(key, point), 0))
FORMAT(format_hex, strbuf_addf(out, "%#" PRIx64, key->hash(key, point)))
FORMAT(format_three_digits, strbuf_addf(out, "%.3" PRId64, (int64_t)key->hash(key, point)))

HASH(hash_comm, (uintptr_t)point->comm->text)
ORDER(compare_comm, compare_texts(a->comm->text, b->comm->text))
RANK(rank_comm, rank_text(point->comm->text, depth))
FORMAT(format_comm, strbuf_add_text(out, point->comm->text))

/* A thread has its last name. Threads that reuse a tid stay apart if their names differ. */
HASH(hash_tid, (int64_t)point->thread->tid)
ORDER(compare_thread, a->thread->tid != b->thread->tid
			      ? COMPARE(a->thread->tid, b->thread->tid)
			      : compare_texts(a->thread->comm->text, b->thread->comm->text))
RANK(rank_thread, (int64_t)point->thread->tid - INT32_MIN)
FORMAT(format_thread, strbuf_addf(out, "%*" PRId32 ":%s", TID_WIDTH, point->thread->tid,
				  point->thread->comm->text))

HASH(hash_process, (int64_t)point->thread->pid)
FORMAT(format_process, strbuf_add_signed(out, point->thread->pid, 0))

static const char *parent_name(const struct hist_point *point)
{
	return point->parent ? symbol_name(point->parent) : NULL;
}

HASH(hash_parent, point->parent ? hash_text(parent_name(point)) : 0)
ORDER(compare_parent, compare_texts(parent_name(a), parent_name(b)))
FORMAT(format_parent, strbuf_add_text(out, point->parent ? parent_name(point) : "[other]"))

HASH(hash_parallelism, point->facts->parallelism)
HASH(hash_cpu, (int64_t)point->facts->cpu)
HASH(hash_socket, (int64_t)point->facts->socket)
HASH(hash_time, point->facts->time)
FORMAT(format_time, key->style &STYLE_NANOSECONDS
			    ? strbuf_add_decimal(out, point->facts->time, 9, 0)
			    : strbuf_add_decimal(out, point->facts->time / NS_PER_US, 6, 0))
HASH(hash_address, point->facts->address)
HASH(hash_weight, point->facts->weight)
HASH(hash_latency, point->facts->instruction_latency)
HASH(hash_retire, point->facts->retire_latency)
HASH(hash_physical_address, point->facts->physical_address)

HASH(hash_activity, point->activity)
FORMAT(format_activity, strbuf_add_text(out, activity_name(point->activity)))

HASH(hash_cgroup, point->facts->cgroup ? hash_text(point->facts->cgroup) : 0)
ORDER(compare_cgroup, compare_texts(a->facts->cgroup, b->facts->cgroup))
FORMAT(format_cgroup, strbuf_add_text(out, point->facts->cgroup ?: "N/A"))

HASH(hash_code_page, point->facts->code_page_size)
HASH(hash_data_page, point->facts->data_page_size)
FORMAT(format_page_size, add_page_size(out, key->hash(key, point)))

static const char *trace_text(const struct sort_key *key, const struct hist_point *point)
{
	struct payload *payload = point->facts->payload;

	return payload ? payload_text(payload, NULL, key->style & STYLE_RAW_TRACE) : "N/A";
}

HASH(hash_trace, hash_text(trace_text(key, point)))
ORDER(compare_trace, compare_texts(trace_text(key, a), trace_text(key, b)))
FORMAT(format_trace, strbuf_add_text(out, trace_text(key, point)))

static const char *misprediction(uint64_t flags)
{
	if (flags & BRANCH_PREDICTED)
		return "N";
	return flags & BRANCH_MISPREDICTED ? "Y" : "N/A";
}

HASH(hash_mispredict, point->facts->branch_flags &(BRANCH_MISPREDICTED | BRANCH_PREDICTED))
FORMAT(format_mispredict, strbuf_add_text(out, misprediction(point->facts->branch_flags)))
HASH(hash_in_transaction, point->facts->branch_flags &BRANCH_IN_TRANSACTION)
FORMAT(format_in_transaction, strbuf_add_char(out, key->hash(key, point) ? 'T' : '.'))
HASH(hash_abort, point->facts->branch_flags &BRANCH_ABORT)
FORMAT(format_abort, strbuf_add_char(out, key->hash(key, point) ? 'A' : '.'))
HASH(hash_cycles, point->facts->branch_cycles)
FORMAT(format_cycles,
       key->hash(key, point) ? format_number(key, point, out) : strbuf_add_char(out, '-'))

/* One column of the data_src word. */
struct data_src_part {
	uint64_t bits;
	void (*add)(struct strbuf *out, uint64_t word);
};

static const struct data_src_part *part_of(const struct sort_key *key)
{
	return key->data;
}

HASH(hash_data_src, point->facts->data_src &part_of(key)->bits)
FORMAT(format_data_src, part_of(key)->add(out, point->facts->data_src))

#define DATA_SRC(width, bits, add)                                                             \
	hash_data_src, NULL, format_data_src, width, .descends = true, .facts = FACT_DATA_SRC, \
						     .data = &(const struct data_src_part)     \
	{                                                                                      \
		bits, add                                                                      \
	}
#define THREAD                                                                      \
	hash_tid, compare_thread, format_thread, THREAD_WIDTH, .rank = rank_thread, \
							       .type = KEY_THREAD
#define WEIGHT \
	hash_weight, NULL, format_number, WEIGHT_WIDTH, .descends = true, .facts = FACT_WEIGHT
#define LATENCY hash_latency, NULL, format_number, .descends = true, .facts = FACT_LATENCY
#define RETIRE hash_retire, NULL, format_number, .descends = true, .facts = FACT_LATENCY
#define OUTCOME .descends = true, .facts = FACT_BRANCH | FACT_BRANCH_OUTCOME

const struct sort_key sample_sort_keys[] = {
	{ "comm", "Command", hash_comm, compare_comm, format_comm, .rank = rank_comm },
	{ "pid", "    Pid:Command", THREAD },
	{ "tid", "    Tid:Command", THREAD },
	{ "tgid", "Process", hash_process, NULL, format_process, .aligns_right = true,
	  .type = KEY_NUMBER },
	{ "parent", "Parent symbol", hash_parent, compare_parent, format_parent },
	{ "parallelism", "Parallelism", hash_parallelism, NULL, format_number, .aligns_right = true,
	  .ragged = true, .type = KEY_NUMBER, .facts = FACT_PARALLELISM },
	{ "activity", "Activity", hash_activity, NULL, format_activity },
	{ "cgroup", "Cgroup", hash_cgroup, compare_cgroup, format_cgroup, .facts = FACT_CGROUP },
	{ "cpu", "CPU", hash_cpu, NULL, format_three_digits, .aligns_right = true,
	  .type = KEY_NUMBER, .facts = FACT_CPU },
	{ "socket", "Socket", hash_socket, NULL, format_three_digits, .aligns_right = true,
	  .type = KEY_NUMBER, .facts = FACT_CPU },
	{ "time", "Time", hash_time, NULL, format_time, TIME_WIDTH, .ragged = true,
	  .type = KEY_NUMBER, .facts = FACT_TIME, .styles = STYLE_NANOSECONDS },
	{ "addr", "Address", hash_address, NULL, format_hex, .facts = FACT_ADDRESS },
	{ "trace", "Trace output", hash_trace, compare_trace, format_trace, .ragged = true,
	  .facts = FACT_PAYLOAD, .styles = STYLE_RAW_TRACE },

	{ "mispredict", "Branch Mispredicted", hash_mispredict, NULL, format_mispredict, OUTCOME },
	{ "in_tx", "Branch in transaction", hash_in_transaction, NULL, format_in_transaction,
	  OUTCOME },
	{ "abort", "Transaction abort", hash_abort, NULL, format_abort, OUTCOME },
	{ "cycles", "Basic Block Cycles", hash_cycles, NULL, format_cycles, .descends = true,
	  .type = KEY_NUMBER, .facts = FACT_BRANCH | FACT_BRANCH_CYCLES },

	{ "local_weight", "Local Weight", WEIGHT, .type = KEY_NUMBER },
	{ "weight", "Weight", WEIGHT, .type = KEY_TOTAL },
	{ "local_ins_lat", "Local INSTR Latency", LATENCY, .type = KEY_NUMBER },
	{ "ins_lat", "INSTR Latency", LATENCY, .type = KEY_TOTAL },
	{ "local_retire_lat", "Local Retire Latency", RETIRE, .type = KEY_NUMBER },
	{ "retire_lat", "Retire Latency", RETIRE, .type = KEY_TOTAL },
	{ "local_p_stage_cyc", "Local Retire Latency", RETIRE, .type = KEY_NUMBER },
	{ "p_stage_cyc", "Retire Latency", RETIRE, .type = KEY_TOTAL },
	{ "mem", "Memory access", DATA_SRC(24, DATA_SRC_MEM_BITS, data_src_add_mem) },
	{ "snoop", "Snoop", DATA_SRC(12, DATA_SRC_SNOOP_BITS, data_src_add_snoop) },
	{ "tlb", "TLB access", DATA_SRC(22, DATA_SRC_TLB_BITS, data_src_add_tlb) },
	{ "locked", "Locked", DATA_SRC(6, DATA_SRC_LOCKED_BITS, data_src_add_locked) },
	{ "blocked", "Blocked", DATA_SRC(10, DATA_SRC_BLOCKED_BITS, data_src_add_blocked) },
	{ "code_page_size", "Code Page Size", hash_code_page, NULL, format_page_size,
	  .type = KEY_NUMBER, .facts = FACT_CODE_PAGE },
	{ "data_page_size", "Data Page Size", hash_data_page, NULL, format_page_size,
	  .type = KEY_NUMBER, .facts = FACT_DATA_PAGE },
	{ "phys_daddr", "Data Physical Address", hash_physical_address, NULL, format_hex,
	  .facts = FACT_PHYSICAL_ADDRESS },
	{ 0 }
};
