/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_OBJECT_H
#define SYMBOLS_OBJECT_H

/* What this folder's files share. */

#include <sys/stat.h>

#include <elfutils/libdwfl.h>

#include "symbols/recorded.h"
#include "table.h"

/* The code hash of a file that could not be read. No file has it, so none is taken for that one. */
#define CODE_HASH_UNKNOWN "unknown"

/* A build, and its file on this machine. */
struct object {
	/* These never change once a place has been asked to be named. */
	struct build build;
	int64_t ran_ns; /* For a recorded build with no id or hash, when it was running. Or 0. */
	struct stat status; /* Of a live one's file, as it was opened. */
	char *root; /* The way to its process's root folder, or NULL. */
	uint64_t bias; /* Where it was loaded, if the file is a copy of memory. */
	int fd; /* A live one's file, or -1. */

	/* The unwinder's. libelf's handles are not for two threads, so naming has its own. */
	Elf *elf;
	Dwarf_CFI *eh_frame;
	Dwarf *debug_frame;
	bool has_sought_debug_frame;

	/* Naming's. */
	struct names *names;
	enum build_state state;
};

static inline struct object *
object_of(const struct build *build)
{
	return (struct object *)(uintptr_t)build;
}

/* symbols.c */

/* Find an object or add it. The strings are copied, and the file and its handle are taken over. */
struct object *symbols_object(struct symbols *symbols, const struct object *wanted);

const struct place *object_place(struct symbols *symbols, struct object *object, uint64_t address);

/* The place of code that is in no file, or in one that is not known. */
const struct place *symbols_nowhere(struct symbols *symbols);

const struct place *symbols_kernel_place(struct symbols *symbols, uint64_t address);

/* file.c */

/* -1 unless it is a regular file. */
int file_open(int folder, const char *path);

/* New strings, of which one is empty. */
void file_identify(Elf *elf, char **id, char **code_hash);

bool file_has_section(Elf *elf, const char *name);

/* Whether a live object's file has been written over since it was opened. */
bool file_has_changed(const struct object *object);

/* The file of a recorded build, or failing that its debug file. -1, with object->state, if none. */
int file_find_program(struct object *object, const struct folders *folders);

/* The debug file of a program, or -1. The link, which may be NULL, is its .gnu_debuglink. */
int file_find_debug(const struct object *object, const struct folders *folders, const char *link,
		    uint32_t crc);

/* The file that dwz has moved part of a debug file to, or -1. */
int file_find_shared(const struct object *object, const struct folders *folders, int debug_fd,
		     const char *name, const void *id, size_t id_size);

/* names.c */

/* A new array, with its own strings, of which there is at least one. It may take seconds. */
unsigned int names_look_up(struct object *object, const struct folders *folders, uint64_t address,
			   struct frame **frames);
void names_free(struct names *names);

/* ranges.c: things that are found by an address within them. A zeroed set is empty. */

struct range {
	uint64_t start, end;
	unsigned int rank; /* Of those that start together, the highest is found. */
	const char *name;
	Dwarf_Off die;
	struct ranges *inner; /* Or NULL. It is freed with this. */
};

struct ranges {
	struct range *at;
	size_t count;
};

void ranges_add(struct ranges *ranges, const struct range *range);
void ranges_sort(struct ranges *ranges);
struct range *ranges_find(const struct ranges *ranges, uint64_t address);
void ranges_clear(struct ranges *ranges);

/* kernel.c */

/* Add the running kernel's functions, if it shows them. Returns the text that their names are in.
 */
char *kernel_read_symbols(struct ranges *functions, bool with_modules);

/* mapping.c */

/* Some code of a live process. */
struct mapping {
	uint64_t start, end, offset;
	uint64_t device, inode;
	char *path; /* Empty for code that is in no file, or where it is not known what ran. */
	uint64_t since; /* The tsc. */
	int64_t seen_ns; /* A time of day at which it was mapped. */
	struct object *object; /* NULL until it is needed. */
	uint64_t bias;
};

/*
 * Call back with each line of a process's maps, given its folder in /proc. The path is the caller's
 * only for the call, and `flags` is such as "r-xp".
 */
typedef void (*mapping_cb)(const struct mapping *mapping, const char *flags, void *arg);
void mappings_read(int process, mapping_cb cb, void *arg);

/* Cut " (deleted)" from the end of a path that the kernel gave, or all of one that is no file's. */
void mapping_clean_path(char *path);

/* Whether b holds all of a, from the same part of the same file. */
bool mapping_is_within(const struct mapping *a, const struct mapping *b);

bool mapping_is_there(const struct mapping *mapping, int process);

/* A file with all that the process has loaded of the mapping's own, or -1. */
int mapping_copy(const struct mapping *mapping, int process);

/* A file with a copy of this process's own vDSO, or -1. */
int mapping_copy_own_vdso(void);

/* mapped_file.c */

/* Set the object and bias. A mapping that another is known to have replaced is not `latest`. */
void mapping_open(struct mapping *mapping, struct symbols *symbols, int process, pid_t pid,
		  bool latest);

/* space.c */

/* space_place() is these two: learn of all that was mapped by then, and look there. */
void space_catch_up(struct space *space, uint64_t tsc);
const struct place *space_find(struct space *space, uint64_t tsc, uint64_t address);

#endif /* SYMBOLS_OBJECT_H */
