// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The sections that are little more than a table.

/** The keys of an lcore's time_shares, each with its heading and its meaning. */
const TIME_PARTS = [
	["idle", "Idle", "Making empty polls"],
	["asleep", "Asleep", "Sleeping after an empty poll"],
	["off_cpu", "Off CPU", "Preempted or blocked at any other time"],
	["unexplained", "Unexplained", "On its CPU, but hung, in a long stall, or waiting for a full Tx queue"],
];

/** @param {Entry} lcore */
function timeBar(lcore) {
	const shares = lcore.time_shares || { work: lcore.busy_share };

	return stackedBar([["work", "Busy"], ...TIME_PARTS, ["own", "Measuring"]].map(([key, label]) =>
		({ colour: key, label, share: shares[key] })));
}

/** @param {Entry} lcore */
function stateText(lcore) {
	return lcore.hang_ns > 0 ? `hung for ${duration(lcore.hang_ns)}` :
		lcore.only_drained ? "only drained" : lcore.state || (lcore.measured ? "" : "not measured");
}

function drawLcores() {
	return [table("lcore-list", lcores.filter(lcore => !lcore.entry.outside).map(lcoreInRange), [LCORE_COLUMN,
		column("Busy", "busy_share", share, { colour: "work", tip: "Receiving, processing or sending packets" }),
		column("Packets/s", "packets_per_second", (value, lcore) =>
			el("span", { title: lcore.packets_of }, count(value))),
		column("Headroom", "headroom", share, { whole: true,
			tip: "The share of its time on empty polls, or asleep after one" }),
		column("Its time", lcore => (lcore.time_shares || { work: lcore.busy_share }).work, (value, lcore) =>
			timeBar(lcore)),
		...TIME_PARTS.map(([key, title, tip]) => column(title, lcore => (lcore.time_shares || {})[key], share,
			{ colour: key, tip })),
		column("Measuring", "overhead_share", share, { colour: "own", tip: "In dpdk-pmu's own code" }),
		column("CPU", "cpu", String), textColumn("Thread", "thread"),
		textColumn("At the end", stateText, (text, lcore) => lcore.hang_ns > 0 ? el("mark", {}, text) : text),
	]), lcores.some(lcore => lcore.entry.time_shares) ?
		note(TIME_PARTS.map(([, title, meaning]) => `${title}: ${meaning[0].toLowerCase()}${meaning.slice(1)}. `)) :
		note(lcores.some(lcore => lcore.entry.measuring_cost_ns > 0) &&
			"Measuring is the busy calls times what a begin and an end cost. ",
		lcores.some(lcore => !lcore.entry.measured) &&
			"An lcore with no region is not measured, which is not the same as idle.")];
}

/**
 * Only the kinds that some row has.
 * @param {Entry[]} rows
 */
function dropColumns(rows) {
	return [...DROP_KINDS].filter(([kind]) => rows.some(row => row[kind] > 0))
		.map(([kind, tip]) => column(kind, kind, exact, { tip }));
}

/** @param {Entry} interval */
function slowestOf(interval) {
	return list("slow_calls", interval).map(stallOfCall);
}

function dropIntervals() {
	const rows = list("drops").filter(row => overlaps({ from: row.start_ns, to: row.end_ns }, range()));

	return [subheading("The worst intervals", covered()), table("drop-intervals", rows, [
		column("Dropped", row => sumOf([...DROP_KINDS.keys()], kind => row[kind]), exact),
		column("When", "start_ns", (from, row) => link({ ...rangeKeys(from, row.end_ns), at: "timeline" },
			spanText({ from, to: row.end_ns }))),
		textColumn("Port", portName, String), ...dropColumns(rows),
		textColumn("Its slowest calls", row => slowestOf(row).map(causeText).join(" "), (text, row) =>
			slowestOf(row).map(stall => el("div", {}, stallLink(stall), ` on lcore ${stall.place}, `,
				causeLabel(stall.cause, causeText(stall))))),
	], "-Dropped"), data.drop_intervals > list("drops").length && note(
		`The run has ${exact(data.drop_intervals)} intervals with drops, of which the page lists the worst ` +
		`${list("drops").length}. The timeline and the ports' counts have them all.`)];
}

function drawDrops() {
	const ports = portsInRange(), any = list("drops").length > 0;
	const xstats = (/** @type {Entry} */ port) => Object.entries(port.xstats || {})
		.filter(([, number]) => number > 0).map(([name, number]) => `${exact(number)} ${name}`).join(", ");

	return [
		!any ? el("p", {}, data.no_drops) : [table("ports", ports, [
			textColumn("Port", port => `${portName(port)} ${port.name || ""}`,
				(text, port) => [portName(port), el("small", {}, named(port.name))]),
			column("Dropped", "dropped", number => el("b", {}, exact(number))), ...dropColumns(list("ports")),
			{ ...textColumn("The driver's counts", xstats), whole: true }], "-Dropped"),
		note([...DROP_KINDS].filter(([kind]) => list("ports").some(port => port[kind] > 0))
			.map(([kind, meaning]) => [el("code", {}, kind), ` ${meaning} `])), dropIntervals()],
		(any || isNarrowed()) && subheading("What was looked at"),
		list("drop_notes").map(text => note(named(`${text}`))),
		list("mempools").length > 0 && fold("Mempools", () => table("mempools", list("mempools"), [
			textColumn("Mempool", "name"), fillColumn("Fewest free", "least_free"),
			column("Intervals in which it ran out", "exhausted_intervals", exact)])),
	];
}

/**
 * A number of an entry's `size`.
 * @param {string} title @param {string} key
 */
function fillColumn(title, key) {
	return column(title, key, (number, row) => row.size > 0 ?
		meter(number / row.size, `${count(number)} of ${count(row.size)}`) : count(number));
}

function drawQueues() {
	return [table("queue-list", list("queues"), [
		textColumn("Queue", "name"), LCORE_COLUMN, column("Packets", "packets", exact),
		fillColumn("Fullest", "depth"),
		column("Refused", "refused", exact, { tip: "Offers of a packet that were not taken, retries included" }),
		column("In flight", "in_flight"), column("Calls", "calls"),
		column("Longest gap", "max_gap_ns", duration,
			{ tip: "Between calls. One that is shorter than a stall may have been longer." }),
		textColumn("Device", "device")])];
}

function drawCounters() {
	const rows = list("counter_totals").filter(counter => counter.lcores > 1).concat(list("counters"));
	const of = (/** @type {string} */ title, /** @type {string} */ key) =>
		column(title, row => scaled(row[key], unitOf(row)), (value, row) => unitOf(row).format(value));

	return [note("From the trace hook. A step is the change between two records."),
		table("counter-list", rows, [textColumn("Event", row => eventName(row.event, row)), LCORE_COLUMN,
			of("Per second", "per_second"), of("Change", "delta"), column("Records", "samples"),
			of("Step p50", "p50"), of("Step p99", "p99"), of("Step p99.9", "p999"), of("Step max", "max")]),
		el("div.charts", {}, list("counter_totals").map(counter => histogram(
			[named(eventName(counter.event, counter)), " per step"], counter.histogram, unitOf(counter), counter,
			"step")))];
}

function drawSources() {
	const plain = (/** @type {number} */ number) => Number.isInteger(number) ? exact(number) : `${number}`;

	return [note("What the application's own sources gave for each interval."), table("source-list", list("sources"), [
		textColumn("Source", row => row.source + (severalProcesses ? ` (pid ${row.pid})` : "")),
		textColumn("Key", "key"),
		...["Last", "Min", "Mean", "Max", "Sum", "Intervals"].map(title => column(title, title.toLowerCase(), plain)),
		textColumn("Last text", row => typeof row.last === "string" ? row.last : "")])];
}
