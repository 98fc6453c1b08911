/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_TELL_H
#define HOST_TELL_H

/*
 * Say why something is not measured, where there may be no recording to say it in. It goes to
 * "dpdk-pmu record", or else to stderr. This needs only the C library.
 */
void host_tell(const char *fmt, ...) __attribute__((format(printf, 1, 2)));

#endif /* HOST_TELL_H */
