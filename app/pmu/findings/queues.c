/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rules for queues, rings and mempools that fill up or run out. */

#include "findings/rule.h"

#define OFTEN_REFUSED 0.05 /* Of a queue's offers. */
#define NEARLY_FULL 0.75

static double
refused_share(const json_t *queue)
{
	double refused = amount_of(queue, "refused");

	return refused / fmax(refused + doc_number(queue, "packets"), 1);
}

/* The most that an lcore can have freed of what one of its queues refused. */
static double
most_dropped(const struct subject *subject, const json_t *queue)
{
	double missing = 0;

	FOREACH_ENTRY(each, subject->queues)
		missing +=
			(has_text(each, "direction", "rx") ? 1 : -1) * doc_number(each, "packets");
	return fmin(fmax(missing, 0), amount_of(queue, "refused"));
}

bool
queue_is_retried(const struct subject *subject, const json_t *queue)
{
	return refused_share(queue) > OFTEN_REFUSED &&
	       most_dropped(subject, queue) < amount_of(queue, "refused") / 2;
}

/* Retries count as unexplained, as long stalls on the CPU do, and timing them as measuring. */
static double
waiting_share(const struct subject *subject, const json_t *queue)
{
	static const char *const on_cpu[] = { "code", "kernel", "page-faults", "interrupts",
					      "host" };
	double share = subject_share(subject, "unexplained");

	if (!queue_is_retried(subject, queue))
		return 0;
	for (size_t i = 0; i < RTE_DIM(on_cpu); i++)
		share -= amount_of(doc_at(subject->entry, "stall_ns"), on_cpu[i]) /
			 subject->elapsed_ns;
	return fmax(share, 0) + subject_share(subject, "own");
}

static const json_t *
port_of(const struct inquiry *inquiry, const json_t *queue)
{
	FOREACH_ENTRY(port, doc_at(inquiry->summary, "ports"))
		if (queue_is_of(queue, port))
			return port;
	return NULL;
}

/* Some drivers count what they refuse in oerrors. */
static double
refused_and_lost(const json_t *port)
{
	return amount_of(port, "tx_unsent") +
	       fmin(amount_of(port, "oerrors"), amount_of(port, "refused"));
}

static void
tell_of_refusals(struct finding *finding, const json_t *queue)
{
	cli_extend(&finding->evidence,
		   "It refused %s of the packets that lcore %lld offered, retries included.",
		   units_share(refused_share(queue)).text, doc_integer(queue, "lcore"));
	finding->least_weight = fmax(finding->least_weight, WEIGHT_MEDIUM);
	finding->holds_back = refused_share(queue) > OFTEN_REFUSED;
}

void
judge_tx_full(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *worst = NULL;

	FOREACH_SUBJECT(subject, inquiry) {
		FOREACH_ENTRY(queue, subject->queues) {
			if (!queue_is_at_edge(queue) || refused_share(queue) == 0 ||
			    (refused_share(queue) <= OFTEN_REFUSED &&
			     refused_and_lost(port_of(inquiry, queue)) == 0))
				continue;
			finding_mark(finding, subject, waiting_share(subject, queue));
			if (worst == NULL || refused_share(queue) > refused_share(worst))
				worst = queue;
			if (has_text(queue, "source", "vhost") && !queue_is_retried(subject, queue))
				finding->dropped += most_dropped(subject, queue);
		}
	}
	if (worst == NULL)
		return;
	FOREACH_ENTRY(port, doc_at(inquiry->summary, "ports"))
		finding->dropped += refused_and_lost(port);
	cli_extend(&finding->text, "Tx queue %lld of %s fills up.", doc_integer(worst, "queue"),
		   doc_text(worst, has_text(worst, "alias", "") ? "device" : "alias"));
	tell_of_refusals(finding, worst);
	cli_extend(&finding->advice,
		   has_text(worst, "source", "vhost") ?
			   "The guest takes packets more slowly than they come. Give its poller a "
			   "CPU of its own, or its virtio queues more room (QEMU: rx_queue_size)." :
			   "Packets leave more slowly than they come. Check the link's speed and "
			   "its pause frames. If the load comes in peaks, give "
			   "rte_eth_tx_queue_setup() more descriptors (dpdk-testpmd: --txd).");
}

/* Without the calls, only its depth is known, and a free list is full when all is well. */
static void
judge_unseen_ring(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *worst = NULL;

	FOREACH_ENTRY(queue, doc_at(inquiry->summary, "queues"))
		if (has_text(queue, "source", "ring"))
			return;
	FOREACH_ENTRY(ring, doc_at(inquiry->summary, "rings"))
		if (doc_number(ring, "mean_depth") >= NEARLY_FULL * doc_number(ring, "size") &&
		    doc_number(ring, "items") > doc_number(ring, "size") &&
		    (worst == NULL || doc_number(ring, "items") > doc_number(worst, "items")))
			worst = ring;
	if (worst == NULL)
		return;
	finding->least_weight = WEIGHT_UNMEASURED;
	cli_extend(&finding->text, "Ring %s stays nearly full.", doc_text(worst, "name"));
	cli_extend(&finding->evidence, "It held %.0f of %.0f on average, at %s objects/s.",
		   doc_number(worst, "mean_depth"), doc_number(worst, "size"),
		   units_count(doc_number(worst, "items_per_second")).text);
	cli_extend(&finding->cost, "Not known, since the calls on it are not seen.");
	cli_extend(&finding->advice,
		   "Unless it is a free list, whatever takes from it is too slow: give that more "
		   "lcores. To see each stage's cost, compile with $(pkg-config --cflags "
		   "libdpdk-pmu-ring) before DPDK's own flags.");
}

/* The lcore that takes from the same ring or device, and has most to do. Each is a suspect. */
static const struct subject *
find_taker(const struct inquiry *inquiry, struct finding *finding, const json_t *output)
{
	const struct subject *taker = NULL;

	FOREACH_SUBJECT(subject, inquiry) {
		FOREACH_ENTRY(queue, subject->queues) {
			if (!has_text(queue, "direction", "rx") ||
			    !has_text(queue, "source", doc_text(output, "source")) ||
			    !has_text(queue, "device", doc_text(output, "device")))
				continue;
			finding->suspects[subject->index] = finding->lcores[subject->index] = true;
			taker = taker == NULL || subject->load > taker->load ? subject : taker;
		}
	}
	return taker;
}

static bool
is_fed_by(const struct subject *subject, const json_t *output)
{
	FOREACH_ENTRY(queue, subject->queues)
		if (has_text(queue, "direction", "rx") &&
		    has_text(queue, "device", doc_text(output, "device")))
			return true;
	return false;
}

/* A full ring backs up those before it, so it is the last of a chain that is named. */
void
judge_ring_full(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *taker, *giver = NULL;
	const json_t *worst = NULL;

	FOREACH_SUBJECT(subject, inquiry) {
		FOREACH_ENTRY(queue, subject->queues) {
			if (queue_is_at_edge(queue) || refused_share(queue) <= OFTEN_REFUSED)
				continue;
			finding_mark(finding, subject, waiting_share(subject, queue));
			if (!queue_is_retried(subject, queue))
				finding->dropped += most_dropped(subject, queue);
			if (worst == NULL || is_fed_by(subject, worst) ||
			    (!is_fed_by(giver, queue) &&
			     refused_share(queue) > refused_share(worst))) {
				worst = queue;
				giver = subject;
			}
		}
	}
	if (worst == NULL) {
		judge_unseen_ring(inquiry, finding);
		return;
	}
	taker = find_taker(inquiry, finding, worst);
	cli_extend(&finding->text, "%s %s fills up",
		   has_text(worst, "source", "ring") ? "Ring" : "Device",
		   doc_text(worst, "device"));
	tell_of_refusals(finding, worst);
	if (taker == NULL || taker == giver) {
		cli_extend(&finding->text, ".");
		cli_extend(&finding->advice,
			   "Whatever empties it is too slow. Add more of that, or "
			   "offer it less.");
	} else if (taker->load >= LOAD_SATURATED) {
		finding->shortfall = queue_is_retried(giver, worst) ?
					     waiting_share(giver, worst) /
						     (1 - subject_share(giver, "off_cpu")) :
					     refused_share(worst);
		cli_extend(&finding->text, ", because lcore %lld cannot keep up.", taker->id);
		cli_extend(
			&finding->advice,
			"Give lcore %lld's stage more lcores, or make it cheaper than its %s per "
			"packet. A larger ring would only fill later.",
			taker->id, units_time(subject_packet_ns(taker)).text);
	} else {
		cli_extend(&finding->text, " at times.");
		cli_extend(&finding->advice,
			   "Lcore %lld, which empties it, has time to spare, so the load comes in "
			   "peaks or it pauses. Make it larger.",
			   taker->id);
	}
}

/* rx_nombuf counts failed allocations, of which a poll may make many, so it is not packets. */
void
judge_mbufs_exhausted(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *worst = NULL;
	double failed = 0;

	FOREACH_ENTRY(port, doc_at(inquiry->summary, "ports"))
		failed += amount_of(port, "rx_nombuf");
	FOREACH_ENTRY(pool, doc_at(inquiry->summary, "mempools"))
		if (doc_number(pool, "exhausted_intervals") >
		    amount_of(worst, "exhausted_intervals"))
			worst = pool;
	if (worst == NULL && failed == 0)
		return;
	FOREACH_SUBJECT(subject, inquiry)
		finding->lcores[subject->index] = finding->suspects[subject->index] = true;
	finding->holds_back = failed > 0;
	finding->least_weight =
		failed > 0 ? fmax(failed / fmax(inquiry->offered + failed, 1), WEIGHT_HIGH) :
			     WEIGHT_UNMEASURED;
	if (worst != NULL) {
		cli_extend(&finding->text, "Mempool %s ran out.", doc_text(worst, "name"));
		cli_extend(&finding->evidence,
			   "It had as few as %.0f of %.0f free, in %.0f interval%s.",
			   doc_number(worst, "least_free"), doc_number(worst, "size"),
			   doc_number(worst, "exhausted_intervals"),
			   doc_number(worst, "exhausted_intervals") > 1 ? "s" : "");
	} else {
		cli_extend(&finding->text, "A port ran out of mbufs.");
		cli_extend(&finding->evidence,
			   "No mempool was seen empty, so it may have been brief.");
	}
	if (failed > 0)
		cli_extend(&finding->cost, "Rx queues failed to get %s mbufs (rx_nombuf).",
			   units_count(failed).text);
	else
		cli_extend(&finding->cost, "A port that takes its mbufs from it receives nothing "
					   "meanwhile, though none counted rx_nombuf.");
	cli_extend(&finding->advice,
		   "If it never recovers, look for mbufs that are not freed. Otherwise give "
		   "rte_pktmbuf_pool_create() enough for all descriptors, rings and lcores' caches "
		   "(dpdk-testpmd: --total-num-mbufs).");
}

/* Those that a stall accounts for are its cause's. */
static double
missed_in_stalls(const struct inquiry *inquiry)
{
	double missed = 0;

	FOREACH_ENTRY(drops, doc_at(inquiry->summary, "drops"))
		FOREACH_ENTRY(call, doc_at(drops, "slow_calls"))
			if (!doc_flag(call, "ongoing") && doc_text(call, "cause")[0] != '\0' &&
			    inquiry_subject(inquiry, call) != NULL)
				missed += amount_of(call, "missed");
	return missed * inquiry->missed_scale;
}

static const json_t *
port_with_most(const struct inquiry *inquiry, double (*count)(const json_t *port), double *sum)
{
	const json_t *worst = NULL;

	FOREACH_ENTRY(port, doc_at(inquiry->summary, "ports")) {
		*sum += count(port);
		if (count(port) > (worst != NULL ? count(worst) : 0))
			worst = port;
	}
	return worst;
}

static double
missed_by(const json_t *port)
{
	return amount_of(port, "imissed");
}

void
judge_rx_missed(const struct inquiry *inquiry, struct finding *finding)
{
	double missed = 0, size = 0;
	const json_t *worst = port_with_most(inquiry, missed_by, &missed);

	/* Each stall's share of them is rounded. */
	finding->dropped = round(missed - missed_in_stalls(inquiry));
	if (worst == NULL || finding->dropped <= missed / 100)
		return;
	finding->shortfall = finding->dropped / inquiry->offered;
	FOREACH_SUBJECT(subject, inquiry) {
		bool polls = json_array_size(doc_at(inquiry->summary, "queues")) == 0;

		FOREACH_ENTRY(queue, subject->queues) {
			if (!queue_is_of(queue, worst) || !has_text(queue, "direction", "rx"))
				continue;
			polls = true;
			size = fmax(size, amount_of(queue, "size"));
		}
		finding->lcores[subject->index] = finding->suspects[subject->index] = polls;
	}
	cli_extend(&finding->text, "Port %lld (%s) missed packets at a full Rx queue.",
		   doc_integer(worst, "port"), doc_text(worst, "name"));
	cli_extend(&finding->evidence,
		   "Its imissed is %s, and no stall with a known cause "
		   "accounts for all of that.",
		   units_count(missed_by(worst)).text);
	cli_extend(&finding->advice, "If the load comes in peaks, give rte_eth_rx_queue_setup() "
				     "more descriptors");
	if (size > 0)
		cli_extend(&finding->advice, " than %.0f", size);
	cli_extend(&finding->advice, " (dpdk-testpmd: --rxd). See that every Rx queue is polled, "
				     "and that the PCIe link is wide enough.");
}

static double
errors_of(const json_t *port)
{
	return amount_of(port, "ierrors") + amount_of(port, "driver_drops") +
	       fmax(amount_of(port, "oerrors") - amount_of(port, "refused"), 0);
}

void
judge_port_errors(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *worst = port_with_most(inquiry, errors_of, &finding->dropped);

	if (worst == NULL)
		return;
	cli_extend(&finding->text, "Port %lld (%s) drops packets itself.",
		   doc_integer(worst, "port"), doc_text(worst, "name"));
	cli_extend(&finding->evidence, "It has %.0f ierrors, %.0f oerrors and %.0f in its xstats.",
		   amount_of(worst, "ierrors"), amount_of(worst, "oerrors"),
		   amount_of(worst, "driver_drops"));
	cli_extend(&finding->advice, "Check the cable, the MTU and the offloads. The driver's "
				     "counts say which:");
	cli_extend(&finding->command, "echo /ethdev/xstats,%lld | dpdk-telemetry.py",
		   doc_integer(worst, "port"));
}
