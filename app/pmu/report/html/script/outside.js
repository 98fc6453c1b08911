// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Processes that were seen from outside.

/**
 * A column for each event and metric that some row has.
 * @param {Entry[]} rows @param {string} key Of an event's figure. @param {string} suffix
 */
function outsideColumns(rows, key, suffix) {
	const namesIn = (/** @type {string} */ part) => [...new Set(rows.flatMap(row => Object.keys(row[part])))];

	return [
		...namesIn("events").map(name => column(`${name}${suffix}`, row => (row.events[name] || {})[key],
			(value, row) => {
				const figure = row.events[name] || {}, unit = unitOf(figure);

				return [estimateMark(figure.estimate), unit.format(scaled(value, unit))];
			})),
		...namesIn("metrics").map(name => column(metricTitle(name), row => row.metrics[name],
			(value, row) => row.shares.includes(name) ? share(value) : count(value)))];
}

function drawOutside() {
	const processes = list("outside");
	const threads = lcores.filter(lcore => lcore.entry.outside).map(({ entry }) => ({ ...entry, ...entry.outside }));
	const cost = column("Time per packet", "ns_per_item", duration, { tip: "CPU time, spinning included" });

	return [table("outside-processes", processes, [
		column("Process", "pid", String), column("Received", "received", exact), column("Sent", "sent", exact),
		column("Packets/s", "items_per_second", count), column("Lcores at work", "lcores", String), cost,
		column("Of that, busy", "busy_ns_per_item", duration, { tip: "By the application's own account" }),
		...outsideColumns(processes, "per_item", " per packet")]),
	table("outside-lcores", threads, [LCORE_COLUMN, textColumn("Thread", "thread"), column("CPU", "cpu", String),
		textColumn("At the end", "state"), column("On its CPU", "cpu_share", share),
		column("Waiting for it", "waiting_share", share), column("Busy", "busy_share", share), cost,
		...outsideColumns(threads, "total", "")]),
	note("Each cost is over all the packets of its process, and has the spinning on empty queues in it.")];
}
