#include "util/symbol/host.h"

#include "util/base/alloc.h"
#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NOTES_LIMIT (1 * MIB)
#define NOTE_ALIGNMENT 4

static struct build_id read_build_id_note(const char *path)
{
	AUTO_STRBUF struct strbuf contents = { 0 };

	error_free(file_read_all(path, NOTES_LIMIT, &contents));

	struct cursor notes = cursor_over(strbuf_text(&contents), contents.length, false);

	while (cursor_left(&notes)) {
		const uint64_t name_size = cursor_u32(&notes), size = cursor_u32(&notes);
		const uint32_t type = cursor_u32(&notes);
		const char *name = cursor_take(&notes, roundup(name_size, NOTE_ALIGNMENT));
		const void *id = cursor_take(&notes, roundup(size, NOTE_ALIGNMENT));

		if (!notes.overrun && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) && !memcmp(name, ELF_NOTE_GNU, name_size))
			return build_id_from(id, size);
	}
	return (struct build_id){ 0 };
}

struct build_id host_kernel_build_id(void)
{
	return read_build_id_note("/sys/kernel/notes");
}

struct build_id host_module_build_id(const char *name)
{
	name += *name == '[';

	AUTO_FREE char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					 (int)strcspn(name, "]/"), name);

	return read_build_id_note(path);
}

bool host_has_release(const char *release)
{
	struct utsname host;

	return release && !uname(&host) && text_equal(host.release, release);
}

struct error *host_open_vdso(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return error_new(ERR_UNSUPPORTED, "this system has no vdso");

	const size_t size = roundup(header->e_shoff + (size_t)header->e_shnum * header->e_shentsize,
				    (size_t)getpagesize());

	return elf_file_adopt(file, "[vdso]", xmemdup(header, size), size);
}
