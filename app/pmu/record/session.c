/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * A session of a dormant plugin's. It measures as it would under "record", but sends its lines
 * here, so the process need not reach the folder. The process may be less trusted than we are.
 */

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/dormant.h"
#include "record/record.h"
#include "sample/samples.h"
#include "stats/board.h"
#include "store/store.h"

#define BEAT_NS (PMU_NS_PER_S / 2)
/* For its first lines and its last. It may have to give up another command before. */
#define ANSWER_S (2 * PMU_DORMANT_PATIENCE_S)
#define MAX_SET_SIZE (64u << 20)
#define READ_SIZE 65536

struct session {
	const struct running_request *request;
	const char *folder;
	char *name;
	int fd;
	struct observatory *observatory; /* NULL if nothing is asked of an observer. */
	struct observer *observer;
	struct keeper keeper; /* It has a store from the first lines. */
	char *text; /* What has come of the next set. */
	size_t size;
	bool has_ended; /* The recording has its last line. */
};

static uint64_t
now_ns(void)
{
	return pmu_now_ns(CLOCK_MONOTONIC);
}

static __rte_noreturn void
give_up(const struct session *session, const char *why)
{
	if (session->request->is_folder_new)
		rmdir(session->folder);
	cli_fail("the plugin in %s cannot be switched on: %s --outside observes the process "
		 "without it.",
		 session->name, why);
}

/* It is what "record" would give to an application that it ran. */
static void
send_request(const struct session *session)
{
	static const char *const names[] = { "RTE_PMU_EVENTS",
					     "RTE_PMU_EXACT",
					     "RTE_PMU_INTERVAL",
					     "RTE_PMU_ORDERED",
					     "RTE_PMU_READ_STATS",
					     "RTE_PMU_SAMPLE",
					     PMU_SAMPLE_OBSERVED_SETTING,
					     "RTE_PMU_SPARSE",
					     "RTE_PMU_STALL",
					     "RTE_PMU_TURNS" };
	json_t *settings = cli_need(json_object()), *request;
	char *text;

	for (size_t i = 0; i < RTE_DIM(names); i++)
		if (getenv(names[i]) != NULL)
			json_object_set_new(settings, names[i], cli_json_string(getenv(names[i])));
	if (session->observatory != NULL)
		json_object_set_new(settings, PMU_BOARD_SETTING, json_string("the command"));
	request = cli_need(
		json_pack("{si so}", "version", PMU_DORMANT_VERSION, "settings", settings));
	text = cli_need(json_dumps(request, JSON_COMPACT));
	cli_extend(&text, "\n");
	/* If it has hung up already, its reason is still there to be read. */
	send(session->fd, text, strlen(text), MSG_NOSIGNAL);
	free(text);
	json_decref(request);
}

static void
take_board(struct session *session)
{
	struct observer_target target = { .pid = session->request->application.pid };

	if (pmu_board_accept(session->fd, &target.board, &(struct ucred){ 0 }) == 0)
		session->observer = observer_start(session->observatory, &target);
	else
		cli_note("the plugin is of another build, so stalls get only its own causes, and "
			 "there are no samples.");
}

static void
take_first_lines(struct session *session, json_t *lines)
{
	json_t *first = json_array_get(lines, 0);

	if (json_is_string(json_object_get(first, "refused")))
		give_up(session, json_string_value(json_object_get(first, "refused")));
	if (json_object_get(first, "format") == NULL)
		give_up(session, "its answer is not a recording.");
	/* The one that the user gave, and not that in its container. */
	json_object_set_new(first, "pid", json_integer(session->request->application.pid));
	json_object_set_new(first, "dormant", json_true());
	keeper_open(&session->keeper, session->folder, lines, &session->request->limits);
}

/* Each line ends with its newline. False if one is no JSON object. */
static bool
take_set(struct session *session, const char *text, const char *end)
{
	json_t *lines = cli_need(json_array()), *line = NULL;
	const char *type;

	for (const char *newline; text < end; text = newline + 1) {
		newline = memchr(text, '\n', end - text);
		line = json_loadb(text, newline - text, 0, NULL);
		if (json_array_append_new(lines, line) < 0 || !json_is_object(line)) {
			json_decref(lines);
			return false;
		}
	}
	type = json_string_value(json_object_get(line, "type"));
	session->has_ended = type != NULL && strcmp(type, "end") == 0;
	if (session->keeper.store == NULL)
		take_first_lines(session, lines);
	else
		keeper_add(&session->keeper, lines);
	json_decref(lines);
	return true;
}

/* Take what has come. False if no more will, or it makes no sense. */
static bool
receive(struct session *session)
{
	size_t from = session->size - (session->size > 0);
	const char *set, *end;
	ssize_t size;
	char first;

	if (session->keeper.store == NULL && session->size == 0 && session->observatory != NULL &&
	    session->observer == NULL && recv(session->fd, &first, 1, MSG_PEEK) == 1 &&
	    first == PMU_BOARD_BYTE) {
		take_board(session);
		return true;
	}
	session->text = cli_need(realloc(session->text, session->size + READ_SIZE));
	size = recv(session->fd, session->text + session->size, READ_SIZE, 0);
	if (size <= 0)
		return size < 0 && errno == EAGAIN;
	session->size += size;
	for (set = session->text;
	     (end = memmem(session->text + from, session->size - from, "\n\n", 2)) != NULL;
	     set = end + 2, from = set - session->text)
		if (!take_set(session, set, end + 1))
			return false;
	session->size -= set - session->text;
	memmove(session->text, set, session->size);
	return session->size < MAX_SET_SIZE;
}

static bool
has_signal(int signals)
{
	return read(signals, &(struct signalfd_siginfo){ 0 }, sizeof(struct signalfd_siginfo)) > 0;
}

/* Returns whether we ended it. */
static bool
follow(struct session *session, int signals)
{
	struct pollfd fds[] = { { session->fd, POLLIN }, { signals, POLLIN } };
	uint64_t until = now_ns() + ANSWER_S * PMU_NS_PER_S, beat = 0;
	bool has_begun = false, is_ending = false, is_untidy = false;

	for (;;) {
		uint64_t wait = RTE_MIN(until - RTE_MIN(until, now_ns()), BEAT_NS);
		bool is_due;

		if (now_ns() >= beat && !is_ending) {
			send(session->fd, "\n", 1, MSG_NOSIGNAL);
			beat = now_ns() + BEAT_NS;
		}
		poll(fds, RTE_DIM(fds), is_untidy ? 0 : (int)(wait / 1000000) + 1);
		if (fds[0].revents != 0 && !receive(session))
			return is_ending;
		if (!has_begun && session->keeper.store != NULL) {
			has_begun = true;
			until = session->request->duration_ns > 0 ?
					now_ns() + session->request->duration_ns :
					UINT64_MAX;
			cli_note("switched on the plugin in %s. Ctrl-C switches it off, and the "
				 "process runs on.",
				 session->name);
		}
		is_due = has_signal(signals) || now_ns() >= until;
		if (is_due && (!has_begun || (is_ending && now_ns() >= until)))
			return is_ending;
		if (is_due && !is_ending) {
			shutdown(session->fd, SHUT_WR);
			is_ending = true;
			until = now_ns() + ANSWER_S * PMU_NS_PER_S;
		}
		is_untidy = has_begun && pmu_store_tidy(session->keeper.store) > 0;
	}
}

/* A process's descriptors are closed a little before it has gone. */
static bool
is_leaving(pid_t pid)
{
	struct pollfd process = { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN };
	bool has_gone;

	if (process.fd < 0)
		return errno == ESRCH;
	has_gone = poll(&process, 1, 1000) > 0;
	close(process.fd);
	return has_gone;
}

/* Returns whether the recording is whole. */
static bool
finish(struct session *session, bool is_our_end)
{
	bool has_exited = !is_our_end && is_leaving(session->request->application.pid);
	bool is_stored = keeper_close(&session->keeper);

	if (has_exited)
		cli_note("the process has ended%s.",
			 session->has_ended ? "" : ", and its last interval is lost");
	else if (!is_our_end)
		cli_note("the plugin ended the session early. It does so when this command is "
			 "stopped or held up for %d s.",
			 PMU_DORMANT_PATIENCE_S);
	else if (!session->has_ended)
		cli_note("the last interval did not come. If the process is stopped, its plugin "
			 "goes off once it runs again.");
	return is_stored && (has_exited || (is_our_end && session->has_ended));
}

bool
session_record(const struct running_request *request, int file, const char *folder)
{
	const struct observer_settings *settings = &request->settings.observer;
	struct session session = { request, folder, application_name(&request->application) };
	struct endings endings;
	bool is_our_end, is_whole;
	int signals;

	endings_block(&endings);
	signals = signalfd(-1, &endings.signals, SFD_CLOEXEC | SFD_NONBLOCK);
	/* First, since the plugin waits only so long for a request. */
	if (settings->causes || settings->sample != NULL)
		session.observatory = observatory_open(settings);
	session.fd = signals < 0 ? -errno : dormant_connect(request->application.pid, file);
	if (session.fd < 0)
		give_up(&session, cli_format("%s.", strerror(-session.fd)));
	send_request(&session);
	is_our_end = follow(&session, signals);
	close(session.fd);
	if (session.observer != NULL)
		observer_stop(session.observer);
	if (session.observatory != NULL)
		observatory_close(session.observatory);
	if (session.keeper.store == NULL)
		give_up(&session, "it has not answered.");
	is_whole = finish(&session, is_our_end);
	close(signals);
	endings_unblock(&endings);
	free(session.text);
	free(session.name);
	return is_whole;
}
