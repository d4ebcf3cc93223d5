#include "ui/cli/fatal.h"

#include "util/base/alloc.h"
#include "util/base/leftovers.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OUT_OF_MEMORY "perfscope: out of memory\n"

/* Below this, an address is a null pointer plus an offset. */
#define NULL_REACH MIB

#define STATUS_OF_SIGNALS 128

void out_of_memory(void)
{
	fputs(OUT_OF_MEMORY, stderr);
	leftovers_remove_all();
	/* Not _exit(): an exit handler restores the terminal. */
	exit(EXIT_FAILURE);
}

static _Noreturn void end_in_handler(const char *message)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it makes system calls only */
	leftovers_remove_all();
	while (write(STDERR_FILENO, message, strlen(message)) == 0)
		continue;
	_exit(EXIT_FAILURE);
}

static void on_bus_error(int number UNUSED)
{
	end_in_handler(
		"perfscope: the recording or a binary shrank while it was read, or its disk failed\n");
}

/*
 * After some allocations that fail, libdw uses the null pointer or fails an assertion. This
 * thread's errno still tells the cause.
 */
static bool follows_failed_allocation(int number, const siginfo_t *fault)
{
	if (errno != ENOMEM)
		return false;
	if (number == SIGABRT)
		return fault->si_code == SI_TKILL && fault->si_pid == getpid();
	return fault->si_code == SEGV_MAPERR && (uintptr_t)fault->si_addr < NULL_REACH;
}

static void on_crash(int number, siginfo_t *fault, void *context UNUSED)
{
	if (follows_failed_allocation(number, fault))
		end_in_handler(OUT_OF_MEMORY);
	leftovers_remove_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_crash(int number)
{
	const struct sigaction action = { .sa_sigaction = on_crash, .sa_flags = SA_SIGINFO };
	struct sigaction previous;

	/* A sanitizer's handler has more to say. */
	if (!sigaction(number, NULL, &previous) && previous.sa_handler == SIG_DFL)
		sigaction(number, &action, NULL);
}

static void on_termination(int number)
{
	sigset_t pending;

	leftovers_remove_all();
	signal(number, SIG_DFL);
	raise(number);
	sigemptyset(&pending);
	sigaddset(&pending, number);
	pthread_sigmask(SIG_UNBLOCK, &pending, NULL);
	/* The first process of a container survives a signal without a handler. */
	_exit(STATUS_OF_SIGNALS + number);
}

static void catch_termination(int number)
{
	struct sigaction action = { .sa_handler = on_termination }, previous;

	sigfillset(&action.sa_mask);
	if (!sigaction(number, NULL, &previous) && previous.sa_handler == SIG_DFL)
		sigaction(number, &action, NULL);
}

void fatal_catch_faults(void)
{
	static const int terminating[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
					   SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU };

	signal(SIGBUS, on_bus_error);
	catch_crash(SIGSEGV);
	catch_crash(SIGABRT);
	for (size_t i = 0; i < ARRAY_SIZE(terminating); i++)
		catch_termination(terminating[i]);
}
