/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <microhttpd.h>

#include "model/model.h"
#include "serve/serve.h"

#define MAX_CLIENTS 32
#define CLIENT_LIFE_NS (15 * NS_PER_SECOND)
/* However many ask, and however often, the applications are asked no more often than this. */
#define PAGE_LIFE_NS NS_PER_SECOND
#define TICK_MS 500

struct server {
	struct scraper scraper;
	struct MHD_Response *page; /* Or NULL. Clients that are still reading it keep it alive. */
	int64_t page_time;
	unsigned int nb_clients;
	struct {
		int fd;
		int64_t since;
	} clients[MAX_CLIENTS]; /* The oldest first. */
};

static volatile sig_atomic_t is_ending;

static void
on_signal(int number __rte_unused)
{
	is_ending = true;
}

static void
forget_client(struct server *server, unsigned int i)
{
	server->nb_clients--;
	memmove(&server->clients[i], &server->clients[i + 1],
		(server->nb_clients - i) * sizeof(server->clients[0]));
}

/* libmicrohttpd then finds it closed. Its own time-out starts again with every byte. */
static void
dismiss_oldest(struct server *server)
{
	shutdown(server->clients[0].fd, SHUT_RDWR);
	forget_client(server, 0);
}

/* The oldest makes way, or a few idle clients could keep Prometheus out. */
static void
on_client(void *arg, struct MHD_Connection *connection, void **context __rte_unused,
	  enum MHD_ConnectionNotificationCode code)
{
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	struct server *server = arg;

	for (unsigned int i = 0; i < server->nb_clients; i++)
		if (server->clients[i].fd == fd)
			forget_client(server, i);
	if (code != MHD_CONNECTION_NOTIFY_STARTED)
		return;
	if (server->nb_clients == MAX_CLIENTS)
		dismiss_oldest(server);
	server->clients[server->nb_clients].fd = fd;
	server->clients[server->nb_clients++].since = clock_ns(CLOCK_MONOTONIC);
}

/* Takes the text over. */
static struct MHD_Response *
response_of(char *text, const char *type)
{
	struct MHD_Response *response = cli_need(
		MHD_create_response_from_buffer_with_free_callback(strlen(text), text, free));

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
	return response;
}

static enum MHD_Result
point_to_metrics(struct MHD_Connection *connection, unsigned int status)
{
	struct MHD_Response *response =
		response_of(cli_format("dpdk-pmu answers GET /metrics.\n"), "text/plain");
	enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

static void
drop_page(struct server *server)
{
	if (server->page != NULL)
		MHD_destroy_response(server->page);
	server->page = NULL;
}

static enum MHD_Result
on_request(void *arg, struct MHD_Connection *connection, const char *url, const char *method,
	   const char *version __rte_unused, const char *upload __rte_unused,
	   size_t *upload_size __rte_unused, void **context __rte_unused)
{
	struct server *server = arg;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return point_to_metrics(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
	if (strcmp(url, "/metrics") != 0)
		return point_to_metrics(connection, MHD_HTTP_NOT_FOUND);
	if (server->page == NULL || clock_ns(CLOCK_MONOTONIC) - server->page_time >= PAGE_LIFE_NS) {
		drop_page(server);
		server->page = response_of(scrape(&server->scraper),
					   "text/plain; version=0.0.4; charset=utf-8");
		server->page_time = clock_ns(CLOCK_MONOTONIC);
	}
	return MHD_queue_response(connection, MHD_HTTP_OK, server->page);
}

static void
announce(int fd)
{
	struct sockaddr_storage address = { 0 };
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
	socklen_t size = sizeof(address);

	getsockname(fd, (struct sockaddr *)&address, &size);
	getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	cli_note(address.ss_family == AF_INET6 ? "serving http://[%s]:%s/metrics" :
						 "serving http://%s:%s/metrics",
		 host, port);
}

static int
listen_at(const struct serving *serving)
{
	const struct addrinfo wanted = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;
	int ret = getaddrinfo(serving->host, serving->port, &wanted, &found), fd;

	if (ret != 0)
		cli_fail("cannot listen at \"%s\": %s.", serving->host, gai_strerror(ret));
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
		cli_fail("cannot listen at port %s of %s: %s. Give --listen another address.",
			 serving->port, serving->host, strerror(errno));
	freeaddrinfo(found);
	return fd;
}

void
http_serve(const struct serving *serving)
{
	struct server server = { .scraper.serving = serving };
	int fd = listen_at(serving);
	/* Its own limit leaves room for the clients that have been dismissed and not yet closed. */
	struct MHD_Daemon *daemon = MHD_start_daemon(
		MHD_USE_EPOLL, 0, NULL, NULL, on_request, &server, MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, 2 * MAX_CLIENTS, MHD_OPTION_NOTIFY_CONNECTION,
		on_client, &server, MHD_OPTION_END);

	if (daemon == NULL)
		cli_fail("the HTTP server could not start.");
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, on_signal);
	signal(SIGINT, on_signal);
	announce(fd);
	while (!is_ending) {
		MHD_run_wait(daemon, TICK_MS);
		while (server.nb_clients > 0 &&
		       clock_ns(CLOCK_MONOTONIC) - server.clients[0].since > CLIENT_LIFE_NS)
			dismiss_oldest(&server);
	}
	MHD_stop_daemon(daemon);
	drop_page(&server);
	scraper_clear(&server.scraper);
}
