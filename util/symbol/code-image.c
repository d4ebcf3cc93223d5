#include "util/symbol/code-image.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/symbol/contents.h"
#include "util/symbol/kallsyms-check.h"
#include "util/symbol/kernel.h"
#include "util/symbol/names.h"
#include "util/symbol/paths.h"

#define RUNNING_KERNEL_CORE "/proc/kcore"
#define JIT_MACHINE_OFFSET 12

static unsigned recorded_machine(const struct recording *recording)
{
	static const struct {
		const char *prefix;
		unsigned machine;
	} names[] = { { "x86_64", EM_X86_64 },	 { "i686", EM_386 },	  { "i386", EM_386 },
		      { "aarch64", EM_AARCH64 }, { "arm64", EM_AARCH64 }, { "arm", EM_ARM } };
	const char *name = recording ? recording->features.arch : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++) {
		if (text_starts_with(name, names[i].prefix))
			return names[i].machine;
	}
	return EM_NONE;
}

static int compare_starts(const void *left, const void *right)
{
	const struct jit_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->dso_address, b->dso_address);
}

static int compare_places(const void *left, const void *right)
{
	const struct jit_range *a = left, *b = right;

	return COMPARE(a->dso_address, b->dso_address);
}

static void list_jit_ranges(struct code_image *image)
{
	CLEANUP(table_deinit) struct table seen = { 0 };
	struct jit_range *furthest = NULL;

	vector_for_each(load, &image->dso->contents->jit_dump.loads) {
		const struct jit_range range = { load->start, load->size, load->dso_address };

		vector_push(&image->jit_by_start, range);
		/* The saved bytes suit the first place, not those that the code moved to. */
		if (!table_get(&seen, load->dso_address)) {
			table_add(&seen, load->dso_address, load);
			vector_push(&image->jit_by_place, range);
		}
	}
	vector_sort(&image->jit_by_start, compare_starts);
	vector_sort(&image->jit_by_place, compare_places);
	vector_for_each(range, &image->jit_by_start) {
		if (furthest && range->start < furthest->start + furthest->size)
			range->is_reused = furthest->is_reused = true;
		if (!furthest || range->start + range->size > furthest->start + furthest->size)
			furthest = range;
	}
}

static struct error *open_jit_dump(struct code_image *image)
{
	const struct dso_contents *contents = image->dso->contents;
	uint32_t machine = 0;

	if (!contents->text_path)
		return error_new(ERR_UNSUPPORTED, "its jitdump was not found");
	list_jit_ranges(image);
	TRY(file_open_regular(contents->text_path, &image->fd));
	TRY(file_read_at(image->fd, &machine, sizeof(machine), JIT_MACHINE_OFFSET));
	/* Python names no machine. */
	image->machine = machine ?: recorded_machine(contents->owner->recording);
	return NULL;
}

static bool open_core(struct code_image *image, const char *path)
{
	error_free(file_open_regular(path, &image->fd));
	if (image->fd < 0 || !elf_file_peek(&image->core, image->fd))
		return false;
	image->machine = image->core.header.e_machine;
	image->is_fixed = true;
	return true;
}

/* The copy that `perf record --kcore` leaves beside kallsyms, or the running kernel's own. */
static bool open_kernel_memory(struct code_image *image)
{
	struct dso *kernel = image->dso;
	const char *list = kernel->contents->text_path;

	if (list && text_ends_with(list, "/kcore_dir/kallsyms")) {
		AUTO_FREE char *folder = path_folder(list);
		AUTO_FREE char *path = path_join(folder, "kcore");

		image->core_bias = kernel->contents->bias;
		return open_core(image, path);
	}
	return kernel->contents->page_offset && kernel_is_running(kernel) &&
	       open_core(image, RUNNING_KERNEL_CORE) &&
	       kallsyms_slide(&kernel_running_kallsyms(kernel)->kernel, kernel, &image->core_bias);
}

static struct error *open_image(struct code_image *image)
{
	static const char *const lacks[] = {
		[DSO_USER] = "the binary that ran was not found (give --symfs)",
		[DSO_VDSO] = "the vdso that ran was not found",
		[DSO_KERNEL] = "there is no image of the kernel (give --vmlinux)",
		[DSO_MODULE] = "the code of kernel modules is not read",
		[DSO_KSYMBOL] = "the code that the kernel made at run time is not read",
		[DSO_JIT_MAP] = "a JIT map has no code (a jitdump has)",
		[DSO_ANONYMOUS] = "its code was in no file",
		[DSO_GUEST] = "a guest's code is not recorded",
	};
	struct dso *dso = image->dso;
	const struct elf_file *binary = &dso_use(dso)->binary;

	if (dso->kind == DSO_JIT_DUMP)
		return open_jit_dump(image);
	if (binary->elf && dso->kind != DSO_MODULE) {
		image->machine = binary->header.e_machine;
		image->is_fixed = binary->header.e_type == ET_EXEC;
		elf_code_read(&image->elf_code, binary, &dso->contents->debug_file);
		return NULL;
	}
	if (dso->kind == DSO_KERNEL && open_kernel_memory(image))
		return NULL;
	return error_new(ERR_UNSUPPORTED, "%s", lacks[dso->kind]);
}

void code_image_init(struct code_image *image, struct dso *dso)
{
	*image = (struct code_image){ dso, .fd = -1 };

	struct error *error = open_image(image);

	image->lack = error ? error_message(error) : NULL;
	error_free(error);
}

void code_image_deinit(struct code_image *image)
{
	free(image->lack);
	elf_code_deinit(&image->elf_code);
	elf_file_close(&image->core);
	file_close(&image->fd);
	vector_deinit(&image->jit_by_start);
	vector_deinit(&image->jit_by_place);
}

uint64_t code_image_address(const struct code_image *image, uint64_t dso_address)
{
	const struct jit_range *range =
		vector_floor(&image->jit_by_place, dso_address, dso_address);
	uint64_t address;

	if (range)
		return range->start + (dso_address - range->dso_address);
	if (image->core.elf)
		return dso_address - image->core_bias;
	return dso_elf_address(image->dso, dso_address, &address) ? address : dso_address;
}

bool code_image_place(const struct code_image *image, uint64_t address, uint64_t *dso_address)
{
	const struct dso_contents *contents = image->dso->contents;

	if (image->dso->kind == DSO_JIT_DUMP) {
		const struct jit_range *range = vector_floor(&image->jit_by_start, start, address);

		if (!range || range->is_reused || address - range->start >= range->size)
			return false;
		*dso_address = range->dso_address + (address - range->start);
		return true;
	}
	*dso_address = address + (image->core.elf ? image->core_bias : contents->bias);
	vector_for_each(segment, &contents->segments) {
		if (address - segment->address < segment->memory_size)
			*dso_address = address - segment->address + segment->offset;
	}
	return code_image_address(image, *dso_address) == address;
}

/* Also shortens `size` to what the segment has. */
static bool find_in_file(Elf *elf, uint64_t address, size_t *size, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		const uint64_t within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz) {
			*size = MIN(*size, segment.p_filesz - within);
			*offset = segment.p_offset + within;
			return true;
		}
	}
	return false;
}

struct error *code_image_read(const struct code_image *image, uint64_t dso_address, size_t size,
			      struct strbuf *bytes)
{
	if (image->lack)
		return error_new(ERR_UNSUPPORTED, "%s", image->lack);

	Elf *elf = image->core.elf ?: dso_elf(image->dso);
	const uint64_t address = code_image_address(image, dso_address);
	uint64_t offset = dso_address;
	size_t file_size = 0;

	if (elf && !find_in_file(elf, address, &size, &offset))
		return error_new(ERR_UNSUPPORTED, "its file has no code at %#" PRIx64, address);
	if (image->fd >= 0)
		return file_read_at(image->fd, strbuf_extend(bytes, size), size, offset);

	const char *file = elf_rawfile(elf, &file_size);

	if (offset > file_size || size > file_size - offset)
		return error_at(ERR_CORRUPT, offset, "its file ends inside the code");
	strbuf_add(bytes, file + offset, size);
	return NULL;
}

static bool add_symbol(const struct code_image *image, uint64_t address, struct strbuf *out)
{
	uint64_t place;
	const struct symbol *symbol =
		code_image_place(image, address, &place) ? dso_symbol_at(image->dso, place) : NULL;

	/* After stripping, a symbol without a size reaches over whatever lost its name. */
	if (!symbol ||
	    (symbol->is_label && place != symbol->start && dso_state(image->dso) == DSO_STRIPPED))
		return false;
	strbuf_add_text(out, symbol_name(symbol));
	if (place != symbol->start)
		strbuf_addf(out, "+%#" PRIx64, place - symbol->start);
	return true;
}

bool code_image_add_name(const struct code_image *image, uint64_t address, struct strbuf *out)
{
	const struct got_slot *slot = elf_code_slot(&image->elf_code, address);

	if (!slot)
		return add_symbol(image, address, out);
	if (slot->name)
		name_add_readable(out, slot->name,
				  !image->dso->contents->owner->options->no_demangle);
	else if (!add_symbol(image, slot->value, out))
		return false;
	strbuf_add_text(out, "@got");
	return true;
}
