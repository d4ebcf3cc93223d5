/* Packs records in four stages. With -DSTRICT, sealing a record checks it a second time. */
#include <stdint.h>

#define STAGE(name, steps, constant)                               \
	static __attribute__((noinline)) uint64_t name(uint64_t x) \
	{                                                          \
		for (int i = 0; i < (steps); i++)                  \
			x = (x ^ x >> 31) * (constant);            \
		return x;                                          \
	}

STAGE(read_record, 400000, 0x2545f4914f6cdd1d)
STAGE(compress, 300000, 0x5851f42d4c957f2d)
STAGE(write_record, 200000, 0x27bb2ee687b0b0fd)
STAGE(check, 70000, 0x369dea0f31a53f85)

static __attribute__((noinline)) uint64_t seal(uint64_t x)
{
#ifdef STRICT
	x = check(x);
#endif
	return x + 1;
}

int main(void)
{
	uint64_t x = 1;

	for (int i = 0; i < 200; i++)
		x = write_record(seal(compress(check(read_record(x)))));
	return x == 0;
}
