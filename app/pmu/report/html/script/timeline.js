// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The timeline: one axis for all lcores, and the pointer and keys that choose a range or a stall.

/** @typedef {(time: number, event: PointerEvent) => void} PointerListener */

const MOST_ROOMY_TRACKS = 6;
const MOST_TRACKS = 160;
const NEAR_PIXELS = 6;
const CURSOR_STEPS = 50;

/** @param {number} factor @param {number} [centre] */
function zoom(factor, centre) {
	const span = range(), middle = known(centre) ? centre : span.from + lengthOf(span) / 2;

	setRange(middle - lengthOf(span) * factor / 2, middle + lengthOf(span) * factor / 2);
}

/** @param {number} fraction */
function pan(fraction) {
	const span = range();

	setRange(span.from + lengthOf(span) * fraction, span.to + lengthOf(span) * fraction);
}

/** @param {HTMLElement} box @param {Span} part @param {Span} span */
function cover(box, part, span) {
	box.hidden = !part;
	if (part) {
		box.style.left = percent(fractionOf(part.from, span));
		box.style.width = percent(fractionOf(part.to, span) - fractionOf(part.from, span));
	}
	return box;
}

/** @param {number} a @param {number} b */
function between(a, b) {
	return { from: Math.min(a, b), to: Math.max(a, b) };
}

/**
 * Dragging across a surface chooses a range. The plot is the part of it that the span fills.
 * @param {HTMLElement} surface @param {HTMLElement} plot @param {Span} span
 * @param {{click: PointerListener, hover?: PointerListener}} on
 */
function draggable(surface, plot, span, on) {
	const brush = plot.appendChild(el("div.brush", { hidden: true }));
	const timeAt = (/** @type {PointerEvent} */ event) => {
		const box = plot.getBoundingClientRect();

		return span.from + lengthOf(span) * fractionOf(event.clientX, { from: box.left, to: box.right });
	};
	/** @type {PointerEvent} */
	let down;
	const dragged = (/** @type {PointerEvent} */ event) => down &&
		Math.abs(event.clientX - down.clientX) >= NEAR_PIXELS && between(timeAt(down), timeAt(event));

	fill(surface, {
		onpointerdown(/** @type {PointerEvent} */ event) {
			down = event.button === 0 ? event : undefined;
			if (down)
				surface.setPointerCapture(event.pointerId);
		},
		onpointermove(/** @type {PointerEvent} */ event) {
			cover(brush, dragged(event), span);
			if (on.hover)
				on.hover(timeAt(event), event);
		},
		onpointerup(/** @type {PointerEvent} */ event) {
			const part = dragged(event), box = plot.getBoundingClientRect();

			brush.hidden = true;
			if (part)
				setRange(part.from, part.to);
			else if (down && event.clientX > box.left - NEAR_PIXELS && event.clientX < box.right + NEAR_PIXELS)
				on.click(timeAt(event), event);
			down = undefined;
		},
		onpointercancel() {
			brush.hidden = true;
			down = undefined;
		},
	}, []);
	return brush;
}

/** The whole run in one strip, with the range's place in it. */
function overview() {
	const whole = { from: 0, to: runLength };
	const longest = [...groupBy(stallsIn(whole).filter(isStall), stall => Math.floor(xOf(stall.from, whole) / 4))
		.values()].map(stalls => longestOf(stalls));
	const strip = lane("stalls", "", stallShapes(longest, whole, maxOf(longest, lengthOf)),
		cover(el("div.window"), range(), whole));

	draggable(strip, strip, whole, { click: time => zoom(1, time) });
	return el("div.track.overview", {}, el("div.label", {}, el("small", {}, "whole run")), strip);
}

/** @param {ReturnType<typeof ticksIn>} ticks @param {Span} span @param {boolean} dense */
function axis(ticks, span, dense) {
	return el("div.track.axis", {}, el("div.label", {}, el("small", {}, zoneAt(span.from)[2])),
		el("div.ticks", {}, ticks.map((tick, i) => el(fractionOf(tick.time, span) > 0.9 ? "span.last" : "span",
			{ style: `left:${percent(fractionOf(tick.time, span))}` },
			needsDates && el("small", {}, (i === 0 || tick.date !== ticks[i - 1].date) && tick.date.slice(5)),
			tick.text))),
		el("div.figures", {}, (dense ? ["rate", "busy", "longest"] : ["overall"]).map(text => el("small", {}, text))));
}

/** What the pointer or the keyboard's cursor is on, and what choosing it does. */
class Cursor {
	/** @param {Track[]} tracks @param {HTMLElement[]} rows @param {HTMLElement} plot @param {Span} span */
	constructor(tracks, rows, plot, span) {
		this.tracks = tracks;
		this.rows = rows;
		this.plot = plot;
		this.span = span;
		this.line = plot.appendChild(el("div.cursor", { hidden: true }));
		this.tip = plot.appendChild(el("div.tip", { hidden: true, role: "status" }));
		this.time = span.from + lengthOf(span) / 2;
		this.row = Math.max(tracks.findIndex(track => track.place), 0);
		/** @type {Stall} */
		this.stall = undefined;
	}

	/** @param {Span} span */
	stalls(span) {
		const where = this.tracks[this.row].place;

		return where ? stallsIn(span, where).filter(isStall) : [];
	}

	/** @param {number} time @param {PointerEvent} event */
	point(time, event) {
		const near = lengthOf(this.span) * NEAR_PIXELS * (event.pointerType === "touch" ? 2 : 1) /
			this.plot.clientWidth;
		const row = this.rows.findIndex(one => one.getBoundingClientRect().bottom > event.clientY);

		this.row = row < 0 ? this.rows.length - 1 : row;
		// A roomy track has other lanes above its stalls, where a click means the step.
		const stallsLane = this.rows[this.row].querySelector(".stalls");

		this.move(time, stallsLane && event.clientY >= stallsLane.getBoundingClientRect().top - 2 ?
			longestOf(this.stalls({ from: time - near, to: time + near })) : undefined);
	}

	/** @param {number} time @param {Stall} [stall] */
	move(time, stall) {
		const x = fractionOf(time, this.span), row = this.rows[this.row];

		this.time = this.span.from + x * lengthOf(this.span);
		this.stall = stall;
		refill(this.tip, el("b", {}, clock(Math.round(stall ? stall.from : this.time))),
			stall && el("div", {}, swatch(causeColour(stall.cause)),
				`${duration(lengthOf(stall))} stall: `, named(causeText(stall))),
			el("div", {}, this.tracks[this.row].describe(this.time)));
		this.line.hidden = this.tip.hidden = false;
		this.line.style.left = percent(x);
		this.tip.style.top = `${row.offsetTop + row.offsetHeight}px`;
		this.tip.style.left = percent(x);
		this.tip.style.transform = `translateX(-${percent(x)})`;
		this.plot.parentElement.style.cursor = stall ? "pointer" : "";
	}

	hide() {
		this.line.hidden = this.tip.hidden = true;
	}

	/** @param {number} sign */
	nextStall(sign) {
		const now = this.stall ? this.stall.from : this.time;
		const stall = greatest(this.stalls(this.span), one => sign * (one.from - now) > 0 ? -sign * one.from : NaN);

		if (stall)
			this.move(stall.from, stall);
	}

	choose() {
		const lcore = lcores.find(one => one.place === this.tracks[this.row].place) ||
			lcores.find(one => one.account);
		const step = stepAt(lcore && lcore.account, this.time);
		const span = step !== undefined && stepSpan(lcore.account, step);

		if (this.stall)
			setView({ stall: stallKey(this.stall) });
		else if (span && lengthOf(span) < 0.99 * lengthOf(this.span))
			setRange(span.from, span.to);
		else
			zoom(0.25, this.time);
	}
}

/** @param {Cursor} cursor @param {HTMLElement} brush */
function timelineKeys(cursor, brush) {
	let anchor = NaN;
	const along = (/** @type {number} */ sign, /** @type {KeyboardEvent} */ event) => {
		anchor = !event.shiftKey ? NaN : known(anchor) ? anchor : cursor.time;
		cursor.move(cursor.time + sign * lengthOf(cursor.span) / CURSOR_STEPS);
		cover(brush, known(anchor) && between(anchor, cursor.time), cursor.span);
	};
	const across = (/** @type {number} */ sign) => {
		cursor.row = Math.min(Math.max(cursor.row + sign, 0), cursor.rows.length - 1);
		cursor.move(cursor.time);
		cursor.tip.scrollIntoView({ block: "nearest" });
	};
	/** @type {Record<string, (event: KeyboardEvent) => void>} */
	const keys = {
		"ArrowLeft": event => along(-1, event),
		"ArrowRight": event => along(1, event),
		"ArrowUp": () => across(-1),
		"ArrowDown": () => across(1),
		"Enter": () => known(anchor) ?
			setRange(Math.min(anchor, cursor.time), Math.max(anchor, cursor.time)) : cursor.choose(),
		"n": () => cursor.nextStall(1),
		"p": () => cursor.nextStall(-1),
		"+": () => zoom(0.5, cursor.time),
		"=": () => zoom(0.5, cursor.time),
		"-": () => zoom(2),
		"0": () => setRange(0, runLength),
	};

	return (/** @type {KeyboardEvent} */ event) => {
		if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			keys[event.key](event);
		}
	};
}

function timelineButtons() {
	const { from, to } = range();
	/** @type {[string, string, boolean, () => void][]} */
	const buttons = [["Earlier", "\u2190", from > 0, () => pan(-0.5)],
		["Zoom in", "+", to - from > NARROWEST_RANGE, () => zoom(0.5)],
		["Zoom out", "\u2212", isNarrowed(), () => zoom(2)],
		["Later", "\u2192", to < runLength, () => pan(0.5)]];

	return el("span.buttons", {}, buttons.map(([label, text, enabled, onclick], i) => el("button",
		{ id: `move${i}`, "title": label, "aria-label": label, "aria-disabled": `${!enabled}`, onclick }, text)));
}

/** @param {Span} span @param {boolean} dense */
function timelineLegend(span, dense) {
	const causes = new Set();

	stallsOf.forEach(stalls => stalls.forEach(stall => overlaps(stall, span) && isStall(stall) &&
		causes.add(stall.cause)));
	return el("p.legend", {}, dense && [el("span", {}, el("i.line"), "rate"), el("span", {}, swatch("tint"), "busy")],
		[...causes].sort().map(cause => el("span", { title: CAUSES.get(cause) }, swatch(causeColour(cause)),
			named(cause))),
		timelineButtons());
}

/**
 * The longest step that is drawn, for the reader to judge the picture by.
 * @param {Span} span
 */
function stepNote(span) {
	const lengths = greatest(lcores.filter(lcore => lcore.account && !lcore.entry.outside).map(({ account }) =>
		stepsIn(account, span).map(step => lengthOf(stepSpan(account, step)))), own => own.length) || [];

	return lengths.length > 0 &&
		`Rate and busy share are means over ${some(lengths.length, "step")} of ${
			lengths.length > 1 ? "up to " : ""}${duration(maxOf(lengths, Number))}. `;
}

/** Where the chosen stall is. It is moved without drawing the timeline again. */
const stallMarker = el("div.chosen", { hidden: true });

function drawTimeline() {
	const span = range(), dense = lcores.length + list("counters").length > MOST_ROOMY_TRACKS;
	const all = [...dropTracks(span), ...lcoreTracks(span, dense), ...counterTracks(span)];
	const tracks = all.slice(0, MOST_TRACKS), ticks = ticksIn(span, Math.min(innerWidth, 1200) / 120);
	const rows = tracks.map(track => el("div.track", { "data-lcore": track.place },
		el("div.label", {}, track.label), el("div.lanes", {}, track.lanes), el("div.figures", {}, track.figures)));
	const plot = el("div.plot", {}, ticks.map(tick =>
		el("div.grid", { style: `left:${percent(fractionOf(tick.time, span))}` })), stallMarker);
	const surface = el("div.surface", { "id": "tracks", "tabindex": 0, "role": "application",
		"aria-label": "Timeline", "aria-describedby": "timeline-help" }, rows, plot);

	if (tracks.length === 0)
		return [tiles(), note("Nothing changed, so there is nothing to draw.")];
	const cursor = new Cursor(tracks, rows, plot, span);
	const brush = draggable(surface, plot, span, {
		hover: (time, event) => cursor.point(time, event),
		click(time, event) {
			cursor.point(time, event);
			cursor.choose();
		},
	});

	fill(surface, { onkeydown: timelineKeys(cursor, brush), onpointerleave: () => cursor.hide(),
		onblur: () => cursor.hide() }, []);
	return [tiles(), timelineLegend(span, dense),
		el(dense ? "div.chart.dense" : "div.chart", {}, isNarrowed() && overview(), axis(ticks, span, dense), surface),
		all.length > tracks.length && note(withCode(
			`Showing ${tracks.length} of ${all.length} tracks. \`--lcore\` chooses others.`)),
		el("p.note", { id: "timeline-help" }, "Drag to narrow the page to a range. Click a stall for its stack. ",
			stepNote(span), el("span.keys", {}, withCode(
				"Keys: `\u2190` `\u2192` `\u2191` `\u2193` move, with `Shift` select, `n` `p` next and previous " +
				"stall, `Enter` choose, `+` `-` zoom, `0` whole run.")))];
}
