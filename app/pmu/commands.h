/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef COMMANDS_H
#define COMMANDS_H

#include "cli.h"

extern const struct command list_command;
extern const struct command encode_command;
extern const struct command check_command;
extern const struct command record_command;
extern const struct command top_command;
extern const struct command serve_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command export_command;

#endif /* COMMANDS_H */
