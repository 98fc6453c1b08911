/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* An observer for each process of the application that sends us a board. */

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

#include "cli.h"
#include "observe/observatory.h"
#include "record/record.h"
#include "stats/board.h"

#define MAX_OBSERVERS 256

struct observers {
	struct observatory *observatory;
	int listener, ending;
	pthread_t thread;
	unsigned int count;
	struct observer *at[MAX_OBSERVERS];
};

static void
forget_ended(struct observers *observers)
{
	for (unsigned int i = observers->count; i-- > 0;) {
		if (!observer_has_ended(observers->at[i]))
			continue;
		observer_stop(observers->at[i]);
		observers->at[i] = observers->at[--observers->count];
	}
}

static void
accept_board(struct observers *observers)
{
	struct observer_target target = { 0 };
	struct ucred sender;

	if (pmu_board_accept(observers->listener, &target.board, &sender) < 0)
		return;
	target.pid = sender.pid;
	forget_ended(observers);
	/* Anyone can find the socket, and must not have us look into a process on their word. */
	if (observers->count < MAX_OBSERVERS && is_descendant(sender.pid))
		observers->at[observers->count++] = observer_start(observers->observatory, &target);
	else
		pmu_board_release(target.board);
}

static void *
accept_boards(void *arg)
{
	struct observers *observers = arg;
	struct pollfd fds[] = { { observers->listener, POLLIN }, { observers->ending, POLLIN } };

	while (poll(fds, RTE_DIM(fds), -1) < 0 || fds[1].revents == 0)
		accept_board(observers);
	return NULL;
}

struct observers *
observers_start(const struct observer_settings *settings)
{
	struct observers *observers;
	uint64_t unique = 0;
	char name[40];

	unsetenv(PMU_BOARD_SETTING);
	if (!settings->causes && settings->sample == NULL)
		return NULL;
	observers = cli_need(calloc(1, sizeof(*observers)));
	observers->ending = eventfd(0, EFD_CLOEXEC);
	if (observers->ending < 0 || getrandom(&unique, sizeof(unique), 0) < 0)
		cli_fail("cannot start the observer: %s.", strerror(errno));
	snprintf(name, sizeof(name), "@dpdk-pmu-%016" PRIx64, unique);
	observers->listener = pmu_board_listen(name);
	if (observers->listener < 0)
		cli_fail("cannot make a socket for the observer: %s.",
			 strerror(-observers->listener));
	setenv(PMU_BOARD_SETTING, name, 1);
	observers->observatory = observatory_open(settings);
	observers->thread = observatory_thread("dpdk-pmu", accept_boards, observers);
	return observers;
}

void
observers_finish(struct observers *observers)
{
	if (observers == NULL)
		return;
	eventfd_write(observers->ending, 1);
	pthread_join(observers->thread, NULL);
	while (observers->count > 0)
		observer_stop(observers->at[--observers->count]);
	observatory_close(observers->observatory);
	close(observers->listener);
	close(observers->ending);
	free(observers);
}
