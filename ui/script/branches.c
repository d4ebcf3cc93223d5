#include "ui/script/branches.h"

#include "ui/inspect/sample-names.h"
#include "ui/script/frames.h"

static void add_place(struct strbuf *out, const struct script_context *context,
		      const struct script_row *row, uint64_t address)
{
	const uint32_t fields = row->style->fields;
	const bool is_raw = fields & SHOW_BRSTACK;
	const struct frame *frame =
		is_raw && !(fields & SHOW_DSO) ? NULL : script_branch_frame(context, row, address);

	if (!is_raw && (fields & SHOW_BRSTACKSYM)) {
		frame_add_symbol(out, frame, true);
	} else {
		strbuf_add_text(out, "0x");
		strbuf_add_hex(out, is_raw ? address : script_branch_offset(frame), 0);
	}
	if (fields & SHOW_DSO)
		frame_add_dso(out, context, frame);
	strbuf_add_char(out, '/');
}

static void add_flags(struct strbuf *out, uint64_t flags)
{
	const char letters[] = {
		'/', flags & BRANCH_IN_TRANSACTION ? 'X' : '-',
		'/', flags & BRANCH_ABORT ? 'A' : '-',
		'/',
	};

	strbuf_add_char(out, flags & BRANCH_PREDICTED	   ? 'P'
			     : flags & BRANCH_MISPREDICTED ? 'M'
							   : '-');
	if (flags & BRANCH_NOT_TAKEN)
		strbuf_add_char(out, 'N');
	strbuf_add(out, letters, sizeof(letters));
	strbuf_add_unsigned(out, BRANCH_CYCLES(flags), 0);
	strbuf_add_char(out, '/');
	strbuf_add_text(out, branch_type_name(flags));
	strbuf_add_char(out, ' ');
}

void script_add_branches(struct strbuf *out, const struct script_context *context,
			 const struct script_row *row)
{
	const struct branch_stack *branches = &row->sample->branches;
	const bool starts_with_name =
		(row->style->fields & (SHOW_BRSTACK | SHOW_BRSTACKSYM)) == SHOW_BRSTACKSYM;

	for (size_t i = 0; i < branches->count; i++) {
		if (!starts_with_name)
			strbuf_add_char(out, ' ');
		add_place(out, context, row, branches->entries[i].from);
		add_place(out, context, row, branches->entries[i].to);
		add_flags(out, branches->entries[i].flags);
	}
}
