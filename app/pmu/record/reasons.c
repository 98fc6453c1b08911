/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Why something is not measured, from a plugin that may have no recording to say it in. The plugin
 * sends each reason to an abstract socket, behind a key that only the application has been given.
 */

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <jansson.h>

#include "base/tell.h"
#include "cli.h"
#include "record/record.h"

static int fd = -1;
static char key[24];
static pthread_t listener;
static bool has_loss;
static json_t *said; /* Each reason is a key. It is the listener's while that runs. */

void
reasons_add(char *reason)
{
	if (said == NULL)
		said = cli_need(json_object());
	if (json_object_get(said, reason) == NULL) {
		json_object_set_new_nocheck(said, reason, json_null());
		cli_note("%s", reason);
	}
	free(reason);
}

static void
take_reason(const char *text)
{
	bool is_loss = strncmp(text, PMU_TELL_LOSS, strlen(PMU_TELL_LOSS)) == 0;

	has_loss |= is_loss;
	reasons_add(cli_format("%s", text + (is_loss ? strlen(PMU_TELL_LOSS) : 0)));
}

bool
reasons_have_loss(void)
{
	return has_loss;
}

/* A reason is shown at once: a daemon's run may be long, and all for nothing. */
static void *
listen_for_reasons(void *arg)
{
	char text[2048];
	ssize_t len;

	while ((len = recv(fd, text, sizeof(text) - 1, 0)) > 0 || (len < 0 && errno == EINTR)) {
		text[len > 0 ? len : 0] = '\0';
		for (char *at = text; *at != '\0'; at++)
			*at = iscntrl((unsigned char)*at) ? '?' : *at;
		if (strncmp(text, key, strlen(key)) == 0)
			take_reason(text + strlen(key));
	}
	return arg;
}

void
reasons_listen(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);
	sigset_t all, before;
	uint64_t secret;
	char *setting;

	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	/* Given no name, the kernel picks one. */
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
	    getsockname(fd, (struct sockaddr *)&address, &size) < 0 ||
	    getrandom(&secret, sizeof(secret), 0) < 0)
		cli_fail("cannot make a socket for the plugin: %s.", strerror(errno));
	snprintf(key, sizeof(key), "/%016" PRIx64, secret);
	setting = cli_format("%s%s", address.sun_path + 1, key);
	setenv("RTE_PMU_TELL", setting, 1);
	free(setting);
	/* The main thread waits for signals. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&listener, NULL, listen_for_reasons, NULL) != 0)
		cli_fail("cannot start a thread.");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool
reasons_finish(void)
{
	bool any;

	/* What has come already is still read. */
	shutdown(fd, SHUT_RD);
	pthread_join(listener, NULL);
	close(fd);
	any = said != NULL;
	json_decref(said);
	return any;
}
