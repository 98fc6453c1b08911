// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The pipeline: its stages in the order in which packets pass them, and what is between them.

const MOST_BOXES = 6;

/**
 * Empty for an end that no lcore was seen at.
 * @param {Entry} edge @param {string} end "from" or "to"
 */
function endOf(edge, end) {
	return known(edge[end]) ? place({ lcore: edge[end], pid: edge[`${end}_pid`] }) : "";
}

/**
 * How many links are before each stage, by the shortest way.
 * @param {Entry[]} stages @param {Entry[]} edges
 */
function stageDepths(stages, edges) {
	const fed = new Set(edges.filter(edge => endOf(edge, "from")).map(edge => endOf(edge, "to")));
	const next = groupBy(edges, edge => endOf(edge, "from"));
	/** @type {Map<string, number>} */
	const depths = new Map(stages.map(place).filter(where => !fed.has(where)).map(where => [where, 0]));
	const spread = () => depths.forEach((depth, where) => {
		for (const edge of next.get(where) || [])
			if (endOf(edge, "to") && !depths.has(endOf(edge, "to")))
				depths.set(endOf(edge, "to"), depth + 1);
	});

	spread();
	// A loop has no stage that nothing feeds, so it starts at one that also reads something else.
	const passages = new Set(edges.map(edge => edge.via));
	const isEntry = (/** @type {Entry} */ stage) => list("inputs", stage).some(input => !passages.has(input));

	for (const stage of [...stages.filter(isEntry), ...stages]) {
		if (!depths.has(place(stage))) {
			depths.set(place(stage), 0);
			spread();
		}
	}
	return depths;
}

/** @param {Entry[]} names */
function namesText(names) {
	return [...new Set(names.filter(Boolean))].join(", ");
}

/** @param {Entry} stage */
function stageBox(stage) {
	const ends = (/** @type {string} */ word, /** @type {string} */ key) => namesText(list(key, stage)) &&
		el("small", {}, oneLine(`${word} ${namesText(stage[key])}`));

	return el(stage.limits_rate ? "div.stage.limit" : "div.stage", {},
		el("b", {}, `lcore ${place(stage)}`), stage.limits_rate && el("em", {}, "limits the rate"),
		el("span", {}, rate(stage.items_per_second), known(stage.ns_per_item) &&
			`, ${duration(stage.ns_per_item)} each`),
		meter(stage.busy_share, known(stage.busy_share) ? `${share(stage.busy_share)} busy` : "busy share not known"),
		ends("from", "inputs"), ends("to", "outputs"));
}

/**
 * One ring or device, with all its links.
 * @param {Entry[]} edges
 */
function viaBox(edges) {
	const ends = (/** @type {string} */ end) => {
		const places = [...new Set(edges.map(edge => endOf(edge, end)).filter(Boolean))];

		return places.length > 0 ? lcoresText(places) : "not seen";
	};
	const fullest = greatest(edges, edge => edge.high_water);

	return el("div.via", {}, oneLine(edges[0].via || ""), el("div.arrow"),
		el("small", {}, `${ends("from")} to ${ends("to")}`),
		edges.every(edge => known(edge.items_per_second)) && rate(sumOf(edges, edge => edge.items_per_second)),
		fullest && fullest.size > 0 && meter(fullest.high_water / fullest.size,
			`up to ${count(fullest.high_water)} of ${count(fullest.size)}`));
}

/** @param {Entry[]} stages @param {Entry[]} edges */
function flowChart(stages, edges) {
	const depths = stageDepths(stages, edges);
	const depthOf = (/** @type {Entry} */ edge) => endOf(edge, "from") ? depths.get(endOf(edge, "from")) || 0 : -1;
	const limitsFirst = [...stages].sort((a, b) => b.limits_rate - a.limits_rate);
	const boxes = [...limitsFirst.map(stage => ({ at: 2 * depths.get(place(stage)), box: stageBox(stage) })),
		...[...groupBy(edges, edge => edge.via).values()].map(own =>
			({ at: 2 * Math.min(...own.map(depthOf)) + 1, box: viaBox(own) }))];

	return el("div.flow", {}, [...groupBy(boxes.sort((a, b) => a.at - b.at), one => one.at).values()].map(
		own => el("div", {}, own.slice(0, MOST_BOXES).map(one => one.box),
			own.length > MOST_BOXES && note(`and ${own.length - MOST_BOXES} more, in the tables below`))));
}

function drawPipeline() {
	const pipeline = data.pipeline || {}, stages = list("stages", pipeline), edges = list("links", pipeline);
	const ends = new Set(edges.flatMap(edge => [endOf(edge, "from"), endOf(edge, "to")]));
	const linked = stages.filter(stage => ends.has(place(stage)));
	const depthColumns = [column("Packets/s", "items_per_second"), column("Mean depth", "mean_depth"),
		fillColumn("Fullest", "high_water")];
	const endColumn = (/** @type {string} */ title) => textColumn(title, edge =>
		endOf(edge, title.toLowerCase()) ? `lcore ${endOf(edge, title.toLowerCase())}` : "not seen", String);

	return [pipeline.text && el("p", {}, named(pipeline.text)), edges.length > 0 && flowChart(linked, edges),
		(linked.length < stages.length || stages.length > MOST_BOXES) && table("stages", stages, [LCORE_COLUMN,
			column("Time per packet", "ns_per_item", duration), column("Packets/s", "items_per_second"),
			shareColumn("Busy", "busy_share"), textColumn("From", stage => namesText(stage.inputs)),
			textColumn("To", stage => namesText(stage.outputs)),
			textColumn("Limit", stage => stage.limits_rate ? "limits the rate" : "", String)], "-Busy"),
		edges.length > 0 && fold("Each link", () =>
			table("links", edges, [textColumn("Through", "via"), endColumn("From"), endColumn("To"), ...depthColumns])),
		list("rings").length > 0 && table("rings", list("rings"), [textColumn("Ring", "name"), ...depthColumns])];
}
