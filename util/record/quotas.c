#include "util/record/quotas.h"

#include "util/base/text.h"
#include "util/events/system.h"

/* Each costs a read in every round. */
#define MOST_QUOTAS 256

/* A quota of a thread's cgroup or of one of its ancestors. */
struct quota {
	const char *member; /* the thread's cgroup */
	const char *folder;
	struct task_note note; /* its `throttled` and `time` are as last read */
};

void quotas_deinit(struct quotas *quotas)
{
	vector_deinit(&quotas->list);
	arena_deinit(&quotas->arena);
}

/* Lines are "id:controllers:path". Version 2's has no controllers, and yields to version 1's. */
static bool find_cgroup(struct strbuf *path, bool *is_version_1, pid_t pid, pid_t tid)
{
	AUTO_STRBUF struct strbuf text = { 0 }, line = { 0 };

	system_text(&text, "/proc/%d/task/%d/cgroup", pid, tid);
	for (const char *rest = strbuf_text(&text);
	     !*is_version_1 && text_next_item(&rest, '\n', &line);) {
		const char *first = strchr(strbuf_text(&line), ':');
		const char *second = first ? strchr(first + 1, ':') : NULL;

		if (!second)
			continue;

		AUTO_FREE char *names = xasprintf(",%.*s,", (int)(second - first - 1), first + 1);

		*is_version_1 = strstr(names, ",cpu,");
		if (*is_version_1 || second == first + 1) {
			path->length = 0;
			strbuf_add_text(path, second + 1);
		}
	}
	return path->length;
}

static bool read_limit(struct task_note *note, const char *folder, bool is_version_1)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	int64_t quota, period;

	if (is_version_1) {
		quota = system_number(0, "%s/cpu.cfs_quota_us", folder);
		period = system_number(0, "%s/cpu.cfs_period_us", folder);
	} else {
		char *end;

		system_text(&text, "%s/cpu.max", folder);
		quota = strtoll(strbuf_text(&text), &end, 10);
		period = strtoll(end, NULL, 10);
	}
	note->quota = (uint64_t)quota * NS_PER_US;
	note->period = (uint64_t)period * NS_PER_US;
	return quota > 0 && period > 0;
}

/* 0 if the cgroup is gone. */
static uint64_t read_throttled(const char *folder)
{
	static const struct {
		const char *key;
		uint64_t unit;
	} forms[] = { { "\nthrottled_time ", 1 }, { "\nthrottled_usec ", NS_PER_US } };
	AUTO_STRBUF struct strbuf text = { 0 };

	system_text(&text, "%s/cpu.stat", folder);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		const char *line = strstr(strbuf_text(&text), forms[i].key);

		if (line)
			return strtoull(line + strlen(forms[i].key), NULL, 10) * forms[i].unit;
	}
	return 0;
}

uint32_t quotas_follow(struct quotas *quotas, pid_t pid, pid_t tid, uint64_t now)
{
	AUTO_STRBUF struct strbuf member = { 0 };
	const size_t known = quotas->list.count;
	bool is_version_1 = false;

	if (!find_cgroup(&member, &is_version_1, pid, tid))
		return 0;
	vector_for_each(quota, &quotas->list) {
		if (text_equal(quota->member, strbuf_text(&member)))
			return quota->note.cgroup;
	}

	/* In a container, the root of the hierarchy can have a quota too. */
	AUTO_FREE char *path = xasprintf("%s", member.length > 1 ? strbuf_text(&member) : "");

	for (char *slash = path; slash && quotas->list.count < MOST_QUOTAS;) {
		AUTO_FREE char *folder = xasprintf("%s/fs/cgroup%s%s", sysfs_root(),
						   is_version_1 ? "/cpu" : "", path);
		struct task_note note = { TASK_NOTE_THROTTLE, .cgroup = quotas->cgroup_count + 1,
					  .time = now };

		if (read_limit(&note, folder, is_version_1)) {
			note.name = arena_strdup(&quotas->arena, *path ? path : "/");
			note.throttled = read_throttled(folder);
			vector_push(
				&quotas->list,
				(struct quota){ arena_strdup(&quotas->arena, strbuf_text(&member)),
						arena_strdup(&quotas->arena, folder), note });
		}
		slash = strrchr(path, '/');
		if (slash)
			*slash = '\0';
	}
	return quotas->list.count > known ? ++quotas->cgroup_count : 0;
}

void quotas_poll(struct quotas *quotas, uint64_t now, struct strbuf *records)
{
	vector_for_each(quota, &quotas->list) {
		const uint64_t throttled = read_throttled(quota->folder);
		struct task_note note = quota->note;

		quota->note.time = now;
		quota->note.throttled = throttled;
		if (throttled <= note.throttled)
			continue;
		note.since = note.time;
		note.time = now;
		note.throttled = throttled - note.throttled;
		task_note_pack(records, &note);
	}
}
