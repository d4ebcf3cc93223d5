// Keeps a thread waiting for a static rwlock, and then for a mutex on the heap.
#include <fstream>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <unistd.h>

struct account {
	long balance[3];
	std::mutex guard;
};

struct shard {
	long entries;
	std::shared_mutex lock;
} shards[8];

static volatile pid_t waiter;

// Returns once the waiter has slept for a while, however loaded the machine is.
static void outwait()
{
	for (std::string field; field != "S"; usleep(1000)) {
		std::ifstream stat("/proc/self/task/" + std::to_string(waiter) + "/stat");

		stat >> field >> field >> field;
	}
	usleep(30000);
	waiter = 0;
}

__attribute__((noinline)) void deposit(account *to)
{
	waiter = gettid();

	std::lock_guard<std::mutex> held(to->guard);

	to->balance[0]++;
}

__attribute__((noinline)) void look_up()
{
	waiter = gettid();

	std::shared_lock<std::shared_mutex> held(shards[5].lock);
}

__attribute__((noinline)) void audit(account *of)
{
	of->guard.lock();

	std::thread other(deposit, of);

	outwait();
	of->guard.unlock();
	other.join();
}

__attribute__((noinline)) void rehash()
{
	shards[5].lock.lock();

	std::thread other(look_up);

	outwait();
	shards[5].lock.unlock();
	other.join();
}

int main()
{
	static account *opened = new account();

	rehash();
	audit(opened);
}
