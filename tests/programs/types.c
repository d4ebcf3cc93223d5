/* Functions whose last store of an int goes to known data, reached in many ways. Never run. */
#define KEEP __attribute__((noinline))

struct slot {
	long id;
	int count;
	long spare;
};

typedef struct account {
	int id;
	char name[72];
	struct {
		int low, high;
	} limits;
	struct account *next;
	union {
		float real;
		int whole;
	} value;
	struct slot slots[4];
} account_t;

struct tagged {
	union {
		int number;
		char text[8];
	};
};

struct base {
	int kind, size;
};

struct bank {
	long size;
	account_t *first, *second;
};

account_t accounts[8];
int total;

KEEP void opaque(void *pointer)
{
	__asm__ volatile("" : : "r"(pointer) : "memory");
}

KEEP account_t *find_account(struct bank *bank)
{
	opaque(bank);
	return bank->first;
}

void through_typedef(account_t *account)
{
	account->limits.high = 77;
}

void through_chain(struct bank *bank)
{
	bank->first->next->next->id = 77;
}

void through_either(struct bank *bank)
{
	(bank->size ? bank->second : find_account(bank))->id = 77;
}

void through_result(struct bank *bank)
{
	find_account(bank)->limits.low = 77;
}

void through_index(struct slot *slots, long index)
{
	slots[index].count = 77;
}

void through_inner_index(account_t *account, long index)
{
	account->slots[index].count = 77;
}

void through_global_index(long index)
{
	accounts[index].limits.low = 77;
}

void through_union_index(struct tagged *all, long index)
{
	all[index].number = 77;
}

void through_union(account_t *account)
{
	account->value.whole = 77;
}

void to_global(void)
{
	total = 77;
}

void to_local(void)
{
	struct slot local;

	opaque(&local);
	local.count = 77;
	opaque(&local);
}

void past_the_end(struct base *base)
{
	((struct slot *)base)->count = 77;
}

void by_bytes(struct base *base, long distance)
{
	*(int *)((char *)base + distance) = 77;
}

void through_void(void *memory)
{
	((int *)memory)[3] = 77;
}

long sum(const account_t *account)
{
	long result = 0;

	for (; account; account = account->next)
		result += account->id;
	return result;
}

int main(void)
{
	return 0;
}
