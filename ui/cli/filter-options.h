/* The options that choose samples. */
#pragma once

#include "util/base/options.h"
#include "util/profile/event-switch.h"
#include "util/profile/filter.h"

/* For a struct filter_options: -c, -d, -S, --pid, --tid, -C, --time and -U. */
extern const struct option_spec filter_option_table[];

/* For event_switch_options. */
extern const struct option_spec event_switch_option_table[];
