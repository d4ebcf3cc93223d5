/* One record of the data stream, decoded. It lasts as long as the callback that is given it. */
#pragma once

#include "util/data/build-id.h"
#include "util/data/sample.h"

/* Which file a mapping shows; all zero for anonymous memory, and when the record does not say. */
struct file_identity {
	uint32_t major, minor;
	uint64_t inode, generation;
};

/* Strings are as recorded: terminated, but not yet printable. */
struct mmap_record { /* MMAP and MMAP2 */
	int32_t pid, tid;
	uint64_t start, length, page_offset;
	struct file_identity file;
	struct build_id build_id;
	uint32_t protection, flags; /* PROT_* and MAP_*; for MMAP, as far as misc tells */
	const char *path;
};

struct comm_record {
	int32_t pid, tid;
	bool exec;
	const char *name;
};

struct task_record { /* FORK and EXIT */
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct lost_record { /* LOST, and LOST_SAMPLES, which has no id */
	uint64_t id, count;
	bool is_filtered; /* a BPF filter dropped them on purpose */
};

struct throttle_record { /* THROTTLE and UNTHROTTLE */
	uint64_t time, id, stream_id;
};

struct switch_record { /* SWITCH and SWITCH_CPU_WIDE */
	bool out, preempted;
	int32_t other_pid, other_tid; /* -1 unless CPU-wide */
};

struct ksymbol_record {
	uint64_t address;
	uint32_t length;
	uint16_t kind, flags;
	const char *name;
};

struct cgroup_record {
	uint64_t id;
	const char *path;
};

struct record {
	uint32_t type; /* PERF_RECORD_*, or enum record_type; below RECORD_TYPE_COUNT */
	uint32_t recorded_type;
	uint16_t misc, size;
	enum cpu_mode mode;
	uint64_t offset;	   /* in the file; for a compressed record, that of its container */
	const uint8_t *bytes;	   /* all `size` of them, header included */
	struct cursor body;	   /* after the header and before the trailer */
	const struct event *event; /* NULL for the recorder's own records, and for an unknown id */
	size_t unread;		   /* bytes of the body after the fields that we know */
	uint64_t user_data_fields; /* in a user-data record: the PERF_SAMPLE_* that it holds */
	union {
		/* A user-data record of either form is the late part of a sample. */
		struct sample sample;
		struct {
			struct sample_id at; /* in a record of any type */
			union {
				struct mmap_record mmap;
				struct comm_record comm;
				struct task_record task;
				struct lost_record lost;
				struct throttle_record throttle;
				struct switch_record context_switch;
				struct ksymbol_record ksymbol;
				struct cgroup_record cgroup;
			};
		};
	};
};

static inline bool record_is_user_data(const struct record *record)
{
	return record->type == RECORD_CALLCHAIN_DEFERRED || record->type == RECORD_USER_DATA;
}

/* perf's name for a type, without PERF_RECORD_: "MMAP2". NULL for a number that is not a type. */
const char *record_type_name(uint32_t type);

struct record_header {
	uint32_t type;
	uint16_t misc, size;
};

static inline struct record_header record_header_read(const uint8_t *bytes, bool swap)
{
	struct cursor cursor = cursor_over(bytes, RECORD_HEADER_SIZE, swap);
	struct record_header header;

	header.type = cursor_u32(&cursor);
	header.misc = cursor_u16(&cursor);
	header.size = cursor_u16(&cursor);
	return header;
}

/*
 * Decodes a record whose `header.size` bytes, at least 8, are all there. Returns NULL, or what is
 * wrong with it. For `space`, see sample_read().
 */
const char *record_decode(const struct events *events, const uint8_t *bytes,
			  struct swap_space *space, struct record *record);

/* The same for a sound record, and quicker: `record` is zeroed, or holds an earlier result. */
void record_decode_over(const struct events *events, const uint8_t *bytes, struct swap_space *space,
			struct record *record);

/* For a TRACING_DATA record: an old simpleperf's has the data inside it, and perf's after it. */
bool record_holds_tracing_data(const struct record *record);
