/* The options that say when a recorder samples, and when it changes files. */
#pragma once

#include "util/base/options.h"

/* For a struct record_options. */
extern const struct option_spec flight_option_table[];
