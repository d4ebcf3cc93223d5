/* Asks a running HotSpot JVM for its JIT map, by the attach protocol that jcmd speaks. */
#pragma once

#include "util/base/error.h"

#include <sys/types.h>

/* Returns once the map is written. A process that has ended meanwhile is no failure. */
MUST_CHECK struct error *jvm_write_map(pid_t pid);
