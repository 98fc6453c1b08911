/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LIBRARY_H
#define PMU_LIBRARY_H

/* The library's life: references, settings, and the stages that follow the lcore groups. */

#include <stdbool.h>

struct pmu_lcore;

/* What a stage needs to be told. Every call is made with the lock held. */
struct pmu_stage {
	/* Apply its settings, once. True if they need the library to stay in use. */
	bool (*configure)(void);
	void (*event_added)(void);
	void (*lcore_open)(struct pmu_lcore *lcore); /* On the lcore's thread. */
	void (*lcore_changed)(struct pmu_lcore *lcore); /* On its thread, and with no lock. */
	void (*lcore_close)(struct pmu_lcore *lcore); /* On any thread. */
	void (*stop)(void); /* At the last rte_pmu_fini(), after every lcore_close. */
	void (*forked)(void); /* In the child, in place of lcore_close and stop. */
};

extern const struct pmu_stage *const pmu_stages[];
extern const struct pmu_stage pmu_note_stage;

#define PMU_STAGES_CALL(hook, ...) \
	do { \
		for (const struct pmu_stage *const *stage_ = pmu_stages; *stage_ != NULL; \
		     stage_++) \
			if ((*stage_)->hook != NULL) \
				(*stage_)->hook(__VA_ARGS__); \
	} while (0)

/* The lock is recursive. No lcore takes it in its steady state. */
void pmu_lock(void);
void pmu_unlock(void);

/* Apply the settings if that is due. 0 if the library is in use, or else -ENODEV. */
int pmu_library_check(void);

/* The same, and take the lock on success. */
int pmu_library_lock(void);

/* Counts the times that the library has gone out of use, and so has forgotten its events. */
unsigned int pmu_library_epoch(void);

/* settings.c */

/* A variable's value, or NULL if it is unset or blank. */
const char *pmu_setting(const char *name);

/* Apply every setting, under the lock. True if any needs the library to stay in use. */
bool pmu_settings_apply(void);

#endif /* PMU_LIBRARY_H */
