/* What script.c hands to its two formats, text and JSON. */
#pragma once

#include "ui/script/script.h"

/* How the rows of one event are shown. */
struct event_style {
	uint32_t fields; /* SHOW_* */
	bool shows_stack;
	bool names_address; /* its addr field has a symbol and a binary */
	bool is_unwound;
};

/* A sample, or another record. */
struct script_row {
	const struct event_style *style;
	const struct event *event;
	const struct thread *thread;
	struct sample_id at;
	uint64_t shown_time; /* after --reltime or --deltatime */

	const struct sample *sample;	    /* also the user part that a user-data record holds */
	const struct record *record;	    /* NULL for a sample */
	const struct frame *leaf;	    /* NULL unless a field or a filter needs it */
	const struct callchain_node *nodes; /* of its stack, innermost first */
	size_t depth;
};

/* What is the same for all rows. */
struct script_context {
	const struct script_options *options;
	struct session *session;
	struct stacks *stacks;
	struct table listed_modules; /* the kernel's build-id entries, by the hash of their paths */
};

/* The frame of a branch's source or target. */
const struct frame *script_branch_frame(const struct script_context *context,
					const struct script_row *row, uint64_t address);

/* brstackoff's address: from the start of the binary, or of the kernel. */
static inline uint64_t script_branch_offset(const struct frame *frame)
{
	return frame->address -
	       (frame->dso && frame->dso->kind == DSO_KERNEL ? frame->map->start : 0);
}

const struct frame *script_data_frame(const struct script_context *context,
				      const struct script_row *row);

/* The path of the sample's cgroup; NULL if the recording does not name it. */
static inline const char *script_cgroup(const struct script_context *context,
					const struct script_row *row)
{
	return table_get(&context->session->machine.cgroup_of_id, row->sample->cgroup);
}

/* The letters of the misc field. */
void script_add_misc(struct strbuf *out, const struct script_row *row);

static inline bool script_row_has_user_data_id(const struct script_row *row)
{
	return row->sample && (row->record || row->sample->user_part != USER_PART_INLINE);
}

static inline uint64_t script_time_of_day(const struct script_context *context,
					  const struct script_row *row)
{
	const struct features *features = &context->session->recording->features;

	return features->clock.wall_time + (row->at.time - features->clock.clock_time);
}

/* perf shows an unwound caller at its call instruction's last byte, and others as recorded. */
static inline uint64_t script_dso_address(const struct event_style *style,
					  const struct frame *frame)
{
	return frame->address -
	       (style->is_unwound && frame->is_return_address && frame->mode == MODE_USER);
}

/* The address that a stack shows: in a user binary, the file offset. */
uint64_t script_frame_address(const struct event_style *style, const struct frame *frame);

/* With its directory only under --full-source-path. */
const char *script_source_file(const struct script_context *context, const char *path);
