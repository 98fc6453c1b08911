/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Getting the plugin into the application. */

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <rte_common.h>

#include "cli.h"
#include "record/record.h"

/* Beside this program in the build tree or in a prefix that may have been moved. */
static char *
plugin_folder(void)
{
	static const char *const places[] = { PMU_BUILD_PLUGIN_DIR, PMU_INSTALLED_PLUGIN_DIR };
	char self[PATH_MAX], *found = NULL;
	const char *own = realpath("/proc/self/exe", self) != NULL ? dirname(self) : ".";

	for (size_t i = 0; found == NULL && i < RTE_DIM(places); i++) {
		char *path = cli_format("%s/%s/" PMU_PLUGIN_NAME, own, places[i]);

		found = realpath(path, NULL);
		free(path);
	}
	if (found == NULL)
		cli_fail("cannot find " PMU_PLUGIN_NAME " in %s/" PMU_INSTALLED_PLUGIN_DIR ".",
			 own);
	*strrchr(found, '/') = '\0';
	return found;
}

static void
explain_static(void)
{
	char *folder = plugin_folder(), *library = cli_format("%s/" PMU_BUILD_LIB_DIR, folder);
	char *built = realpath(library, NULL);

	fprintf(stderr,
		"Link it with -Wl,--export-dynamic, as DPDK's own flags do. Or link the plugin\n"
		"into it, with no source changes: put these flags before DPDK's own.\n"
		"    -L'%s'%s%s%s " PMU_LINK_FLAGS "\n"
		"Where dpdk-pmu is installed, "
		"\"pkg-config --libs libdpdk-pmu-ethdev\" gives the same.\n",
		folder, built != NULL ? " -L'" : "", built != NULL ? built : "",
		built != NULL ? "'" : "");
	free(built);
	free(library);
	free(folder);
}

static char *
find_program(const char *name)
{
	const char *path = getenv("PATH");
	struct stat status;

	if (strchr(name, '/') != NULL)
		return cli_format("%s", name);
	for (path = path != NULL ? path : "/usr/bin:/bin";; path += strcspn(path, ":") + 1) {
		int len = (int)strcspn(path, ":");
		char *file = cli_format("%.*s%s%s", len, path, len > 0 ? "/" : "", name);

		if (access(file, X_OK) == 0 && stat(file, &status) == 0 && S_ISREG(status.st_mode))
			return file;
		free(file);
		if (path[len] == '\0')
			cli_fail("%s: there is no such program on the PATH.", name);
	}
}

struct linkage {
	bool needs_eal; /* As a shared library. */
	bool has_trace_points; /* As any program with EAL in it has, stripped or not. */
	bool exports_eal;
	bool has_plugin;
};

static bool
needs_eal(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) != NULL; i++) {
		const char *name = entry.d_tag == DT_NEEDED ?
					   elf_strptr(elf, header->sh_link, entry.d_un.d_val) :
					   NULL;

		if (name != NULL && strncmp(name, "librte_eal.so", 13) == 0)
			return true;
	}
	return false;
}

static bool
exports_eal(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol) != NULL; i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (symbol.st_shndx != SHN_UNDEF && name != NULL &&
		    strcmp(name, "rte_get_tsc_hz") == 0)
			return true;
	}
	return false;
}

static struct linkage
inspect(const char *file)
{
	int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) != EV_NONE ?
			   elf_begin(fd, ELF_C_READ_MMAP, NULL) :
			   NULL;
	struct linkage linkage = { 0 };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (elf != NULL && elf_getshdrstrndx(elf, &names) == 0 &&
	       (section = elf_nextscn(elf, section)) != NULL &&
	       gelf_getshdr(section, &header) != NULL) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		name = name != NULL ? name : "";
		linkage.needs_eal |=
			header.sh_type == SHT_DYNAMIC && needs_eal(elf, section, &header);
		linkage.exports_eal |=
			header.sh_type == SHT_DYNSYM && exports_eal(elf, section, &header);
		linkage.has_trace_points |= strcmp(name, "__rte_trace_point") == 0;
		linkage.has_plugin |= strcmp(name, ".note.dpdk-pmu-ethdev") == 0;
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return linkage;
}

/* The loader and the library both ignore the environment of a program that gains privileges. */
static bool
gains_privileges(const char *file)
{
	struct stat status;

	return stat(file, &status) == 0 &&
	       (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
		((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
		(getuid() != 0 && getxattr(file, "security.capability", NULL, 0) > 0));
}

static void
add_to_list(const char *name, const char *item)
{
	const char *old = getenv(name);
	bool any = old != NULL && old[0] != '\0';
	/* Last, since a sanitizer's library must come first. */
	char *list = cli_format("%s%s%s", any ? old : "", any ? ":" : "", item);

	setenv(name, list, 1);
	free(list);
}

void
setup_plugin(const char *program)
{
	char *file = find_program(program), *folder, *path;
	struct linkage linkage = inspect(file);

	if (access(file, X_OK) < 0)
		cli_fail("%s: %s.", file, strerror(errno));
	if (gains_privileges(file))
		cli_fail("%s is set-user-ID or has file capabilities, so it takes no plugin or "
			 "settings from the environment. Record it as root.",
			 file);
	setenv("RTE_PMU_FLUSH_ON_SIGNAL", "1", 1);
	if (linkage.has_trace_points && !linkage.needs_eal && !linkage.exports_eal &&
	    !linkage.has_plugin) {
		reasons_add(cli_format("%s has DPDK linked statically and does not export its "
				       "symbols, so its ports are not measured.",
				       file));
		explain_static();
	}
	free(file);
	if (linkage.has_plugin)
		return;
	folder = plugin_folder();
	path = cli_format("%s/" PMU_PLUGIN_NAME, folder);
	/* LD_PRELOAD splits at blanks, and the search path does not. */
	if (strchr(folder, ' ') != NULL)
		add_to_list("LD_LIBRARY_PATH", folder);
	add_to_list("LD_PRELOAD", strchr(folder, ' ') != NULL ? PMU_PLUGIN_NAME : path);
	/* ASan refuses to start behind a preloaded library, which might have its own malloc(). */
	add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
	free(path);
	free(folder);
}
