// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Regions: what a packet costs in each, one of them in full, and their metrics.

const SPANS = glossary({
	receive: "Inside the driver's receive or dequeue call",
	process: "The application's own work between driver calls",
	transmit: "Inside the driver's transmit or enqueue call",
	crypto: "Inside the crypto driver's calls",
});
const TOPDOWN = glossary({ retiring: "Retiring", bad_speculation: "Bad speculation",
	frontend_bound: "Front-end bound", backend_bound: "Back-end bound", smt_contention: "SMT contention" });
const OVERVIEW_EVENTS = 2;
const BIGGEST_BURST = 257;

const regionRows = groupBy(list("regions"), row => row.name);

/** @param {Entry} region @param {string} event @param {string} key */
function eventFigure(region, event, key) {
	return scaled((region.events[event] || {})[key], eventUnit(region, event));
}

/** @param {Entry[]} regions @param {string} event */
function perPacketColumn(regions, event) {
	const figure = regions.map(region => region.events[event]).find(Boolean);

	return column(`${eventName(event, figure)} per packet`, region => eventFigure(region, event, "per_item"),
		(value, region) => eventUnit(region, event).format(value), { whole: true });
}

/**
 * The columns that a region has over all lcores, and on each.
 * @param {Entry[]} regions @param {number} most
 */
function trafficColumns(regions, most) {
	return [
		column("Time per packet", "ns_per_item", (ns, region) =>
			[estimateMark(region.events.tsc.estimate), el("b", {}, duration(ns))]),
		column("Packets/s", "items_per_second"),
		shareColumn("Busy", "busy_share", { tip: "The share of its lcores' time that went on it" }),
		column("Packets", "items", exact), column("Burst", "mean_burst", count, { tip: "Packets in a busy call" }),
		...keysOf(regions.map(region => region.events)).filter(event => event !== "tsc" &&
			!regions.some(region => (region.events[event] || {}).input)).slice(0, most)
			.map(event => perPacketColumn(regions, event)),
		...["p99", "max"].map(key => column(`Call ${key}`, region => eventFigure(region, "tsc", key), duration,
			{ whole: true })),
	];
}

const REGION_COLUMN = textColumn("Region", region => `${region.name} ${region.device || ""}`, (text, region) =>
	[link({ region: region.name, at: "region" }, named(region.name)), region.device &&
		el("small", {}, named(region.device))]);

const HOW_TO_GET_METRICS = "`dpdk-pmu record -e @topdown`, `@cache` or `@basic` needs hardware counters. " +
	"`dpdk-pmu check` says what this machine has.";

/**
 * With blanks, at which a heading can be folded.
 * @param {string} name
 */
function metricTitle(name) {
	return name.replace(/_/g, " ");
}

/** @param {Entry} region @param {string} metric @returns {string} */
function parentOf(region, metric) {
	return (region.parents || {})[metric] || "";
}

/**
 * The second level of top-down: a row for each share of the first that has parts.
 * @param {string} id @param {Entry[]} regions @param {Column} first What tells the regions apart.
 */
function splitsTable(id, regions, first) {
	const rows = regions.flatMap(region => [...TOPDOWN.keys()].map(whole => ({ ...region, whole,
		parts: Object.keys(region.metrics).filter(name => parentOf(region, name) === whole) })))
		.filter((/** @type {Entry} */ row) => row.whole in row.metrics && row.parts.length > 0);

	return rows.length > 0 && [subheading("Top-down, level 2"), table(id, rows, [first,
		textColumn("Level 1", row => TOPDOWN.get(row.whole), (title, row) => [swatch(row.whole), title]),
		shareColumn("Of the slots", row => row.metrics[row.whole]),
		...["First", "Second"].flatMap((which, i) => [
			textColumn(`${which} part`, row => metricTitle(row.parts[i] || ""), (title, row) =>
				el("span", { title: (row.caveats || {})[row.parts[i]] }, title)),
			shareColumn(`${which} part's slots`, row => row.metrics[row.parts[i]])])])];
}

/**
 * Any that the regions have but for those parts, and a bar for the first level of top-down.
 * @param {Entry[]} regions
 */
function metricColumns(regions) {
	const names = keysOf(regions.map(region => region.metrics)).filter(name =>
		regions.some(region => name in region.metrics && !(parentOf(region, name) in region.metrics)));
	const parts = [...TOPDOWN.keys()].filter(name => names.includes(name));

	return [
		column("Of the pipeline's slots", region => region.metrics[parts[0]], (value, region) =>
			stackedBar(parts.map(part => ({ colour: part, label: TOPDOWN.get(part), share: region.metrics[part] })))),
		...[...parts, ...names.filter(name => !TOPDOWN.has(name))].map(name =>
			column(TOPDOWN.get(name) || metricTitle(name), region => region.metrics[name],
				(value, region) => !region.shares.includes(name) ? count(value) :
					TOPDOWN.has(name) ? share(value) : meter(value),
				{ colour: TOPDOWN.has(name) ? name : undefined,
					tip: regions.map(region => (region.caveats || {})[name]).find(caveat =>
						typeof caveat === "string") })),
	];
}

function regionsWithMetrics() {
	return list("region_totals").filter(region => Object.keys(region.metrics).length > 0);
}

/** @param {Entry[]} regions */
function turnsTable(regions) {
	const rows = regions.flatMap(region => list("sets", region).map(set => ({ ...set, region: region.name })));

	return rows.length > 0 && fold("The sets took turns, and each saw a part of the packets", () =>
		table("turns", rows, [textColumn("Region", "region"), textColumn("Set", "name"),
			shareColumn("Packets seen", "coverage"),
			textColumn("Its metrics", set => set.metrics.map(metricTitle).join(", "))]));
}

function drawMetrics() {
	const regions = regionsWithMetrics();

	return [table("metric-list", regions, [
		textColumn("Region", "name", (name, region) => [REGION_COLUMN.show(name, region),
			estimateMark(Object.values(region.events).some(figure => figure.estimate))]),
		...metricColumns(regions)]), splitsTable("splits", regions, textColumn("Region", "name", REGION_COLUMN.show)),
	turnsTable(regions),
	// The kernel's own counts give these on any machine.
	keysOf(regions.map(region => region.metrics)).every(name => name.endsWith("_per_million")) &&
		note("There are more with the CPU's own events: ", withCode(HOW_TO_GET_METRICS))];
}

/** @param {Entry} region */
function spansTable(region) {
	const whole = Math.max(region.ns_per_item, sumOf(list("spans", region), span => span.ns_per_item));

	return table("spans", region.spans, [
		textColumn("Span", "name"), column("Time per packet", "ns_per_item", ns => meter(ns / whole, duration(ns))),
		...Object.keys(region.events).filter(event => event !== "tsc" && !region.events[event].input).map(event =>
			column(eventName(event, region.events[event]), span =>
				scaled(span.per_item[event], eventUnit(region, event)),
			value => eventUnit(region, event).format(value))),
		textColumn("What it is", span => region.device && SPANS.get(span.name) ||
			(region.device ? "Inside that source's calls" : "A part of the call that the application named"))]);
}

/** @param {string} id @param {Entry[]} regions */
function eventsTable(id, regions) {
	const rows = regions.flatMap(region => Object.keys(region.events).map(event =>
		({ region, event, place: place(region) })));
	const of = (/** @type {string} */ title, /** @type {string} */ key, tip = "") =>
		column(title, row => eventFigure(row.region, row.event, key),
			(value, row) => eventUnit(row.region, row.event).format(value), { tip: tip || undefined });

	return table(id, rows, [
		textColumn("Event", row => eventName(row.event, row.region.events[row.event]),
			(name, row) => [named(name), estimateMark(row.region.events[row.event].estimate)]),
		regions.length > 1 && LCORE_COLUMN, of("Per packet", "per_item"),
		rows.some(({ region, event }) => region.events[event].self_per_item !== region.events[event].per_item) &&
			of("Self", "self_per_item", "Per packet, less the regions inside"),
		of("Call p50", "p50"), of("Call p99", "p99"), of("Call p99.9", "p999"), of("Call max", "max"),
		of("Of a call, measuring", "overhead",
			"The part of each call's figure that is measuring. It has not been taken off.")]);
}

/**
 * What measuring cost beside the figures, which may be far more than it added to them.
 * @param {Entry[]} rows
 */
function measuringNote(rows) {
	const places = new Set(rows.map(place));
	const dearest = greatest(lcores.filter(lcore => places.has(lcore.place)).map(lcoreInRange), lcore =>
		lcore.overhead_share);

	return dearest && el(dearest.overhead_share > COSTLY_MEASURING ? "p.caution" : "p.note", {},
		`In all, measuring took ${share(dearest.overhead_share)} of lcore ${place(dearest)}'s time${
			isNarrowed() ? " in the range" : ""}.`, dearest.overhead_share > COSTLY_MEASURING &&
			withCode(" The application would be faster without it. " +
				"Fewer events, `--sparse 1024` or no `--exact` cost less."));
}

/** @param {Entry} region */
function regionHistograms(region) {
	const bursts = list("bursts", region).map(burst => [burst[0], burst[0], burst[1]]);
	const hasBiggest = bursts.some(bin => bin[0] === BIGGEST_BURST);
	const events = Object.entries(region.events).filter(([, figure]) => !figure.input);

	return el("div.charts", {}, events.map(([event, figure]) =>
		histogram([named(eventName(event, figure)), " per call", estimateMark(figure.estimate)],
			figure.histogram, eventUnit(region, event), figure)),
	histogram(`packets per call${hasBiggest ? ` (${BIGGEST_BURST} means that or more)` : ""}`,
		bursts, { factor: 1, format: count }));
}

/** @param {Entry} region */
function regionCard(region) {
	const rows = regionRows.get(region.name), spans = list("spans", region);
	const wholeRun = (/** @type {Column} */ one) => ({ ...one, whole: true });

	return el("div.card", { id: "region" },
		subheading([named(region.name), region.device && el("small", {}, named(region.device))]),
		spans.length > 0 && spansTable(region), eventsTable("events", [region]), measuringNote(rows),
		regionHistograms(region), subheading("On each lcore", covered()),
		table("region-lcores", rows.map(regionInRange), [LCORE_COLUMN, ...trafficColumns(rows, 0),
			column("Busy calls", "calls"), ...[column("Empty calls", "idle_calls"),
				column("Preempted calls", "preempted_calls"),
				...(rows.length < 2 ? [] : [...spans.map(({ name }) => column(name, row =>
					(list("spans", row).find(span => span.name === name) || {}).ns_per_item, duration)),
				...metricColumns(rows)])].map(wholeRun)]),
		rows.length > 1 && splitsTable("lcore-splits", rows, LCORE_COLUMN),
		rows.length > 1 && fold("Each lcore's events, over the whole run", () => eventsTable("lcore-events", rows)));
}

function drawCost() {
	const regions = list("region_totals");
	const chosen = regions.find(region => region.name === view.get("region")) ||
		greatest(regions, region => region.busy_share * region.lcores) || regions[0];

	return [note("A region is a queue's bursts, or code that the application marks. Figures cover busy calls.",
		regions.length > 1 && " Choose one to see it in full."),
	table("regions", regions.map(regionInRange), [REGION_COLUMN, ...trafficColumns(regions, OVERVIEW_EVENTS),
		textColumn("On", region => lcoresText(regionRows.get(region.name).map(place)), String)], "-Busy"),
	cutNote("region_totals", "less busy queues"), regionCard(chosen)];
}
