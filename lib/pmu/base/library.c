/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <rte_debug.h>

#include "base/atomic.h"
#include "base/dormant.h"
#include "base/elf_note.h"
#include "base/error.h"
#include "base/library.h"
#include "base/loan.h"
#include "base/text.h"
#include "rte_pmu.h"
#include "rte_pmu_plugin.h"

#define MAX_MODULES 16

const struct pmu_module *pmu_modules[MAX_MODULES];
unsigned int pmu_nb_modules;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static RTE_ATOMIC(unsigned int) users; /* Calls of rte_pmu_init(). */
static RTE_ATOMIC(bool) held; /* The settings' reference, which is never given back. */
static RTE_ATOMIC(bool) configured;
static bool configuring;
static unsigned int epoch;
static const struct pmu_loan *loan; /* It changes only while nothing else uses the library. */
static unsigned int nb_copies; /* In the process, when this one was loaded. */

void
pmu_module_register(const struct pmu_module *module)
{
	unsigned int at = pmu_nb_modules++;

	RTE_VERIFY(at < MAX_MODULES);
	for (; at > 0 && pmu_modules[at - 1]->layer > module->layer; at--)
		pmu_modules[at] = pmu_modules[at - 1];
	pmu_modules[at] = module;
}

void
pmu_lock(void)
{
	pthread_mutex_lock(&lock);
}

void
pmu_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

bool
pmu_library_is_held(void)
{
	return rte_atomic_load_explicit(&held, rte_memory_order_relaxed);
}

unsigned int
pmu_library_epoch(void)
{
	return epoch;
}

/* The child has none of the lcores, and its descriptors count the parent's threads. */
static void
after_fork(void)
{
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	PMU_MODULES_CALL(forked);
	users = 0;
	held = false;
	epoch++;
}

RTE_INIT(library_init)
{
	pthread_atfork(pmu_lock, pmu_unlock, after_fork);
}

static int
count_copy(struct dl_phdr_info *object, size_t size, void *count)
{
	*(unsigned int *)count +=
		pmu_elf_note(object, RTE_PMU_NOTE_NAME, RTE_PMU_NOTE_TYPE, &size) != NULL;
	return 0;
}

/* Before the other constructors, which may ask. */
RTE_INIT_PRIO(count_copies, LOG)
{
	dl_iterate_phdr(count_copy, &nb_copies);
}

bool
pmu_library_is_second(void)
{
	/* A dormant plugin's copy takes neither from any other. */
	return nb_copies > 1 && !pmu_is_dormant();
}

const char *
pmu_setting(const char *name)
{
	const char *value = loan != NULL ?
				    json_string_value(json_object_get(loan->settings, name)) :
				    secure_getenv(name);

	return value != NULL && value[strspn(value, PMU_BLANKS)] != '\0' ? value : NULL;
}

int
pmu_setting_switch(const char *name, bool *on)
{
	const char *value = pmu_setting(name);

	if (value == NULL || pmu_parse_switch(value, on))
		return 0;
	return pmu_fail(-EINVAL, "%s=%s: write 1 or 0.", name, value);
}

bool
pmu_settings_apply(void)
{
	bool wanted = false;

	for (unsigned int i = 0; i < pmu_nb_modules; i++)
		wanted |= pmu_modules[i]->configure != NULL && pmu_modules[i]->configure();
	return wanted;
}

static bool
is_configured(void)
{
	/*
	 * Acquire: pairs with the release in configure(), after which the settings' work is seen.
	 */
	return rte_atomic_load_explicit(&configured, rte_memory_order_acquire);
}

static void
configure(void)
{
	pmu_lock();
	if (!configuring) {
		configuring = true;
		/* The modules' own calls into the library must find it in use. */
		rte_atomic_store_explicit(&held, true, rte_memory_order_relaxed);
		rte_atomic_store_explicit(&held, pmu_settings_apply(), rte_memory_order_relaxed);
		rte_atomic_store_explicit(&configured, true, rte_memory_order_release);
	}
	pmu_unlock();
}

static int
start(void)
{
	int ret = 0;

	for (unsigned int i = 0; ret == 0 && i < pmu_nb_modules; i++)
		ret = pmu_modules[i]->check != NULL ? pmu_modules[i]->check() : 0;
	if (ret == 0 && !is_configured())
		configure();
	return ret;
}

static int
check_references(void)
{
	if (rte_atomic_load_explicit(&users, rte_memory_order_relaxed) > 0 ||
	    rte_atomic_load_explicit(&held, rte_memory_order_relaxed))
		return 0;
	return pmu_fail_deferred(
		-ENODEV,
		"the PMU library is not in use. Call rte_pmu_init(), or set RTE_PMU_EVENTS.", 0);
}

int
pmu_library_check(void)
{
	int ret = start();

	return ret < 0 ? ret : check_references();
}

int
pmu_library_check_in_use(void)
{
	return is_configured() ? check_references() : pmu_library_check();
}

int
pmu_library_lock(void)
{
	int ret;

	pmu_lock();
	ret = pmu_library_check();
	if (ret < 0)
		pmu_unlock();
	return ret;
}

int
rte_pmu_init(void)
{
	int ret;

	pmu_lock();
	ret = start();
	if (ret == 0)
		rte_atomic_fetch_add_explicit(&users, 1, rte_memory_order_relaxed);
	pmu_unlock();
	return ret;
}

void
rte_pmu_fini(void)
{
	pmu_lock();
	if (users > 0 && rte_atomic_fetch_sub_explicit(&users, 1, rte_memory_order_relaxed) == 1 &&
	    !held) {
		PMU_MODULES_CALL(halt);
		PMU_MODULES_CALL(stop);
		epoch++;
	}
	pmu_unlock();
}

int
pmu_library_lend(const struct pmu_loan *terms)
{
	int ret;

	pmu_lock();
	loan = terms;
	configuring = false;
	rte_atomic_store_explicit(&configured, false, rte_memory_order_relaxed);
	ret = rte_pmu_init();
	pmu_unlock();
	return ret;
}

void
pmu_library_take_back(void)
{
	pmu_lock();
	rte_atomic_store_explicit(&held, false, rte_memory_order_relaxed);
	rte_pmu_fini();
	loan = NULL;
	pmu_unlock();
}

const struct pmu_loan *
pmu_library_loan(void)
{
	return loan;
}
