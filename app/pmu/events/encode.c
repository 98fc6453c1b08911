/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <inttypes.h>
#include <sched.h>
#include <stdbool.h>

#include <rte_pmu_event.h>

#include "commands.h"
#include "events/check.h"
#include "text.h"

static const char *const words[] = { "config", "config1", "config2", "config3" };

json_t *
encode_json(const struct rte_pmu_event *event)
{
	json_t *out = json_pack("{so so so}", "name", cli_json_string(event->name), "pmu",
				cli_json_string(event->pmu), "type",
				event->flags & RTE_PMU_EVENT_F_TSC ? json_null() :
								     json_integer(event->type));

	for (size_t i = 0; i < RTE_DIM(words); i++)
		json_object_set_new(out, words[i], json_sprintf("0x%" PRIx64, event->config[i]));
	json_object_update_new(out,
			       json_pack("{sb sb sf so}", "exclude_user",
					 !(event->flags & RTE_PMU_EVENT_F_USER), "exclude_kernel",
					 !(event->flags & RTE_PMU_EVENT_F_KERNEL), "scale",
					 event->scale, "unit", cli_json_string(event->unit)));
	return cli_need(out);
}

static void
print_json(const struct rte_pmu_event *event)
{
	json_t *out = encode_json(event);

	cli_json_print(out);
	json_decref(out);
}

static void
print_field(const char *label, const char *value)
{
	printf("%-9s", label);
	text_put(stdout, value);
	putchar('\n');
}

static void
print_text(const struct rte_pmu_event *event)
{
	bool user = event->flags & RTE_PMU_EVENT_F_USER,
	     kernel = event->flags & RTE_PMU_EVENT_F_KERNEL;

	print_field("event", event->name);
	print_field("pmu", event->pmu);
	if (event->flags & RTE_PMU_EVENT_F_TSC) {
		puts("The kernel is given nothing: this is DPDK's own cycle counter.");
		return;
	}
	printf("type     %" PRIu32 "\n", event->type);
	for (size_t i = 0; i < RTE_DIM(words); i++)
		printf("%-9s0x%" PRIx64 "\n", words[i], event->config[i]);
	print_field("counts", user && kernel ? "user space and kernel" :
			      user	     ? "user space" :
					       "kernel");
	if (event->scale != 1)
		printf("scale    %.15g\n", event->scale);
	if (event->unit[0] != '\0')
		print_field("unit", event->unit);
}

static int
encode(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },
		{ "format", required_argument, NULL, 'f' },
		CLI_VENDOR_EVENTS_OPTION,
		{ NULL },
	};
	int cpu = RTE_PMU_CPU_ANY, json = 0, option;
	struct rte_pmu_event *event;

	while ((option = cli_option(argc, argv, "", options)) != -1) {
		if (option == 'c')
			cpu = (int)cli_integer("--cpu", optarg, CPU_SETSIZE - 1);
		else
			json = cli_is_json(optarg);
	}
	if (argc - optind != 1)
		cli_usage("encode takes one event. Put it in quotes if it has blanks.");
	if (rte_pmu_event_resolve(argv[optind], cpu, &event) < 0)
		cli_fail("%s", rte_pmu_last_error());
	(json ? print_json : print_text)(event);
	rte_pmu_event_free(event);
	return EXIT_SUCCESS;
}

const struct command encode_command = {
	.name = "encode",
	.summary = "show what the kernel would be given for an event",
	.help = "Usage: dpdk-pmu encode [OPTIONS] EVENT\n\n"
		"Show what the kernel would be given for an event. Nothing is opened, so\n"
		"RTE_PMU_SYSFS=DIR can name a copy of another machine's\n"
		"/sys/bus/event_source/devices.\n\n"
		"  --cpu N              the CPU that will count it, where cores differ\n"
		"  --format FORMAT      text (the default) or json\n"
		"  --vendor-events DIR  Intel's perfmon or Linux's pmu-events, for their names\n",
	.run = encode,
};
