#include "util/record/registers.h"

#include "util/base/text.h"

#include <strings.h>

/* In the order of the kernel's mask, with "-" for one that it refuses. */
#if defined(__x86_64__)
#define NAMES "ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15"
#define SEGMENTS (BIT(10) | BIT(11))
#elif defined(__i386__)
#define NAMES "ax bx cx dx si di bp sp ip flags cs ss"
#define SEGMENTS (BIT(10) | BIT(11))
#elif defined(__aarch64__)
#define NAMES                                                                                    \
	"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 " \
	"x24 x25 x26 x27 x28 x29 lr sp pc"
#elif defined(__arm__)
#define NAMES "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc"
#else
#define NAMES "-"
#endif

#ifndef SEGMENTS
#define SEGMENTS UINT64_C(0)
#endif

static uint64_t mask_of(const char *wanted)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	uint64_t mask = 0, bit = 1;

	for (const char *rest = NAMES; text_next_item(&rest, ' ', &word); bit <<= 1) {
		const char *name = strbuf_text(&word);

		if (*name != '-' && (text_equal(wanted, "all") || !strcasecmp(wanted, name)))
			mask |= bit;
	}
	return mask;
}

uint64_t registers_general_mask(void)
{
	return mask_of("all") & ~SEGMENTS;
}

static struct error *unknown_register(const char *name)
{
	AUTO_STRBUF struct strbuf known = { 0 }, word = { 0 };

	for (const char *rest = NAMES; text_next_item(&rest, ' ', &word);) {
		if (*strbuf_text(&word) != '-')
			strbuf_addf(&known, " %s", strbuf_text(&word));
	}
	return error_new(ERR_USAGE, "'%s' is not a register; this machine has:%s", name,
			 known.length ? strbuf_text(&known) : " none that perfscope knows");
}

struct error *parse_registers(void *mask, const char *text)
{
	AUTO_STRBUF struct strbuf word = { 0 };

	while (text_next_item(&text, ',', &word)) {
		const uint64_t bits = mask_of(strbuf_text(&word));

		if (!bits)
			return unknown_register(strbuf_text(&word));
		*(uint64_t *)mask |= bits;
	}
	return NULL;
}
