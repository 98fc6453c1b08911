// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The top of the page: what to do, what is in doubt, and the figures that sum up the range.

/** Over this share of an lcore, measuring has changed what it measures. */
const COSTLY_MEASURING = 0.05;
const FIRST_WARNINGS = 4;

/** @param {Entry} finding */
function findingCard({ severity, text, cost, evidence, advice, command }) {
	return el("li", { "data-severity": severity },
		el("h3", {}, el("span.severity", {}, severity), named(text)),
		facts([["Cost", named(cost)], ["Evidence", named(evidence)],
			["What to do", [named(advice), command && el("p.command", {}, el("code", {}, command))]]]));
}

function drawFindings() {
	if (list("findings").length === 0)
		return el("p.healthy", {}, "Nothing to mend: this run shows none of the faults that are looked for.");
	return el("ol.findings", {}, list("findings").map(findingCard));
}

function drawWarnings() {
	const items = list("warnings").map(warning => el("li", {}, named(`${warning}`)));

	return [el("ul", {}, items.slice(0, FIRST_WARNINGS)), items.length > FIRST_WARNINGS && el("details", {},
		el("summary", {}, `${items.length - FIRST_WARNINGS} more`), el("ul", {}, items.slice(FIRST_WARNINGS)))];
}

/** @param {string} at @param {string} title @param {string} value @param {Content} detail */
function tile(at, title, value, detail, isBad = false) {
	return fill(link({ at }, el("small", {}, title), el("b", {}, value), el("small", {}, detail)),
		{ class: isBad ? "tile bad" : "tile" }, []);
}

function tiles() {
	const figures = lcores.filter(lcore => !lcore.entry.only_drained).map(lcoreInRange);
	const ports = portsInRange().filter(port => known(port.dropped));
	const elsewhere = list("queues").some(queue => !known(queue.port) && queue.refused > 0);
	const region = greatest(list("region_totals").map(regionInRange), one => one.busy_share * one.lcores);
	const busiest = greatest(figures, lcore => lcore.busy_share);
	const dearest = greatest(figures, lcore => lcore.overhead_share);
	const longest = maxOf(stallsIn(range()), lengthOf), drops = sumOf(ports, port => port.dropped);
	const stalls = sumOf(stallSums(), sum => sum.count);

	return el("div.tiles", {},
		region && tile("cost", "Cost per packet", duration(region.ns_per_item),
			[named(region.name), ` at ${rate(region.items_per_second)}`]),
		busiest && tile("lcores", "Busy, at most", share(busiest.busy_share), `lcore ${place(busiest)}`),
		(region || longest > 0) && tile("stalls", "Longest stall",
			longest >= data.stall_threshold_ns ? duration(longest) : stalls > 0 ? "-" : "none",
			`${some(stalls, "stall")} ${isNarrowed() ? "in or near it" : "in all"}`),
		ports.length > 0 && tile("drops", "Dropped", count(drops),
			`on ${some(ports.length, "port")}${elsewhere ? "; maybe more" : ""}`, drops > 0),
		dearest && tile("lcores", "Measuring took", share(dearest.overhead_share),
			`of lcore ${place(dearest)}'s time`, dearest.overhead_share > COSTLY_MEASURING));
}
