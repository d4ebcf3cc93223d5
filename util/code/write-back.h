/* In `counter++` the load takes the time and the samples, though the thread is there to write. */
#pragma once

#include "util/code/code.h"

/* Whether the access stores, or straight code soon after it stores to the same address. */
bool access_is_written_back(struct code_point access);
