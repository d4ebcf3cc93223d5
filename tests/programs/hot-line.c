/* One hot line in a function that is inlined. It prints an address on that line, and its maps. */
#include <stdio.h>

static volatile unsigned long sink;

static __attribute__((noinline)) void *return_address(void)
{
	sink++;
	return __builtin_return_address(0);
}

static inline __attribute__((always_inline)) void *mix(void)
{
	return return_address(); /* the hot line */
}

static __attribute__((noinline)) void *outer(void)
{
	void *address = mix(); /* the call of mix */

	sink++;
	return address;
}

int main(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");

	printf("%p\n", (void *)((char *)outer() - 1));
	for (int character; maps && (character = getc(maps)) != EOF;)
		putchar(character);
	return 0;
}
