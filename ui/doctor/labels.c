#include "ui/doctor/labels.h"

struct label stack_health_label(enum stack_health health)
{
	static const struct label labels[HEALTH_COUNT] = {
		[HEALTH_NO_STACK] = { "no_stack", "have no stack" },
		[HEALTH_NO_USER_STACK] = { "no_user_stack",
					   "had no user stack, as in an exec or exit" },
		[HEALTH_COMPLETE] = { "complete", "complete" },
		[HEALTH_COPY_TOO_SMALL] = { "stack_copy_too_small",
					    "the stack copy was too small" },
		[HEALTH_BINARY_MISSING] = { "binary_missing", "a binary is missing" },
		[HEALTH_NO_RULE] = { "no_unwind_rule", "code has no unwind rule" },
		[HEALTH_NO_FRAME_POINTER] = { "no_frame_pointers",
					      "code seems to lack frame pointers" },
		[HEALTH_USER_PART_LOST] = { "user_part_lost", "the deferred user part never came" },
		[HEALTH_DEPTH_LIMIT] = { "depth_limit", "the depth limit was reached" },
	};

	return labels[health];
}

struct label unnamed_reason_label(enum unnamed_reason reason)
{
	static const struct label labels[UNNAMED_REASON_COUNT] = {
		[UNNAMED_NO_SYMBOL] = { "no_symbol", "no symbol covers the address" },
		[UNNAMED_STRIPPED] = { "stripped", "the symbols were stripped" },
		[UNNAMED_MISSING] = { "missing", "no file was found" },
		[UNNAMED_MISMATCHED] = { "mismatched", "what was found is not the recorded build" },
		[UNNAMED_DAMAGED] = { "damaged", "what was found is damaged" },
		[UNNAMED_RESTRICTED] = { "restricted", "reading is not permitted" },
		[UNNAMED_NO_FILE] = { "no_file", "the code has no file" },
		[UNNAMED_JIT] = { "jit", "no JIT map names this code" },
		[UNNAMED_GUEST] = { "guest", "the code is a virtual machine's" },
		[UNNAMED_UNMAPPED] = { "unmapped", "no recorded mapping holds the address" },
		[UNNAMED_KERNEL_MISSING] = { "missing",
					     "the recorded kernel's symbols were not found" },
		[UNNAMED_KERNEL_MISMATCHED] = { "mismatched",
						"the kernel here is not the recorded one" },
		[UNNAMED_KERNEL_RESTRICTED] = { "restricted", "the kernel hides its addresses" },
	};

	return labels[reason];
}

const char *problem_key(const struct problem *problem)
{
	static const char *const keys[] = {
		[PROBLEM_DAMAGED] = "damaged",
		[PROBLEM_COUNTS_ONLY] = "counts_only",
		[PROBLEM_TOO_FEW_SAMPLES] = "too_few_samples",
		[PROBLEM_LOST_SAMPLES] = "lost_samples",
		[PROBLEM_UNKNOWN_EVENTS] = "unknown_events",
		[PROBLEM_SKIPPED_DATA] = "skipped_data",
		[PROBLEM_THROTTLED] = "throttled",
		[PROBLEM_USER_SPACE_ONLY] = "user_space_only",
		[PROBLEM_UNNAMED_FRAMES] = "unnamed_frames",
		[PROBLEM_SKIPPED_CALLERS] = "skipped_callers",
		[PROBLEM_INTERPRETER] = "interpreted_functions",
	};

	return problem->kind == PROBLEM_CUT_STACKS ? stack_health_label(problem->health).key
						   : keys[problem->kind];
}

const char *origin_language(enum origin origin)
{
	static const char *const languages[ORIGIN_COUNT] = {
		[ORIGIN_JVM] = "Java",	[ORIGIN_NODE] = "JavaScript", [ORIGIN_CPYTHON] = "Python",
		[ORIGIN_PERL] = "Perl", [ORIGIN_RUBY] = "Ruby",	      [ORIGIN_PHP] = "PHP",
		[ORIGIN_LUA] = "Lua",
	};

	return languages[origin];
}

const char *binary_health_name(const struct binary_health *binary)
{
	return binary->dso ? binary->dso->short_name : "[unknown]";
}
