/* The builtins. The dispatcher parses a command's options, answers --help and prints its error. */
#pragma once

#include "util/base/command.h"

#define BUILTIN(name) extern const struct command name##_command;
#include "builtins.inc"
#undef BUILTIN
