/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rule for a NIC's writes that miss the last-level cache. Its counts are the whole socket's. */

#include "findings/rule.h"

#define MISS_RATIO 0.25
/* A small packet and its descriptor are over a line. Fewer misses are some other device's. */
#define MISSES_PER_PACKET 0.25
/* The bytes of an mbuf that a NIC may write to, as most pools have it. */
#define MBUF_BYTES 2048

/* Another figure of the same socket, or NULL. */
static const json_t *
beside(const struct inquiry *inquiry, const json_t *entry, const char *name)
{
	FOREACH_ENTRY(other, doc_at(inquiry->summary, "sockets"))
		if (has_text(other, "name", name) &&
		    has_text(other, "host", doc_text(entry, "host")) &&
		    json_equal(doc_at(other, "socket"), doc_at(entry, "socket")))
			return other;
	return NULL;
}

static double
misses_per_packet(const struct inquiry *inquiry, const json_t *ratio)
{
	return doc_number(beside(inquiry, ratio, "ddio_write_misses"), "per_item");
}

static const json_t *
worst_ratio(const struct inquiry *inquiry)
{
	const json_t *worst = NULL;

	FOREACH_ENTRY(entry, doc_at(inquiry->summary, "sockets"))
		if (has_text(entry, "name", "ddio_write_miss_ratio") &&
		    !json_is_null(doc_at(entry, "socket")) &&
		    doc_number(entry, "share") >= MISS_RATIO &&
		    misses_per_packet(inquiry, entry) >=
			    fmax(MISSES_PER_PACKET,
				 worst != NULL ? misses_per_packet(inquiry, worst) : 0))
			worst = entry;
	return worst;
}

/* The lcores that take packets from ports are those that wait for the lines. */
static double
mark_receivers(const struct inquiry *inquiry, struct finding *finding)
{
	double descriptors = 0;

	FOREACH_SUBJECT(subject, inquiry) {
		FOREACH_ENTRY(queue, subject->queues) {
			if (!has_text(queue, "source", "ethdev") ||
			    !has_text(queue, "direction", "rx"))
				continue;
			descriptors += amount_of(queue, "size");
			if (doc_number(queue, "packets") > 0)
				finding_mark(finding, subject, 0);
		}
	}
	return descriptors;
}

void
judge_ddio_misses(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *ratio = worst_ratio(inquiry);
	double descriptors, memory;

	if (ratio == NULL)
		return;
	descriptors = mark_receivers(inquiry, finding);
	memory = doc_number(beside(inquiry, ratio, "memory_bytes"), "per_item");
	finding->least_weight = WEIGHT_UNMEASURED;
	cli_extend(&finding->text, "Devices' writes miss the cache of socket %lld (DDIO).",
		   doc_integer(ratio, "socket"));
	cli_extend(&finding->evidence,
		   "%s%s of the whole lines that all its devices wrote were not in L3.",
		   doc_flag(ratio, "estimate") ? "About " : "",
		   units_share(doc_number(ratio, "share")).text);
	if (!isnan(memory))
		cli_extend(&finding->evidence, " Its memory moved %s bytes per packet.",
			   units_count(memory).text);
	if (descriptors > 0)
		cli_extend(&finding->evidence,
			   " The Rx queues have %.0f descriptors, whose mbufs span about %s MiB.",
			   descriptors, units_count(descriptors * MBUF_BYTES / (1 << 20)).text);
	cli_extend(&finding->cost, "%s missed lines per packet, whose time is not measured.",
		   units_count(misses_per_packet(inquiry, ratio)).text);
	cli_extend(&finding->advice,
		   "Keep the mbufs in use within DDIO's part of L3, which is a tenth or so. Give "
		   "rte_eth_rx_queue_setup() fewer descriptors, such as 512, give the mempool a "
		   "cache for each lcore so that a warm mbuf is used again, and keep the mempool "
		   "and the lcores on the port's socket.");
}
