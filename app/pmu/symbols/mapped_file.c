/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* From a live process's mapping to the very file that it maps, or else to a copy of its memory. */

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "symbols/object.h"

/* A file's times are taken from a clock that moves only at each tick. */
#define FILE_TIME_SLACK_NS 20000000

/*
 * An inode's number is given out again once its file is deleted and unmapped, and a file can be
 * written over. So it must have been untouched since it was seen mapped, or be mapped still.
 * Overlayfs and btrfs show another device in a mapping than in a file, so that is compared only
 * for a path that may be of another file system altogether.
 */
static int
open_same(const struct mapping *mapping, int process, const char *path, bool latest)
{
	int fd = file_open(process, path);
	struct stat status;

	if (fd < 0)
		return -1;
	if (fstat(fd, &status) == 0 && status.st_ino == mapping->inode &&
	    (path[0] != '/' || status.st_dev == mapping->device) &&
	    (status.st_ctim.tv_sec * (int64_t)PMU_NS_PER_S + status.st_ctim.tv_nsec <
		     mapping->seen_ns - FILE_TIME_SLACK_NS ||
	     (latest && mapping_is_there(mapping, process))))
		return fd;
	close(fd);
	return -1;
}

/* The last two reach a deleted file. The last needs CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE. */
static int
open_file(const struct mapping *mapping, int process, bool latest)
{
	char *ways[] = { cli_format("root%s", mapping->path), cli_format("%s", mapping->path),
			 cli_format("exe"),
			 cli_format("map_files/%" PRIx64 "-%" PRIx64, mapping->start,
				    mapping->end) };
	int fd = -1;

	for (size_t i = 0; i < RTE_DIM(ways); i++) {
		if (fd < 0 && mapping->inode != 0)
			fd = open_same(mapping, process, ways[i], latest);
		free(ways[i]);
	}
	return fd;
}

static bool
find_bias(struct mapping *mapping, Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    segment.p_offset < mapping->offset + (mapping->end - mapping->start) &&
		    segment.p_offset + segment.p_filesz > mapping->offset) {
			mapping->bias -= segment.p_vaddr - segment.p_offset;
			return true;
		}
	return false;
}

void
mapping_open(struct mapping *mapping, struct symbols *symbols, int process, pid_t pid, bool latest)
{
	struct object wanted = { { mapping->path, "", CODE_HASH_UNKNOWN },
				 .root = cli_format("/proc/%d/root", pid),
				 .fd = open_file(mapping, process, latest) };
	bool is_copy = wanted.fd < 0 && latest;
	char *id = NULL, *code_hash = NULL;

	if (is_copy)
		wanted.fd = mapping_copy(mapping, process);
	/* Read and not mapped, since a mapped file that someone cuts short would end this process.
	 */
	if (wanted.fd >= 0 && fstat(wanted.fd, &wanted.status) == 0)
		wanted.elf = elf_begin(wanted.fd, ELF_C_READ, NULL);
	mapping->bias = mapping->start - mapping->offset;
	if (wanted.elf != NULL && find_bias(mapping, wanted.elf)) {
		file_identify(wanted.elf, &id, &code_hash);
		wanted.build = (struct build){ mapping->path, id, code_hash };
		/* The loader has added that to the pointers to its exported names. */
		wanted.bias = is_copy ? mapping->bias : 0;
	} else if (wanted.fd >= 0) {
		elf_end(wanted.elf);
		close(wanted.fd);
		wanted = (struct object){ wanted.build, .root = wanted.root, .fd = -1 };
	}
	mapping->object = symbols_object(symbols, &wanted);
	free(wanted.root);
	free(id);
	free(code_hash);
}
