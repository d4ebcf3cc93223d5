#include "util/inject/stripped-copy.h"

#include "util/base/leftovers.h"
#include "util/symbol/paths.h"

#include <sys/stat.h>

struct error *stripped_copy_begin(struct stripped_copy *copy, struct session *session)
{
	AUTO_FREE char *original = path_trim(session->recording->path);

	TRY(leftover_make_folder(&copy->folder));
	copy->path = path_join(copy->folder, path_base(original));
	copy->conversion.session = session;
	copy->step = chain_conversion_step(&copy->conversion);
	return rewriter_init(&copy->rewriter, session, copy->path, &copy->step, 1);
}

struct error *stripped_copy_finish(struct stripped_copy *copy)
{
	struct session *session = copy->rewriter.session;
	struct stat original;

	TRY(rewriter_finish(&copy->rewriter));
	if (fstat(session->recording->sources.items->fd, &original) ||
	    chmod(copy->path, (original.st_mode & DEFFILEMODE) | S_IRUSR))
		return error_os("%s", copy->path);
	return recording_open(copy->path, session->notes, &copy->recording);
}

void stripped_copy_deinit(struct stripped_copy *copy)
{
	recording_close_cleanup(&copy->recording);
	if (copy->path)
		rewriter_deinit(&copy->rewriter);
	chain_conversion_deinit(&copy->conversion);
	free(copy->path);
	leftover_remove(&copy->folder);
}
