/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_EVENT_H
#define PMU_EVENT_H

/* From a name to an encoding, and from an encoding to an open descriptor. */

#include "base/perf.h"
#include "event/name.h"
#include "event/parse.h"
#include "event/sysfs.h"
#include "rte_pmu_event.h"

#define PMU_LEVELS (RTE_PMU_EVENT_F_USER | RTE_PMU_EVENT_F_KERNEL)
#define PMU_UNIT_MAX 32
#define PMU_INTEL_SLOTS 0x0400
#define PMU_SW_CGROUP_SWITCHES 11 /* Linux 5.13 */

enum pmu_role {
	PMU_ROLE_PLAIN,
	PMU_ROLE_SLOTS, /* Intel's: it must lead any group that has the next. */
	PMU_ROLE_TOPDOWN, /* Intel's: it must follow slots. */
};

struct pmu_event {
	struct rte_pmu_event pub; /* Its strings are set by pmu_event_publish(). */
	enum pmu_role role;
	bool labelled;
	bool all_instances; /* The PMU was named without its number. pmu is the first. */
	bool hybrid; /* Its PMU covers only some of the CPUs. */
	char name[RTE_PMU_EVENT_MAX_LEN + 8];
	char pmu[PMU_NAME_MAX];
	char unit[PMU_UNIT_MAX];
};

/* cpu-clock or task-clock, whose overflows come from a timer. */
static inline bool
pmu_event_is_clock(const struct pmu_event *event)
{
	return event->pub.type == PERF_TYPE_SOFTWARE &&
	       event->pub.config[0] <= PERF_COUNT_SW_TASK_CLOCK;
}

/* Whether the low 16 bits are the kernel's code for Intel's slots or for a topdown event. */
static inline bool
pmu_is_slots_code(uint64_t config)
{
	return (config & 0xffff) == PMU_INTEL_SLOTS || (config & 0xf8ff) == 0x8000;
}

/* Called with each name. Anything but 0 ends the walk and becomes its result. */
typedef int (*pmu_name_cb)(const char *name, void *arg);

/* event.c */

/* Start an event on a PMU from sysfs. */
int pmu_event_set_pmu(struct pmu_event *event, const struct pmu_desc *pmu);

const struct rte_pmu_event *pmu_event_publish(struct pmu_event *event);
bool pmu_event_same(const struct pmu_event *a, const struct pmu_event *b);

/* resolve.c */

/* Resolve a parsed event against a core PMU, which is NULL on a machine with none. */
int pmu_event_resolve_spec(struct pmu_spec *spec, struct pmu_desc *core, struct pmu_event *event);

/* Resolve one item of a list. With RTE_PMU_CPU_ANY, any kind of core that has it will do. */
int pmu_event_resolve(const char *item, int cpu, struct pmu_event *event);

/* Take the one event out of what a user typed, into RTE_PMU_EVENT_MAX_LEN + 1 bytes. */
int pmu_event_single(const char *text, char *item);

/* generic.c: the names that perf gives on every machine. These return -ENOENT for another. */
int pmu_generic_resolve(const char *name, struct pmu_desc *core, struct pmu_event *event);
int pmu_generic_names(bool aliases, pmu_name_cb cb, void *arg);

/* A generic event's second name, such as "cs", or else the name itself. */
const char *pmu_generic_synonym(const char *name);

/* field.c */

/* "config" to "config3". */
extern const char *const pmu_config_words[4];

struct pmu_field {
	unsigned int word;
	uint64_t mask;
};

/* Parse a format such as "config:0-7,32-35". */
bool pmu_field_parse(const char *text, struct pmu_field *field);

/* Spread a value over a field's bits, lowest first. False if it does not fit. */
bool pmu_field_pack(const struct pmu_field *field, uint64_t value, uint64_t config[4]);

/* terms.c */

int pmu_terms_resolve(const struct pmu_spec *spec, struct pmu_desc *pmu, struct pmu_event *event);

/* "r412e". */
bool pmu_raw_code(const char *name, uint64_t *config);

/* vendor.c: the names in vendors' manuals. -ENOENT for a name that this core does not have. */
int pmu_vendor_resolve(const char *name, struct pmu_desc *core, struct pmu_event *event);
int pmu_vendor_names(struct pmu_desc *core, pmu_name_cb cb, void *arg);

/* Why a vendor's name may be missing and what to do, as sentences after a blank, or "". */
void pmu_vendor_caveat(const char *name, struct pmu_desc *core, char *text, size_t size);

/* tracefs.c. The id of "system:name", which is rewritten to its real spelling, or -ENOENT. */
int pmu_tracefs_id(char *name, uint64_t *id);
int pmu_tracefs_names(pmu_name_cb cb, void *arg);

/* walk.c: fail with -ENODEV and the nearest real names. */
int pmu_event_unknown(const struct pmu_spec *spec, struct pmu_desc *core);

/* open.c */

/* A disabled attribute that selects the event and nothing more. */
void pmu_event_attr(const struct pmu_event *event, union pmu_attr *attr);

/* Turn the kernel's refusal to open an attribute into our errno, its cause and its cure. */
int pmu_event_refused(const struct pmu_event *event, const union pmu_attr *attr, pid_t pid,
		      int err);

/* Fail with -ENODEV because the machine has no core PMU. */
int pmu_event_no_pmu(const char *name);

/* Fail with -ENOSPC because the PMU's other users have left no counter for the event. */
int pmu_event_no_room(const struct pmu_event *event, unsigned int in_use);

/* The same, where it would not fit beside its group even on a PMU that nobody else uses. */
int pmu_event_too_many(const struct pmu_event *event, unsigned int in_use, int leader_fd);

/* A sentence and a blank, if the NMI watchdog holds one of the calling thread's counters, or "". */
const char *pmu_watchdog_blame(void);

/* Fail because a page or ring cannot be mapped. */
int pmu_event_map_refused(const struct pmu_event *event, int err);

/* Refuse a period that is out of range, or an event that plainly cannot have one. */
int pmu_event_check_period(const struct pmu_event *event, uint64_t period);

/* Open the event alone and close it again. */
int pmu_event_probe(const struct pmu_event *event);

#endif /* PMU_EVENT_H */
