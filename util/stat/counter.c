#include "util/stat/counter.h"

#include <unistd.h>

bool counter_read(int fd, struct counter_state *value)
{
	struct counter_state fresh;

	if (fd < 0 || read(fd, &fresh, sizeof(fresh)) != sizeof(fresh))
		return false;
	*value = fresh;
	return true;
}
