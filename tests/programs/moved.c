/* One build calls helper(), and one with -DINLINE=always_inline has it inside host(). */
#ifndef INLINE
#define INLINE noinline
#endif

static volatile unsigned long sink;

static inline __attribute__((INLINE)) void helper(void)
{
	sink = sink * 3 + 1;
}

__attribute__((noinline)) void host(void)
{
	helper();
	sink = sink * 5 + 7;
}

int main(void)
{
	host();
	return 0;
}
