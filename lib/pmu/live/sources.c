/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The plugin's totals can be longer than a reply, and their pages must be of one moment. Telemetry
 * gives each client a thread, so the thread keeps the text until its last page has gone.
 */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "live/sources.h"
#include "region/feed.h"

/* It fits a reply even if every byte has to be escaped. */
#define PAGE_BYTES 7500

static pthread_key_t kept;
static bool has_key;

static void
make_key(void)
{
	has_key = pthread_key_create(&kept, free) == 0;
}

/* Takes the text over. Returns it, or NULL if it could not be kept. */
static char *
keep(char *text)
{
	free(pthread_getspecific(kept));
	if (pthread_setspecific(kept, text) == 0)
		return text;
	free(text);
	return NULL;
}

int
pmu_sources_page(size_t first, char **page, size_t *next)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pmu_feed_totals_t totals = pmu_feed_totals();
	const char *text;

	if (totals == NULL || pthread_once(&once, make_key) != 0 || !has_key)
		return -ENOENT;
	*page = NULL;
	*next = 0;
	text = first == 0 ? keep(totals()) : pthread_getspecific(kept);
	if (text == NULL || first >= strlen(text))
		return first == 0 ? 0 : -ENOENT;
	*page = strndup(text + first, PAGE_BYTES);
	if (strlen(text + first) > PAGE_BYTES)
		*next = first + PAGE_BYTES;
	else
		keep(NULL);
	return 0;
}
