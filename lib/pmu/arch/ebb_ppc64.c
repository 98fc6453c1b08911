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
#define SPR_BESCRS 800 /* Sets bits of BESCR. */
#define SPR_BESCRR 802 /* Clears them. */
#define SPR_EBBHR 804

#define BESCR_GE (UINT64_C(1) << 63)
#define BESCR_PME (UINT64_C(1) << 32)
#define BESCR_PMEO UINT64_C(1)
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
	MTSPR(SPR_BESCRR, BESCR_GE | BESCR_PME | BESCR_PMEO);
	current = NULL;
}

static void
pmc_load(struct rte_pmu_counter *counter, uint64_t events)
{
	uint64_t value = PMC_OVERFLOW - events;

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

	MTSPR(SPR_BESCRR, BESCR_PMEO);
	__asm__ volatile("mfspr %0, %1" : "=r"(mmcr0) : "i"(SPR_MMCR0));
	MTSPR(SPR_MMCR0, (mmcr0 & ~(MMCR0_FC | MMCR0_PMAO)) | MMCR0_PMAE);
}

void
pmu_ebb_arm(struct rte_pmu_counter *counter, uint64_t events)
{
	counter->armed = true;
	MTSPR(SPR_EBBHR, (uintptr_t)pmu_ebb_entry);
	pmc_load(counter, events);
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

static uint64_t
rest_of_period(const struct rte_pmu_counter *counter)
{
	return counter->conf.period - (counter->own.count - counter->origin) % counter->conf.period;
}

void
pmu_ebb_hold(void)
{
	MTSPR(SPR_BESCRR, BESCR_GE);
}

/* In the handler, it is the return that lets branches come again. */
void
pmu_ebb_resume(const struct rte_pmu_counter *counter)
{
	if (handling)
		return;
	if (counter->armed)
		MTSPR(SPR_BESCRS, BESCR_GE | BESCR_PME);
	/* Overflows that were found while branches were held back are still owed. */
	if (counter->untold > 0 ||
	    (counter->armed && __rte_pmu_pmc_read(counter->pmc) >= PMC_OVERFLOW)) {
		pmu_ebb_hold();
		pmu_ebb_handle();
		MTSPR(SPR_BESCRS, BESCR_GE);
	}
}

void
pmu_ebb_handle(void)
{
	int saved = errno;

	handling = true;
	if (current != NULL) {
		pmu_ebb_update(current);
		pmu_counter_notify(current);
	}
	/* The callback may have stopped or reset the counter. */
	if (current != NULL && current->armed) {
		pmu_ebb_update(current);
		pmc_load(current, rest_of_period(current));
		thaw();
		MTSPR(SPR_BESCRS, BESCR_PME);
	} else {
		MTSPR(SPR_BESCRR, BESCR_PME | BESCR_PMEO);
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
