#include "util/record/blocked-call.h"

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/events/system.h"

#include <arpa/inet.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Reading tables of sockets may take one part in so many of the recorder's time. */
#define TABLE_TIME_SHARE 20
#define MOST_WORDS 10

#define ON_FILE(call)                   \
	{                               \
		SYS_##call, #call, true \
	}
#define OTHER(call)                      \
	{                                \
		SYS_##call, #call, false \
	}

static const struct known_call {
	long number;
	const char *name;
	bool takes_descriptor;
} known_calls[] = {
	ON_FILE(read),
	ON_FILE(write),
	ON_FILE(readv),
	ON_FILE(writev),
	ON_FILE(pread64),
	ON_FILE(pwrite64),
	ON_FILE(preadv),
	ON_FILE(pwritev),
	ON_FILE(preadv2),
	ON_FILE(pwritev2),
	ON_FILE(fsync),
	ON_FILE(fdatasync),
	ON_FILE(syncfs),
	ON_FILE(fallocate),
	ON_FILE(ftruncate),
	ON_FILE(flock),
	ON_FILE(fcntl),
	ON_FILE(ioctl),
	ON_FILE(getdents64),
	ON_FILE(sendfile),
	ON_FILE(connect),
	ON_FILE(accept4),
	ON_FILE(recvfrom),
	ON_FILE(recvmsg),
	ON_FILE(recvmmsg),
	ON_FILE(sendto),
	ON_FILE(sendmsg),
	ON_FILE(sendmmsg),
#ifdef SYS_accept
	ON_FILE(accept),
#endif
#ifdef SYS_sync_file_range
	ON_FILE(sync_file_range),
#endif
#ifdef SYS_epoll_wait
	OTHER(epoll_wait),
	OTHER(poll),
	OTHER(select),
	OTHER(pause),
#endif
	OTHER(futex),
	OTHER(epoll_pwait),
	OTHER(ppoll),
	OTHER(pselect6),
	OTHER(nanosleep),
	OTHER(clock_nanosleep),
	OTHER(wait4),
	OTHER(waitid),
	OTHER(openat),
	OTHER(rt_sigsuspend),
	OTHER(rt_sigtimedwait),
};

void socket_names_deinit(struct socket_names *sockets)
{
	table_deinit(&sockets->by_inode);
	arena_deinit(&sockets->arena);
}

/* Cuts a line up at its spaces. Missing words are empty. */
static void split_words(char *line, const char *words[MOST_WORDS])
{
	char *rest = NULL;

	for (size_t i = 0; i < MOST_WORDS; i++)
		words[i] = strtok_r(i ? NULL : line, " ", &rest) ?: "";
}

/* The kernel prints an address as 32-bit words of hexadecimal, then a colon and the port. */
static bool add_address(struct strbuf *out, const char *lead, const char *text)
{
	const size_t digits = strcspn(text, ":");
	const unsigned long port = text[digits] ? strtoul(text + digits + 1, NULL, 16) : 0;
	uint32_t address[4] = { 0 };
	char shown[INET6_ADDRSTRLEN];

	if (!port || (digits != 8 && digits != 32))
		return false;
	for (size_t i = 0; i < digits / 8; i++) {
		char word[9] = "";

		memcpy(word, text + i * 8, 8);
		address[i] = (uint32_t)strtoul(word, NULL, 16);
	}
	inet_ntop(digits == 8 ? AF_INET : AF_INET6, address, shown, sizeof(shown));
	strbuf_addf(out, digits == 8 ? "%s%s:%lu" : "%s[%s]:%lu", lead, shown, port);
	return true;
}

static void read_socket(struct socket_names *sockets, const char *table, char *line)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const bool is_unix = text_equal(table, "unix");
	const char *words[MOST_WORDS];
	uint64_t inode;

	split_words(line, words);
	if (!text_to_u64(words[is_unix ? 6 : 9], 10, &inode) ||
	    table_get(&sockets->by_inode, inode))
		return;
	if (is_unix) {
		strbuf_addf(&name, "Unix socket%s%s", *words[7] ? " " : "", words[7]);
	} else {
		strbuf_add_text(&name, text_starts_with(table, "tcp") ? "TCP" : "UDP");
		if (!add_address(&name, " peer ", words[2]) &&
		    !add_address(&name, " port ", words[1]))
			return;
	}
	table_add(&sockets->by_inode, inode, arena_strdup(&sockets->arena, strbuf_text(&name)));
}

/* NULL if it is of another family, or if the tables may not be read just now. */
static const char *socket_name(struct socket_names *sockets, pid_t pid, uint64_t inode)
{
	static const char *const tables[] = { "unix", "tcp", "tcp6", "udp", "udp6" };
	const uint64_t began = monotonic_now();

	if (table_get(&sockets->by_inode, inode) || began < sockets->rests_until)
		return table_get(&sockets->by_inode, inode);
	for (size_t i = 0; i < ARRAY_SIZE(tables) && !table_get(&sockets->by_inode, inode); i++) {
		AUTO_STRBUF struct strbuf text = { 0 };

		system_text(&text, "/proc/%d/net/%s", pid, tables[i]);

		AUTO_FREE char *lines = strbuf_take(&text);

		for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
			read_socket(sockets, tables[i], line);
	}
	sockets->rests_until = began + (monotonic_now() - began) * TABLE_TIME_SHARE;
	if (!table_get(&sockets->by_inode, inode))
		table_add(&sockets->by_inode, inode, arena_strdup(&sockets->arena, "a socket"));
	return table_get(&sockets->by_inode, inode);
}

static void add_object(struct strbuf *out, struct socket_names *sockets, pid_t tid,
		       unsigned descriptor)
{
	static const char socket_prefix[] = "socket:[";
	AUTO_FREE char *link = xasprintf("/proc/%d/fd/%u", tid, descriptor);
	char path[PATH_MAX] = "";
	const char *name = NULL;

	if (readlink(link, path, sizeof(path) - 1) < 0)
		return;
	if (text_starts_with(path, socket_prefix))
		name = socket_name(sockets, tid, strtoull(path + strlen(socket_prefix), NULL, 10));
	strbuf_add_text(out, name ? name : path);
}

/* The file holds "running", or the call's number, six arguments, the stack pointer and the PC. */
struct blocked_call blocked_call_find(struct socket_names *sockets, pid_t pid, pid_t tid)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct blocked_call call = { 0 };
	const char *words[MOST_WORDS];
	uint64_t number, descriptor, stack_pointer;

	system_text(&text, "/proc/%d/task/%d/syscall", pid, tid);

	AUTO_FREE char *line = strbuf_take(&text);

	split_words(line, words);
	call.is_runnable = text_equal(words[0], "running");
	/* A 32-bit program numbers its calls differently. */
	if (!text_to_u64(words[0], 10, &number) || !text_to_u64(words[1], 0, &descriptor) ||
	    !text_to_u64(words[7], 0, &stack_pointer) || stack_pointer <= UINT32_MAX)
		return call;
	for (size_t i = 0; i < ARRAY_SIZE(known_calls); i++) {
		if ((uint64_t)known_calls[i].number != number)
			continue;
		call.name = known_calls[i].name;
		if (known_calls[i].takes_descriptor)
			add_object(&call.object, sockets, tid, (unsigned)descriptor);
	}
	return call;
}
