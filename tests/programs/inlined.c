/* Spends its time in a function that is inlined into another. */
#include <time.h>

static volatile unsigned long counter;

__attribute__((always_inline)) static inline void inner(void)
{
	for (int i = 0; i < 1000000; i++)
		counter++;
}

__attribute__((noinline)) static void outer(void)
{
	inner();
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 20)
		outer();
	return 0;
}
