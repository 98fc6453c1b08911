/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STALL_H
#define PMU_STALL_H

/* What an lcore does with a call that was a stall, and the library's side of the board. */

#include "region/witness.h"
#include "stats/board.h"

/* An outer call is told from the stalls inside it if they are among so many latest ones. */
#define PMU_RECENT_STALLS 8

/* One lcore's. Only its thread writes here. */
struct pmu_stalls {
	struct pmu_witness witness;
	struct pmu_board_lcore *slot; /* NULL while there is no board. */
	uint64_t nb_posted; /* There. */
	unsigned int nb_sleeps; /* In a row when idle, up to a habit. */
	uint64_t woke_at;
	uint64_t noting_ticks; /* What the latest stall took to note, as far as that is believed. */
	/* The time that stalls have covered, the latest last. The first may stand for several. */
	unsigned int nb_recent;
	struct pmu_stretch recent[PMU_RECENT_STALLS];
	/* By the library's own verdicts, for telemetry. */
	RTE_ATOMIC(uint64_t) counts[PMU_CAUSES];
	RTE_ATOMIC(uint64_t) ticks[PMU_CAUSES];
	RTE_ATOMIC(uint64_t) latest_end, latest_ticks;
	RTE_ATOMIC(uint64_t) latest_verdict;
};

struct pmu_lcore;
struct pmu_region_lcore;

/* stall.c */

/* Take up RTE_PMU_STALL. */
void pmu_stalls_configure(void);

/* What makes a call a stall. */
uint64_t pmu_stall_ns(void);
uint64_t pmu_stall_ticks(void);

/*
 * For the lcore, with a call or gap that is as long as a stall. This gives it its verdict, and
 * tells the board and the trace. With may_sleep, it followed an empty poll, and so may be the
 * application's own way of idling.
 */
void pmu_stall_note(struct pmu_region_lcore *self, unsigned int id, struct pmu_call *call,
		    uint32_t flags, bool may_sleep);

/* From a constructor. It is called on the lcore for each stall while lib.pmu.stall is on. */
typedef void (*pmu_stall_tracer_t)(struct pmu_lcore *lcore, const struct pmu_stall *stall);
void pmu_stall_tracer_register(pmu_stall_tracer_t tracer);

/* For any thread: an lcore's stalls so far, by the observer's causes if it has had one. */
void pmu_stall_sums(unsigned int lcore, const struct pmu_stalls *stalls,
		    struct pmu_cause_sums *sums);

/* board.c */

/*
 * Make a board, where there is none, and send it to the observer at a socket. The lcores join it
 * once they have been sent down the slow path. It needs the library's lock, and waits for nothing.
 * Returns 0, or a negative errno with the error set.
 */
int pmu_board_offer(const char *socket_name, uint64_t stall_ticks);
bool pmu_board_is_offered(void);

/* Whether there is a board or a recording, either of which takes verdicts. */
bool pmu_board_is_wanted(void);
void pmu_board_forked(void);

/* For the lcore: take up its place on the present board, if there is one. */
void pmu_board_join(struct pmu_stalls *stalls, unsigned int lcore);
void pmu_board_leave(struct pmu_stalls *stalls);
void pmu_board_post(struct pmu_stalls *stalls, const struct pmu_stall *stall);

/* For the one thread that watches over a plugin's lcores. */
void pmu_board_set_polling(unsigned int lcore, bool is_polling);

/* Give the board's memory up, once no lcore has a slot and no recording is on. */
void pmu_board_withdraw(void);

/* For the sampler: have the observer sample a thread as the lcore, or with 0 none. */
void pmu_board_ask_samples(unsigned int lcore, pid_t tid);

/* Wait until it watches and samples the threads that it has been given, for 250 ms at most. */
void pmu_board_await_observer(void);

/* False if the lcore has had no observer. */
bool pmu_board_take_sums(unsigned int lcore, struct pmu_cause_sums *sums);

/* These three are for the recording, under its lock. An interval of 0 is for when it has ended. */
void pmu_board_set_interval(unsigned int interval_ms);
void pmu_board_flush(void);

/* Append the observer's new lines, as text. -1 if memory ran out. */
int pmu_board_take_lines(json_t *lines);

#endif /* PMU_STALL_H */
