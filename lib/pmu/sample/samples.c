/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_common.h>

#include "base/json.h"
#include "sample/samples.h"

void
pmu_samples_free(struct pmu_samples *list)
{
	while (list != NULL) {
		struct pmu_samples *next = list->next;

		pmu_profile_clear(&list->profile);
		free(list->error);
		free(list);
		list = next;
	}
}

void
pmu_boot_id(char id[PMU_BOOT_ID_SIZE])
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	ssize_t size = fd >= 0 ? read(fd, id, PMU_BOOT_ID_SIZE - 1) : 0;

	if (fd >= 0)
		close(fd);
	id[size > 0 ? size - 1 : 0] = '\0';
}

struct addresses {
	json_t *counts;
	bool has_kernel;
	int failed;
};

static void
add_address(uint64_t address, uint64_t count, void *arg)
{
	struct addresses *addresses = arg;
	char key[20];

	snprintf(key, sizeof(key), "%" PRIx64, address);
	addresses->failed |= pmu_json_put(addresses->counts, key, count);
	addresses->has_kernel |= address >> 63;
}

json_t *
pmu_samples_line(const struct pmu_samples *samples)
{
	struct addresses addresses = { json_object() };
	json_t *line = json_pack("{ss si so sI sI sI}", "type", "samples", "lcore", samples->lcore,
				 "event", pmu_json_text(samples->event), "period",
				 (json_int_t)samples->period, "lost", (json_int_t)samples->lost,
				 "throttled", (json_int_t)samples->throttled);
	char boot[PMU_BOOT_ID_SIZE];
	int failed = 0;

	pmu_profile_each(&samples->profile, add_address, &addresses);
	if (samples->throttled > 0 || samples->throttled_ns > 0)
		failed |= json_object_set_new(line, "throttled_ns",
					      json_integer((json_int_t)samples->throttled_ns));
	if (samples->waited_ns > 0)
		failed |= json_object_set_new(line, "waited_ns",
					      json_integer((json_int_t)samples->waited_ns));
	if (samples->unloads > 0)
		failed |= pmu_json_put(line, "unloads", samples->unloads);
	if (samples->tickless)
		failed |= json_object_set_new(line, "nohz_full", json_true());
	if (samples->error != NULL)
		failed |= json_object_set_new(line, "error", pmu_json_text(samples->error));
	if (addresses.has_kernel) {
		pmu_boot_id(boot);
		failed |= json_object_set_new(line, "boot_id", pmu_json_text(boot));
	}
	if (samples->profile.tree != NULL)
		failed |= json_object_set(line, "addresses", addresses.counts);
	json_decref(addresses.counts);
	if ((failed | addresses.failed) == 0)
		return line;
	json_decref(line);
	return NULL;
}

uint64_t
pmu_throttle_step(uint64_t *since, uint64_t now, bool throttled)
{
	struct timespec tick;
	uint64_t ns = 0;

	/* The next tick ends it for a thread that runs. Any more was sleep, which has no samples.
	 */
	if (*since != 0 && now > *since && clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0)
		ns = RTE_MIN(now - *since, (uint64_t)tick.tv_nsec);
	*since = throttled ? now : 0;
	return ns;
}

uint64_t
pmu_counter_wait(const struct pmu_ring_times *before, const struct pmu_ring_times *now)
{
	uint64_t enabled = now->enabled_ns - before->enabled_ns;
	uint64_t waited = enabled - RTE_MIN(enabled, now->running_ns - before->running_ns);

	if (waited > 0 && waited == enabled)
		return UINT64_MAX;
	return waited > enabled / 100 ? waited : 0;
}
