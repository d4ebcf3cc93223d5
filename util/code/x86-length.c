#include "util/code/x86-length.h"

#include "util/base/cursor.h"

#define LONGEST_INSTRUCTION 15
#define LEGACY_PREFIXES "\xf0\xf2\xf3\x2e\x36\x3e\x26\x64\x65\x66\x67"
#define IMMEDIATES_IN_0F "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"

enum {
	ESCAPE = 0x0f,
	EVEX = 0x62,
	VEX_3 = 0xc4,
	VEX_2 = 0xc5,
	VZERO = 0x77, /* the one vector opcode without a ModRM byte */
};

/* The opcode tables, by their numbers in VEX. */
enum {
	MAP_NONE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
	MAP_APX, /* its immediates vary as the legacy opcodes' do */
};

static uint8_t peek(struct cursor in)
{
	return cursor_u8(&in);
}

static unsigned read_map(struct cursor *in, uint8_t first, bool is_64_bit, bool *is_vector)
{
	if (first == ESCAPE) {
		if (peek(*in) != 0x38 && peek(*in) != 0x3a)
			return MAP_0F;
		return cursor_u8(in) == 0x38 ? MAP_0F38 : MAP_0F3A;
	}
	/* In 32-bit code the same bytes are also les, lds and bound, which take memory. */
	if ((first != EVEX && first != VEX_2 && first != VEX_3) || (!is_64_bit && peek(*in) < 0xc0))
		return MAP_NONE;

	const uint8_t second = cursor_u8(in);

	*is_vector = true;
	if (first == VEX_2)
		return MAP_0F;
	cursor_take(in, first == EVEX ? 2 : 1);
	return second & (first == EVEX ? 0x07 : 0x1f);
}

/* Steps over ModRM, SIB and the displacement. True if the operand is in memory. */
static bool skip_operand(struct cursor *in)
{
	const uint8_t modrm = cursor_u8(in), mode = modrm >> 6;

	if (mode == 3)
		return false;

	const uint8_t base = ((modrm & 7) == 4 ? cursor_u8(in) : modrm) & 7;

	if (mode == 1)
		cursor_take(in, 1);
	else if (mode == 2 || base == 5)
		cursor_take(in, 4);
	return true;
}

struct x86_shape x86_measure(const uint8_t *bytes, size_t size, bool is_64_bit)
{
	struct cursor in = cursor_over(bytes, MIN(size, LONGEST_INSTRUCTION), false);
	struct x86_shape shape = { 0 };
	uint8_t first;

	do
		first = cursor_u8(&in);
	while (first && strchr(LEGACY_PREFIXES, first));
	if (is_64_bit && first >> 4 == 4) /* REX */
		first = cursor_u8(&in);

	const unsigned map = read_map(&in, first, is_64_bit, &shape.is_vector);
	const uint8_t opcode = cursor_u8(&in);

	if (map != MAP_0F || opcode != VZERO)
		shape.has_memory_operand = skip_operand(&in);
	if (map == MAP_0F3A || (map == MAP_0F && opcode && strchr(IMMEDIATES_IN_0F, opcode)))
		cursor_take(&in, 1);
	if (map == MAP_NONE || map == MAP_APX || in.overrun)
		return (struct x86_shape){ 1 };
	shape.length = (uint8_t)(in.at - bytes);
	return shape;
}
