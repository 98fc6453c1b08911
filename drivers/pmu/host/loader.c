/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Finding the process's DPDK, and loading the plugin's core beside it. The core links no librte_*:
 * it takes DPDK's symbols from the global scope, whether a program or a library has them.
 */

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>
#include <rte_version.h>

#include "loader.h"
#include "tell.h"

static char own_folder[PATH_MAX];

void
loader_init(void)
{
	Dl_info info;

	if (dladdr(own_folder, &info) != 0 && realpath(info.dli_fname, own_folder) != NULL)
		strrchr(own_folder, '/')[1] = '\0';
	else
		own_folder[0] = '\0';
}

static struct link_map *
object_at(const void *address)
{
	void *object;
	Dl_info info;

	return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? object : NULL;
}

/* In a loaded object and those that it needs. One that has it is kept loaded. */
static void *
find_in(const char *path, const char *name)
{
	void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	void *function = handle != NULL ? dlsym(handle, name) : NULL;

	if (function != NULL && object_at(function) != object_at(own_folder))
		return function;
	if (handle != NULL)
		dlclose(handle);
	/* The failure is not the application's to find. */
	dlerror();
	return NULL;
}

void *
loader_find_from(const void *address, const char *name)
{
	const struct link_map *object = object_at(address);

	return object != NULL ? find_in(object->l_name, name) : NULL;
}

struct nth_object {
	unsigned int to_skip;
	char path[PATH_MAX];
};

/* Only the name is taken here: dlopen() inside dl_iterate_phdr() can deadlock. */
static int
take_path(struct dl_phdr_info *object, size_t size __rte_unused, void *arg)
{
	struct nth_object *nth = arg;

	return nth->to_skip-- == 0 &&
	       snprintf(nth->path, sizeof(nth->path), "%s", object->dlpi_name) >= 0;
}

void *
loader_find(const char *name)
{
	void *function = dlsym(RTLD_NEXT, name);
	struct nth_object nth;

	/* DPDK may be in the program itself, or in a module that is outside the global scope. */
	for (unsigned int n = 0; function == NULL; n++) {
		nth.to_skip = n;
		if (dl_iterate_phdr(take_path, &nth) == 0)
			break;
		function = find_in(nth.path, name);
	}
	return function;
}

/* A static DPDK keeps no ABI, so it must be of the very release. Vendors change the first word. */
static bool
is_own_release(const char *version)
{
	const char *number = strrchr(version, ' ');
	char own[16];

	snprintf(own, sizeof(own), " %d.%02d.", RTE_VER_YEAR, RTE_VER_MONTH);
	return number != NULL && strncmp(number, own, strlen(own)) == 0;
}

static bool
make_dpdk_global(void)
{
	static const char *const libraries[] = { PMU_DPDK_SONAMES };
	const char *(*version)(void) = loader_find("rte_version");

	if (dlopen(PMU_EAL_SONAME, RTLD_LAZY | RTLD_NOLOAD) != NULL) {
		/* If one is missing, loading the core names the symbol that it needed. */
		for (size_t i = 0; i < RTE_DIM(libraries); i++)
			dlopen(libraries[i], RTLD_LAZY | RTLD_GLOBAL);
		return true;
	}
	if (version != NULL && is_own_release(version())) {
		dlopen(object_at(version)->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
		return true;
	}
	host_tell("%s is not measured: it has %s, and the plugin was built for DPDK %d.%02d. Build "
		  "dpdk-pmu against the program's DPDK, with PKG_CONFIG_PATH set to the folder of "
		  "its libdpdk.pc, and use that build.",
		  program_invocation_short_name, version != NULL ? version() : "an unknown DPDK",
		  RTE_VER_YEAR, RTE_VER_MONTH);
	return false;
}

const struct host_hooks *
loader_load_core(void)
{
	const struct host_hooks *hooks = NULL;
	char path[PATH_MAX + 64];
	void *core;

	/* The program has a plugin of its own, which would count the same packets. */
	if (dlsym(RTLD_DEFAULT, "dpdk_pmu_ethdev_hooks") == NULL && make_dpdk_global()) {
		snprintf(path, sizeof(path), "%s" PMU_CORE_NAME, own_folder);
		core = dlopen(path, RTLD_NOW);
		hooks = core != NULL ? dlsym(core, "dpdk_pmu_ethdev_hooks") : NULL;
		if (hooks != NULL)
			hooks->load();
		else
			host_tell("%s is not measured: %s.", program_invocation_short_name,
				  dlerror());
	}
	dlerror();
	return hooks;
}
