#include "util/record/jvm-attach.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/events/system.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PATIENCE_S 5
#define PAUSE_US 10000

struct jvm {
	pid_t pid, inner_pid;
	int tmp; /* its own */
};

/* -1 unless this very process listens. Anyone can put a socket in /tmp. */
static int connect_to(const struct jvm *jvm)
{
	const struct timeval patience = { PATIENCE_S };
	struct sockaddr_un address = { AF_UNIX };
	struct ucred peer;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/.java_pid%d",
		 jvm->tmp, jvm->inner_pid);
	if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    connect(fd, (const struct sockaddr *)&address, sizeof(address)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) ||
	    peer.pid != jvm->pid)
		file_close(&fd);
	return fd;
}

/* Without this thread of the JVM's, SIGQUIT could end the process. */
static bool dispatches_signals(pid_t pid)
{
	AUTO_GLOB glob_t threads = system_glob("/proc/%d/task/*/comm", pid);
	AUTO_STRBUF struct strbuf name = { 0 };

	for (size_t i = 0; i < threads.gl_pathc; i++) {
		if (system_text(&name, "%s", threads.gl_pathv[i]) &&
		    text_equal(strbuf_text(&name), "Signal Dispatch"))
			return true;
	}
	return false;
}

/* A JVM starts to listen if it finds this file when it gets SIGQUIT. */
static struct error *start_listener(const struct jvm *jvm, int *fd)
{
	AUTO_FREE char *name = xasprintf(".attach_pid%d", jvm->inner_pid);

	if (!dispatches_signals(jvm->pid))
		return error_new(ERR_UNSUPPORTED, "it takes no requests");

	AUTO_CLOSE int request =
		openat(jvm->tmp, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

	if (request < 0)
		return error_os("cannot create " JIT_MAP_FOLDER "/%s", name);

	struct error *error = kill(jvm->pid, SIGQUIT) ? error_os("cannot signal it") : NULL;

	for (const uint64_t end = monotonic_now() + PATIENCE_S * NS_PER_S;
	     !error && (*fd = connect_to(jvm)) < 0; usleep(PAUSE_US)) {
		if (monotonic_now() > end || !process_is_running(jvm->pid))
			error = error_new(ERR_UNSUPPORTED, "it did not answer in %d seconds",
					  PATIENCE_S);
	}
	unlinkat(jvm->tmp, name, 0);
	return error;
}

static struct error *ask(const struct jvm *jvm)
{
	/* The protocol's version, an operation and three arguments, each ending in a NUL. */
	static const char request[] = "1\0jcmd\0Compiler.perfmap\0\0";
	AUTO_CLOSE int fd = connect_to(jvm);
	char status[2];

	if (fd < 0)
		TRY(start_listener(jvm, &fd));
	if (send(fd, request, sizeof(request), MSG_NOSIGNAL) != sizeof(request) ||
	    recv(fd, status, sizeof(status), MSG_WAITALL) != sizeof(status))
		return error_new(ERR_UNSUPPORTED, "it did not answer");
	if (memcmp(status, "0\n", sizeof(status)) != 0)
		return error_new(ERR_UNSUPPORTED, "it refused, as one before Java 17 does");
	return NULL;
}

struct error *jvm_write_map(pid_t pid)
{
	AUTO_CLOSE int root = process_open_root(pid);

	if (root < 0)
		return errno == EACCES ? error_os("cannot look into it") : NULL;

	AUTO_CLOSE int tmp = root_open_folder(root, JIT_MAP_FOLDER);
	struct error *error = ask(&(struct jvm){ pid, process_inner_pid(pid), tmp });

	if (error && !process_is_running(pid))
		error_free(TAKE(error));
	return error;
}
