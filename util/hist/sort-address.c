/* Keys for what lies at an address: its binary, its function or variable, and its source line. */
#include "util/hist/identity.h"
#include "util/hist/sort-tables.h"

#define ADDRESS_DIGITS 16
#define BLOCK_RANGE_WIDTH 70
#define BLOCK_DSO_WIDTH 20

static const char *dso_name(const struct sort_key *key, const struct hist_point *point)
{
	const struct dso *dso = sort_key_call(key, point).frame->dso;

	if (!dso)
		return NULL;
	return key->style & STYLE_VERBOSE ? dso->name : dso->short_name;
}

static uint64_t hash_dso(const struct sort_key *key, const struct hist_point *point)
{
	const char *name = dso_name(key, point);

	return name ? hash_text(name) : 0;
}

static int compare_dso(const struct sort_key *key, const struct hist_point *a,
		       const struct hist_point *b)
{
	return compare_texts(dso_name(key, a), dso_name(key, b));
}

static uint64_t rank_dso(const struct sort_key *key, const struct hist_point *point, size_t depth)
{
	return rank_text(dso_name(key, point), depth);
}

static void format_dso(const struct sort_key *key, const struct hist_point *point,
		       struct strbuf *out)
{
	const char *name = dso_name(key, point);

	strbuf_add_text(out, name ? name : "[unknown]");
}

static void format_stable_dso(const struct sort_key *key, const struct hist_point *point,
			      struct strbuf *out)
{
	strbuf_add_text(out, dso_stable_name(sort_key_call(key, point).frame->dso));
}

static int compare_binaries(const struct dso *a, const struct dso *b)
{
	return a && b ? COMPARE(a->index, b->index) : COMPARE(!a, !b);
}

static int compare_frames(const struct frame *a, const struct frame *b)
{
	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return compare_binaries(a->dso, b->dso);
}

static uint64_t hash_address(const struct sort_key *key, const struct hist_point *point)
{
	return sort_key_call(key, point).frame->address;
}

static int compare_address(const struct sort_key *key, const struct hist_point *a,
			   const struct hist_point *b)
{
	return compare_frames(sort_key_call(key, a).frame, sort_key_call(key, b).frame);
}

/* Two functions of one name, such as overloads, stay apart. */
static int compare_symbols(const struct symbol *a, const struct symbol *b)
{
	if (a == b || !a || !b)
		return COMPARE(!a, !b);

	int order = strcmp(symbol_name(a), symbol_name(b));

	order = order ? order : compare_binaries(a->dso, b->dso);
	order = order ? order : COMPARE(a->start, b->start);
	order = order ? order : strcmp(a->linkage_name, b->linkage_name);
	return order ? order : COMPARE(a->serial, b->serial);
}

static uint64_t hash_symbol(const struct sort_key *key, const struct hist_point *point)
{
	const struct call call = sort_key_call(key, point);

	return call.symbol ? (uintptr_t)symbol_function(call.symbol)
			   : frame_unnamed_start(call.frame);
}

/* Without a symbol or bounds, each address stands for itself. */
static int compare_symbol(const struct sort_key *key, const struct hist_point *a,
			  const struct hist_point *b)
{
	const struct call left = sort_key_call(key, a), right = sort_key_call(key, b);

	if (left.symbol || right.symbol)
		return compare_symbols(symbol_function(left.symbol), symbol_function(right.symbol));
	return COMPARE(frame_unnamed_address(left.frame), frame_unnamed_address(right.frame))
		       ?: COMPARE(frame_unnamed_start(left.frame), frame_unnamed_start(right.frame))
		       ?: compare_binaries(left.frame->dso, right.frame->dso);
}

static uint64_t rank_symbol(const struct sort_key *key, const struct hist_point *point,
			    size_t depth)
{
	const struct call call = sort_key_call(key, point);

	return call.symbol ? rank_text(symbol_name(call.symbol), depth)
			   : BIT(63) | frame_unnamed_address(call.frame) >> 1;
}

static void add_call(struct strbuf *out, const struct call *call, uint64_t address)
{
	strbuf_add(out, (const char[]){ '[', cpu_mode_letter(call->frame->mode), ']', ' ' }, 4);
	if (call->symbol)
		strbuf_add_text(out, symbol_name(call->symbol));
	else
		address_add_as_name(out, address);
}

static char origin_letter(const struct call *call)
{
	if (!call->symbol)
		return '!';
	switch (call->frame->dso->kind) {
	case DSO_KERNEL:
	case DSO_KSYMBOL:
		return 'k';
	case DSO_MODULE:
		return 'K';
	case DSO_JIT_MAP:
	case DSO_JIT_DUMP:
		return 'j';
	default:
		return 'd';
	}
}

static void format_symbol(const struct sort_key *key, const struct hist_point *point,
			  struct strbuf *out)
{
	const struct call call = sort_key_call(key, point);

	if (key->style & STYLE_VERBOSE)
		strbuf_addf(out, "%-#*" PRIx64 " %c ", 2 + ADDRESS_DIGITS, call.frame->address,
			    origin_letter(&call));
	add_call(out, &call, frame_unnamed_address(call.frame));
	if (call.symbol && call.symbol->inlined)
		strbuf_add_text(out, " (inlined)");
}

static void format_stable_symbol(const struct sort_key *key, const struct hist_point *point,
				 struct strbuf *out)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const struct call call = sort_key_call(key, point);

	add_call(&name, &call, frame_unnamed_address(call.frame));
	name_add_stable(out, strbuf_text(&name));
}

static void format_address(const struct sort_key *key, const struct hist_point *point,
			   struct strbuf *out)
{
	const struct call call = sort_key_call(key, point);

	add_call(out, &call,
		 key->subject == SUBJECT_DATA ? point->facts->data_address : call.frame->address);
	if (call.symbol && !call.symbol->inlined)
		strbuf_addf(out, "+0x%" PRIx64, call.frame->address - call.symbol->start);
}

static uint64_t hash_symbol_size(const struct sort_key *key, const struct hist_point *point)
{
	const struct symbol *symbol = sort_key_call(key, point).symbol;

	return symbol ? symbol->size : 0;
}

static void format_size(const struct sort_key *key, const struct hist_point *point,
			struct strbuf *out)
{
	const uint64_t size = key->hash(key, point);

	if (size)
		strbuf_add_unsigned(out, size, 0);
	else
		strbuf_add_text(out, "unknown");
}

static uint64_t hash_map_size(const struct sort_key *key, const struct hist_point *point)
{
	const struct map *map = sort_key_call(key, point).frame->map;

	return map ? map->end - map->start : 0;
}

static uint64_t hash_data_address(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return point->facts->data_address;
}

static int compare_data_address(const struct sort_key *key, const struct hist_point *a,
				const struct hist_point *b)
{
	const int order = COMPARE(a->facts->data_address, b->facts->data_address);

	return order ? order : compare_address(key, a, b);
}

static uint64_t hash_cache_line(const struct sort_key *key UNUSED, const struct hist_point *point)
{
	return hash_bytes(&point->facts->line, sizeof(point->facts->line));
}

static int compare_cache_line(const struct sort_key *key UNUSED, const struct hist_point *a,
			      const struct hist_point *b)
{
	return cacheline_id_compare(&a->facts->line, &b->facts->line);
}

/* With the file's name as it is shown. */
static struct source_line line_at(const struct sort_key *key, const struct call *call)
{
	struct source_line line = call_source_line(call);

	if (line.file && !(key->style & STYLE_FULL_PATHS))
		line.file = basename(line.file);
	return line;
}

static struct source_line line_of(const struct sort_key *key, const struct hist_point *point)
{
	const struct call call = sort_key_call(key, point);

	return line_at(key, &call);
}

static uint64_t hash_srcfile(const struct sort_key *key, const struct hist_point *point)
{
	const char *file = line_of(key, point).file;

	return file ? hash_text(file) : 0;
}

static int compare_srcfile(const struct sort_key *key, const struct hist_point *a,
			   const struct hist_point *b)
{
	return compare_texts(line_of(key, a).file, line_of(key, b).file);
}

static void format_srcfile(const struct sort_key *key, const struct hist_point *point,
			   struct strbuf *out)
{
	const char *file = line_of(key, point).file;

	strbuf_add_text(out, file ? file : "[unknown]");
}

static uint64_t hash_srcline(const struct sort_key *key, const struct hist_point *point)
{
	const struct source_line line = line_of(key, point);

	return line.file ? hash_pair(hash_text(line.file), line.line) : hash_address(key, point);
}

static int compare_srcline(const struct sort_key *key, const struct hist_point *a,
			   const struct hist_point *b)
{
	const struct source_line left = line_of(key, a), right = line_of(key, b);
	const int order = compare_texts(left.file, right.file);

	if (order)
		return order;
	return left.file ? COMPARE(left.line, right.line) : compare_address(key, a, b);
}

static void format_srcline(const struct sort_key *key, const struct hist_point *point,
			   struct strbuf *out)
{
	const struct source_line line = line_of(key, point);
	const struct frame *frame = sort_key_call(key, point).frame;
	const struct symbol *symbol = frame_symbol(frame);

	if (line.file)
		strbuf_addf(out, "%s:%" PRIu32, line.file, line.line);
	else if (symbol)
		strbuf_addf(out, "%s+%" PRIu64, symbol_name(symbol),
			    frame->address - symbol->start);
	else
		strbuf_addf(out, "%s[%" PRIx64 "]", frame->dso ? frame->dso->short_name : "??",
			    frame->address);
}

static int compare_block(const struct sort_key *key, const struct hist_point *a,
			 const struct hist_point *b)
{
	const int order = compare_address(key, a, b);

	return order ? order : compare_frames(a->facts->to, b->facts->to);
}

static void format_block(const struct sort_key *key, const struct hist_point *point,
			 struct strbuf *out)
{
	const struct frame *from = point->facts->from, *to = point->facts->to;
	const struct source_line first = line_of(key, point);
	const struct source_line last = line_at(key, &(struct call){ .frame = to });

	if (first.file && last.file)
		strbuf_addf(out, "[%s:%" PRIu32 " -> %s:%" PRIu32 "]", first.file, first.line,
			    last.file, last.line);
	else
		strbuf_addf(out, "[%7" PRIx64 " -> %7" PRIx64 "]", from->address, to->address);
}

#define DSO                                                                                   \
	hash_dso, compare_dso, format_dso, .rank = rank_dso, .unnamed_width = ADDRESS_DIGITS, \
					   .styles = STYLE_VERBOSE,                           \
					   .format_stable = format_stable_dso
#define SYMBOL                                                                               \
	hash_symbol, compare_symbol, format_symbol, .rank = rank_symbol, .type = KEY_SYMBOL, \
						    .styles = STYLE_VERBOSE,                 \
						    .format_stable = format_stable_symbol
#define ADDRESS hash_address, compare_address, format_address, .type = KEY_ADDRESS
#define SIZE NULL, format_size, OF_CALL, .aligns_right = true, .type = KEY_NUMBER
#define READS_SOURCE .reads_source = true, .styles = STYLE_FULL_PATHS
#define SRCLINE hash_srcline, compare_srcline, format_srcline, READS_SOURCE, .ragged = true
#define OF_CALL .subject = SUBJECT_CALL
#define OF_SOURCE .subject = SUBJECT_FROM, .facts = FACT_BRANCH
#define OF_TARGET .subject = SUBJECT_TO, .facts = FACT_BRANCH
#define OF_DATA .subject = SUBJECT_DATA, .facts = FACT_DATA_ADDRESS

const struct sort_key address_sort_keys[] = {
	{ "dso", "Shared Object", DSO, OF_CALL, .is_of_function = true },
	{ "symbol", "Symbol", SYMBOL, OF_CALL, .is_of_function = true, .ragged = true },
	{ "symbol_iaddr", "Code Symbol", ADDRESS, OF_CALL, .ragged = true },
	{ "symoff", "Symbol Offset", ADDRESS, OF_CALL, .ragged = true },
	{ "symbol_size", "Symbol size", hash_symbol_size, SIZE },
	{ "dso_size", "DSO size", hash_map_size, SIZE },
	{ "srcline", "Source:Line", SRCLINE, OF_CALL },
	{ "srcfile", "Source File", hash_srcfile, compare_srcfile, format_srcfile, OF_CALL,
	  READS_SOURCE, .ragged = true },

	{ "dso_from", "Source Shared Object", DSO, OF_SOURCE },
	{ "dso_to", "Target Shared Object", DSO, OF_TARGET },
	{ "symbol_from", "Source Symbol", SYMBOL, OF_SOURCE, .ragged = true },
	{ "symbol_to", "Target Symbol", SYMBOL, OF_TARGET, .ragged = true },
	{ "addr_from", "Source Address", ADDRESS, OF_SOURCE, .ragged = true },
	{ "addr_to", "Target Address", ADDRESS, OF_TARGET, .ragged = true },
	{ "srcline_from", "From Source:Line", SRCLINE, OF_SOURCE },
	{ "srcline_to", "To Source:Line", SRCLINE, OF_TARGET },
	{ "block", "[Program Block Range]", hash_address, compare_block, format_block,
	  BLOCK_RANGE_WIDTH, OF_SOURCE, .aligns_right = true, READS_SOURCE },
	{ "block_dso", "Shared Object", DSO, .least_width = BLOCK_DSO_WIDTH, OF_SOURCE,
	  .aligns_right = true },

	{ "symbol_daddr", "Data Symbol", hash_data_address, compare_data_address, format_address,
	  .type = KEY_ADDRESS, OF_DATA, .ragged = true },
	{ "dso_daddr", "Data Object", DSO, OF_DATA },
	{ "dcacheline", "Data Cacheline", hash_cache_line, compare_cache_line, format_address,
	  .type = KEY_ADDRESS, .subject = SUBJECT_LINE, .facts = FACT_CACHE_LINE, .ragged = true },
	{ 0 }
};
