/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "telemetry/stock.h"
#include "text.h"

static void
ask_port(struct client *client, struct stock_ports *ports, unsigned int id)
{
	json_t *stats = client_ask(client, "/ethdev/stats,%u", id), *info;
	struct stock_port *port;

	if (stats == NULL)
		return;
	port = LIST_NEW(ports->all);
	port->id = id;
	port->received = answer_count(stats, "ipackets");
	port->sent = answer_count(stats, "opackets");
	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++)
		port->counts[kind] = answer_count(stats, drop_kinds[kind]);
	json_decref(stats);
	info = client_ask(client, "/ethdev/info,%u", id);
	snprintf(port->name, sizeof(port->name), "%s", get_text(info, "name"));
	text_mend(port->name);
	json_decref(info);
}

void
stock_ports_ask(struct client *client, struct stock_ports *ports,
		bool (*skips)(const void *arg, unsigned int id), const void *arg)
{
	json_t *list = client_ask(client, "/ethdev/list"), *value;
	size_t i;

	json_array_foreach(list, i, value) {
		uint16_t id = (uint16_t)json_integer_value(value);

		if (skips == NULL || !skips(arg, id))
			ask_port(client, ports, id);
	}
	json_decref(list);
}

static void
subtract(uint64_t *now, uint64_t before)
{
	*now -= *now >= before ? before : 0;
}

const struct stock_port *
stock_port_in(const struct stock_ports *ports, const struct stock_port *port)
{
	for (size_t i = 0; ports != NULL && i < ports->all.count; i++)
		if (ports->all.at[i]->id == port->id &&
		    strcmp(ports->all.at[i]->name, port->name) == 0)
			return ports->all.at[i];
	return NULL;
}

struct stock_port
stock_port_since(const struct stock_port *now, const struct stock_ports *earlier)
{
	const struct stock_port *before = stock_port_in(earlier, now);
	struct stock_port gain = *now;

	if (before == NULL)
		return gain;
	subtract(&gain.received, before->received);
	subtract(&gain.sent, before->sent);
	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++)
		subtract(&gain.counts[kind], before->counts[kind]);
	return gain;
}
