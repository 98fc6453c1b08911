/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RECORD_H
#define RECORD_H

#include <stdbool.h>
#include <stdint.h>

/* setup.c: each of these checks its part, says what it chose, and puts it into the environment. */

/* NULL picks the best cheap events. sparse is 0 if it was not given. */
void setup_events(const char *events, unsigned int sparse);
void setup_sampling(const char *sample);

/* plugin.c */

/* Exits, with the link flags that it needs, if the program cannot take the plugin. */
void setup_plugin(const char *program);

/* How to link the plugin into a program that has DPDK linked statically. */
void setup_explain_static(void);

/* launch.c */

/*
 * Run the application, and wait for it and for anything that it leaves recording into the folder.
 * Returns its status, which is 0 if it was ended at the user's wish. The duration counts from the
 * start of measuring, and 0 is for ever. With diverts, its stdout is our stderr.
 */
int launch(char **argv, const char *folder, int64_t duration_ns, bool diverts);

#endif /* RECORD_H */
