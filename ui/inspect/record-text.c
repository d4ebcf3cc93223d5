#include "ui/inspect/record-text.h"

#include "ui/inspect/recorder-text.h"
#include "util/base/text.h"
#include "util/data/read-record.h"

#include <sys/mman.h>

#define NAMESPACES_PER_LINE 4
#define POKED_BYTES_PER_LINE 16

void add_protection(struct strbuf *out, uint32_t protection, uint32_t flags)
{
	strbuf_add_char(out, protection & PROT_READ ? 'r' : '-');
	strbuf_add_char(out, protection & PROT_WRITE ? 'w' : '-');
	strbuf_add_char(out, protection & PROT_EXEC ? 'x' : '-');
	strbuf_add_char(out, flags & MAP_SHARED ? 's' : 'p');
}

static void add_mmap(struct strbuf *out, const struct record *record)
{
	const struct mmap_record *mmap = &record->mmap;

	strbuf_addf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, mmap->pid, mmap->tid,
		    mmap->start, mmap->length, mmap->page_offset);
	if (record->type == PERF_RECORD_MMAP) {
		strbuf_add_text(out, record->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r" : "]: x");
	} else if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		strbuf_add_text(out, " <");
		build_id_add_text(&mmap->build_id, out);
		strbuf_add_text(out, ">]: ");
	} else {
		strbuf_addf(out, " %02x:%02x %" PRIu64 " %" PRIu64 "]: ", mmap->file.major,
			    mmap->file.minor, mmap->file.inode, mmap->file.generation);
	}
	if (record->type == PERF_RECORD_MMAP2)
		add_protection(out, mmap->protection, mmap->flags);
	strbuf_add_char(out, ' ');
	text_add_printable(out, mmap->path, SIZE_MAX);
}

static void add_comm(struct strbuf *out, const struct record *record)
{
	strbuf_add_text(out, record->comm.exec ? " exec: " : ": ");
	text_add_printable(out, record->comm.name, SIZE_MAX);
	strbuf_addf(out, ":%d/%d", record->comm.pid, record->comm.tid);
}

static void add_task(struct strbuf *out, const struct record *record)
{
	const struct task_record *task = &record->task;

	strbuf_addf(out, "(%d:%d):(%d:%d)", task->pid, task->tid, task->parent_pid,
		    task->parent_tid);
}

static void add_lost(struct strbuf *out, const struct record *record)
{
	if (record->type == PERF_RECORD_LOST)
		strbuf_addf(out, ": id:%" PRIu64 ": lost:%" PRIu64, record->lost.id,
			    record->lost.count);
	else
		strbuf_addf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "%s", record->at.id,
			    record->lost.count, record->lost.is_filtered ? " (BPF)" : "");
}

static void add_throttle(struct strbuf *out, const struct record *record)
{
	strbuf_addf(out, ": time:%" PRIu64 " id:%" PRIu64 " stream_id:%" PRIu64,
		    record->throttle.time, record->throttle.id, record->throttle.stream_id);
}

static void add_sample(struct strbuf *out, const struct record *record)
{
	const struct sample *sample = &record->sample;

	strbuf_addf(out, "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64,
		    record->misc, sample->at.pid, sample->at.tid, sample->ip, sample->period,
		    sample->address);
}

static void add_user_data(struct strbuf *out, const struct record *record)
{
	strbuf_addf(out, " %d/%d: id: %" PRIu64, record->at.pid, record->at.tid,
		    record->sample.user_data_id);
}

static void add_switch(struct strbuf *out, const struct record *record)
{
	const struct switch_record *change = &record->context_switch;

	strbuf_addf(out, " %-11s", !change->out ? "IN" : change->preempted ? "OUT preempt" : "OUT");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		strbuf_addf(out, "  %s pid/tid: %5d/%-5d", change->out ? "next" : "prev",
			    change->other_pid, change->other_tid);
}

static void add_ksymbol(struct strbuf *out, const struct record *record)
{
	const struct ksymbol_record *symbol = &record->ksymbol;

	strbuf_addf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol->address,
		    symbol->length, symbol->kind, symbol->flags);
	text_add_printable(out, symbol->name, SIZE_MAX);
}

static void add_cgroup(struct strbuf *out, const struct record *record)
{
	strbuf_addf(out, " cgroup: %" PRIu64 " ", record->cgroup.id);
	text_add_printable(out, record->cgroup.path, SIZE_MAX);
}

static void add_namespaces(struct strbuf *out, struct cursor *body)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	const int32_t pid = cursor_s32(body), tid = cursor_s32(body);
	const size_t count = cursor_count(body, cursor_u64(body), 2 * sizeof(uint64_t));

	strbuf_addf(out, " %d/%d - nr_namespaces: %zu\n\t\t[", pid, tid, count);
	for (size_t i = 0; i < count; i++) {
		const uint64_t device = cursor_u64(body), inode = cursor_u64(body);

		if (i)
			strbuf_add_text(out, i % NAMESPACES_PER_LINE ? ", " : ", \n\t\t ");
		strbuf_addf(out, "%zu/%s: %" PRIu64 "/%#" PRIx64, i,
			    i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device, inode);
	}
	strbuf_add_char(out, ']');
}

static void add_bpf_event(struct strbuf *out, struct cursor *body)
{
	const uint16_t type = cursor_u16(body), flags = cursor_u16(body);

	strbuf_addf(out, " type %u, flags %u, id %u", type, flags, cursor_u32(body));
}

static void add_poked_bytes(struct strbuf *out, const char *age, struct cursor *body, size_t count)
{
	for (size_t i = 0; i < count && !body->overrun; i++) {
		if (i % POKED_BYTES_PER_LINE == 0)
			strbuf_addf(out, "\n            %s bytes:", age);
		strbuf_addf(out, " %02x", cursor_u8(body));
	}
}

static void add_text_poke(struct strbuf *out, struct cursor *body)
{
	const uint64_t address = cursor_u64(body);
	const uint16_t old_length = cursor_u16(body), new_length = cursor_u16(body);

	strbuf_addf(out, " %" PRIx64 " old len %u new len %u", address, old_length, new_length);
	add_poked_bytes(out, "Old", body, old_length);
	add_poked_bytes(out, "New", body, new_length);
}

static void add_aux(struct strbuf *out, struct cursor *body)
{
	const uint64_t offset = cursor_u64(body), size = cursor_u64(body), flags = cursor_u64(body);

	strbuf_addf(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [%s%s%s]",
		    offset, size, flags, flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
		    flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
		    flags & PERF_AUX_FLAG_PARTIAL ? "P" : "");
}

static void add_read(struct strbuf *out, const struct record *record)
{
	struct read_record read;

	if (!read_record_parse(record, &read)) {
		strbuf_add_text(out, ": it holds no count for its event");
		return;
	}

	const uint64_t format = record->event->attr.read_format;

	strbuf_addf(out, ": %d %d %s %" PRIu64, read.pid, read.tid, record->event->name,
		    read.counter.value);
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		strbuf_addf(out, "\n... time enabled : %" PRIu64, read.time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		strbuf_addf(out, "\n... time running : %" PRIu64, read.time_running);
	if (format & PERF_FORMAT_ID)
		strbuf_addf(out, "\n... id           : %" PRIu64, read.counter.id);
	if (format & FORMAT_LOST)
		strbuf_addf(out, "\n... lost         : %" PRIu64, read.counter.lost);
}

static void add_task_ids(struct strbuf *out, struct cursor *body)
{
	const int32_t pid = cursor_s32(body), tid = cursor_s32(body);

	strbuf_addf(out, " pid: %d tid: %d", pid, tid);
}

static void add_hardware_id(struct strbuf *out, struct cursor *body)
{
	strbuf_addf(out, " hw_id: %#" PRIx64, cursor_u64(body));
}

/* The reader decodes the records that analyses need. The others are read here. */
static const struct describer {
	void (*from_fields)(struct strbuf *out, const struct record *record);
	void (*from_body)(struct strbuf *out, struct cursor *body);
} describers[RECORD_TYPE_COUNT] = {
	[PERF_RECORD_MMAP] = { add_mmap },
	[PERF_RECORD_MMAP2] = { add_mmap },
	[PERF_RECORD_COMM] = { add_comm },
	[PERF_RECORD_FORK] = { add_task },
	[PERF_RECORD_EXIT] = { add_task },
	[PERF_RECORD_LOST] = { add_lost },
	[PERF_RECORD_LOST_SAMPLES] = { add_lost },
	[PERF_RECORD_THROTTLE] = { add_throttle },
	[PERF_RECORD_UNTHROTTLE] = { add_throttle },
	[PERF_RECORD_SAMPLE] = { add_sample },
	[PERF_RECORD_SWITCH] = { add_switch },
	[PERF_RECORD_SWITCH_CPU_WIDE] = { add_switch },
	[PERF_RECORD_KSYMBOL] = { add_ksymbol },
	[PERF_RECORD_CGROUP] = { add_cgroup },
	[RECORD_CALLCHAIN_DEFERRED] = { add_user_data },
	[RECORD_USER_DATA] = { add_user_data },
	[PERF_RECORD_NAMESPACES] = { .from_body = add_namespaces },
	[PERF_RECORD_BPF_EVENT] = { .from_body = add_bpf_event },
	[PERF_RECORD_TEXT_POKE] = { .from_body = add_text_poke },
	[PERF_RECORD_AUX] = { .from_body = add_aux },
	[PERF_RECORD_ITRACE_START] = { .from_body = add_task_ids },
	[PERF_RECORD_READ] = { add_read },
	[RECORD_AUX_OUTPUT_HW_ID] = { .from_body = add_hardware_id },
	[RECORD_ID_INDEX] = { .from_body = recorder_add_id_index },
	[RECORD_AUXTRACE_INFO] = { .from_body = recorder_add_auxtrace_info },
	[RECORD_AUXTRACE] = { .from_body = recorder_add_auxtrace },
	[RECORD_THREAD_MAP] = { .from_body = recorder_add_thread_map },
	[RECORD_CPU_MAP] = { .from_body = recorder_add_cpu_map },
	[RECORD_EVENT_UPDATE] = { .from_body = recorder_add_event_update },
	[RECORD_TIME_CONV] = { .from_body = recorder_add_time_conversion },
	[RECORD_HEADER_FEATURE] = { .from_body = recorder_add_feature },
};

void record_add_text(struct strbuf *out, const struct record *record)
{
	const struct describer *describer = &describers[record->type];
	struct cursor body = record->body;

	strbuf_addf(out, "PERF_RECORD_%s", record_type_name(record->type));

	const size_t length = out->length;

	if (describer->from_fields)
		describer->from_fields(out, record);
	else if (describer->from_body)
		describer->from_body(out, &body);
	if (body.overrun) {
		out->length = length;
		strbuf_add_text(out, ": too short for its fields");
	}
}
