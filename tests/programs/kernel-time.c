/* Spends a third of a second of CPU time, nearly all of it in the kernel. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	static char bytes[1 << 20];
	static volatile long total;

	/* A newer C library's getrandom() would stay in user space. */
	while (clock() < CLOCKS_PER_SEC / 3 &&
	       syscall(SYS_getrandom, bytes, sizeof(bytes), 0) > 0) {
		for (int i = 0; i < 100000; i++)
			total += i;
	}
	return 0;
}
