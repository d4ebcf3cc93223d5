/* Needs no C library, so that it links for any architecture. It is never run. */
#define NOINLINE __attribute__((noinline))

static volatile int total;

static NOINLINE void leaf(void)
{
	total++;
}

static NOINLINE void middle(void)
{
	volatile char room[200];

	room[total] = 1;
	leaf();
	total += room[0];
}

static NOINLINE void outer(void)
{
	middle();
	total++;
}

int main(void)
{
	outer();
	return total;
}
