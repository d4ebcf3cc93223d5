/* Functions with aliases, inlined calls, a gap and calls to a library. It is never run. */
#include <stdio.h>
#include <stdlib.h>

volatile int sink;

static inline __attribute__((always_inline)) void innermost(int value)
{
	sink = value * 3;
}

static inline __attribute__((always_inline)) void middle(int value)
{
	innermost(value + 1);
	sink = value;
}

static __attribute__((noinline)) void hidden(int value)
{
	middle(value);
}

void public_name(void);

static __attribute__((noinline, used)) void a_long_private_name(void)
{
	sink = 7;
}
void public_name(void) __attribute__((weak, alias("a_long_private_name")));
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): as a C library would name it */
void __internal_name(void) __attribute__((alias("a_long_private_name")));

__asm__(".text\n"
	".balign 16\n"
	".type sized, %function\n"
	"sized: .fill 8\n"
	"label_inside: .fill 8\n"
	".size sized, 16\n"
	".fill 16\n"
	"unsized: .fill 16\n"
	"after_unsized: .fill 16\n");

int main(int argc, char **argv)
{
	hidden(argc);
	public_name();
	puts(getenv(argv[0]));
	return rand();
}
