/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "base/text.h"
#include "commands.h"
#include "serve/serve.h"

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9478"

/* It cuts the text into the host and the port. */
static void
parse_address(char *text, struct serving *serving)
{
	char *host = text + strspn(text, PMU_BLANKS), *colon = strrchr(host, ':');
	char *port = colon != NULL ? colon + 1 : host;
	size_t digits = strspn(port, "0123456789");
	bool bracketed = colon != NULL && host[0] == '[' && colon[-1] == ']';

	if (digits == 0 || digits > 5 || port[digits + strspn(port + digits, PMU_BLANKS)] != '\0' ||
	    strtoul(port, NULL, 10) > UINT16_MAX || (!bracketed && strchr(host, ':') != colon))
		cli_usage("--listen takes HOST:PORT, such as 127.0.0.1:" DEFAULT_PORT
			  " or [::1]:" DEFAULT_PORT ", not \"%s\".",
			  text);
	if (colon == host)
		cli_usage("--listen needs a host: 127.0.0.1 for this machine alone, or 0.0.0.0 for "
			  "anyone who can reach it.");
	port[digits] = '\0';
	serving->port = port;
	serving->host = colon != NULL ? host + bracketed : DEFAULT_HOST;
	if (colon != NULL)
		colon[bracketed ? -1 : 0] = '\0';
}

static int
serve(int argc, char **argv)
{
	static const struct option options[] = {
		{ "listen", required_argument, NULL, 'l' },
		{ "no-port-stats", no_argument, NULL, 'n' },
		{ NULL },
	};
	struct serving serving = { DEFAULT_HOST, DEFAULT_PORT, .asks_stock = true };
	static char *address;
	int option;

	while ((option = cli_option(argc, argv, "", options)) != -1) {
		if (option == 'n') {
			serving.asks_stock = false;
		} else if (address != NULL) {
			cli_usage("serve listens at one address.");
		} else {
			/* A copy, so that ps still shows the whole of it. */
			address = cli_format("%s", optarg);
			parse_address(address, &serving);
		}
	}
	if (optind < argc)
		cli_usage("serve takes no argument such as \"%s\".", argv[optind]);
	http_serve(&serving);
	return EXIT_SUCCESS;
}

const struct command serve_command = {
	.name = "serve",
	.summary = "give Prometheus the figures of every DPDK process of this machine",
	.help = "Usage: dpdk-pmu serve [OPTIONS]\n\n"
		"Answer GET /metrics with the figures of every DPDK process that this user can\n"
		"reach. One that lacks dpdk-pmu's library gives its ports' packets and drops.\n"
		"There is no password and no encryption.\n\n"
		"  --listen HOST:PORT  where (default " DEFAULT_HOST ":" DEFAULT_PORT ")\n"
		"  --no-port-stats     never have DPDK's telemetry read a port's statistics, "
		"which\n"
		"                      on some drivers can spoil the application's own reading\n",
	.run = serve,
};
