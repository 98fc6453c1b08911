/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_BOARD_H
#define PMU_BOARD_H

/*
 * The board: memory that one copy of the library shares with an observer in another process. The
 * lcores post their heartbeats and stalls there, and the observer sends back lines for the
 * recording.
 *
 * The library sends it, as a sealed memfd, in one datagram to the socket that RTE_PMU_OBSERVER
 * names. It waits for no answer. A process with two copies of the library sends two boards, each
 * with its own lcores and its own recording. A board may be sent again, to a later observer.
 *
 * Each field has one writer. Neither side trusts the other: each keeps its own place in a ring to
 * itself, checks what it reads after copying it, and waits only for a bounded time.
 */

#include <stdbool.h>
#include <sys/types.h>
#include <sys/un.h>
#include <sys/socket.h>

#include <rte_common.h>

#include "base/atomic.h"
#include "stats/cause.h"

#define PMU_BOARD_SETTING "RTE_PMU_OBSERVER"

/* It goes up with any change to this layout. */
#define PMU_BOARD_VERSION 1

/* What comes with its descriptor. No line of a recording begins with it. */
#define PMU_BOARD_BYTE 'B'

#define PMU_BOARD_STALLS 256
#define PMU_BOARD_BACK_SIZE (4u << 20)
#define PMU_BOARD_LINE_MAX (1u << 20)

/* When a recording ends, the library waits so long for the observer's last lines. */
#define PMU_BOARD_FLUSH_MS 1000

/* The flags of a stall. Traces hold them too. */
#define PMU_STALL_IDLE 0x1 /* It was in an idle call, or after an empty poll. */
#define PMU_STALL_GAP 0x2 /* It was between calls, and its region is the one before. */
#define PMU_STALL_SLEPT 0x4 /* It slept when idle. That is no stall, unless it was stopped. */

/*
 * A finished stall. An lcore's stalls never overlap, however its regions nest, but they may come
 * out of order: of an outer call, only what lies before, between and after its inner stalls is
 * posted.
 */
struct pmu_stall {
	uint64_t start, end; /* The tsc. */
	uint64_t off_cpu; /* Ticks, or 0 if that is not known. */
	struct pmu_verdict verdict;
	uint16_t region;
	uint16_t cpu; /* On which it ended. */
	uint32_t flags;
};

/* In `place`, beside a region's id: no call is open, and that region's was the latest. */
#define PMU_PLACE_GAP (UINT64_C(1) << 34)
#define PMU_PLACE_REGION(place) ((uint16_t)(place))

struct pmu_heartbeat {
	/* The tsc of the lcore's latest look at the clock, or 0 before its first. */
	RTE_ATOMIC(uint64_t) beat;
	RTE_ATOMIC(uint64_t) place; /* Among the application's own regions. */
};

struct pmu_board_lcore {
	/* The lcore's. The heartbeat has a line to itself, so to read the rest costs it nothing. */
	struct pmu_heartbeat heart __rte_aligned(128);
	/* As its process knows it: see pmu_board_true_tid(). 0 while no thread has the lcore. */
	RTE_ATOMIC(int32_t) tid __rte_aligned(128);
	/* A plugin follows its polls, and has not found that it has stopped or gone to sleep. */
	RTE_ATOMIC(uint32_t) is_polling;
	RTE_ATOMIC(uint64_t) nb_begun, nb_stalls; /* Posts begun, and finished. */
	struct pmu_stall stalls[PMU_BOARD_STALLS]; /* The oldest is written over. */

	/* The observer's, for telemetry. The count is odd while it writes. */
	RTE_ATOMIC(uint32_t) sums_changes __rte_aligned(128);
	struct pmu_cause_sums sums;
};

struct pmu_board {
	/* The library's. The first four never change. */
	uint32_t version;
	uint32_t nb_lcores;
	uint64_t tsc_hz; /* EAL's, which may be off by a few parts in a thousand. */
	uint64_t stall_ticks;
	RTE_ATOMIC(uint32_t) changes; /* It moves after any lcore's tid has. */
	RTE_ATOMIC(uint32_t) interval_ms; /* The recording's. While it is 0, lines are dropped. */
	RTE_ATOMIC(uint32_t) flushes_asked;
	/* For each lcore, the thread whose stacks are to be sampled, as `tid` has it, or 0. */
	RTE_ATOMIC(int32_t) to_sample[RTE_MAX_LCORE];
	/* It moves when the library waits for all these threads to be followed. */
	RTE_ATOMIC(uint32_t) starts_asked;
	RTE_ATOMIC(uint64_t) back_taken; /* Bytes, from the start. */

	/* The observer's. */
	RTE_ATOMIC(uint32_t) is_observed __rte_aligned(128);
	RTE_ATOMIC(uint32_t) flushes_done;
	RTE_ATOMIC(uint32_t) starts_done;
	RTE_ATOMIC(uint64_t) back_put;

	struct pmu_board_lcore lcores[RTE_MAX_LCORE];
	char back[PMU_BOARD_BACK_SIZE]; /* A ring of lines, each with its newline. */
};

/* A path, or "@name" in the abstract namespace. Returns the address's size, or 0 for a bad name. */
socklen_t pmu_board_address(const char *name, struct sockaddr_un *address);

/*
 * Whether the lcore ought to be beating. If not, its silence may be by design: it has finished, or
 * has no work. A stack may be taken then, but is for nothing unless a stall is posted that holds
 * it.
 */
static inline bool
pmu_board_expects_beats(const struct pmu_board_lcore *lcore)
{
	return rte_atomic_load_explicit(&lcore->is_polling, rte_memory_order_relaxed) != 0 ||
	       !(rte_atomic_load_explicit(&lcore->heart.place, rte_memory_order_relaxed) &
		 PMU_PLACE_GAP);
}

/* The rest is for the observer, in stats/board_observer.c. Failures are a negative errno. */

/* A socket that does not block, for RTE_PMU_OBSERVER to name. */
int pmu_board_listen(const char *name);

/*
 * Map the next board that has come, and mark it as observed. The sender's pid and uid are the
 * kernel's word, in the caller's namespaces. -EAGAIN if there is none, and -EPROTO for what is no
 * board of this version, with *sender set.
 */
int pmu_board_accept(int listener, struct pmu_board **board, struct ucred *sender);

/* Tell the library to wait for this observer no more, and unmap it. */
void pmu_board_release(struct pmu_board *board);

/* The caller's id for a thread of that process, from the board's. -ESRCH if it has no such thread.
 */
pid_t pmu_board_true_tid(pid_t pid, pid_t tid);

/*
 * Copy the stall at *next, which starts at 0, and move on. False if there is none yet. Those that
 * were written over, or make no sense, are added to *lost. Bound the calls in a row: a damaged
 * board may never run out.
 */
bool pmu_board_take_stall(const struct pmu_board_lcore *lcore, uint64_t *next,
			  struct pmu_stall *stall, uint64_t *lost);

/* Send a line for the recording's next interval. -ENOSPC if it does not fit now, or -EMSGSIZE. */
int pmu_board_put_line(struct pmu_board *board, const json_t *line);

void pmu_board_put_sums(struct pmu_board_lcore *lcore, const struct pmu_cause_sums *sums);

/*
 * Whether the recording is ending. Then take the stalls, put every line that is owed, and pass the
 * ticket to pmu_board_flushed(). Look at least every few milliseconds: the application is waiting.
 */
bool pmu_board_wants_flush(const struct pmu_board *board, uint32_t *ticket);
void pmu_board_flushed(struct pmu_board *board, uint32_t ticket);

#endif /* PMU_BOARD_H */
