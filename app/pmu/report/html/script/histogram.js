// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Histograms. Heights are logarithmic, since the rare slow call is what a reader looks for.

const CHART = { columns: 64, columnWidth: 4, left: 42, right: 298, top: 16, bottom: 96, tickRoom: 46 };

/**
 * Raw values are whole, and each takes up the axis from itself to the next.
 * @param {number[][]} bins
 */
function histogramAxis(bins) {
	const first = bins[0][0], end = bins[bins.length - 1][1] + 1;
	// A lone value must not fill the chart, and three digits must tell the ticks apart.
	const margin = Math.ceil(Math.max(0, Math.max(8, end / 4) - (end - first)) / 2);
	const low = Math.max(0, first - margin), high = end + margin;
	const logarithmic = end > 300 && end > 20 * (first + 1);
	const columnOf = (/** @type {number} */ value) => CHART.columns * (logarithmic ?
		Math.log((value + 1) / (low + 1)) / Math.log((high + 1) / (low + 1)) : (value - low) / (high - low));

	return { low, high, logarithmic, columnOf,
		x: (/** @type {number} */ value) => Math.round(CHART.left + CHART.columnWidth * columnOf(value + 0.5)) };
}

/**
 * Those that are on the axis, and not too near the one before.
 * @param {ReturnType<typeof histogramAxis>} scale @param {Unit} unit
 */
function valueTicks(scale, unit) {
	const low = scale.low * unit.factor, high = scale.high * unit.factor;
	const step = roundUp(Math.max((high - low) / 5, unit.factor));
	const power = 10 ** Math.floor(Math.log10(Math.max(low, unit.factor)));
	const values = !scale.logarithmic ? [...Array(7).keys()].map(i => (Math.floor(low / step) + i) * step) :
		[0, ...[...Array(21).keys()].flatMap(i => (high < 300 * low ? [1, 3] : [1]).map(by => by * power * 10 ** i))];
	let previous = -Infinity;

	return values.map(value => {
		const x = scale.x(value / unit.factor);

		if (!(x >= CHART.left && x <= CHART.right && x >= previous + CHART.tickRoom))
			return false;
		previous = x;
		return [svg("path", { class: "rule", d: `M${x} ${CHART.bottom}v4` }),
			svg("text", { x, y: CHART.bottom + 15 }, tickText(unit.format(value)))];
	});
}

/**
 * Only those that are known.
 * @param {ReturnType<typeof histogramAxis>} scale @param {Entry} figure
 */
function percentileMarks(scale, figure) {
	const marks = ["p50", "p99"].filter(key => known(figure[key])).map(key => ({ key, x: scale.x(figure[key]) }));
	const labels = marks.length === 2 && marks[1].x - marks[0].x < 26 ?
		[{ key: "p50, p99", x: (marks[0].x + marks[1].x) / 2 }] : marks;

	return [marks.map(({ x }) => svg("path", { class: "mark", d: `M${x} ${CHART.top - 4}V${CHART.bottom}` })),
		labels.map(({ key, x }) => svg("text", { class: "percentile", x, y: 9 }, key))];
}

/**
 * @param {Content} title @param {number[][]} bins [least value, greatest value, count], in order.
 * @param {Unit} unit @param {Entry} figure
 */
function histogram(title, bins, unit, figure = {}, counted = "call") {
	// An event that never happened has nothing to show that its row does not.
	if (!bins || bins.length === 0 || figure.max === 0)
		return false;
	const scale = histogramAxis(bins);
	const bars = [...groupBy(bins, bin => Math.floor(Math.min(scale.columnOf(bin[0]), CHART.columns - 1)))].map(
		([first, own]) => ({ first, low: own[0][0], high: own[own.length - 1][1], count: sumOf(own, bin => bin[2]) }));
	const decades = Math.ceil(Math.log10(Math.max(maxOf(bars, bar => bar.count), 1)));
	// A count of 1 is half a decade tall.
	const y = (/** @type {number} */ number) =>
		Math.round(CHART.bottom - (CHART.bottom - CHART.top) * (Math.log10(number) + 0.5) / (decades + 0.5));
	const levels = [...Array(decades + 1).keys()].filter(i => (decades - i) % (Math.floor(decades / 4) + 1) === 0);

	return el("figure", {}, el("figcaption", {}, el("span", {}, title), el("small", {}, `${counted}s, log scale`)),
		svg("svg", { "role": "img", "aria-label": "Histogram",
			"viewBox": `0 0 ${CHART.right + 22} ${CHART.bottom + 20}` },
		levels.map(level => [svg("path", { class: "level", d: `M${CHART.left} ${y(10 ** level)}H${CHART.right}` }),
			svg("text", { class: "end", x: CHART.left - 4, y: y(10 ** level) + 3 }, tickText(count(10 ** level)))]),
		bars.filter(bar => bar.count > 0).map(bar => svg("rect", {
			x: CHART.left + bar.first * CHART.columnWidth, y: y(bar.count), height: CHART.bottom - y(bar.count),
			width: Math.max(Math.floor(Math.min(scale.columnOf(bar.high + 1), CHART.columns)) - bar.first, 1) *
					CHART.columnWidth - 1,
		}, svg("title", {}, `${some(bar.count, counted)}: ${
			[...new Set([bar.low, bar.high].map(raw => unit.format(scaled(raw, unit))))].join(" to ")}`))),
		svg("path", { class: "rule", d: `M${CHART.left} ${CHART.bottom}H${CHART.right}` }),
		valueTicks(scale, unit), percentileMarks(scale, figure)));
}
