/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/entries.h"
#include "model/ports.h"

#define MAX_XSTATS 256 /* Of each port. */
#define NEARLY_FULL 0.75

const char *const drop_kinds[DROP_KINDS] = { "imissed", "rx_nombuf",	"ierrors",
					     "oerrors", "driver_drops", "tx_unsent" };

/* The latest port that has had an id under a name, or under any if that is NULL. */
struct latest {
	int64_t pid;
	unsigned int id;
	const char *name;
	struct port *port;
};

struct ports {
	TABLE(struct port) ports;
	TABLE(struct latest) latest;
	TABLE(struct queue) queues;
};

static void
clear(void *state)
{
	struct ports *all = state;

	for (size_t i = 0; i < all->ports.count; i++) {
		text_free(all->ports.at[i]->name);
		text_free(all->ports.at[i]->driver);
		json_decref(all->ports.at[i]->xstats);
	}
	for (size_t i = 0; i < all->queues.count; i++) {
		text_free(all->queues.at[i]->source);
		text_free(all->queues.at[i]->device);
		text_free(all->queues.at[i]->alias);
	}
	TABLE_CLEAR(all->ports);
	TABLE_CLEAR(all->latest);
	TABLE_CLEAR(all->queues);
}

static struct ports *
ports_of(struct run *run)
{
	return run_section(run, sizeof(struct ports), clear);
}

static int
by_port(const void *a, const void *b)
{
	const struct port *x = a, *y = b;

	return COMPARE(x->process->header.pid, y->process->header.pid) ?:
		       COMPARE(x->id, y->id)			       ?:
		       COMPARE(x->serial, y->serial);
}

static int
by_name(const void *a, const void *b)
{
	const struct latest *x = a, *y = b;

	return COMPARE(x->pid, y->pid)	     ?:
		       COMPARE(x->id, y->id) ?:
					       strcmp(x->name ?: "", y->name ?: "");
}

static unsigned int
generation_of(const struct queue *queue)
{
	return queue->port != NULL ? queue->port->generation : 0;
}

static bool
is_ethdev(const struct queue *queue)
{
	return strcmp(queue->source, "ethdev") == 0;
}

/* Any other source's queue than ethdev's is known by its region. */
static int
by_name_of_queue(const struct queue *x, const struct queue *y)
{
	if (is_ethdev(x) || is_ethdev(y))
		return is_ethdev(y) - is_ethdev(x);
	return strcmp(x->source, y->source) ?: strverscmp(x->region->name, y->region->name);
}

static int
by_queue(const void *a, const void *b)
{
	const struct queue *x = a, *y = b;
	const int orders[] = { COMPARE(x->pid, y->pid), by_name_of_queue(x, y),
			       COMPARE(x->id, y->id),	COMPARE(generation_of(x), generation_of(y)),
			       x->is_tx - y->is_tx,	COMPARE(x->number, y->number) };

	for (size_t i = 0; i < RTE_DIM(orders); i++)
		if (orders[i] != 0)
			return orders[i];
	return COMPARE(x->lcore, y->lcore);
}

struct port *
ports_find(struct run *run, const struct process *process, unsigned int id, const char *name)
{
	struct latest wanted = { process->header.pid, id, name };
	const struct latest *found = TABLE_FIND(ports_of(run)->latest, &wanted, by_name);

	return found != NULL ? found->port : NULL;
}

static void
set_latest(struct ports *all, struct port *port, const char *name)
{
	struct latest wanted = { port->process->header.pid, port->id, name };
	struct latest *latest = TABLE_GET(all->latest, &wanted, by_name);

	latest->port = port;
}

static char *
copy_of(const char *text)
{
	return text != NULL ? cli_format("%s", text) : NULL;
}

struct port *
ports_add(struct run *run, const struct port *wanted)
{
	struct ports *all = ports_of(run);
	struct port *port = TABLE_FIND(all->ports, wanted, by_port);
	const struct port *earlier;

	if (port != NULL)
		return port;
	earlier = ports_find(run, wanted->process, wanted->id, NULL);
	port = TABLE_GET(all->ports, wanted, by_port);
	port->generation = earlier != NULL ? earlier->generation + 1 : 0;
	port->name = copy_of(wanted->name);
	port->driver = copy_of(wanted->driver);
	set_latest(all, port, NULL);
	set_latest(all, port, port->name);
	return port;
}

void
port_add_xstat(struct port *port, const char *name, uint64_t count)
{
	const json_t *known = json_object_get(port->xstats, name);

	port->looked_at[DROP_XSTATS] = true;
	if (port->xstats == NULL)
		port->xstats = cli_need(json_object());
	if (known != NULL || json_object_size(port->xstats) < MAX_XSTATS)
		json_object_set_new(port->xstats, name,
				    summary_count(count + json_integer_value(known)));
}

bool
ports_is_polled_by(struct run *run, const struct port *port, const struct lcore *lcore)
{
	const struct ports *all = ports_of(run);

	for (size_t i = 0; i < all->queues.count; i++) {
		const struct queue *queue = all->queues.at[i];

		if (queue->port == port && queue->lcore == lcore->id && !queue->is_tx)
			return true;
	}
	return false;
}

void
ports_add_queue(struct run *run, const struct queue *part)
{
	struct ports *all = ports_of(run);
	size_t known = all->queues.count;
	struct queue *queue = TABLE_GET(all->queues, part, by_queue);

	if (all->queues.count > known) {
		queue->source = cli_format("%s", part->source);
		queue->device = copy_of(part->device);
		queue->alias = copy_of(part->alias);
		return;
	}
	if (part->alias != NULL) {
		text_free(queue->alias);
		queue->alias = copy_of(part->alias);
	}
	queue->port = part->port ?: queue->port;
	queue->region = part->region ?: queue->region;
	queue->is_exact = part->is_exact;
	queue->packets += part->packets;
	queue->calls += part->calls;
	queue->refused += part->refused;
	queue->has_in_flight |= part->has_in_flight;
	queue->in_flight = RTE_MAX(queue->in_flight, part->in_flight);
	queue->max_gap_ns = fmax(queue->max_gap_ns, part->max_gap_ns);
	/* A queue can be set up again with another size, so keep the pair that was the fullest. */
	if (part->size > 0 ? (double)part->depth * (double)queue->size >=
				     (double)queue->depth * (double)part->size :
			     queue->size == 0 && part->depth > queue->depth) {
		queue->depth = part->depth;
		queue->size = part->size;
	}
}

static json_t *
count_if(bool known, uint64_t count)
{
	return known ? summary_count(count) : json_null();
}

json_t *
port_put_counts(const struct port *port, const uint64_t *counts, json_t *entry)
{
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		json_object_set_new(entry, drop_kinds[kind],
				    count_if(port->looked_at[kind], counts[kind]));
	return cli_need(entry);
}

static json_t *
port_json(const struct port *port)
{
	json_t *entry =
		port_put_counts(port, port->counts,
				json_pack("{so so* si ss? ss? sI so so}", "node",
					  count_if(port->node > 0, port->node - 1), "pid",
					  summary_pid(port->process->header.pid), "port", port->id,
					  "name", port->name, "driver", port->driver, "generation",
					  (json_int_t)port->generation, "refused",
					  count_if(port->looked_at[DROP_UNSENT], port->refused),
					  "xstats", json_copy(port->xstats) ?: json_object()));

	if (port->has_packets)
		json_object_update_new(entry, json_pack("{so so}", "ipackets",
							summary_count(port->received), "opackets",
							summary_count(port->sent)));
	return entry;
}

static json_t *
queue_json(struct run *run, const struct queue *queue)
{
	const char *direction = queue->is_tx ? "tx" : "rx",
		   *device = queue->port != NULL ? queue->port->name : queue->device;
	char name[48];

	snprintf(name, sizeof(name), "port%u.%s%u", queue->id, direction, queue->number);
	/* A full ring holds its producer back, which the pipeline tells of. */
	if (!queue->is_tx && queue->size > 0 && strcmp(queue->source, "ring") != 0 &&
	    (double)queue->depth >= NEARLY_FULL * (double)queue->size)
		RUN_WARN(run, "rx-queue-nearly-full",
			 "{names} {was|were} three quarters full or more. A little more load or a "
			 "longer stall would drop packets.",
			 .name = queue->region != NULL ? queue->region->name : name);
	return cli_need(json_pack(
		"{so* ss so ss? ss? sI ss si ss? sI so so so so so so so}", "pid",
		summary_pid(queue->pid), "source", queue->source, "port",
		is_ethdev(queue) ? json_integer(queue->id) : json_null(), "device", device, "alias",
		queue->alias, "generation", (json_int_t)generation_of(queue), "direction",
		direction, "queue", queue->number, "region",
		queue->region != NULL ? queue->region->name : NULL, "lcore",
		(json_int_t)queue->lcore, "max_gap_ns", summary_real(queue->max_gap_ns), "packets",
		summary_count(queue->packets), "calls", summary_count(queue->calls), "refused",
		count_if(queue->is_tx && queue->is_exact, queue->refused), "depth",
		count_if(queue->size > 0 || queue->depth > 0, queue->depth), "size",
		count_if(queue->size > 0, queue->size), "in_flight",
		count_if(queue->has_in_flight, queue->in_flight)));
}

/* Ports' queues stay in the order in which they came, and the rest follow by name. */
static int
by_place(const void *a, const void *b, void *queues)
{
	size_t i = *(const size_t *)a, j = *(const size_t *)b;
	struct queue *const *at = queues;

	return is_ethdev(at[i]) && is_ethdev(at[j]) ? COMPARE(i, j) :
	       is_ethdev(at[j]) - is_ethdev(at[i])  ?:
						      by_queue(at[i], at[j]);
}

void
ports_summarise(struct run *run, json_t *summary)
{
	json_t *ports = json_array(), *queues = json_array();
	const struct ports *all = ports_of(run);
	size_t *order = cli_need(calloc(all->queues.count + 1, sizeof(*order)));

	for (size_t i = 0; i < all->ports.count; i++)
		json_array_append_new(ports, port_json(all->ports.at[i]));
	for (size_t i = 0; i < all->queues.count; i++)
		order[i] = i;
	qsort_r(order, all->queues.count, sizeof(*order), by_place, all->queues.at);
	for (size_t i = 0; i < all->queues.count; i++)
		json_array_append_new(queues, queue_json(run, all->queues.at[order[i]]));
	free(order);
	json_object_update_new(summary,
			       cli_need(json_pack("{so so}", "ports", ports, "queues", queues)));
}
