#include "tests/fuzz/target.h"

#include "tests/perfscope-main.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/session/session.h"
#include "util/tracepoint/tracing.h"

#include <sys/mman.h>
#include <unistd.h>

#define INPUT_FD 200
#define INPUT_PATH "/proc/self/fd/200"

/*
 * Stands in for tracing_from_kernel(). A recording without its tracepoint formats would have
 * thousands of the machine's files read, and a finding would depend on the machine.
 */
struct error *no_kernel_formats(const uint64_t *ids, size_t count,
				struct tracing **tracing) __asm__("__wrap_tracing_from_kernel");

struct error *no_kernel_formats(const uint64_t *ids UNUSED, size_t count UNUSED,
				struct tracing **tracing UNUSED)
{
	return error_new(ERR_UNSUPPORTED, "a fuzz target has no running kernel");
}

bool succeeded(struct error *error)
{
	if (!error)
		return true;
	free(error_message(error));
	error_free(error);
	return false;
}

const char *input_as_file(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("input", 0);

	if (!succeeded(file_write(fd, data, size)) || dup2(fd, INPUT_FD) < 0)
		abort();
	return INPUT_PATH;
}

static struct error *check_sample(void *context, const struct sample *sample, struct thread *thread)
{
	(void)context;
	if (!sample->event || !thread)
		abort();
	return NULL;
}
DEFINE_EACH_SAMPLE(check_samples, check_sample)

void read_recording(const char *path)
{
	const struct session_options options = {
		.symbols = { .symfs = ".", .kallsyms = "kallsyms" },
		.jobs = 1,
	};
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	CLEANUP(recording_close_cleanup) struct recording *recording = NULL;

	if (!succeeded(recording_open(path, notes, &recording)))
		return;

	struct session *session = session_create(recording, &options, NULL);

	succeeded(session_run(session, &(struct tool){ .samples = check_samples }));
	session_destroy(session);
}

void run_perfscope(const char *command_line)
{
	AUTO_FREE char *text = xasprintf("perfscope %s", command_line);
	VECTOR(char *) words = { 0 };
	char *rest;

	for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		vector_push(&words, word);
	vector_push(&words, NULL);

	const int status = perfscope_main((int)words.count - 1, words.items);

	if (status < 0 || status > 2)
		abort();
	vector_deinit(&words);
}

void check_symtab(const struct symtab *table)
{
	const size_t most_checked = 100;

	for (size_t i = 0; i < MIN(table->entries.count, most_checked); i++) {
		const uint64_t address = table->entries.items[i].start;

		for (const struct symtab_entry *entry = symtab_first_at(table, address); entry;
		     entry = symtab_next_at(table, entry, address)) {
			if (address - entry->start >= entry->size || strlen(entry->name) > MIB)
				abort();
		}
	}
}
