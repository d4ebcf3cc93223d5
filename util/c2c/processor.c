#include "util/c2c/processor.h"

#include "util/base/text.h"

#define AMD_PREFIX "AuthenticAMD,"
#define ZEN3_FAMILY 0x19

static bool is_amd(const struct features *features)
{
	return features->cpu_id && text_starts_with(features->cpu_id, AMD_PREFIX);
}

bool processor_samples_by_ibs(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (text_starts_with((*event)->name, "ibs_op"))
			return true;
	}
	return is_amd(&recording->features);
}

bool processor_marks_only_hitms(const struct features *features)
{
	char *rest;

	if (!is_amd(features))
		return false;

	const unsigned long family = strtoul(features->cpu_id + strlen(AMD_PREFIX), &rest, 10);

	if (*rest != ',')
		return false;

	const unsigned long model = strtoul(rest + 1, NULL, 10);
	const bool is_zen3 =
		family == ZEN3_FAMILY && (model <= 0xf || (model >= 0x20 && model <= 0x5f));

	return !is_zen3;
}
