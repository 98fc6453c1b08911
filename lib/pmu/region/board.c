/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The library's side of the board. The observer may have written anything there, at any time. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"
#include "base/library.h"
#include "base/loan.h"
#include "compat/eal.h"
#include "region/stall.h"

#define SUMS_TRIES 16

/* A board is never unmapped, since an lcore may be about to write to it. */
static RTE_ATOMIC(struct pmu_board *) present;
static struct pmu_board *vacant; /* Where one was that has been withdrawn. The next goes there. */
static RTE_ATOMIC(uint32_t) interval;

/* Under the recording's lock. */
static struct {
	const struct pmu_board *board;
	uint64_t taken;
	uint32_t flushes;
} back;

static struct pmu_board *
board_now(void)
{
	/* Its acquire pairs with the store in pmu_board_offer(), which has filled in the head. */
	return rte_atomic_load_explicit(&present, rte_memory_order_seq_cst);
}

/* What is written there from now on goes nowhere. */
static void
blank(struct pmu_board *board)
{
	(void)mmap(board, sizeof(*board), PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

/* So that the observer is on EAL's lcores before their first calls. */
static void
announce_lcores(struct pmu_board *board)
{
	pid_t tids[RTE_MAX_LCORE] = { 0 };

	pmu_eal_find_threads(tids);
	for (unsigned int lcore = 0; lcore < RTE_MAX_LCORE; lcore++) {
		if (tids[lcore] == 0)
			continue;
		board->lcores[lcore].heart.place = PMU_PLACE_GAP;
		board->lcores[lcore].tid = tids[lcore];
	}
}

/* Sealed, so that the observer cannot cut it short under the lcores. Returns its descriptor. */
static int
board_create(struct pmu_board **board, uint64_t stall_ticks)
{
	struct rlimit limit;
	int fd, error;

	/* To go past this limit would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(**board))
		return -EFBIG;
	fd = memfd_create("dpdk-pmu-board", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -errno;
	if (ftruncate(fd, sizeof(**board)) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0 ||
	    (*board = mmap(vacant, sizeof(**board), PROT_READ | PROT_WRITE,
			   MAP_SHARED | (vacant != NULL ? MAP_FIXED : 0), fd, 0)) == MAP_FAILED) {
		error = errno;
		close(fd);
		return -error;
	}
	madvise(*board, sizeof(**board), MADV_DONTDUMP);
	(*board)->version = PMU_BOARD_VERSION;
	(*board)->nb_lcores = RTE_MAX_LCORE;
	(*board)->tsc_hz = rte_get_tsc_hz();
	(*board)->stall_ticks = stall_ticks;
	(*board)->interval_ms = rte_atomic_load_explicit(&interval, rte_memory_order_relaxed);
	announce_lcores(*board);
	return fd;
}

/* With one byte, since a stream carries no descriptor alone. */
static int
send_descriptor(int sender, int fd, struct sockaddr_un *address, socklen_t size)
{
	union {
		struct cmsghdr head;
		char bytes[CMSG_SPACE(sizeof(fd))];
	} control = { .bytes = { 0 } };
	struct msghdr message = { .msg_name = address,
				  .msg_namelen = size,
				  .msg_iov = &(struct iovec){ (char[]){ PMU_BOARD_BYTE }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	control.head.cmsg_len = CMSG_LEN(sizeof(fd));
	control.head.cmsg_level = SOL_SOCKET;
	control.head.cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(&control.head), &fd, sizeof(fd));
	return sendmsg(sender, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static int
send_board(int fd, const char *socket_name)
{
	struct sockaddr_un address;
	socklen_t size = pmu_board_address(socket_name, &address);
	int sender, ret;

	if (pmu_library_loan() != NULL)
		return send_descriptor(pmu_library_loan()->socket, fd, NULL, 0);
	if (size == 0)
		return -ENAMETOOLONG;
	sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (sender < 0)
		return -errno;
	ret = send_descriptor(sender, fd, &address, size);
	close(sender);
	return ret;
}

int
pmu_board_offer(const char *socket_name, uint64_t stall_ticks)
{
	struct pmu_board *board = NULL;
	int fd = board_create(&board, stall_ticks), ret = fd;

	if (fd >= 0) {
		ret = send_board(fd, socket_name);
		close(fd);
		if (ret < 0 && board == vacant)
			blank(board);
		else if (ret < 0)
			munmap(board, sizeof(*board));
	}
	if (ret < 0)
		return pmu_fail(ret, "cannot reach the observer at %s: %s.", socket_name,
				strerror(-ret));
	/*
	 * This sets the board and then reads the interval, and pmu_board_set_interval() does the
	 * reverse. Both do so in sequential order, so the board is not left with an old one.
	 */
	rte_atomic_store_explicit(&present, board, rte_memory_order_seq_cst);
	rte_atomic_store_explicit(&board->interval_ms,
				  rte_atomic_load_explicit(&interval, rte_memory_order_seq_cst),
				  rte_memory_order_relaxed);
	vacant = NULL;
	return 0;
}

void
pmu_board_withdraw(void)
{
	struct pmu_board *board =
		rte_atomic_exchange_explicit(&present, NULL, rte_memory_order_relaxed);

	if (board == NULL)
		return;
	blank(board);
	vacant = board;
	back.board = NULL;
}

bool
pmu_board_is_offered(void)
{
	return board_now() != NULL;
}

bool
pmu_board_is_wanted(void)
{
	return pmu_board_is_offered() ||
	       rte_atomic_load_explicit(&interval, rte_memory_order_relaxed) > 0;
}

/* The thread may have forked inside a driver's call, and still beat once on its way out. */
void
pmu_board_forked(void)
{
	if (present != NULL)
		blank(present);
	present = NULL;
	interval = 0;
}

static void
set_tid(struct pmu_board_lcore *slot, int32_t tid)
{
	struct pmu_board *board = board_now();

	rte_atomic_store_explicit(&slot->heart.beat, 0, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&slot->heart.place, PMU_PLACE_GAP, rte_memory_order_relaxed);
	rte_atomic_store_explicit(&slot->tid, tid, rte_memory_order_relaxed);
	/* Release: pairs with the observer's acquire, after which it reads the ids. */
	if (board != NULL)
		rte_atomic_fetch_add_explicit(&board->changes, 1, rte_memory_order_release);
}

void
pmu_board_join(struct pmu_stalls *stalls, unsigned int lcore)
{
	struct pmu_board *board = board_now();
	struct pmu_board_lcore *slot = board != NULL ? &board->lcores[lcore] : NULL;

	if (slot == stalls->slot)
		return;
	stalls->slot = slot;
	if (slot == NULL)
		return;
	/* An earlier thread may have had this lcore. Any number will do, since it only counts on.
	 */
	stalls->nb_posted = rte_atomic_load_explicit(&slot->nb_stalls, rte_memory_order_relaxed);
	/* Take the page faults now, and on the lcore's own node. */
	if (stalls->nb_posted == 0)
		memset(slot->stalls, 0, sizeof(slot->stalls));
	set_tid(slot, (int32_t)syscall(SYS_gettid));
}

void
pmu_board_leave(struct pmu_stalls *stalls)
{
	if (stalls->slot != NULL && pmu_board_is_offered())
		set_tid(stalls->slot, 0);
	stalls->slot = NULL;
}

void
pmu_board_post(struct pmu_stalls *stalls, const struct pmu_stall *stall)
{
	struct pmu_board_lcore *slot = stalls->slot;
	uint64_t at = stalls->nb_posted++;

	if (slot == NULL)
		return;
	rte_atomic_store_explicit(&slot->nb_begun, at + 1, rte_memory_order_relaxed);
	/* These two pair with the fence and the acquire in pmu_board_take_stall(). */
	rte_atomic_thread_fence(rte_memory_order_release);
	slot->stalls[at % PMU_BOARD_STALLS] = *stall;
	rte_atomic_store_explicit(&slot->nb_stalls, at + 1, rte_memory_order_release);
}

void
pmu_board_set_polling(unsigned int lcore, bool is_polling)
{
	struct pmu_board *board = board_now();

	/* Not a store each time, which would take the line from the lcore and the observer. */
	if (board != NULL && rte_atomic_load_explicit(&board->lcores[lcore].is_polling,
						      rte_memory_order_relaxed) != is_polling)
		rte_atomic_store_explicit(&board->lcores[lcore].is_polling, is_polling,
					  rte_memory_order_relaxed);
}

void
pmu_board_ask_samples(unsigned int lcore, pid_t tid)
{
	struct pmu_board *board = board_now();

	if (board != NULL)
		rte_atomic_store_explicit(&board->to_sample[lcore], tid, rte_memory_order_relaxed);
}

void
pmu_board_await_observer(void)
{
	uint64_t deadline = pmu_now_ns(CLOCK_MONOTONIC) + PMU_NS_PER_S / 4;
	struct pmu_board *board = board_now();
	uint32_t ticket;

	if (board == NULL)
		return;
	/* Release: pairs with the observer's acquire, after which it reads the ids. */
	ticket = 1 +
		 rte_atomic_fetch_add_explicit(&board->starts_asked, 1, rte_memory_order_release);
	while (rte_atomic_load_explicit(&board->starts_done, rte_memory_order_relaxed) != ticket &&
	       pmu_now_ns(CLOCK_MONOTONIC) < deadline)
		poll(NULL, 0, 1);
}

bool
pmu_board_take_sums(unsigned int lcore, struct pmu_cause_sums *sums)
{
	const struct pmu_board *board = board_now();
	const struct pmu_board_lcore *slot = board != NULL ? &board->lcores[lcore] : NULL;

	for (unsigned int i = 0; slot != NULL && i < SUMS_TRIES; i++) {
		/* The acquire and the fence pair with those in pmu_board_put_sums(). */
		uint32_t changes =
			rte_atomic_load_explicit(&slot->sums_changes, rte_memory_order_acquire);

		if (changes == 0 &&
		    !rte_atomic_load_explicit(&board->is_observed, rte_memory_order_relaxed))
			return false;
		*sums = slot->sums;
		rte_atomic_thread_fence(rte_memory_order_acquire);
		/* Each word is whole, so after so many tries a mixture of two writes will do. */
		if (changes % 2 == 0 &&
		    changes ==
			    rte_atomic_load_explicit(&slot->sums_changes, rte_memory_order_relaxed))
			break;
	}
	if (slot != NULL)
		sums->latest[sizeof(sums->latest) - 1] = '\0';
	return slot != NULL;
}

void
pmu_board_set_interval(unsigned int interval_ms)
{
	struct pmu_board *board;

	/* Sequentially consistent: see pmu_board_offer(). */
	rte_atomic_store_explicit(&interval, interval_ms, rte_memory_order_seq_cst);
	board = board_now();
	if (board == NULL)
		return;
	/* What came between two recordings is for neither. */
	if (interval_ms > 0)
		pmu_board_take_lines(NULL);
	rte_atomic_store_explicit(&board->interval_ms, interval_ms, rte_memory_order_relaxed);
}

void
pmu_board_flush(void)
{
	uint64_t deadline =
		pmu_now_ns(CLOCK_MONOTONIC) + PMU_BOARD_FLUSH_MS * (PMU_NS_PER_S / 1000);
	struct pmu_board *board = board_now();

	if (board == NULL)
		return;
	/* The release and the acquire pair with pmu_board_wants_flush() and pmu_board_flushed(). */
	rte_atomic_store_explicit(&board->flushes_asked, ++back.flushes, rte_memory_order_release);
	while (rte_atomic_load_explicit(&board->flushes_done, rte_memory_order_acquire) !=
		       back.flushes &&
	       rte_atomic_load_explicit(&board->is_observed, rte_memory_order_relaxed) &&
	       pmu_now_ns(CLOCK_MONOTONIC) < deadline)
		poll(NULL, 0, 1);
}

/* It must not pass for one of the lines that give a recording its shape or its figures. */
static bool
is_observers(const char *text, size_t size)
{
	static const char *const own[] = { "interval", "end",	  "event", "region",
					   "lcore",    "figures", "gaps",  "source" };
	json_t *line = size < PMU_BOARD_LINE_MAX ?
			       json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL) :
			       NULL;
	const char *type = json_string_value(json_object_get(line, "type"));
	bool is_good = type != NULL && text[0] == '{' && json_object_get(line, "format") == NULL;

	for (size_t i = 0; is_good && i < RTE_DIM(own); i++)
		is_good = strcmp(type, own[i]) != 0;
	json_decref(line);
	return is_good;
}

/* Returns how many were refused, or -1 if memory ran out. */
static int
split_lines(json_t *lines, const char *text, size_t size)
{
	int refused = 0;

	for (const char *end; (end = memchr(text, '\n', size)) != NULL; text = end + 1) {
		if (!is_observers(text, end - text))
			refused++;
		else if (json_array_append_new(lines, json_stringn_nocheck(text, end - text)) < 0)
			return -1;
		size -= end + 1 - text;
	}
	return refused + (size > 0);
}

int
pmu_board_take_lines(json_t *lines)
{
	struct pmu_board *board = board_now();
	size_t size, at, first;
	int refused = 0;
	uint64_t put;

	if (board == NULL)
		return 0;
	if (back.board != board)
		back.taken = 0;
	back.board = board;
	/* Acquire: pairs with the release in pmu_board_put_line(), which has written the lines. */
	put = rte_atomic_load_explicit(&board->back_put, rte_memory_order_acquire);
	size = put - back.taken;
	at = back.taken % PMU_BOARD_BACK_SIZE;
	first = RTE_MIN(size, PMU_BOARD_BACK_SIZE - at);
	if (lines != NULL && put - back.taken > PMU_BOARD_BACK_SIZE) {
		refused = 1;
	} else if (lines != NULL && size > 0) {
		char *text = malloc(size);

		if (text == NULL)
			return -1;
		memcpy(text, board->back + at, first);
		memcpy(text + first, board->back, size - first);
		refused = split_lines(lines, text, size);
		free(text);
	}
	back.taken = put;
	/* Release: pairs with the acquire in pmu_board_put_line(), which may then write there. */
	rte_atomic_store_explicit(&board->back_taken, put, rte_memory_order_release);
	if (refused <= 0)
		return refused;
	return json_array_append_new(
		lines, json_pack("{ss ss ss}", "type", "note", "id", "observer-damaged", "text",
				 "Some of what the observer sent was damaged, and is left out."));
}
