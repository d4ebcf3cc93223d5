/* The list of findings as a whole: what stands for an empty one, and what it leaves out. */
#include "ui/c2c/findings.h"

#include "util/base/text.h"
#include "util/session/losses.h"

static const char *place_name(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	return symbol ? symbol_name(symbol) : frame->dso ? frame->dso->short_name : "unknown code";
}

static void add_light_sharing(struct strbuf *out, const struct findings *findings)
{
	const struct light_sharing *sharing = &findings->light_sharing;
	const struct c2c_use *busiest = sharing->busiest->uses;

	for (const struct c2c_use *use = busiest; use; use = use->next)
		busiest = use->period > busiest->period ? use : busiest;
	strbuf_addf(
		out,
		"%" PRIu64 " of %" PRIu64 " samples are on %" PRIu64
		" written line%s that threads share, as in %s, but too few overlap; record for longer.\n",
		sharing->samples, findings->c2c->totals[COUNT_SAMPLES], sharing->lines,
		sharing->lines == 1 ? "" : "s", place_name(busiest->code));
}

static void add_left_out(struct strbuf *out, const struct findings *findings)
{
	strbuf_addf(out, "left out %" PRIu64 " of %" PRIu64 " samples", c2c_left_out(findings->c2c),
		    findings->c2c->totals[COUNT_SAMPLES]);
	vector_for_each(spot, &findings->blind_spots) {
		strbuf_addf(out, "%s %" PRIu64 " in %s",
			    spot == findings->blind_spots.items ? ":" : ",", spot->samples,
			    place_name(spot->frame));
	}
	strbuf_add_text(out, ".\n");
}

void c2c_add_no_finding(struct strbuf *out, const struct findings *findings)
{
	const struct c2c *c2c = findings->c2c;
	const uint64_t samples = c2c->totals[COUNT_SAMPLES];

	switch (findings->doubt) {
	case DOUBT_NONE:
		strbuf_addf(out, "No contention found in %" PRIu64 " %s.\n", samples,
			    c2c->is_estimate ? "timer samples (an estimate)" : "memory samples");
		break;
	case DOUBT_SELDOM_AT_ONCE:
		strbuf_addf(out,
			    "No contention found in %" PRIu64 " timer samples (an estimate), but ",
			    samples);
		if (c2c->simultaneous_samples)
			strbuf_addf(out, "threads ran at once in only %" PRIu64 ".\n",
				    c2c->simultaneous_samples);
		else
			strbuf_add_text(out, "no threads ran at once.\n");
		break;
	case DOUBT_FEW_SAMPLES:
		strbuf_addf(out, "No finding, but cannot tell: too few samples (%" PRIu64 ").\n",
			    samples);
		break;
	case DOUBT_NO_LOADS:
		strbuf_add_text(out, "No finding, but cannot tell: no loads were sampled.\n");
		break;
	case DOUBT_NO_HITMS:
		strbuf_addf(out,
			    "No finding in %" PRIu64
			    " memory samples, but cannot tell: this CPU reports no HITMs.\n",
			    samples);
		break;
	case DOUBT_MANY_LOST:
		strbuf_addf(out,
			    "No finding in %" PRIu64 " samples, but cannot tell: %" PRIu64
			    " were lost while recording.\n",
			    samples, losses_count(c2c->session));
		break;
	case DOUBT_LIGHT_SHARING:
		strbuf_add_text(out, "No finding, but cannot tell: ");
		add_light_sharing(out, findings);
		break;
	case DOUBT_MANY_LEFT_OUT:
		strbuf_add_text(out, "No finding, but cannot tell: the estimate ");
		add_left_out(out, findings);
		break;
	}
}

void c2c_add_findings_caveats(struct strbuf *out, const struct findings *findings)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	if (findings->minor_lines)
		strbuf_addf(
			out,
			"%zu more contended lines have under 0.1%% each: --show-all judges them too.\n",
			findings->minor_lines);
	if (!findings->list.count || findings->doubt != DOUBT_MANY_LEFT_OUT)
		return;
	strbuf_add_text(&text, "There may be more: the estimate ");
	add_left_out(&text, findings);
	text.length--;
	text_add_paragraph(out, strbuf_text(&text), 0, 0, FINDING_WIDTH);
}

void c2c_add_findings(struct strbuf *out, const struct findings *findings, size_t most)
{
	const size_t shown = MIN(findings->list.count, most);
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!findings->list.count) {
		c2c_add_no_finding(&text, findings);
		text.length--;
		text_add_paragraph(out, strbuf_text(&text), 0, 0, FINDING_WIDTH);
		return;
	}
	for (size_t i = 0; i < shown; i++) {
		strbuf_add_text(out, i && i <= findings->with_verdict ? "\n" : "");
		c2c_add_finding(out, findings, i, FINDING_WIDTH);
	}
	if (shown < findings->list.count)
		strbuf_addf(&text, "%zu more: --findings lists them all.\n",
			    findings->list.count - shown);
	c2c_add_findings_caveats(&text, findings);
	if (text.length)
		strbuf_addf(out, "\n%s", strbuf_text(&text));
}
