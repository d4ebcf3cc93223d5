#include "ui/sched/gist.h"

#include "util/base/text.h"
#include "util/sched/names.h"
#include "util/sched/sites.h"

#define MOST_KERNEL_NAMES 4
#define MOST_PROGRAM_NAMES 4
#define MOST_INLINED_NAMES 6
#define LONGEST_NAME 56
#define MINOR_FUNCTION 20 /* has under one sample in so many */

struct gist_name {
	const char *text, *mark;
};

struct gist {
	VECTOR(struct gist_name) names;
};

/* What every sleep, wake-up, system call and thread passes through. */
static const char kernel_plumbing[] =
	"schedule __schedule schedule_*timeout* schedule_preempt_disabled preempt_schedule* "
	"perf_trace_* trace_event_* __traceiter_* try_to_wake_up ttwu_* wake_up_* __wake_up* "
	"*_wake_function *exit_to_user_mode* irqentry_exit* *sysvec_* do_syscall_* entry_SYSCALL* "
	"x64_sys_call el0* invoke_syscall* ret_from_fork* kthread";

/* Interpreters and their like. Their calls are shown only in a stack that has no others. */
static const char language_libraries[] =
	"libjvm.so libjava.so libjli.so libnio.so libpython* libnode* libuv*";
static const char language_functions[] =
	"_Py* Py[A-Z_]* take_gil pymain_* cfunction_* method_vectorcall* runtime.* Interpreter call_stub "
	"StubRoutines* *java.util.concurrent.* *jdk.internal.* tokio::* <tokio::* parking_lot* mio::* v8::* "
	"node::* uv_* Builtins_*";

static bool is_language(const struct call *call)
{
	return call_is_among(call, language_libraries, language_functions);
}

static bool ends_with(const struct gist *gist, const char *name)
{
	return gist->names.count && text_equal(vector_last(&gist->names)->text, name);
}

static void add_call(struct gist *gist, const struct call *call)
{
	if (!ends_with(gist, call_function(call)))
		vector_push(&gist->names,
			    (struct gist_name){ call_function(call), call_mark(call) });
}

static void add_ellipsis(struct gist *gist)
{
	if (!ends_with(gist, "..."))
		vector_push(&gist->names, (struct gist_name){ "...", "" });
}

static void add_kernel_calls(struct gist *gist, const struct calls *calls, bool in_interrupt)
{
	vector_for_each(call, &calls->list) {
		if (call->frame->mode != MODE_KERNEL || !call->symbol || call->symbol->inlined)
			continue;

		const char *name = symbol_name(call->symbol);

		if (in_interrupt && is_interrupt_entry(name))
			return;
		if (name_is_among(name, kernel_plumbing))
			continue;
		if (gist->names.count == MOST_KERNEL_NAMES) {
			add_ellipsis(gist);
			return;
		}
		add_call(gist, call);
	}
}

static bool has_own_names(const struct calls *calls)
{
	vector_for_each(call, &calls->list) {
		if (call->frame->mode != MODE_KERNEL && call->symbol && !call_is_runtime(call) &&
		    !is_language(call))
			return true;
	}
	return false;
}

/*
 * The program's named calls, led by the library function that it called. Inlined calls have a limit
 * of their own, so that wrappers cannot crowd out the function that they were inlined into.
 */
static void add_user_calls(struct gist *gist, const struct calls *calls)
{
	const struct call *library_call = NULL;
	const bool skips_language = has_own_names(calls);
	bool in_program = false;
	size_t functions = 0, inlined = 0;

	vector_for_each(call, &calls->list) {
		if (call->frame->mode == MODE_KERNEL)
			continue;
		if (call_is_runtime(call)) {
			if (!in_program && call->symbol && !call->symbol->inlined &&
			    !(library_call && is_thread_start(call_function(call))))
				library_call = call;
			continue;
		}
		if (library_call)
			add_call(gist, TAKE(library_call));
		/* The first call past the library's says what kind of wait it is. */
		if (functions && (!call->symbol || (skips_language && is_language(call)))) {
			add_ellipsis(gist);
			continue;
		}
		in_program = true;
		if (call->symbol && functions == MOST_PROGRAM_NAMES) {
			add_ellipsis(gist);
			return;
		}
		if (!call_is_inlined(call))
			functions += call->symbol != NULL;
		if (!call_is_inlined(call) || inlined++ < MOST_INLINED_NAMES)
			add_call(gist, call);
		else
			add_ellipsis(gist);
	}
	if (library_call)
		add_call(gist, library_call);
}

static void add_running_call(struct gist *gist, const struct calls *calls)
{
	vector_for_each(call, &calls->list) {
		if (call->frame->mode == MODE_KERNEL || !call->symbol || call_is_inlined(call))
			continue;
		if (call_is_runtime(call))
			add_call(gist, call);
		return;
	}
}

static bool has_program_names(const struct calls *calls)
{
	vector_for_each(call, &calls->list) {
		if (call->frame->mode != MODE_KERNEL && call->symbol && !call_is_runtime(call))
			return true;
	}
	return false;
}

/* A long name loses its middle: a C++ method is told by its end. */
static const char *shortened(struct prose *prose, const char *name)
{
	const int excess = text_width(name) - LONGEST_NAME;

	if (excess <= 0)
		return name;
	return prose_tied(prose, "%.*s...%s", (int)text_fit(name, LONGEST_NAME / 2 - 3), name,
			  name + text_fit(name, LONGEST_NAME / 2 + excess));
}

void gist_add(struct prose *prose, const char *lead, const struct stack *stack, bool inlines,
	      enum gist_focus focus)
{
	struct gist gist = { 0 };
	struct calls calls = { 0 };

	if (!stack || !stack->depth)
		return;
	stack_calls(stack, inlines, &calls);
	if (focus == GIST_RUNNING)
		add_running_call(&gist, &calls);
	else if (focus != GIST_PROGRAM || !has_program_names(&calls))
		add_kernel_calls(&gist, &calls, focus == GIST_INTERRUPT);
	if (focus != GIST_INTERRUPT)
		add_user_calls(&gist, &calls);
	if (ends_with(&gist, "[unknown]"))
		gist.names.count--;
	vector_for_each(name, &gist.names) {
		const bool is_first = name == gist.names.items;

		prose_add(prose, "%s%s", is_first ? lead : " ",
			  prose_tied(prose, "%s%s%s", is_first ? "" : "<- ",
				     shortened(prose, name->text), name->mark));
	}
	vector_deinit(&gist.names);
	vector_deinit(&calls.list);
}

void explain_activity(struct prose *prose, const struct active_functions *activity, bool inlines,
		      int indent)
{
	const struct active_function *caller = &activity->caller;

	if (!activity->count)
		return;
	prose_add(prose, "Of its %zu sample%s meanwhile,", activity->samples,
		  activity->samples > 1 ? "s" : "");
	if (caller->symbol)
		prose_add(prose, " %.0f%% are under %s;",
			  percent_of(caller->samples_within, activity->samples),
			  shortened(prose, symbol_name(caller->symbol)));
	for (size_t i = 0; i < activity->count; i++) {
		const struct active_function *function = &activity->functions[i];

		if (i && function->samples * MINOR_FUNCTION < activity->samples)
			break;
		prose_add(prose, i ? "; %.0f%% in " : " %.0f%% are in ",
			  percent_of(function->samples, activity->samples));

		const size_t before = prose->paragraph.length;

		if (!i)
			gist_add(prose, "", function->stack, inlines, GIST_RUNNING);
		if (prose->paragraph.length == before)
			prose_add(prose, "%s", shortened(prose, symbol_name(function->symbol)));
	}
	prose_end(prose, indent);
}

const char *task_label(struct prose *prose, const struct sched_task *task, const char *name)
{
	return prose_tied(prose, "%s[%" PRId32 "]", name, task->tid);
}
