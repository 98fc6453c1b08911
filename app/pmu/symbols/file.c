/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Finding the files of a build, where gdb would, and telling them from any other build's. */

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/clock.h"
#include "stats/code_hash.h"
#include "symbols/object.h"

#define DEBUG_TREE "/usr/lib/debug"

struct search {
	struct build wanted;
	const uint32_t *crc; /* Of the whole file, which tells it where the build does not. */
	int64_t older_than_ns; /* Or 0. */
	bool needs_names;
	bool met_another;
	int fd;
};

int
file_open(int folder, const char *path)
{
	struct stat status;

	/* The path is not ours, and merely opening a device can act on it. */
	if (fstatat(folder, path, &status, 0) < 0 || !S_ISREG(status.st_mode))
		return -1;
	return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static char *
hex_of(const unsigned char *bytes, ssize_t size)
{
	char *hex = cli_need(calloc(RTE_MAX(size, (ssize_t)0) + 1, 2));

	for (ssize_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return hex;
}

void
file_identify(Elf *elf, char **id, char **code_hash)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
	uint64_t hash = PMU_CODE_HASH_START;
	GElf_Phdr segment;

	*id = hex_of(bytes, size);
	for (int i = 0; size <= 0 && gelf_getphdr(elf, i, &segment) != NULL; i++) {
		Elf_Data *code = pmu_code_hash_covers(segment.p_type, segment.p_flags) ?
					 elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
							      segment.p_filesz, ELF_T_BYTE) :
					 NULL;

		if (code != NULL)
			hash = pmu_code_hash_add(hash, code->d_buf, segment.p_offset, code->d_size);
	}
	*code_hash = size > 0 ? cli_need(strdup("")) : cli_format(PMU_CODE_HASH_FORMAT, hash);
}

bool
file_has_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) < 0)
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
		if (gelf_getshdr(section, &header) != NULL && header.sh_type != SHT_NOBITS &&
		    strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name) == 0)
			return true;
	return false;
}

bool
file_has_changed(const struct object *object)
{
	struct stat now;

	return object->fd >= 0 &&
	       (fstat(object->fd, &now) < 0 || now.st_size != object->status.st_size ||
		memcmp(&now.st_mtim, &object->status.st_mtim, sizeof(now.st_mtim)) != 0);
}

static bool
is_wanted(const struct search *search, int fd, Elf *elf)
{
	const struct build *wanted = &search->wanted;
	char *id, *code_hash;
	struct stat status;
	bool same;

	if (search->crc != NULL && wanted->id[0] == '\0') {
		size_t size;
		const char *bytes = elf_rawfile(elf, &size);

		return bytes != NULL && crc32_z(0, (const Bytef *)bytes, size) == *search->crc;
	}
	if (search->older_than_ns != 0 &&
	    (fstat(fd, &status) < 0 ||
	     status.st_ctim.tv_sec * (int64_t)PMU_NS_PER_S + status.st_ctim.tv_nsec >
		     search->older_than_ns))
		return false;
	file_identify(elf, &id, &code_hash);
	same = strcmp(id, wanted->id) == 0 &&
	       (wanted->code_hash[0] == '\0' || strcmp(code_hash, wanted->code_hash) == 0);
	free(id);
	free(code_hash);
	return same;
}

/* Takes the file over. */
static void
try_file(struct search *search, int fd)
{
	Elf *elf;

	if (fd < 0)
		return;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) != ELF_K_ELF || !is_wanted(search, fd, elf))
		search->met_another = true;
	else if (!search->needs_names || file_has_section(elf, ".symtab") ||
		 file_has_section(elf, ".debug_info"))
		search->fd = fd;
	elf_end(elf);
	if (search->fd != fd)
		close(fd);
}

/* A path under a folder, unless that is NULL or the search is over. */
static void __rte_format_printf(3, 4)
	try_path(struct search *search, const char *folder, const char *format, ...)
{
	char rest[PATH_MAX], *path;
	va_list args;

	if (search->fd >= 0 || folder == NULL)
		return;
	va_start(args, format);
	vsnprintf(rest, sizeof(rest), format, args);
	va_end(args);
	path = cli_format("%s/%s", folder, rest);
	try_file(search, file_open(AT_FDCWD, path));
	free(path);
}

/* Each of these stands for a root folder, or for the debug tree within one. */
#define ROOTS(object, folders) { (folders)->symbols, (folders)->run, (object)->root, "" }

static void
try_build_id(struct search *search, const struct object *object, const struct folders *folders)
{
	const char *roots[] = ROOTS(object, folders), *id = search->wanted.id;

	if (strlen(id) <= 2 || strchr(id, '/') != NULL)
		return;
	for (size_t i = 0; i < RTE_DIM(roots); i++) {
		try_path(search, roots[i], ".build-id/%.2s/%s.debug", id, id + 2);
		try_path(search, roots[i], DEBUG_TREE "/.build-id/%.2s/%s.debug", id, id + 2);
	}
}

static void
try_name(struct search *search, const struct object *object, const struct folders *folders,
	 const char *name)
{
	const char *roots[] = ROOTS(object, folders), *path = object->build.path;
	int len = (int)(basename(path) - path);

	try_path(search, folders->symbols, "%s", name);
	try_path(search, folders->run, "%s", name);
	for (size_t i = 0; len > 0 && i < RTE_DIM(roots); i++) {
		try_path(search, roots[i], "%.*s%s", len, path, name);
		try_path(search, roots[i], "%.*s.debug/%s", len, path, name);
		try_path(search, roots[i], DEBUG_TREE "/%.*s%s", len, path, name);
	}
}

int
file_find_debug(const struct object *object, const struct folders *folders, const char *link,
		uint32_t crc)
{
	struct search search = { object->build, .needs_names = true, .fd = -1 };
	const char *name = basename(object->build.path);
	char *suffixed = cli_format("%s.debug", name);

	/* With nothing to check it by, any file of the right name would pass. */
	if (object->build.id[0] != '\0' || object->build.code_hash[0] != '\0') {
		try_build_id(&search, object, folders);
		try_name(&search, object, folders, suffixed);
		try_name(&search, object, folders, name);
	}
	search.crc = &crc;
	if (link != NULL)
		try_name(&search, object, folders, link);
	free(suffixed);
	return search.fd;
}

int
file_find_program(struct object *object, const struct folders *folders)
{
	struct search search = { object->build, .fd = -1 };
	const char *path = object->build.path, *name = basename(path);

	/* The vDSO has a name, but no file. On the same kernel, ours is the same. */
	if (name == path) {
		try_file(&search, mapping_copy_own_vdso());
	} else {
		try_path(&search, folders->symbols, "%s", name);
		try_path(&search, folders->symbols, "%s", path);
		search.older_than_ns = object->ran_ns;
		try_path(&search, "", "%s", path);
		search.older_than_ns = 0;
		try_path(&search, folders->run, "%s", name);
	}
	if (search.fd < 0)
		search.fd = file_find_debug(object, folders, NULL, 0);
	object->state = search.fd >= 0	   ? BUILD_FOUND :
			search.met_another ? BUILD_REBUILT :
					     BUILD_MISSING;
	return search.fd;
}

int
file_find_shared(const struct object *object, const struct folders *folders, int debug_fd,
		 const char *name, const void *id, size_t id_size)
{
	char *hex = hex_of(id, (ssize_t)id_size), *link = cli_format("/proc/self/fd/%d", debug_fd);
	struct search search = { { name, hex, "" }, .fd = -1 };
	const char *roots[] = ROOTS(object, folders), *in_tree = strstr(name, "/.dwz/");
	char *debug_path = realpath(link, NULL);

	try_build_id(&search, object, folders);
	for (size_t i = 0; name[0] == '/' && i < RTE_DIM(roots); i++)
		try_path(&search, roots[i], "%s", name);
	try_path(&search, folders->symbols, "%s", in_tree ?: basename(name));
	if (debug_path != NULL) {
		*strrchr(debug_path, '/') = '\0';
		try_path(&search, debug_path, "%s", name);
	}
	free(debug_path);
	free(link);
	free(hex);
	return search.fd;
}
