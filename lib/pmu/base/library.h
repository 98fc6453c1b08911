/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LIBRARY_H
#define PMU_LIBRARY_H

/* The library's life: its lock, its references, and the modules that follow it. */

#include <stdbool.h>

#include <rte_common.h>

struct pmu_lcore;
struct pmu_loan;

/*
 * The rows of doc/architecture.md. Code uses only what is in a lower layer, or in its own folder.
 */
enum pmu_layer {
	PMU_LAYER_BASE,
	PMU_LAYER_COMPAT,
	PMU_LAYER_EVENT,
	PMU_LAYER_GROUP,
	PMU_LAYER_REGION,
	PMU_LAYER_OUTPUT,
};

/*
 * How a part of the library hears from the layers below it. Any callback may be NULL. Each is
 * called with the library's lock held, unless it says otherwise.
 */
struct pmu_module {
	enum pmu_layer layer;

	/* The library's life. Settings apply from the bottom up, and the rest from the top down. */
	int (*check)(void); /* A negative errno if the library cannot be used. It has no lock. */
	bool (*configure)(void); /* True if its settings need the library to stay in use. */
	void (*halt)(void); /* At the last rte_pmu_fini(): let no other thread use it any more. */
	void (*stop)(void); /* Once all have halted: free everything. */
	void (*forked)(void); /* In the child of a fork, in place of the two above. */

	void (*names_changed)(void); /* A region or a kind of span was registered. */

	/* The lcores' groups. */
	void (*events_changed)(void); /* One was added, or may now open where it had failed. */
	void (*lcore_open)(struct pmu_lcore *lcore); /* On the lcore's thread. */
	void (*lcore_close)(struct pmu_lcore *lcore); /* On any thread. */
	/* These two run on the lcore's thread with no lock, the second even in a signal handler. */
	void (*lcore_changed)(struct pmu_lcore *lcore); /* Its group has other members. */
	void (*lcore_broke)(struct pmu_lcore *lcore); /* Its group has missed events. */
};

/* By layer, lowest first. They are all registered before main(), so reading needs no lock. */
extern const struct pmu_module *pmu_modules[];
extern unsigned int pmu_nb_modules;

void pmu_module_register(const struct pmu_module *module);

/* Define and register a module, from the initializers of its fields. */
#define PMU_MODULE(name, ...) \
	RTE_INIT(name##_register) \
	{ \
		static const struct pmu_module module = { __VA_ARGS__ }; \
\
		pmu_module_register(&module); \
	}

/* From the top down, so that a module is done before those that it uses. */
#define PMU_MODULES_CALL(callback, ...) \
	do { \
		for (unsigned int module_ = pmu_nb_modules; module_-- > 0;) \
			if (pmu_modules[module_]->callback != NULL) \
				pmu_modules[module_]->callback(__VA_ARGS__); \
	} while (0)

/* The lock is recursive. No lcore takes it in its steady state. */
void pmu_lock(void);
void pmu_unlock(void);

/*
 * 0 if EAL is running and the library is in use, or else -ENODEV. The first applies the settings.
 */
int pmu_library_check(void);

/* The same, and take the lock on success. */
int pmu_library_lock(void);

/* The same as the check, for reads and regions: once the settings apply, it asks EAL nothing. */
int pmu_library_check_in_use(void);

/* Whether settings have put the library to use, which the application may know nothing of. */
bool pmu_library_is_held(void);

/* Counts the times that the library has gone out of use, and so has forgotten its events. */
unsigned int pmu_library_epoch(void);

/*
 * Whether another copy of the library was in the process before this one, which is then a plugin's
 * private copy. It leaves to the first what a process needs only once: telemetry and samples.
 */
bool pmu_library_is_second(void);

/*
 * Put a copy that nothing else uses to use, with a loan's settings, until the second call. That is
 * its last rte_pmu_fini(), so no other thread may be in the library by then.
 */
int pmu_library_lend(const struct pmu_loan *loan);
void pmu_library_take_back(void);

/* NULL if there is none. */
const struct pmu_loan *pmu_library_loan(void);

/* A variable's value, or NULL if it is unset or blank. */
const char *pmu_setting(const char *name);

/* A variable that is 1, on, yes or true, or their opposites. *on is left alone if it is unset. */
int pmu_setting_switch(const char *name, bool *on);

/* Apply every setting, under the lock. True if any needs the library to stay in use. */
bool pmu_settings_apply(void);

#endif /* PMU_LIBRARY_H */
