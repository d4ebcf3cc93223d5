// C++ data for c2c to name. Never run.
#include <array>
#include <atomic>
#include <mutex>

namespace app
{
struct Empty {
};
struct Base : Empty {
	std::atomic<long> references;
};
struct alignas(64) Pool : Base {
	static int instances;
	std::array<long, 4> free_counts;
};
Pool pool;
struct alignas(64) Account {
	std::mutex lock;
	long balance;
} account;
} // namespace app

extern "C" void retain()
{
	app::pool.references = 77;
}

int main()
{
	return static_cast<int>(app::pool.references);
}
