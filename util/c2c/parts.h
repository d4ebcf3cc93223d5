/* A line cut into the pieces of data that were accessed, and who accessed each from where. */
#pragma once

#include "util/c2c/names.h"

/* In an estimate, only the samples that overlap another thread's count. */
struct usage {
	uint64_t samples, writes, contended;
	uint64_t nearby, nearby_writes; /* how many of the first two only ran near the access */
};

/* Without the accesses that no sample waited for. */
static inline struct usage usage_awaited(struct usage usage)
{
	return (struct usage){ usage.samples - usage.nearby, usage.writes - usage.nearby_writes,
			       usage.contended };
}

struct user {
	uint64_t index; /* the thread's */
	const struct thread *thread;
	const struct comm *comm;
	struct usage usage;
	uint32_t first_offset, last_offset;
};

/* In the order of the threads. */
struct users {
	VECTOR(struct user) list;
};

/* One instruction's accesses to a part. */
struct access_site {
	const struct frame *code;
	const struct stack *stack; /* its busiest */
	struct usage usage;
	struct users users;
};

struct line_part {
	uint32_t offset, size;
	bool size_is_known; /* otherwise it is 1 */
	struct data_name data;
	struct usage usage;
	struct users users;
	VECTOR(struct access_site) sites; /* the busiest first */

	bool is_truly_shared;	/* written, and used by several threads */
	bool is_falsely_shared; /* written, and avoided by a thread that uses the line */
	bool has_one_writer;
};

struct line_parts {
	VECTOR(struct line_part) parts; /* by offset; they do not overlap */
	struct usage usage;
	struct users users;
};

void line_parts_init(struct line_parts *parts, const struct c2c *c2c, struct line_namer *namer);

/* All of an array's visits, as one part. Its name is that of the namer's line, without indexes. */
void array_parts_init(struct line_parts *parts, const struct visits *visits,
		      struct line_namer *namer);
void line_parts_deinit(struct line_parts *parts);

/* Appends the instruction's functions, innermost first, and then their callers. */
void access_site_calls(const struct c2c *c2c, const struct access_site *site, struct calls *calls);

/* A thread's share of the users. Zero if it is not among them. */
struct usage users_usage_of(const struct users *users, const struct user *user);

/* The one with most samples, or with most writes. NULL if there are no users. */
const struct user *users_busiest(const struct users *users, bool by_writes);
