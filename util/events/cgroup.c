#include "util/events/cgroup.h"

#include "util/base/text.h"

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>

/* Version 2 has the controller unless a version 1 hierarchy has claimed it. */
struct error *cgroup_find_root(struct strbuf *root)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	AUTO_FREE char *found = NULL;

	if (!mounts)
		return error_os("cannot list the mounts");
	for (const struct mntent *mount; (mount = getmntent(mounts));) {
		if (text_equal(mount->mnt_type, "cgroup")
			    ? hasmntopt(mount, "perf_event") != NULL
			    : !found && text_equal(mount->mnt_type, "cgroup2")) {
			free(found);
			found = xstrdup(mount->mnt_dir);
		}
	}
	endmntent(mounts);
	if (!found)
		return error_new(ERR_UNSUPPORTED,
				 "neither cgroup2 nor the perf_event controller is mounted");
	strbuf_add_text(root, found);
	return NULL;
}

static struct error *open_cgroup(struct requests *requests, const char *name,
				 const struct event_cgroup **cgroup)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	TRY(cgroup_find_root(&path));
	if (text_starts_with(name, strbuf_text(&path)))
		strbuf_add_text(&path, name + path.length);
	else
		strbuf_addf(&path, "%s%s", *name == '/' ? "" : "/", name);

	const int fd = open(strbuf_text(&path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return error_os("cannot open the cgroup %s", strbuf_text(&path));
	vector_push(&requests->cgroup_fds, fd);
	*cgroup = arena_copy(&requests->arena,
			     &(struct event_cgroup){ arena_strdup(&requests->arena, name), fd },
			     sizeof(**cgroup));
	return NULL;
}

static const char *name_of(const struct request *request)
{
	return request->cgroup ? request->cgroup->name : "";
}

struct error *requests_set_cgroups(struct requests *requests, const char *names, size_t count)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const bool is_for_all = !strchr(names, ',');
	struct request *list = requests->list.items;
	size_t next = 0;

	if (!names[strspn(names, ",")])
		return error_new(ERR_USAGE, "-G names no cgroup");
	while (text_next_item(&names, ',', &name)) {
		const struct event_cgroup *cgroup = NULL;

		if (name.length && next == count)
			return error_new(ERR_USAGE,
					 "-G names more cgroups than there are events; give each "
					 "its own, as in '-e cycles -e cycles -G one,other'");
		if (name.length)
			TRY(open_cgroup(requests, strbuf_text(&name), &cgroup));
		for (const size_t first = next;
		     next < count && (next == first || is_for_all || list[next].continues_split);)
			list[next++].cgroup = cgroup;
	}
	for (size_t i = 1; i < requests->list.count; i++) {
		if (list[i].is_member && !text_equal(name_of(&list[i]), name_of(&list[i - 1])))
			return error_new(ERR_USAGE, "the events of a group must share one cgroup");
	}
	return NULL;
}

struct error *requests_open_cgroups(struct requests *requests)
{
	const struct cgroup_wish *wish = &requests->cgroup_wish;

	if (!wish->names)
		return NULL;
	return requests_set_cgroups(requests, wish->names, wish->count ?: requests->list.count);
}

bool requests_have_cgroups(const struct requests *requests)
{
	return requests->cgroup_fds.count;
}
