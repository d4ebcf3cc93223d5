/* A loop with an inlined call, a real call and a global. Tests find lines by their comments. */
#include <stdio.h>

int prices[64];

static inline __attribute__((always_inline)) int price(int item)
{
	return prices[item & 63] * 3; /* inlined */
}

__attribute__((noinline)) int tax(int sum)
{
	return sum / 7;
}

__attribute__((noinline)) int total(int count)
{
	int sum = 0;

	for (int item = 0; item < count; item++) {
		sum += price(item); /* inlining */

		/* no code */
		sum ^= tax(sum); /* calling */
	}
	puts("done");
	return sum;
}

int main(int argc, char **argv)
{
	return total(argc) + !argv;
}
