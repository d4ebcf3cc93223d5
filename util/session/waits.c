#include "util/session/waits.h"

void waits_deinit(struct waits *waits)
{
	struct latest_record *latest;
	struct wait *wait;

	table_for_each(wait, &waits->open)
		free(wait);
	table_for_each(latest, &waits->latest_of_tid) {
		strbuf_deinit(&latest->bytes);
		free(latest);
	}
	table_deinit(&waits->open);
	table_deinit(&waits->latest_of_tid);
}

struct latest_record *waits_latest(struct waits *waits, int32_t tid)
{
	struct latest_record *latest = table_get(&waits->latest_of_tid, (uint32_t)tid);

	if (!latest) {
		latest = NEW(struct latest_record);
		table_add(&waits->latest_of_tid, (uint32_t)tid, latest);
	}
	return latest;
}

static bool same_wait(const void *item, const void *wanted)
{
	const struct wait *a = item, *b = wanted;

	return a->tid == b->tid && a->id == b->id && a->fork_count == b->fork_count;
}

static struct wait key_of(struct waits *waits, const struct sample *sample)
{
	return (struct wait){ .tid = sample->at.tid,
			      .id = sample->user_data_id,
			      .fork_count = waits_latest(waits, sample->at.tid)->fork_count };
}

static uint64_t hash_of(const struct wait *wait)
{
	return hash_pair(wait->id, wait->fork_count << 32 | (uint32_t)wait->tid);
}

struct wait *waits_enter(struct waits *waits, const struct sample *sample, bool *is_new)
{
	const struct wait key = key_of(waits, sample);
	struct wait *wait = table_find(&waits->open, hash_of(&key), same_wait, &key);

	*is_new = !wait;
	if (!wait) {
		wait = xmemdup(&key, sizeof(key));
		wait->number = waits->wait_count++;
		table_add(&waits->open, hash_of(wait), wait);
	}
	return wait;
}

struct wait *waits_end(struct waits *waits, const struct record *record)
{
	const struct wait key = key_of(waits, &record->sample);
	struct latest_record *latest = waits_latest(waits, key.tid);
	struct wait *wait = table_find(&waits->open, hash_of(&key), same_wait, &key);

	if (wait)
		table_remove(&waits->open, hash_of(wait), wait);
	latest->id = key.id;
	latest->number = waits->record_count++;
	latest->is_used = wait != NULL;
	latest->bytes.length = 0;
	strbuf_add(&latest->bytes, record->bytes, record->size);
	return wait;
}

void waits_reuse_tid(struct waits *waits, int32_t tid)
{
	struct latest_record *latest = waits_latest(waits, tid);

	latest->fork_count++;
	latest->bytes.length = 0;
}
