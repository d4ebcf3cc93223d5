#include "ui/script/row.h"

#include "util/machine/cacheline.h"
#include "util/symbol/paths.h"

const struct frame *script_branch_frame(const struct script_context *context,
					const struct script_row *row, uint64_t address)
{
	const enum cpu_mode mode =
		machine_mode_of_address(&context->session->machine, row->thread, address);

	return stacks_frame_at(context->stacks, row->thread, mode, address);
}

const struct frame *script_data_frame(const struct script_context *context,
				      const struct script_row *row)
{
	const struct data_place place = data_place_find(&context->session->machine, row->thread,
							row->sample->mode, row->sample->address);

	return frames_intern(stacks_frames(context->stacks),
			     data_place_naming_map(&place, row->thread), place.mode, place.address,
			     false);
}

uint64_t script_frame_address(const struct event_style *style, const struct frame *frame)
{
	const uint64_t address = script_dso_address(style, frame);

	if (frame->dso && (frame->dso->kind == DSO_MODULE || frame->dso->kind == DSO_JIT_DUMP))
		return address - frame->map->offset + frame->map->start;
	return address;
}

/* One bit of misc means something else in each type of record. */
static const char *type_letters(const struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record->misc & PERF_RECORD_MISC_MMAP_DATA ? "M" : "";
	case PERF_RECORD_COMM:
		return record->comm.exec ? "E" : "";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return !record->context_switch.out	  ? ""
		       : record->context_switch.preempted ? "Sp"
							  : "S";
	default:
		return "";
	}
}

void script_add_misc(struct strbuf *out, const struct script_row *row)
{
	const enum cpu_mode mode = row->record ? row->record->mode : row->sample->mode;

	if (mode > MODE_UNKNOWN && mode <= MODE_GUEST_USER)
		strbuf_add_char(out, "KUHGg"[mode - MODE_KERNEL]);
	if (row->record)
		strbuf_add_text(out, type_letters(row->record));
	else if (row->sample->user_part != USER_PART_INLINE)
		strbuf_add_char(out, 'D');
}

const char *script_source_file(const struct script_context *context, const char *path)
{
	return context->options->full_source_path ? path : path_base(path);
}
