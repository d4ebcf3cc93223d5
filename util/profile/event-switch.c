#include "util/profile/event-switch.h"

#include "util/profile/profile.h"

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

struct gated_tool {
	struct event_switch *gate;
	struct tool tool;
};

static struct error *pass_samples(void *context, const struct thread_sample *samples, size_t count)
{
	const struct gated_tool *gated = context;
	struct thread_sample passed[MAX_SAMPLES_AT_ONCE];
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (event_switch_passes(gated->gate, samples[i].sample->event))
			passed[kept++] = samples[i];
	}
	return kept ? gated->tool.samples(gated->tool.context, passed, kept) : NULL;
}

struct error *event_switch_read_profile(struct event_switch *gate, struct profile *profile)
{
	if (!event_switch_option(gate))
		return profile_read(profile);

	struct gated_tool gated = { gate, profile_tool(profile) };
	struct tool other_records = gated.tool;

	other_records.samples = NULL;
	session_add_tool(profile->session, &other_records);
	return profile_read_through(
		profile, &(const struct tool){ .context = &gated,
					       .samples = pass_samples,
					       .sums_periods = gated.tool.sums_periods,
					       .sums_weights = gated.tool.sums_weights });
}
