/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The observer's side of the board. The application may have written anything there. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/board.h"
#include "stats/format.h"

int
pmu_board_listen(const char *name)
{
	struct sockaddr_un address;
	socklen_t size = pmu_board_address(name, &address);
	int fd, error;

	if (size == 0)
		return -ENAMETOOLONG;
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -errno;
	if (setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) == 0 &&
	    bind(fd, (struct sockaddr *)&address, size) == 0)
		return fd;
	error = errno;
	close(fd);
	return -error;
}

/* Returns the first descriptor that the next datagram brought. */
static int
receive(int listener, struct ucred *sender)
{
	union {
		struct cmsghdr aligned;
		char bytes[CMSG_SPACE(sizeof(*sender)) + CMSG_SPACE(sizeof(int))];
	} control;
	struct msghdr message = { .msg_iov = &(struct iovec){ (char[1]){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	int first = -EPROTO;

	*sender = (struct ucred){ 0, (uid_t)-1, (gid_t)-1 };
	if (recvmsg(listener, &message, MSG_CMSG_CLOEXEC) < 0)
		return -errno;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part != NULL;
	     part = CMSG_NXTHDR(&message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS)
			memcpy(sender, CMSG_DATA(part), sizeof(*sender));
		for (size_t at = 0;
		     part->cmsg_type == SCM_RIGHTS && CMSG_LEN(at + sizeof(int)) <= part->cmsg_len;
		     at += sizeof(int)) {
			int fd;

			memcpy(&fd, CMSG_DATA(part) + at, sizeof(fd));
			if (first < 0)
				first = fd;
			else
				close(fd);
		}
	}
	return first;
}

int
pmu_board_accept(int listener, struct pmu_board **board, struct ucred *sender)
{
	int fd = receive(listener, sender), seals;
	struct pmu_board *mapped = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return fd;
	/* A file that could shrink would end this process with SIGBUS. */
	seals = fcntl(fd, F_GET_SEALS);
	if (seals >= 0 && (seals & F_SEAL_SHRINK) && fstat(fd, &status) == 0 &&
	    status.st_size == sizeof(*mapped))
		mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (mapped == MAP_FAILED)
		return -EPROTO;
	if (mapped->version != PMU_BOARD_VERSION || mapped->nb_lcores != RTE_MAX_LCORE) {
		munmap(mapped, sizeof(*mapped));
		return -EPROTO;
	}
	rte_atomic_store_explicit(&mapped->is_observed, true, rte_memory_order_relaxed);
	*board = mapped;
	return 0;
}

void
pmu_board_release(struct pmu_board *board)
{
	rte_atomic_store_explicit(&board->is_observed, false, rte_memory_order_relaxed);
	munmap(board, sizeof(*board));
}

/* The last of a thread's ids, which is the one in its own namespace, or 0. */
static pid_t
innermost_tid(pid_t pid, pid_t tid)
{
	char path[64], line[512];
	pid_t found = 0;
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/status", pid, tid);
	status = fopen(path, "re");
	if (status == NULL)
		return 0;
	/* A kernel without PID namespaces has no such line. */
	found = tid;
	while (fgets(line, sizeof(line), status) != NULL)
		if (strncmp(line, "NSpid:\t", strlen("NSpid:\t")) == 0)
			found = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
	fclose(status);
	return found;
}

pid_t
pmu_board_true_tid(pid_t pid, pid_t tid)
{
	const struct dirent *entry;
	pid_t found = -ESRCH;
	char path[64];
	DIR *tasks;

	if (tid <= 0)
		return -ESRCH;
	if (innermost_tid(pid, tid) == tid)
		return tid;
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	tasks = opendir(path);
	if (tasks == NULL)
		return -ESRCH;
	while (found < 0 && (entry = readdir(tasks)) != NULL) {
		pid_t outer = (pid_t)strtol(entry->d_name, NULL, 10);

		if (outer > 0 && innermost_tid(pid, outer) == tid)
			found = outer;
	}
	closedir(tasks);
	return found;
}

bool
pmu_board_take_stall(const struct pmu_board_lcore *lcore, uint64_t *next, struct pmu_stall *stall,
		     uint64_t *lost)
{
	/* Acquire: pairs with the release in pmu_board_post(), which has written the stall. */
	uint64_t end = rte_atomic_load_explicit(&lcore->nb_stalls, rte_memory_order_acquire);

	if (end - *next > PMU_BOARD_STALLS) {
		*lost += end > *next ? end - *next - PMU_BOARD_STALLS : 0;
		*next = end > *next ? end - PMU_BOARD_STALLS : end;
	}
	while (*next != end) {
		uint64_t at = (*next)++, begun;

		*stall = lcore->stalls[at % PMU_BOARD_STALLS];
		/* Pairs with the fence in pmu_board_post(): a copy of a newer one sees it begun. */
		rte_atomic_thread_fence(rte_memory_order_acquire);
		begun = rte_atomic_load_explicit(&lcore->nb_begun, rte_memory_order_relaxed);
		if (begun - at <= PMU_BOARD_STALLS && stall->start < stall->end &&
		    stall->end <= INT64_MAX && stall->off_cpu <= stall->end - stall->start &&
		    stall->verdict.cause < PMU_CAUSES && stall->region < PMU_REGION_IDS)
			return true;
		++*lost;
	}
	return false;
}

int
pmu_board_put_line(struct pmu_board *board, const json_t *line)
{
	/* Acquire: pairs with the release in pmu_board_take_lines(), which has copied those. */
	uint64_t taken = rte_atomic_load_explicit(&board->back_taken, rte_memory_order_acquire);
	uint64_t put = rte_atomic_load_explicit(&board->back_put, rte_memory_order_relaxed);
	char *text = json_dumps(line, JSON_COMPACT);
	size_t size, at = put % PMU_BOARD_BACK_SIZE, first;
	int ret = 0;

	if (text == NULL)
		return -ENOMEM;
	size = strlen(text) + 1;
	text[size - 1] = '\n';
	first = RTE_MIN(size, PMU_BOARD_BACK_SIZE - at);
	if (size > PMU_BOARD_LINE_MAX) {
		ret = -EMSGSIZE;
	} else if (put - taken > PMU_BOARD_BACK_SIZE - size) {
		ret = -ENOSPC;
	} else {
		memcpy(board->back + at, text, first);
		memcpy(board->back, text + first, size - first);
		/* Release: pairs with the acquire in pmu_board_take_lines(). */
		rte_atomic_store_explicit(&board->back_put, put + size, rte_memory_order_release);
	}
	free(text);
	return ret;
}

void
pmu_board_put_sums(struct pmu_board_lcore *lcore, const struct pmu_cause_sums *sums)
{
	uint32_t odd = rte_atomic_load_explicit(&lcore->sums_changes, rte_memory_order_relaxed) | 1;

	rte_atomic_store_explicit(&lcore->sums_changes, odd, rte_memory_order_relaxed);
	/* These two pair with the fence and the acquire in pmu_board_take_sums(). */
	rte_atomic_thread_fence(rte_memory_order_release);
	lcore->sums = *sums;
	rte_atomic_store_explicit(&lcore->sums_changes, odd + 1, rte_memory_order_release);
}

bool
pmu_board_wants_flush(const struct pmu_board *board, uint32_t *ticket)
{
	/* Acquire: pairs with the release in pmu_board_flush(), so the last stalls are seen. */
	*ticket = rte_atomic_load_explicit(&board->flushes_asked, rte_memory_order_acquire);
	return *ticket != rte_atomic_load_explicit(&board->flushes_done, rte_memory_order_relaxed);
}

void
pmu_board_flushed(struct pmu_board *board, uint32_t ticket)
{
	/* Release: pairs with the acquire in pmu_board_flush(), so the last lines are seen. */
	rte_atomic_store_explicit(&board->flushes_done, ticket, rte_memory_order_release);
}
