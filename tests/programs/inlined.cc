// Deep inlining, a namespace, and a lambda whose code is described inside another function.
#include <algorithm>

namespace sorting
{
__attribute__((noinline)) int median(int *values, int count)
{
	auto weight = [](int value) __attribute__((noinline))
	{
		return std::max(value % 7, std::min(value, 3));
	};

	std::sort(values, values + count, [&](int a, int b) { return weight(a) < weight(b); });
	return values[count / 2];
}
} // namespace sorting

int main(int argc, char **)
{
	int values[] = { 5, argc, 9, 2, 7 };

	return sorting::median(values, argc);
}
