#include "util/record/priority.h"

#include "util/events/system.h"

#include <sched.h>
#include <sys/resource.h>

void priority_raise(void)
{
	const int niceness = getpriority(PRIO_PROCESS, 0);

	if (niceness > 0 || niceness == PRIO_MIN || setpriority(PRIO_PROCESS, 0, PRIO_MIN))
		return;

	/* Linux keeps a nice value for each thread. */
	AUTO_GLOB glob_t threads = system_glob("/proc/self/task/[0-9]*");

	for (size_t i = 0; i < threads.gl_pathc; i++)
		setpriority(PRIO_PROCESS, (id_t)path_last_number(threads.gl_pathv[i]), PRIO_MIN);
}

void priority_share(pid_t tid)
{
	priority_raise();
	setpriority(PRIO_PROCESS, (id_t)tid, getpriority(PRIO_PROCESS, 0));
}

void priority_give_up(void)
{
	if (sched_getscheduler(0) == SCHED_FIFO)
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
	if (getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
}
