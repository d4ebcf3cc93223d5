/* Data of many shapes, and functions that each write one member through a pointer. Never run. */
#define LINE __attribute__((aligned(64)))

struct queue {
	long head;
	struct {
		int put, taken;
	} counts;
};

struct slot {
	long id, count;
};

struct LINE {
	char flag;
	struct slot slots[2];
	union {
		int as_number;
		char as_bytes[4];
	};
} nested = { 1 };
int grid[2][4] LINE;
char gap[1 << 16];
struct queue far_queue LINE;
struct queue *current;

struct holder {
	long size;
	struct queue *queue;
};

long *function_static(void)
{
	static long calls[8] LINE;

	return calls;
}

void through_argument(struct queue *queue)
{
	queue->counts.taken = 77;
}

void through_global(void)
{
	current->counts.taken = 77;
}

void through_member(const struct holder *holder)
{
	holder->queue->counts.taken = 77;
}

void through_void(void *memory)
{
	*(int *)((char *)memory + 12) = 77;
}

void through_index(struct slot *slots, long index)
{
	slots[index].count = 77;
}

int main(void)
{
	struct queue local;

	local.counts.taken = 77;
	__asm__ volatile("" : : "r"(&local) : "memory");
	return 0;
}
