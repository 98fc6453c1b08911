/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TELL_H
#define PMU_TELL_H

/* Words for the "dpdk-pmu record" that started this process. This needs only the C library. */

#include <stdbool.h>

/* What a message starts with if it says that the recording is not whole. */
#define PMU_TELL_LOSS "loss: "

/* False if there is none to tell. */
bool pmu_tell(const char *text);
void pmu_tell_loss(const char *text);

#endif /* PMU_TELL_H */
