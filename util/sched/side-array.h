/* Vectors that are indexed by the `index` of tasks or stacks. */
#pragma once

#include "util/base/vector.h"

#ifndef vector_at
/* The address of the item at `index`, after adding zeroed items as far as that. */
#define vector_at(vector, index)                            \
	({                                                  \
		const size_t index_ = (index);              \
		while (UNLIKELY((vector)->count <= index_)) \
			vector_add(vector);                 \
		&(vector)->items[index_];                   \
	})
#endif
