/* Where the boxes of a flame graph go. */
#include "tests/unit/unit.h"

#include "util/callchain/flame-graph.h"

/* Each letter is a function, the outermost first. */
static void add(struct flame_graph *graph, const char *letters, uint64_t weight)
{
	CLEANUP(function_path_deinit) struct function_path path = { 0 };

	for (const char *letter = letters; *letter; letter++)
		vector_push(&path.steps,
			    functions_of_label(&graph->functions, (const char[]){ *letter, 0 }));
	flame_graph_add(graph, &path, weight);
}

static void assert_level(const struct flame_graph *graph, size_t depth, const char *expected)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	vector_for_each(box, &graph->levels.items[depth].boxes)
		strbuf_addf(&text, "%s%" PRIu64, (*box)->function->name, (*box)->start);
	assert_string_equal(strbuf_text(&text), expected);
}

static void boxes_lie_under_their_callers_by_name(void **state UNUSED)
{
	CLEANUP(flame_graph_deinit) struct flame_graph graph;

	flame_graph_init(&graph);
	add(&graph, "bz", 1);
	add(&graph, "ay", 2);
	add(&graph, "bx", 4);
	add(&graph, "a", 8);
	add(&graph, "axq", 16);
	assert_null(flame_graph_lay_out(&graph, NULL));
	assert_level(&graph, 1, "a0b26");
	assert_level(&graph, 2, "x0y16x26z30");
	assert_level(&graph, 3, "q0");
}

static bool refuse(void *context UNUSED, const char *title UNUSED, uint64_t done UNUSED,
		   uint64_t total UNUSED)
{
	return false;
}

static void laying_out_can_be_stopped(void **state UNUSED)
{
	CLEANUP(flame_graph_deinit) struct flame_graph graph;

	flame_graph_init(&graph);
	add(&graph, "ab", 1);

	struct error *error = flame_graph_lay_out(&graph, &(struct progress){ refuse });

	assert_true(error && error->kind == ERR_STOPPED);
	error_free(error);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(boxes_lie_under_their_callers_by_name),
		cmocka_unit_test(laying_out_can_be_stopped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
