/* Waits in the C library's frameless syscall(), below more stack than a short copy holds. */
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DEPTH 20

static volatile long calls;

static __attribute__((noinline)) void wait_here(void)
{
	static int word;

	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){ 0, 30000000 });
	calls++;
}

static __attribute__((noinline)) void descend(int depth, const char *secret)
{
	char room[400];

	strncpy(room, secret, sizeof(room) - 1);
	if (depth > 1)
		descend(depth - 1, room);
	else
		wait_here();
	calls += room[0];
}

int main(int count, char **arguments)
{
	char secret[] = "the-word-is-swordfish";

	secret[0] = arguments[count - 1][0];
	descend(DEPTH, secret);
	return 0;
}
