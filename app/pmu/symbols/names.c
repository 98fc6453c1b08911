/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The functions, files and lines at an address of one object. */

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <elfutils/libdwelf.h>

#include "sample/samples.h"
#include "symbols/object.h"

/* libiberty has its own GCC_VERSION, as DPDK does, and would declare a basename() of its own. */
#undef GCC_VERSION
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#define MAX_INLINED 32
#define MAX_SCOPES 256 /* Damaged debug information may nest without end. */

struct names {
	const struct object *object;
	const struct folders *folders;
	Dwfl *session;
	int debug_fd; /* libdw's to close. The program's own, if it has no other. */
	bool has_sought_debug;
	struct ranges symbols;
	char *kernel_text;
	Dwarf *dwarf; /* Or NULL. */
	uint64_t dwarf_shift; /* What to add to an address, to have it as the DWARF does. */
	struct ranges units; /* Within each are its functions, once they have been needed. */
	Dwarf *shared;
	int shared_fd;
};

/*
 * libdw asks once for the debug file, and perhaps again for dwz's shared file, which it would not
 * check. Its own search comes last for the sake of debuginfod, which it asks only if
 * DEBUGINFOD_URLS is set.
 */
static int
find_debug(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base, const char *path,
	   const char *link, GElf_Word crc, char **found)
{
	struct names *names = *user;
	GElf_Addr bias;
	int fd;

	if (names->has_sought_debug ||
	    file_has_section(dwfl_module_getelf(module, &bias), ".debug_info"))
		return -1;
	names->has_sought_debug = true;
	fd = file_find_debug(names->object, names->folders, link, crc);
	if (fd < 0 && names->object->build.id[0] != '\0' && getenv("DEBUGINFOD_URLS") != NULL)
		fd = dwfl_standard_find_debuginfo(module, user, name, base, path, link, crc, found);
	if (fd >= 0)
		names->debug_fd = fd;
	return fd;
}

/*
 * Of a function's aliases, the first global one, or else the first weak one. That is how
 * dwfl_module_addrinfo() chooses, and scripts have its names from the reports of release 1.0.
 */
static unsigned int
rank_of(const GElf_Sym *symbol, int index)
{
	unsigned int binding = GELF_ST_BIND(symbol->st_info);

	return (binding == STB_GLOBAL) << 30 | (binding == STB_WEAK) << 29 |
	       ((1u << 29) - 1 - RTE_MIN(index, 1 << 28));
}

static void
read_symbols(struct names *names, Dwfl_Module *module)
{
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr start;
		GElf_Sym symbol;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);

		/* Without its size, a symbol would lend its name to the stripped code after it. */
		if (name == NULL || name[0] == '\0' || symbol.st_size == 0 ||
		    section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_TLS ||
		    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			continue;
		start -= names->object->bias;
		ranges_add(&names->symbols, &(struct range){ start, start + symbol.st_size,
							     rank_of(&symbol, i), name });
	}
	ranges_sort(&names->symbols);
}

static int
add_die(Dwarf_Die *die, void *ranges)
{
	Dwarf_Addr base, start, end;

	/* Code that the linker threw away is left at 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start != 0 && start < end)
			ranges_add(ranges,
				   &(struct range){ start, end, .die = dwarf_dieoffset(die) });
	return DWARF_CB_OK;
}

/* False if part of the DWARF is in a file that cannot be found. Its strings are there. */
static bool
join_shared(struct names *names, Dwarf *dwarf)
{
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);

	if (size <= 0)
		return size == 0;
	names->shared_fd =
		file_find_shared(names->object, names->folders, names->debug_fd, name, id, size);
	names->shared = names->shared_fd >= 0 ? dwarf_begin(names->shared_fd, DWARF_C_READ) : NULL;
	if (names->shared != NULL)
		dwarf_setalt(dwarf, names->shared);
	return names->shared != NULL;
}

/* Each unit is asked for its ranges, since clang writes no .debug_aranges. */
static void
read_units(struct names *names, Dwfl_Module *module)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	if (dwarf == NULL || !join_shared(names, dwarf))
		return;
	names->dwarf = dwarf;
	names->dwarf_shift = names->object->bias - bias;
	while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
		if (die.addr != NULL)
			add_die(&die, &names->units);
	ranges_sort(&names->units);
}

/* Takes the file over. */
static void
read_file(struct names *names, int fd)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug };
	const char *path = names->object->build.path;
	Dwfl_Module *module;
	void **user;

	names->debug_fd = fd;
	names->session = cli_need(dwfl_begin(&callbacks));
	module = dwfl_report_elf(names->session, path, path, fd, names->object->bias, true);
	dwfl_report_end(names->session, NULL, NULL);
	if (module == NULL) {
		close(fd);
		return;
	}
	dwfl_module_info(module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
	*user = names;
	read_symbols(names, module);
	read_units(names, module);
}

static struct names *
names_load(struct object *object, const struct folders *folders)
{
	struct names *names = cli_need(calloc(1, sizeof(*names)));
	int fd = -1;

	*names = (struct names){ object, folders, .shared_fd = -1 };
	if (build_is_kernel(&object->build)) {
		char boot[PMU_BOOT_ID_SIZE];

		pmu_boot_id(boot);
		/* The kernel moves at each boot, and its modules may have since a recording. */
		if (boot[0] != '\0' && strcmp(boot, object->build.id) == 0)
			names->kernel_text =
				kernel_read_symbols(&names->symbols, object->root != NULL);
	} else if (object->fd >= 0 && !file_has_changed(object)) {
		object->state = BUILD_FOUND;
		fd = fcntl(object->fd, F_DUPFD_CLOEXEC, 0);
	} else if (object->build.path[0] != '\0') {
		fd = file_find_program(object, folders);
	}
	if (fd >= 0)
		read_file(names, fd);
	return names;
}

void
names_free(struct names *names)
{
	if (names == NULL)
		return;
	ranges_clear(&names->symbols);
	ranges_clear(&names->units);
	dwfl_end(names->session);
	dwarf_end(names->shared);
	if (names->shared_fd >= 0)
		close(names->shared_fd);
	free(names->kernel_text);
	free(names);
}

/* A new string, with no version or kernel module after it. Rust's older names are C++'s too. */
static char *
demangle(const char *symbol)
{
	char *bare = cli_need(strndup(symbol, strcspn(symbol, "@\t")));
	char *name = rust_demangle(bare, DMGL_NO_OPTS) ?: cplus_demangle_v3(bare, DMGL_ANSI);

	if (name == NULL)
		return bare;
	free(bare);
	return name;
}

static char *
name_of_die(Dwarf_Die *die)
{
	Dwarf_Attribute value;
	const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &value));

	/* In C that is an alias for the linker, such as glibc's __GI_ ones. */
	if (name == NULL || (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0))
		name = dwarf_diename(die);
	return name != NULL ? demangle(name) : NULL;
}

/* Replace a scope by the one within it that holds the address, if there is one. */
static bool
enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for (int ret = dwarf_child(scope, &child); ret == 0; ret = dwarf_siblingof(&child, &child))
		if (dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	return false;
}

/* A compiler may split a function, and inline one part back into the other. That is no call. */
static bool
is_part_of(Dwarf_Die *inlined, Dwarf_Die *caller)
{
	Dwarf_Attribute value;
	const char *name = dwarf_diename(inlined);
	Dwarf_Word line, declared;

	return name != NULL && strcmp(name, dwarf_diename(caller) ?: "") == 0 &&
	       dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &value), &line) == 0 &&
	       dwarf_formudata(dwarf_attr_integrate(inlined, DW_AT_decl_line, &value), &declared) ==
		       0 &&
	       line == declared;
}

/* The function at an address, then those inlined there, outermost first. Returns how many. */
static unsigned int
find_functions(Dwarf *dwarf, struct range *unit, Dwarf_Die *unit_die, uint64_t address,
	       Dwarf_Die functions[MAX_INLINED])
{
	const struct range *function;
	unsigned int count = 0;
	Dwarf_Die scope;

	if (unit->inner == NULL) {
		unit->inner = cli_need(calloc(1, sizeof(*unit->inner)));
		dwarf_getfuncs(unit_die, add_die, unit->inner, 0);
		ranges_sort(unit->inner);
	}
	function = ranges_find(unit->inner, address);
	if (function == NULL || dwarf_offdie(dwarf, function->die, &scope) == NULL)
		return 0;
	functions[count++] = scope;
	for (int i = 0; i < MAX_SCOPES && count < MAX_INLINED && enter_scope(&scope, address); i++)
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine &&
		    !is_part_of(&scope, &functions[count - 1]))
			functions[count++] = scope;
	return count;
}

static void
set_line(struct frame *frame, const char *file, uint64_t line)
{
	if (file == NULL || line == 0 || line > INT32_MAX)
		return;
	frame->file = cli_need(strdup(file));
	frame->line = line;
}

/* A caller's line is the one at which the function within it was inlined. */
static void
set_call_line(struct frame *caller, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute value;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &value), &file) == 0 &&
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &value), &line) == 0 &&
	    dwarf_getsrcfiles(unit, &files, NULL) == 0)
		set_line(caller, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Returns how many frames there are, innermost first. */
static unsigned int
read_dwarf(struct names *names, uint64_t address, struct frame frames[MAX_INLINED])
{
	struct range *unit = ranges_find(&names->units, address);
	Dwarf_Die unit_die, functions[MAX_INLINED];
	unsigned int count;
	Dwarf_Line *line;
	int number;

	if (unit == NULL || dwarf_offdie(names->dwarf, unit->die, &unit_die) == NULL)
		return 1;
	line = dwarf_getsrc_die(&unit_die, address);
	if (dwarf_lineno(line, &number) == 0)
		set_line(&frames[0], dwarf_linesrc(line, NULL, NULL), number);
	count = find_functions(names->dwarf, unit, &unit_die, address, functions);
	for (unsigned int i = 0; i < count; i++) {
		frames[i].function = name_of_die(&functions[count - 1 - i]);
		if (i > 0)
			set_call_line(&frames[i], &unit_die, &functions[count - i]);
	}
	return RTE_MAX(count, 1u);
}

/* For the inline functions of our headers, and for a program that has the library linked in. */
static bool
is_own(const struct frame *frame)
{
	const char *name = frame->function ?: "", *file = frame->file ?: "";

	return strncmp(name + strspn(name, "_"), "rte_pmu_", strlen("rte_pmu_")) == 0 ||
	       strstr(file, "/lib/pmu/") != NULL || strstr(file, "/drivers/pmu/") != NULL;
}

unsigned int
names_look_up(struct object *object, const struct folders *folders, uint64_t address,
	      struct frame **result)
{
	struct frame frames[MAX_INLINED] = { 0 };
	const struct range *symbol = NULL;
	unsigned int count = 1;
	bool own = build_is_own(&object->build);

	if (object->names == NULL)
		object->names = names_load(object, folders);
	/* libdw has the file mapped, and would read what has been written there since. */
	if (!file_has_changed(object)) {
		symbol = ranges_find(&object->names->symbols, address);
		count = read_dwarf(object->names, address + object->names->dwarf_shift, frames);
	}
	/* The symbol's name is the same with debug information and without. */
	if (symbol != NULL) {
		text_free(frames[count - 1].function);
		frames[count - 1].function = demangle(symbol->name);
	}
	for (unsigned int i = count; i-- > 0;)
		frames[i].own = own = own || is_own(&frames[i]);
	*result = memcpy(cli_need(calloc(count, sizeof(*frames))), frames, count * sizeof(*frames));
	return count;
}
