// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Tables that sort and filter, keep their headings in sight, and say when they are cut.

/**
 * @typedef {object} Column It is left out if no row has a value.
 * @property {string} title
 * @property {(row: any) => any} value A number, or with `text` a string.
 * @property {(value: any, row: any) => Content} [show]
 * @property {boolean} [text]
 * @property {boolean} [whole] It is not narrowed with the rest of its table.
 * @property {string} [colour]
 * @property {string} [tip]
 */

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

/**
 * @param {string} title @param {string | Column["value"]} key @param {Column["show"]} show
 * @param {Partial<Column>} more @returns {Column}
 */
function column(title, key, show = count, more = {}) {
	return { title, value: typeof key === "string" ? row => row[key] : key, show, ...more };
}

/** @param {string} title @param {string | Column["value"]} key @param {Column["show"]} show */
function textColumn(title, key, show = named) {
	return column(title, key, show, { text: true });
}

/** @param {string} title @param {string | Column["value"]} key @param {Partial<Column>} [more] */
function shareColumn(title, key, more) {
	return column(title, key, value => meter(value), more);
}

/** @param {Entry} row */
function placeOfRow(row) {
	return row.place || place(row);
}

const LCORE_COLUMN = textColumn("Lcore", placeOfRow, String);

/**
 * Text in which numbers sort by their size.
 * @param {string} text
 */
function naturally(text) {
	return text.replace(/\d+/g, number => number.padStart(12, "0"));
}

/** @param {Column} of @param {Entry} row */
function hasValue(of, row) {
	return of.text ? Boolean(of.value(row)) : known(of.value(row));
}

/**
 * What is not known comes last either way.
 * @param {Entry[]} rows @param {Column} by @param {number} sign
 */
function sorted(rows, by, sign) {
	const valued = rows.filter(row => hasValue(by, row));
	const keys = valued.map(row => by.text ? naturally(by.value(row)) : by.value(row));

	return [...keys.keys()].sort((a, b) => keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0)
		.map(i => valued[i]).concat(rows.filter(row => !hasValue(by, row)));
}

/**
 * Rows with all the words, in which "lcore 1" is not lcore 12.
 * @param {Entry[]} rows @param {Column[]} columns @param {string} query
 */
function filtered(rows, columns, query) {
	const lcore = columns.includes(LCORE_COLUMN) && /\blcore\s*([\d/]+)/i.exec(query);
	const words = query.replace(lcore ? lcore[0] : "", "").toLowerCase().split(/\s+/).filter(Boolean);
	const texts = columns.filter(one => one.text);

	if (lcore)
		rows = rows.filter(row => placeOfRow(row) === lcore[1]);
	return words.length === 0 ? rows : rows.filter(row => {
		const text = texts.map(one => one.value(row) || "").join(" ").toLowerCase();

		return words.every(word => text.includes(word));
	});
}

/** @param {Column} of */
function cellClasses(of) {
	return (of.text ? ".text" : "") + (of.whole && isNarrowed() ? ".whole" : "");
}

/** @param {Entry} row @param {Column[]} columns */
function tableRow(row, columns) {
	return el("tr", {}, columns.map((one, i) => el((i === 0 ? "th" : "td") + cellClasses(one), {},
		hasValue(one, row) ? one.show(one.value(row), row) : one.text ? "" : "-")));
}

/**
 * The view keeps its order as ID.sort, a column's title with "-" for the largest first, and its
 * filter as ID.find.
 * @param {string} id @param {Entry[]} rows @param {Column[]} allColumns
 */
function table(id, rows, allColumns, firstOrder = "") {
	const columns = allColumns.filter(one => one && rows.some(row => hasValue(one, row)));
	const body = el("tbody"), status = el("span", { role: "status" }), more = el("button");
	const order = () => view.get(`${id}.sort`) || firstOrder;
	let limit = rows.length <= FIRST_ROWS + 4 ? rows.length : FIRST_ROWS;

	const headings = columns.map(one => el(`th${cellClasses(one)}`, { scope: "col", title: one.tip },
		el("button", { disabled: rows.length < 2, onclick() {
			const first = (one.text ? "+" : "-") + one.title;

			setView({ [`${id}.sort`]: order() !== first ? first : (one.text ? "-" : "+") + one.title },
				false);
			draw();
		} }, one.colour && swatch(one.colour), named(one.title)),
		one.whole && isNarrowed() && el("small", {}, "whole run")));

	function draw() {
		const by = columns.find(one => one.title === order().slice(1));
		const sign = order()[0] === "-" ? -1 : 1;
		const passed = filtered(rows, columns, view.get(`${id}.find`) || "");
		const shown = (by ? sorted(passed, by, sign) : passed).slice(0, limit);

		headings.forEach((heading, i) => heading.setAttribute("aria-sort",
			columns[i] !== by || rows.length < 2 ? "none" : sign < 0 ? "descending" : "ascending"));
		refill(body, shown.map(row => tableRow(row, columns)));
		status.textContent = shown.length === rows.length ? "" :
			`Showing ${exact(shown.length)} of ${exact(passed.length)}` +
			(passed.length < rows.length ? ` that match, of ${exact(rows.length)}.` : ".");
		more.hidden = shown.length === passed.length;
		more.textContent = passed.length - shown.length > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
	}

	if (rows.length === 0)
		return note(isNarrowed() ? "None in this range." : "None.");
	more.addEventListener("click", () => {
		limit += MORE_ROWS;
		draw();
	});
	draw();
	return el("div.table", { id },
		(rows.length > 6 || view.has(`${id}.find`)) && el("input", { type: "search",
			"aria-label": "Filter the table", value: view.get(`${id}.find`) || "",
			placeholder: columns.includes(LCORE_COLUMN) ? "Filter: words, or lcore 3" : "Filter",
			oninput() {
				setView({ [`${id}.find`]: this.value }, false);
				draw();
			} }),
		el("div.scroll", {}, el("table", {}, el("thead", {}, el("tr", {}, headings)), body)),
		el("p.cut", {}, status, more));
}

/**
 * How many of a list ../data.c left out.
 * @param {string} key @param {string} what
 */
function cutNote(key, what) {
	return data.cut[key] > 0 && note(withCode(
		`${exact(data.cut[key])} ${what} are left out of the page. \`--format json\` has them all.`));
}

/**
 * A column for any key, which goes by its ending.
 * @param {string} key @param {Entry[]} rows
 */
function plainColumn(key, rows) {
	const words = key.replace(/_ns$/, "").replace(/_/g, " ");
	const title = words.charAt(0).toUpperCase() + words.slice(1);

	if (key === "lcore")
		return LCORE_COLUMN;
	if (!rows.some(row => known(row[key])))
		return textColumn(title, row => row[key] === null || row[key] === undefined ? "" :
			[row[key]].flat().map(part => typeof part === "object" ? JSON.stringify(part) : part)
				.join(", "));
	if (/(^|_)share$/.test(key))
		return shareColumn(title, key);
	return column(title, key, /^ns_|_ns$/.test(key) ? duration : count);
}

/**
 * A table for any list. The members of an entry's objects get columns too.
 * @param {string} id @param {Entry[]} entries
 */
function plainTable(id, entries) {
	const rows = entries.map(entry => Object.assign(Object.create(null), ...Object.entries(entry).map(
		([key, value]) => value && typeof value === "object" && !Array.isArray(value) ?
			value : { [key]: value })));

	return table(id, rows, keysOf(rows).filter(key => key !== "pid" || severalProcesses)
		.map(key => key === "pid" ? column("Pid", key, String) : plainColumn(key, rows)));
}
