#include "util/record/file-notes.h"

#include "util/data/pack.h"

#define MMAP2_IDENTITY_OFFSET 40

static size_t begin_record(struct strbuf *out, const char *path, uint16_t mode,
			   const struct build_id *id)
{
	const size_t place = pack_record(out, RECORD_HEADER_BUILD_ID, mode | MISC_BUILD_ID_SIZE);

	pack_u32(out, HOST_PID);
	strbuf_add(out, id->bytes, sizeof(id->bytes));
	strbuf_add_char(out, (char)id->size);
	strbuf_repeat(out, '\0', 3);
	pack_text(out, path);
	pack_u32(out, 0);
	return place;
}

void pack_build_id(struct strbuf *out, const char *path, enum cpu_mode mode,
		   const struct build_id *id)
{
	pack_record_end(out, begin_record(out, path, (uint16_t)mode, id));
}

void pack_file_note(struct strbuf *out, const char *path, const struct build_id *id,
		    const struct file_note *note)
{
	const size_t place = begin_record(out, path, PERF_RECORD_MISC_CPUMODE_UNKNOWN, id);

	pack_u64(out, FILE_NOTE_MAGIC);
	pack_u32(out, note->file.major);
	pack_u32(out, note->file.minor);
	pack_u64(out, note->file.inode);
	pack_u64(out, note->file.generation);
	pack_u64(out, note->part.start);
	pack_u64(out, note->part.size);
	pack_u32(out, (uint32_t)note->pid);
	pack_u32(out, (uint32_t)note->inner_pid);
	pack_u64(out, note->since);
	pack_u64(out, note->process_start);
	if (note->has_user)
		pack_u64(out, note->user);
	pack_record_end(out, place);
}

void put_id_in_map(void *bytes, const struct build_id *id)
{
	struct perf_event_header *header = bytes;
	uint8_t *identity = (uint8_t *)bytes + MMAP2_IDENTITY_OFFSET;

	header->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset(identity, 0, sizeof(uint32_t));
	identity[0] = id->size;
	memcpy(identity + sizeof(uint32_t), id->bytes, sizeof(id->bytes));
}
