#include "ui/compare/launcher.h"

#include "ui/record/record.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/compare/meter.h"
#include "util/record/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL "/bin/sh"
#define LAST_WORDS 300
#define STATUS_NOT_RUN 127
#define STATUS_SIGNAL_BASE 128

struct launch_request {
	enum side side;
	char path[PATH_MAX];
};

/* A run's answer is any number of notes, and then its totals or its failure. */
struct launch_reply {
	enum {
		REPLY_NOTE,
		REPLY_TOTALS,
		REPLY_FAILURE
	} kind;
	unsigned level; /* a note's level, or an error's kind */
	struct run_totals totals;
	char text[2048];
};

struct launch {
	const struct launch_options *options;
	int channel;
	int messages; /* what the command writes to standard error; -1 if that is shown */
	struct launch_request request;
};

static void send_text(const struct launch *launch, struct launch_reply reply, const char *text)
{
	snprintf(reply.text, sizeof(reply.text), "%s", text);
	send(launch->channel, &reply, sizeof(reply), MSG_NOSIGNAL);
}

static void send_note(void *launch, enum note_level level, const char *text)
{
	/* Stacks are compare's own wish, so only a failure to get good ones is news. */
	if (text_starts_with(text, "-g: unwinding"))
		level = NOTE_VERBOSE;
	send_text(launch, (struct launch_reply){ REPLY_NOTE, level }, text);
}

static void send_failure(const struct launch *launch, struct error *error)
{
	AUTO_FREE char *message = error_message(error);

	send_text(launch,
		  (struct launch_reply){ REPLY_FAILURE,
					 error->kind == ERR_USAGE ? ERR_USAGE : ERR_UNSUPPORTED },
		  message);
	error_free(error);
}

static struct error *command_failed(const struct launch *launch, const char *command, int status)
{
	char tail[LAST_WORDS + 1] = "";
	const off_t start = MAX(lseek(launch->messages, 0, SEEK_END) - LAST_WORDS, 0);
	ssize_t length = pread(launch->messages, tail, LAST_WORDS, start);

	while (length > 0 && tail[length - 1] == '\n')
		tail[--length] = '\0';

	const char *newline = strrchr(tail, '\n');

	return error_new(ERR_UNSUPPORTED, "'%s' ended with status %d%s%s", command, status,
			 *tail ? ": " : "", newline ? newline + 1 : tail);
}

/* In the child, which must not outlive its parent. */
static pid_t fork_bound(void)
{
	const pid_t parent = getpid(), pid = fork();

	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGTERM) || getppid() != parent))
		_exit(EXIT_FAILURE);
	return pid;
}

static int wait_for(pid_t pid)
{
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) != pid)
		return STATUS_NOT_RUN;
	return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

static struct error *record_command(struct launch *launch, struct run_totals *totals,
				    struct notes *notes)
{
	char shell[] = SHELL, flag[] = "-c";
	AUTO_FREE char *command = xstrdup(launch->options->commands[launch->request.side]);
	CLEANUP(requests_deinit) struct requests requests = { 0 };
	CLEANUP(target_deinit) struct target target = { 0 };
	struct record_options options = launch->options->record;
	char *const words[] = { shell, flag, command, NULL };
	struct record_summary summary = { 0 };
	struct recorder *recorder;
	struct meter meter;

	options.output = launch->request.path;
	TRY(record_plan(&options, NULL, true, &requests, &target, notes));
	meter_start(&meter);

	struct error *error =
		recorder_open(&(const struct recorder_setup){ &options, &requests, &target, words,
							      record_version, notes },
			      &recorder);

	if (!error)
		error = recorder_run(recorder, notes, &summary);

	const int status = recorder_close(recorder);

	meter_stop(&meter, totals);
	run_totals_set(totals, TOTAL_WALL, summary.elapsed);
	return error ?: status ? command_failed(launch, command, status) : NULL;
}

static _Noreturn void record_and_reply(struct launch *launch)
{
	struct launch_reply reply = { REPLY_TOTALS };
	struct notes *notes = notes_create();
	struct error *error = record_command(launch, &reply.totals, notes);

	notes_for_each(notes, send_note, launch);
	if (error)
		send_failure(launch, error);
	else
		send_text(launch, reply, "");
	_exit(EXIT_SUCCESS);
}

static struct error *prepare(const struct launch *launch)
{
	const char *command = launch->options->prepare[launch->request.side];
	const pid_t pid = command ? fork_bound() : -1;

	if (!pid) {
		signal(SIGPIPE, SIG_DFL);
		signal(SIGXFSZ, SIG_DFL);
		execl(SHELL, SHELL, "-c", command, NULL);
		_exit(STATUS_NOT_RUN);
	}

	const int status = command ? wait_for(pid) : 0;

	return status ? error_wrap(command_failed(launch, command, status), "--prepare") : NULL;
}

/* Every run gets the same empty input, and standard output is kept for the result. */
static struct error *redirect(struct launch *launch)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	file_close(&launch->messages);
	if (!launch->options->show_output)
		TRY(file_open_temporary(&launch->messages));
	if (dup2(nothing, STDIN_FILENO) < 0 ||
	    dup2(launch->messages < 0 ? STDERR_FILENO : nothing, STDOUT_FILENO) < 0 ||
	    (launch->messages >= 0 && dup2(launch->messages, STDERR_FILENO) < 0))
		return error_os("cannot redirect the command's output");
	return NULL;
}

static struct error *serve_request(struct launch *launch)
{
	TRY(redirect(launch));
	TRY(prepare(launch));
	TRY(redirect(launch));

	const pid_t pid = fork_bound();

	if (!pid)
		record_and_reply(launch);
	if (pid < 0)
		return error_os("cannot start the recorder");

	const int status = wait_for(pid);

	return status ? error_new(ERR_OS, "the recorder ended with status %d", status) : NULL;
}

static _Noreturn void serve(struct launch *launch)
{
	signal(SIGCHLD, SIG_DFL);
	while (recv(launch->channel, &launch->request, sizeof(launch->request), 0) > 0) {
		struct error *error = serve_request(launch);

		if (error)
			send_failure(launch, error);
	}
	_exit(EXIT_SUCCESS);
}

struct error *launcher_start(struct launcher *launcher, const struct launch_options *options)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_os("cannot start the commands");

	AUTO_CLOSE int far_end = ends[1];

	launcher->channel = ends[0];
	launcher->pid = fork_bound();
	if (!launcher->pid) {
		close(launcher->channel);
		serve(&(struct launch){ options, far_end, -1 });
	}
	return launcher->pid < 0 ? error_os("cannot start the commands") : NULL;
}

void launcher_stop(struct launcher *launcher)
{
	file_close(&launcher->channel);
	wait_for(launcher->pid);
	launcher->pid = -1;
}

struct error *launcher_run(struct launcher *launcher, enum side side, const char *path,
			   struct run_totals *totals, struct notes *notes)
{
	struct launch_request request = { side };
	struct launch_reply reply;

	if (snprintf(request.path, sizeof(request.path), "%s", path) >= (int)sizeof(request.path))
		return error_new(ERR_USAGE, "the path %s is too long", path);
	send(launcher->channel, &request, sizeof(request), MSG_NOSIGNAL);
	while (recv(launcher->channel, &reply, sizeof(reply), 0) == sizeof(reply)) {
		if (reply.kind == REPLY_FAILURE)
			return error_new(reply.level, "%s", reply.text);
		if (reply.kind == REPLY_TOTALS) {
			*totals = reply.totals;
			return NULL;
		}
		notes_add(notes, reply.level, "%s", reply.text);
	}
	return error_new(ERR_UNSUPPORTED, "the process that starts the commands has ended");
}
