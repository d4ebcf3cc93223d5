/* Chooses script's rows, and hands each to a format. */
#include "ui/script/script.h"

#include "ui/cli/privacy.h"
#include "ui/inspect/dump.h"
#include "ui/script/event-files.h"
#include "ui/script/json.h"
#include "ui/script/text.h"
#include "util/unwind/state.h"

struct script {
	struct script_context context;
	struct reading *reading;
	struct filter filter;
	struct filter stop;	    /* the symbols of --stop-bt */
	struct event_style *styles; /* by event index */
	struct script_text text;
	struct json_writer json;
	struct event_files files;

	struct event_switch gate;
	bool has_match;
	bool has_time_origin;
	uint64_t time_origin;
	bool is_protected;
};

static bool counts_page_faults(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static struct event_style style_of(const struct script_options *options, const struct event *event)
{
	const uint32_t fields =
		field_choice_for(&options->fields, event,
				 options->json ? SHOW_PID | SHOW_PERIOD : 0, !options->hide_stacks);

	return (struct event_style){
		.fields = fields,
		.shows_stack =
			(fields & SHOW_IP) && event_has_stacks(event) && !options->hide_stacks,
		.names_address = counts_page_faults(&event->attr),
		.is_unwound = event_samples(event, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER),
	};
}

static uint64_t shown_time(struct script *script, uint64_t time)
{
	const struct script_options *options = script->context.options;

	if (LIKELY(!options->relative_time && !options->delta_time) || !time)
		return time;

	const uint64_t origin = script->has_time_origin ? script->time_origin : time;

	script->has_time_origin = true;
	script->time_origin = options->delta_time ? time : origin;
	return time - MIN(origin, time);
}

static struct error *show_row(struct script *script, struct script_row *row)
{
	struct script_text *text = script->files.count && !row->record
					   ? event_files_take(&script->files, row->event)
					   : &script->text;

	row->shown_time = shown_time(script, row->at.time);
	frame_texts_limit(&text->frames, stacks_frames(script->context.stacks), &text->writer);
	if (!script->context.options->json)
		return script_text_show_row(text, row);

	const bool is_first = !script->json.needs_comma;

	script->json.needs_comma = true;
	return script_json_show_row(text, row, is_first);
}

/* Stacks are not interned: each is shown once, and keeping them would only cost memory. */
static void find_stack(struct script *script, struct script_row *row)
{
	const struct callchain_cursor *cursor =
		stacks_fill_cursor(script->context.stacks, row->sample, row->thread);

	row->nodes = cursor->nodes.items;
	row->depth = cursor->nodes.count;
	for (size_t i = 0; filter_tests_code(&script->stop) && i < row->depth; i++) {
		if (filter_allows_frame(&script->stop, row->nodes[i].frame))
			row->depth = i + 1;
	}
}

static bool needs_leaf(const struct script *script, const struct event_style *style)
{
	return filter_tests_code(&script->filter) || (style->fields & SHOW_INSTRUCTION) ||
	       ((style->fields & SHOW_IP) &&
		(!style->shows_stack || script->context.options->json));
}

static struct error *on_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct script *script = context;
	struct script_row row = {
		.style = &script->styles[sample->event->index],
		.event = sample->event,
		.thread = thread,
		.at = sample->at,
		.sample = sample,
	};

	if (script->context.options->dump)
		dump_add_origin(&script->text.writer.batch.text, &script->context.session->machine,
				sample, thread);
	if (!filter_allows_moment(&script->filter, &sample->at) ||
	    !filter_allows_task(&script->filter, thread, thread->comm))
		return NULL;
	if (needs_leaf(script, row.style))
		row.leaf =
			stacks_frame_at(script->context.stacks, thread, sample->mode, sample->ip);
	if (filter_tests_code(&script->filter) &&
	    !filter_allows_address(&script->filter, row.leaf, sample->ip,
				   script->context.options->address_range ?: 1))
		return NULL;
	if (!event_switch_passes(&script->gate, sample->event))
		return NULL;
	script->has_match = true;
	if (!row.style->fields)
		return NULL;
	if (!script->is_protected && sample->mode == MODE_KERNEL && row.style->fields & SHOW_IP) {
		privacy_protect_stdout(script->reading);
		script->is_protected = true;
	}
	if (row.style->shows_stack)
		find_stack(script, &row);
	return show_row(script, &row);
}

static struct error *on_samples(void *context, const struct thread_sample *samples, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		unwind_prefetch_stack(samples[MIN(i + 1, count - 1)].sample);
		TRY(on_sample(context, samples[i].sample, samples[i].thread));
	}
	return NULL;
}

/* The task that a record is about. Its trailer may name another, or none. */
static struct sample_id subject_of(const struct record *record)
{
	const uint32_t type = record->type;
	struct sample_id subject = record->at;
	struct cursor body = record->body;

	if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
		subject.pid = record->task.pid;
		subject.tid = record->task.tid;
	} else if (type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP ||
		   type == PERF_RECORD_MMAP2 || type == PERF_RECORD_NAMESPACES) {
		subject.pid = cursor_s32(&body);
		subject.tid = cursor_s32(&body);
	}
	return subject;
}

static struct script_row row_of_record(struct script *script, const struct record *record)
{
	struct session *session = script->context.session;
	const struct event *event = record->event ?: session->recording->events.list.items[0];
	const struct sample_id subject = subject_of(record);
	struct script_row row = {
		.style = &script->styles[event->index],
		.event = event,
		.at = event->attr.flags & ATTR_SAMPLE_ID_ALL ? record->at : subject,
		.record = record,
	};

	if (record->type < RECORD_HEADER_ATTR || record_is_user_data(record))
		row.thread = machine_thread(&session->machine, subject.pid, subject.tid);
	return row;
}

/* As in perf, --cpu is the one filter that applies to these. */
static struct error *show_record(void *context, const struct record *record)
{
	struct script *script = context;
	struct script_row row = row_of_record(script, record);

	if (row.at.cpu >= 0 && !ranges_allow(&script->filter.cpus, (uint64_t)row.at.cpu))
		return NULL;
	return show_row(script, &row);
}

static struct error *on_user_data(void *context, const struct record *record,
				  enum user_data_fate fate UNUSED)
{
	struct script *script = context;
	struct script_row row = row_of_record(script, record);
	struct event_style style = *row.style;

	if (!filter_allows_moment(&script->filter, &row.at) ||
	    !filter_allows_task(&script->filter, row.thread, row.thread->comm))
		return NULL;
	/* Its event is often the recorder's dummy, which has no stacks of its own. */
	style.shows_stack = (style.fields & SHOW_IP) && !script->context.options->hide_stacks;
	row.style = &style;
	row.sample = &record->sample;
	if (style.shows_stack)
		find_stack(script, &row);
	return show_row(script, &row);
}

/* For the types that have no callback of their own. */
static bool is_shown(const struct shown_records *shown, uint32_t type)
{
	switch (type) {
	case PERF_RECORD_NAMESPACES:
		return shown->namespaces;
	case PERF_RECORD_CGROUP:
		return shown->cgroup;
	case PERF_RECORD_KSYMBOL:
		return shown->bpf || shown->text_poke;
	case PERF_RECORD_BPF_EVENT:
		return shown->bpf;
	case PERF_RECORD_TEXT_POKE:
		return shown->text_poke;
	case RECORD_FINISHED_ROUND:
		return shown->round;
	default:
		return false;
	}
}

static bool shows_other_records(const struct shown_records *shown)
{
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++) {
		if (is_shown(shown, type))
			return true;
	}
	return false;
}

static struct error *on_record(void *context, const struct record *record)
{
	struct script *script = context;
	struct batch_writer *writer = &script->text.writer;

	if (UNLIKELY(script->context.options->dump)) {
		dump_add_record(&writer->batch.text, script->reading->recording, record);
		TRY(batch_writer_check(writer));
	}
	return is_shown(&script->context.options->shown, record->type) ? show_record(script, record)
								       : NULL;
}

struct tool script_tool(struct script *script)
{
	const struct script_options *options = script->context.options;
	const bool has_copies =
		recording_samples(script->reading->recording, PERF_SAMPLE_STACK_USER);

	return (struct tool){
		.context = script,
		.record = options->dump || shows_other_records(&options->shown) ? on_record : NULL,
		.samples = on_samples,
		.user_data = options->shown.user_data ? on_user_data : NULL,
		.comm = options->shown.task ? show_record : NULL,
		.fork = options->shown.task ? show_record : NULL,
		.exit = options->shown.task ? show_record : NULL,
		.mmap = options->shown.mmap ? show_record : NULL,
		.lost = options->shown.lost ? show_record : NULL,
		.context_switch = options->shown.context_switch ? show_record : NULL,
		.keep_user_data_apart = options->keep_user_data_apart,
		.wants_sample_records = options->dump,
		/* A batch holds few stack copies, and the reader needs long for their pages. */
		.pace = has_copies ? PACE_USUAL : PACE_SLOW,
	};
}

static void note_matches(const struct script *script)
{
	if (!script->has_match)
		filter_note_no_match(&script->filter, event_switch_option(&script->gate), "",
				     script->reading->notes);
	filter_note_idle_names(&script->filter, script->reading->notes);
}

static void list_modules(struct table *modules, const struct features *features)
{
	vector_for_each(entry, &features->binaries) {
		const uint64_t hash = hash_text(entry->path);

		if (entry->mode == MODE_KERNEL && !table_get(modules, hash))
			table_add(modules, hash, entry);
	}
}

static struct error *script_init(struct script *script, struct reading *reading,
				 const struct script_options *options)
{
	const struct recording *recording = reading->recording;
	const struct filter_options stop = { .symbols = options->stop_symbols };

	script->reading = reading;
	script->context =
		(struct script_context){ options, reading->session,
					 stacks_create(reading->session, &options->stacks) };

	struct frames *frames = stacks_frames(script->context.stacks);

	list_modules(&script->context.listed_modules, &recording->features);
	script->json.output = &reading->output;
	script->styles = xcalloc(recording->events.list.count, sizeof(*script->styles));
	frames->names_at_once = options->filter.symbols || options->filter.hide_unresolved;
	vector_for_each(event, &recording->events.list) {
		script->styles[(*event)->index] = style_of(options, *event);
		frames->names_at_once |= script->styles[(*event)->index].fields & SHOW_SYM;
	}
	script_text_init(&script->text, &script->context, &reading->output);
	TRY(field_choice_check(&options->fields, recording));
	TRY(event_switch_init(&script->gate, &options->switches, recording));
	TRY(filter_init(&script->stop, &stop, reading->session));
	return filter_init(&script->filter, &options->filter, reading->session);
}

struct error *script_begin(struct reading *reading, const struct script_options *options,
			   struct script **result)
{
	struct script *script = *result = NEW(struct script);

	TRY(script_init(script, reading, options));
	if (options->file_per_event && !options->header.only)
		TRY(event_files_open(&script->files, &script->context));
	if (options->dump || options->shown.mmap)
		privacy_protect_raw_view(reading);
	if (!options->json) {
		header_show(reading, &options->header);
		return NULL;
	}
	json_begin_object(&script->json, NULL);
	header_write_json(&script->json, reading->recording, &options->header);
	if (!options->header.only)
		json_begin_array(&script->json, "records");
	return NULL;
}

struct error *script_commit_files(struct script *script)
{
	return event_files_commit(&script->files, script->reading->options->quiet);
}

void script_end(struct script *script, bool is_whole)
{
	const struct script_options *options = script->context.options;

	if (is_whole && !options->header.only)
		note_matches(script);
	batch_writer_flush(&script->text.writer);
	for (int open = options->json ? 2 - options->header.only : 0; open; open--)
		json_end(&script->json);
}

void script_destroy(struct script *script)
{
	event_files_close(&script->files);
	script_text_deinit(&script->text);
	filter_deinit(&script->filter);
	filter_deinit(&script->stop);
	stacks_destroy_cleanup(&script->context.stacks);
	table_deinit(&script->context.listed_modules);
	free(script->styles);
	free(script);
}
