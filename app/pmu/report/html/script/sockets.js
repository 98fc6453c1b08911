// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// What whole sockets counted.

function drawSockets() {
	const rows = list("sockets"), severalHosts = new Set(rows.map(row => row.host)).size > 1;
	const label = (/** @type {Entry} */ row) => row.set ? metricTitle(row.name) : eventName(row.name, row);

	return [note("These count every program and device of a socket, over this run's packets."),
		table("socket-list", rows, [textColumn("Figure", label),
			textColumn("Socket", row => (known(row.socket) ? `${row.socket}` : "all") +
				(severalHosts ? ` of ${row.host}` : "")),
			column("Per second", "per_second"), column("Per packet", "per_item"), column("In all", "total"),
			column("Share", "share", share),
			column("Estimate, from this much of the time", row => row.estimate ? row.coverage : NaN, share)])];
}
