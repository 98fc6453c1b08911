// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The flame graph, with callers above what they call, and the hottest functions.

/**
 * @typedef {{name: string, samples: number, depth: number, parent?: Frame, children: Map<string, Frame>,
 *   isForeign?: boolean, box?: HTMLElement}} Frame
 */

const NARROWEST_FRAME = 0.002;
const NARROWEST_NAME = 30;
const FRAME_HEIGHT = 20;

/** @param {Entry[]} stacks @returns {Frame} */
function frameTree(stacks) {
	/** @type {Frame} */
	const root = { name: "all", samples: 0, depth: 0, children: new Map() };

	for (const { frames, samples, kernel, own } of stacks) {
		let frame = root;

		root.samples += samples;
		for (let i = frames.length - 1; i >= 0; i--) {
			const name = data.frames[frames[i]];

			if (!frame.children.has(name))
				frame.children.set(name, { name, samples: 0, depth: frame.depth + 1, parent: frame,
					children: new Map() });
			frame = frame.children.get(name);
			frame.samples += samples;
			frame.isForeign = [kernel, own].some(places => places && places.includes(i));
		}
	}
	return root;
}

/**
 * From the outermost caller down to it, without the root.
 * @param {Frame} frame @returns {Frame[]}
 */
function callers(frame) {
	return frame.parent ? [...callers(frame.parent), frame] : [];
}

/**
 * The widest first.
 * @param {Frame} frame
 */
function callees(frame) {
	return [...frame.children.values()].sort((a, b) => b.samples - a.samples);
}

/**
 * A function keeps its colour wherever it is.
 * @param {string} name
 */
function hueOf(name) {
	return 18 + [...name.slice(0, 40)].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 997, 0) % 32;
}

/** @param {Frame} frame @param {Frame} root */
function frameText(frame, root) {
	const self = frame.samples - sumOf([...frame.children.values()], child => child.samples);

	return `${frame.name}: ${share(frame.samples / root.samples)} (${some(frame.samples, "sample")}), ` +
		`${share(self / root.samples)} in itself`;
}

/**
 * Only one frame is a stop for Tab. The arrows go from there.
 * @param {Frame} frame @param {KeyboardEvent} event
 */
function frameKeys(frame, event) {
	const row = frame.parent ? callees(frame.parent) : [], at = row.indexOf(frame);
	const moves = new Map([["ArrowUp", frame.parent], ["ArrowDown", callees(frame).find(child => child.box)],
		["ArrowLeft", row[at - 1]], ["ArrowRight", row[at + 1]]]);
	const next = moves.get(event.key);

	if (moves.has(event.key))
		event.preventDefault();
	if (next && next.box)
		next.box.focus();
}

/** @param {Frame} root @param {HTMLElement} status */
function flameGraph(root, status) {
	// A name has no line break, since data.c spells those out.
	const zoomed = (view.get("flame") || "").split("\n").reduce((frame, name) => frame.children.get(name) || frame,
		root);
	const graph = el("div.flame", { "role": "group", "aria-label": "Flame graph" });
	let deepest = 0;

	/** @param {Frame} frame @param {number} left @param {number} width */
	function add(frame, left, width) {
		const tell = () => { status.textContent = frameText(frame, root); };

		deepest = Math.max(deepest, frame.depth);
		frame.box = graph.appendChild(el(frame.depth < zoomed.depth ? "button.caller" :
			width * innerWidth < NARROWEST_NAME ? "button.narrow" : "button", {
			id: frame === zoomed && "zoomed", tabindex: frame === zoomed ? 0 : -1,
			style: `left:${percent(left)};width:${percent(width)};` +
				`top:${frame.depth * FRAME_HEIGHT}px;--hue:${frame.isForeign ? 205 : hueOf(frame.name)}`,
			onpointermove: tell, onfocus: tell,
			onkeydown: (/** @type {KeyboardEvent} */ event) => frameKeys(frame, event),
			onclick() {
				setView({ flame: callers(frame).map(one => one.name).join("\n") });
				document.getElementById("zoomed").focus({ preventScroll: true });
			},
		}, frame.name));
		for (const child of frame.depth < zoomed.depth ? [] : callees(frame)) {
			if (child.samples / zoomed.samples >= NARROWEST_FRAME)
				add(child, left, child.samples / zoomed.samples);
			left += child.samples / zoomed.samples;
		}
	}

	for (const frame of new Set([root, ...callers(zoomed)]))
		add(frame, 0, 1);
	graph.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
	return graph;
}

/** @param {Entry[]} stacks */
function drawFlame(stacks) {
	const status = el("p.status", { role: "status" },
		"Click a function to zoom to it, and one above it to come back. Blue is the kernel, or dpdk-pmu.");
	const root = frameTree(stacks), graph = flameGraph(root, status), found = el("span", { role: "status" });
	const places = [...new Set(list("stacks").map(place))];

	function search() {
		const wanted = (view.get("search") || "").toLowerCase();
		const matches = (/** @type {string} */ name) => wanted !== "" && name.toLowerCase().includes(wanted);
		const hits = data.frames.map(matches);

		for (const box of graph.children)
			box.classList.toggle("found", matches(box.textContent));
		found.textContent = wanted && `In ${share(sumOf(stacks, stack =>
			stack.frames.some((/** @type {number} */ frame) => hits[frame]) &&
				stack.samples) / root.samples)} of the samples`;
	}

	search();
	return [el("p.controls", {},
		places.length > 1 && el("select", { "id": "sampled", "aria-label": "Lcore",
			onchange() { setView({ sampled: this.value }); } }, ["", ...places].map(where =>
			el("option", { value: where, selected: where === view.get("sampled") }, where ? `lcore ${where}` :
				"All lcores"))),
		el("input", { "type": "search", "placeholder": "Search functions", "aria-label": "Search functions",
			"value": view.get("search") || "", oninput() {
				setView({ search: this.value }, false);
				search();
			} }), found, view.has("flame") && link({ flame: "" }, "Reset the zoom")), status, graph];
}

function drawFunctions() {
	const chosen = (/** @type {Entry} */ entry) => place(entry) === view.get("sampled");
	const isOne = list("stacks").some(chosen), each = list("functions");
	const columns = [textColumn("Function", "function"), shareColumn("Share", "share"),
		column("Per packet", "ns_per_item", duration), column("Samples", "samples", exact),
		textColumn("Source", sourceLine, oneLine), textColumn("Module", "module", oneLine)];

	return [
		list("stacks").length > 0 ? drawFlame(isOne ? list("stacks").filter(chosen) : list("stacks")) :
			note(withCode("These samples have no stacks. `dpdk-pmu record --stacks` gives a flame graph.")),
		table("function-list", isOne ? each.filter(chosen) : list("function_totals"), columns, "-Share"),
		cutNote(isOne ? "functions" : "function_totals", "rare functions"),
		new Set(each.map(place)).size > 1 && fold("On each lcore", () => [
			table("lcore-functions", each, [columns[0], LCORE_COLUMN, ...columns.slice(1)], "-Share"),
			cutNote("functions", "rare functions")]),
	];
}
