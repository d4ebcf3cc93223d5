/* The table printer, the batch writer and JSON's numbers. */
#include "tests/unit/unit.h"

#include "ui/text/batch-writer.h"
#include "ui/text/json-line.h"
#include "ui/text/text-table.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define NUMBERS 20000

static void add_word(struct strbuf *out, const struct text_column *column, const void *row)
{
	strbuf_add_text(out, ((const char *const *)row)[column->argument]);
}

static void columns_fit_align_and_cut(void **state UNUSED)
{
	static const char *const rows[][3] = { { "7", "ab", "x" }, { "12345", "abcdefgh", "yy" } };
	CLEANUP(text_table_deinit) struct text_table table = { .marks_cuts = true };
	AUTO_STRBUF struct strbuf out = { 0 };
	const struct text_column columns[] = {
		{ "N", 2, add_word, .group = "Both", .most_width = ANY_WIDTH },
		{ "Name", 4, add_word, .argument = 1, .most_width = 6, .aligns_left = true },
		{ "End", 3, add_word, .argument = 2, .group = "", .gap = "|", .aligns_left = true,
		  .is_ragged = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		text_table_add_column(&table, columns[i]);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		text_table_fit(&table, rows[i]);
	text_table_add_groups(&out, &table);
	strbuf_add_char(&out, '\n');
	text_table_add_headings(&out, &table);
	strbuf_add_char(&out, '\n');
	text_table_add_rule(&out, &table, '.');
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		strbuf_add_char(&out, '\n');
		text_table_add_row(&out, &table, rows[i]);
	}
	assert_string_equal(strbuf_text(&out), "         Both|   \n"
					       "    N  Name  |End\n"
					       ".....  ......|...\n"
					       "    7  ab    |x\n"
					       "12345  abcd..|yy");
	assert_int_equal(text_table_width(&table), 17);
}

/* Some batches are slow, so that later ones finish first. */
static void show_numbers(struct output *output, const struct text_batch *batch,
			 const void *context UNUSED)
{
	text_batch_for_each(unsigned, number, batch) {
		if (*number % 1999 == 0)
			usleep(1000);
		strbuf_addf(&output->text, "%u\n", *number);
		output_drain(output);
	}
}

static void assert_in_order(unsigned jobs, unsigned backlog)
{
	struct output output = { .fd = OUTPUT_IN_MEMORY };
	struct batch_writer writer = { &output, jobs, backlog, show_numbers };
	AUTO_STRBUF struct strbuf expected = { 0 };

	for (unsigned i = 0; i < NUMBERS; i++) {
		*batch_writer_add(&writer, unsigned, 1) = i;
		strbuf_addf(&expected, "%u\n", i);
		if (i % 97 == 0)
			assert_true(batch_writer_submit(&writer));
		if (i == NUMBERS / 2) {
			batch_writer_flush(&writer);
			assert_int_equal(output.text.length, expected.length);
		}
	}
	batch_writer_deinit(&writer);
	assert_string_equal(strbuf_text(&output.text), strbuf_text(&expected));
	strbuf_deinit(&output.text);
}

static void batches_come_out_in_order(void **state UNUSED)
{
	assert_in_order(1, STREAM_BACKLOG);
	assert_in_order(2, STREAM_BACKLOG);
	assert_in_order(5, 16);
}

/* Each batch is one letter, 4 MiB times. The first is slow, so that the others have to wait. */
static void show_letters(struct output *output, const struct text_batch *batch, const void *real)
{
	const char letter = *batch->items.bytes;

	if (letter == 'a')
		usleep(20000);
	for (size_t i = 0; i < 64; i++) {
		strbuf_repeat(&output->text, letter, 64 * KIB);
		output_drain(output);
		if (output != real && output->text.length > MIB)
			strbuf_add_text(&output->text, "held too much");
	}
}

static void large_batches_wait_for_their_turn(void **state UNUSED)
{
	struct output output = { .fd = OUTPUT_IN_MEMORY };
	struct batch_writer writer = { &output, 4, 64, show_letters, &output };

	for (const char *letter = "abcd"; *letter; letter++) {
		*batch_writer_add(&writer, char, 1) = *letter;
		assert_true(batch_writer_submit(&writer));
	}
	batch_writer_deinit(&writer);
	assert_int_equal(output.text.length, 16 * MIB);
	for (size_t i = 0; i < output.text.length; i += 64 * KIB)
		assert_int_equal(output.text.bytes[i], 'a' + i / (4 * MIB));
	strbuf_deinit(&output.text);
}

static void reals_have_six_decimals_at_most(void **state UNUSED)
{
	static const double values[] = { 0, 100, 0.5, 12.3456789, 0.0001, 1.2e-5, -2.5, 1e20, NAN };
	AUTO_STRBUF struct strbuf out = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		json_put_real(&out, NULL, values[i]);
	assert_string_equal(strbuf_text(&out),
			    "0,100,0.5,12.345679,0.0001,1.2e-05,-2.5,1e+20,null");
}

static void a_failed_write_stops_the_caller(void **state UNUSED)
{
	struct output output = { .fd = open("/dev/full", O_WRONLY | O_CLOEXEC), .name = "full" };
	struct batch_writer writer = { &output, 2, STREAM_BACKLOG, show_numbers };
	struct error *error = NULL;

	assert_true(output.fd >= 0);
	for (size_t i = 0; i < 8 * FULL_BATCH_SIZE && !error; i++) {
		*batch_writer_add(&writer, unsigned, 1) = 1;
		error = batch_writer_check(&writer);
	}
	assert_true(error && error->kind == ERR_OS);
	error_free(error);
	batch_writer_deinit(&writer);
	strbuf_deinit(&output.text);
	close(output.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_fit_align_and_cut),
		cmocka_unit_test(batches_come_out_in_order),
		cmocka_unit_test(large_batches_wait_for_their_turn),
		cmocka_unit_test(reals_have_six_decimals_at_most),
		cmocka_unit_test(a_failed_write_stops_the_caller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
