/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A packet that a Tx queue refuses may be freed or offered again, and no count says which. It is
 * taken as dropped only as far as fewer packets went out than came in. Even then it may be waiting
 * for another try, so the verdict is held back, and withdrawn if more go out later than come in.
 */

#include <math.h>
#include <string.h>

#include "model/causes.h"
#include "model/drops.h"
#include "model/entries.h"
#include "model/tracks.h"
#include "stats/rank.h"

#define MAX_WORST 100
#define MAX_HELD 256
/* What an application that retries may have in hand for each port when the figures end. */
#define IN_HAND 64

/* A stall so many times shorter than its interval's longest is taken to have fitted the queue. */
#define HARMLESS_RATIO 10

struct balance {
	struct traffic all;
	uint64_t blameless; /* The last interval's packets that were neither sent nor refused. */
	unsigned int nb_held;
	struct drops *held[MAX_HELD]; /* The oldest first. */
};

struct ledger {
	TABLE(struct balance) balances;
	uint64_t intervals;
	unsigned int nb_worst;
	struct drops worst[MAX_WORST];
};

static void
clear(void *state)
{
	struct ledger *ledger = state;

	for (size_t i = 0; i < ledger->balances.count; i++)
		for (unsigned int held = 0; held < ledger->balances.at[i]->nb_held; held++)
			free(ledger->balances.at[i]->held[held]);
	TABLE_CLEAR(ledger->balances);
}

static struct ledger *
ledger_of(struct run *run)
{
	return run_section(run, sizeof(struct ledger), clear);
}

static int
by_process(const void *a, const void *b)
{
	return COMPARE((uintptr_t)((const struct balance *)a)->all.process,
		       (uintptr_t)((const struct balance *)b)->all.process);
}

static double
dropped(const void *drops)
{
	double sum = 0;

	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		sum += (double)((const struct drops *)drops)->counts[kind];
	return sum;
}

/* Another port may have had drops beside the same sleep. */
static void
list_sleep(struct run *run, const struct call *call)
{
	for (unsigned int i = 0; i < run->nb_slow; i++)
		if (run->slow[i].lcore == call->lcore && run->slow[i].time == call->time)
			return;
	run_list_slow(run, call);
}

static void
enter(struct run *run, const struct drops *drops)
{
	struct ledger *ledger = ledger_of(run);

	if (dropped(drops) == 0)
		return;
	for (unsigned int kind = 0; kind < DROP_KINDS; kind++)
		drops->port->counts[kind] += drops->counts[kind];
	for (unsigned int i = 0; i < drops->nb_calls; i++)
		if (drops->calls[i].slept)
			list_sleep(run, &drops->calls[i]);
	if (run->observer != NULL && run->observer->drops != NULL)
		run->observer->drops(drops);
	tracks_add_drops(run, drops);
	ledger->intervals += drops->folded ?: 1;
	/* A day's sums would crowd out its worst intervals, which are kept beside them. */
	if (drops->folded == 0)
		pmu_rank_insert(ledger->worst, &ledger->nb_worst, MAX_WORST, drops, sizeof(*drops),
				dropped);
}

static void
release(struct run *run, struct balance *balance, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		enter(run, balance->held[i]);
		free(balance->held[i]);
	}
	balance->nb_held -= count;
	memmove(balance->held, balance->held + count, balance->nb_held * sizeof(void *));
}

static void
hold(struct run *run, struct balance *balance, const struct drops *drops)
{
	if (balance->nb_held == MAX_HELD)
		release(run, balance, 1);
	balance->held[balance->nb_held++] =
		memcpy(cli_need(malloc(sizeof(*drops))), drops, sizeof(*drops));
}

static uint64_t
less(uint64_t a, uint64_t b)
{
	return a - RTE_MIN(a, b);
}

/* So many packets of earlier intervals have gone out after all. The latest are the likeliest. */
static void
withdraw(struct run *run, struct balance *balance, uint64_t packets)
{
	while (packets > 0 && balance->nb_held > 0) {
		struct drops *latest = balance->held[balance->nb_held - 1];
		uint64_t unsent = latest->counts[DROP_UNSENT];

		latest->counts[DROP_UNSENT] = less(unsent, packets);
		if (unsent > packets)
			return;
		packets -= unsent;
		enter(run, latest);
		free(balance->held[--balance->nb_held]);
	}
}

/* Some drivers, such as vhost, count what they refuse in oerrors, which are drops already. */
static uint64_t
uncounted(const struct drops *drops)
{
	return less(drops->refused, drops->counts[DROP_OERRORS]);
}

void
drops_add(struct run *run, struct drops *const *ports, size_t count, const struct traffic *traffic)
{
	struct balance *balance = NULL;
	uint64_t missing = 0, refused = 0;

	if (traffic != NULL) {
		struct balance wanted = { { traffic->process } };

		balance = TABLE_GET(ledger_of(run)->balances, &wanted, by_process);
		balance->all.received += traffic->received;
		balance->all.sent += traffic->sent;
		withdraw(run, balance,
			 less(less(traffic->sent, traffic->received), balance->blameless));
		missing = less(traffic->received, traffic->sent);
		for (size_t i = 0; i < count; i++) {
			missing = less(missing, ports[i]->refused - uncounted(ports[i]));
			refused += uncounted(ports[i]);
		}
		balance->blameless = less(missing, refused);
		missing -= balance->blameless;
	}
	for (size_t i = 0; i < count; i++) {
		struct drops *drops = ports[i];
		/* The ports share the loss as they did the refusals. */
		uint64_t unsent = refused == 0 ? 0 :
						 pmu_scale(missing, (double)refused,
							   (double)uncounted(drops));

		drops->port->refused += drops->refused;
		drops->counts[DROP_UNSENT] = RTE_MIN(unsent, missing);
		missing -= drops->counts[DROP_UNSENT];
		refused = less(refused, uncounted(drops));
		if (drops->counts[DROP_UNSENT] > 0)
			hold(run, balance, drops);
		else
			enter(run, drops);
	}
}

static int64_t
overlap(const struct drops *drops, const struct call *call)
{
	return RTE_MIN(drops->end, call_end(call)) - RTE_MAX(drops->start, call->time);
}

static void
add_stall(struct drops *drops, const struct call *stall)
{
	bool belongs = overlap(drops, stall) > 0;

	for (unsigned int i = 0; i < drops->nb_calls; i++) {
		struct call *known = &drops->calls[i];

		belongs |=
			known->lcore == stall->lcore && known->tsc == stall->tsc && stall->tsc != 0;
		/* It was a hang when the interval ended. */
		if (known->lcore == stall->lcore && known->ongoing && overlap(drops, stall) > 0 &&
		    call_length(stall) >= call_length(known) / 2) {
			*known = *stall;
			return;
		}
	}
	if (belongs && drops->port->process == stall->lcore->process)
		calls_put(drops->calls, &drops->nb_calls, DROP_CALLS, stall);
}

void
drops_add_stall(struct run *run, const struct call *stall)
{
	struct ledger *ledger = ledger_of(run);

	for (unsigned int i = 0; i < ledger->nb_worst; i++)
		add_stall(&ledger->worst[i], stall);
	for (size_t b = 0; b < ledger->balances.count; b++)
		for (unsigned int i = 0; i < ledger->balances.at[b]->nb_held; i++)
			add_stall(ledger->balances.at[b]->held[i], stall);
}

/* Whether a port's held drops are so few, and its refusals so many more, that it is retrying. */
static bool
is_in_hand(const struct balance *balance, const struct port *port)
{
	uint64_t unsent = 0;

	for (unsigned int i = 0; i < balance->nb_held; i++)
		if (balance->held[i]->port == port)
			unsent += balance->held[i]->counts[DROP_UNSENT];
	return unsent <= IN_HAND &&
	       port->refused > unsent + port->counts[DROP_UNSENT] + port->counts[DROP_OERRORS];
}

void
drops_settle(struct run *run)
{
	struct ledger *ledger = ledger_of(run);

	for (size_t b = 0; b < ledger->balances.count; b++) {
		struct balance *balance = ledger->balances.at[b];

		for (unsigned int i = 0; i < balance->nb_held; i++)
			if (is_in_hand(balance, balance->held[i]->port))
				balance->held[i]->counts[DROP_UNSENT] = 0;
		release(run, balance, balance->nb_held);
	}
}

/*
 * Share an interval's missed packets among its stalls, by their length, and return how many have a
 * share. None has if they cannot have caused so many, as when the lcore is simply overloaded.
 */
static unsigned int
share_missed(struct run *run, const struct drops *drops, double *shares)
{
	double missed = (double)drops->counts[DROP_IMISSED], longest = 0, all = 0, most = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < drops->nb_calls; i++) {
		const struct call *call = &drops->calls[i];
		/* An lcore that is seen only from outside has no rows, and may poll any port. */
		bool counts = (call->why.is_known || call->ongoing) &&
			      (call->lcore->rows.count == 0 ||
			       ports_is_polled_by(run, drops->port, call->lcore));

		shares[i] = counts ? fmax((double)overlap(drops, call), 1) : 0;
		longest = fmax(longest, shares[i]);
	}
	for (unsigned int i = 0; i < drops->nb_calls; i++) {
		shares[i] = shares[i] * HARMLESS_RATIO >= longest ? shares[i] : 0;
		most += shares[i] > 0 ? drops->calls[i].most_missed : 0;
		all += shares[i];
	}
	for (unsigned int i = 0; i < drops->nb_calls; i++) {
		shares[i] = all > 0 && missed <= most ? round(missed * shares[i] / all) : 0;
		count += shares[i] > 0;
	}
	return count;
}

static json_t *
with_missed(json_t *entry, double missed, bool is_shared)
{
	json_object_set_new(entry, "missed",
			    missed > 0 ? summary_count((uint64_t)fmin(missed, 0x1p63)) :
					 json_null());
	json_object_set_new(entry, "missed_is_shared", json_boolean(missed > 0 && is_shared));
	return entry;
}

json_t *
drops_call(struct run *run, const struct call *call)
{
	const struct ledger *ledger = ledger_of(run);
	double missed = 0, shares[DROP_CALLS];
	bool is_shared = false;

	for (const struct drops *drops = ledger->worst; drops < ledger->worst + ledger->nb_worst;
	     drops++) {
		for (unsigned int i = 0; i < drops->nb_calls; i++) {
			const struct call *known = &drops->calls[i];

			/* A hang's start is worked out afresh in each interval. */
			if (known->lcore != call->lcore ||
			    (known->ongoing ? !call->ongoing || overlap(drops, call) <= 0 :
					      known->time != call->time))
				continue;
			is_shared |= share_missed(run, drops, shares) > 1 && shares[i] > 0;
			missed += shares[i];
		}
	}
	return with_missed(causes_call(run, call), missed, is_shared);
}

static json_t *
drops_json(struct run *run, const struct drops *drops)
{
	const struct port *port = drops->port;
	json_t *calls = json_array();
	double shares[DROP_CALLS];
	unsigned int nb_shares = share_missed(run, drops, shares);

	for (unsigned int i = 0; i < drops->nb_calls; i++)
		json_array_append_new(calls, with_missed(causes_call(run, &drops->calls[i]),
							 shares[i], nb_shares > 1));
	return port_put_counts(
		port, drops->counts,
		json_pack("{so* sI sI si ss? so}", "pid", summary_pid(port->process->header.pid),
			  "start_ns", (json_int_t)drops->start, "end_ns", (json_int_t)drops->end,
			  "port", port->id, "device", port->name, "slow_calls", calls));
}

static json_t *
traffic_json(const struct traffic *traffic)
{
	return json_pack("{so* so so so}", "pid", summary_pid(traffic->process->header.pid),
			 "received", summary_count(traffic->received), "sent",
			 summary_count(traffic->sent), "not_forwarded",
			 summary_count(less(traffic->received, traffic->sent)));
}

void
drops_summarise(struct run *run, json_t *summary)
{
	json_t *worst = json_array(), *forwarding = json_array();
	const struct ledger *ledger = ledger_of(run);

	for (unsigned int i = 0; i < ledger->nb_worst; i++)
		json_array_append_new(worst, drops_json(run, &ledger->worst[i]));
	for (size_t i = 0; i < ledger->balances.count; i++)
		json_array_append_new(forwarding, traffic_json(&ledger->balances.at[i]->all));
	json_object_update_new(
		summary,
		cli_need(json_pack("{so so so}", "drops", worst, "drop_intervals",
				   summary_count(ledger->intervals), "forwarding", forwarding)));
}
