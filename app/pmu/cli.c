/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "text.h"

const struct command *cli_command;

static void __rte_format_printf(1, 0) say(const char *fmt, va_list args)
{
	char message[4096];

	vsnprintf(message, sizeof(message), fmt, args);
	fflush(stdout);
	fputs("dpdk-pmu: ", stderr);
	text_put(stderr, message);
	fputc('\n', stderr);
}

void
cli_note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(fmt, args);
	va_end(args);
}

void
cli_fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(fmt, args);
	va_end(args);
	exit(EXIT_USAGE);
}

void
cli_usage(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say(fmt, args);
	va_end(args);
	fprintf(stderr, "Try \"dpdk-pmu %s%s--help\".\n",
		cli_command != NULL ? cli_command->name : "", cli_command != NULL ? " " : "");
	exit(EXIT_USAGE);
}

/* The whole path, since an application that record starts may change its directory. */
static void
set_vendor_events(const char *folder)
{
	char *path = realpath(folder, NULL);

	if (path == NULL || setenv("RTE_PMU_VENDOR_EVENTS", path, 1) < 0)
		cli_fail("--vendor-events %s: %s.", folder, strerror(errno));
	free(path);
}

int
cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int in_order = letters[0] == '+', option;
	char all[64];

	snprintf(all, sizeof(all), "%s:%s", in_order ? "+" : "", letters + in_order);
	while ((option = getopt_long(argc, argv, all, options, NULL)) == CLI_VENDOR_EVENTS)
		set_vendor_events(optarg);
	if (option == ':')
		cli_usage("%s needs a value.", argv[optind - 1]);
	if (option != '?')
		return option;
	if (optopt == 'h' || (optopt == 0 && strcmp(argv[optind - 1], "--help") == 0)) {
		fputs(cli_command->help, stdout);
		exit(EXIT_SUCCESS);
	}
	if (optopt != 0 && strncmp(argv[optind - 1], "--", 2) != 0)
		cli_usage("there is no option -%c.", optopt);
	cli_usage("there is no option %s.", argv[optind - 1]);
}

unsigned int
cli_choice(const char *option, const char *value, const char *const *choices)
{
	char list[256] = "";

	for (unsigned int i = 0; choices[i] != NULL; i++) {
		size_t len = strlen(list);

		if (strcasecmp(value, choices[i]) == 0)
			return i;
		snprintf(list + len, sizeof(list) - len, "%s%s",
			 i == 0			? "" :
			 choices[i + 1] == NULL ? " or " :
						  ", ",
			 choices[i]);
	}
	cli_usage("%s takes %s, not \"%s\".", option, list, value);
}

int
cli_is_json(const char *value)
{
	return cli_choice("--format", value, (const char *const[]){ "text", "json", NULL }) == 1;
}

uint64_t
cli_integer(const char *option, const char *value, uint64_t max)
{
	unsigned long long number;
	char *end;

	errno = 0;
	number = strtoull(value, &end, 10);
	if (end == value || end[strspn(end, " \t\r\n")] != '\0' || strchr(value, '-') != NULL ||
	    errno != 0 || number > max)
		cli_usage("%s takes a whole number from 0 to %llu, not \"%s\".", option,
			  (unsigned long long)max, value);
	return number;
}

int
cli_pid(const char *value)
{
	char *end;
	long pid = strtol(value, &end, 10);

	if (pid <= 0 || pid > INT32_MAX || end[strspn(end, " \t\r\n")] != '\0')
		cli_usage("-p takes the id of one process, not \"%s\".", value);
	return (int)pid;
}

void
cli_append(char **list, const char *value)
{
	char *old = *list;
	int len = old != NULL ? (int)strlen(old) : 0;

	while (len > 0 && strchr(", \t\r\n", old[len - 1]) != NULL)
		len--;
	*list = cli_format("%.*s%s%s", len, old != NULL ? old : "", len > 0 ? "," : "", value);
	free(old);
}

void *
cli_need(void *pointer)
{
	if (pointer == NULL)
		cli_fail("out of memory.");
	return pointer;
}

char *
cli_format(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	return cli_need(len < 0 ? NULL : text);
}

void
cli_extend(char **text, const char *fmt, ...)
{
	char *old = *text, *more;
	va_list args;
	int len;

	va_start(args, fmt);
	len = vasprintf(&more, fmt, args);
	va_end(args);
	more = cli_need(len < 0 ? NULL : more);
	*text = cli_format("%s%s", old != NULL ? old : "", more);
	free(more);
	free(old);
}

json_t *
cli_json_string(const char *text)
{
	json_t *string = json_string(text);
	char *copy;

	if (string != NULL)
		return string;
	copy = cli_need(strdup(text));
	text_mend(copy);
	string = json_string(copy);
	free(copy);
	return cli_need(string);
}

void
cli_json_print(const json_t *document)
{
	json_dumpf(document, stdout, JSON_INDENT(2) | CLI_JSON_FLAGS);
	putchar('\n');
}

void
cli_print_warnings(const json_t *document)
{
	const json_t *warning;
	size_t i;

	json_array_foreach(json_object_get(document, "warnings"), i, warning) {
		if (i == 0)
			puts("\nWARNINGS");
		text_put_wrapped(stdout, json_string_value(warning), printf("  - "));
	}
}

void
cli_note_warnings(const json_t *document)
{
	const json_t *warning;
	size_t i;

	json_array_foreach(json_object_get(document, "warnings"), i, warning)
		cli_note("warning: %s", json_string_value(warning));
}
