#include "util/stat/run.h"

#include "util/base/clock.h"
#include "util/events/clones.h"
#include "util/record/control.h"
#include "util/record/workload.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#define NEVER UINT64_MAX
#define TASK_CHECK_PERIOD (10 * NS_PER_MS)

struct repetition {
	struct stat_run *run;
	struct control_channel control;
	unsigned done, failed;
	bool is_stopped; /* by the user */
};

/* One run. Its times are monotonic. */
struct measurement {
	struct stat_run *run;
	struct control_channel *control;
	struct workload workload;
	uint64_t start;	   /* after the delay */
	uint64_t on_since; /* 0 while counting is off */
	uint64_t elapsed;  /* before that */
	unsigned intervals;
	size_t ended_subjects;
};

static sigset_t stop_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	return signals;
}

/* Between two commands they wait, since they would lose the runs that are done. */
static void hold_stop_signals(void)
{
	const sigset_t signals = stop_signals();

	sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void allow_stop_signals(void)
{
	const sigset_t signals = stop_signals();

	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static bool take_stop_signal(void)
{
	const sigset_t signals = stop_signals();

	return sigtimedwait(&signals, NULL, &(const struct timespec){ 0 }) > 0;
}

static struct error *prepare(struct workload *workload, char *const *command, bool keep_stdout)
{
	workload->prepare_child = allow_stop_signals;
	TRY(workload_prepare(workload, command, keep_stdout));
	/* The wait for a command that will not end must stay open to Ctrl-C. */
	sigdelset(&workload->usual_mask, SIGINT);
	sigdelset(&workload->usual_mask, SIGTERM);
	return NULL;
}

static int end(struct workload *workload)
{
	const int status = workload_end(workload);

	hold_stop_signals();
	return status;
}

/* True if `other`, which may be -1, has become readable. */
static bool wait_for(const struct workload *workload, int other, uint64_t deadline)
{
	struct pollfd fds[] = { { workload->signals, POLLIN }, { other, POLLIN } };
	const uint64_t now = monotonic_now(), left = deadline - MIN(deadline, now);
	const struct timespec patience = { (time_t)(left / NS_PER_S), (long)(left % NS_PER_S) };

	ppoll(fds, ARRAY_SIZE(fds), deadline == NEVER ? NULL : &patience, NULL);
	return fds[1].revents;
}

static struct error *run_hook(struct repetition *repetition, const char *option, const char *text)
{
	if (!text || repetition->is_stopped)
		return NULL;

	char shell[] = "/bin/sh", flag[] = "-c";
	AUTO_FREE char *script = xstrdup(text);
	struct workload hook = WORKLOAD_INIT;
	struct error *error = prepare(&hook, (char *const[]){ shell, flag, script, NULL },
				      repetition->run->keep_stdout);

	if (!error)
		error = workload_release(&hook);
	while (!error && !workload_is_over(&hook))
		wait_for(&hook, -1, NEVER);

	const int status = end(&hook);

	repetition->is_stopped = hook.asked_to_stop;
	if (!error && status && !hook.asked_to_stop)
		return error_new(ERR_UNSUPPORTED, "the command of %s ended with status %d", option,
				 status);
	return error;
}

static void switch_counting(struct measurement *measurement, bool on)
{
	if (on == !!measurement->on_since)
		return;
	counter_set_switch(measurement->run->set, on, false);
	if (!on)
		measurement->elapsed += monotonic_now() - measurement->on_since;
	measurement->on_since = on ? monotonic_now() : 0;
}

/* Apart from the switch itself, whose time it must not hold up. */
static void repeat_switch(const struct measurement *measurement)
{
	struct counter_set *set = measurement->run->set;

	if (clones_await(&set->target))
		counter_set_switch(set, measurement->on_since, false);
}

static struct count_round round_now(const struct measurement *measurement)
{
	const uint64_t now = monotonic_now(), since = measurement->on_since;

	return (struct count_round){ .time = now - measurement->start,
				     .elapsed = measurement->elapsed + (since ? now - since : 0) };
}

static void take_commands(struct measurement *measurement)
{
	const struct stat_run *run = measurement->run;
	struct control_command command;

	control_read(measurement->control);
	while (control_next(measurement->control, &command)) {
		const bool on = command.verb == CONTROL_ENABLE;

		if ((on || command.verb == CONTROL_DISABLE) && !command.argument) {
			switch_counting(measurement, on);
			repeat_switch(measurement);
			run->switched(run->context, on);
		} else if (command.verb != CONTROL_PING) {
			notes_add(run->set->notes, NOTE_WARNING,
				  "--control: ignored '%s'; stat takes enable, disable and ping",
				  command.line);
		}
		control_acknowledge(measurement->control);
	}
}

static bool is_over(struct measurement *measurement)
{
	return workload_is_over(&measurement->workload) ||
	       target_has_ended(&measurement->run->set->target, &measurement->ended_subjects);
}

/* False if the run is over first. */
static bool last_until(struct measurement *measurement, uint64_t deadline)
{
	const bool watches_tasks = measurement->run->set->target.subjects.count;

	while (!is_over(measurement)) {
		const uint64_t now = monotonic_now();

		if (now >= deadline)
			return true;
		if (wait_for(&measurement->workload, measurement->control->fd,
			     watches_tasks ? MIN(deadline, now + TASK_CHECK_PERIOD) : deadline))
			take_commands(measurement);
	}
	return false;
}

static bool is_last_interval(const struct measurement *measurement)
{
	return measurement->intervals + 1 == measurement->run->timing->interval_count;
}

/* Returns at the end of the run, and leaves the last interval to the caller. */
static struct error *follow(struct measurement *measurement)
{
	const struct stat_run *run = measurement->run;
	const uint64_t interval = run->timing->interval_ms * NS_PER_MS,
		       timeout = run->timing->timeout_ms * NS_PER_MS;
	const uint64_t last = timeout ? measurement->start + timeout : NEVER;

	for (;; measurement->intervals++) {
		/* Late intervals keep to the beat of the first. */
		const uint64_t now = monotonic_now();
		const uint64_t next =
			interval ? now + interval - (now - measurement->start) % interval : NEVER;

		if (!last_until(measurement, MIN(next, last)) || next >= last ||
		    is_last_interval(measurement))
			return NULL;

		const struct count_round round = round_now(measurement);

		counter_set_read(run->set, &round);
		TRY(run->visit(run->context, &round));
	}
}

static struct error *start(struct measurement *measurement, bool is_first)
{
	const struct stat_run *run = measurement->run;
	const unsigned delay = run->timing->delay_ms;
	const bool at_once = !delay && !run->timing->starts_off;

	TRY(prepare(&measurement->workload, run->command, run->keep_stdout));
	TRY(counter_set_open(run->set, measurement->workload.pid, at_once));
	if (is_first) {
		TRY(counter_set_take_in_new_threads(run->set));
		TRY(run->begin(run->context));
	}
	if (at_once)
		counter_set_switch(run->set, true, true);
	measurement->start = monotonic_now();
	measurement->on_since = at_once ? measurement->start : 0;
	TRY(workload_release(&measurement->workload));
	if (at_once && run->set->target.kind == TARGET_TASKS)
		repeat_switch(measurement);
	if (!delay)
		return NULL;
	if (last_until(measurement, measurement->start + (uint64_t)delay * NS_PER_MS))
		switch_counting(measurement, true);
	else
		notes_add(run->set->notes, NOTE_WARNING, "the run ended within the delay");
	measurement->start = monotonic_now();
	repeat_switch(measurement);
	return NULL;
}

static uint64_t time_between(struct timeval before, struct timeval after)
{
	return timeval_to_ns(after) - timeval_to_ns(before);
}

static struct error *measure(struct repetition *repetition)
{
	struct stat_run *run = repetition->run;
	struct measurement measurement = { run, &repetition->control, WORKLOAD_INIT };
	struct rusage before, after;

	getrusage(RUSAGE_CHILDREN, &before);

	struct error *error = start(&measurement, !repetition->done);

	if (!error)
		error = follow(&measurement);
	switch_counting(&measurement, false);

	struct count_round round = round_now(&measurement);
	const bool has_had_enough = measurement.workload.pid &&
				    !measurement.workload.asked_to_stop && !run->timing->timeout_ms;
	const int status = end(&measurement.workload);

	TRY(error);
	getrusage(RUSAGE_CHILDREN, &after);
	round.has_usage = run->set->target.kind == TARGET_COMMAND;
	round.user = time_between(before.ru_utime, after.ru_utime);
	round.system = time_between(before.ru_stime, after.ru_stime);
	counter_set_read(run->set, &round);
	counter_set_close(run->set);
	repetition->is_stopped = measurement.workload.asked_to_stop;
	if (status && !has_had_enough)
		run->status = status;
	if (run->timing->interval_ms)
		TRY(run->visit(run->context, &round));
	if (repetition->is_stopped && repetition->done)
		return NULL;
	repetition->done++;
	repetition->failed += status && !has_had_enough;
	round.is_final = true;
	return run->visit(run->context, &round);
}

static struct error *repeat(struct repetition *repetition)
{
	const struct stat_timing *timing = repetition->run->timing;

	if (timing->control)
		TRY(error_wrap(control_open(&repetition->control, timing->control), "--control"));
	while (!timing->repeat || repetition->done < timing->repeat) {
		repetition->is_stopped |= take_stop_signal();
		TRY(run_hook(repetition, "--pre", timing->pre));
		if (repetition->is_stopped)
			break;
		if (timing->sync)
			sync();
		TRY(measure(repetition));
		TRY(run_hook(repetition, "--post", timing->post));
	}
	return NULL;
}

struct error *stat_timing_check(const struct stat_timing *timing, bool has_command)
{
	if (timing->starts_off && !timing->control)
		return error_new(ERR_USAGE,
				 "-D -1 needs --control, or nothing would start the counting");
	if (timing->interval_count && !timing->interval_ms)
		return error_new(ERR_USAGE, "--interval-count needs -I");
	if (timing->repeat != 1 && !has_command && !timing->timeout_ms && !timing->interval_count)
		return error_new(ERR_USAGE, "-r needs a command or --timeout, to end each run");
	return NULL;
}

struct error *stat_run(struct stat_run *run)
{
	struct repetition repetition = { run, CONTROL_INIT };

	hold_stop_signals();

	struct error *error = repeat(&repetition);

	control_close(&repetition.control);
	while (take_stop_signal())
		continue;
	allow_stop_signals();
	if (repetition.failed && repetition.done > 1)
		notes_add(run->set->notes, NOTE_WARNING,
			  "the command failed in %u of %u runs, which are counted too",
			  repetition.failed, repetition.done);
	return error;
}
