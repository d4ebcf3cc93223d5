/* Calls whose return address is the start of the next symbol. */
#ifdef __aarch64__
#define CALL "bl main\n"
#else
#define CALL "call main\n"
#endif

__asm__(".text\n"
	".type gives_up, %function\n"
	"gives_up: " CALL ".size gives_up, . - gives_up\n"
	"entry: " CALL "entry_continued: nop\n");

int main(void)
{
	return 0;
}
