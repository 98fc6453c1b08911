/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The summary, sorted by lcore for the rules, and the words that they share. */

#include <ctype.h>

#include "base/tuning.h"
#include "findings/rule.h"
#include "model/entries.h"
#include "text.h"

#define MAX_RANGES 8

static int
by_place(const void *a, const void *b)
{
	const struct subject *x = a, *y = b;

	return COMPARE(x->pid, y->pid) ?: COMPARE(x->id, y->id);
}

static struct subject *
subject_of(const struct inquiry *inquiry, const json_t *entry)
{
	struct subject wanted = { .pid = get_integer(entry, "pid"),
				  .id = get_integer(entry, "lcore") };

	return TABLE_FIND(inquiry->subjects, &wanted, by_place);
}

const struct subject *
inquiry_subject(const struct inquiry *inquiry, const json_t *entry)
{
	return subject_of(inquiry, entry);
}

const char *
inquiry_warning(const struct inquiry *inquiry, const char *id)
{
	const json_t *warnings = doc_at(inquiry->summary, "warnings"), *known;
	size_t i;

	json_array_foreach(doc_at(inquiry->summary, "warning_ids"), i, known)
		if (strcmp(json_string_value(known), id) == 0)
			return json_string_value(json_array_get(warnings, i));
	return NULL;
}

double
subject_share(const struct subject *subject, const char *part)
{
	return amount_of(doc_at(subject->entry, "time_shares"), part);
}

bool
queue_is_at_edge(const json_t *queue)
{
	return has_text(queue, "source", "ethdev") || has_text(queue, "source", "vhost");
}

bool
queue_is_of(const json_t *queue, const json_t *port)
{
	return get_number(queue, "port") == get_number(port, "port") &&
	       get_integer(queue, "pid") == get_integer(port, "pid") &&
	       get_integer(queue, "generation") == get_integer(port, "generation");
}

static bool
lists_cpu(const json_t *list, double cpu)
{
	cpu_set_t cpus;

	pmu_cpus_from_list(json_string_value(list) ?: "", &cpus);
	return CPU_ISSET((size_t)cpu, &cpus);
}

/* The machine's has a list of CPUs for each value. This is the one whose list has the CPU. */
static json_t *
value_for(const json_t *machine, const char *key, double cpu)
{
	const char *value;
	json_t *list;

	json_object_foreach(json_object_get(machine, key), value, list)
		if (lists_cpu(list, cpu))
			return isdigit((unsigned char)value[0]) ?
				       json_integer(strtol(value, NULL, 10)) :
				       cli_json_string(value);
	return json_null();
}

static json_t *
tuning_of(const json_t *process, double cpu)
{
	static const char *const flags[] = { "isolated", "nohz_full" };
	static const char *const values[] = { "node", "core", "governor", "clock_percent", "irqs" };
	const json_t *machine = json_object_get(process, "tuning");
	json_t *tuning;

	if (!json_is_object(machine) || !(cpu >= 0 && cpu < CPU_SETSIZE))
		return json_null();
	tuning = cli_need(json_object());
	for (size_t i = 0; i < RTE_DIM(flags); i++)
		json_object_set_new(
			tuning, flags[i],
			json_boolean(lists_cpu(json_object_get(machine, flags[i]), cpu)));
	for (size_t i = 0; i < RTE_DIM(values); i++)
		json_object_set_new(tuning, values[i], value_for(machine, values[i], cpu));
	return tuning;
}

static void
add_subject(struct inquiry *inquiry, json_t *entry, const json_t *process)
{
	struct subject wanted = { .index = inquiry->subjects.count,
				  .pid = get_integer(entry, "pid"),
				  .id = doc_integer(entry, "lcore"),
				  .entry = entry,
				  .process = process,
				  .cpu = doc_number(entry, "cpu"),
				  .elapsed_ns = doc_number(entry, "elapsed_ns") };

	json_object_set_new(entry, "headroom", json_null());
	json_object_set_new(entry, "tuning", tuning_of(wanted.process, wanted.cpu));
	if (!doc_flag(entry, "measured") || doc_flag(entry, "only_drained") ||
	    !(wanted.elapsed_ns > 0) || subject_of(inquiry, entry) != NULL)
		return;
	wanted.tuning = doc_at(entry, "tuning");
	wanted.regions = cli_need(json_array());
	wanted.queues = cli_need(json_array());
	wanted.noise = cli_need(json_array());
	wanted.slow_calls = cli_need(json_array());
	wanted.functions = cli_need(json_array());
	(void)TABLE_GET(inquiry->subjects, &wanted, by_place);
}

/* The lcores are listed in the order of their processes. */
static void
add_subjects(struct inquiry *inquiry)
{
	const json_t *processes = doc_at(inquiry->summary, "processes");
	size_t at = 0, i;
	json_t *entry;

	json_array_foreach(doc_at(inquiry->summary, "lcores"), i, entry) {
		while (at < json_array_size(processes) &&
		       get_integer(json_array_get(processes, at), "pid") !=
			       get_integer(entry, "pid"))
			at++;
		add_subject(inquiry, entry, json_array_get(processes, at));
	}
}

static void
deal_out(struct inquiry *inquiry, const char *key, size_t member)
{
	json_t *entry;
	size_t i;

	json_array_foreach(doc_at(inquiry->summary, key), i, entry) {
		struct subject *subject = subject_of(inquiry, entry);

		if (subject != NULL)
			json_array_append(*(json_t **)RTE_PTR_ADD(subject, member), entry);
	}
}

#define DEAL_OUT(inquiry, list) deal_out(inquiry, #list, offsetof(struct subject, list))

/* What an lcore takes back from a device that it feeds has been counted, if it has another input.
 */
static bool
is_fed_by_itself(const struct subject *subject, const json_t *region)
{
	FOREACH_ENTRY(queue, subject->queues)
		if (has_text(queue, "direction", "tx") && !queue_is_at_edge(queue) &&
		    has_text(queue, "region", doc_text(region, "name")))
			return true;
	return false;
}

static double
packets_of(const struct subject *subject)
{
	double received = 0, taken_back = 0, own = 0;

	FOREACH_ENTRY(region, subject->regions) {
		if (doc_text(region, "device")[0] == '\0')
			own = fmax(own, doc_number(region, "items"));
		else if (is_fed_by_itself(subject, region))
			taken_back += doc_number(region, "items");
		else
			received += doc_number(region, "items");
	}
	return received ?: taken_back ?: own;
}

/*
 * Where nothing follows an lcore, the time outside its regions may be other work. It is taken to be
 * spare only if the lcore is seen to find nothing to do, or if it gives its own busy share.
 */
static void
weigh_subject(struct subject *subject)
{
	const json_t *shares = doc_at(subject->entry, "time_shares");
	double work = doc_number(subject->entry, "busy_share"), spare = 1 - work;
	bool knows_spare = json_is_object(shares) || json_array_size(subject->regions) == 0;

	FOREACH_ENTRY(region, subject->regions)
		knows_spare |= doc_number(region, "idle_calls") > 0;
	subject->packets = packets_of(subject);
	if (json_is_object(shares)) {
		work = doc_number(shares, "work");
		spare = doc_number(shares, "idle") + doc_number(shares, "asleep");
	}
	spare = spare < 0 ? 0 : spare;
	subject->load = work / (work + spare);
	if (doc_number(subject->entry, "hang_ns") > 0)
		spare = 0;
	json_object_set_new((json_t *)(uintptr_t)subject->entry, "headroom",
			    summary_real(knows_spare ? spare : NAN));
}

void
inquiry_open(struct inquiry *inquiry, json_t *summary)
{
	double missed = 0, listed = 0;

	*inquiry = (struct inquiry){ summary };
	add_subjects(inquiry);
	DEAL_OUT(inquiry, regions);
	DEAL_OUT(inquiry, queues);
	DEAL_OUT(inquiry, noise);
	DEAL_OUT(inquiry, slow_calls);
	DEAL_OUT(inquiry, functions);
	for (size_t i = 0; i < inquiry->subjects.count; i++)
		weigh_subject(inquiry->subjects.at[i]);
	FOREACH_ENTRY(queue, doc_at(summary, "queues"))
		if (has_text(queue, "direction", "rx") && queue_is_at_edge(queue))
			inquiry->offered += doc_number(queue, "packets");
	FOREACH_ENTRY(port, doc_at(summary, "ports")) {
		missed += amount_of(port, "imissed");
		inquiry->offered += amount_of(port, "imissed") + amount_of(port, "ipackets");
	}
	FOREACH_ENTRY(drops, doc_at(summary, "drops"))
		listed += amount_of(drops, "imissed");
	inquiry->missed_scale = listed > 0 ? missed / listed : 1;
}

void
inquiry_close(struct inquiry *inquiry)
{
	FOREACH_SUBJECT(subject, inquiry) {
		json_decref(subject->regions);
		json_decref(subject->queues);
		json_decref(subject->noise);
		json_decref(subject->slow_calls);
		json_decref(subject->functions);
	}
	TABLE_CLEAR(inquiry->subjects);
}

bool
finding_mark(struct finding *finding, const struct subject *subject, double share)
{
	finding->lcores[subject->index] = true;
	finding->shares[subject->index] = fmax(finding->shares[subject->index], share);
	if (finding->worst != NULL && !(share > finding->share))
		return false;
	finding->worst = subject;
	finding->share = fmin(fmax(share, 0), 1);
	return true;
}

static const struct subject *
next_in_range(const struct inquiry *inquiry, const struct finding *finding,
	      const struct subject *subject)
{
	const struct subject *next = inquiry_next(inquiry, subject);

	return next != NULL && finding->lcores[next->index] && next->pid == subject->pid &&
			       next->id == subject->id + 1 ?
		       next :
		       NULL;
}

void
finding_begin(const struct inquiry *inquiry, struct finding *finding, const char *one,
	      const char *many)
{
	bool has_pids = json_array_size(doc_at(inquiry->summary, "processes")) > 1;
	unsigned int count = 0, named = 0, ranges = 0;

	FOREACH_SUBJECT(subject, inquiry)
		count += finding->lcores[subject->index];
	cli_extend(&finding->text, "Lcore%s", count > 1 ? "s" : "");
	FOREACH_SUBJECT(subject, inquiry) {
		json_int_t first = subject->id;

		if (!finding->lcores[subject->index] || ranges == MAX_RANGES)
			continue;
		for (named++; next_in_range(inquiry, finding, subject) != NULL; named++)
			subject = inquiry_next(inquiry, subject);
		cli_extend(&finding->text, "%s %lld", ranges++ > 0 ? "," : "", first);
		if (subject->id > first)
			cli_extend(&finding->text, "-%lld", subject->id);
		if (has_pids && subject->pid > 0)
			cli_extend(&finding->text, " of pid %lld", subject->pid);
	}
	if (count > named)
		cli_extend(&finding->text, " and %u more", count - named);
	cli_extend(&finding->text, " %s", count > 1 ? many : one);
}

char *
shell_word(const char *text)
{
	char *visible = cli_need(text_visible(text)), *word = cli_format("'");

	for (const char *at = visible; *at != '\0'; at++)
		if (*at == '\'')
			cli_extend(&word, "'\\''");
		else
			cli_extend(&word, "%c", *at);
	cli_extend(&word, "'");
	free(visible);
	return word;
}

char *
inquiry_cpus(const struct inquiry *inquiry, const struct subject *subject, bool others)
{
	cpu_set_t used, rest;
	json_t *list;
	char *text;

	CPU_ZERO(&used);
	pmu_cpus_from_list(get_text(json_object_get(subject->process, "tuning"), "online"), &rest);
	FOREACH_SUBJECT(other, inquiry) {
		if (!(other->cpu >= 0 && other->cpu < CPU_SETSIZE))
			continue;
		CPU_SET((size_t)other->cpu, &used);
		CPU_CLR((size_t)other->cpu, &rest);
	}
	list = cli_need(pmu_cpus_to_list(others ? &rest : &used));
	text = cli_format("%s", json_string_value(list));
	json_decref(list);
	return text;
}
