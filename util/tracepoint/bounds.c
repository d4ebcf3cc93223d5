/* libtraceevent trusts every index, length and divisor in a print format. This file does not. */
#include "util/tracepoint/private.h"

#include "util/base/text.h"

#include <event-parse.h>

#define WIDEST_NUMBER 8
#define MOST_WIDTH_DIGITS 3

struct bounds {
	const struct tracepoint *tracepoint;
	struct trace_field_list *lengths;
};

static bool is_safe(const struct bounds *bounds, const struct tep_print_arg *argument);

static bool is_operator(const struct tep_print_arg *argument, const char *name)
{
	return argument->type == TEP_PRINT_OP && text_equal(argument->op.op, name);
}

static bool is_constant_within(const struct tep_print_arg *argument, uint64_t least, uint64_t most)
{
	if (!argument || argument->type != TEP_PRINT_ATOM || !argument->atom.atom)
		return false;

	const uint64_t value = strtoull(argument->atom.atom, NULL, 0);

	return value >= least && value <= most;
}

/* Whether a safe expression is at most TRACE_LARGEST_OFFSET, if the fields it notes down are. */
static bool is_length(const struct bounds *bounds, const struct tep_print_arg *argument)
{
	if (argument->type == TEP_PRINT_FIELD) {
		const struct trace_field *field =
			tracepoint_field(bounds->tracepoint, argument->field.name);

		vector_push(&bounds->lengths->fields, field);
		return field && trace_field_is_number(field);
	}
	if (is_operator(argument, "?"))
		return is_length(bounds, argument->op.right);
	if (is_operator(argument, ":"))
		return is_length(bounds, argument->op.left) &&
		       is_length(bounds, argument->op.right);
	if (is_operator(argument, "/") || is_operator(argument, ">>") || is_operator(argument, "&"))
		return is_length(bounds, argument->op.left);
	return argument->type == TEP_PRINT_DYNAMIC_ARRAY_LEN ||
	       is_constant_within(argument, 0, TRACE_LARGEST_OFFSET);
}

static bool is_safe_length(const struct bounds *bounds, const struct tep_print_arg *argument)
{
	return is_safe(bounds, argument) && is_length(bounds, argument);
}

static bool is_array(const struct tep_print_arg *argument)
{
	return argument &&
	       (argument->type == TEP_PRINT_FIELD || argument->type == TEP_PRINT_DYNAMIC_ARRAY);
}

static bool is_safe_element(const struct bounds *bounds, const struct tep_print_arg_op *element)
{
	const struct tep_print_arg *array = element->left;
	uint32_t element_size = WIDEST_NUMBER;

	while (array->type == TEP_PRINT_TYPE)
		array = array->typecast.item;
	if (array->type == TEP_PRINT_FIELD) {
		const struct trace_field *field =
			tracepoint_field(bounds->tracepoint, array->field.name);

		element_size = field ? MAX(field->size, element_size) : TRACE_LARGEST_OFFSET;
	}
	return is_array(array) &&
	       is_constant_within(element->right, 0, 8 * TRACE_LARGEST_OFFSET / element_size);
}

static bool is_safe_operation(const struct bounds *bounds, const struct tep_print_arg *argument)
{
	const struct tep_print_arg_op *operation = &argument->op;

	if (!operation->op || !is_safe(bounds, operation->left) ||
	    !is_safe(bounds, operation->right))
		return false;
	if (is_operator(argument, "?"))
		return is_operator(operation->right, ":");
	if (is_operator(argument, "/") || is_operator(argument, "%"))
		return is_constant_within(operation->right, 1, INT64_MAX);
	return !is_operator(argument, "[") || is_safe_element(bounds, operation);
}

static bool is_safe_table(const struct tep_print_flag_sym *entry)
{
	while (entry && entry->value && entry->str)
		entry = entry->next;
	return !entry;
}

static bool is_safe(const struct bounds *bounds, const struct tep_print_arg *argument)
{
	if (!argument)
		return false;
	switch (argument->type) {
	case TEP_PRINT_OP:
		return is_safe_operation(bounds, argument);
	case TEP_PRINT_TYPE:
		return is_safe(bounds, argument->typecast.item);
	case TEP_PRINT_FLAGS:
		return is_safe(bounds, argument->flags.field) &&
		       is_safe_table(argument->flags.flags);
	case TEP_PRINT_SYMBOL:
		return is_safe(bounds, argument->symbol.field) &&
		       is_safe_table(argument->symbol.symbols);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return is_array(argument->hex.field) && is_safe_length(bounds, argument->hex.size);
	case TEP_PRINT_INT_ARRAY:
		return is_array(argument->int_array.field) &&
		       is_safe_length(bounds, argument->int_array.count) &&
		       is_constant_within(argument->int_array.el_size, 1, WIDEST_NUMBER);
	case TEP_PRINT_ATOM:
		return argument->atom.atom;
	case TEP_PRINT_FUNC:
	case TEP_PRINT_BSTRING:
		return false;
	default:
		return true;
	}
}

/* Steps over a width or a precision, and over the argument that gives it. */
static bool take_width(const struct bounds *bounds, const char **format,
		       const struct tep_print_arg **argument, unsigned *stars)
{
	const size_t digits = strspn(*format, "0123456789");

	*format += digits;
	if (digits || **format != '*')
		return digits <= MOST_WIDTH_DIGITS;
	if (++*stars > 1 || !is_safe_length(bounds, *argument))
		return false;
	++*format;
	*argument = (*argument)->next;
	return true;
}

/* Steps over what follows a percent sign, which goes on to printf(), and over its arguments. */
static bool take_conversion(const struct bounds *bounds, const char **format,
			    const struct tep_print_arg **argument)
{
	const size_t flags = strspn(*format, "#-+ 0");
	unsigned stars = 0;

	*format += flags;
	if (flags > MOST_WIDTH_DIGITS || !take_width(bounds, format, argument, &stars))
		return false;
	if (**format == '.') {
		++*format;
		if (!take_width(bounds, format, argument, &stars))
			return false;
	}

	const size_t size_letters = strspn(*format, "h") ?: strspn(*format, "l") ?:
					    **format == 'L' || **format == 'z';
	const char conversion = (*format)[size_letters];

	if (size_letters > 2 || !conversion ||
	    !strchr(size_letters ? "diouxX" : "diouxXcsp", conversion) ||
	    !is_safe(bounds, *argument))
		return false;
	*format += size_letters + 1;
	*argument = (*argument)->next;
	return true;
}

bool tracepoint_print_is_bounded(const struct tracepoint *tracepoint,
				 const struct tep_event *parsed, struct trace_field_list *lengths)
{
	const struct bounds bounds = { tracepoint, lengths };
	const struct tep_print_arg *argument = parsed->print_fmt.args;
	const char *format = parsed->print_fmt.format;

	if (!format || (parsed->flags & TEP_EVENT_FL_FAILED))
		return false;
	while (*format) {
		const char character = *format++;

		if ((character == '\\' && *format) || (character == '%' && *format == '%'))
			format++;
		else if (character == '%' && !take_conversion(&bounds, &format, &argument))
			return false;
	}
	while (argument && is_safe(&bounds, argument))
		argument = argument->next;
	return !argument;
}
