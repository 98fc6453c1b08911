// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The summary, as ../data.c packs it. Times are nanoseconds from the start of the report.

/** @typedef {Record<string, any>} Entry An object of the summary. */

/**
 * Objects get no prototype, since their keys may be users' names, such as "constructor".
 * @param {any} value @param {string[][]} shapes @returns {any}
 */
function unpack(value, shapes) {
	if (Array.isArray(value)) {
		for (let i = 0; i < value.length; i++)
			if (value[i] !== null && typeof value[i] === "object")
				value[i] = unpack(value[i], shapes);
		return value;
	}
	const shape = Object.keys(value)[0], members = unpack(value[shape], shapes);
	const object = Object.create(null);

	shapes[Number(shape)].forEach((key, i) => { object[key] = members[i]; });
	return object;
}

/** @type {Entry} */
const data = (packed => unpack(packed.value, packed.shapes))(
	JSON.parse(document.getElementById("data").textContent));
const runLength = Math.max(data.clock.length_ns, 1000);

/** The summary's lists that something has asked for. Any other gets a plain table. */
const listsUsed = new Set(["warning_ids"]);

/**
 * A list that may be absent.
 * @param {string} key @param {Entry} [from] @returns {Entry[]}
 */
function list(key, from = data) {
	if (from === data)
		listsUsed.add(key);
	return from && from[key] || [];
}

/** @param {any} value */
function known(value) {
	return Number.isFinite(value);
}

/**
 * What is not known counts as 0.
 * @template T @param {T[]} items @param {(item: T) => number} of
 */
function sumOf(items, of) {
	return items.reduce((sum, item) => sum + (of(item) || 0), 0);
}

/** @template T @param {T[]} items @param {(item: T) => number} of */
function maxOf(items, of) {
	return items.reduce((most, item) => Math.max(most, of(item) || 0), 0);
}

/**
 * Undefined if none is known.
 * @template T @param {T[]} items @param {(item: T) => number} of
 */
function greatest(items, of) {
	return items.reduce((best, item) =>
		known(of(item)) && (best === undefined || of(item) > of(best)) ? item : best, undefined);
}

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function groupBy(items, keyOf) {
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item);

		if (groups.has(key))
			groups.get(key).push(item);
		else
			groups.set(key, [item]);
	}
	return groups;
}

/**
 * The keys that any of some objects has.
 * @param {Entry[]} objects
 */
function keysOf(objects) {
	return [...new Set(objects.flatMap(object => Object.keys(object || {})))];
}

const severalProcesses = list("processes").length > 1;

/**
 * An entry's lcore: "3", "4242/3" among several processes, or "all".
 * @param {Entry} entry
 */
function place(entry) {
	if (!known(entry.lcore))
		return "all";
	return severalProcesses && known(entry.pid) ? `${entry.pid}/${entry.lcore}` : `${entry.lcore}`;
}

/**
 * Words by name, safe to search for any name.
 * @param {Record<string, string>} words
 */
function glossary(words) {
	return new Map(Object.entries(words));
}
