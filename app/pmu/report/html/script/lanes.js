// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The timeline's drawing. A lane is stretched to fit: x goes from 0 to 1000, and y down to 100.

/**
 * @typedef {{place?: string, label: Content, lanes: Content, figures: Content,
 *   describe: (time: number) => Content}} Track
 */

const SECOND = 1e9;
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200]
	.map(seconds => seconds * SECOND);
const DAY = 86400 * SECOND;

/** @param {number} time @param {Span} span */
function fractionOf(time, span) {
	return Math.min(Math.max((time - span.from) / lengthOf(span), 0), 1);
}

/** @param {number} time @param {Span} span */
function xOf(time, span) {
	return Math.round(fractionOf(time, span) * 1e4) / 10;
}

/**
 * Anything above 0 is tall enough to be seen.
 * @param {number} fraction
 */
function yOf(fraction) {
	return fraction > 0 ? 100 - Math.max(Math.round(100 * Math.min(fraction, 1)), 3) : 100;
}

/**
 * Round times of day.
 * @param {Span} span @param {number} most
 */
function ticksIn(span, most) {
	const least = Math.max(lengthOf(span) / most, 1000), ticks = [];
	const step = least < SECOND ? roundUp(least) :
		TICKS.find(one => one >= least) || roundUp(Math.max(least / DAY, 1)) * DAY;
	const decimals = Math.max(Math.ceil(-Math.log10(step / SECOND) - 1e-9), 0);
	const next = (/** @type {number} */ time) => {
		const ofDay = (data.clock.second + zoneAt(time)[1]) % 86400 * SECOND + data.clock.ns + time;

		return time + (step - ofDay % step) % step;
	};

	for (let time = next(span.from); time <= span.to; time = next(time + step / 2)) {
		const text = dateAndTime(time, decimals);

		ticks.push({ time, date: text.slice(0, 10), text: step >= 60 * SECOND ? text.slice(11, 16) : text.slice(11) });
	}
	return ticks;
}

/**
 * Steps as one outline, broken where there are no figures.
 * @param {Entry} track @param {Span} span @param {(step: number) => number} fractionAt
 */
function stepsPath(track, span, fractionAt, closed = true) {
	let path = "", end = NaN, last = NaN;

	for (const step of stepsIn(track, span)) {
		const fraction = fractionAt(step), x = xOf(track.from_us[step] * 1000, span), y = yOf(fraction);

		if (!known(fraction))
			continue;
		if (!(x - end < 0.2))
			path += (path ? `H${end}${closed ? "V100" : ""}` : "") + (closed ? `M${x} 100V${y}` : `M${x} ${y}`);
		else if (y !== last)
			path += `H${x}V${y}`;
		end = xOf(track.to_us[step] * 1000, span);
		last = y;
	}
	return path && `${path}H${end}${closed ? "V100" : ""}`;
}

/**
 * The scale is its name, and the value at its top.
 * @param {string} kind @param {string} scale @param {Content} shapes @param {Content} [labels]
 */
function lane(kind, scale, shapes, labels) {
	return el(`div.lane.${kind}`, { "data-scale": scale },
		svg("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" }, shapes), labels);
}

/**
 * The style has a colour for each that it knows.
 * @param {string} cause
 */
function causeColour(cause) {
	return CAUSES.has(cause) ? cause : "unknown";
}

/**
 * Its height goes by the root of its length, so that short ones still show.
 * @param {Stall} stall @param {number} longest
 */
function stallTop(stall, longest) {
	return yOf(Math.max(Math.sqrt(lengthOf(stall) / longest), 0.08));
}

/**
 * A stall is as wide as it lasted.
 * @param {Stall[]} stalls @param {Span} span @param {number} longest
 */
function stallShapes(stalls, span, longest) {
	return [...groupBy(stalls, stall => stall.cause)].map(([cause, own]) => svg("path", {
		style: `--colour:var(--${causeColour(cause)})`,
		d: own.map(stall => `M${xOf(stall.from, span)} 100V${stallTop(stall, longest)}H${xOf(stall.to, span)}V100`)
			.join("") }));
}

/**
 * The lengths of the longest few that have room.
 * @param {Stall[]} stalls @param {Span} span @param {number} longest
 */
function stallLabels(stalls, span, longest) {
	const room = 90 / Math.min(innerWidth, 1200), labels = [];

	for (let left = stalls; left.length > 0 && labels.length < 3;) {
		const stall = longestOf(left), x = fractionOf(stall.to, span);
		const start = fractionOf(stall.from, span);
		const side = x - start > room * 0.7 ? `left:${percent(start)}` :
			x > 1 - room ? `right:${percent(1 - start)}` : `left:${percent(x)}`;

		labels.push(el("span.length", { style: `${side};top:${Math.min(stallTop(stall, longest) - 10, 60)}%` },
			duration(lengthOf(stall))));
		left = left.filter(other => Math.abs(fractionOf(other.to, span) - x) > 2 * room &&
			lengthOf(other) > lengthOf(stall) / 4);
	}
	return labels;
}

/** @param {Entry} track @param {number} time */
function stepAt(track, time) {
	return track ? stepsIn(track, { from: time, to: time + 1 })[0] : undefined;
}

/**
 * An lcore that starts, stops or stalls in a step has less time than the step. A mean over only that
 * time could dwarf the rest of the lane, so these are over the whole step.
 * @param {Lcore} lcore @param {number} step
 */
function stepMeans({ account, packets }, step) {
	const elapsed = account.elapsed_ns[step], whole = Math.max(elapsed, lengthOf(stepSpan(account, step)), 1);

	return { rate: packets ? packets[step] * 1e9 / whole : 0,
		busy: elapsed > 0 ? busyShare(account, [step]) * elapsed / whole : 0 };
}

/** @param {Lcore} lcore @param {number} time */
function describeLcore(lcore, time) {
	const step = stepAt(lcore.account, time);

	if (step === undefined || lcore.entry.outside)
		return `Lcore ${lcore.place}: no figures here`;
	return [`Lcore ${lcore.place}: ${count(stepMeans(lcore, step).rate)} packets/s `, named(lcore.packetsOf),
		known(lcore.entry.busy_share) && `, ${share(stepMeans(lcore, step).busy)} busy`,
		el("small", {}, `over ${spanText(stepSpan(lcore.account, step))}`)];
}

/**
 * All share their scales, so that they can be compared.
 * @param {Span} span @param {boolean} dense @returns {Track[]}
 */
function lcoreTracks(span, dense) {
	const drawn = lcores.filter(lcore => lcore.entry.measured && lcore.account || stallsOf.has(lcore.place));
	const means = drawn.map(lcore => new Map(lcore.account ?
		stepsIn(lcore.account, span).map(step => [step, stepMeans(lcore, step)]) : []));
	const topRate = maxOf(means, own => maxOf([...own.values()], mean => mean.rate));
	const stalls = drawn.map(lcore => stallsIn(span, lcore.place).filter(isStall));
	const longest = maxOf(stalls, own => maxOf(own, lengthOf));

	return drawn.map((lcore, i) => {
		const { account, entry } = lcore, figures = lcoreInRange(lcore);
		const path = (/** @type {(step: number) => number} */ at, closed = true) =>
			account && svg("path", { d: stepsPath(account, span, at, closed) });

		return {
			place: lcore.place,
			label: [el("b", {}, `lcore ${lcore.place}`), known(entry.cpu) && el("small", {}, `CPU ${entry.cpu}`)],
			lanes: [
				!entry.outside && lane("rate", `rate\n0\u2013${rate(topRate)}`,
					path(step => means[i].get(step).rate / (topRate || 1), false)),
				!entry.outside && lane("busy", known(entry.busy_share) ? "busy\n0\u2013100%" : "busy\nnot known",
					known(entry.busy_share) && path(step => means[i].get(step).busy)),
				lane("stalls", stalls[i].length > 0 ? `stalls\n0\u2013${duration(longest)}` : "stalls",
					stallShapes(stalls[i], span, longest), !dense && stallLabels(stalls[i], span, longest))],
			figures: [!entry.outside && [el("span", {}, rate(figures.packets_per_second)),
				el("span", {}, share(figures.busy_share))],
			el("span", {}, duration(maxOf(stalls[i], lengthOf) || NaN))],
			describe: time => describeLcore(lcore, time),
		};
	});
}

/** @param {Entry} port */
function portName(port) {
	return `port ${severalProcesses && known(port.pid) ? `${port.pid}/` : ""}${port.port}`;
}

/** @param {Span} span @returns {Track[]} */
function dropTracks(span) {
	const tracks = list("drops", data.timeline), cover = covered();
	const most = maxOf(tracks, track => maxOf(stepsIn(track, span), step => dropped(track, [step])));

	return tracks.map(track => ({
		label: el("b", {}, portName(track)),
		lanes: lane("drops", most > 0 ? `drops\n0\u2013${count(most)}` : "drops",
			svg("path", { d: stepsPath(track, span, step => dropped(track, [step]) / most) })),
		figures: el("span", {}, count(dropped(track, stepsIn(track, cover)))),
		describe(time) {
			const step = stepAt(track, time);

			return step === undefined ? `No drops on ${portName(track)} here` :
				[`Dropped on ${portName(track)}: `, [...DROP_KINDS.keys()].filter(kind => total(track[kind], [step]))
					.map(kind => `${exact(track[kind][step])} ${kind}`).join(", "),
				el("small", {}, `over ${spanText(stepSpan(track, step))}`)];
		},
	}));
}

/**
 * A trace's counters have a rate for each window. One event's lcores share a scale.
 * @param {Span} span @returns {Track[]}
 */
function counterTracks(span) {
	const width = data.timeline.window_ns / 1000, starts = [...Array(data.timeline.windows).keys()];
	const windows = { from_us: starts.map(i => i * width), to_us: starts.map(i => (i + 1) * width) };

	return [...groupBy(list("counters"), counter => counter.event).values()].flatMap(counters => {
		const top = maxOf(counters, counter => maxOf(stepsIn(windows, span), i => counter.timeline[i]));
		const unit = unitOf(counters[0]), text = (/** @type {number} */ raw) => `${unit.format(scaled(raw, unit))}/s`;

		return top === 0 ? [] : counters.map(counter => ({
			label: [el("b", {}, `lcore ${place(counter)}`), el("small", {}, named(counter.event))],
			lanes: lane("counter", `0\u2013${text(top)}`, svg("path", { d: stepsPath(windows, span, i =>
				scaled(counter.timeline[i], { factor: 1 / top, format: count })) })),
			figures: "",
			describe: (/** @type {number} */ time) => [`Lcore ${place(counter)}, `, named(counter.event),
				`: ${text(counter.timeline[stepAt(windows, time)])}`],
		}));
	});
}
