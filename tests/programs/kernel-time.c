/* Spends a third of a second of CPU time, nearly all of it in the kernel. */
#include <sys/random.h>
#include <time.h>

int main(void)
{
	static char bytes[1 << 20];
	static volatile long total;

	while (clock() < CLOCKS_PER_SEC / 3 && getrandom(bytes, sizeof(bytes), 0) > 0) {
		for (int i = 0; i < 100000; i++)
			total += i;
	}
	return 0;
}
