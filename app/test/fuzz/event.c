/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Event lists, resolved against a small hybrid machine. An input is LIST, or else LIST, a zero
 * byte, a byte that picks one of the machine's sysfs or event files, and what that file is to hold.
 */

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <rte_common.h>

#include "../remove_tree.h"
#include "event/metric.h"
#include "event/vendor.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const files[][2] = {
	{ "cpu_core/type", "4" },
	{ "cpu_core/cpus", "0-1" },
	{ "cpu_core/caps/pmu_name", "tremont" }, /* libpfm4 has few names to search for it. */
	{ "cpu_core/format/event", "config:0-7,32-35" },
	{ "cpu_core/format/umask", "config:8-15" },
	{ "cpu_core/format/inv", "config:23" },
	{ "cpu_core/format/ldlat", "config1:0-15" },
	{ "cpu_core/events/slots", "event=0x00,umask=0x4" },
	{ "cpu_core/events/topdown-retiring", "event=0x00,umask=0x80" },
	{ "cpu_atom/type", "8" },
	{ "cpu_atom/cpus", "2-3" },
	{ "cpu_atom/format/event", "config:0-7" },
	{ "cpu_atom/events/mem-loads", "event=0xd0" },
	{ "uncore_imc_0/type", "12" },
	{ "uncore_imc_0/cpumask", "0" },
	{ "uncore_imc_0/format/event", "config3:0-63" },
	{ "uncore_imc_0/format/core", "config3:16-31" },
	{ "uncore_imc_0/events/cas", "event=4,core=?" },
	{ "uncore_imc_0/events/cas.scale", "6.103515625e-5" },
	{ "uncore_imc_0/events/cas.unit", "MiB" },
	/* Event files, in a folder that its dot keeps from being taken for a PMU. */
	{ ".files/mapfile.csv", "GenuineIntel-6-(97|9A),V1,/cpu/a.json,hybridcore,,,Core\n"
				"GenuineIntel-6-97,v1,cpu,core" },
	{ ".files/cpu/a.json", "[{\"EventName\":\"A.B\",\"EventCode\":\"0x2a\"}]" },
};

static char root[] = "/tmp/dpdk-pmu-fuzz.XXXXXX";

static void
file_put(size_t index, const void *data, size_t size)
{
	char path[PATH_MAX];
	FILE *f;

	snprintf(path, sizeof(path), "%s/%s", root, files[index][0]);
	for (char *slash = path + sizeof(root); (slash = strchr(slash, '/')) != NULL; slash++) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	/* Some file systems flush a file that is truncated and written again. */
	remove(path);
	f = fopen(path, "w");
	if (f == NULL || fwrite(data, 1, size, f) != size || fclose(f) != 0)
		abort();
}

static void
file_restore(size_t index)
{
	file_put(index, files[index][1], strlen(files[index][1]));
}

static void
remove_root(void)
{
	remove_tree(root);
}

int
LLVMFuzzerInitialize(int *argc __rte_unused, char ***argv __rte_unused)
{
	if (mkdtemp(root) == NULL)
		abort();
	atexit(remove_root);
	for (size_t i = 0; i < RTE_DIM(files); i++)
		file_restore(i);
	setenv("RTE_PMU_SYSFS", root, 1);
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	return 0;
}

static void
fail(const char *item, const char *problem)
{
	fprintf(stderr, "%s: %s (%s)\n", item, problem, rte_pmu_last_error());
	abort();
}

static int
refused(const char *item, int error, void *arg __rte_unused)
{
	if (error != -EINVAL && error != -ENODEV && error != -EIO && error != -EACCES)
		fail(item, "an errno that is not documented");
	/* Finding the nearest names is slow, so do it once for each input. */
	return error == -ENODEV ? -ENODEV : 0;
}

/* The name that an event is reported under must bring the same event back. */
static int
resolve(const char *item, void *arg __rte_unused)
{
	struct pmu_event event, again;
	int ret = pmu_event_resolve(item, RTE_PMU_CPU_ANY, &event);

	if (ret < 0 || event.labelled || strlen(event.name) > RTE_PMU_EVENT_MAX_LEN)
		return ret;
	if (pmu_event_resolve(event.name, RTE_PMU_CPU_ANY, &again) < 0 ||
	    !pmu_event_same(&event, &again))
		fail(event.name, "not the same event under its own name");
	return 0;
}

/* Not by way of a name, since that would read the files only once. */
static void
read_event_files(void)
{
	const struct pmu_cpu cpu = { "GenuineIntel-6-97-2", PMU_MAKER_INTEL, NULL };
	struct pmu_folder_choice choice;
	struct pmu_table table = { 0 };
	char folder[PATH_MAX];
	int ret;

	snprintf(folder, sizeof(folder), "%s/.files", root);
	ret = pmu_folder_choose(folder, "cpu_core", &cpu, &choice);
	if (ret == 0)
		ret = pmu_table_read(&table, &choice, "cpu_core", cpu.maker);
	if (ret < 0 && strstr(rte_pmu_last_error(), ".files") == NULL)
		fail(folder, "a refusal that names no file");
	for (size_t i = 0; i < table.count; i++)
		if (pmu_table_find(&table, table.entries[i].name) != &table.entries[i])
			fail(table.entries[i].name, "not found in its own table");
	pmu_table_free(&table);
	globfree(&choice.files);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *list = strndup((const char *)data, size);
	size_t len = strlen(list), index = len + 1 < size ? data[len + 1] : SIZE_MAX;

	if (index < RTE_DIM(files))
		file_put(index, data + len + 2, size - len - 2);
	if (index < RTE_DIM(files) && files[index][0][0] == '.')
		read_event_files();
	pmu_event_each(list, resolve, refused, NULL);
	if (index < RTE_DIM(files))
		file_restore(index);
	free(list);
	return 0;
}
