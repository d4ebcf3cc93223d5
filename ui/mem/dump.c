#include "ui/mem/dump.h"

#include "util/data/data-src.h"
#include "util/data/sizes.h"

#define NUMBER_WIDTH 5

void access_dump_deinit(struct access_dump *dump)
{
	frames_deinit(&dump->frames);
}

static void add_line(struct access_dump *dump, const struct sample *sample,
		     const struct thread *thread, const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);
	const char *gap = dump->separator ?: " ";
	const int width = dump->separator ? 0 : NUMBER_WIDTH, digits = dump->separator ? 0 : 16;
	struct strbuf *out = &dump->output->text;

	strbuf_addf(out, "%*" PRId32 "%s%*" PRId32 "%s0x%0*" PRIx64 "%s0x%0*" PRIx64 "%s", width,
		    thread->pid, gap, width, thread->tid, gap, digits, sample->ip, gap, digits,
		    sample->address, gap);
	if (dump->physical_addresses)
		strbuf_addf(out, "0x%016" PRIx64 "%s", sample->physical_address, gap);
	if (dump->page_sizes) {
		add_page_size(out, sample->data_page_size);
		strbuf_add_text(out, gap);
	}
	strbuf_addf(out, "%*" PRIu64 "%s0x%" PRIx64 "%s%s:%s\n", width, sample->weight, gap,
		    sample->data_src, gap, frame->dso ? frame->dso->name : "???",
		    symbol ? symbol_name(symbol) : "???");
}

static struct error *dump_access(void *context, const struct sample *sample, struct thread *thread)
{
	struct access_dump *dump = context;
	const struct map *map = machine_find_map(dump->machine, thread, sample->mode, sample->ip);
	const struct frame *frame =
		frames_intern(&dump->frames, map, sample->mode, sample->ip, false);

	if (event_samples(sample->event, PERF_SAMPLE_DATA_SRC) &&
	    filter_allows(dump->filter, sample, thread, frame) &&
	    (!dump->operations || (data_src_decode(sample->data_src).operation & dump->operations)))
		add_line(dump, sample, thread, frame);
	return output_check(dump->output);
}
DEFINE_EACH_SAMPLE(dump_accesses, dump_access)

struct tool access_dump_tool(struct access_dump *dump)
{
	strbuf_addf(&dump->output->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		    dump->physical_addresses ? "PHYS ADDR, " : "",
		    dump->page_sizes ? "DATA PAGE SIZE, " : "");
	return (struct tool){ dump, dump_accesses };
}
