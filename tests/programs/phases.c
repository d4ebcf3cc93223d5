/* Prints a line, works in early() until SIGUSR1, and then in late() until it is killed. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define LIFETIME_SECONDS 120

static volatile sig_atomic_t is_late;
static volatile long sink;

static void note_signal(int number)
{
	is_late = number == SIGUSR1;
}

static NOINLINE void early(void)
{
	while (!is_late)
		sink++;
}

static NOINLINE void late(void)
{
	while (is_late)
		sink--;
}

static NOINLINE void work(void)
{
	early();
	late();
	sink = 0;
}

int main(void)
{
	alarm(LIFETIME_SECONDS);
	signal(SIGUSR1, note_signal);
	puts("ready");
	fflush(stdout);
	work();
	return 0;
}
