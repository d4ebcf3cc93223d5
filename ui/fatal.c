#include "ui/fatal.h"

#include "util/base/alloc.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OUT_OF_MEMORY "perfscope: out of memory\n"

/* Below this, an address is a null pointer plus an offset. */
#define NULL_REACH MIB

/* The signal handlers' state. */
static void (*volatile cleanup)(void);

void out_of_memory(void)
{
	fputs(OUT_OF_MEMORY, stderr);
	/* Not _exit(): exit handlers restore the terminal and remove half-written files. */
	exit(EXIT_FAILURE);
}

static _Noreturn void end_in_handler(const char *message)
{
	if (cleanup)
		cleanup();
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
	if (cleanup)
		cleanup();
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

void fatal_catch_faults(void)
{
	signal(SIGBUS, on_bus_error);
	catch_crash(SIGSEGV);
	catch_crash(SIGABRT);
}

void fatal_set_cleanup(void (*function)(void))
{
	cleanup = function;
}
