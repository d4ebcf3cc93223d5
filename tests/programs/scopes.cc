/* Inlined functions that gcc gives no linkage name. Each stores its own number. */
#define INLINE inline __attribute__((always_inline))

volatile int mark;

namespace left
{
static INLINE void store()
{
	mark = 0x7101;
}
} // namespace left

namespace right
{
static INLINE void store()
{
	mark = 0x7102;
}

static INLINE void store(int)
{
	mark = 0x7103;
}
} // namespace right

namespace
{
struct outer {
	struct inner;
};

struct outer::inner {
	void store();
};

INLINE void outer::inner::store()
{
	mark = 0x7104;
}
} // namespace

namespace right
{
template <typename F> static INLINE void apply(F function)
{
	function();
}

__attribute__((noinline)) void run()
{
	auto first = []() __attribute__((always_inline))
	{
		mark = 0x7105;
	};
	auto second = []() __attribute__((always_inline))
	{
		mark = 0x7106;
	};

	apply(first);
	apply(second);
}
} // namespace right

int main()
{
	struct local {
		static INLINE void store()
		{
			mark = 0x7107;
		}
	};

	left::store();
	right::store();
	right::store(0);
	outer::inner().store();
	local::store();
	right::run();
}
