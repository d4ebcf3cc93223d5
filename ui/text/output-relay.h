/* An output that collects text in memory, and offers it to its owner whenever there is enough. */
#pragma once

#include "ui/text/output.h"

#define OUTPUT_RELAYED (-2) /* its `fd` */

struct output_relay {
	struct output output;
	void (*offer)(struct output_relay *relay); /* may leave the text where it is */
};
