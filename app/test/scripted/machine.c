/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <rte_log.h>

#include "machine.h"
#include "remove_tree.h"

struct file {
	const char *path, *text;
};

/* clang-format off */
#define CORE_PMU(name, type) \
	{ name }, { name "/type", type }, { name "/events" }, { name "/format" }, \
	{ name "/format/event", "config:0-7" }, { name "/format/umask", "config:8-15" }
#define TOPDOWN(name) \
	{ name "/events/slots", "event=0x00,umask=0x4" }, \
	{ name "/events/topdown-retiring", "event=0x00,umask=0x80" }, \
	{ name "/events/topdown-bad-spec", "event=0x00,umask=0x81" }

static const struct file icelake[] = {
	CORE_PMU("cpu", "4"), TOPDOWN("cpu"), { "cpu/caps" }, { "cpu/caps/max_precise", "3" },
	{ NULL },
};
static const struct file old_arm[] = {
	CORE_PMU("armv8_pmuv3_0", "4"), { "armv8_pmuv3_0/format/long", "config1:0" }, { NULL },
};
static const struct file hybrid[] = {
	CORE_PMU("cpu_core", "4"), TOPDOWN("cpu_core"), { "cpu_core/cpus", "0-15" },
	CORE_PMU("cpu_atom", RTE_STR(KERNEL_TYPE_ATOM)), { "cpu_atom/cpus", "16-23" },
	{ NULL },
};
#define SOCKET_PMU(name, type, event, scale, unit) \
	CORE_PMU(name, type), { name "/cpumask", "0,28" }, { name "/events/" event, "event=0x02" }, \
	{ name "/events/" event ".scale", scale }, { name "/events/" event ".unit", unit }
#define IMC(name, type) SOCKET_PMU(name, type, "cas_count_read", "6.103515625e-5", "MiB")
static const struct file server[] = {
	CORE_PMU("cpu", "4"),
	IMC("uncore_imc_0", "20"), IMC("uncore_imc_1", "21"), IMC("uncore_imc_10", "22"),
	IMC("uncore_imc_free_running_0", "30"),
	SOCKET_PMU("arm_dmc620_8c000", "31", "clk", "1", ""),
	SOCKET_PMU("arm_dmc620_8c400", "32", "clk", "1", ""),
	SOCKET_PMU("power", "40", "energy-pkg", "2.3283064365386962890625e-10", "Joules"),
	{ NULL },
};
/* clang-format on */

static char root[PATH_MAX];
static FILE *log_stream;
static char *log_text;
static size_t log_size;

static int
machine_start(const struct file *file)
{
	PMU_TEST_SKIP_UNLESS(kernel_reset(), "rdpmc does not fault here, so it cannot be scripted");
	snprintf(root, sizeof(root), "%s/pmu-sysfs-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	/* Some cases give up their privileges. */
	TEST_ASSERT(mkdtemp(root) != NULL && chmod(root, 0755) == 0, "%s", root);
	for (; file->path != NULL; file++) {
		char path[2 * PATH_MAX];
		FILE *f;

		snprintf(path, sizeof(path), "%s/%s", root, file->path);
		if (file->text == NULL) {
			TEST_ASSERT_SUCCESS(mkdir(path, 0755), "%s", path);
			continue;
		}
		f = fopen(path, "w");
		TEST_ASSERT(f != NULL && fprintf(f, "%s\n", file->text) > 0 && fclose(f) == 0, "%s",
			    path);
	}
	setenv("RTE_PMU_SYSFS", root, 1);
	if (log_stream == NULL)
		log_stream = open_memstream(&log_text, &log_size);
	rte_openlog_stream(log_stream);
	fflush(log_stream);
	return rte_pmu_init();
}

int
machine_icelake(void)
{
	return machine_start(icelake);
}

int
machine_old_arm(void)
{
	PMU_TEST_STEP(machine_start(old_arm));
	kernel_set_arm64(true);
	kernel.chains = kernel.no_rdpmc = true;
	return TEST_SUCCESS;
}

int
machine_hybrid(void)
{
	return machine_start(hybrid);
}

int
machine_server(void)
{
	return machine_start(server);
}

void
machine_remove(void)
{
	remove_tree(root);
}

void
machine_stop(void)
{
	rte_pmu_fini();
	machine_remove();
	if (kernel.descriptors != 0 || kernel.mappings != 0) {
		printf("FAIL: %u descriptors and %u mappings leaked\n", kernel.descriptors,
		       kernel.mappings);
		exit(EXIT_FAILURE);
	}
}

unsigned int
machine_log_count(const char *words)
{
	unsigned int count = 0;

	for (const char *at = log_text; (at = strstr(at, words)) != NULL; at++)
		count++;
	return count;
}
