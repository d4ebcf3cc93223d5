#include "ui/inspect/dump.h"

#include "ui/inspect/dump-sample.h"
#include "ui/inspect/record-text.h"

#define BYTES_PER_LINE 16

static void add_hex_byte(struct strbuf *out, uint8_t byte)
{
	char *digits = strbuf_extend(out, 2);

	digits[0] = "0123456789abcdef"[byte >> 4];
	digits[1] = "0123456789abcdef"[byte & 0xf];
}

static void add_byte_line(struct strbuf *out, const uint8_t *bytes, size_t offset, size_t count)
{
	strbuf_add_text(out, ".  ");
	add_hex_byte(out, (uint8_t)(offset >> 8));
	add_hex_byte(out, (uint8_t)offset);
	strbuf_add_text(out, ": ");
	for (size_t i = 0; i < count; i++) {
		strbuf_add_char(out, ' ');
		add_hex_byte(out, bytes[i]);
	}
	strbuf_repeat(out, ' ', 3 * (BYTES_PER_LINE - (ptrdiff_t)count) + 2);
	for (size_t i = 0; i < count; i++)
		strbuf_add_char(out, (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.'));
	strbuf_repeat(out, ' ', BYTES_PER_LINE - (ptrdiff_t)count);
	strbuf_add_char(out, '\n');
}

static void add_bytes(struct strbuf *out, const struct recording *recording,
		      const struct record *record)
{
	strbuf_addf(out, "\n%#" PRIx64 "@", record->offset);
	strbuf_add_text(out, recording->is_pipe ? "pipe" : recording->name);
	strbuf_addf(out, " [%#x]: event: %u\n.\n. ... raw event: size %u bytes\n", record->size,
		    record->recorded_type, record->size);
	for (size_t offset = 0; offset < record->size; offset += BYTES_PER_LINE)
		add_byte_line(out, record->bytes + offset, offset,
			      MIN(BYTES_PER_LINE, record->size - offset));
	strbuf_add_char(out, '\n');
}

static void add_moment(struct strbuf *out, const struct recording *recording,
		       const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE &&
	    !(recording->events.list.items[0]->attr.flags & ATTR_SAMPLE_ID_ALL)) {
		strbuf_add_text(out, "-1 -1 ");
		return;
	}
	if (recording_samples(recording, PERF_SAMPLE_CPU))
		strbuf_addf(out, "%u ", record->event ? (uint32_t)record->at.cpu : 0);
	if (recording_samples(recording, PERF_SAMPLE_TIME))
		strbuf_addf(out, "%" PRIu64 " ", record->at.time);
}

void dump_add_record(struct strbuf *out, const struct recording *recording,
		     const struct record *record)
{
	add_bytes(out, recording, record);
	add_moment(out, recording, record);
	strbuf_addf(out, "%#" PRIx64 " [%#x]: ", record->offset, record->size);
	if (record->type == PERF_RECORD_SAMPLE && !record->event) {
		strbuf_add_text(out, "PERF_RECORD_SAMPLE: its id names no event\n");
		return;
	}
	record_add_text(out, record);
	strbuf_add_char(out, '\n');
	if (record->type == PERF_RECORD_SAMPLE || record_is_user_data(record))
		dump_add_sample_fields(out, record, features_elf_machine(&recording->features));
}

void dump_add_origin(struct strbuf *out, const struct machine *machine, const struct sample *sample,
		     const struct thread *thread)
{
	const struct map *map = machine_find_map(machine, thread, sample->mode, sample->ip);
	const char *nowhere = sample->mode == MODE_HYPERVISOR ? "[hypervisor]" : "<not found>";

	strbuf_addf(out, " ... thread: %s:%d\n ...... dso: %s\n", thread->comm->text, thread->tid,
		    map ? map->dso->name : nowhere);
}

static struct error *on_record(void *context, const struct record *record)
{
	struct reading *reading = context;

	dump_add_record(&reading->output.text, reading->recording, record);
	return output_check(&reading->output);
}

static struct error *on_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct reading *reading = context;

	dump_add_origin(&reading->output.text, &reading->session->machine, sample, thread);
	return NULL;
}
DEFINE_EACH_SAMPLE(on_samples, on_sample)

struct tool dump_tool(struct reading *reading)
{
	return (struct tool){ reading, on_samples, .record = on_record,
			      .wants_sample_records = true };
}
