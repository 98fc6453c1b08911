/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* check --verify: become an lcore, run the known loads, and report. */

#include <stdlib.h>
#include <string.h>

#include <rte_bus.h>
#include <rte_eal.h>
#include <rte_errno.h>

#include "events/check.h"
#include "text.h"
#include "verify/verify.h"

static const char *const verdicts[] = {
	[VERIFY_RIGHT] = "right",
	[VERIFY_WRONG] = "wrong",
	[VERIFY_NOT_COUNTED] = "not counted",
};

struct run {
	int cpu;
	json_t *checks, *events;
	unsigned int totals[VERIFY_NB_VERDICTS];
};

static json_t *
number(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

/* Once for each event, as it was in the first group that had it. */
static void
add_event(const struct rte_pmu_trial *trial, void *arg)
{
	struct run *run = arg;
	struct rte_pmu_event *event = NULL;
	json_t *row;
	char *text;
	size_t i;

	json_array_foreach(run->events, i, row)
		if (strcmp(get_text(row, "name"), trial->name) == 0)
			return;
	row = trial_json(trial);
	text = trial_spelling(trial->name, "");
	json_object_set_new(row, "encoding",
			    rte_pmu_event_resolve(text, run->cpu, &event) == 0 ?
				    encode_json(event) :
				    json_null());
	rte_pmu_event_free(event);
	free(text);
	json_array_append_new(run->events, row);
}

static void
add_result(const struct verify_result *result, void *arg)
{
	json_t *readings = json_object();
	struct run *run = arg;

	for (unsigned int i = 0; i < result->nb_readings; i++)
		json_object_set_new(readings, result->readings[i].name,
				    number(result->readings[i].value));
	json_array_append_new(
		run->checks,
		cli_need(json_pack("{ss ss ss ss? so so so so so so}", "name", result->name,
				   "verdict", verdicts[result->verdict], "events", result->events,
				   "event", result->event, "expected", number(result->expected),
				   "low", number(result->low), "high", number(result->high), "seen",
				   number(result->seen), "note", cli_json_string(result->note),
				   "readings", readings)));
	run->totals[result->verdict]++;
	rte_pmu_event_try(result->events, add_event, run);
}

/*
 * EAL would take over the devices of every bus but PCI, such as Azure's VMBus or NXP's DPAA, from
 * an application that is using them. No option stops that, so these stand in for EAL's own.
 * They are weak so that a static DPDK still links.
 */
__attribute__((weak)) int
rte_bus_scan(void)
{
	return 0;
}

__attribute__((weak)) int
rte_bus_probe(void)
{
	return 0;
}

/* No hugepage, device, socket or lock is taken, so an application may be running. */
static void
start_eal(int cpu)
{
	/* These would add events of their own, or leave a recording behind. */
	static const char *const settings[] = { "RTE_PMU_EVENTS", "RTE_PMU_RECORD",
						"RTE_PMU_SAMPLE", "RTE_PMU_SPARSE" };
	/* EAL keeps pointers into its arguments. */
	static char line[256], *words[16];
	char *rest = line;
	int count = 0;

	for (size_t i = 0; i < RTE_DIM(settings); i++)
		unsetenv(settings[i]);
	snprintf(line, sizeof(line),
		 "dpdk-pmu --no-huge -m 16 --no-pci --no-shconf --no-telemetry "
		 "--log-level=*:critical --lcores=0@%d",
		 cpu);
	while (rest != NULL)
		words[count++] = strsep(&rest, " ");
	if (rte_eal_init(count, words) < 0)
		cli_fail("cannot start DPDK on CPU %d: %s.", cpu, rte_strerror(rte_errno));
}

/* A count is shown whole, and a share or a ratio to two places. */
static const char *
figure(const json_t *check, const char *key, char text[32])
{
	double value = get_number(check, key), high = get_number(check, "high");

	snprintf(text, 32, "%.*f", high > 0 && high < 10 && high != floor(high) ? 2 : 0, value);
	return isnan(value) ? "-" : text;
}

/* Each once, however many checks it is about. */
static void
print_notes(const json_t *checks)
{
	const json_t *check, *other;
	size_t i, j;

	json_array_foreach(checks, i, check) {
		const char *note = get_text(check, "note");
		char *names = NULL;

		json_array_foreach(checks, j, other) {
			if (note[0] == '\0' || !trial_same_reason(get_text(other, "note"), note))
				continue;
			if (j < i)
				break;
			cli_extend(&names, "%s%s", j > i ? ", " : "", get_text(other, "name"));
		}
		if (names == NULL)
			continue;
		text_put_wrapped(stdout, names, 0);
		/* Not folded, so that a command in it can be copied. */
		fputs("    ", stdout);
		text_put(stdout, note);
		putchar('\n');
		free(names);
	}
}

static void
print_text(const json_t *out, const struct run *run)
{
	const json_t *check, *row;
	bool traps = false;
	size_t i;

	printf("CPU %d, core PMU ", run->cpu);
	text_put(stdout, get_text(out, "pmu")[0] != '\0' ? get_text(out, "pmu") : "none");
	printf("\n\n%-28s%10s  %-24s%12s  %s\n", "CHECK", "EXPECTED", "ALLOWED", "SEEN", "VERDICT");
	json_array_foreach(run->checks, i, check) {
		const char *verdict = get_text(check, "verdict");
		char one[32], other[32], range[72] = "-";

		if (!isnan(get_number(check, "low")))
			snprintf(range, sizeof(range), "%s to %s", figure(check, "low", one),
				 figure(check, "high", other));
		printf("%-28s%10s  %-24s%12s  %s\n", get_text(check, "name"),
		       figure(check, "expected", one), range, figure(check, "seen", other),
		       strcmp(verdict, verdicts[VERIFY_WRONG]) == 0 ? "WRONG" : verdict);
	}
	trial_print(run->events);
	putchar('\n');
	print_notes(run->checks);
	printf("\n%u right, %u wrong, %u not counted.\n", run->totals[VERIFY_RIGHT],
	       run->totals[VERIFY_WRONG], run->totals[VERIFY_NOT_COUNTED]);
	json_array_foreach(run->events, i, row)
		traps |= get_flag(row, "costly") && strcmp(get_text(row, "path"), "direct") == 0;
	if (traps)
		puts("Each direct read is trapped, and costs as much as a system call.");
	if (run->totals[VERIFY_WRONG] > 0)
		puts("Do not trust the counts that are wrong. For a bug report, run this again "
		     "with "
		     "--format json.");
	else if (run->totals[VERIFY_RIGHT] == 0)
		puts("Nothing was verified. \"dpdk-pmu check\" says what this user can do here.");
}

int
check_verify(int cpu, const cpu_set_t *spare, bool json)
{
	struct run run = { cpu, json_array(), json_array() };
	json_t *out = cli_need(machine_describe(cpu));

	start_eal(cpu);
	for (enum verify_topic topic = 0; topic < VERIFY_NB_TOPICS; topic++)
		if (verify_run(topic, cpu, spare, add_result, &run) < 0)
			cli_fail("this process may no longer run on CPU %d.", cpu);
	json_object_update_new(
		out, cli_need(json_pack("{si si si so so}", "right", run.totals[VERIFY_RIGHT],
					"wrong", run.totals[VERIFY_WRONG], "not_counted",
					run.totals[VERIFY_NOT_COUNTED], "checks", run.checks,
					"events", run.events)));
	if (json)
		cli_json_print(out);
	else
		print_text(out, &run);
	json_decref(out);
	rte_eal_cleanup();
	return run.totals[VERIFY_WRONG] > 0 ? EXIT_PROBLEM : EXIT_SUCCESS;
}
