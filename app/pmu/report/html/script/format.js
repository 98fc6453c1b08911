// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Numbers and times for people, as the text report has them. What is not known is "-".

/** @typedef {{factor: number, format: (value: number) => string}} Unit */

/**
 * Three significant digits, or all of a whole part.
 * @param {number} value
 */
function digits(value) {
	const size = Math.abs(value);

	if (value === 0 || size >= 99.95)
		return value.toFixed(0);
	return size >= 0.001 ? value.toPrecision(3) : value.toExponential(1);
}

/**
 * 0.0123, 12.3, 12,345, 1.23M
 * @param {number} value
 */
function count(value) {
	let prefix = 0;

	if (!known(value) || Math.abs(value) < 99999.5)
		return Math.abs(value) >= 1000 ? exact(Math.round(value)) : exact(value);
	for (value /= 1000; Math.abs(value) >= 999.5 && prefix < 5; prefix++)
		value /= 1000;
	return digits(value) + "kMGTPE"[prefix];
}

/**
 * A whole number in full.
 * @param {number} value
 */
function exact(value) {
	if (!known(value))
		return "-";
	return Number.isInteger(value) ? `${value}`.replace(/\B(?=(\d{3})+$)/g, ",") : digits(value);
}

/** @param {number} value */
function rate(value) {
	return known(value) ? `${count(value)}/s` : "-";
}

/** @type {[number, string][]} */
const TIME_UNITS = [[1, "ns"], [1e3, "\u00b5s"], [1e6, "ms"], [1e9, "s"], [6e10, "min"],
	[3.6e12, "h"], [8.64e13, "days"]];

/** @param {number} ns */
function duration(ns) {
	if (!known(ns))
		return "-";
	if (ns !== 0 && Math.abs(ns) < 0.1)
		return "<0.1 ns";
	// 90 s says more than 1.50 min.
	const [size, name] = TIME_UNITS.filter(([unit], i) =>
		i === 0 || Math.abs(ns) >= unit * (i > 3 ? 3 : 0.9995)).pop();

	return `${digits(ns / size)} ${name}`;
}

/** @param {number} fraction */
function share(fraction) {
	if (!known(fraction))
		return "-";
	return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/**
 * "1 stall", "1,200 stalls"
 * @param {number} number @param {string} noun
 */
function some(number, noun) {
	return `${exact(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * A round number, without the zeros after its point.
 * @param {string} text
 */
function tickText(text) {
	return text.replace(/(\.\d*?)0+(?!\d)/, "$1").replace(/\.(?!\d)/, "");
}

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less.
 * @param {number} value
 */
function roundUp(value) {
	const power = 10 ** Math.floor(Math.log10(value));

	return power * [1, 2, 5, 10].find(step => step * power >= value * (1 - 1e-9));
}

/**
 * The zone in which the report was made: [since, seconds east, name].
 * @param {number} time
 */
function zoneAt(time) {
	const second = data.clock.second + (data.clock.ns + time) / 1e9;

	return list("zones", data.clock).filter((zone, i) => i === 0 || zone[0] <= second).pop();
}

/**
 * "2026-03-01 14:05:30.123456", to so many decimals.
 * @param {number} time
 */
function dateAndTime(time, decimals = 6) {
	const ns = data.clock.ns + time, seconds = Math.floor(ns / 1e9);
	const date = new Date((data.clock.second + seconds + zoneAt(time)[1]) * 1000).toISOString();
	const fraction = `${Math.floor((ns - seconds * 1e9) / 1000)}`.padStart(6, "0");

	return `${date.slice(0, 10)} ${date.slice(11, 19)}` +
		(decimals > 0 ? `.${fraction.slice(0, decimals)}` : "");
}

const needsDates = dateAndTime(0).slice(0, 10) !== dateAndTime(runLength).slice(0, 10);

/**
 * The time of day, with its date if the run has several.
 * @param {number} time
 */
function clock(time, decimals = 6) {
	return dateAndTime(time, decimals).slice(needsDates ? 0 : 11);
}

/** @param {{from: number, to: number}} span */
function spanText({ from, to }) {
	const decimals = to - from >= 1e11 ? 0 : to - from >= 1e8 ? 3 : 6;
	const first = clock(from, decimals), last = clock(to, decimals);

	return `${first} \u2013 ${needsDates && last.startsWith(first.slice(0, 11)) ? last.slice(11) : last}`;
}

/**
 * What the raw values of a figure or counter stand for.
 * @param {Entry} figure @returns {Unit}
 */
function unitOf(figure) {
	return { factor: figure.scale, format: figure.unit === "ns" ? duration : count };
}

/** @param {Entry} region @param {string} event @returns {Unit} */
function eventUnit(region, event) {
	return event === "tsc" ? { factor: 1e9 / region.tsc_hz, format: duration } :
		unitOf(region.events[event] || {});
}

/** @param {number} raw @param {Unit} unit */
function scaled(raw, unit) {
	return known(raw) ? raw * unit.factor : NaN;
}

/** @param {string} event @param {Entry} figure */
function eventName(event, figure) {
	if (event === "tsc")
		return "time";
	return figure.unit && figure.unit !== "ns" ? `${event} (${figure.unit})` : event;
}
