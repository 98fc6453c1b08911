// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Stalls: their causes, their list, and one of them with its stack and its neighbours.

const CAUSES = glossary({
	"preempted": "Runnable, while another task had its CPU",
	"throttled": "Held by its cgroup's CPU quota",
	"blocked": "Asleep in a system call",
	"stopped": "Stopped by a signal, a debugger or a freezer",
	"page-faults": "Taking page faults",
	"interrupts": "Serving interrupts",
	"kernel": "Running inside a system call",
	"code": "Running its own code, or spinning on a lock",
	"host": "Not run by the hypervisor or the firmware",
	"unknown": "No cause on the evidence",
});
const MOST_NEIGHBOURS = 8;

/** @param {string} cause @param {string} [text] */
function causeLabel(cause, text = cause) {
	return [swatch(causeColour(cause)), named(text)];
}

/**
 * The cause in words, or else what a run with no causes can tell.
 * @param {Stall} stall
 */
function causeText(stall) {
	const { cause, call } = stall;

	if (!call)
		return cause;
	const state = call.slept ? "asleep" : call.off_cpu_ns > 0 ? `off its CPU for ${duration(call.off_cpu_ns)}` :
		call.preempted ? "lost its CPU" : isStall(stall) ? cause : "too short for a stall";

	return (call.ongoing ? "STILL HUNG, " : "") + (call.text || state);
}

/** @param {Entry} call */
function missedText(call) {
	return `${call.missed_is_shared ? "about " : ""}${exact(call.missed)}`;
}

/** @param {Entry} call */
function whereText(call) {
	if (!call || !call.region)
		return "";
	return (call.kind === "gap" ? "gap after " : call.kind === "idle" ? "empty poll of " : "") +
		call.region + (call.span ? ` ${call.span}` : "");
}

/**
 * Each count that is over twice the usual.
 * @param {Entry} call
 */
function standoutsText(call) {
	return list("standouts", call || {}).map(standout => {
		const unit = unitOf(standout), text = (/** @type {number} */ raw) => unit.format(scaled(raw, unit));

		return `${text(standout.value)} ${eventName(standout.event, standout)}` +
			(known(standout.usual) ? ` (usually ${text(standout.usual)})` : "");
	}).join(", ");
}

/** @param {string[]} stack */
function stackText(stack) {
	return (stack || []).join(" < ");
}

/** @param {Stall} stall @param {Content} [content] */
function stallLink(stall, content = duration(lengthOf(stall))) {
	return link({ stall: stallKey(stall) }, content);
}

/** @param {string} text */
function oneLine(text) {
	return el("bdi.line", { title: text }, text);
}

function causesTable() {
	const rows = [...groupBy(stallSums(), sum => sum.cause)].map(([cause, sums]) => ({ cause,
		count: sumOf(sums, sum => sum.count), ns: sumOf(sums, sum => sum.ns),
		lcores: lcoresText(sums.map(sum => sum.place)) }));
	const all = sumOf(rows, row => row.ns);

	return table("causes", rows, [
		textColumn("Cause", "cause", cause => link({ "stall-list.find": cause, "at": "stall-list" },
			causeLabel(cause))),
		column("Time lost", "ns", ns => meter(ns / all, duration(ns))), column("Stalls", "count", exact),
		textColumn("On", "lcores", String), textColumn("The lcore was", row => CAUSES.get(row.cause)),
	], "-Time lost");
}

/**
 * "lcore 3", "lcores 1, 2", or "12 lcores", so that a count never reads as an id.
 * @param {any[]} places
 */
function lcoresText(places) {
	return places.length > 4 ? some(places.length, "lcore") :
		`lcore${places.length > 1 ? "s" : ""} ${[...places].sort((a, b) =>
			`${a}`.localeCompare(`${b}`, "en", { numeric: true })).join(", ")}`;
}

/**
 * Sums by cause and culprit.
 * @param {string} id @param {Entry[]} rows @param {Column} more
 */
function culpritsTable(id, rows, more) {
	return table(id, rows, [
		textColumn("Cause", row => `${row.text} ${row.cause} ${stackText(row.stack)}`,
			(text, row) => causeLabel(row.cause, row.text)),
		column("Time lost", "total_ns", duration), column("Times", "count", exact),
		column("Longest", "longest_ns", (ns, row) => {
			const stall = row.lcores && [...longestOfGroup(row), ...list("slow_calls").filter(call =>
				call.time_ns === row.longest_time_ns)].map(stallOfCall)[0];

			return stall ? stallLink(stall) : duration(ns);
		}), more], "-Time lost");
}

function drawStalls() {
	const stalls = stallsIn(range()), sums = stallSums(), groups = list("stall_groups"), noise = list("noise");
	const singly = stalls.filter(isStall).length, summed = stallsCovered();
	const inFull = stallsIn(summed).filter(stall => stall.call && isStall(stall) && stall.from >= summed.from).length;

	return [
		note(`A stall is a call, or a gap between calls, of ${tickText(duration(data.stall_threshold_ns))} or more. `,
			sums.length === 0 && singly === 0 && `There was none${isNarrowed() ? " in this range" : ""}.`,
			sums.length > 0 && sums.every(sum => sum.cause === "unknown") && !groups.length &&
				withCode("`dpdk-pmu record` names the causes, as it watches from outside the process.")),
		sums.length > 0 && [subheading("By cause", summed), causesTable()],
		subheading(singly > 0 ? "One by one" : "The slowest calls", range()),
		table("stall-list", stalls, [
			column("Took", lengthOf, (ns, stall) => stallLink(stall)),
			// The filter finds any function of the stack, though the words name only a few.
			textColumn("Cause", stall => `${causeText(stall)} ${stall.cause} ${stackText((stall.call || {}).stack)}`,
				(text, stall) => [causeLabel(stall.cause, causeText(stall)),
					stall.call && stall.call.all_lcores && el("mark", {}, "all lcores")]),
			LCORE_COLUMN,
			column("Began", "from", time => clock(time)),
			column("Packets missed", stall => (stall.call || {}).missed, (missed, stall) => missedText(stall.call)),
			textColumn("In", stall => whereText(stall.call)),
			textColumn("What stands out", stall => standoutsText(stall.call), oneLine),
		], "-Took"),
		sumOf(sums, sum => sum.count) > inFull && note(
			`Not every stall is here in full. The page has the run's ${exact(list("slow_calls").length)} ` +
			"longest, and the time and cause of each lcore's longest in every " +
			`${duration(data.timeline.window_ns)}. `,
			isNarrowed() ? "The command under the timeline lists this range's." :
				"Narrow the range to get a command for more."),
		groups.length > 0 && [subheading("By culprit and stack"), culpritsTable("culprits", groups,
			textColumn("On", row => lcoresText(row.lcores), String))],
		noise.length > 0 && [subheading("Too short to be stalls"), culpritsTable("noise", noise, LCORE_COLUMN)],
	];
}

/** @param {Entry} call */
function stackList(call) {
	/** @type {Entry[]} */
	const frames = list("frames", call).length > 0 ? call.frames :
		list("stack", call).map(name => ({ function: name }));

	if (frames.length === 0)
		return note("No stack was taken in this stall.");
	const lines = (/** @type {Entry[]} */ part) => el("ol.stack", {}, part.map(frame =>
		el(frame.kernel || frame.own ? "li.foreign" : "li", { title: frame.file || undefined }, named(frame.function),
			frame.own && el("small", {}, "dpdk-pmu"), frame.file && el("small", {}, named(sourceLine(frame))))));
	const inKernel = Math.max(frames.findIndex(frame => !frame.kernel), 0);

	return [inKernel > 0 && fold(`${some(inKernel, "frame")} in the kernel`, () => lines(frames.slice(0, inKernel))),
		lines(frames.slice(inKernel))];
}

/** @param {Entry} entry */
function sourceLine(entry) {
	return entry.file ? entry.file.split("/").pop() + (entry.line ? `:${entry.line}` : "") : "";
}

/** @param {Stall} stall */
function neighbours(stall) {
	const own = stallsOf.get(stall.place), at = own.indexOf(stall);
	const beside = stallsIn(stall).filter(other => other.place !== stall.place && isStall(other))
		.sort((a, b) => lengthOf(b) - lengthOf(a));
	const line = (/** @type {Stall} */ other, /** @type {string} */ when) => el("div", {},
		stallLink(other), ` ${when}, `, causeLabel(other.cause, causeText(other)));
	const apart = (/** @type {Stall} */ other, /** @type {string} */ word) => other &&
		line(other, `${word} by ${duration(Math.abs(other.from - stall.from))}`);
	const drops = list("drops", data.timeline).flatMap(track => stepsIn(track, stall).map(step =>
		`${exact(dropped(track, [step]))} on ${portName(track)} in ${spanText(stepSpan(track, step))}`));

	return facts([
		["This lcore", own.length > 1 ? [apart(own[at - 1], "earlier"), apart(own[at + 1], "later")] :
			"No other is listed."],
		["Other lcores", beside.length > 0 ? [
			beside.slice(0, MOST_NEIGHBOURS).map(other => line(other, `on lcore ${other.place}`)),
			beside.length > MOST_NEIGHBOURS && `and ${beside.length - MOST_NEIGHBOURS} more`,
		] : "None is listed at the same time."],
		["Drops", drops.length > 0 ? drops.slice(0, MOST_NEIGHBOURS).map(text => el("div", {}, text)) :
			list("ports").length > 0 && "None were counted at that time."],
	]);
}

const stallPanel = el("aside", { "id": "stall", "hidden": true, "tabindex": -1, "aria-label": "The chosen stall" });

/** @type {any} What had the focus before the panel took it. */
let stallOpener;

/** @param {Stall} stall */
function stallDetails(stall) {
	const call = stall.call || {}, margin = 4 * lengthOf(stall);

	return [
		el("header", {}, el("h2", {}, `${duration(lengthOf(stall))} on lcore ${stall.place}`),
			el("button", { "aria-label": "Close", "onclick": () => setView({ stall: "" }) }, "\u00d7")),
		el("p", {}, causeLabel(stall.cause, causeText(stall))),
		facts([["Began", [clock(stall.from), " ", link({ ...rangeKeys(stall.from - margin, stall.to + margin),
			at: "timeline" }, "Zoom to it")]],
		["In", named(whereText(call))], ["Usually", known(call.usual_ns) && duration(call.usual_ns)],
		["Packets", call.items > 0 && exact(call.items)], ["CPU", known(call.cpu) && `${call.cpu}`],
		["Off the CPU", call.off_cpu_ns > 0 && duration(call.off_cpu_ns)],
		["Packets missed", known(call.missed) && missedText(call)],
		["Reach", call.all_lcores && "Every lcore stalled."],
		["Stands out", named(standoutsText(call))], ["Ruled out", named(list("ruled_out", call).join(", "))]]),
		el("h3", {}, "Stack"), stall.call ? stackList(call) : [
			note("The page has only this stall's time and cause. A report of that moment has the rest:"),
			reportCommand({ from: stall.from - 1000, to: stall.to + 1000 })],
		el("h3", {}, "Neighbours"), neighbours(stall)];
}

function drawStallPanel() {
	const stall = chosenStall(), wasOpen = !stallPanel.hidden;

	stallPanel.hidden = !stall;
	if (stall && !wasOpen)
		stallOpener = document.activeElement;
	refill(stallPanel, stall && stallDetails(stall));
	if (stall)
		stallPanel.focus({ preventScroll: true });
	else if (wasOpen && stallOpener)
		stallOpener.focus({ preventScroll: true });
}

/**
 * The command that reports a part of the run in full.
 * @param {Span} span
 */
function reportCommand(span) {
	return el("p.command", {}, el("code", {}, "dpdk-pmu report --format html " +
		`--from '${dateAndTime(span.from)}' --to '${dateAndTime(span.to)}' RUN > part.html`));
}
