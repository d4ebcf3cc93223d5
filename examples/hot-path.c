/* Nearly all the time goes to one look-up, which scans a sorted table from its start. */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
#define CUSTOMERS 20000
#define ORDERS 60000

static unsigned customer_ids[CUSTOMERS];

static NOINLINE unsigned find_customer(unsigned id)
{
	unsigned index = 0;

	while (index < CUSTOMERS && customer_ids[index] < id)
		index++;
	return index;
}

static NOINLINE unsigned checksum(unsigned order)
{
	for (int round = 0; round < 300; round++)
		order = order * 31 + (order >> 7);
	return order;
}

static NOINLINE unsigned process_order(unsigned order)
{
	const unsigned sum = checksum(order);

	return sum + find_customer(sum % (3 * CUSTOMERS));
}

int main(void)
{
	unsigned total = 0;

	for (unsigned index = 0; index < CUSTOMERS; index++)
		customer_ids[index] = 3 * index;
	for (unsigned order = 0; order < ORDERS; order++)
		total += process_order(order);
	printf("%u\n", total);
	return 0;
}
