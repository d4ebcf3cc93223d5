#pragma once

#include "util/annotate/annotation.h"

/* Where an instruction leads outside its function: by its target, or as the stacks show. */
struct sampled_function *annotation_callee(const struct annotation *annotation,
					   const struct annotated_instruction *instruction);
