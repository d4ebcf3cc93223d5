#include "util/base/leftovers.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

struct slot {
	_Atomic(char *) path; /* NULL if it is free; whoever takes the path out owns it */
	struct slot *next;
};

/* The signal handlers' state. Slots are reused, and never freed. */
static _Atomic(struct slot *) slots;

/* NOLINTNEXTLINE(readability-non-const-parameter): `to` is stored */
static bool exchange_in_any_slot(char *from, char *to)
{
	for (struct slot *slot = slots; slot; slot = slot->next) {
		char *expected = from;

		if (atomic_compare_exchange_strong(&slot->path, &expected, to))
			return true;
	}
	return false;
}

char *leftover_add(char *path)
{
	while (!exchange_in_any_slot(NULL, path)) {
		struct slot *slot = NEW(struct slot);

		while (!atomic_compare_exchange_weak(&slots, &slot->next, slot))
			continue;
	}
	return path;
}

void leftover_forget(char **path)
{
	if (*path && exchange_in_any_slot(*path, NULL))
		free(*path);
	*path = NULL;
}

/* Not nftw(), which allocates. Links are not followed. */
static void remove_tree(int parent, const char *name)
{
	if (!unlinkat(parent, name, 0))
		return;

	const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[2 * sizeof(struct dirent64)];

	if (folder < 0)
		return;
	for (ssize_t size; (size = getdents64(folder, entries, sizeof(entries))) > 0;) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const void *)(entries + at);

			if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
				remove_tree(folder, entry->d_name);
			at += entry->d_reclen;
		}
	}
	close(folder);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void leftover_remove(char **path)
{
	if (*path)
		remove_tree(AT_FDCWD, *path);
	leftover_forget(path);
}

void leftovers_remove_all(void)
{
	for (struct slot *slot = slots; slot; slot = slot->next) {
		const char *path = atomic_exchange(&slot->path, NULL);

		if (path)
			remove_tree(AT_FDCWD, path);
	}
}

struct error *leftover_make_folder(char **folder)
{
	*folder = leftover_add(xasprintf("%s/perfscope-XXXXXX", file_temporary_folder()));
	if (mkdtemp(*folder))
		return NULL;

	struct error *error = error_os("cannot make a temporary folder in %s (set TMPDIR)",
				       file_temporary_folder());

	leftover_forget(folder);
	return error;
}
