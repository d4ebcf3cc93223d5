#include "ui/cli/pager.h"

#include "util/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *pager_command(void)
{
	const char *command = getenv("PERF_PAGER");

	if (!command)
		command = getenv("PAGER");
	if (!command)
		return "command -v less >/dev/null && LESS=${LESS-FRSX} exec less; exec cat";
	return *command && !text_equal(command, "cat") ? command : NULL;
}

pid_t pager_start(int *fd)
{
	const char *command = pager_command();
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pager;

	if (!command || pipe2(ends, O_CLOEXEC))
		return 0;

	/* The command is the user's own; nothing from a recording goes into it. */
	char *const words[] = { (char *)"sh", (char *)"-c", (char *)command, NULL };

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	const int failure = posix_spawn(&pager, "/bin/sh", &actions, NULL, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (failure) {
		close(ends[1]);
		return 0;
	}
	/* Ctrl-C is the pager's now. Dying of it would leave the pager and the shell on one
	 * terminal. */
	signal(SIGINT, SIG_IGN);
	*fd = ends[1];
	return pager;
}

void pager_finish(pid_t pager, int fd)
{
	close(fd);
	while (waitpid(pager, NULL, 0) < 0 && errno == EINTR)
		continue;
}
