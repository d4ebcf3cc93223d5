#include "util/session/losses.h"

static void note_damage(const struct session *session)
{
	const struct damages *damages = &session->recording->damages;
	AUTO_FREE char *kept =
		xasprintf("; %" PRIu64 " samples kept", session_stats_samples(&session->stats));
	const char *name = session->recording->name;

	for (size_t i = 0; i < damages_listed(damages); i++) {
		AUTO_FREE char *what = damage_describe(&damages->first[i]);

		notes_add(session->notes, NOTE_INCOMPLETE, "%s: %s%s", name, what,
			  session->state == STREAM_ENDED ? kept : "");
	}
	if (damages->count > DAMAGES_LISTED)
		notes_add(session->notes, NOTE_INCOMPLETE,
			  "%s: damaged in %" PRIu64 " places in all (%" PRIu64 " bytes skipped)",
			  name, damages->count, damages->bytes_skipped);
}

uint64_t losses_count(const struct session *session)
{
	return lost_counts_total(&session->stats.lost);
}

const char *losses_counting_recorder(const struct session *session)
{
	const uint64_t *records = session->stats.records;

	if (records[PERF_RECORD_SAMPLE])
		return NULL;
	if (records[RECORD_SCHEDSTAT_CPU])
		return "perf sched stats";
	/* Until the records are read, only a file's header tells. */
	if (records[RECORD_STAT_CONFIG] ||
	    (session->state != STREAM_ENDED && !session->recording->is_pipe &&
	     features_has(&session->recording->features, FEATURE_STAT)))
		return "perf stat";
	return NULL;
}

void losses_note_counts(const struct session *session)
{
	const char *recorder = losses_counting_recorder(session);

	if (recorder)
		notes_add(
			session->notes, NOTE_INCOMPLETE,
			"%s holds counts from '%s record', and no samples; '%s report' shows them",
			session->recording->name, recorder,
			session->stats.records[RECORD_SCHEDSTAT_CPU] ? recorder : "perfscope stat");
}

void losses_add_notes(const struct session *session)
{
	const struct session_stats *stats = &session->stats;
	const struct recording *recording = session->recording;
	const char *lost_records =
		recording->has_spe_trace
			? "records were lost while recording; record with a larger -m or -c"
			: "records were lost while recording; record with a larger -m or a lower -F";
	const struct {
		uint64_t count;
		enum note_level level;
		const char *what;
	} kinds[] = {
		{ losses_count(session), NOTE_INCOMPLETE,
		  stats->lost.records ? lost_records : "samples were lost while recording" },
		{ stats->unknown_id_samples, NOTE_INCOMPLETE,
		  "samples name an event that the recording does not describe, and were dropped" },
		{ stats->records[RECORD_UNKNOWN], NOTE_INCOMPLETE,
		  "records of unknown types were skipped" },
		{ stats->aux_bytes, NOTE_INCOMPLETE,
		  recording->has_spe_trace
			  ? "bytes of Arm SPE trace were not decoded"
			  : "bytes of AUX trace data were skipped: of hardware traces, perfscope decodes only Arm SPE" },
		{ stats->user_data.unmatched_samples, NOTE_INCOMPLETE,
		  "samples never got their deferred user stack; see 'perfscope report --stats=ud'" },
		{ stats->late_records, NOTE_WARNING,
		  "records came too late to be put in time order" },
		{ stats->lost.filtered, NOTE_VERBOSE,
		  "samples were dropped by the recorder's filter" },
		{ recording->features.unknown_count, NOTE_VERBOSE,
		  "unknown features were skipped" },
		{ recording->events.with_unknown_fields, NOTE_VERBOSE,
		  "events have attribute fields newer than perfscope, which were skipped" },
	};

	note_damage(session);
	if (session->state == STREAM_ENDED)
		losses_note_counts(session);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].count)
			notes_add(session->notes, kinds[i].level, "%s: %" PRIu64 " %s",
				  recording->name, kinds[i].count, kinds[i].what);
	}
}
