// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// What the reader has chosen. It lives in the URL's fragment, so a link or a reload keeps it.

/** @typedef {{from: number, to: number}} Span */

let view = new URLSearchParams(location.hash.slice(1));

/** @type {{keys: string[], draw: () => void}[]} */
const watchers = [];

/**
 * Draw now, and again when one of these keys changes.
 * @param {string[]} keys @param {() => void} draw
 */
function watch(keys, draw) {
	watchers.push({ keys, draw });
	draw();
}

/**
 * With no keys, everything.
 * @param {string[]} [changed]
 */
function redraw(changed) {
	const focused = document.activeElement;

	for (const { keys, draw } of watchers)
		if (!changed || keys.some(key => changed.includes(key)))
			draw();
	if (focused && !focused.isConnected && document.getElementById(focused.id))
		document.getElementById(focused.id).focus({ preventScroll: true });
}

/**
 * An empty value takes its key out.
 * @param {Record<string, string>} changes
 */
function viewWith(changes) {
	const next = new URLSearchParams(view);

	for (const [key, value] of Object.entries(changes)) {
		if (value)
			next.set(key, value);
		else
			next.delete(key);
	}
	return next;
}

/**
 * A step is one that the browser's Back undoes. Any other change is drawn by the control that made it.
 * @param {Record<string, string>} changes
 */
function setView(changes, isStep = true) {
	const before = `${view}`;

	view = viewWith(changes);
	if (`${view}` === before)
		return;
	history[isStep ? "pushState" : "replaceState"](null, "", `#${view}`);
	if (isStep)
		redraw(Object.keys(changes));
}

/**
 * In seconds into the run, like --from and --to. Nonsense gives the whole run.
 * @returns {Span}
 */
function range() {
	const [from, to] = ["from", "to"].map(key => Math.round(parseFloat(view.get(key)) * 1e6) * 1e3);
	const span = { from: Math.max(from || 0, 0), to: Math.min(known(to) ? to : Infinity, runLength) };

	return span.from < span.to ? span : { from: 0, to: runLength };
}

function isNarrowed() {
	return range().from > 0 || range().to < runLength;
}

const NARROWEST_RANGE = 1e4;

/**
 * The keys for a range, which is moved to lie within the run.
 * @param {number} from @param {number} to
 */
function rangeKeys(from, to) {
	const length = Math.max(to - from, NARROWEST_RANGE);
	const start = Math.max(Math.min(from, runLength - length), 0);

	if (length >= runLength - 1000)
		return { from: "", to: "" };
	return { from: (start / 1e9).toFixed(6), to: ((start + length) / 1e9).toFixed(6) };
}

/** @param {number} from @param {number} to */
function setRange(from, to) {
	setView(rangeKeys(from, to));
}

/** @param {Span} a @param {Span} b */
function overlaps(a, b) {
	return a.from < b.to && b.from < a.to;
}
