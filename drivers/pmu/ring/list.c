/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <search.h>
#include <stdlib.h>

#include "base/clock.h"
#include "copy.h"
#include "host.h"
#include "list.h"

#define MAX_LISTED 32768

/* The host polls every 50 ms or sooner. */
#define LOOK_NS (PMU_NS_PER_S / 25)

/* Looks may take one part in so many of a CPU, but a ring's 32-bit counts must not wrap between. */
#define BUDGET 500
#define LONGEST_NS (2 * PMU_NS_PER_S)

/* A new object moves the list's end, and a freed one is nearly always wiped. This is for the rest.
 */
#define LOOKS_A_WALK 32

static int
by_address(const void *a, const void *b)
{
	uintptr_t x = (uintptr_t)((const struct ring_listed *)a)->address,
		  y = (uintptr_t)((const struct ring_listed *)b)->address;

	return (x > y) - (x < y);
}

static void
found(struct ring_list *list, const void *address)
{
	struct ring_listed **known =
		tfind(&(struct ring_listed){ address }, &list->by_address, by_address);
	struct ring_listed *item;

	if (known != NULL) {
		(*known)->walk = list->walks;
		return;
	}
	item = list->count < MAX_LISTED ? calloc(1, list->item_size) : NULL;
	if (item != NULL)
		*item = (struct ring_listed){ address, .walk = list->walks };
	if (item == NULL || tsearch(item, &list->by_address, by_address) == NULL) {
		host_note("Some %s are not watched: there is room for %u.", list->key, MAX_LISTED);
		free(item);
		return;
	}
	*(list->last != NULL ? &list->last->next : &list->first) = item;
	list->last = item;
	list->count++;
}

void
ring_list_drop(struct ring_list *list, struct ring_listed *item)
{
	tdelete(item, &list->by_address, by_address);
	item->is_gone = true;
	if (list->gone != NULL)
		list->gone(item);
	list->looks_until_walk = 0;
}

/* An entry that is freed under the walk may lead anywhere. Then it does not come to the end. */
static void
walk(struct ring_list *list, const struct rte_tailq_entry_head *head)
{
	const struct rte_tailq_entry *at = head->tqh_first;
	const void *end = at == NULL ? head->tqh_last : NULL;

	list->walks++;
	for (unsigned int i = 0; at != NULL && i <= MAX_LISTED; i++) {
		struct rte_tailq_entry entry;

		ring_copy(&entry, at, sizeof(entry));
		if (entry.data != NULL)
			found(list, entry.data);
		end = &at->next.tqe_next;
		at = entry.next.tqe_next;
	}
	if (end != head->tqh_last)
		return;
	for (struct ring_listed *item = list->first; item != NULL; item = item->next)
		if (!item->is_gone && item->walk != list->walks)
			ring_list_drop(list, item);
	list->last_entry = end;
	list->looks_until_walk = LOOKS_A_WALK;
}

void
ring_list_start(struct ring_list *list)
{
	list->head = rte_eal_tailq_lookup(list->name);
	list->looked_at = pmu_now_ns(CLOCK_MONOTONIC);
}

void
ring_list_look(struct ring_list *list)
{
	uint64_t now = pmu_now_ns(CLOCK_MONOTONIC), cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	struct rte_tailq_entry_head head;

	if (list->head == NULL)
		return;
	ring_copy(&head, &list->head->tailq_head, sizeof(head));
	if (head.tqh_last != list->last_entry || list->looks_until_walk == 0)
		walk(list, &head);
	else
		list->looks_until_walk--;
	list->look(list, now - list->looked_at);
	list->looked_at = now;
	cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	list->due = now + RTE_MAX(RTE_MIN(cpu_ns * BUDGET, LONGEST_NS), LOOK_NS);
}

void
ring_list_poll(struct ring_list *list)
{
	if (pmu_now_ns(CLOCK_MONOTONIC) >= list->due)
		ring_list_look(list);
}

json_t *
ring_list_take(struct ring_list *list)
{
	json_t *entries = json_array();

	list->last = NULL;
	for (struct ring_listed **at = &list->first, *item; (item = *at) != NULL;) {
		json_array_append_new(entries, list->take(item));
		if (item->is_gone) {
			*at = item->next;
			list->count--;
			free(item);
		} else {
			list->last = item;
			at = &item->next;
		}
	}
	if (json_array_size(entries) > 0)
		return entries;
	json_decref(entries);
	return NULL;
}

void
ring_list_clear(struct ring_list *list)
{
	for (struct ring_listed *item = list->first; item != NULL; item = item->next)
		if (!item->is_gone)
			ring_list_drop(list, item);
	json_decref(ring_list_take(list));
	list->looked_at = pmu_now_ns(CLOCK_MONOTONIC);
	list->due = list->looks_until_walk = 0;
}
