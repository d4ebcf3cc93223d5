#include "util/symbol/sources.h"

#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/unit.h"

/* libdw keeps every line table that it decodes, so a reader is reopened after this many rows. */
#define ROWS_PER_READER 100000

/* Fewer addresses than this in units that are read already are not worth a thread. */
#define ADDRESSES_PER_THREAD 512

struct worker {
	struct debug_reader reader;
	size_t rows;
};

struct answer {
	size_t count;
	struct source_frame frames[];
};

struct sources {
	struct dso *dso;
	struct debug_info info;
	bool is_usable;
	struct unit *units;
	struct worker *workers;	   /* one for each job */
	struct debug_reader whole; /* dso_dwarf()'s, which is never reopened */
	struct table answers;	   /* by ELF address */
	struct table inlined;	   /* of struct symbol, by name */
};

struct question {
	uint64_t address;
	size_t unit;
	size_t first_frame, frame_count; /* in its batch's frames */
};

/* The questions for one unit. */
struct batch {
	struct question *questions;
	size_t count;
	struct unit_frames frames;
};

struct inquiry {
	struct sources *sources;
	VECTOR(struct batch) batches;
	atomic_size_t next_batch;
};

static void warn(const struct sources *sources, struct error *error)
{
	notes_add_error(sources->dso->contents->owner->notes, error);
}

static struct sources *open_sources(struct dso *dso)
{
	struct dso_contents *contents = dso_use(dso);

	if (contents->sources)
		return contents->sources;

	struct sources *sources = contents->sources = NEW(struct sources);
	const struct elf_file *file = binary_debug_file(dso, contents->owner->notes);

	sources->dso = dso;
	sources->workers = xcalloc(contents->owner->jobs, sizeof(*sources->workers));
	if (!elf_file_has_dwarf(file))
		file = elf_file_has_section(file, ".debug_frame") ? file : &contents->binary;
	/* A module's debug info would need relocating. */
	if (file->image || file->header.e_type == ET_REL ||
	    !(elf_file_has_dwarf(file) || elf_file_has_section(file, ".debug_frame")))
		return sources;

	struct error *error =
		debug_info_init(&sources->info, dso, file, &sources->workers[0].reader);

	sources->is_usable = !error;
	warn(sources, error_wrap(error, "no lines or inlined functions for %s", dso->short_name));
	sources->units = xcalloc(sources->info.unit_offsets.count, sizeof(*sources->units));
	return sources;
}

void sources_destroy(struct sources *sources)
{
	for (size_t i = 0; i < sources->info.unit_offsets.count; i++)
		unit_deinit(&sources->units[i]);
	for (unsigned i = 0; i < sources->dso->contents->owner->jobs; i++)
		debug_reader_close(&sources->workers[i].reader);
	debug_reader_close(&sources->whole);
	debug_info_deinit(&sources->info);
	table_deinit(&sources->answers);
	table_deinit(&sources->inlined);
	free(sources->units);
	free(sources->workers);
	free(sources);
}

const struct debug_info *dso_debug_info(struct dso *dso)
{
	const struct sources *sources = open_sources(dso);

	return sources->is_usable ? &sources->info : NULL;
}

struct Dwarf *dso_dwarf(struct dso *dso)
{
	struct sources *sources = open_sources(dso);

	if (sources->is_usable && !sources->whole.main.dwarf) {
		warn(sources, dwarf_file_inflate(&sources->info.main, DWARF_FOR_ALL,
						 dso->contents->owner->jobs));
		warn(sources, debug_reader_open(&sources->whole, &sources->info));
	}
	return sources->whole.main.dwarf;
}

size_t dso_unit_count(struct dso *dso)
{
	const struct debug_info *info = dso_debug_info(dso);

	return info ? info->unit_offsets.count : 0;
}

bool dso_unit(struct dso *dso, size_t index, Dwarf_Die *unit)
{
	const struct sources *sources = open_sources(dso);
	struct unit_roots roots;

	if (!dso_dwarf(dso))
		return false;
	warn(sources, debug_reader_unit(&sources->whole, &sources->info, index, &roots));
	*unit = roots.entries;
	return unit->cu;
}

bool dso_unit_at(struct dso *dso, uint64_t elf_address, Dwarf_Die *unit)
{
	const struct debug_info *info = dso_debug_info(dso);
	const struct code_range *range =
		info ? code_ranges_find(&info->unit_ranges, elf_address) : NULL;

	return range && dso_unit(dso, range->owner, unit);
}

static struct error *answer_batch(struct sources *sources, struct worker *worker,
				  struct batch *batch)
{
	const size_t index = batch->questions[0].unit;
	struct unit *unit = &sources->units[index];
	const bool was_unread = unit->depth == UNIT_UNREAD;
	struct unit_roots roots;

	if (was_unread && worker->rows > ROWS_PER_READER) {
		debug_reader_close(&worker->reader);
		worker->rows = 0;
	}
	TRY(debug_reader_open(&worker->reader, &sources->info));
	warn(sources, debug_reader_unit(&worker->reader, &sources->info, index, &roots));
	for (size_t i = 0; roots.lines.cu && i < batch->count; i++) {
		struct question *question = &batch->questions[i];

		question->first_frame = batch->frames.list.count;
		unit_add_frames(unit, &roots, question->address, &batch->frames);
		question->frame_count = batch->frames.list.count - question->first_frame;
	}
	worker->rows += was_unread ? unit->rows.count : 0;
	if (!unit->is_damaged)
		return NULL;
	return error_new(ERR_CORRUPT,
			 "%s: libdw cannot read all of the unit at %#" PRIx64
			 " in .debug_info, so it lacks lines or inlined functions",
			 sources->info.main.file->path,
			 (uint64_t)sources->info.unit_offsets.items[index]);
}

static void work_on_batches(void *context, size_t job)
{
	struct inquiry *inquiry = context;
	struct sources *sources = inquiry->sources;

	for (size_t i; (i = atomic_fetch_add(&inquiry->next_batch, 1)) < inquiry->batches.count;)
		warn(sources,
		     answer_batch(sources, &sources->workers[job], &inquiry->batches.items[i]));
}

static bool has_linkage_name(const void *symbol, const void *name)
{
	return text_equal(((const struct symbol *)symbol)->linkage_name, name);
}

static const struct symbol *inlined_symbol(struct sources *sources, const char *name)
{
	const uint64_t hash = hash_bytes(name, strlen(name));
	struct symbol *symbol = table_find(&sources->inlined, hash, has_linkage_name, name);

	if (!symbol) {
		symbol = ARENA_NEW(&sources->dso->contents->arena, struct symbol);
		*symbol = (struct symbol){ .dso = sources->dso,
					   .linkage_name = name,
					   .inlined = true };
		table_add(&sources->inlined, hash, symbol);
	}
	return symbol;
}

static void keep_answer(struct sources *sources, const struct batch *batch,
			const struct question *question)
{
	struct answer *answer =
		arena_alloc(&sources->dso->contents->arena,
			    sizeof(*answer) + question->frame_count * sizeof(*answer->frames));

	answer->count = question->frame_count;
	for (size_t i = 0; i < answer->count; i++) {
		const struct unit_frame *frame =
			&batch->frames.list.items[question->first_frame + i];

		answer->frames[i].line = frame->line;
		if (frame->inlined_name)
			answer->frames[i].inlined = inlined_symbol(sources, frame->inlined_name);
	}
	table_add(&sources->answers, question->address, answer);
}

static int compare_questions(const void *a, const void *b)
{
	const struct question *first = a, *second = b;

	return COMPARE(first->unit, second->unit) ?: COMPARE(first->address, second->address);
}

static void answer_questions(struct sources *sources, struct question *questions, size_t count)
{
	struct inquiry inquiry = { .sources = sources };
	size_t useful_threads = count / ADDRESSES_PER_THREAD;

	qsort(questions, count, sizeof(*questions), compare_questions);
	for (size_t i = 0; i < count; i++) {
		if (!i || questions[i].unit != questions[i - 1].unit) {
			vector_push(&inquiry.batches, (struct batch){ &questions[i] });
			useful_threads += sources->units[questions[i].unit].depth == UNIT_UNREAD;
		}
		vector_last(&inquiry.batches)->count++;
	}

	const size_t jobs = MIN(MIN(MAX(useful_threads, 1), inquiry.batches.count),
				sources->dso->contents->owner->jobs);

	parallel_for((unsigned)jobs, jobs, work_on_batches, &inquiry);
	vector_for_each(batch, &inquiry.batches) {
		for (size_t i = 0; i < batch->count; i++)
			keep_answer(sources, batch, &batch->questions[i]);
		vector_deinit(&batch->frames.list);
	}
	vector_deinit(&inquiry.batches);
}

void dso_prepare_source_frames(struct dso *dso, const uint64_t *addresses, size_t count)
{
	struct sources *sources = open_sources(dso);
	AUTO_VECTOR VECTOR(struct question) questions = { 0 };

	for (size_t i = 0; sources->is_usable && i < count; i++) {
		const struct code_range *range;
		uint64_t address;

		if ((!i || addresses[i] != addresses[i - 1]) &&
		    dso_elf_address(dso, addresses[i], &address) &&
		    !table_get(&sources->answers, address) &&
		    (range = code_ranges_find(&sources->info.unit_ranges, address)))
			vector_push(&questions, (struct question){ address, range->owner });
	}
	if (questions.count)
		answer_questions(sources, questions.items, questions.count);
}

size_t dso_source_frames(struct dso *dso, uint64_t address, const struct source_frame **frames)
{
	uint64_t elf_address;

	*frames = NULL;
	if (!dso_elf_address(dso, address, &elf_address))
		return 0;
	dso_prepare_source_frames(dso, &address, 1);

	const struct answer *answer = table_get(&dso->contents->sources->answers, elf_address);

	if (!answer)
		return 0;
	*frames = answer->frames;
	return answer->count;
}
