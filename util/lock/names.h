/* Names for locks: from debug info, from symbols, or from the code that takes them. */
#pragma once

#include "util/code/data-object.h"
#include "util/lock/sites.h"
#include "util/machine/cacheline.h"

enum name_source {
	NAMED_BY_ADDRESS,
	NAMED_BY_VARIABLE, /* "shards[11].lock" */
	NAMED_BY_SYMBOL,   /* "shards+0x218" */
	NAMED_BY_TYPE,	   /* "struct account.lock", which other locks may share */
	NAMED_BY_CODE,	   /* "Java monitor in Cache.put", which may stand for several locks */
};

struct lock_name {
	enum name_source source;
	const char *text;
	const char *declaration; /* "cache.c:12", or NULL */
	enum wait_kind kind;	 /* as far as the variable's type tells */
};

/* A zeroed one is empty. Names last as long as it does. */
struct lock_namer {
	struct code_cache code;
	struct object_finder finder;
	struct arena arena;
};

void lock_namer_deinit(struct lock_namer *namer);

/* By its variable, its symbol or else its address. It is for a tool's callbacks. */
struct lock_name lock_name_of_place(struct lock_namer *namer, const struct data_place *place,
				    const struct thread *thread);

/* By the type of the object whose member a waiter passed to the lock function, if that is known. */
bool lock_name_of_argument(struct lock_namer *namer, const struct lock_site *site,
			   struct lock_name *name);

/* For a lock whose identity is IDENTITY_CALLER or IDENTITY_PROCESS. */
struct lock_name lock_name_of_code(struct lock_namer *namer, const struct lock_site *site);

/* The kernel's variable that starts at this address, or NULL. */
const struct symbol *kernel_lock_symbol(const struct machine *machine, uint64_t address);
