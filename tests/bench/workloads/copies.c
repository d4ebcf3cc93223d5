/* Calls every copy of index_documents() that was linked in; COPIES lists them as COPY(n). */
#include <stddef.h>

#ifndef COPIES
#define COPIES COPY(0)
#endif

#define ROUNDS 10

#define COPY(n) size_t index_documents_##n(unsigned seed);
COPIES
#undef COPY

int main(void)
{
	for (unsigned round = 0; round < ROUNDS; round++) {
#define COPY(n) index_documents_##n(round);
		COPIES
	}
	return 0;
}
