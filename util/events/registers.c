#include "util/events/registers.h"

#include "util/base/text.h"

#include <fnmatch.h>
#include <strings.h>
#include <sys/utsname.h>

struct register_set {
	const char *machine; /* a pattern for what uname says */
	const char *names;   /* in the order of the kernel's mask; "-" for one that it refuses */
	uint64_t segments, leaf_caller, vector_length;
};

static const struct register_set sets[] = {
	{ "x86_64", "ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15",
	  .segments = BIT(10) | BIT(11) },
	{ "i?86", "ax bx cx dx si di bp sp ip flags cs ss", .segments = BIT(10) | BIT(11) },
	{ "aarch64*",
	  "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 "
	  "x24 x25 x26 x27 x28 x29 lr sp pc",
	  .leaf_caller = BIT(30), .vector_length = BIT(46) },
	{ "arm*", "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc" },
	{ "*", "-" },
};

/* The masks are the kernel's, whatever this program was built for. */
static const struct register_set *kernel_registers(void)
{
	const struct register_set *set = sets;
	struct utsname host = { 0 };

	uname(&host);
	while (fnmatch(set->machine, host.machine, 0))
		set++;
	return set;
}

static uint64_t mask_of(const char *wanted)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	uint64_t mask = 0, bit = 1;

	for (const char *rest = kernel_registers()->names; text_next_item(&rest, ' ', &word);
	     bit <<= 1) {
		const char *name = strbuf_text(&word);

		if (*name != '-' && (text_equal(wanted, "all") || !strcasecmp(wanted, name)))
			mask |= bit;
	}
	return mask;
}

uint64_t registers_general_mask(void)
{
	return mask_of("all") & ~kernel_registers()->segments;
}

uint64_t registers_leaf_caller_mask(void)
{
	return kernel_registers()->leaf_caller;
}

uint64_t registers_vector_length_mask(void)
{
	return kernel_registers()->vector_length;
}

static struct error *unknown_register(const char *name)
{
	AUTO_STRBUF struct strbuf known = { 0 }, word = { 0 };

	for (const char *rest = kernel_registers()->names; text_next_item(&rest, ' ', &word);) {
		if (*strbuf_text(&word) != '-')
			strbuf_addf(&known, " %s", strbuf_text(&word));
	}
	if (!known.length)
		strbuf_add_text(&known, " none that perfscope knows");
	if (text_equal(name, "?"))
		return error_new(ERR_USAGE, "available registers:%s", strbuf_text(&known));
	return error_new(ERR_USAGE, "'%s' is not a register; this machine has:%s", name,
			 strbuf_text(&known));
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
