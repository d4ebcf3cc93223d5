#include "util/record/workload.h"

#include "util/base/clock.h"
#include "util/base/file.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUN 127
#define STATUS_SIGNAL_BASE 128

/* How long a command may take to act on the terminal's Ctrl-C, before it gets SIGTERM as well. */
#define GRACE_MS 2000

static struct error *take_signals(struct workload *workload)
{
	struct sigaction hangup;
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGCHLD);
	if (workload->takes_switches)
		sigaddset(&taken, SIGUSR2);
	/* Under nohup, a closed terminal must not end the recording. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	workload->signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	if (workload->signals < 0)
		return error_os("cannot watch for signals");
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &taken, &workload->usual_mask);
	return NULL;
}

/* The channel closes with a successful exec, and otherwise carries its errno. */
_Noreturn static void run_child(const struct workload *workload, char *const *command, int channel,
				bool keep_stdout)
{
	char go;

	close(workload->channel);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &workload->usual_mask, NULL);
	if (keep_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (workload->prepare_child)
		workload->prepare_child();
	if (read(channel, &go, sizeof(go)) == sizeof(go)) {
		execvp(command[0], command);
		send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

struct error *workload_prepare(struct workload *workload, char *const *command, bool keep_stdout)
{
	int ends[2];

	TRY(take_signals(workload));
	if (!command[0])
		return NULL;
	workload->name = command[0];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_os("cannot run %s", workload->name);
	workload->channel = ends[0];

	AUTO_CLOSE int childs_end = ends[1];
	const pid_t pid = fork();

	if (pid < 0)
		return error_os("cannot run %s", workload->name);
	if (!pid)
		run_child(workload, command, childs_end, keep_stdout);
	workload->pid = pid;
	return NULL;
}

struct error *workload_release(struct workload *workload)
{
	int code;

	if (!workload->pid)
		return NULL;
	workload->released = monotonic_now();
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) != 1)
		return error_new(ERR_UNSUPPORTED, "interrupted before %s began", workload->name);
	if (recv(workload->channel, &code, sizeof(code), MSG_WAITALL) == sizeof(code)) {
		errno = code;
		return error_os("cannot run %s", workload->name);
	}
	file_close(&workload->channel);
	return NULL;
}

static void reap(struct workload *workload, int options)
{
	int status;

	if (!workload->pid || waitpid(workload->pid, &status, options) != workload->pid)
		return;
	workload->pid = 0;
	workload->elapsed = monotonic_now() - workload->released;
	workload->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

bool workload_is_over(struct workload *workload)
{
	struct signalfd_siginfo received;

	while (read(workload->signals, &received, sizeof(received)) == sizeof(received)) {
		if (received.ssi_signo == SIGCHLD) {
			reap(workload, WNOHANG);
		} else if (received.ssi_signo == SIGUSR2) {
			workload->asked_to_switch = true;
		} else {
			workload->asked_to_stop = true;
			workload->interrupted = received.ssi_code == SI_KERNEL;
		}
	}
	return workload->asked_to_stop || (workload->name && !workload->pid);
}

int workload_end(struct workload *workload)
{
	struct pollfd signals = { .fd = workload->signals, .events = POLLIN };

	if (workload->signals < 0)
		return workload->status;
	file_close(&workload->channel);
	if (workload->pid && workload->interrupted)
		poll(&signals, 1, GRACE_MS);
	workload_is_over(workload);
	file_close(&workload->signals);
	if (workload->takes_switches)
		signal(SIGUSR2, SIG_IGN);
	sigprocmask(SIG_SETMASK, &workload->usual_mask, NULL);
	if (workload->pid)
		kill(workload->pid, SIGTERM);
	reap(workload, 0);
	return workload->status;
}
