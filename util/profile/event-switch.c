#include "util/profile/event-switch.h"

static struct error *find_event(const struct recording *recording, const char *name,
				const struct event **event)
{
	*event = name ? events_with_name(&recording->events, name) : NULL;
	if (name && !*event)
		return error_new(ERR_UNSUPPORTED,
				 "%s: it has no event '%s' (evlist shows those it has)",
				 recording->name, name);
	return NULL;
}

struct error *event_switch_init(struct event_switch *gate,
				const struct event_switch_options *options,
				const struct recording *recording)
{
	*gate = (struct event_switch){ .shows_switches = options->shows_switches,
				       .is_off = options->on };
	TRY(find_event(recording, options->on, &gate->on));
	return find_event(recording, options->off, &gate->off);
}
