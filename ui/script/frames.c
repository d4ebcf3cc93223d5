#include "ui/script/frames.h"

#include "ui/script/json-frames.h"

/* Past this the cache starts again. */
#define MOST_CACHED_BYTES (3 * MIB)

#define FRAME_FIELDS (SHOW_SYM | SHOW_SYMOFF | SHOW_DSO | SHOW_SRCLINE)

/* A frame keeps the text of its last form. Events that differ in form are rare. */
struct frame_text {
	const char *bytes;
	uint32_t length;
	uint32_t form; /* FRAME_FIELDS, and one of the following */
};

/* A batch's item: a frame's text, and where in the batch's own text it goes. */
struct quotation {
	const char *bytes;
	uint32_t length, place;
};

enum {
	FORM_LEAF = 1 << 28,
	FORM_RECORDED_CALL = 1 << 29,
	FORM_UNWOUND_CALL = 1 << 30,
};

void frame_texts_deinit(struct frame_texts *texts)
{
	vector_deinit(&texts->by_frame);
	arena_deinit(&texts->arena);
	strbuf_deinit(&texts->scratch);
}

void frame_texts_limit(struct frame_texts *texts, const struct frames *frames,
		       struct batch_writer *out)
{
	if (LIKELY(texts->arena.total - texts->arena.left < MOST_CACHED_BYTES &&
		   texts->generation == frames->generation))
		return;
	batch_writer_flush(out);
	arena_deinit(&texts->arena);
	texts->by_frame.count = 0;
	texts->generation = frames->generation;
}

/* An inlined function has no start of its own, so its offset is the real function's. */
static void add_symbol(struct strbuf *out, const struct call *call, uint64_t address,
		       bool with_offset)
{
	const struct symbol *function = frame_symbol(call->frame);

	strbuf_add_text(out, call->symbol ? symbol_name(call->symbol) : "[unknown]");
	if (with_offset && function) {
		strbuf_add_text(out, "+0x");
		strbuf_add_hex(out, address - function->start, 0);
	}
}

void frame_add_symbol(struct strbuf *out, const struct frame *frame, bool with_offset)
{
	const struct call call = frame_real_call(frame);

	add_symbol(out, &call, frame->address, with_offset);
}

static const char *dso_text(const struct script_context *context, const struct dso *dso)
{
	if (!dso)
		return "[unknown]";
	/* perf gives a module's path only if the build-id table lists it as the kernel's. */
	if (dso->kind == DSO_MODULE && !context->options->kernel_paths &&
	    !table_get(&context->listed_modules, hash_text(dso->path)))
		return dso->short_name;
	return dso->name;
}

void frame_add_dso(struct strbuf *out, const struct script_context *context,
		   const struct frame *frame)
{
	strbuf_add_char(out, '(');
	strbuf_add_text(out, dso_text(context, frame->dso));
	strbuf_add_char(out, ')');
}

static void add_source_line(struct strbuf *out, const struct script_context *context,
			    const struct frame *frame, struct source_line line)
{
	if (line.file)
		strbuf_addf(out, "\n  %s:%u", script_source_file(context, line.file), line.line);
	else if (frame->dso)
		strbuf_addf(out, "\n  %s[%" PRIx64 "]", frame->dso->short_name, frame->address);
}

static void add_names(struct strbuf *out, const struct script_context *context,
		      const struct call *call, uint64_t address, uint32_t fields)
{
	if (fields & SHOW_SYM) {
		strbuf_add_char(out, ' ');
		add_symbol(out, call, address, fields & SHOW_SYMOFF);
	}
	if ((fields & SHOW_DSO) && !(call->symbol && call->symbol->inlined)) {
		strbuf_add_char(out, ' ');
		frame_add_dso(out, context, call->frame);
	}
}

static void add_leaf(struct strbuf *out, const struct script_context *context,
		     const struct event_style *style, const struct frame *frame)
{
	const struct call call = { frame, style->fields & SHOW_SYM ? frame_symbol(frame) : NULL };

	add_names(out, context, &call, frame->address, style->fields);
	if (style->fields & SHOW_SRCLINE)
		add_source_line(out, context, frame, frame_source_line(frame));
}

static void add_calls(struct strbuf *out, const struct script_context *context,
		      const struct event_style *style, const struct frame *frame)
{
	const bool inlines = context->options->stacks.inlines;
	const uint64_t address = script_frame_address(style, frame);
	const size_t count = frame_call_count(frame, inlines);

	for (size_t level = 0; level < count; level++) {
		const struct call call = frame_call(frame, inlines, level);

		strbuf_add_char(out, '\t');
		strbuf_add_hex(out, address, 16);
		add_names(out, context, &call, script_dso_address(style, frame), style->fields);
		/* Flame-graph scripts know a frame's line by the parentheses at its end. */
		if (call.symbol && call.symbol->inlined)
			strbuf_add_text(out, " (inlined)");
		if (style->fields & SHOW_SRCLINE)
			add_source_line(out, context, frame, call_source_line(&call));
		strbuf_add_char(out, '\n');
	}
}

static inline size_t slot_of(const struct frame *frame, uint32_t form)
{
	return 2 * (size_t)frame->index + !!(form & FORM_LEAF);
}

static void remember(struct frame_texts *texts, const struct script_context *context,
		     const struct event_style *style, const struct frame *frame, uint32_t form)
{
	struct strbuf *text = &texts->scratch;

	text->length = 0;
	if (context->options->json)
		(form & FORM_LEAF ? frame_put_leaf : frame_put_calls)(text, context, style, frame);
	else
		(form & FORM_LEAF ? add_leaf : add_calls)(text, context, style, frame);
	*vector_at(&texts->by_frame, slot_of(frame, form)) =
		(struct frame_text){ arena_strdup(&texts->arena, strbuf_text(text)),
				     (uint32_t)text->length, form };
}

static inline const struct frame_text *text_of(struct frame_texts *texts,
					       const struct script_context *context,
					       const struct event_style *style,
					       const struct frame *frame, uint32_t form)
{
	const size_t slot = slot_of(frame, form);

	if (UNLIKELY(slot >= texts->by_frame.count || texts->by_frame.items[slot].form != form))
		remember(texts, context, style, frame, form);

	return &texts->by_frame.items[slot];
}

void frame_texts_add_stack(struct frame_texts *texts, const struct script_context *context,
			   const struct script_row *row, struct batch_writer *out)
{
	const uint32_t form = (row->style->fields & FRAME_FIELDS) |
			      (row->style->is_unwound ? FORM_UNWOUND_CALL : FORM_RECORDED_CALL);

	struct quotation *quotation = batch_writer_add(out, struct quotation, row->depth);
	const uint32_t place = (uint32_t)out->batch.text.length;

	for (size_t i = 0; i < row->depth; i++) {
		const struct frame_text *text =
			text_of(texts, context, row->style, row->nodes[i].frame, form);

		quotation[i] = (struct quotation){ text->bytes, text->length, place };
	}
	if (context->options->json && row->depth) {
		/* The array's first member takes no comma. */
		quotation->bytes++;
		quotation->length--;
	}
}

void frame_texts_add_leaf(struct frame_texts *texts, const struct script_context *context,
			  const struct script_row *row, struct batch_writer *out)
{
	const struct frame_text *text = text_of(texts, context, row->style, row->leaf,
						(row->style->fields & FRAME_FIELDS) | FORM_LEAF);

	*batch_writer_add(out, struct quotation, 1) =
		(struct quotation){ text->bytes, text->length, (uint32_t)out->batch.text.length };
}

void frame_texts_show(struct output *output, const struct text_batch *batch,
		      const void *context UNUSED)
{
	const char *text = batch->text.bytes ? batch->text.bytes : "";
	size_t done = 0;

	text_batch_for_each(struct quotation, quotation, batch) {
		strbuf_add(&output->text, text + done, quotation->place - done);
		strbuf_add(&output->text, quotation->bytes, quotation->length);
		done = quotation->place;
		output_drain(output);
	}
	strbuf_add(&output->text, text + done, batch->text.length - done);
	output_drain(output);
}
