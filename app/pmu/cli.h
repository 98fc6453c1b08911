/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef CLI_H
#define CLI_H

/* What every subcommand shares: options, errors and exit statuses. */

#include <getopt.h>
#include <stdint.h>

#include <rte_common.h>

#include "document.h"

#define EXIT_PROBLEM 1 /* check or diff found one. */
#define EXIT_USAGE 2 /* Bad usage or bad input. */

struct command {
	const char *name;
	const char *summary;
	const char *help;
	int (*run)(int argc, char **argv);
};

/* The subcommand that is running. */
extern const struct command *cli_command;

/* Messages on stderr, made safe for a terminal. cli_fail() and cli_usage() exit with EXIT_USAGE. */
void cli_note(const char *fmt, ...) __rte_format_printf(1, 2);
__rte_noreturn void cli_fail(const char *fmt, ...) __rte_format_printf(1, 2);
__rte_noreturn void cli_usage(const char *fmt, ...) __rte_format_printf(1, 2);

/* The option of every command that resolves events. */
#define CLI_VENDOR_EVENTS 0x100
#define CLI_VENDOR_EVENTS_OPTION { "vendor-events", required_argument, NULL, CLI_VENDOR_EVENTS }

/* getopt_long() that deals with -h, --help, --vendor-events and mistakes itself. -1 at the end. */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);

/* The place of the value in a list of choices that ends with NULL. */
unsigned int cli_choice(const char *option, const char *value, const char *const *choices);

/* Whether the value of --format, which is text or json, is json. */
int cli_is_json(const char *value);

uint64_t cli_integer(const char *option, const char *value, uint64_t max);

/* The value of -p. */
int cli_pid(const char *value);

/* Add the value of a repeated option to a list with commas, which starts as NULL. */
void cli_append(char **list, const char *value);

/* Its argument. Exits if that is NULL, as from an allocation that failed. */
void *cli_need(void *pointer);

/* The same for a function whose only failure, a negative result, is that memory ran out. */
static inline void
cli_need_ok(int result)
{
	if (result < 0)
		cli_need(NULL);
}

/* A new string. */
char *cli_format(const char *fmt, ...) __rte_format_printf(1, 2);

/* Add to the end of such a string, which may be NULL. */
void cli_extend(char **text, const char *fmt, ...) __rte_format_printf(2, 3);

/* A JSON string. Bytes that are not UTF-8 become '?'. */
json_t *cli_json_string(const char *text);

/* In ASCII, since a terminal acts on some characters that JSON lets stand. */
#define CLI_JSON_FLAGS (JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

/* Print a document on stdout. */
void cli_json_print(const json_t *document);

/* A document's "warnings": under a heading on stdout, or as notes on stderr. */
void cli_print_warnings(const json_t *document);
void cli_note_warnings(const json_t *document);

#endif /* CLI_H */
