#include "util/inject/build-ids.h"

#include "util/base/text.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/jit.h"
#include "util/symbol/own-id.h"

#define LIST_PREFIX "file://"
#define LIST_SIZE_LIMIT (64 * MIB)

static bool has_path(const void *binary, const void *path)
{
	return text_equal(((const struct recorded_binary *)binary)->path, path);
}

static const struct build_id *id_of_path(const struct table *table, const char *path)
{
	const struct recorded_binary *binary = table_find(table, hash_text(path), has_path, path);

	return binary ? &binary->build_id : NULL;
}

static void remember(struct id_injection *injection, struct table *table, const char *path,
		     const struct build_id *id)
{
	const struct recorded_binary binary = { arena_strdup(&injection->arena, path), *id };

	table_add(table, hash_text(path), arena_copy(&injection->arena, &binary, sizeof(binary)));
}

static struct error *take_pair(struct id_injection *injection, const char *pair)
{
	const char *digits = pair + strspn(pair, " \t");
	const size_t length = strcspn(digits, " \t");
	const char *path = digits + length + strspn(digits + length, " \t");
	const struct build_id id = build_id_parse(digits, length);

	if (!id.size || !*path)
		return error_new(ERR_USAGE, "--known-build-ids: '%s' is not a build id and a path",
				 pair);
	remember(injection, &injection->given, path, &id);
	return NULL;
}

static struct error *take_list(struct id_injection *injection, const char *path)
{
	CLEANUP(listing_deinit) struct listing listing = { 0 };

	TRY(listing_read_given(&listing, path, LIST_SIZE_LIMIT));
	for (const char *line; (line = listing_next_line(&listing));)
		TRY(error_wrap(take_pair(injection, line), "%s:%zu", path, listing.line_number));
	return NULL;
}

static struct error *take_given_ids(struct id_injection *injection)
{
	AUTO_STRBUF struct strbuf item = { 0 };

	for (const char *rest = injection->options.known; text_next_item(&rest, ',', &item);) {
		const char *text = strbuf_text(&item);

		TRY(text_starts_with(text, LIST_PREFIX)
			    ? take_list(injection, text + strlen(LIST_PREFIX))
			    : take_pair(injection, text));
	}
	return NULL;
}

static bool is_overridden(const struct id_injection *injection, struct cursor entry)
{
	struct recorded_binary binary;

	return recorded_binary_read(&entry, &binary) && id_of_path(&injection->given, binary.path);
}

/* Its entries stay, but for the paths that the user gave ids for. */
static void take_table(struct id_injection *injection, struct strbuf *table)
{
	AUTO_STRBUF struct strbuf old = *table;
	struct cursor entries = cursor_over(old.bytes ?: "", old.length, false);
	struct recorded_binary binary;

	*table = (struct strbuf){ 0 };
	for (const uint8_t *entry = entries.at;
	     cursor_left(&entries) && recorded_binary_read(&entries, &binary); entry = entries.at) {
		if (id_of_path(&injection->given, binary.path))
			continue;
		strbuf_add(table, entry, (size_t)(entries.at - entry));
		if (!binary.has_note && binary.mode != MODE_GUEST_USER)
			remember(injection, &injection->listed, binary.path, &binary.build_id);
	}
}

/* Stack copies, raw fields and data addresses can lead a reader into any map. */
static bool needs_every_map(const struct recording *recording)
{
	return recording->events.has_late_user_data || recording->events.has_off_cpu_samples ||
	       recording_samples(recording, PERF_SAMPLE_STACK_USER) ||
	       recording_samples(recording, PERF_SAMPLE_RAW) ||
	       recording_samples(recording, PERF_SAMPLE_ADDR);
}

static struct error *begin(void *context, struct rewritten_header *header)
{
	struct id_injection *injection = context;

	injection->header = header;
	injection->drops_maps = injection->options.in_hit_maps && !injection->options.in_all_maps &&
				!needs_every_map(injection->hits.session->recording);
	TRY(take_given_ids(injection));
	take_table(injection, &header->description.sections[FEATURE_BUILD_ID]);
	return NULL;
}

static struct build_id id_of(const struct id_injection *injection, struct dso *dso)
{
	const struct build_id *given = id_of_path(&injection->given, dso->path);
	const struct build_id id = given ? *given : dso_own_build_id(dso);

	if (!id.size && !dso->build_id.size && dso->kind == DSO_USER && !dso_elf(dso))
		notes_add(injection->hits.session->notes, NOTE_WARNING,
			  "%s gets no build id: the file that ran was not found", dso->name);
	return id;
}

static bool rewrites_maps(const struct id_injection *injection)
{
	return injection->options.in_hit_maps || injection->options.in_all_maps;
}

static void list_binary(struct id_injection *injection, struct dso *dso, struct strbuf *out)
{
	const bool is_kernel = dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE;

	if (!is_kernel && dso->kind != DSO_USER && dso->kind != DSO_VDSO)
		return;

	const struct build_id id = id_of(injection, dso);
	const struct build_id *listed = id_of_path(&injection->listed, dso->path);

	if (!id.size)
		return;
	if (!listed) {
		remember(injection, &injection->listed, dso->path, &id);
		announce_build_id(injection->header, out, dso->path,
				  is_kernel ? MODE_KERNEL : MODE_USER, &id);
	} else if (!build_id_equal(listed, &id) && !rewrites_maps(injection)) {
		notes_add(injection->hits.session->notes, NOTE_WARNING,
			  "%s stood for several binaries, and only the first is listed; -B puts "
			  "the id in each map",
			  dso->name);
	}
}

/* Code from a file, and not memory that a runtime fills or a file that only marks a jitdump. */
static bool shows_binary(const char *path, uint32_t protection, uint32_t flags)
{
	return (protection & PROT_EXEC) && !(flags & MAP_SHARED) && *path == '/' &&
	       !jit_may_fill(path) && !jit_is_dump_name(path) && !text_starts_with(path, "/memfd:");
}

static bool is_map(const struct record *record)
{
	return record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
}

static bool maps_user_binary(const struct record *record)
{
	return record->mode == MODE_USER &&
	       shows_binary(record->mmap.path, record->mmap.protection, record->mmap.flags);
}

static bool maps_binary(const struct record *record)
{
	return record->mode == MODE_KERNEL || maps_user_binary(record) ||
	       (record->mode == MODE_USER && text_equal(record->mmap.path, VDSO_NAME));
}

/* A map that was left out comes just before the first sample in it. */
static void restore_map(struct id_injection *injection, const struct map *map,
			const struct record *sample, struct strbuf *out)
{
	const struct thread *thread = injection->hits.thread;
	struct mmap_record restored = { thread->pid,
					thread->tid,
					map->start,
					map->end - map->start,
					map->page_offset,
					map->file,
					id_of(injection, map->dso),
					map->protection,
					map->flags,
					map->dso->path };

	/* Its own record had an id that the recorder made up. */
	if (!restored.build_id.size && !map->file.inode)
		restored.build_id = map->dso->build_id;
	pack_map(out, &restored, MODE_USER, sample);
}

static bool see_record(void *context, const struct record *record, struct strbuf *out)
{
	struct id_injection *injection = context;

	if (is_map(record))
		return rewrites_maps(injection) && maps_binary(record);
	if (record->type == RECORD_HEADER_BUILD_ID)
		return is_overridden(injection, cursor_over(record->bytes, record->size, false));
	if (!injection->options.of_hits && !injection->drops_maps)
		return false;
	hit_maps_find(&injection->hits, record);
	vector_for_each(hit, &injection->hits.fresh) {
		const struct map *map = *hit;

		if (injection->options.of_hits)
			list_binary(injection, map->dso, out);
		if (injection->drops_maps && map->dso->kind == DSO_USER &&
		    shows_binary(map->dso->path, map->protection, map->flags))
			restore_map(injection, map, record, out);
	}
	return false;
}

static void see_map(void *context, const struct record *record, struct strbuf *out)
{
	struct id_injection *injection = context;
	struct mmap_record map = record->mmap;

	if (!maps_binary(record))
		return;

	struct dso *dso = dsos_for_mapping(injection->hits.session->dsos, &map, record->mode);

	if (injection->options.of_all)
		list_binary(injection, dso, out);
	if (!rewrites_maps(injection) || (injection->drops_maps && maps_user_binary(record)))
		return;
	map.build_id = id_of(injection, dso);
	if (map.build_id.size)
		pack_map(out, &map, record->mode, record);
	else
		strbuf_add(out, record->bytes, record->size);
}

struct rewrite_step id_injection_step(struct id_injection *injection)
{
	return (struct rewrite_step){ injection, begin, see_record, see_map };
}

void id_injection_deinit(struct id_injection *injection)
{
	hit_maps_deinit(&injection->hits);
	table_deinit(&injection->given);
	table_deinit(&injection->listed);
	arena_deinit(&injection->arena);
}
