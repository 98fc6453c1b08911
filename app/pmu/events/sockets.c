/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What a list has for whole sockets, as list and check show it. */

#include <sys/resource.h>
#include <unistd.h>

#include <rte_pmu_socket.h>

#include "events/check.h"
#include "text.h"

/* The kernel gives the events that share counters a turn at each tick, which is 10 ms at most. */
#define TURNS_US 50000
#define WHOLE_SHARE 0.9999

json_t *
sockets_try(const char *list, bool waits)
{
	const struct rte_pmu_socket_count *count;
	json_t *rows = cli_need(json_array());
	struct rte_pmu_sockets *sockets;
	struct rlimit before;

	/* As EAL does for an application. A large Xeon has hundreds of instances of a PMU. */
	getrlimit(RLIMIT_NOFILE, &before);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ before.rlim_max, before.rlim_max });
	if (rte_pmu_sockets_open(list, &sockets) < 0)
		cli_fail("%s", rte_pmu_last_error());
	if (sockets != NULL && waits)
		usleep(TURNS_US);
	for (unsigned int i = 0; (count = rte_pmu_sockets_read(sockets, i)) != NULL; i++) {
		json_t *row = json_pack("{so ss? sb}", "name", cli_json_string(count->name), "set",
					count->set[0] != '\0' ? count->set : NULL, "countable",
					count->status == 0);
		double share = (double)count->running_ns / (double)count->enabled_ns;

		json_object_update_new(
			row, count->status < 0 ?
				     json_pack("{so}", "reason", cli_json_string(count->reason)) :
				     json_pack("{si si sb}", "socket", count->socket, "cpu",
					       count->cpu, "takes_turns", share < WHOLE_SHARE));
		json_array_append_new(rows, cli_need(row));
	}
	rte_pmu_sockets_close(sockets);
	setrlimit(RLIMIT_NOFILE, &before);
	return rows;
}

char *
sockets_obstacle(const json_t *row)
{
	if (get_flag(row, "takes_turns"))
		return cli_format(
			"%s: it has to take turns on a socket's counters, so its figures "
			"would be estimates. Ask for fewer events of its PMU, or stop any "
			"other program that counts there.",
			get_text(row, "name"));
	return get_flag(row, "countable") ? NULL : cli_format("%s", get_text(row, "reason"));
}

void
sockets_print(const json_t *rows)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (i == 0)
			printf("\n%-44s%-12s%s\n", "FOR WHOLE SOCKETS", "SET", "COUNTED");
		text_put_padded(stdout, get_text(row, "name"), 43);
		printf(" %-12s", get_text(row, "set"));
		if (get_flag(row, "countable"))
			printf("for socket %lld, on CPU %lld%s\n", get_integer(row, "socket"),
			       get_integer(row, "cpu"),
			       get_flag(row, "takes_turns") ? ", but only in turns" : "");
		else
			puts("no");
	}
}
