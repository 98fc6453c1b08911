/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Asking every application's worker at once, and making one page of their answers. */

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/model.h"
#include "serve/serve.h"

#define MAX_WORKERS 256
#define PAGE_MAX_BYTES (64 << 20)
/* Longer than a worker waits for one answer, and within Prometheus's default of 10 s. */
#define PATIENCE_NS (4 * NS_PER_SECOND)
/* A worker that is late stands by its last page for so long. */
#define PAGE_LIFE_NS (60 * NS_PER_SECOND)
#define FAMILY_START "# HELP "
#define SOCKET_SERIES "dpdk_pmu_socket_"
#define SOCKET_LABEL ",socket=\""

struct worker {
	struct application application;
	pid_t pid; /* 0 if it has no process at present. */
	int fd;
	bool is_busy; /* It owes a page. */
	bool is_awaited; /* This scrape asked for that page. */
	char *coming; /* The part of it that has come. */
	size_t len, room;
	char *page; /* The last whole one, or NULL. */
	int64_t asked, page_asked; /* By the monotonic clock. */
	char *complaint; /* The last that was logged, or NULL. */
};

static void
stop(struct worker *worker)
{
	if (worker->pid == 0)
		return;
	close(worker->fd);
	kill(worker->pid, SIGKILL);
	while (waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	worker->pid = 0;
	worker->len = 0;
	worker->is_busy = worker->is_awaited = false;
}

static void
worker_free(struct worker *worker)
{
	stop(worker);
	free(worker->coming);
	free(worker->page);
	free(worker->complaint);
	free(worker);
}

/* Each is logged once, and not at every scrape. An empty one says that all is well. */
static void
complain(struct worker *worker, const char *text)
{
	char *name, *line = cli_format("%.*s", (int)strcspn(text, "\n"), text);

	if (strcmp(line, worker->complaint ?: "") != 0) {
		name = application_name(&worker->application);
		cli_note("%s: %s", name, line[0] != '\0' ? line : "it answers again.");
		free(name);
	}
	free(worker->complaint);
	worker->complaint = line;
}

static void
start(struct worker *worker, const struct serving *serving)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
		return;
	worker->pid = fork();
	if (worker->pid == 0) {
		dup2(ends[1], STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		closefrom(STDERR_FILENO + 1);
		worker_run(&worker->application, serving);
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	worker->fd = ends[0];
	if (worker->pid < 0) {
		close(worker->fd);
		worker->pid = 0;
	}
}

static void
give_up(struct worker *worker, const char *reason)
{
	if (worker->is_busy) {
		complain(worker, reason);
		free(worker->page);
		worker->page = NULL;
	}
	stop(worker);
}

/* Take all that has come, without waiting. */
static void
hear(struct worker *worker)
{
	while (worker->pid != 0) {
		ssize_t len;

		if (worker->len == worker->room) {
			worker->room = 2 * worker->room + 4096;
			worker->coming = cli_need(realloc(worker->coming, worker->room));
		}
		len = recv(worker->fd, worker->coming + worker->len, worker->room - worker->len,
			   MSG_DONTWAIT);
		if (len < 0 && errno == EAGAIN)
			return;
		if (len <= 0) {
			give_up(worker, "its answers could not be read.");
		} else if ((worker->len += len) > PAGE_MAX_BYTES) {
			give_up(worker, "its figures take more than the limit of 64 MiB.");
		} else if (worker->coming[worker->len - 1] == '\0') {
			free(worker->page);
			worker->page = cli_format("%s", worker->coming);
			worker->page_asked = worker->asked;
			worker->len = 0;
			worker->is_busy = worker->is_awaited = false;
			complain(worker, worker->page);
		}
	}
}

static void
ask(struct worker *worker, const struct serving *serving)
{
	hear(worker);
	if (worker->pid == 0)
		start(worker, serving);
	worker->is_awaited = worker->pid != 0 && !worker->is_busy;
	if (!worker->is_awaited)
		return;
	worker->is_busy = true;
	worker->asked = clock_ns(CLOCK_MONOTONIC);
	send(worker->fd, "?", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool
is_same(const struct application *a, const struct application *b)
{
	return a->pid == b->pid && a->tid == b->tid && a->reach == b->reach &&
	       a->device == b->device && a->inode == b->inode;
}

/* It leaves NULL in the list. */
static struct worker *
take_worker(struct scraper *scraper, const struct application *application)
{
	struct worker *worker;

	for (size_t i = 0; i < scraper->workers.count; i++) {
		worker = scraper->workers.at[i];
		if (worker != NULL && is_same(&worker->application, application)) {
			scraper->workers.at[i] = NULL;
			return worker;
		}
	}
	worker = cli_need(calloc(1, sizeof(*worker)));
	worker->application = *application;
	return worker;
}

void
scraper_clear(struct scraper *scraper)
{
	for (size_t i = 0; i < scraper->workers.count; i++)
		if (scraper->workers.at[i] != NULL)
			worker_free(scraper->workers.at[i]);
	free(scraper->workers.at);
	scraper->workers.at = NULL;
	scraper->workers.count = 0;
}

/* Returns how many applications there are, which may be more than the workers. */
static size_t
match_workers(struct scraper *scraper)
{
	struct applications found = { 0 };
	struct worker **workers;
	size_t count, served;

	applications_find(&found);
	count = found.all.count;
	served = RTE_MIN(count, (size_t)MAX_WORKERS);
	workers = cli_need(calloc(served + 1, sizeof(struct worker *)));
	for (size_t i = 0; i < served; i++)
		workers[i] = take_worker(scraper, found.all.at[i]);
	scraper_clear(scraper);
	scraper->workers.at = workers;
	scraper->workers.count = served;
	LIST_CLEAR(found.all);
	return count;
}

/* One that still owes an earlier scrape its page is not waited for again. */
static void
await_pages(const struct scraper *scraper)
{
	int64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS, left;
	struct pollfd awaited[MAX_WORKERS];

	while ((left = deadline - clock_ns(CLOCK_MONOTONIC)) > 0) {
		nfds_t count = 0;

		for (size_t i = 0; i < scraper->workers.count; i++) {
			struct worker *worker = scraper->workers.at[i];

			hear(worker);
			if (worker->is_awaited)
				awaited[count++] = (struct pollfd){ worker->fd, POLLIN };
		}
		if (count == 0)
			return;
		poll(awaited, count, (int)(left / 1000000) + 1);
	}
}

static const char *
after_line(const char *text)
{
	text = strchrnul(text, '\n');
	return text + (*text != '\0');
}

/*
 * Every process on a socket sees the same counts, which a sum() must have once. The series keeps
 * its process's labels, so that another's is a new counter and not a leap in this one.
 */
static bool
is_repeated(const char *line, const char *end, json_t *seen)
{
	const char *labels, *value;
	bool is_known;
	char *key;

	if (strncmp(line, SOCKET_SERIES, strlen(SOCKET_SERIES)) != 0)
		return false;
	labels = memmem(line, end - line, SOCKET_LABEL, strlen(SOCKET_LABEL)) ?: line;
	value = memrchr(labels, ' ', end - labels) ?: end;
	key = cli_format("%.*s", (int)(value - labels), labels);
	is_known = json_object_get(seen, key) != NULL;
	json_object_set_new_nocheck(seen, key, json_true());
	free(key);
	return is_known;
}

/* Write a page's next family, and return the rest. A label's newline is escaped, so lines tell. */
static const char *
put_family(FILE *f, const char *page, bool with_heading, json_t *seen)
{
	const char *line = after_line(after_line(page));

	if (with_heading)
		fwrite(page, 1, line - page, f);
	for (const char *end;
	     *line != '\0' && strncmp(line, FAMILY_START, strlen(FAMILY_START)) != 0; line = end) {
		end = after_line(line);
		if (!is_repeated(line, end, seen))
			fwrite(line, 1, end - line, f);
	}
	return line;
}

static void
put_gauge(FILE *f, const char *name, const char *help, size_t value)
{
	fprintf(f, "# HELP %s %s\n# TYPE %s gauge\n%s %zu\n", name, help, name, name, value);
}

char *
scrape(struct scraper *scraper)
{
	size_t found = match_workers(scraper), nb_pages = 0, len;
	const char *pages[MAX_WORKERS];
	json_t *seen = cli_need(json_object());
	char *text;
	FILE *f;

	for (size_t i = 0; i < scraper->workers.count; i++)
		ask(scraper->workers.at[i], scraper->serving);
	await_pages(scraper);
	for (size_t i = 0; i < scraper->workers.count; i++) {
		const struct worker *worker = scraper->workers.at[i];

		if (worker->page != NULL &&
		    clock_ns(CLOCK_MONOTONIC) - worker->page_asked < PAGE_LIFE_NS)
			pages[nb_pages++] = after_line(worker->page);
	}
	f = cli_need(open_memstream(&text, &len));
	put_gauge(f, "dpdk_pmu_processes", "DPDK processes that were found.", found);
	put_gauge(f, "dpdk_pmu_processes_left_out", "Those of them that have no series here.",
		  found - nb_pages);
	/* All the series of a name must stand together. */
	while (nb_pages > 0 && *pages[0] != '\0')
		for (size_t i = 0; i < nb_pages; i++)
			pages[i] = put_family(f, pages[i], i == 0, seen);
	json_decref(seen);
	cli_need_ok(fclose(f));
	return text;
}
