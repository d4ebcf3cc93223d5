#include "ui/script/json-frames.h"

#include "ui/text/json-line.h"

static void put_names(struct strbuf *out, const struct call *call, uint64_t address,
		      uint32_t fields)
{
	const struct dso *dso = call->frame->dso;

	if (fields & SHOW_SYM)
		json_put_text(out, "symbol", call->symbol ? symbol_name(call->symbol) : NULL);
	if (fields & SHOW_SYMOFF) {
		const struct symbol *function = frame_symbol(call->frame);

		json_put_if_known(out, "offset", function,
				  function ? address - function->start : 0);
	}
	if (fields & SHOW_DSO)
		json_put_text(out, "dso", dso ? dso->name : NULL);
}

void frame_put_names(struct strbuf *out, const struct frame *frame, uint32_t fields)
{
	const struct call call = frame_real_call(frame);

	put_names(out, &call, frame->address, fields);
}

static void put_line(struct strbuf *out, const struct script_context *context,
		     struct source_line line)
{
	json_put_text(out, "file", line.file ? script_source_file(context, line.file) : NULL);
	json_put_if_known(out, "line", line.file, line.line);
}

void frame_put_leaf(struct strbuf *out, const struct script_context *context,
		    const struct event_style *style, const struct frame *frame)
{
	strbuf_add_char(out, ',');
	frame_put_names(out, frame, style->fields);
	if (style->fields & SHOW_SRCLINE)
		put_line(out, context, frame_source_line(frame));
	out->length -= out->bytes[out->length - 1] == ',';
}

void frame_put_calls(struct strbuf *out, const struct script_context *context,
		     const struct event_style *style, const struct frame *frame)
{
	const bool inlines = context->options->stacks.inlines;
	const size_t count = frame_call_count(frame, inlines);

	strbuf_add_char(out, ',');
	for (size_t level = 0; level < count; level++) {
		const struct call call = frame_call(frame, inlines, level);

		json_put_raw(out, NULL, "{");
		json_put_address(out, "address", script_frame_address(style, frame));
		put_names(out, &call, script_dso_address(style, frame), style->fields);
		if (style->fields & SHOW_SRCLINE)
			put_line(out, context, call_source_line(&call));
		if (call.symbol && call.symbol->inlined)
			json_put_boolean(out, "inlined", true);
		strbuf_add_char(out, '}');
	}
}
