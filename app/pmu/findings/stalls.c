/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The rules for what takes an lcore's time away: stalls and noise, by their cause. */

#include "findings/toll.h"
#include "stats/cause.h"

/* A hung lcore forwards nothing, which outweighs whatever happened before. */
#define WEIGHT_HUNG 100

/* End the text with these words and the culprit, if that is known. */
static void
end_text(struct finding *finding, const char *words, const char *culprit)
{
	cli_extend(&finding->text, "%s%s.", culprit[0] != '\0' ? words : "", culprit);
}

void
judge_hung_lcore(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *hang = NULL;
	const char *place;

	FOREACH_SUBJECT(subject, inquiry) {
		double ns = amount_of(subject->entry, "hang_ns");
		const json_t *own = NULL;

		FOREACH_ENTRY(call, subject->slow_calls)
			own = own == NULL && doc_flag(call, "ongoing") ? call : own;
		ns = fmax(ns, amount_of(own, "duration_ns"));
		if (ns > 0 && finding_mark(finding, subject, ns / subject->elapsed_ns))
			hang = own;
	}
	if (finding->worst == NULL)
		return;
	cli_extend(&finding->cost,
		   "Every packet that comes now, and %s of lcore %lld's time so far.",
		   units_share(finding->share).text, finding->worst->id);
	finding->least_weight = WEIGHT_HUNG;
	finding->holds_back = true;
	finding_begin(inquiry, finding, "is hung.", "are hung.");
	cli_extend(&finding->evidence, "Lcore %lld has been stuck for %s", finding->worst->id,
		   units_time(fmax(amount_of(finding->worst->entry, "hang_ns"),
				   amount_of(hang, "duration_ns")))
			   .text);
	if (hang != NULL && !has_text(hang, "region", "-"))
		cli_extend(&finding->evidence, ", since its last call of %s",
			   doc_text(hang, "region"));
	if (get_text(hang, "text")[0] != '\0')
		cli_extend(&finding->evidence, ", %s", get_text(hang, "text"));
	cli_extend(&finding->evidence, ".");
	/* A loop that shares its CPU is mostly preempted, and those words do not say where it is.
	 */
	place = json_string_value(json_array_get(doc_at(hang, "stack"), 0));
	if (place != NULL && has_text(hang, "cause", "preempted"))
		cli_extend(&finding->evidence, " It is in %s.", place);
	cli_extend(&finding->advice,
		   "Find the lock or the loop that it cannot leave. While the process lives, this "
		   "shows every thread's stack:");
	cli_extend(&finding->command, "gdb -p %lld -batch -ex 'thread apply all bt'",
		   finding->worst->pid);
}

void
judge_cpu_quota(const struct inquiry *inquiry, struct finding *finding)
{
	const json_t *machine;
	struct toll toll;
	char *path, *word;
	bool is_v1;

	if (!find_toll(inquiry, finding, "throttled", &toll))
		return;
	machine = json_object_get(finding->worst->process, "tuning");
	finding_begin(inquiry, finding, "is", "are");
	if (strcmp(toll.culprit, "sched_rt_runtime_us") == 0) {
		cli_extend(&finding->text, " held back by the kernel's limit on real-time tasks.");
		cli_extend(&finding->advice,
			   "Run the lcores with no real-time priority, or lift the limit:");
		cli_extend(&finding->command, "sysctl kernel.sched_rt_runtime_us=-1");
		return;
	}
	cli_extend(&finding->text, " held back by a CPU quota.");
	if (get_number(machine, "quota_percent") > 0)
		cli_extend(&finding->evidence, " The process may use %g CPUs.",
			   get_number(machine, "quota_percent") / 100);
	cli_extend(&finding->advice,
		   "An lcore needs a whole CPU. Give the container a cpuset in place of a CPU "
		   "limit, or take CPUQuota= out of the service");
	if (toll.culprit[0] != '/')
		toll.culprit = get_text(machine, "quota_cgroup");
	cli_extend(&finding->advice, toll.culprit[0] == '/' ? ". To lift it now:" : ".");
	if (toll.culprit[0] != '/')
		return;
	is_v1 = get_integer(machine, "cgroup_version") == 1;
	path = cli_format("/sys/fs/cgroup%s%s/%s", is_v1 ? "/cpu" : "", toll.culprit,
			  is_v1 ? "cpu.cfs_quota_us" : "cpu.max");
	word = shell_word(path);
	cli_extend(&finding->command, "echo %s >%s", is_v1 ? "-1" : "max", word);
	free(word);
	free(path);
}

static void
advise_isolation(const struct inquiry *inquiry, struct finding *finding)
{
	char *cpus = inquiry_cpus(inquiry, finding->worst, false);
	const char *list = cpus[0] != '\0' ? cpus : "CPUS";

	if (cpus[0] == '0')
		cli_extend(
			&finding->advice,
			"Leave CPU 0 to the kernel, and boot with the lcores' CPUs in isolcpus=, "
			"nohz_full= and rcu_nocbs=.");
	else
		cli_extend(&finding->advice, "Boot with isolcpus=%s nohz_full=%s rcu_nocbs=%s.",
			   list, list, list);
	free(cpus);
}

/* Another lcore that is the culprit or, where that is not known, was last on the same CPU. */
static const struct subject *
fellow_lcore(const struct inquiry *inquiry, const struct subject *subject, const char *culprit)
{
	FOREACH_SUBJECT(other, inquiry)
		if (other != subject && other->cpu == subject->cpu &&
		    (culprit[0] == '\0' || has_text(other->entry, "thread", culprit)))
			return other;
	return NULL;
}

/* Of the tasks with that name, the one that took most. Others may be its short-lived children. */
static json_int_t
rival_pid(const struct subject *subject, const char *name)
{
	json_int_t pid = 0;
	double most = 0;

	FOREACH_ENTRY(call, subject->slow_calls) {
		double ns = 0;

		if (!has_text(call, "culprit", name) || doc_integer(call, "culprit_pid") <= 0)
			continue;
		FOREACH_ENTRY(other, subject->slow_calls)
			if (doc_integer(other, "culprit_pid") == doc_integer(call, "culprit_pid"))
				ns += doc_number(other, "duration_ns");
		pid = ns > most ? doc_integer(call, "culprit_pid") : pid;
		most = fmax(most, ns);
	}
	return pid;
}

void
judge_shared_cpu(const struct inquiry *inquiry, struct finding *finding)
{
	const struct subject *fellow;
	json_int_t pid;
	struct toll toll;
	char *others;

	if (!find_toll(inquiry, finding, "preempted", &toll))
		return;
	finding_begin(inquiry, finding, "shares its CPU with", "share their CPUs with");
	fellow = fellow_lcore(inquiry, finding->worst, toll.culprit);
	if (fellow != NULL) {
		cli_extend(&finding->text, " other lcores.");
		cli_extend(&finding->advice,
			   "Lcores %lld and %lld are both on CPU %.0f. Give each its own, with "
			   "EAL's -l or --lcores.",
			   finding->worst->id, fellow->id, fellow->cpu);
		return;
	}
	if (toll.culprit[0] == '\0')
		cli_extend(&finding->text, " other tasks.");
	else
		cli_extend(
			&finding->text, " %s%s%s.",
			has_text(finding->worst->entry, "thread", toll.culprit) ? "another " : "",
			toll.culprit,
			amount_of(toll.top, "total_ns") < toll.total_ns / 2 ? " and other tasks" :
									      "");
	others = inquiry_cpus(inquiry, finding->worst, true);
	if (strncmp(toll.culprit, "dpdk-pmu", strlen("dpdk-pmu")) == 0 && others[0] == '\0')
		cli_extend(&finding->advice, "Leave one CPU with no lcore, for dpdk-pmu's own "
					     "threads, or record with --no-causes.");
	else if (get_flag(finding->worst->tuning, "isolated"))
		cli_extend(&finding->advice,
			   "CPU %.0f is isolated, so that task was put there. Start it elsewhere.",
			   finding->worst->cpu);
	else
		advise_isolation(inquiry, finding);
	pid = rival_pid(finding->worst, toll.culprit);
	/* A slash is in the names of the kernel's threads for one CPU, which cannot be moved. */
	if (pid > 0 && pid != finding->worst->pid && others[0] != '\0' &&
	    strchr(toll.culprit, '/') == NULL) {
		cli_extend(&finding->advice, " To move that task now:");
		cli_extend(&finding->command, "taskset -a -p -c %s %lld", others, pid);
	}
	free(others);
}

static bool
has_any(const char *text, const char *const *words)
{
	while (*words != NULL && strcasestr(text, *words) == NULL)
		words++;
	return *words != NULL;
}

void
judge_interrupts(const struct inquiry *inquiry, struct finding *finding)
{
	static const char *const ticks[] = { "timer", "RCU", "SCHED", "irq_work", NULL };
	struct toll toll;
	char *others;

	if (!find_toll(inquiry, finding, "interrupts", &toll))
		return;
	finding_begin(inquiry, finding, "serves interrupts", "serve interrupts");
	end_text(finding, ", most of all ", toll.culprit);
	others = inquiry_cpus(inquiry, finding->worst, true);
	if (strcmp(toll.culprit, PMU_CULPRIT_SAMPLING) == 0) {
		cli_extend(&finding->advice, "Record without --stacks and --sample.");
	} else if (has_any(toll.culprit,
			   (const char *const[]){ "TLB", "call_function", "IPI", NULL })) {
		cli_extend(
			&finding->advice,
			"Other CPUs send these, mostly when a thread of the process unmaps memory "
			"or changes its protection. Keep munmap(), mprotect() and madvise() out "
			"of its steady state, and stop the kernel from moving its pages:");
		cli_extend(&finding->command, "sysctl -e kernel.numa_balancing=0");
	} else if (has_any(toll.culprit, ticks) && get_flag(finding->worst->tuning, "nohz_full")) {
		cli_extend(&finding->advice,
			   "CPU %.0f is nohz_full, so a second task, a timer or a perf event keeps "
			   "its timer going. /proc/timer_list has its timers.",
			   finding->worst->cpu);
	} else if (has_any(toll.culprit, ticks)) {
		advise_isolation(inquiry, finding);
	} else {
		if (get_number(finding->worst->tuning, "irqs") > 0)
			cli_extend(&finding->evidence, " IRQs that may go to CPU %.0f: %.0f.",
				   finding->worst->cpu, get_number(finding->worst->tuning, "irqs"));
		cli_extend(&finding->advice,
			   "Send the devices' IRQs to CPUs with no lcore, and keep irqbalance from "
			   "undoing it with IRQBALANCE_BANNED_CPULIST%s",
			   others[0] != '\0' ? ":" : ".");
		if (others[0] != '\0')
			cli_extend(&finding->command,
				   "for f in /proc/irq/*/smp_affinity_list; do echo %s >$f; done",
				   others);
	}
	free(others);
}

void
judge_page_faults(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "page-faults", &toll))
		return;
	finding_begin(inquiry, finding, "takes page faults", "take page faults");
	end_text(finding, " in ", toll.culprit);
	cli_extend(&finding->advice,
		   "Get that memory before polling starts, from rte_malloc() or a mempool, or call "
		   "mlockall(MCL_CURRENT | MCL_FUTURE) at the start and keep what is allocated.");
}

void
judge_blocking_call(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "blocked", &toll))
		return;
	finding_begin(inquiry, finding, "blocks", "block");
	cli_extend(&finding->text, " in %s.",
		   toll.culprit[0] != '\0' ? toll.culprit : "a system call");
	if (doc_at(finding->worst->entry, "outside") != NULL)
		cli_extend(
			&finding->evidence,
			" From outside, a sleep for lack of work looks the same, and is no fault.");
	if (get_flag(toll.top, "slept"))
		cli_extend(
			&finding->advice,
			"It sleeps after an empty poll for longer than its Rx queue takes to "
			"fill. Sleep for less, or give rte_eth_rx_queue_setup() more descriptors.");
	else if (strncmp(toll.culprit, "futex", strlen("futex")) == 0)
		cli_extend(
			&finding->advice,
			"It waits for a lock or for another thread. Let the lcore read without a "
			"lock (rte_rcu_qsbr), or send it the changes through an rte_ring.");
	else
		cli_extend(&finding->advice,
			   "Take the call out of the polling loop: pass its work to a control "
			   "thread through an rte_ring.");
}

void
judge_system_calls(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "kernel", &toll))
		return;
	finding_begin(inquiry, finding, "spends time in system calls",
		      "spend time in system calls");
	end_text(finding, ", most of all ", toll.culprit);
	cli_extend(&finding->advice,
		   "Make them before polling starts, or on a control thread. If they are a "
		   "driver's, as with net_tap, net_af_packet and net_pcap, only another driver "
		   "avoids them.");
}

void
judge_slow_function(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "code", &toll))
		return;
	finding_begin(inquiry, finding, "stalls in", "stall in");
	cli_extend(&finding->text, " %s.",
		   toll.culprit[0] != '\0' ? toll.culprit : "the application's own code");
	cli_extend(&finding->advice,
		   "Do that work in steps of under %s between polls, or on a control thread. If it "
		   "spins for a lock, shorten what the holder does.",
		   units_time(doc_number(inquiry->summary, "stall_threshold_ns")).text);
}

void
judge_stopped(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "stopped", &toll))
		return;
	finding_begin(inquiry, finding, "was stopped", "were stopped");
	end_text(finding, " by ", toll.culprit);
	cli_extend(&finding->advice, "Keep gdb, strace, pstack, job control and the pausing of "
				     "containers away from the process while it has traffic.");
}

void
judge_host_pauses(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "host", &toll))
		return;
	finding_begin(inquiry, finding, "was paused", "were paused");
	cli_extend(&finding->text, " by the hypervisor or the firmware.");
	cli_extend(&finding->advice,
		   "In a virtual machine, pin each vCPU to an isolated CPU of the host (virsh "
		   "vcpupin). On bare metal, look for SMIs with turbostat, and choose the "
		   "firmware's low-latency profile.");
}

/* Version 1.0.0 and traces give no causes, and list only the slowest calls. */
static bool
find_causeless(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll worst = { 0 };
	double worst_off_cpu = 0;

	FOREACH_SUBJECT(subject, inquiry) {
		struct toll toll = { 0 };
		double off_cpu = 0;

		FOREACH_ENTRY(call, subject->slow_calls) {
			double ns = doc_number(call, "duration_ns");

			/* A call that is usually as long is only long, and these may be nested. */
			if (json_is_object(doc_at(subject->entry, "stall_ns")) ||
			    ns < LONG_STALL_NS || ns < 2 * doc_number(call, "usual_ns") ||
			    doc_flag(call, "ongoing"))
				continue;
			toll.count++;
			toll.longest_ns = fmax(toll.longest_ns, ns);
			off_cpu += doc_flag(call, "preempted");
		}
		if (toll.count > 0 &&
		    finding_mark(finding, subject, toll.longest_ns / subject->elapsed_ns)) {
			worst = toll;
			worst_off_cpu = off_cpu;
		}
	}
	if (finding->worst == NULL)
		return false;
	cli_extend(&finding->cost, "At least %s of lcore %lld's time.",
		   units_share(finding->share).text, finding->worst->id);
	cli_extend(&finding->evidence, "Slow calls and gaps of up to %s: %.0f.",
		   units_time(worst.longest_ns).text, worst.count);
	if (worst_off_cpu > 0)
		cli_extend(&finding->evidence,
			   " In %.0f it lost its CPU, to another task or by sleeping.",
			   worst_off_cpu);
	return true;
}

void
judge_unexplained_stalls(const struct inquiry *inquiry, struct finding *finding)
{
	struct toll toll;

	if (!find_toll(inquiry, finding, "unknown", &toll) && !find_causeless(inquiry, finding))
		return;
	finding_begin(inquiry, finding, "has", "have");
	cli_extend(&finding->text, " stalls whose cause is not known.");
	cli_extend(&finding->advice, "Record it with closer looks%s:",
		   inquiry_warning(inquiry, "privilege") != NULL ? ", and as root" : "");
	cli_extend(&finding->command, "dpdk-pmu record --look 100us -- APPLICATION");
}
