/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include <event-parse.h>
#include <tracefs.h>

#include <rte_string_fns.h>

#include "cli.h"
#include "observe/tracepoints.h"
#include "stats/cause.h"

#define VECTOR(system, vector) \
	{ system, vector "_entry", HAPPENS_INTERRUPT, .name = vector }, \
	{ \
		system, vector "_exit", HAPPENS_RESUME \
	}

/* No other signal is recorded, so a storm of them costs little. */
#define STOPS_AND_FAILED_FAULTS \
	"sig == " RTE_STR(SIGSEGV) " || sig == " RTE_STR(SIGBUS) " || (sig >= " RTE_STR( \
		SIGSTOP) " && sig <= " RTE_STR(SIGTTOU) ")"

/* A kernel has only those of its own architecture. */
static const struct row {
	const char *system, *event;
	enum happening what;
	const char *number_field, *name_field;
	const char *name;
	const char *filter;
	/* The field with its handler's address, and the kernel's function that takes samples. */
	const char *handler_field, *sampler;
} rows[] = {
	{ "sched", "sched_switch", HAPPENS_SWITCH, "prev_state", "prev_comm" },
	{ "raw_syscalls", "sys_enter", HAPPENS_CALL, "id" },
	{ "raw_syscalls", "sys_exit", HAPPENS_RETURN },
	{ "signal", "signal_deliver", HAPPENS_SIGNAL, "sig", .filter = STOPS_AND_FAILED_FAULTS },
	{ "irq", "irq_handler_entry", HAPPENS_INTERRUPT, .name_field = "name" },
	{ "irq", "irq_handler_exit", HAPPENS_RESUME },
	{ "irq", "softirq_entry", HAPPENS_SOFTIRQ, "vec" },
	{ "irq", "softirq_exit", HAPPENS_RESUME },
	VECTOR("irq_vectors", "local_timer"),
	VECTOR("irq_vectors", "reschedule"),
	VECTOR("irq_vectors", "call_function"),
	VECTOR("irq_vectors", "call_function_single"),
	VECTOR("powerpc", "timer_interrupt"),
	VECTOR("powerpc", "doorbell"),
	{ "tlb", "tlb_flush", HAPPENS_RENAME, .name = "TLB shootdown", .filter = "reason == 1" },
	{ "timer", "hrtimer_expire_entry", HAPPENS_RENAME, .handler_field = "function",
	  .sampler = "perf_swevent_hrtimer" },
	{ "nmi", "nmi_handler", HAPPENS_NMI, "delta_ns", .name = "NMI", .handler_field = "handler",
	  .sampler = "perf_event_nmi_handler" },
};
static_assert(RTE_DIM(rows) <= MAX_TRACEPOINTS, "A thread has room for a descriptor for each.");

static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
					"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };

struct tracepoints {
	struct tep_handle *formats;
	bool tells_samples;
	struct point {
		struct tep_event *event; /* NULL if this kernel lacks it. */
		struct tep_format_field *number, *name, *tid, *next_tid, *next_name, *handler;
		uint64_t sampler; /* Its address, or 0. */
		char filter[96];
		/* An event that is never enabled. It keeps the tracepoint patched in. */
		int anchor;
	} at[RTE_DIM(rows)];
};

static struct tep_format_field *
field_of(struct tep_event *event, const char *name)
{
	return name != NULL ? tep_find_field(event, name) : NULL;
}

static void
read_format(struct tracepoints *points, const struct row *row, struct point *point)
{
	int size;
	char *text = tracefs_event_file_read(NULL, row->system, row->event, "format", &size);

	if (text != NULL &&
	    tep_parse_format(points->formats, &point->event, text, size, row->system) == 0) {
		point->number = field_of(point->event, row->number_field);
		point->name = field_of(point->event, row->name_field);
		point->tid = field_of(point->event, "prev_pid");
		point->next_tid = field_of(point->event, "next_pid");
		point->next_name = field_of(point->event, "next_comm");
		point->handler = field_of(point->event, row->handler_field);
		rte_strscpy(point->filter, row->filter ?: "", sizeof(point->filter));
	} else {
		point->event = NULL;
	}
	free(text);
}

/* 0 if this user may not know. */
static uint64_t
kernel_address(const char *function)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024], *rest;
	uint64_t found = 0;

	while (file != NULL && fgets(line, sizeof(line), file) != NULL) {
		uint64_t address = strtoull(line, &rest, 16);

		rest[strcspn(rest, "\n")] = '\0';
		if (strlen(rest) > strlen(" t ") && strcmp(rest + strlen(" t "), function) == 0) {
			found = address;
			break;
		}
	}
	if (file != NULL)
		fclose(file);
	return found;
}

/* One that only gives an interrupt its name is of no use for any other handler. */
static void
find_sampler(const struct tracepoints *points, const struct row *row, struct point *point)
{
	if (points->tells_samples && point->handler != NULL)
		point->sampler = kernel_address(row->sampler);
	if (row->what != HAPPENS_RENAME)
		return;
	snprintf(point->filter, sizeof(point->filter), "%s == %#" PRIx64, row->handler_field,
		 point->sampler);
	if (point->sampler == 0)
		point->event = NULL;
}

/*
 * libtracefs mounts tracefs if it must. This runs on a thread that takes a mount namespace of its
 * own for that, so the mount goes with the thread, and neither the machine nor the application
 * sees it.
 */
static void *
read_formats(void *points)
{
	if (tracefs_tracing_dir_is_mounted(false, NULL) != 1 &&
	    (unshare(CLONE_NEWNS) < 0 || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) < 0))
		return NULL;
	for (size_t i = 0; i < RTE_DIM(rows); i++)
		read_format(points, &rows[i], &((struct tracepoints *)points)->at[i]);
	return NULL;
}

static struct perf_event_attr
attr_of(const struct point *point, uint64_t sample_type)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
					 .config = point->event->id,
					 .sample_period = 1,
					 .sample_type = sample_type };
}

struct tracepoints *
tracepoints_open(bool tells_samples)
{
	struct tracepoints *points = cli_need(calloc(1, sizeof(*points)));
	pthread_t reader;

	points->formats = cli_need(tep_alloc());
	points->tells_samples = tells_samples;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(points->formats, tep_is_bigendian());
	if (pthread_create(&reader, NULL, read_formats, points) == 0)
		pthread_join(reader, NULL);
	for (size_t i = 0; i < RTE_DIM(rows); i++) {
		struct point *point = &points->at[i];
		struct perf_event_attr attr;

		point->anchor = -1;
		if (rows[i].sampler != NULL)
			find_sampler(points, &rows[i], point);
		/* Those of system calls slow every task on the machine, so a storm closes them. */
		if (point->event == NULL || (HAPPENING_BIT(rows[i].what) & HAPPENINGS_OF_CALLS))
			continue;
		attr = attr_of(point, PERF_SAMPLE_RAW);
		attr.disabled = 1;
		point->anchor = tap_event(&attr, 0, -1);
	}
	if (points->at[0].anchor >= 0)
		return points;
	tracepoints_close(points);
	return NULL;
}

void
tracepoints_close(struct tracepoints *points)
{
	if (points == NULL)
		return;
	for (size_t i = 0; i < RTE_DIM(rows); i++)
		if (points->at[i].anchor >= 0)
			tap_drop(points->at[i].anchor);
	tep_free(points->formats);
	free(points);
}

static int
set_filter(int fd, const struct point *point)
{
	return point->filter[0] != '\0' ? ioctl(fd, PERF_EVENT_IOC_SET_FILTER, point->filter) : 0;
}

unsigned int
tracepoints_add(const struct tracepoints *points, uint32_t happenings, pid_t tid,
		const struct pmu_ring *ring, int fds[MAX_TRACEPOINTS])
{
	unsigned int count = 0;
	bool failed = false;

	for (size_t i = 0; points != NULL && !failed && i < RTE_DIM(rows); i++) {
		struct perf_event_attr attr;
		int fd;

		if (points->at[i].event == NULL || !(happenings & HAPPENING_BIT(rows[i].what)))
			continue;
		attr = attr_of(&points->at[i], ring->sample_type);
		fd = tap_event(&attr, tid, -1);
		if (fd >= 0)
			fds[count++] = fd;
		failed = fd < 0 || set_filter(fd, &points->at[i]) < 0 ||
			 ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0;
	}
	while (failed && count > 0)
		close(fds[--count]);
	return count;
}

int
tracepoints_ring(const struct tracepoints *points, enum happening what, struct pmu_ring *ring,
		 pid_t tid, int cpu, size_t bytes)
{
	for (size_t i = 0; points != NULL && i < RTE_DIM(rows); i++) {
		struct perf_event_attr attr;
		int ret;

		if (points->at[i].event == NULL || rows[i].what != what)
			continue;
		attr = attr_of(&points->at[i],
			       PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW);
		ret = tap_open(ring, &attr, tid, cpu, bytes);
		if (ret == 0)
			set_filter(ring->fd, &points->at[i]);
		return ret;
	}
	return -ENOENT;
}

static int64_t
number_in(struct tep_format_field *field, const char *raw)
{
	unsigned long long value = 0;

	if (field != NULL)
		tep_read_number_field(field, raw, &value);
	return (int64_t)value;
}

static void
text_in(struct tep_format_field *field, const char *raw, char *text, size_t size)
{
	size_t at = field->offset, length = field->size;

	/* Then the field says where the text is, and how long. */
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		length = number_in(field, raw) >> 16;
		at = (number_in(field, raw) & 0xffff) +
		     (field->flags & TEP_FIELD_IS_RELATIVE ? at + field->size : 0);
	}
	length = RTE_MIN(length, size - 1);
	memcpy(text, raw + at, length);
	text[length] = '\0';
}

static bool
takes_sample(const struct point *point, const char *raw, const struct traced *traced)
{
	if (point->sampler != 0)
		return (uint64_t)number_in(point->handler, raw) == point->sampler;
	return traced->what == HAPPENS_INTERRUPT &&
	       (strcmp(traced->name, "arm-pmu") == 0 || strcmp(traced->name, "riscv-pmu") == 0);
}

bool
tracepoints_read(const struct tracepoints *points, const struct pmu_ring_record *record,
		 struct traced *traced)
{
	/* Its size comes first, and it begins with its tracepoint's id. */
	const char *raw = (const char *)record->rest + sizeof(uint32_t);
	uint16_t id;

	if (points == NULL || record->type != PERF_RECORD_SAMPLE)
		return false;
	memcpy(&id, raw, sizeof(id));
	for (size_t i = 0; i < RTE_DIM(rows); i++) {
		const struct point *point = &points->at[i];

		if (point->event == NULL || point->event->id != id)
			continue;
		*traced = (struct traced){ .what = rows[i].what,
					   .number = number_in(point->number, raw),
					   .tid = number_in(point->tid, raw),
					   .next_tid = number_in(point->next_tid, raw) };
		if (point->next_name != NULL)
			text_in(point->next_name, raw, traced->next_name,
				sizeof(traced->next_name));
		if (point->name != NULL)
			text_in(point->name, raw, traced->name, sizeof(traced->name));
		else if (rows[i].name != NULL)
			rte_strscpy(traced->name, rows[i].name, sizeof(traced->name));
		else if (traced->what == HAPPENS_SOFTIRQ &&
			 (uint64_t)traced->number < RTE_DIM(softirqs))
			snprintf(traced->name, sizeof(traced->name), "%s softirq",
				 softirqs[traced->number]);
		if (points->tells_samples && takes_sample(point, raw, traced))
			strcpy(traced->name, PMU_CULPRIT_SAMPLING);
		return true;
	}
	return false;
}
