/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FINDINGS_RULE_H
#define FINDINGS_RULE_H

/*
 * For those who write a rule, which is a function and a row of the table in findings.c. It reads
 * the summary, and gives one finding or none: of the worst case, with all the lcores that share it.
 */

#include <string.h>

#include "amounts.h"
#include "table.h"

/* The least weight of a high finding, and of a medium one. */
#define WEIGHT_HIGH 0.1
#define WEIGHT_MEDIUM 0.01
/* For a fault that is certain, and whose cost a recording cannot show. */
#define WEIGHT_UNMEASURED 0.05

#define LOAD_SATURATED 0.9
#define ENOUGH_CALLS 1000
#define SLOW_CLOCK_PERCENT 90

/* An lcore that was measured, with its own entries of the summary's lists. */
struct subject {
	size_t index; /* Among the inquiry's. */
	json_int_t pid, id;
	const json_t *entry, *process;
	json_t *regions, *queues, *noise, *slow_calls, *functions; /* Arrays. */
	const json_t *tuning; /* Of its CPU. Read it with get_text() and its kin. */
	double cpu, elapsed_ns, packets;
	/* Its work, as a share of its work and its spare time. Neither has what a fault took. */
	double load;
};

struct inquiry {
	const json_t *summary;
	TABLE(struct subject) subjects;
	double offered; /* Packets that came to the ports, with those that were missed. */
	/* How many of all the missed packets one stands for, of those in the listed intervals. */
	double missed_scale;
};

/* Build the strings with cli_extend(). Each is whole sentences. With no text there is no finding.
 */
struct finding {
	char *text, *evidence, *advice;
	char *command; /* For a shell, if one carries the advice out. */
	char *cost; /* Only where the share and the drops do not say it. */

	const struct subject *worst; /* The lcore that the share is of. */
	double share; /* Of its time, which the fault took. */
	double dropped; /* Packets. */
	double least_weight; /* For a cost that is neither of those. */
	bool holds_back; /* It can explain a symptom, however small its share. */

	/* By a subject's index: whom it holds up, and whose own trouble would explain it. */
	bool *lcores, *suspects;
	double *shares; /* What it took of each. */
	double shortfall; /* As a symptom, the share of the load that its suspects failed to take.
			   */
};

typedef void rule_judge(const struct inquiry *inquiry, struct finding *finding);

/* stalls.c */
rule_judge judge_hung_lcore, judge_cpu_quota, judge_shared_cpu, judge_interrupts, judge_page_faults,
	judge_blocking_call, judge_system_calls, judge_slow_function, judge_stopped,
	judge_host_pauses, judge_unexplained_stalls;

/* machine.c */
rule_judge judge_remote_numa, judge_slow_clock, judge_smt_sibling;

/* core.c */
rule_judge judge_low_frequency, judge_memory_bound, judge_mispredicting, judge_frontend_bound,
	judge_tlb_misses;

/* ddio.c */
rule_judge judge_ddio_misses;

/* load.c */
rule_judge judge_small_bursts, judge_measuring_cost, judge_unbalanced, judge_saturated;

/* queues.c */
rule_judge judge_tx_full, judge_ring_full, judge_mbufs_exhausted, judge_rx_missed,
	judge_port_errors;

/* Whether it often refuses the lcore's packets, and the lcore then offers them again. */
bool queue_is_retried(const struct subject *subject, const json_t *queue);

/* inquiry.c */

#define FOREACH_SUBJECT(each, inquiry) \
	for (const struct subject *each = inquiry_next(inquiry, NULL); each != NULL; \
	     each = inquiry_next(inquiry, each))

#define FOREACH_ENTRY(entry, list) \
	for (size_t i_##entry = 0; i_##entry < json_array_size(list); i_##entry++) \
		for (const json_t *entry = json_array_get(list, i_##entry); entry != NULL; \
		     entry = NULL)

static inline const struct subject *
inquiry_next(const struct inquiry *inquiry, const struct subject *subject)
{
	size_t next = subject != NULL ? subject->index + 1 : 0;

	return next < inquiry->subjects.count ? inquiry->subjects.at[next] : NULL;
}

static inline bool
has_text(const json_t *entry, const char *key, const char *text)
{
	return strcmp(get_text(entry, key), text) == 0;
}

/* A figure that is not known counts as 0. */
static inline double
amount_of(const json_t *entry, const char *key)
{
	return fmax(get_number(entry, key), 0);
}

bool queue_is_at_edge(const json_t *queue); /* Packets enter or leave the process by it. */
bool queue_is_of(const json_t *queue, const json_t *port);

void inquiry_open(struct inquiry *inquiry, json_t *summary);
void inquiry_close(struct inquiry *inquiry);

/* That of any entry with a pid and an lcore, or NULL. */
const struct subject *inquiry_subject(const struct inquiry *inquiry, const json_t *entry);

/* The words of the warning with an id, or NULL. */
const char *inquiry_warning(const struct inquiry *inquiry, const char *id);

/* One of its "time_shares", or 0. */
double subject_share(const struct subject *subject, const char *part);

/* All of its work, for each of its packets. */
static inline double
subject_packet_ns(const struct subject *subject)
{
	return amount_of(subject->entry, "busy_share") * subject->elapsed_ns /
	       fmax(subject->packets, 1);
}

/* Mark an lcore. True if it has become the worst, whose share is then the finding's. */
bool finding_mark(struct finding *finding, const struct subject *subject, double share);

/* Begin its text with "Lcore 1" or "Lcores 1-3, 7", and then the words for one or for many. */
void finding_begin(const struct inquiry *inquiry, struct finding *finding, const char *one,
		   const char *many);

/* New strings. The first is a word for a shell, whatever is in the text. */
char *shell_word(const char *text);

/*
 * The lcores' CPUs or, with others, the rest of those of a subject's machine, as in "0-1,4". It is
 * empty if there are none, or they are not known.
 */
char *inquiry_cpus(const struct inquiry *inquiry, const struct subject *subject, bool others);

#endif /* FINDINGS_RULE_H */
