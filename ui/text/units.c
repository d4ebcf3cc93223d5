#include "ui/text/units.h"

#include <time.h>

void add_time_of_day(struct strbuf *out, uint64_t nanoseconds, int decimals)
{
	const time_t seconds = (time_t)(nanoseconds / NS_PER_S);
	struct tm local = { 0 };
	char date[64];

	localtime_r(&seconds, &local);
	strbuf_add(out, date, strftime(date, sizeof(date), "%F %T.", &local));
	strbuf_add_zero_padded(out, nanoseconds % NS_PER_S / (decimals == 9 ? 1 : NS_PER_US),
			       decimals);
}
