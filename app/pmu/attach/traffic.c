/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "attach/traffic.h"
#include "base/clock.h"
#include "base/json.h"

static json_int_t
serial_of(struct port_readings *readings, const struct stock_port *port)
{
	char *key = cli_format("%u %s", port->id, port->name);
	json_int_t serial;

	readings->devices = readings->devices ?: cli_need(json_object());
	serial = get_integer(readings->devices, key) ?:
			 (json_int_t)json_object_size(readings->devices) + 1;
	json_object_set_new(readings->devices, key, json_integer(serial));
	free(key);
	return serial;
}

static json_t *
port_json(struct port_readings *readings, const struct stock_port *gain)
{
	json_t *looked_at = json_array();
	json_t *port = cli_need(json_pack("{si sI ss sI sI so}", "port", gain->id, "device",
					  serial_of(readings, gain), "name", gain->name, "ipackets",
					  (json_int_t)gain->received, "opackets",
					  (json_int_t)gain->sent, "looked_at", looked_at));

	for (unsigned int kind = 0; kind < DROP_BASIC_KINDS; kind++) {
		json_array_append_new(looked_at, json_string(drop_kinds[kind]));
		pmu_json_put(port, drop_kinds[kind], gain->counts[kind]);
	}
	return port;
}

/* Whether a port has gone, or been reset, and taken its latest packets with it. */
static bool
has_lost_counts(const struct stock_ports *before, const struct stock_ports *now)
{
	for (size_t i = 0; i < before->all.count; i++) {
		const struct stock_port *old = before->all.at[i], *new = stock_port_in(now, old);

		if (new == NULL || new->received < old->received || new->sent < old->sent)
			return true;
	}
	return false;
}

static bool
add_gains(struct port_readings *readings, const struct stock_ports *now, uint64_t now_ns,
	  json_t *lines, struct notes *notes)
{
	bool is_whole = !has_lost_counts(&readings->ports, now);
	json_t *ports = cli_need(json_array());
	uint64_t received = 0, sent = 0;

	for (size_t i = 0; i < now->all.count; i++) {
		struct stock_port gain = stock_port_since(now->all.at[i], &readings->ports);

		received += gain.received;
		sent += gain.sent;
		json_array_append_new(ports, port_json(readings, &gain));
		if (strstr(gain.name, "net_bond") != NULL)
			NOTE(notes, "outside-bond",
			     "%s is a bond, and telemetry counts its packets at its members too. "
			     "So "
			     "the process's packets may be up to twice too many, and a cost per "
			     "packet as much too low. Each port's own count is right.",
			     gain.name);
	}
	if (is_whole)
		json_array_append_new(
			lines,
			cli_need(json_pack("{ss sI sI sI}", "type", "traffic", "span_ns",
					   (json_int_t)(now_ns - readings->read_ns), "received",
					   (json_int_t)received, "sent", (json_int_t)sent)));
	else
		NOTE(notes, "outside-ports-reset",
		     "A port was closed or its statistics were reset, so the ports' counts lack "
		     "some "
		     "packets of that interval. It is left out of the cost per packet.");
	json_array_append_new(lines, cli_need(json_pack("{ss ss s{so}}", "type", "source", "name",
							"ethdev", "data", "ports", ports)));
	return is_whole;
}

enum traffic_result
traffic_take(struct port_readings *readings, struct client *client, json_t *lines,
	     struct notes *notes)
{
	struct stock_ports now = { 0 };
	bool is_whole = false;
	uint64_t now_ns;

	stock_ports_ask(client, &now, NULL, NULL);
	now_ns = pmu_now_ns(CLOCK_MONOTONIC);
	if (client->failed) {
		LIST_CLEAR(now.all);
		return TRAFFIC_UNREAD;
	}
	if (readings->read_ns != 0)
		is_whole = add_gains(readings, &now, now_ns, lines, notes);
	LIST_CLEAR(readings->ports.all);
	readings->ports = now;
	readings->read_ns = now_ns;
	return is_whole ? TRAFFIC_WHOLE : TRAFFIC_BROKEN;
}

void
traffic_clear(struct port_readings *readings)
{
	LIST_CLEAR(readings->ports.all);
	json_decref(readings->devices);
}
