/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The stages and the links between them. */

#include <string.h>

#include "model/entries.h"
#include "model/pipeline.h"

/* A queue is often full if it refuses this share of its offers, or is so full on average. */
#define OFTEN_REFUSED 0.05
#define OFTEN_DEEP 0.5

/* The sources whose devices give out what was put in. The others' packets leave the program. */
static const struct passage {
	const char *source;
	bool by_queue; /* What goes into a queue comes out of the one with its number. */
} passages[] = { { "ring" }, { "event" }, { "crypto", true } };

static const struct passage *
passage_of(const json_t *queue)
{
	for (size_t i = 0; i < RTE_DIM(passages); i++)
		if (strcmp(doc_text(queue, "source"), passages[i].source) == 0)
			return &passages[i];
	return NULL;
}

static bool
is_output(const json_t *queue)
{
	return strcmp(doc_text(queue, "direction"), "tx") == 0;
}

static bool
often_refuses(const json_t *queue)
{
	double refused = doc_number(queue, "refused");

	return refused > OFTEN_REFUSED * (refused + doc_number(queue, "packets"));
}

static int
by_place(const void *a, const void *b)
{
	const json_t *x = ((const struct stage *)a)->summary,
		     *y = ((const struct stage *)b)->summary;

	return COMPARE(doc_integer(x, "pid"), doc_integer(y, "pid")) ?:
		       COMPARE(doc_integer(x, "lcore"), doc_integer(y, "lcore"));
}

/* That of any entry with a pid and an lcore, or NULL. */
static struct stage *
stage_of(struct pipeline *pipeline, const json_t *entry)
{
	return TABLE_FIND(pipeline->stages, &(struct stage){ .summary = entry }, by_place);
}

static void
add_stages(struct pipeline *pipeline, const json_t *summary)
{
	const struct run *run = pipeline->run;
	size_t at = 0, i;
	json_t *entry;

	for (size_t p = 0; p < run->processes.count; p++) {
		for (size_t l = 0; l < run->processes.at[p]->lcores.count; l++) {
			struct stage wanted = { run->processes.at[p]->lcores.at[l] }, *stage;

			if (!wanted.lcore->shown)
				continue;
			wanted.summary = json_array_get(doc_at(summary, "lcores"), at++);
			stage = TABLE_GET(pipeline->stages, &wanted, by_place);
			stage->queues = stage->queues ?: cli_need(json_array());
			stage->regions = stage->regions ?: cli_need(json_array());
		}
	}
	json_array_foreach(doc_at(summary, "queues"), i, entry)
		if (stage_of(pipeline, entry) != NULL && doc_number(entry, "calls") > 0)
			json_array_append(stage_of(pipeline, entry)->queues, entry);
	json_array_foreach(doc_at(summary, "regions"), i, entry)
		if (stage_of(pipeline, entry) != NULL && doc_text(entry, "device")[0] != '\0')
			json_array_append(stage_of(pipeline, entry)->regions, entry);
}

/* Secondary processes share the primary's devices. */
static json_int_t
owner_of(const struct run *run, const struct process *process)
{
	for (size_t p = 0; process->header.secondary && p < run->processes.count; p++)
		if (!run->processes.at[p]->header.secondary)
			return run->processes.at[p]->header.pid;
	return process->header.pid;
}

/* A new string, which is the same for the two ends of a passage. NULL if the queue is of none. */
static char *
passage_key(const struct run *run, const struct stage *stage, const json_t *queue)
{
	const struct passage *passage = passage_of(queue);

	if (passage == NULL)
		return NULL;
	return cli_format("%lld %s %lld %s", owner_of(run, stage->lcore->process), passage->source,
			  passage->by_queue ? doc_integer(queue, "queue") : 0,
			  doc_text(queue, "device"));
}

/* For each passage, its outputs and then its inputs, with one entry for each lcore. */
static json_t *
gather_ends(struct pipeline *pipeline)
{
	json_t *all = cli_need(json_object()), *queue;
	size_t i;

	for (size_t s = 0; s < pipeline->stages.count; s++) {
		json_array_foreach(pipeline->stages.at[s]->queues, i, queue) {
			char *key = passage_key(pipeline->run, pipeline->stages.at[s], queue);
			json_t *ends, *last;

			if (key == NULL && often_refuses(queue)) {
				pipeline->full_output = doc_text(queue, "region");
				pipeline->stages.at[s]->is_refused = true;
			}
			if (key == NULL)
				continue;
			json_object_update_missing_new(all, json_pack("{s[[][]]}", key));
			ends = json_array_get(json_object_get(all, key), !is_output(queue));
			last = json_array_get(ends, json_array_size(ends) - 1);
			if (last != NULL && stage_of(pipeline, last) == pipeline->stages.at[s])
				json_object_set_new(last, "packets",
						    summary_real(doc_number(last, "packets") +
								 doc_number(queue, "packets")));
			else
				json_array_append_new(ends, json_copy(queue));
			free(key);
		}
	}
	return all;
}

static double
rate_of(struct pipeline *pipeline, const json_t *end)
{
	return doc_number(end, "packets") * 1e9 /
	       doc_number(stage_of(pipeline, end)->summary, "elapsed_ns");
}

static json_t *
copy_of(const json_t *entry, const char *key)
{
	return json_incref(doc_at(entry, key)) ?: json_null();
}

/* An end is NULL if no lcore was seen there. So is the ring, if there is none or it is not named.
 */
static void
add_link(struct pipeline *pipeline, const json_t *from, const json_t *to, double rate,
	 const json_t *ring)
{
	const json_t *end = from ?: to;
	bool is_ring = strcmp(doc_text(end, "source"), "ring") == 0;
	json_t *link = cli_need(json_pack(
		"{so so so so so so so so so}", "from", copy_of(from, "lcore"), "from_pid",
		copy_of(from, "pid"), "to", copy_of(to, "lcore"), "to_pid", copy_of(to, "pid"),
		"via", copy_of(end, is_ring ? "region" : "device"), "items_per_second",
		summary_real(rate), "mean_depth", copy_of(ring, "mean_depth"), "high_water",
		ring != NULL ? copy_of(ring, "high_water") : copy_of(to, "depth"), "size",
		copy_of(ring ?: to, "size")));

	json_array_append_new(pipeline->links, link);
	if (from != NULL)
		stage_of(pipeline, from)->is_linked = true;
	if (to != NULL)
		stage_of(pipeline, to)->is_linked = true;
	if (doc_number(from, "refused") > 0 &&
	    (to == NULL || (is_ring && stage_of(pipeline, to)->lcore->hang != NULL)))
		stage_of(pipeline, from)->is_refused = true;
	if (from == NULL || !(often_refuses(from) || doc_number(ring, "mean_depth") >
							     OFTEN_DEEP * doc_number(ring, "size")))
		return;
	pipeline->backed_up = doc_text(link, "via");
	if (to == NULL)
		pipeline->backed_up_unseen = pipeline->backed_up;
}

/* What passes between two lcores is known only if one of them is alone at its end. */
static void
link_ends(struct pipeline *pipeline, const json_t *outputs, const json_t *inputs,
	  const json_t *ring)
{
	size_t nb_outputs = json_array_size(outputs), nb_inputs = json_array_size(inputs), i, j;
	const json_t *from, *to;

	json_array_foreach(outputs, i, from) {
		json_array_foreach(inputs, j, to)
			if (stage_of(pipeline, from) != stage_of(pipeline, to))
				add_link(pipeline, from, to,
					 nb_outputs == 1 ? rate_of(pipeline, to) :
					 nb_inputs == 1	 ? rate_of(pipeline, from) :
							   NAN,
					 ring);
		if (nb_inputs == 0)
			add_link(pipeline, from, NULL, rate_of(pipeline, from), ring);
	}
	json_array_foreach(inputs, j, to)
		if (nb_outputs == 0 && doc_number(to, "packets") > 0)
			add_link(pipeline, NULL, to, rate_of(pipeline, to), ring);
}

static void
add_links(struct pipeline *pipeline, const json_t *all_ends, const json_t *summary)
{
	json_t *rings = cli_need(json_object()), *entry;
	const struct run *run = pipeline->run;
	bool sees_calls = false;
	const char *key;
	size_t i;

	for (size_t p = 0; p < run->processes.count; p++)
		sees_calls |= run->processes.at[p]->sees_ring_calls;
	json_array_foreach(doc_at(summary, "rings"), i, entry) {
		char *ring = cli_format("%lld ring 0 %s", doc_integer(entry, "pid"),
					doc_text(entry, "name"));

		json_object_set(rings, ring, entry);
		pipeline->has_hidden_ring |= !sees_calls && doc_number(entry, "items") > 0;
		free(ring);
	}
	json_object_foreach((json_t *)(uintptr_t)all_ends, key, entry)
		link_ends(pipeline, json_array_get(entry, 0), json_array_get(entry, 1),
			  json_object_get(rings, key));
	json_decref(rings);
}

/* Whether it puts into a passage, and so may be taking back what it has counted already. */
static bool
feeds(struct pipeline *pipeline, const struct stage *stage, const json_t *all_ends,
      const json_t *input)
{
	char *key = passage_key(pipeline->run, stage, input);
	const json_t *output;
	bool found = false;
	size_t i;

	json_array_foreach(json_array_get(json_object_get(all_ends, key), 0), i, output)
		found |= stage_of(pipeline, output) == stage;
	free(key);
	return found;
}

static json_t *
stage_json(struct pipeline *pipeline, struct stage *stage, const json_t *all_ends)
{
	double busy = doc_number(stage->summary, "busy_share"), taken_back = 0, ns = 0, items;
	json_t *inputs = json_array(), *outputs = json_array(), *out = summary_place(stage->lcore);
	const json_t *entry;
	size_t i;

	json_array_foreach(stage->queues, i, entry) {
		double packets = doc_number(entry, "packets");

		json_array_append_new(is_output(entry) ? outputs : inputs,
				      copy_of(entry, "region"));
		if (is_output(entry)) {
			stage->sent += packets;
			stage->refused += fmax(doc_number(entry, "refused"), 0);
		} else if (feeds(pipeline, stage, all_ends, entry)) {
			taken_back += packets;
		} else {
			stage->received += packets;
		}
	}
	if (stage->received == 0)
		stage->received = taken_back;
	else
		stage->sent -= fmin(taken_back, stage->sent);
	json_array_foreach(stage->regions, i, entry)
		if (doc_number(entry, "items") > 0)
			ns += doc_number(entry, "ns_per_item") * doc_number(entry, "items");
	items = isnan(busy) ? fmax(stage->received, stage->sent) : stage->received;
	/* A filter may have left some of its regions out. */
	if (isnan(busy) || pipeline->run->filter.regions != NULL)
		ns = NAN;
	json_object_update_new(
		out, cli_need(json_pack(
			     "{so so so so so}", "inputs", inputs, "outputs", outputs,
			     "items_per_second",
			     summary_real(items * 1e9 / doc_number(stage->summary, "elapsed_ns")),
			     "ns_per_item", summary_real(ns / items), "busy_share",
			     summary_real(busy))));
	return out;
}

/* An lcore that only drained a queue before the others began is no stage. */
static bool
is_stage(const struct stage *stage)
{
	return stage->is_linked || stage->lcore->launched ||
	       (json_array_size(stage->queues) > 0 &&
		doc_number(stage->summary, "elapsed_ns") > 1e8);
}

void
pipeline_summarise(struct run *run, json_t *summary)
{
	struct pipeline pipeline = { run, .links = cli_need(json_array()) };
	json_t *stages = json_array(), *all_ends, *out;
	bool has_unseen = false;

	out = cli_need(json_pack("{so so sn sn}", "stages", stages, "links", pipeline.links,
				 "limit", "text"));
	add_stages(&pipeline, summary);
	all_ends = gather_ends(&pipeline);
	add_links(&pipeline, all_ends, summary);
	for (size_t i = 0; i < pipeline.stages.count; i++)
		has_unseen |= is_stage(pipeline.stages.at[i]) &&
			      isnan(doc_number(pipeline.stages.at[i]->summary, "busy_share"));
	for (size_t i = 0; i < pipeline.stages.count; i++) {
		struct stage *stage = pipeline.stages.at[i];

		if (!is_stage(stage) || (json_array_size(pipeline.links) == 0 &&
					 !(has_unseen && pipeline.has_hidden_ring)))
			continue;
		stage->entry = stage_json(&pipeline, stage, all_ends);
		json_array_append_new(stages, stage->entry);
	}
	if (json_array_size(stages) > 0)
		pipeline_find_limit(&pipeline, out);
	for (size_t i = 0; i < pipeline.stages.count; i++) {
		json_decref(pipeline.stages.at[i]->queues);
		json_decref(pipeline.stages.at[i]->regions);
	}
	TABLE_CLEAR(pipeline.stages);
	json_decref(all_ends);
	json_object_set_new(summary, "pipeline", out);
}
