/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * POWER's event-based branches. The kernel lends the thread the PMU, and only saves and restores
 * the PMC, so the library loads it and keeps the count.
 */

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>

#include "base/error.h"
#include "counter/counter.h"
#include "rte_pmu_pmc_ppc64.h"

#define SPR_MMCR0 779
#define SPR_EBBHR 804
/* Always written whole: QEMU ignores the SPRs that set and clear its bits. */
#define SPR_BESCR 806

#define BESCR_GE (UINT64_C(1) << 63)
#define BESCR_PME (UINT64_C(1) << 32)
#define MMCR0_FC UINT64_C(0x80000000)
#define MMCR0_PMAE UINT64_C(0x04000000)
#define MMCR0_PMAO UINT64_C(0x80)

#define CONFIG_EBB (UINT64_C(1) << 63)
#define CONFIG_PMC(config) ((config) >> 16 & 0xf)
#define PMC1_CYCLES 0x1001e
#define PMC4_INSTRUCTIONS 0x400fa
#define PMC_OVERFLOW UINT64_C(0x80000000)

#define MTSPR(spr, value) \
	__asm__ volatile("mtspr %0, %1" : : "i"(spr), "r"((uint64_t)(value)) : "memory")

/* In ebb_ppc64_entry.S, which saves the interrupted code's registers round the handler. */
void pmu_ebb_entry(void);
void pmu_ebb_handle(void);

static __thread struct rte_pmu_counter *current __attribute__((tls_model("initial-exec")));
static __thread bool handling __attribute__((tls_model("initial-exec")));

int
pmu_ebb_prepare(struct rte_pmu_counter *counter, union pmu_attr *attr)
{
	const char *name = counter->event.name;

	if (!(getauxval(AT_HWCAP2) & PPC_FEATURE2_HAS_EBB))
		return pmu_fail(-ENOTSUP, "%s: this CPU has no event-based branches.", name);
	if (counter->conf.target != RTE_PMU_TARGET_SELF || counter->conf.period >= PMC_OVERFLOW)
		return pmu_fail(-EINVAL,
				"%s: EBB is for the calling thread, with a period below 2^31.",
				name);
	if (current != NULL)
		return pmu_fail(-EBUSY, "%s: a thread can have only one EBB counter.", name);
	if (attr->perf.type == PERF_TYPE_HARDWARE &&
	    attr->perf.config <= PERF_COUNT_HW_INSTRUCTIONS) {
		attr->perf.type = PERF_TYPE_RAW;
		attr->perf.config = attr->perf.config == 0 ? PMC1_CYCLES : PMC4_INSTRUCTIONS;
	}
	counter->pmc = attr->perf.type == PERF_TYPE_RAW ? CONFIG_PMC(attr->perf.config) : 0;
	if (counter->pmc < 1 || counter->pmc > 6)
		return pmu_fail(-EINVAL,
				"%s: EBB needs an event code that names its PMC, such as r1001e.",
				name);
	attr->perf.config |= CONFIG_EBB;
	attr->perf.pinned = 1;
	attr->perf.exclusive = 1;
	current = counter;
	return 0;
}

bool
pmu_ebb_is_mine(const struct rte_pmu_counter *counter)
{
	return counter == current;
}

void
pmu_ebb_release(const struct rte_pmu_counter *counter)
{
	if (counter != current)
		return;
	pmu_ebb_hold();
	current = NULL;
}

/* So that the PMC overflows at the end of the present period. */
static void
pmc_load(struct rte_pmu_counter *counter)
{
	uint64_t period = counter->conf.period;
	uint64_t value = PMC_OVERFLOW - period + (counter->own.count - counter->origin) % period;

	counter->own_start.count = value;
	switch (counter->pmc) {
	case 1:
		MTSPR(771, value);
		break;
	case 2:
		MTSPR(772, value);
		break;
	case 3:
		MTSPR(773, value);
		break;
	case 4:
		MTSPR(774, value);
		break;
	case 5:
		MTSPR(775, value);
		break;
	default:
		MTSPR(776, value);
		break;
	}
}

/* An overflow freezes the counters, and turns further alerts off. */
static void
thaw(void)
{
	uint64_t mmcr0;

	__asm__ volatile("mfspr %0, %1" : "=r"(mmcr0) : "i"(SPR_MMCR0));
	MTSPR(SPR_MMCR0, (mmcr0 & ~(MMCR0_FC | MMCR0_PMAO)) | MMCR0_PMAE);
}

void
pmu_ebb_arm(struct rte_pmu_counter *counter)
{
	/* Loading a PMC that is running would lose what it has counted since it was read. */
	if (counter->armed)
		return;
	counter->armed = true;
	MTSPR(SPR_EBBHR, (uintptr_t)pmu_ebb_entry);
	pmc_load(counter);
	if (!handling)
		thaw();
}

void
pmu_ebb_update(struct rte_pmu_counter *counter)
{
	uint64_t value;

	if (!counter->armed)
		return;
	value = __rte_pmu_pmc_read(counter->pmc);
	counter->own.count += (uint32_t)(value - counter->own_start.count);
	counter->own_start.count = value;
}

void
pmu_ebb_hold(void)
{
	MTSPR(SPR_BESCR, 0);
}

/* In the handler, it is the return that lets branches come again. */
void
pmu_ebb_resume(const struct rte_pmu_counter *counter)
{
	while (!handling) {
		MTSPR(SPR_BESCR, counter->armed ? BESCR_GE | BESCR_PME : 0);
		/* Overflows that came while branches were held back are still owed. */
		if (counter->pending == 0 &&
		    (!counter->armed || __rte_pmu_pmc_read(counter->pmc) < PMC_OVERFLOW))
			return;
		pmu_ebb_handle();
	}
}

void
pmu_ebb_handle(void)
{
	int saved = errno;

	pmu_ebb_hold();
	handling = true;
	if (current != NULL) {
		pmu_ebb_update(current);
		current->overflowed(current);
	}
	/* The callback may have stopped or reset the counter. */
	if (current != NULL && current->armed) {
		pmu_ebb_update(current);
		pmc_load(current);
		thaw();
		MTSPR(SPR_BESCR, BESCR_PME);
	}
	handling = false;
	errno = saved;
}

/* fork() clears the EBB registers. */
static void
after_fork(void)
{
	current = NULL;
}

RTE_INIT(ebb_init)
{
	pthread_atfork(NULL, NULL, after_fork);
}
