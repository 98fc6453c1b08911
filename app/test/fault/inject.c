/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Each function that is wrapped here is also named in meson.build. */

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/perf_event.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <jansson.h>

#include <rte_common.h>
#include <rte_telemetry.h>
#include <rte_thread.h>
#include <rte_version.h>

#include "base/atomic.h"
#include "inject.h"

static bool armed, lasts;
static RTE_ATOMIC(unsigned int) calls;
static unsigned int target, reads_in_a_row;
static const char *victim;
static RTE_ATOMIC(long) mapped;
static int threads;

static bool
fails(const char *name, int error)
{
	unsigned int call;

	if (!armed)
		return false;
	/* A trial times thousands of reads, all alike. */
	reads_in_a_row = strcmp(name, "perf read") == 0 ? reads_in_a_row + 1 : 0;
	if (reads_in_a_row > 128)
		return false;
	call = rte_atomic_fetch_add_explicit(&calls, 1, rte_memory_order_relaxed) + 1;
	if (call == target)
		victim = name;
	else if (!lasts || victim == NULL)
		return false;
	errno = error;
	return true;
}

void
inject_start(unsigned int nth, bool lasting)
{
	calls = reads_in_a_row = 0;
	target = nth;
	lasts = lasting;
	victim = NULL;
	armed = true;
}

unsigned int
inject_stop(void)
{
	armed = false;
	return calls;
}

const char *
inject_victim(void)
{
	return victim;
}

long
inject_mapped(void)
{
	return mapped;
}

int
inject_threads(void)
{
	return threads;
}

/* The linker fixes these names. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
#define WRAP(type, name, ...) \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

#define FAILING(type, name, failure, error, params, args) \
	type __real_##name params; \
	type __wrap_##name params; \
	type __wrap_##name params \
	{ \
		return fails(#name, error) ? (failure) : __real_##name args; \
	}

/* clang-format off */
FAILING(void *, malloc, NULL, ENOMEM, (size_t size), (size))
FAILING(void *, calloc, NULL, ENOMEM, (size_t n, size_t size), (n, size))
FAILING(void *, realloc, NULL, ENOMEM, (void *old, size_t size), (old, size))
FAILING(char *, strdup, NULL, ENOMEM, (const char *text), (text))
FAILING(char *, realpath, NULL, ENOMEM, (const char *path, char *out), (path, out))
FAILING(locale_t, newlocale, NULL, ENOMEM, (int mask, const char *name, locale_t base),
	(mask, name, base))
FAILING(FILE *, open_memstream, NULL, ENOMEM, (char **text, size_t *len), (text, len))
FAILING(FILE *, fopen64, NULL, EMFILE, (const char *path, const char *mode), (path, mode))
FAILING(char *, fgets, NULL, EIO, (char *text, int size, FILE *f), (text, size, f))
FAILING(int, scandir64, -1, ENOMEM, (const char *path, void *out, void *filter, void *order),
	(path, out, filter, order))
FAILING(int, access, -1, ENOMEM, (const char *path, int mode), (path, mode))
FAILING(int, faccessat, -1, ENOMEM, (int at, const char *path, int mode, int flags),
	(at, path, mode, flags))
FAILING(int, mkdir, -1, ENOSPC, (const char *path, mode_t mode), (path, mode))
FAILING(ssize_t, read, -1, EIO, (int fd, void *buf, size_t size), (fd, buf, size))
FAILING(ssize_t, pread64, -1, EIO, (int fd, void *buf, size_t size, off_t at), (fd, buf, size, at))
FAILING(ssize_t, pwrite64, -1, ENOSPC, (int fd, const void *buf, size_t size, off_t at),
	(fd, buf, size, at))
FAILING(int, ftruncate64, -1, EIO, (int fd, off_t size), (fd, size))
FAILING(int, sched_getaffinity, -1, EINVAL, (pid_t pid, size_t size, void *set), (pid, size, set))
FAILING(int, sigaction, -1, EINVAL, (int sig, const void *act, void *old), (sig, act, old))
FAILING(int, uname, -1, EFAULT, (struct utsname *name), (name))
FAILING(int, pthread_setspecific, ENOMEM, ENOMEM, (pthread_key_t key, const void *value),
	(key, value))
FAILING(long, mbind, -1, EPERM, (void *at, unsigned long len, int mode, const void *mask,
	unsigned long nodes, unsigned int flags), (at, len, mode, mask, nodes, flags))
/* clang-format on */

/* A file's first line is the one that allocates, and /proc/cpuinfo has thousands more. */
WRAP(ssize_t, __getdelim, char **text, size_t *room, int end, FILE *f)
{
	return *text == NULL && fails("getline", ENOMEM) ? -1 :
							   __real___getdelim(text, room, end, f);
}

/* Variadic arguments are passed on as words, of which the callee looks at those that it needs. */
#define NEXT_WORDS(words, last) \
	do { \
		va_list args; \
		va_start(args, last); \
		for (size_t i = 0; i < RTE_DIM(words); i++) \
			(words)[i] = va_arg(args, long); \
		va_end(args); \
	} while (0)

WRAP(long, syscall, long number, ...)
{
	long w[5];

	NEXT_WORDS(w, number);
	/* Linux frees a descriptor whatever its close returns. */
	return number != SYS_close && fails(number == SYS_read ? "perf read" : "syscall", ENOMEM) ?
		       -1 :
		       __real_syscall(number, w[0], w[1], w[2], w[3], w[4]);
}

WRAP(int, open64, const char *path, int flags, ...)
{
	long w[1];

	NEXT_WORDS(w, flags);
	return fails("open", EMFILE) ? -1 : __real_open64(path, flags, w[0]);
}

WRAP(int, ioctl, int fd, unsigned long request, ...)
{
	long w[1];

	NEXT_WORDS(w, request);
	/*
	 * That one fails only for a descriptor that is no event's, which the library leaves alone.
	 */
	return request != PERF_EVENT_IOC_ID && fails("ioctl", EIO) ?
		       -1 :
		       __real_ioctl(fd, request, w[0]);
}

WRAP(int, fcntl64, int fd, int command, ...)
{
	long w[1];

	NEXT_WORDS(w, command);
	return fails("fcntl", ENOMEM) ? -1 : __real_fcntl64(fd, command, w[0]);
}

WRAP(__attribute__((format(printf, 2, 3))) int, asprintf, char **text, const char *fmt, ...)
{
	va_list args;
	int ret = -1;

	va_start(args, fmt);
	if (fails("asprintf", ENOMEM))
		*text = (char *)1; /* It is undefined after a failure. */
	else
		ret = vasprintf(text, fmt, args);
	va_end(args);
	return ret;
}

WRAP(void *, mmap64, void *at, size_t size, int prot, int flags, int fd, off_t offset)
{
	at = fails("mmap", ENOMEM) ? MAP_FAILED : __real_mmap64(at, size, prot, flags, fd, offset);
	if (at != MAP_FAILED)
		rte_atomic_fetch_add_explicit(&mapped, size, rte_memory_order_relaxed);
	return at;
}

WRAP(int, munmap, void *at, size_t size)
{
	rte_atomic_fetch_sub_explicit(&mapped, size, rte_memory_order_relaxed);
	return __real_munmap(at, size);
}

#if RTE_VERSION >= RTE_VERSION_NUM(23, 11, 0, 0)
WRAP(int, rte_thread_create_control, rte_thread_t *id, const char *name, rte_thread_func fn,
     void *arg)
{
	int ret = fails("thread", EAGAIN) ? EAGAIN :
					    __real_rte_thread_create_control(id, name, fn, arg);

	threads += ret == 0;
	return ret;
}
#else
WRAP(int, rte_ctrl_thread_create, pthread_t *id, const char *name, const void *attr, void *fn,
     void *arg)
{
	int ret = fails("thread", EAGAIN) ? -EAGAIN :
					    __real_rte_ctrl_thread_create(id, name, attr, fn, arg);

	threads += ret == 0;
	return ret;
}
#endif

typedef int (*module_cb)(struct dl_phdr_info *info, size_t size, void *arg);

static module_cb visit_module;
static unsigned int modules_left;

static int
visit_few(struct dl_phdr_info *info, size_t size, void *arg)
{
	return modules_left-- == 0 || visit_module(info, size, arg);
}

/* DPDK's many libraries are all alike, and would be most of the sweep. */
WRAP(int, dl_iterate_phdr, module_cb visit, void *arg)
{
	visit_module = visit;
	modules_left = 3;
	return __real_dl_iterate_phdr(visit_few, arg);
}

WRAP(int, pthread_join, pthread_t id, void **result)
{
	threads--;
	return __real_pthread_join(id, result);
}

/* Telemetry's own thread is not in a forked child, so its part is played here. */
static telemetry_cb dispatch;
static struct rte_tel_data *parts[64];
static unsigned int nb_parts;
static int reply_size;

WRAP(int, rte_telemetry_register_cmd, const char *command, telemetry_cb fn, const char *help)
{
	dispatch = fn;
	return __real_rte_telemetry_register_cmd(command, fn, help);
}

WRAP(struct rte_tel_data *, rte_tel_data_alloc, void)
{
	if (fails("rte_tel_data_alloc", ENOMEM))
		return NULL;
	if (nb_parts == RTE_DIM(parts))
		abort();
	reply_size++;
	return parts[nb_parts++] = __real_rte_tel_data_alloc();
}

WRAP(int, rte_tel_data_add_dict_string, struct rte_tel_data *dict, const char *key,
     const char *value)
{
	reply_size = strcmp(key, "error") == 0 ? -ENOMEM : reply_size + 1;
	return __real_rte_tel_data_add_dict_string(dict, key, value);
}

int
inject_telemetry(const char *command, const char *params)
{
	struct rte_tel_data *reply = __real_rte_tel_data_alloc();
	int ret;

	reply_size = 0;
	ret = dispatch(command, params, reply);
	while (nb_parts > 0)
		rte_tel_data_free(parts[--nb_parts]);
	rte_tel_data_free(reply);
	return ret < 0 ? ret : reply_size;
}

RTE_INIT(jansson_hooks_init)
{
	json_set_alloc_funcs(__wrap_malloc, free);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
