/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "serve/serve.h"
#include "top/top.h"
#include "top/totals.h"

/* They are needed to reach the socket, and any user's process may be at its other end. */
static void
drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (syscall(SYS_capset, &header, none) < 0)
		cli_fail("a worker could not give up its capabilities.");
}

/* Processes of other containers may have one prefix and one pid, but not one socket. */
static char *
label_of(const struct application *application)
{
	if (application->pid == 0 && application->instance > 0)
		return cli_format("%s:%u", application->prefix, application->instance);
	return cli_format("%s", application->prefix);
}

/* With no totals it has only the process, and no time for its figures. */
static json_t *
view_of(const struct client *client, const struct totals *totals)
{
	const struct application *application = &client->application;
	const struct totals none = { .pid = application->pid ?: client->pid };
	char *label = label_of(application);
	json_t *summary = totals_summarise(totals ?: &none, NULL, label, NULL, true);
	json_t *view = view_create(), *process;

	view_add(view, summary, client->timed_out ? "silent" : RUNNING, false);
	process = json_array_get(doc_at(view, "processes"), 0);
	json_object_set_new(process, "command", cli_json_string(application->program));
	json_object_set_new(process, "figures",
			    json_string(totals == NULL	    ? "none" :
					totals->has_library ? "library" :
							      "stock"));
	if (totals == NULL)
		json_object_set_new(process, "end_ns", json_null());
	/* They would be logged at every scrape. */
	json_array_clear(doc_at(view, "warnings"));
	json_decref(summary);
	free(label);
	return view;
}

static void
put_page(struct client *client, const struct serving *serving)
{
	const struct application *application = &client->application;
	struct totals *totals = totals_ask(client, serving->asks_stock);
	json_t *view = view_of(client, totals);

	if (application->reach != REACH_OPEN)
		printf("it %s.", application_obstacle(application));
	else if (totals == NULL)
		printf("%.*s", (int)strcspn(client->error, "\n"), client->error);
	putchar('\n');
	top_prometheus(view);
	putchar('\0');
	json_decref(view);
	totals_free(totals);
}

void
worker_run(const struct application *application, const struct serving *serving)
{
	struct client client = CLIENT_INIT;
	char request;

	client.application = *application;
	if (application->reach == REACH_OPEN)
		client_connect(&client);
	else
		client_fail(&client, "it cannot be reached.");
	drop_capabilities();
	/* It could not connect again, so without a connection it leaves that to its successor. */
	for (bool first = true; (first || client.fd >= 0) && read(STDIN_FILENO, &request, 1) == 1;
	     first = false) {
		if (!first)
			client_connect(&client);
		put_page(&client, serving);
		if (fflush(stdout) != 0)
			break;
	}
	client_close(&client);
}
