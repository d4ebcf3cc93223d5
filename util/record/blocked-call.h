/* The system call in which a running system's thread sleeps, and its file or peer. */
#pragma once

#include "util/base/arena.h"
#include "util/base/strbuf.h"
#include "util/base/table.h"

#include <sys/types.h>

/* A zeroed one is empty. */
struct socket_names {
	struct table by_inode;
	struct arena arena;
	uint64_t rests_until; /* the kernel's tables of sockets are slow to read */
};

void socket_names_deinit(struct socket_names *sockets);

struct blocked_call {
	bool is_runnable;
	const char *name;     /* NULL if it is in none, or in one that is not known here */
	struct strbuf object; /* empty unless the call is on one descriptor */
};

/* The caller frees the result's `object`. */
struct blocked_call blocked_call_find(struct socket_names *sockets, pid_t pid, pid_t tid);
