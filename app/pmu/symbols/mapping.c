/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* A live process's list of mappings, and copies of what they hold. */

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "symbols/object.h"

#define VDSO "[vdso]"
#define MAX_COPY_BYTES (UINT64_C(1) << 30)

void
mapping_clean_path(char *path)
{
	static const char deleted[] = " (deleted)";
	size_t len = strlen(path);

	if (len > strlen(deleted) && strcmp(path + len - strlen(deleted), deleted) == 0)
		path[len - strlen(deleted)] = '\0';
	/* perf calls memory with no file "//anon". */
	if ((path[0] != '/' || path[1] == '/') && strcmp(path, VDSO) != 0)
		path[0] = '\0';
}

void
mappings_read(int process, mapping_cb cb, void *arg)
{
	int fd = openat(process, "maps", O_RDONLY | O_CLOEXEC);
	FILE *file = fd >= 0 ? cli_need(fdopen(fd, "r")) : NULL;
	int64_t now = (int64_t)pmu_now_ns(CLOCK_REALTIME);
	char *line = NULL;
	size_t room;

	/* Such as "7f00-7f80 r-xp 00026000 fe:01 1234    /usr/lib/libc.so.6". */
	while (file != NULL && getline(&line, &room, file) > 0) {
		struct mapping mapping = { .seen_ns = now };
		char *at, *flags;
		unsigned int major;

		mapping.start = strtoull(line, &at, 16);
		mapping.end = strtoull(at + 1, &flags, 16);
		mapping.offset = strtoull(flags + strlen(" r-xp"), &at, 16);
		major = strtoul(at, &at, 16);
		mapping.device = makedev(major, strtoul(at + 1, &at, 16));
		mapping.inode = strtoull(at, &at, 10);
		mapping.path = at + strspn(at, " ");
		*strchrnul(mapping.path, '\n') = '\0';
		mapping_clean_path(mapping.path);
		cb(&mapping, flags + 1, arg);
	}
	free(line);
	if (file != NULL)
		fclose(file);
}

bool
mapping_is_within(const struct mapping *a, const struct mapping *b)
{
	return a->start >= b->start && a->end <= b->end && a->inode == b->inode &&
	       a->start - a->offset == b->start - b->offset && strcmp(a->path, b->path) == 0;
}

/* One look at what a process has mapped now. */
struct look {
	const struct mapping *wanted;
	bool is_there;
	int memory, copy; /* With these, all that is mapped from the same file is copied. */
};

static void
look_at(const struct mapping *mapping, const char *flags, void *arg)
{
	struct look *look = arg;
	char bytes[16384];
	ssize_t size = 1;

	if (mapping->inode != look->wanted->inode || strcmp(mapping->path, look->wanted->path) != 0)
		return;
	look->is_there |=
		mapping->start < look->wanted->end && mapping->end > look->wanted->start &&
		mapping->start - mapping->offset == look->wanted->start - look->wanted->offset;
	if (look->copy < 0 || flags[0] != 'r')
		return;
	for (uint64_t done = 0; size > 0 && mapping->offset + done < MAX_COPY_BYTES; done += size) {
		size = pread(look->memory, bytes,
			     RTE_MIN(sizeof(bytes), mapping->end - mapping->start - done),
			     (off_t)(mapping->start + done));
		if (size > 0)
			size = pwrite(look->copy, bytes, size, (off_t)(mapping->offset + done));
	}
}

bool
mapping_is_there(const struct mapping *mapping, int process)
{
	struct look look = { mapping, .copy = -1 };

	mappings_read(process, look_at, &look);
	return look.is_there;
}

/* A program's sections are not loaded, so its header must not speak of them. The vDSO's are. */
static bool
drop_sections(int copy)
{
	Elf64_Ehdr header;

	if (pread(copy, &header, sizeof(header), 0) != sizeof(header))
		return false;
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	return pwrite(copy, &header, sizeof(header), 0) == sizeof(header);
}

/* What is loaded has the unwinding tables, the exported names and the build id. */
int
mapping_copy(const struct mapping *mapping, int process)
{
	struct look look = { mapping, .memory = openat(process, "mem", O_RDONLY | O_CLOEXEC) };

	if (look.memory < 0)
		return -1;
	look.copy = memfd_create("dpdk-pmu-code", MFD_CLOEXEC);
	mappings_read(process, look_at, &look);
	close(look.memory);
	if (look.copy < 0 || (look.is_there && mapping_is_there(mapping, process) &&
			      (mapping->inode == 0 || drop_sections(look.copy))))
		return look.copy;
	close(look.copy);
	return -1;
}

static void
find_vdso(const struct mapping *mapping, const char *flags __rte_unused, void *vdso)
{
	if (strcmp(mapping->path, VDSO) == 0)
		*(struct mapping *)vdso = *mapping;
}

int
mapping_copy_own_vdso(void)
{
	int process = open("/proc/self", O_PATH | O_CLOEXEC), fd;
	struct mapping vdso = { 0 };
	char path[] = VDSO;

	if (process < 0)
		return -1;
	mappings_read(process, find_vdso, &vdso);
	vdso.path = path;
	fd = mapping_copy(&vdso, process);
	close(process);
	return fd;
}
