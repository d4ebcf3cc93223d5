#include "ui/stdio/units.h"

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

void run_writer_finish(struct run_writer *writer)
{
	if (writer->first != writer->last)
		strbuf_addf(writer->out, "-%" PRIu64, writer->last);
}

void run_writer_add(struct run_writer *writer, uint64_t number)
{
	if (!writer->started || number != writer->last + 1) {
		run_writer_finish(writer);
		strbuf_addf(writer->out, "%s%" PRIu64, writer->started ? "," : "", number);
		writer->first = number;
	}
	writer->last = number;
	writer->started = true;
}

void run_writer_add_bits(struct run_writer *writer, uint64_t first_number, uint64_t bits)
{
	for (; bits; bits &= bits - 1)
		run_writer_add(writer, first_number + (uint64_t)__builtin_ctzll(bits));
}
