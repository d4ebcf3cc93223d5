/* With LIBRARY, a function that has a stack frame but leaves the frame pointer alone. */
void spin(void);

#ifdef LIBRARY
void spin(void)
{
	volatile long room[64] = { 0 };

	for (long i = 0; i < 100000000; i++)
		room[i % 64] += i;
}
#else
static volatile long calls;

static __attribute__((noinline)) void caller(void)
{
	spin();
	calls++;
}

int main(void)
{
	caller();
	return calls != 1;
}
#endif
