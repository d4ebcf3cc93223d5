/* The two sides of a change. */
#pragma once

enum side {
	BEFORE,
	AFTER,
	SIDES,
};

static inline enum side other_side(enum side side)
{
	return side == BEFORE ? AFTER : BEFORE;
}
