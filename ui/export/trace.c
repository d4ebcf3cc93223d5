#include "ui/export/trace.h"

#include "ui/text/json.h"
#include "util/sched/names.h"
#include "util/sched/selection.h"
#include "util/sched/sites.h"

/* The CPUs are the threads of a made-up process. Linux gives out no id above 2^22. */
#define CPUS_ID (1 << 23)
#define PATH_ID (CPUS_ID - 1)

struct track {
	int32_t pid, tid;
};

struct trace {
	const struct timeline *timeline;
	const struct filter *filter;
	struct json_writer json;
	struct sites sites;
	struct table text_of_stack;
	struct arena arena;
	uint64_t arrows, spans;
};

static struct track track_of_cpu(int32_t cpu)
{
	return (struct track){ CPUS_ID, CPUS_ID + 1 + cpu };
}

static struct track track_of_task(const struct sched_task *task)
{
	return (struct track){ task->pid >= 0 ? task->pid : task->tid, task->tid };
}

/* Exactly, where a double would round a long uptime. */
static struct json_object *microseconds(uint64_t nanoseconds)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	strbuf_add_decimal(&text, nanoseconds, 3, 0);
	return allocated(
		json_object_new_double_s((double)nanoseconds / NS_PER_US, strbuf_text(&text)));
}

static struct json_object *new_event(const char *phase, const char *name, struct track track)
{
	struct json_object *event = json_new_object();

	json_set(event, "ph", json_text(phase));
	json_set(event, "name", json_text(name));
	json_set(event, "pid", json_signed(track.pid));
	json_set(event, "tid", json_signed(track.tid));
	return event;
}

static void write_name(struct trace *trace, const char *kind, struct track track, const char *name)
{
	struct json_object *event = new_event("M", kind, track), *arguments = json_new_object();

	json_set(arguments, "name", json_text(name));
	json_set(event, "args", arguments);
	json_write(&trace->json, NULL, event);
}

/* Takes the arguments over. The span is cut to --time. */
static void write_span(struct trace *trace, struct track track, const char *name, uint64_t start,
		       uint64_t end, struct json_object *arguments)
{
	struct json_object *event = new_event("X", name, track);

	json_set(event, "args", arguments);
	if (!select_span(trace->filter, &start, &end) || start == end) {
		json_object_put(event);
		return;
	}
	json_set(event, "ts", microseconds(start));
	trace->spans++;
	json_set(event, "dur", microseconds(end - start));
	json_write(&trace->json, NULL, event);
}

static void write_slice(struct trace *trace, const struct slice *slice, bool on_cpu_track)
{
	if (task_is_idle(slice->task) || !selects_slice(trace->filter, slice))
		return;

	struct json_object *arguments = json_new_object();

	json_set(arguments, on_cpu_track ? "tid" : "cpu",
		 json_signed(on_cpu_track ? slice->task->tid : slice->cpu));
	if (slice->run != TIME_KNOWN || slice->is_unfinished)
		json_set(arguments, "incomplete", json_boolean(true));
	if (on_cpu_track)
		write_span(trace, track_of_cpu(slice->cpu), slice->comm->text, slice->start,
			   slice->end, arguments);
	else
		write_span(trace, track_of_task(slice->task), "running", slice->start, slice->end,
			   arguments);
}

static const char *text_of_stack(struct trace *trace, const struct stack *stack)
{
	char *known = table_get(&trace->text_of_stack, stack->index);
	AUTO_STRBUF struct strbuf text = { 0 };
	AUTO_VECTOR struct calls calls = { 0 };

	if (known)
		return known;
	stack_calls(stack, stacks_options(trace->timeline->stacks)->inlines, &calls);
	vector_for_each(call, &calls.list) {
		strbuf_add_text(&text, text.length ? " <- " : "");
		strbuf_add_text(&text, call_function(call));
	}
	known = arena_strdup(&trace->arena, strbuf_text(&text));
	table_add(&trace->text_of_stack, stack->index, known);
	return known;
}

static void write_wait(struct trace *trace, const struct sched_wait *wait)
{
	const struct track track = track_of_task(wait->task);
	struct json_object *arguments = json_new_object();

	if (wait->stack)
		json_set(arguments, "stack", json_text(text_of_stack(trace, wait->stack)));
	if (wait->wakeup.time) {
		const enum wake_source source = sites_wake_source(&trace->sites, &wait->wakeup);

		json_set(arguments, "woken by",
			 json_text(source == WAKE_TASK ? wait->wakeup.waker_name
						       : wake_source_name(source)));
	}
	write_span(trace, track, wait->whole == TIME_LOST ? "unknown" : "blocked", wait->start,
		   wait->ready, arguments);
	write_span(trace, track, "runnable", wait->ready, wait->end, json_new_object());
}

static void write_arrow_end(struct trace *trace, bool is_head, const struct sched_task *task,
			    uint64_t time)
{
	struct json_object *event = new_event(is_head ? "f" : "s", "wake-up", track_of_task(task));

	json_set(event, "cat", json_text("sched"));
	json_set(event, "id", json_unsigned(trace->arrows));
	json_set(event, "ts", microseconds(time));
	if (is_head)
		json_set(event, "bp", json_text("e"));
	json_write(&trace->json, NULL, event);
}

/* Whether the task has a slice at that time in the file. */
static bool has_written_slice(const struct trace *trace, const struct sched_task *task,
			      uint64_t time)
{
	const struct slices *slices = &timeline_history(trace->timeline, task)->slices;
	const size_t place = slices_first_after(slices, time);

	if (place == slices->list.count)
		return false;

	const struct slice slice = slices_at(slices, place);

	return slice.start <= time && selects_slice(trace->filter, &slice) &&
	       selected_time(trace->filter, time, time + 1);
}

/* A task that an interrupt happened to find on the CPU woke nobody, and gets no arrow. */
static void write_arrow(struct trace *trace, const struct sched_wait *wait)
{
	const struct wakeup *wakeup = &wait->wakeup;

	if (!wakeup->time || !wakeup->waker ||
	    sites_wake_source(&trace->sites, wakeup) != WAKE_TASK)
		return;
	if (!has_written_slice(trace, wakeup->waker, wakeup->time) ||
	    !has_written_slice(trace, wait->task, wait->end))
		return;
	trace->arrows++;
	write_arrow_end(trace, false, wakeup->waker, wakeup->time);
	write_arrow_end(trace, true, wait->task, wait->end);
}

static void write_slices(struct trace *trace, const struct slices *slices, bool on_cpu_track)
{
	for (size_t i = 0; i < slices->list.count; i++) {
		const struct slice slice = slices_at(slices, i);

		write_slice(trace, &slice, on_cpu_track);
	}
}

static void write_task(struct trace *trace, const struct task_history *history)
{
	const struct sched_task *task = history->task;
	const struct track track = track_of_task(task);

	if (selects_task(trace->filter, task, task->comm)) {
		write_name(trace, "thread_name", track, task->comm->text);
		if (track.pid == track.tid)
			write_name(trace, "process_name", track, task->comm->text);
	}
	write_slices(trace, &history->slices, false);
	for (size_t i = 0; i < history->waits.count; i++) {
		const struct sched_wait wait = history_wait(history, i);

		if (selects_wait(trace->filter, &wait))
			write_wait(trace, &wait);
	}
}

static void write_cpu(struct trace *trace, int32_t cpu)
{
	const struct slices *slices = &trace->timeline->cpus.items[cpu];
	AUTO_FREE char *name = xasprintf("CPU %d", cpu);

	if (slices->list.count && selects_cpu(trace->filter, cpu))
		write_name(trace, "thread_name", track_of_cpu(cpu), name);
	write_slices(trace, slices, true);
}

static bool goes_on(const struct path_piece *part, const struct path_piece *next)
{
	return part->life == next->life && part->piece->comm->text == next->piece->comm->text &&
	       piece_state(part->piece) == piece_state(next->piece);
}

static void write_path(struct trace *trace, const struct critical_path *path)
{
	const struct track track = { PATH_ID, PATH_ID };
	const struct path_piece *end = path->pieces.items + path->pieces.count;

	write_name(trace, "process_name", track, "Critical path");
	write_name(trace, "thread_name", track, "Critical path");
	for (const struct path_piece *first = path->pieces.items, *last; first < end;
	     first = last + 1) {
		const struct piece *piece = first->piece;

		for (last = first; last + 1 < end && goes_on(last, last + 1);)
			last++;
		if (!selects_task(trace->filter, first->life->task, piece->comm) ||
		    !selects_cpu(trace->filter, piece->cpu))
			continue;

		AUTO_FREE char *name =
			xasprintf("%s %s", piece->comm->text, activity_name(piece_state(piece)));
		struct json_object *arguments = json_new_object();
		const char *command = path_command_line(path, last);

		json_set(arguments, "tid", json_signed(first->life->task->tid));
		if (command)
			json_set(arguments, "command", json_text(command));
		if (piece->stack && !piece_is_running(piece))
			json_set(arguments, "stack", json_text(text_of_stack(trace, piece->stack)));
		write_span(trace, track, name, first->start, last->end, arguments);
	}
}

void export_trace(const struct timeline *timeline, const struct critical_path *path,
		  const struct filter *filter, struct output *output)
{
	struct trace trace = { timeline, filter, .json.output = output };

	json_begin_object(&trace.json, NULL);
	json_write(&trace.json, "displayTimeUnit", json_text("ns"));
	json_begin_array(&trace.json, "traceEvents");
	if (path->pieces.count)
		write_path(&trace, path);
	write_name(&trace, "process_name", (struct track){ CPUS_ID, CPUS_ID }, "CPUs");
	for (size_t cpu = 0; cpu < timeline->cpus.count; cpu++)
		write_cpu(&trace, (int32_t)cpu);
	vector_for_each(history, &timeline->history) {
		if (!task_is_idle(history->task))
			write_task(&trace, history);
	}
	/* Last, because a viewer ties an arrow to slices that it has already read. */
	vector_for_each(history, &timeline->history) {
		for (size_t i = 0; i < history->waits.count; i++) {
			const struct sched_wait wait = history_wait(history, i);

			write_arrow(&trace, &wait);
		}
	}
	json_end(&trace.json);
	json_end(&trace.json);
	if (!trace.spans)
		selection_note_emptiness(filter, NULL, timeline->scheduler);
	sites_deinit(&trace.sites);
	table_deinit(&trace.text_of_stack);
	arena_deinit(&trace.arena);
}
