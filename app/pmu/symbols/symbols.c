/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The objects and places that have been met, and the thread that names them. */

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "sample/samples.h"
#include "symbols/object.h"

/* Beyond these, code has no name. A process that keeps making libraries would reach them. */
#define MAX_PLACES (1 << 19)
#define MAX_OPEN_FILES 256

struct entry {
	struct place place;
	struct frame *recalled, *found;
	unsigned int nb_recalled, nb_found;
	bool is_asked;
	RTE_ATOMIC(bool) is_found;
	struct entry *next; /* In the queue. */
};

struct symbols {
	struct folders folders;
	TABLE(struct object) objects;
	TABLE(struct entry) entries;
	unsigned int nb_open;
	struct object *kernel;
	const struct place *nowhere;

	pthread_t thread;
	bool has_thread;
	/* The lock is for what follows. */
	pthread_mutex_t lock;
	pthread_cond_t asked, answered;
	struct entry *first, *last;
	bool is_ending;
};

static struct entry *
entry_of(const struct place *place)
{
	return (struct entry *)(uintptr_t)place;
}

static int
by_build(const void *a, const void *b)
{
	const struct object *x = a, *y = b;

	return strcmp(x->build.path, y->build.path)		      ?:
		       strcmp(x->build.id, y->build.id)		      ?:
		       strcmp(x->build.code_hash, y->build.code_hash) ?:
		       COMPARE(x->ran_ns, y->ran_ns)		      ?:
		       memcmp(&x->status.st_mtim, &y->status.st_mtim, sizeof(x->status.st_mtim));
}

static void
close_file(struct object *object)
{
	elf_end(object->elf);
	if (object->fd >= 0)
		close(object->fd);
	object->elf = NULL;
	object->fd = -1;
}

struct object *
symbols_object(struct symbols *symbols, const struct object *wanted)
{
	struct object *object = TABLE_FIND(symbols->objects, wanted, by_build), copy = *wanted;

	if (object != NULL || symbols->nb_open == MAX_OPEN_FILES)
		close_file(&copy);
	if (object != NULL)
		return object;
	symbols->nb_open += copy.fd >= 0;
	copy.build =
		(struct build){ cli_need(strdup(copy.build.path)), cli_need(strdup(copy.build.id)),
				cli_need(strdup(copy.build.code_hash)) };
	copy.root = copy.root != NULL ? cli_need(strdup(copy.root)) : NULL;
	copy.eh_frame = copy.elf != NULL ? dwarf_getcfi_elf(copy.elf) : NULL;
	return TABLE_GET(symbols->objects, &copy, by_build);
}

static int
by_place(const void *a, const void *b)
{
	const struct place *x = a, *y = b;

	return COMPARE(x->address, y->address) ?: COMPARE((uintptr_t)x->build, (uintptr_t)y->build);
}

const struct place *
object_place(struct symbols *symbols, struct object *object, uint64_t address)
{
	struct entry wanted = { { &object->build, address, symbols->entries.count } };

	if (symbols->entries.count == MAX_PLACES)
		return TABLE_FIND(symbols->entries, &wanted, by_place) ?: symbols->nowhere;
	return TABLE_GET(symbols->entries, &wanted, by_place);
}

const struct place *
symbols_nowhere(struct symbols *symbols)
{
	return symbols->nowhere;
}

const struct place *
symbols_kernel_place(struct symbols *symbols, uint64_t address)
{
	if (symbols->kernel == NULL) {
		char boot[PMU_BOOT_ID_SIZE], root[] = "";

		pmu_boot_id(boot);
		symbols->kernel = symbols_object(
			symbols,
			&(struct object){ { SYMBOLS_KERNEL, boot, "" }, .root = root, .fd = -1 });
	}
	return object_place(symbols, symbols->kernel, address);
}

const struct build *
symbols_build(struct symbols *symbols, const struct build *build, int64_t ran_ns)
{
	bool is_known = build->id[0] != '\0' || build->code_hash[0] != '\0';

	return &symbols_object(symbols, &(struct object){ *build, is_known ? 0 : ran_ns, .fd = -1 })
			->build;
}

const struct place *
symbols_place(struct symbols *symbols, const struct build *build, uint64_t address)
{
	return build->path[0] != '\0' ? object_place(symbols, object_of(build), address) :
					symbols->nowhere;
}

struct symbols *
symbols_create(const char *folder)
{
	struct symbols *symbols = cli_need(calloc(1, sizeof(*symbols)));

	*symbols = (struct symbols){ .folders.symbols = folder,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .asked = PTHREAD_COND_INITIALIZER,
				     .answered = PTHREAD_COND_INITIALIZER };
	elf_version(EV_CURRENT);
	symbols->nowhere = object_place(
		symbols, object_of(symbols_build(symbols, &(struct build){ "", "", "" }, 0)), 0);
	return symbols;
}

void
symbols_look_in(struct symbols *symbols, struct folders folders)
{
	symbols->folders = folders;
}

void
frames_free(struct frame *frames, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		text_free(frames[i].function);
		text_free(frames[i].file);
	}
	free(frames);
}

void
symbols_free(struct symbols *symbols)
{
	if (symbols == NULL)
		return;
	pthread_mutex_lock(&symbols->lock);
	symbols->is_ending = true;
	pthread_cond_signal(&symbols->asked);
	pthread_mutex_unlock(&symbols->lock);
	if (symbols->has_thread)
		pthread_join(symbols->thread, NULL);
	for (size_t i = 0; i < symbols->entries.count; i++) {
		struct entry *entry = symbols->entries.at[i];

		frames_free(entry->recalled, entry->nb_recalled);
		frames_free(entry->found, entry->nb_found);
	}
	for (size_t i = 0; i < symbols->objects.count; i++) {
		struct object *object = symbols->objects.at[i];

		names_free(object->names);
		if (object->eh_frame != NULL)
			dwarf_cfi_end(object->eh_frame);
		dwarf_end(object->debug_frame);
		close_file(object);
		text_free(object->build.path);
		text_free(object->build.id);
		text_free(object->build.code_hash);
		free(object->root);
	}
	TABLE_CLEAR(symbols->entries);
	TABLE_CLEAR(symbols->objects);
	free(symbols);
}

static void
look_up(struct symbols *symbols, struct entry *entry)
{
	entry->nb_found = names_look_up(object_of(entry->place.build), &symbols->folders,
					entry->place.address, &entry->found);
	/* Release: pairs with the acquire in is_found(), which may then read the frames. */
	rte_atomic_store_explicit(&entry->is_found, true, rte_memory_order_release);
}

static bool
is_found(const struct entry *entry)
{
	/* Acquire: pairs with the release in look_up(). */
	return rte_atomic_load_explicit(&entry->is_found, rte_memory_order_acquire);
}

static void *
name_places(void *arg)
{
	struct symbols *symbols = arg;

	pthread_mutex_lock(&symbols->lock);
	while (!symbols->is_ending) {
		struct entry *entry = symbols->first;

		if (entry == NULL) {
			pthread_cond_wait(&symbols->asked, &symbols->lock);
			continue;
		}
		symbols->first = entry->next;
		pthread_mutex_unlock(&symbols->lock);
		look_up(symbols, entry);
		pthread_mutex_lock(&symbols->lock);
		pthread_cond_signal(&symbols->answered);
	}
	pthread_mutex_unlock(&symbols->lock);
	return NULL;
}

/* It takes no signals, which the command's own thread may be waiting for. */
static bool
start_thread(struct symbols *symbols)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	symbols->has_thread = pthread_create(&symbols->thread, NULL, name_places, symbols) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return symbols->has_thread;
}

/* These names take longest to read and say least, so they wait for the application's. */
static bool
is_systems(const struct build *build)
{
	return build_is_kernel(build) || strncmp(basename(build->path), "libc.so", 7) == 0;
}

static void
ask(struct symbols *symbols, struct entry *entry, bool can_wait)
{
	entry->is_asked = true;
	if (!symbols->has_thread && (can_wait || !start_thread(symbols))) {
		look_up(symbols, entry);
		return;
	}
	pthread_mutex_lock(&symbols->lock);
	*(symbols->first == NULL ? &symbols->first : &symbols->last->next) = entry;
	symbols->last = entry;
	pthread_cond_signal(&symbols->asked);
	pthread_mutex_unlock(&symbols->lock);
}

static bool
is_named(const struct entry *entry)
{
	return (entry->nb_recalled > 0 && entry->recalled[0].line != 0) || is_found(entry);
}

static bool
wait_for(struct symbols *symbols, const struct entry *entry, uint64_t deadline)
{
	struct timespec until = { (time_t)(deadline / PMU_NS_PER_S),
				  (long)(deadline % PMU_NS_PER_S) };

	pthread_mutex_lock(&symbols->lock);
	while (!is_named(entry) && pthread_cond_clockwait(&symbols->answered, &symbols->lock,
							  CLOCK_MONOTONIC, &until) == 0)
		;
	pthread_mutex_unlock(&symbols->lock);
	return is_named(entry);
}

bool
stack_name(struct symbols *symbols, const struct stack *stack, uint64_t wait_ns)
{
	uint64_t deadline =
		wait_ns > 0 ? pmu_now_ns(CLOCK_MONOTONIC) + RTE_MIN(wait_ns, UINT64_MAX / 4) : 0;

	for (unsigned int i = 0; i < 2 * stack->depth; i++) {
		struct entry *entry =
			entry_of(stack->places[i < stack->depth ? i : i - stack->depth]);

		if (!entry->is_asked && !is_named(entry) &&
		    (i >= stack->depth || !is_systems(entry->place.build)))
			ask(symbols, entry, wait_ns == UINT64_MAX);
	}
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct entry *entry = entry_of(stack->places[i]);

		if (!is_named(entry) && (wait_ns == 0 || !wait_for(symbols, entry, deadline)))
			return false;
	}
	return true;
}

void
place_recall(const struct place *place, const struct frame *frames, unsigned int count)
{
	struct entry *entry = entry_of(place);

	if (count == 0 || entry->nb_recalled > 0 || place->build->path[0] == '\0')
		return;
	entry->recalled = cli_need(calloc(count, sizeof(*frames)));
	entry->nb_recalled = count;
	for (unsigned int i = 0; i < count; i++)
		entry->recalled[i] = (struct frame){
			frames[i].function != NULL ? cli_need(strdup(frames[i].function)) : NULL,
			frames[i].file != NULL ? cli_need(strdup(frames[i].file)) : NULL,
			frames[i].line, frames[i].own
		};
}

unsigned int
place_frames(const struct place *place, const struct frame **frames)
{
	static const struct frame nameless[] = { { .own = false }, { .own = true } };
	const struct entry *entry = entry_of(place);

	if (is_found(entry) && (entry->nb_recalled == 0 || entry->found[0].line != 0)) {
		*frames = entry->found;
		return entry->nb_found;
	}
	*frames = entry->recalled ?: &nameless[build_is_own(place->build)];
	return RTE_MAX(entry->nb_recalled, 1u);
}

enum build_state
build_state(const struct build *build)
{
	return object_of(build)->state;
}
