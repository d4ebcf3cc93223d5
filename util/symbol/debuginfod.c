#include "util/symbol/debuginfod.h"

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>

#define DEFAULT_SILENT_SECONDS 10
#define DEFAULT_TOTAL_SECONDS 600

#define LOOK_UP(name) ((__typeof__(debuginfod_##name) *)dlsym(RTLD_DEFAULT, "debuginfod_" #name))

/* A source file if `source` is set, and else the file of that kind. */
struct download_request {
	enum download kind;
	const struct build_id *id;
	const char *name, *source;
};

struct transfer {
	const struct progress *progress;
	const char *title;
	uint64_t silent_limit, total_limit; /* seconds */
	uint64_t started, last_heard;
	long received;
	bool timed_out, stopped;
};

void debuginfod_init(struct debuginfod *servers, struct notes *notes,
		     const struct progress *progress)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);

	*servers = (struct debuginfod){ .is_enabled = urls && urls[strspn(urls, " ")],
					.notes = notes,
					.progress = progress,
					.main_thread = pthread_self() };
	pthread_mutex_init(&servers->lock, NULL);
}

void debuginfod_deinit(struct debuginfod *servers)
{
	if (servers->client)
		LOOK_UP(end)(servers->client);
	pthread_mutex_destroy(&servers->lock);
}

/* As in libdebuginfod, 0 is no limit. */
static uint64_t seconds_from(const char *variable, uint64_t unset)
{
	const char *text = getenv(variable);
	uint64_t seconds;

	if (!text || !text_to_u64(text, 10, &seconds))
		return unset;
	return seconds ?: UINT64_MAX;
}

static int follow_transfer(debuginfod_client *client, long received, long total)
{
	struct transfer *transfer = LOOK_UP(get_user_data)(client);
	const uint64_t time = monotonic_now();

	/* Until a server answers, `received` counts the calls of this function instead of bytes. */
	if (LOOK_UP(get_url)(client) && received != transfer->received) {
		transfer->received = received;
		transfer->last_heard = time;
	}

	struct error *stop = progress_update(transfer->progress, transfer->title,
					     (uint64_t)transfer->received, (uint64_t)MAX(total, 0));

	transfer->stopped |= stop != NULL;
	error_free(stop);
	transfer->timed_out |= (time - transfer->last_heard) / NS_PER_S >= transfer->silent_limit ||
			       (time - transfer->started) / NS_PER_S >= transfer->total_limit;
	return transfer->timed_out || transfer->stopped;
}

static struct error *connect_client(struct debuginfod *servers)
{
	if (servers->client)
		return NULL;
	/* It is loaded only when wanted, since its thirty libraries would slow every start. */
	if (!dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_GLOBAL))
		return error_new(ERR_UNSUPPORTED, "%s (install libdebuginfod1)", dlerror());
	servers->client = allocated(LOOK_UP(begin)());
	LOOK_UP(set_progressfn)(servers->client, follow_transfer);
	return NULL;
}

static int find(debuginfod_client *client, const struct download_request *request, char **path)
{
	const struct build_id *id = request->id;

	if (request->source)
		return LOOK_UP(find_source)(client, id->bytes, id->size, request->source, path);
	return (request->kind == DOWNLOAD_BINARY
			? LOOK_UP(find_executable)
			: LOOK_UP(find_debuginfo))(client, id->bytes, id->size, path);
}

/* Returns the earlier value, for restore_variable(). */
static char *set_variable(const char *name, uint64_t value)
{
	const char *given = getenv(name);
	char *earlier = given ? xstrdup(given) : NULL;
	AUTO_FREE char *text = xasprintf("%" PRIu64, MIN(value, INT32_MAX));

	setenv(name, text, true);
	return earlier;
}

static void restore_variable(const char *name, char *earlier)
{
	if (earlier)
		setenv(name, earlier, true);
	else
		unsetenv(name);
	free(earlier);
}

static int find_once(debuginfod_client *client, const struct download_request *request,
		     uint64_t seconds, char **path)
{
	char *timeout = set_variable(DEBUGINFOD_TIMEOUT_ENV_VAR, seconds);
	char *retries = set_variable(DEBUGINFOD_RETRY_LIMIT_ENV_VAR, 0);
	const int result = find(client, request, path);

	restore_variable(DEBUGINFOD_RETRY_LIMIT_ENV_VAR, retries);
	restore_variable(DEBUGINFOD_TIMEOUT_ENV_VAR, timeout);
	return result;
}

/*
 * Only libdebuginfod's own timeout ends the wait for a silent server, since newer versions report
 * no progress before an answer. But it also ends a steady download of under 100 KiB a second. That
 * gets another try, in which follow_transfer() keeps the time.
 */
static int find_patiently(debuginfod_client *client, const struct download_request *request,
			  const struct transfer *transfer, char **path)
{
	const int result = find_once(client, request, transfer->silent_limit, path);

	if (result >= 0 || result == -ENOENT || result == -EFBIG || transfer->timed_out ||
	    transfer->stopped || (result == -ETIME && !transfer->received))
		return result;
	return find_once(client, request, transfer->total_limit, path);
}

static struct error *download(struct debuginfod *servers, const struct download_request *request,
			      char **path)
{
	const char *name = request->name;

	TRY(connect_client(servers));

	const bool may_show = pthread_equal(pthread_self(), servers->main_thread);
	struct transfer transfer = {
		.progress = may_show ? servers->progress : NULL,
		.title = request->source		    ? "Downloading a source file"
			 : request->kind == DOWNLOAD_BINARY ? "Downloading a binary"
							    : "Downloading debug info",
		.silent_limit = seconds_from(DEBUGINFOD_TIMEOUT_ENV_VAR, DEFAULT_SILENT_SECONDS),
		.total_limit = seconds_from(DEBUGINFOD_MAXTIME_ENV_VAR, DEFAULT_TOTAL_SECONDS),
		.started = monotonic_now(),
		.last_heard = monotonic_now(),
	};

	LOOK_UP(set_user_data)(servers->client, &transfer);

	AUTO_CLOSE int result = find_patiently(servers->client, request, &transfer, path);

	progress_finish(transfer.progress);
	if (result >= 0)
		return NULL;
	*path = NULL;
	if (transfer.timed_out || result == -ETIME)
		return error_new(ERR_OS, "timed out on %s (see DEBUGINFOD_TIMEOUT)", name);
	if (transfer.stopped)
		return error_new(ERR_STOPPED, "interrupted");
	errno = -result;
	return errno == ENOENT || errno == EFBIG ? NULL : error_os("cannot fetch %s", name);
}

static char *fetch(struct debuginfod *servers, const struct download_request *request)
{
	char *path = NULL;

	if (!servers->is_enabled || !request->id->size)
		return NULL;
	pthread_mutex_lock(&servers->lock);
	if (!servers->has_given_up) {
		struct error *error = download(servers, request, &path);

		servers->has_given_up = error;
		notes_add_error(servers->notes, error_wrap(error, "giving up on debuginfod"));
	}
	pthread_mutex_unlock(&servers->lock);
	return path;
}

char *debuginfod_fetch(struct debuginfod *servers, enum download kind, const struct build_id *id,
		       const char *name)
{
	return fetch(servers, &(struct download_request){ kind, id, name });
}

char *debuginfod_fetch_source(struct debuginfod *servers, const struct build_id *id,
			      const char *path)
{
	return fetch(servers, &(struct download_request){ .id = id, .name = path, .source = path });
}
