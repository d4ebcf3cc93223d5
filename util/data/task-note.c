#include "util/data/task-note.h"

#include "util/data/pack.h"

#define TASK_NOTE_MAGIC UINT64_C(0x3165746f6e6b7374) /* "tsknote1" */

/* An empty id, an empty path and their padding. */
#define UNUSED_SIZE 36

void task_note_pack(struct strbuf *out, const struct task_note *note)
{
	const size_t place = pack_record(out, RECORD_HEADER_BUILD_ID, MISC_BUILD_ID_SIZE);

	pack_u32(out, HOST_PID);
	strbuf_repeat(out, '\0', UNUSED_SIZE);
	pack_u64(out, TASK_NOTE_MAGIC);
	pack_u32(out, note->kind);
	pack_u32(out, (uint32_t)note->pid);
	pack_u32(out, (uint32_t)note->tid);
	pack_u32(out, note->cgroup);
	pack_u64(out, note->since);
	pack_u64(out, note->time);
	pack_u64(out, note->throttled);
	pack_u64(out, note->quota);
	pack_u64(out, note->period);
	pack_text(out, note->name ?: "");
	pack_text(out, note->object ?: "");
	pack_record_end(out, place);
}

bool task_note_read(const struct record *record, struct task_note *note)
{
	if (record->type != RECORD_HEADER_BUILD_ID)
		return false;

	struct cursor rest = cursor_over(record->bytes, record->size, record->body.swap);
	const uint8_t *head =
		cursor_take(&rest, RECORD_HEADER_SIZE + sizeof(uint32_t) + UNUSED_SIZE);
	const size_t path_offset = 36;

	if (cursor_u64(&rest) != TASK_NOTE_MAGIC || head[path_offset])
		return false;
	note->kind = cursor_u32(&rest);
	note->pid = cursor_s32(&rest);
	note->tid = cursor_s32(&rest);
	note->cgroup = cursor_u32(&rest);
	note->since = cursor_u64(&rest);
	note->time = cursor_u64(&rest);
	note->throttled = cursor_u64(&rest);
	note->quota = cursor_u64(&rest);
	note->period = cursor_u64(&rest);
	note->name = cursor_string(&rest);
	if (rest.overrun)
		return false;
	cursor_take(&rest, -(strlen(note->name) + 1) % sizeof(uint64_t));
	note->object = cursor_string(&rest);
	return !rest.overrun;
}
