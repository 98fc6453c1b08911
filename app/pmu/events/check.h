/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CHECK_H
#define CHECK_H

/* What the two forms of check share. */

#include <sched.h>

#include <rte_pmu_event.h>

#include "cli.h"

/* machine.c */

/* The first line of a file as a number or a string, or JSON's null. */
json_t *machine_file(const char *fmt, ...) __rte_format_printf(1, 2);

/* The name of a CPU's own PMU, or JSON's null. */
json_t *machine_pmu(int cpu);

/* What a bug report needs to know of a CPU, its PMU, the kernel and their settings. */
json_t *machine_describe(int cpu);

/* trial.c */

/* An event's name, whether it counts, and its read path and cost or else the reason. */
json_t *trial_json(const struct rte_pmu_trial *trial);

/* A new string that opens an event of a list again. Its name will not, if that is a label. */
char *trial_spelling(const char *name, const char *list);

/* Whether two of the library's messages differ only in the event that they name. */
bool trial_same_reason(const char *message, const char *other);

/* A table of such rows. */
void trial_print(const json_t *rows);

/* sockets.c */

/* A row for each count that a list has for sockets. It waits to see whether they take turns. */
json_t *sockets_try(const char *list, bool waits);

/* What is wrong with a row, as a new string, or NULL. */
char *sockets_obstacle(const json_t *row);
void sockets_print(const json_t *rows);

/* probe.c */

/* What a hardware event counts under a small load. False if it is none, or had no turn. */
bool probe_count(const char *name, uint64_t *count);

/* Whether that load is sure to cause the event. */
bool probe_must_count(const char *name);

/* How many of the free counters can count loads. 0 where that is not known. */
int probe_counters_for_loads(void);

/* What this user can do here, and why not the rest. */
json_t *probe_abilities(void);

/* encode.c: what the kernel would be given. */
json_t *encode_json(const struct rte_pmu_event *event);

/* check_verify.c: check --verify, which gives the exit status. */
int check_verify(int cpu, const cpu_set_t *spare, bool json);

#endif /* CHECK_H */
