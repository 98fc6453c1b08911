/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <jansson.h>

#include "base/error.h"
#include "event/sysfs.h"
#include "inject.h"
#include "remove_tree.h"
#include "sweep.h"
#include "test_pmu_common.h"

/* Only where the sanitizer or coverage is linked in. NOLINTBEGIN(bugprone-reserved-identifier) */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));
void __gcov_dump(void) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

/* What the run with no fault found. The children share it. */
static struct truth {
	char facts[256][256];
	unsigned int nb_facts;
	unsigned int calls;
	size_t heap;
	unsigned int errors; /* Runs in which the fault came out as an error. */
} *truth;

static struct run {
	void (*scenario)(void);
	unsigned int nth;
	unsigned int retried;
	bool lasting;
	bool learning;
	bool stopped;
	bool wrong;
	unsigned int nb_facts;
	unsigned int calls;
} run;

char fault_dir[] = "/tmp/dpdk-pmu-fault-XXXXXX";

bool
sweep_ready(void)
{
	/* So that an earlier message cannot pass for this call's. It allocates nothing. */
	pmu_error_defer("", 0);
	return !run.stopped;
}

void
sweep_admitted(void)
{
	if (inject_victim() == NULL) {
		printf("an error with no fault: %s\n", rte_pmu_last_error());
		run.wrong = true;
	}
	run.stopped = true;
}

bool
sweep_result(const char *call, long result)
{
	const char *message;

	if (result >= 0)
		return true;
	/* These would blame a name that is right. Only a bad signal fails sigaction. */
	message = rte_pmu_last_error();
	if (*message == '\0' || result == -ENODEV || result == -ENOENT ||
	    (result == -EINVAL && strstr(message, "signal") == NULL)) {
		printf("%s gave %ld: \"%s\"\n", call, result, message);
		run.wrong = true;
	}
	sweep_admitted();
	return false;
}

bool
sweep_number(const char *call, long result)
{
	if (result >= 0)
		sweep_fact("%s is %ld", call, result);
	return sweep_result(call, result);
}

void
sweep_fact(const char *fmt, ...)
{
	char fact[sizeof(truth->facts[0])];
	va_list args;

	if (run.stopped || run.wrong)
		return;
	if (run.nb_facts == RTE_DIM(truth->facts))
		abort();
	va_start(args, fmt);
	vsnprintf(fact, sizeof(fact), fmt, args);
	va_end(args);
	if (run.learning)
		memcpy(truth->facts[truth->nb_facts++], fact, sizeof(fact));
	run.wrong = strcmp(fact, truth->facts[run.nb_facts]) != 0;
	if (run.wrong)
		printf("found \"%s\", but the truth is \"%s\"\n", fact, truth->facts[run.nb_facts]);
	run.nb_facts++;
}

void
sweep_disarm(void)
{
	run.calls = inject_stop();
}

static int
run_once(unsigned int nth)
{
	unsigned int descriptors = pmu_test_descriptors();
	long mapped = inject_mapped();

	run.stopped = false;
	run.nb_facts = 0;
	inject_start(nth, run.lasting);
	run.scenario();
	sweep_disarm();
	TEST_ASSERT(!run.wrong && (run.stopped || run.nb_facts == truth->nb_facts),
		    "%s, after %u facts", nth != 0 ? inject_victim() : "no fault", run.nb_facts);
	TEST_ASSERT(pmu_test_descriptors() == descriptors && inject_mapped() == mapped &&
			    inject_threads() == 0,
		    "a leak after %s", nth != 0 ? inject_victim() : "no fault");
	return TEST_SUCCESS;
}

static int
run_and_recover(void)
{
	size_t heap;

	run.learning = run.nth == 0;
	PMU_TEST_STEP(run_once(run.nth));
	truth->calls = run.learning ? run.calls : truth->calls;
	truth->errors += run.stopped;
	/* A fault must not outlive its cause. This run also fills the caches that it left empty. */
	run.learning = false;
	PMU_TEST_STEP(run_once(0));
	pmu_error_copy("");
	heap = __sanitizer_get_current_allocated_bytes != NULL ?
		       __sanitizer_get_current_allocated_bytes() :
		       0;
	truth->heap = run.nth == 0 ? heap : truth->heap;
	/* EAL's list of trace buffers grows now and then in a long run. A leak would come again. */
	if (run.lasting && heap > truth->heap && run.retried != run.nth) {
		run.retried = run.nth--;
		truth->heap = heap;
	}
	TEST_ASSERT(heap <= truth->heap, "%zu bytes have leaked", heap - truth->heap);
	return TEST_SUCCESS;
}

/* These share a process, which is quicker, so only the sysfs cache starts empty. */
static int
run_each_for_good(void)
{
	int result = TEST_SUCCESS;

	run.lasting = true;
	for (run.nth = 1; run.nth <= truth->calls && result == TEST_SUCCESS; run.nth++) {
		pmu_sysfs_expire();
		result = run_and_recover();
	}
	if (__gcov_dump != NULL)
		__gcov_dump();
	TEST_ASSERT_SUCCESS(result, "that was call %u, and all after it", run.nth - 1);
	return TEST_SUCCESS;
}

int
sweep(void (*scenario)(void))
{
	unsigned int failures = 0;

	truth = mmap(NULL, sizeof(*truth), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	TEST_ASSERT(truth != MAP_FAILED, "no memory");
	for (run = (struct run){ scenario }; run.nth <= truth->calls && failures < 10; run.nth++) {
		if (pmu_test_in_child(run_and_recover) == TEST_SUCCESS)
			continue;
		printf("  that was call %u\n", run.nth);
		failures++;
	}
	failures += pmu_test_in_child(run_each_for_good) != TEST_SUCCESS;
	printf("%u calls, each failed once and for good: %u runs gave an error%s\n", truth->calls,
	       truth->errors, truth->heap == 0 ? " (the heap is checked only under ASan)" : "");
	failures += truth->errors == 0;
	munmap(truth, sizeof(*truth));
	return failures == 0 ? TEST_SUCCESS : TEST_FAILED;
}

int
fault_dir_create(void)
{
	PMU_TEST_NEEDS_PERF();
	memset(fault_dir + sizeof(fault_dir) - sizeof("XXXXXX"), 'X', strlen("XXXXXX"));
	TEST_ASSERT_NOT_NULL(mkdtemp(fault_dir), "%s", strerror(errno));
	return TEST_SUCCESS;
}

void
fault_dir_remove(void)
{
	remove_tree(fault_dir);
}

static void
take_line(struct fault_recording *found, const char *text)
{
	json_t *line = json_loads(text, 0, NULL);
	const char *type = json_string_value(json_object_get(line, "type"));
	const char *path = json_string_value(json_object_get(line, "path"));

	type = type != NULL ? type : "";
	found->broken_lines += line == NULL || strchr(text, '\n') == NULL;
	found->intervals += strcmp(type, "interval") == 0;
	found->sources += strcmp(type, "source") == 0;
	/* A region that gains a span is named again. */
	found->regions += strcmp(type, "region") == 0 &&
			  json_integer_value(json_object_get(line, "id")) == found->regions;
	found->sampled += strcmp(type, "samples") == 0;
	found->modules += path != NULL && strncmp(path, "/proc/", strlen("/proc/")) != 0;
	found->ended = strcmp(type, "end") == 0;
	if (strcmp(type, "figures") == 0)
		found->items += json_integer_value(json_object_get(line, "items"));
	json_decref(line);
}

struct fault_recording
fault_recording_take(const char *dir)
{
	struct fault_recording found = { 0 };
	char pattern[PATH_MAX], *text = NULL;
	glob_t paths = { 0 };
	size_t room = 0;

	snprintf(pattern, sizeof(pattern), "%s/*.jsonl", dir);
	glob(pattern, 0, NULL, &paths);
	for (; found.files < paths.gl_pathc; found.files++) {
		FILE *f = fopen(paths.gl_pathv[found.files], "r");

		if (f == NULL)
			abort();
		while (getline(&text, &room, f) > 0)
			take_line(&found, text);
		fclose(f);
		unlink(paths.gl_pathv[found.files]);
	}
	free(text);
	globfree(&paths);
	return found;
}
