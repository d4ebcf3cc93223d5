/* The program of the stored recordings: it works in itself, the kernel and compiled code (x86-64).
 */
#include <sys/mman.h>
#include <sys/syscall.h>

static volatile long sink;

static long call(long number, long a, long b, long c, long d)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

static void count(void)
{
	for (long i = 0; i < 5000000; i++)
		sink += i;
}

static void ask_kernel(void)
{
	for (int i = 0; i < 100000; i++)
		call(SYS_getppid, 0, 0, 0, 0);
}

static void run_compiled(void)
{
	/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
	static const char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
	char *const code = (char *)0x70000000;

	call(SYS_mmap, (long)code, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
	     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED);
	for (unsigned i = 0; i < sizeof(loop); i++)
		code[i] = loop[i];
	((void (*)(long))code)(20000000);
}

void start(void);

void start(void)
{
	count();
	ask_kernel();
	run_compiled();
	call(SYS_exit, 0, 0, 0, 0);
}
