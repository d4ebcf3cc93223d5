#include "ui/c2c/findings.h"

#include "util/base/text.h"

#define INDENT 3
#define FEWEST_COLUMNS 40
#define MOST_SUBJECT_WIDTH 36
#define MOST_THREADS_NAMED 6
#define MOST_SITES_OF_A_KIND 2
#define MOST_CALLS 6
#define MOST_CALLS_IN_HEADLINE 2

/* Where a finding is written, a paragraph at a time. */
struct sheet {
	struct strbuf *out;
	int columns;
	struct strbuf paragraph;
};

static void end_paragraph(struct sheet *sheet, int indent, int later_indent)
{
	text_add_paragraph(sheet->out, strbuf_text(&sheet->paragraph), indent, later_indent,
			   sheet->columns);
	sheet->paragraph.length = 0;
}

static void add_counted(struct strbuf *out, uint64_t count, const char *noun)
{
	strbuf_addf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static bool is_first_of_owner(const struct finding *finding, const struct line_part *part)
{
	for (const struct line_part *earlier = finding->parts.parts.items; earlier < part;
	     earlier++) {
		if (data_names_share_owner(&earlier->data, &part->data))
			return false;
	}
	return true;
}

static void add_subject(struct strbuf *out, const struct finding *finding)
{
	AUTO_STRBUF struct strbuf owners = { 0 };

	vector_for_each(part, &finding->parts.parts) {
		if (is_first_of_owner(finding, part))
			strbuf_addf(&owners, "%s%s", owners.length ? ", " : "", part->data.owner);
	}

	const size_t length = text_fit(strbuf_text(&owners), MOST_SUBJECT_WIDTH);

	strbuf_add(out, owners.bytes, length);
	strbuf_add_text(out, length < owners.length ? "..." : "");
}

static void add_contended_loads(struct strbuf *out, const struct c2c_line *line)
{
	const uint64_t hitms = counters_sum(line->counters, COUNTS_HITM);
	const uint64_t peers = counters_sum(line->counters, COUNTS_PEER);
	const uint64_t remote =
		line->counters[COUNT_REMOTE_HITM] + line->counters[COUNT_REMOTE_PEER];

	if (hitms)
		add_counted(out, hitms, "HITM");
	strbuf_add_text(out, hitms && peers ? " and " : "");
	if (peers)
		add_counted(out, peers, "peer load");
	if (remote)
		strbuf_addf(out, " (%" PRIu64 " remote)", remote);
}

static void add_evidence(struct strbuf *out, const struct c2c *c2c, const struct finding *finding)
{
	const struct c2c_line *line = finding->line;
	const uint64_t contended = finding->contended;

	if (c2c->is_estimate) {
		strbuf_addf(
			out,
			"Estimate from timer samples: %" PRIu64 " of %" PRIu64
			" samples (%.1f%%) followed an access to this %s while another thread was on it; ",
			contended, c2c->totals[COUNT_SAMPLES],
			percent_of(contended, c2c->totals[COUNT_SAMPLES]),
			finding->is_array ? "data" : "line");
	} else if (c2c->is_inferred) {
		strbuf_addf(
			out,
			"Estimate from who writes and reads the line, since this CPU reports no HITMs: %" PRIu64
			" of its %" PRIu64
			" samples missed their core's caches after another thread's write",
			contended, finding->parts.usage.samples);
		if (finding->cycles)
			strbuf_addf(out, ", and waited %" PRIu64 " cycles", finding->cycles);
		strbuf_add_text(out, "; ");
	} else {
		strbuf_add_text(out, "Evidence: ");
		add_contended_loads(out, line);
		strbuf_addf(out, ", %.1f%% of all",
			    percent_of(contended, c2c->totals[COUNT_CONTENDED]));
		if (line->contended_cycles)
			strbuf_addf(out, ", that waited %" PRIu64 " cycles",
				    line->contended_cycles);
		strbuf_addf(out, "; %" PRIu64 " samples, ", finding->parts.usage.samples);
	}
	add_counted(out, finding->parts.users.list.count, "thread");
	strbuf_add_char(out, '.');
}

static void add_usage(struct strbuf *out, struct usage all)
{
	const struct usage usage = usage_awaited(all);

	if (!usage.samples) {
		strbuf_add_text(out, all.writes ? "a write near " : "a read near ");
		add_counted(out, all.samples, "sample");
	}
	if (usage.writes)
		add_counted(out, usage.writes, "write");
	strbuf_add_text(out, usage.writes && usage.samples > usage.writes ? ", " : "");
	if (usage.samples > usage.writes)
		add_counted(out, usage.samples - usage.writes, "read");
}

static void add_threads(struct strbuf *out, const struct users *users)
{
	const size_t named = MIN(users->list.count, MOST_THREADS_NAMED);

	for (size_t i = 0; i < named; i++) {
		const struct user *user = &users->list.items[i];

		strbuf_addf(out, "%s%d", i ? ", " : "", user->thread->tid);
		if (i + 1 == named || user[1].comm->text != user->comm->text)
			strbuf_addf(out, " (%s)", user->comm->text);
	}
	if (users->list.count > named)
		strbuf_addf(out, " and %zu more", users->list.count - named);
}

/* The busiest writers and the busiest readers, so that one side cannot crowd out the other. */
static void add_sites(struct sheet *sheet, const struct findings *findings,
		      const struct line_part *part)
{
	struct strbuf *text = &sheet->paragraph;
	size_t of_kind[2] = { 0 }, left_out = 0;

	vector_for_each(site, &part->sites) {
		if (of_kind[site->usage.writes > 0]++ >= MOST_SITES_OF_A_KIND) {
			left_out++;
			continue;
		}
		add_usage(text, site->usage);
		strbuf_add_text(text, " by ");
		add_threads(text, &site->users);
		strbuf_add_text(text, " in ");
		c2c_add_chain(text, findings->c2c, site, MOST_CALLS);
		end_paragraph(sheet, 2 * INDENT, 3 * INDENT);
	}
	if (!left_out)
		return;
	strbuf_add_text(text, "and ");
	add_counted(text, left_out, "more instruction");
	end_paragraph(sheet, 2 * INDENT, 2 * INDENT);
}

static const char *part_role(const struct line_part *part)
{
	if (part->is_truly_shared && part->is_falsely_shared && part->has_one_writer)
		return ", one thread's to write, and read by others";
	if (part->is_truly_shared)
		return part->is_falsely_shared ? ", shared by some of the threads" : ", shared";
	return part->is_falsely_shared ? ", one thread's" : "";
}

static void add_parts(struct sheet *sheet, const struct findings *findings,
		      const struct finding *finding)
{
	struct strbuf *text = &sheet->paragraph;

	vector_for_each(part, &finding->parts.parts) {
		strbuf_addf(text, "%c  %s (offset 0x%x", c2c_part_letter(finding, part),
			    part->data.name, part->offset);
		if (part->size_is_known) {
			strbuf_add_text(text, ", ");
			add_counted(text, part->size, "byte");
		}
		strbuf_addf(text, "%s)", part_role(part));
		end_paragraph(sheet, INDENT, 2 * INDENT);
		add_sites(sheet, findings, part);
	}
}

static void add_undecided(struct sheet *sheet, const struct findings *findings, size_t index)
{
	const struct finding *finding = &findings->list.items[index];
	const struct c2c *c2c = findings->c2c;
	struct strbuf *text = &sheet->paragraph;

	strbuf_addf(text, "%zu. cannot tell for line 0x%" PRIx64 " (", index + 1,
		    finding_address(finding));
	add_subject(text, finding);
	strbuf_add_char(text, ')');
	if (finding->lines > 1)
		strbuf_addf(text, " and %zu more", finding->lines - 1);
	strbuf_addf(text, ": %s; ", missing_evidence_text(finding->verdict.missing));
	if (c2c->is_estimate || c2c->is_inferred)
		strbuf_addf(text, "estimate of %" PRIu64 " samples", finding->contended);
	else if (finding->lines > 1)
		add_counted(text, finding->contended, "contended load");
	else
		add_contended_loads(text, finding->line);
	strbuf_add_text(text, " in ");
	c2c_add_chain(text, c2c, finding_busiest_site(finding), MOST_CALLS_IN_HEADLINE);
	end_paragraph(sheet, 0, INDENT);
}

static void add_decided(struct sheet *sheet, const struct findings *findings, size_t index)
{
	const struct finding *finding = &findings->list.items[index];
	struct strbuf *text = &sheet->paragraph;

	strbuf_addf(text, "%zu. %s%s on ", index + 1,
		    finding->verdict.is_likely && finding->verdict.kind == VERDICT_FALSE ? "likely "
											 : "",
		    verdict_text(finding->verdict.kind));
	add_subject(text, finding);
	if (finding->is_array)
		strbuf_addf(text, ", %zu lines from 0x%" PRIx64, finding->lines,
			    finding_address(finding));
	else
		strbuf_addf(text, ", line 0x%" PRIx64, finding_address(finding));
	end_paragraph(sheet, 0, INDENT);
	c2c_add_explanation(text, finding);
	end_paragraph(sheet, INDENT, INDENT);
	add_evidence(text, findings->c2c, finding);
	end_paragraph(sheet, INDENT, INDENT);
	vector_for_each(part, &finding->parts.parts) {
		if (is_first_of_owner(finding, part)) {
			strbuf_add_text(text, "Data: ");
			c2c_add_owner(text, finding->line, &part->data);
			strbuf_add_char(text, '.');
		}
		end_paragraph(sheet, INDENT, 2 * INDENT);
	}
	strbuf_add_char(sheet->out, '\n');
	if (finding->is_array) {
		add_sites(sheet, findings, finding->parts.parts.items);
	} else {
		c2c_add_picture(sheet->out, finding, findings->c2c->line_size, sheet->columns);
		strbuf_add_char(sheet->out, '\n');
		add_parts(sheet, findings, finding);
	}
	strbuf_add_text(text, "Remedy: ");
	c2c_add_remedy(text, findings->c2c, finding);
	strbuf_add_char(sheet->out, '\n');
	end_paragraph(sheet, INDENT, INDENT);
}

void c2c_add_finding(struct strbuf *out, const struct findings *findings, size_t index, int columns)
{
	struct sheet sheet = { out, MAX(columns, FEWEST_COLUMNS) };

	if (index < findings->with_verdict)
		add_decided(&sheet, findings, index);
	else
		add_undecided(&sheet, findings, index);
	strbuf_deinit(&sheet.paragraph);
}
