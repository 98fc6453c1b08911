/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "model/entries.h"
#include "model/ports.h"
#include "stats/rank.h"

#define MAX_WORST 100

const char *const drop_kinds[DROP_KINDS] = { "imissed", "rx_nombuf", "ierrors", "oerrors" };

struct port {
	int64_t pid;
	unsigned int id;
	char *name;
	uint64_t counts[DROP_KINDS];
};

struct ports {
	TABLE(struct port) ports;
	TABLE(struct queue) queues;
	uint64_t drop_intervals;
	unsigned int nb_worst;
	struct drops worst[MAX_WORST];
};

static void
clear(void *state)
{
	struct ports *all = state;

	for (size_t i = 0; i < all->ports.count; i++)
		free(all->ports.at[i]->name);
	TABLE_CLEAR(all->ports);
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

	return COMPARE(x->pid, y->pid) ?: COMPARE(x->id, y->id);
}

static int
by_queue(const void *a, const void *b)
{
	const struct queue *x = a, *y = b;
	const int orders[] = { COMPARE(x->pid, y->pid), COMPARE(x->port, y->port),
			       x->is_tx - y->is_tx, COMPARE(x->number, y->number) };

	for (size_t i = 0; i < RTE_DIM(orders); i++)
		if (orders[i] != 0)
			return orders[i];
	return COMPARE(x->lcore, y->lcore);
}

static double
dropped(const void *drops)
{
	double sum = 0;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		sum += (double)((const struct drops *)drops)->counts[kind];
	return sum;
}

void
ports_add_drops(struct run *run, const char *name, const struct drops *drops)
{
	struct ports *all = ports_of(run);
	struct port wanted = { drops->process->header.pid, drops->port };
	struct port *port = TABLE_GET(all->ports, &wanted, by_port);

	if (port->name == NULL && name != NULL)
		port->name = cli_format("%s", name);
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		port->counts[kind] += drops->counts[kind];
	if (dropped(drops) == 0)
		return;
	if (run->observer != NULL && run->observer->drops != NULL)
		run->observer->drops(drops);
	all->drop_intervals++;
	pmu_rank_insert(all->worst, &all->nb_worst, MAX_WORST, drops, sizeof(*drops), dropped);
}

void
ports_add_queue(struct run *run, const struct queue *part)
{
	struct ports *all = ports_of(run);
	struct queue wanted = { part->pid, part->port, part->number, part->lcore, part->is_tx };
	struct queue *queue = TABLE_GET(all->queues, &wanted, by_queue);

	queue->packets += part->packets;
	queue->calls += part->calls;
	queue->max_gap_ns = fmax(queue->max_gap_ns, part->max_gap_ns);
}

static json_t *
with_counts(json_t *entry, const uint64_t *counts)
{
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		json_object_set_new(entry, drop_kinds[kind], summary_count(counts[kind]));
	return cli_need(entry);
}

static json_t *
port_json(const struct port *port)
{
	return with_counts(json_pack("{so* si ss*}", "pid", summary_pid(port->pid), "port",
				     port->id, "name", port->name),
			   port->counts);
}

static json_t *
queue_json(const struct queue *queue)
{
	return cli_need(json_pack(
		"{so* si ss si sI so so so}", "pid", summary_pid(queue->pid), "port", queue->port,
		"direction", queue->is_tx ? "tx" : "rx", "queue", queue->number, "lcore",
		(json_int_t)queue->lcore, "max_gap_ns", summary_real(queue->max_gap_ns), "packets",
		summary_count(queue->packets), "calls", summary_count(queue->calls)));
}

static json_t *
drops_json(struct run *run, const struct drops *drops)
{
	json_t *calls = json_array();

	for (unsigned int i = 0; i < drops->nb_calls; i++)
		json_array_append_new(calls, summary_call(run, &drops->calls[i]));
	return with_counts(json_pack("{so* sI sI si so}", "pid",
				     summary_pid(drops->process->header.pid), "start_ns",
				     (json_int_t)drops->start, "end_ns", (json_int_t)drops->end,
				     "port", drops->port, "slow_calls", calls),
			   drops->counts);
}

void
ports_summarise(struct run *run, json_t *summary)
{
	json_t *ports = json_array(), *queues = json_array(), *worst = json_array();
	const struct ports *all = ports_of(run);

	for (size_t i = 0; i < all->ports.count; i++)
		json_array_append_new(ports, port_json(all->ports.at[i]));
	for (size_t i = 0; i < all->queues.count; i++)
		json_array_append_new(queues, queue_json(all->queues.at[i]));
	for (unsigned int i = 0; i < all->nb_worst; i++)
		json_array_append_new(worst, drops_json(run, &all->worst[i]));
	json_object_update_new(
		summary,
		cli_need(json_pack("{so so so so}", "ports", ports, "queues", queues, "drops",
				   worst, "drop_intervals", summary_count(all->drop_intervals))));
}
