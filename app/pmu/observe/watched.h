/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_WATCHED_H
#define OBSERVE_WATCHED_H

/*
 * The watcher's state. Its thread looks at each lcore every millisecond or so, and does nothing
 * that can take long. Each look gathers evidence (evidence.c), divides each new stall's time among
 * causes by that (tally.c), and picks one (verdict.c). The observer's thread then names the stacks.
 */

#include "observe/probes.h"
#include "observe/quota.h"
#include "observe/turns.h"
#include "observe/watch.h"

#define KEPT_GLIMPSES 512
#define KEPT_ABSENCES 16
#define MAX_WITNESSES 3

/* What a look found the thread doing. It stands for the time since the look before. */
struct glimpse {
	uint64_t from, tsc, until;
	uint8_t cause; /* Or a suspect. */
	const char *culprit;
	uint64_t poked; /* When its sample was asked for, or 0 if it needed none. */
};

struct stretch {
	uint64_t start, end;
};

/* Some time of one thread, by cause and culprit. */
struct tally {
	struct stretch covers; /* The whole stall, as far as that is known. */
	bool has_ended;
	uint64_t off_cpu;
	uint64_t unconfirmed; /* Of one long interrupt, which a pause of the machine may have made.
			       */
	struct shares shares;
};

struct watched {
	struct observer_thread thread;
	struct pmu_board_lcore *slot; /* Or NULL. */
	uint64_t next_stall;
	uint64_t beat; /* At the latest look. */
	bool is_followed;
	uint64_t gathered;

	struct allowance glances; /* Pokes, and looks at /proc. */
	uint64_t glanced; /* When it was last given one. */
	struct poke {
		uint64_t from, sent, returned;
	} poke; /* The one that has still to be judged, or 0. */
	uint64_t examined; /* The start of the latest sleep that has been looked at. */
	uint64_t nb_glimpses;
	struct glimpse glimpses[KEPT_GLIMPSES];

	uint64_t settled; /* The spans before this one have all that /proc can add to them. */
	uint64_t waited_ns; /* By then. */
	int schedule_fd;
	struct quota quota;
	struct cpu_times
		cpu_times; /* Of its CPU, from before any stall that is still to be judged. */
	unsigned int cpu_of_times;
	uint64_t faults; /* Its count, from then too. */
	struct steal {
		unsigned int cpu, rounds;
		uint64_t ns; /* Of that CPU, at the latest round. */
		uint64_t lost[2]; /* In stalls or off its CPU, lately and before that. */
	} steal;
	uint64_t kernel_ns; /* Its own, at the latest round. */
	bool is_in_storm; /* Of system calls. */

	struct tally ongoing; /* The older part of a long stall. */
	uint64_t ongoing_until;
	uint64_t told_ongoing;
	struct stretch run; /* With no board: spans that have followed one another closely. */
	uint64_t next_noise;
	struct watch_sums sums;
	struct probes probes;
};

struct watch {
	struct kit kit;
	struct observatory *observatory;
	pid_t pid;
	struct pmu_board *board; /* Or NULL. */
	uint64_t stall_ticks;
	uint64_t look_ticks; /* As it is now. */
	uint64_t woke; /* For this look. */
	uint64_t came_back; /* From its latest absence. */
	/* When it was late for a look, as it is when the whole machine is paused. */
	uint64_t nb_absences;
	struct stretch absences[KEPT_ABSENCES];
	struct pmu_ring leader_signals;
	/* Other threads of the process that sleep all the time, unless the process is stopped. */
	unsigned int nb_witnesses;
	struct witness {
		pid_t tid;
		uint64_t turns;
		bool is_in_epoll;
		bool is_restless; /* It woke in the last round, with no stall to explain that. */
	} witnesses[MAX_WITNESSES];
	struct turns *turns[CPU_SETSIZE];
	cpu_set_t turns_tried;
	unsigned int nb_turn_cpus;
	uint16_t turn_cpus[CPU_SETSIZE];
	struct cpu_times cpu_times[CPU_SETSIZE];
	uint64_t round; /* When the latest was. */
	bool has_new_threads;
	/* By cause, so that a flood of one leaves room for the others. */
	struct allowance findings[PMU_CAUSES];
	uint64_t bars[PMU_CAUSES]; /* This round's longest stall that was past its allowance. */
	unsigned int nb_waiting;
	struct finding *waiting, **last;
	unsigned int nb_threads;
	struct watched *threads[RTE_MAX_LCORE];
};

static inline uint64_t
watch_ticks(const struct watch *watch, uint64_t ns)
{
	return ns * watch->kit.ticks_per_ns;
}

static inline uint64_t
overlap_of(struct stretch a, struct stretch b)
{
	uint64_t start = RTE_MAX(a.start, b.start), end = RTE_MIN(a.end, b.end);

	return end > start ? end - start : 0;
}

/* look.c */

/* At the last, nothing is left for later, and no thread is disturbed. */
void look_at_all(struct watch *watch, bool is_last);
void look_at(struct watch *watch, struct watched *watched, bool is_last);

/* The thread's storm of system calls, if it has one, counts no more. */
void look_end_storm(struct watch *watch, struct watched *watched);

/* evidence.c */

/* Take in what the kernel has recorded, and what /proc adds to that. */
void evidence_gather(struct watch *watch, struct watched *watched, uint64_t now);

/* See what a thread is doing that has been stalled for so long. */
void evidence_glance(struct watch *watch, struct watched *watched, uint64_t now, uint64_t age);

/* Follow who has a CPU, from now on. */
void evidence_follow_cpu(struct watch *watch, unsigned int cpu);

/* witnesses.c */

/* Now and then, and with a fresh choice after a change of lcores. */
void witnesses_update(struct watch *watch, bool chooses);

/* What a sleep was, by who else has woken lately: blocked, stopped or unknown. */
enum pmu_cause witnesses_ask(struct watch *watch, const struct watched *watched);

/* tally.c */

/* Add a stretch, which must not be there already, and take its spans. */
void tally_add(struct watch *watch, struct watched *watched, struct tally *tally,
	       struct stretch stretch);

/* Add the spans that no stall has taken, up to that one, to the thread's noise. */
void tally_noise(struct watch *watch, struct watched *watched, uint64_t until_span);

/* At each round, add what the host has taken of its CPU, and no stall can hold, to its noise. */
void tally_steal(struct watch *watch, struct watched *watched, bool is_polling);

/* verdict.c */

/* Fill in the finding's cause and what goes with it. It has its stall already. */
void verdict_reach(struct watch *watch, struct watched *watched, struct tally *tally,
		   struct finding *finding);

/* Give it the copies of the stack that show that cause. */
void verdict_add_stacks(struct watch *watch, struct watched *watched, struct finding *finding);

#endif /* OBSERVE_WATCHED_H */
