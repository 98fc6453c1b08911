// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The page: its sections, and what holds them together.

/**
 * @typedef {object} Section
 * @property {string} id
 * @property {string} title
 * @property {any} has Whether the run has anything for it.
 * @property {() => Content} draw
 * @property {string} [howToGet] Said at the end of the page if it has not.
 * @property {(() => Span) | "own"} [covers] The time of its figures in a range, or that its subheadings say it.
 * @property {string[]} [keys] Of the view, beside the range.
 */

/** @type {Section[]} */
const SECTIONS = [
	{ id: "findings", title: "Findings", has: data.findings, draw: drawFindings },
	{ id: "warnings", title: "Warnings", has: list("warnings").length, draw: drawWarnings },
	{ id: "outside", title: "From outside", has: list("outside").length, draw: drawOutside },
	{ id: "timeline", title: "Timeline", has: lcores.length || list("drops").length, covers: covered,
		keys: ["width"], draw: () => [drawTimeline(), isNarrowed() && [note(
			"Figures cover the whole of each step that the range touches. What is marked \u201cwhole run\u201d " +
			"is not narrowed. A report of this part alone has it:"), reportCommand(covered())]] },
	{ id: "lcores", title: "Lcores", has: lcores.some(lcore => !lcore.entry.outside), draw: drawLcores,
		covers: covered },
	{ id: "stalls", title: "Stalls", has: stallsOf.size || list("regions").length || list("noise").length,
		draw: drawStalls, covers: "own", keys: ["stall-list.find"],
		howToGet: "They are found in regions, or by `dpdk-pmu record -- APPLICATION`." },
	{ id: "drops", title: "Drops", has: list("ports").length, draw: drawDrops, covers: covered,
		howToGet: "`dpdk-pmu record -- APPLICATION` reads the ports' counts. Some drivers need `--read-stats`." },
	{ id: "cost", title: "Cost per packet", has: list("region_totals").length, draw: drawCost, covers: covered,
		keys: ["region"],
		howToGet: "Run the application under `dpdk-pmu record`, or mark its code with `rte_pmu_region_begin()`." },
	{ id: "pipeline", title: "Pipeline", has: list("stages", data.pipeline || {}).length || list("rings").length,
		draw: drawPipeline,
		howToGet: "`dpdk-pmu record` draws it when lcores pass packets through rings or an event device." },
	{ id: "functions", title: "Functions", has: list("functions").length || list("stacks").length, draw: drawFunctions,
		keys: ["flame", "sampled"],
		howToGet: "`dpdk-pmu record --stacks` gives a flame graph and the hottest functions." },
	{ id: "metrics", title: "Metrics", has: regionsWithMetrics().length, draw: drawMetrics,
		howToGet: HOW_TO_GET_METRICS },
	{ id: "sockets", title: "Whole sockets", has: list("sockets").length, draw: drawSockets,
		howToGet: "`dpdk-pmu record -e @memory,@io,@energy` counts memory, PCIe and energy beside the packets." },
	{ id: "queues", title: "Queues", has: list("queues").length, draw: drawQueues,
		howToGet: "`dpdk-pmu record -- APPLICATION` follows every queue that is polled." },
	{ id: "counters", title: "Counters", has: list("counters").length, draw: drawCounters,
		howToGet: "Call `rte_pmu_trace_read()`, and give EAL `--trace=lib.pmu`." },
	{ id: "sources", title: "Sources", has: list("sources").length, draw: drawSources,
		howToGet: "An application adds figures of its own with `rte_pmu_record_add_source()`." },
];

/** The lists that sections ask for only when they are drawn, or that they have in other words. */
const DRAWN_LISTS = ["frames", "drop_notes", "noise", "rings", "stacks", "function_totals",
	"counter_totals", "mempools", "forwarding", "findings", "regions"];

/**
 * Whatever else the summary has gets a plain table, so that nothing new is hidden.
 * @returns {Section[]}
 */
function otherSections() {
	return Object.keys(data).filter(key => Array.isArray(data[key]) && !listsUsed.has(key) &&
		!DRAWN_LISTS.includes(key) && data[key][0] && typeof data[key][0] === "object").map(key =>
		({ id: key, title: plainColumn(key, []).title, has: true, draw: () => plainTable(`${key}-list`, data[key]) }));
}

/** @param {Section} section */
function sectionElement({ id, title, draw, covers, keys = [] }) {
	const element = el("section", { id });

	watch(["from", "to", ...keys], () => refill(element,
		el("h2", {}, title, covers !== "own" && scope(covers && isNarrowed() ? covers() : undefined)), draw()));
	return element;
}

/** @param {HTMLElement} title */
function pageHeader(title) {
	const processes = list("processes").filter(process => known(process.pid));
	const line = (/** @type {Entry} */ process) => el("p", {},
		severalProcesses && [named(process.program), ", "],
		`pid ${process.pid}${process.secondary ? " (secondary)" : ""}`,
		[process.host, process.cpu, process.dpdk].filter(Boolean).map(text => [" \u00b7 ", named(text)]));

	return el("header", {}, title,
		el("p", {}, `${duration(data.clock.length_ns)} from ${dateAndTime(0, 0)} ${zoneAt(0)[2]}`),
		processes.length > 3 ? fold(`${processes.length} processes`, () => processes.map(line)) : processes.map(line),
		data.trace && el("p", {}, "Trace ", named(data.trace)));
}

/** @param {Section[]} sections */
function menu(sections) {
	const chip = el("div.range");
	const nav = el("nav", {}, el("div.links", {}, sections.map(({ id, title }) => link({ at: id }, title))), chip);

	watch(["from", "to"], () => refill(chip, isNarrowed() && [
		el("span", {}, `${spanText(range())} (${duration(lengthOf(range()))})`),
		link({ from: "", to: "" }, "Whole run")]));
	new ResizeObserver(measureMenu).observe(nav);
	return nav;
}

function start() {
	const main = document.querySelector("main"), text = document.getElementById("text");
	const shown = [...SECTIONS.filter(section => section.has), ...otherSections()];
	const absent = SECTIONS.filter(section => !section.has && section.howToGet);
	// Should any of this fail, the text report is still on the page.
	const parts = [menu(shown), shown.map(sectionElement), absent.length > 0 && el("section", { id: "absent" },
		el("h2", {}, "Not in this run"), facts(absent.map(section => [section.title, withCode(section.howToGet)])))];
	let width = innerWidth;

	refill(main, pageHeader(main.querySelector("h1")), parts,
		el("details", {}, el("summary", {}, "The report as text"), text), stallPanel);
	watch(["from", "to", "stall", "width"], () => cover(stallMarker,
		chosenStall() && overlaps(chosenStall(), range()) && chosenStall(), range()));
	watch(["stall"], drawStallPanel);
	addEventListener("keydown", event => event.key === "Escape" && setView({ stall: "" }));
	addEventListener("popstate", () => {
		const at = view.get("at");

		view = new URLSearchParams(location.hash.slice(1));
		redraw();
		if (view.get("at") !== at || !view.has("at"))
			scrollToView();
	});
	addEventListener("resize", () => {
		if (width !== innerWidth)
			redraw(["width"]);
		width = innerWidth;
	});
	addEventListener("beforeprint", () => main.querySelectorAll("section details").forEach(details => {
		details.setAttribute("open", "");
		details.dispatchEvent(new Event("toggle"));
	}));
	scrollToView();
}

start();
