/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rules for where the lcores run, which go by the machine's set-up and not by a measured loss.
 */

#include "findings/rule.h"

#define MOSTLY 0.5

static double
node_of(const struct subject *subject)
{
	return get_number(subject->tuning, "node");
}

static bool
differ(double node, double other)
{
	return node >= 0 && other >= 0 && node != other;
}

static void
tell_unmeasured(struct finding *finding)
{
	const struct subject *worst = finding->worst;

	finding->share = 0;
	finding->least_weight = WEIGHT_UNMEASURED;
	finding->holds_back = true;
	cli_extend(&finding->cost, "An unmeasured part of lcore %lld's %s per packet.", worst->id,
		   units_time(subject_packet_ns(worst)).text);
}

static const json_t *
remote_port(const struct inquiry *inquiry, const struct subject *subject)
{
	FOREACH_ENTRY(port, doc_at(inquiry->summary, "ports")) {
		if (!differ(get_number(port, "node"), node_of(subject)))
			continue;
		FOREACH_ENTRY(queue, subject->queues)
			if (queue_is_of(queue, port) && doc_number(queue, "packets") > 0)
				return port;
	}
	return NULL;
}

/* Who uses a pool is not known, so it is remote only if it is so for every lcore. */
static const json_t *
remote_pool(const struct inquiry *inquiry)
{
	FOREACH_ENTRY(pool, doc_at(inquiry->summary, "mempools")) {
		bool is_remote = doc_number(pool, "least_free") < doc_number(pool, "size");

		FOREACH_SUBJECT(subject, inquiry) {
			if (!is_remote)
				break;
			is_remote = subject->packets == 0 ||
				    differ(get_number(pool, "node"), node_of(subject));
		}
		if (is_remote)
			return pool;
	}
	return NULL;
}

void
judge_remote_numa(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *port = NULL, *pool = NULL, *far;
	char node[24];

	FOREACH_SUBJECT(subject, inquiry) {
		const json_t *own = subject->packets > 0 ? remote_port(inquiry, subject) : NULL;

		if (own != NULL && finding_mark(finding, subject, subject->load))
			port = own;
	}
	pool = port == NULL ? remote_pool(inquiry) : NULL;
	FOREACH_SUBJECT(subject, inquiry)
		if (pool != NULL && subject->packets > 0)
			finding_mark(finding, subject, subject->load);
	if (finding->worst == NULL)
		return;
	far = port ?: pool;
	finding_begin(inquiry, finding, "uses", "use");
	cli_extend(&finding->text, " a %s on another NUMA node.",
		   port != NULL ? "port" : "mempool");
	cli_extend(&finding->evidence,
		   "Lcore %lld is on CPU %.0f of node %.0f, and %s on node %.0f.",
		   finding->worst->id, finding->worst->cpu, node_of(finding->worst),
		   doc_text(far, "name"), get_number(far, "node"));
	tell_unmeasured(finding);
	if (pool != NULL) {
		cli_extend(
			&finding->advice,
			"Give rte_pktmbuf_pool_create() the socket %.0f, and have hugepages there.",
			node_of(finding->worst));
		return;
	}
	snprintf(node, sizeof(node), "%lld", get_integer(port, "node"));
	far = json_object_get(json_object_get(finding->worst->process, "tuning"), "node");
	cli_extend(&finding->advice,
		   "With EAL's -l or --lcores, put that port's lcores on node %s%s%s.", node,
		   get_text(far, node)[0] != '\0' ? ", whose CPUs are " : "", get_text(far, node));
}

void
judge_slow_clock(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *worst;
	char *cpus;

	FOREACH_SUBJECT(subject, inquiry) {
		double percent = get_number(subject->tuning, "clock_percent");
		double share = amount_of(subject->entry, "busy_share") * (1 - percent / 100);

		if (percent < SLOW_CLOCK_PERCENT && share >= WEIGHT_MEDIUM)
			finding_mark(finding, subject, share);
	}
	worst = finding->worst;
	if (worst == NULL)
		return;
	finding_begin(inquiry, finding, "runs on a CPU that is held below its speed.",
		      "run on CPUs that are held below their speed.");
	cli_extend(&finding->evidence, "CPU %.0f may reach %.0f%% of it, under the governor %s.",
		   worst->cpu, get_number(worst->tuning, "clock_percent"),
		   get_text(worst->tuning, "governor"));
	cli_extend(&finding->cost, "Up to %s of lcore %lld's time.",
		   units_share(finding->share).text, worst->id);
	cpus = inquiry_cpus(inquiry, worst, false);
	cli_extend(&finding->advice, "Let the lcores' CPUs run as fast as they can:");
	cli_extend(&finding->command, "cpupower -c %s frequency-set -g performance -u 100GHz",
		   cpus);
	free(cpus);
}

/* Even a sibling that only polls takes its turns of the core. */
void
judge_smt_sibling(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *sibling = NULL;

	FOREACH_SUBJECT(subject, inquiry) {
		double core = get_number(subject->tuning, "core");

		if (isnan(core) || !(subject->load >= LOAD_SATURATED) || subject->packets == 0)
			continue;
		FOREACH_SUBJECT(other, inquiry)
			if (other->pid == subject->pid && other->cpu != subject->cpu &&
			    get_number(other->tuning, "core") == core &&
			    subject_share(other, "asleep") < MOSTLY &&
			    finding_mark(finding, subject, subject->load))
				sibling = other;
	}
	if (sibling == NULL)
		return;
	finding_begin(inquiry, finding, "shares a core with another lcore.",
		      "share cores with other lcores.");
	cli_extend(&finding->evidence,
		   "Lcores %lld and %lld are on CPUs %.0f and %.0f, which are threads of one core.",
		   finding->worst->id, sibling->id, finding->worst->cpu, sibling->cpu);
	tell_unmeasured(finding);
	cli_extend(&finding->advice, "If there are cores to spare, give EAL's -l one CPU of each. "
				     "This shows them:");
	cli_extend(&finding->command, "lscpu -e=CPU,CORE,NODE");
}
