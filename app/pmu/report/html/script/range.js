// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// The figures of a range, added up from the steps of model/tracks.h. A step is never divided.

const accounts = groupBy(list("accounts", data.timeline), place);
const stallTracks = groupBy(list("stalls", data.timeline), place);
const DROP_KINDS = glossary({
	imissed: "The Rx queue was full, so the port dropped them.",
	rx_nombuf: "The driver could not get an mbuf.",
	ierrors: "Bad packets that came in.",
	oerrors: "Packets that the port failed to send.",
	driver_drops: "The driver's own drop counts.",
	tx_unsent: "The most that refused transmits can have dropped.",
});

/** @param {Entry} track @param {number} step @returns {Span} */
function stepSpan(track, step) {
	return { from: track.from_us[step] * 1000, to: track.to_us[step] * 1000 };
}

/**
 * The numbers of the steps that a span touches.
 * @param {Entry} track @param {Span} span
 */
function stepsIn(track, span) {
	const steps = [];

	for (let i = 0; i < track.from_us.length; i++)
		if (track.from_us[i] * 1000 < span.to && track.to_us[i] * 1000 > span.from)
			steps.push(i);
	return steps;
}

/** @param {number[]} series @param {number[]} steps */
function total(series, steps) {
	let sum = 0;

	for (let i = 0; series && i < steps.length; i++)
		sum += series[steps[i]];
	return sum;
}

/** The time that the range's figures cover: the whole of each step that it touches. */
function covered() {
	const span = range(), cover = { from: Infinity, to: -Infinity };

	for (const account of list("accounts", data.timeline)) {
		for (const step of stepsIn(account, span)) {
			cover.from = Math.min(cover.from, account.from_us[step] * 1000);
			cover.to = Math.max(cover.to, account.to_us[step] * 1000);
		}
	}
	return cover.from < cover.to ? cover : span;
}

/**
 * The time that was neither work nor empty polls.
 * @param {Entry} account @param {number[]} steps
 */
function lostTime(account, steps) {
	return total(account.off_cpu_ns, steps) + total(account.unexplained_ns, steps) +
		total(account.own_ns, steps);
}

/** @param {Entry} account @param {number[]} steps */
function workTime(account, steps) {
	return maxOf(account.work_ns, series => total(series, steps));
}

/**
 * As model/lcores.c has it.
 * @param {Entry} account @param {number[]} steps
 */
function busyShare(account, steps) {
	const elapsed = total(account.elapsed_ns, steps);

	return Math.min(workTime(account, steps), Math.max(elapsed - lostTime(account, steps), 0)) /
		elapsed;
}

/**
 * Each lcore, with the account that the timeline draws and its series of packets. Those of
 * different regions are never added up: they are what it received, or else its busiest region's.
 */
const lcores = list("lcores").map(entry => {
	const own = accounts.get(place(entry)) || [];
	const account = own.find(one => one.followed_ns) ||
		greatest(own, one => workTime(one, [...one.from_us.keys()]));
	const row = greatest(list("rows", account || {}), one => sumOf(one.items || [], Number));
	const received = account && account.received;

	return { entry, place: place(entry), account, packets: received || row && row.items,
		packetsOf: received || !row ? "received" : `of ${row.name}` };
});

/** @typedef {typeof lcores[0]} Lcore */

/** @param {Lcore} lcore @param {number[]} steps */
function packetRate(lcore, steps) {
	return total(lcore.packets, steps) * 1e9 / total(lcore.account.elapsed_ns, steps);
}

/** @param {Entry} account @param {number[]} steps */
function timeShares(account, steps) {
	const lost = lostTime(account, steps);
	const whole = Math.max(total(account.elapsed_ns, steps), lost);
	const part = (/** @type {string} */ key) => total(account[key], steps) / whole;
	const work = busyShare(account, steps);

	return { work, asleep: part("asleep_ns"), off_cpu: part("off_cpu_ns") - part("asleep_ns"),
		unexplained: part("unexplained_ns"), own: part("own_ns"),
		idle: data.timeline.filtered ? NaN :
			Math.max(Math.min(part("followed_ns"), 1) - lost / whole - work, 0) };
}

/**
 * An lcore's entry as it would be for the range, with its packets.
 * @param {Lcore} lcore @returns {Entry}
 */
function lcoreInRange(lcore) {
	const { entry, account } = lcore;

	if (!account)
		return entry;
	const steps = stepsIn(account, range()), elapsed = total(account.elapsed_ns, steps);
	const calls = sumOf(list("rows", account), row => total(row.calls, steps));
	/** @type {Entry} */
	const figures = { ...entry, packets_of: lcore.packetsOf,
		packets_per_second: entry.measured && !entry.outside ? packetRate(lcore, steps) : NaN };

	if (isNarrowed()) {
		figures.elapsed_ns = elapsed;
		figures.busy_share = !known(entry.busy_share) || entry.outside ? NaN :
			maxOf(accounts.get(lcore.place), one => busyShare(one, stepsIn(one, range()))) *
			(elapsed > 0 ? 1 : NaN);
		figures.time_shares = entry.time_shares && timeShares(account, steps);
		if (entry.time_shares && !known(entry.time_shares.idle))
			figures.time_shares.idle = NaN;
	}
	// Without a plugin, all that is known is what a begin and an end cost. Idle calls lose nothing.
	figures.overhead_share = figures.time_shares ? figures.time_shares.own :
		Math.min(calls * (entry.measuring_cost_ns || NaN) / elapsed, 1);
	return figures;
}

const rowTracks = groupBy(list("accounts", data.timeline).flatMap(account =>
	list("rows", account).map(row => ({ account, row }))), ({ row }) => row.name);

/**
 * A region's entry, on one lcore or all, with the range's figures.
 * @param {Entry} region @returns {Entry}
 */
function regionInRange(region) {
	if (!isNarrowed())
		return region;
	const sums = { items: 0, calls: 0, ns: 0, busy: 0, elapsed: 0, longest: 0 }, span = range();

	for (const { account, row } of rowTracks.get(region.name) || []) {
		const steps = stepsIn(account, span), elapsed = total(account.elapsed_ns, steps);

		if (known(region.lcore) && place(account) !== place(region))
			continue;
		const room = Math.max(elapsed - lostTime(account, steps), 0);
		const fit = account.followed_ns ? room / total(account.work_ns[row.stopwatch], steps) : 1;

		sums.items += total(row.items, steps);
		sums.calls += total(row.calls, steps);
		sums.ns += total(row.ns, steps);
		sums.busy += (total(row.ns, steps) - total(row.inner_ns, steps)) * (fit < 1 ? fit : 1);
		sums.elapsed += elapsed;
		if (total(row.items, steps) > 0 || sums.items === 0)
			sums.longest = Math.max(sums.longest, elapsed);
	}
	return { ...region, items: sums.items, calls: sums.calls,
		items_per_second: sums.items * 1e9 / sums.longest,
		ns_per_item: known(region.ns_per_item) ? sums.ns / sums.items : NaN,
		busy_share: Math.min(sums.busy / sums.elapsed, 1), mean_burst: sums.items / sums.calls };
}

/** @param {Entry} track @param {number[]} steps */
function dropped(track, steps) {
	return sumOf([...DROP_KINDS.keys()], kind => total(track[kind], steps));
}

/** @param {Entry} a @param {Entry} b */
function samePort(a, b) {
	return a.pid === b.pid && a.port === b.port && a.generation === b.generation;
}

/**
 * Each port's entry, with the range's counts and their sum as `dropped`.
 * @returns {Entry[]}
 */
function portsInRange() {
	const cover = covered();

	return list("ports").map(port => {
		const track = list("drops", data.timeline).find(one => samePort(one, port));
		const kinds = [...DROP_KINDS.keys()].filter(kind => known(port[kind]));
		const figures = { ...port };

		for (const kind of isNarrowed() ? kinds : [])
			figures[kind] = track ? total(track[kind], stepsIn(track, cover)) : 0;
		figures.dropped = kinds.length > 0 ? sumOf(kinds, kind => figures[kind]) : NaN;
		return figures;
	});
}

/** Stalls are summed in windows of one width. This is the time of those that the range touches. */
function stallsCovered() {
	const width = data.timeline.window_ns, { from, to } = range();

	return { from: Math.floor(from / width) * width,
		to: Math.min(Math.ceil(to / width) * width, runLength) };
}

/**
 * The stalls that began in that time, for each lcore and cause that had any.
 * @returns {Entry[]}
 */
function stallSums() {
	const { from, to } = stallsCovered(), whole = !isNarrowed();

	return list("stalls", data.timeline).flatMap(track => {
		const steps = [...track.at_us.keys()].filter(i =>
			whole || track.at_us[i] * 1000 + 999 >= from && track.at_us[i] * 1000 < to);

		return list("sums", track).map(sum => ({ place: place(track),
			cause: data.timeline.causes[sum.cause], count: total(sum.count, steps),
			ns: total(sum.ns, steps) })).filter(sum => sum.count > 0);
	});
}

/** @typedef {Span & {place: string, cause: string, call?: Entry}} Stall With `call` if it is listed in full. */

/**
 * The longest of a group of stalls as a call, so that a rare cause has its stack however short it is.
 * There is none if it is not known which of the group's lcores had it.
 * @param {Entry} group
 */
function longestOfGroup(group) {
	const all = list("lcores").filter(lcore => group.lcores.includes(lcore.lcore));
	const lcore = all.find(one => all.length === 1 || (stallTracks.get(place(one)) || []).some(track =>
		track.at_us.includes(Math.trunc(group.longest_time_ns / 1000))));

	return lcore && known(group.longest_time_ns) ? [{ ...group, pid: lcore.pid, lcore: lcore.lcore,
		time_ns: group.longest_time_ns, duration_ns: group.longest_ns }] : [];
}

/** Every stall that the page knows singly, in order of time, for each lcore. */
const stallsOf = (() => {
	const listed = [...list("slow_calls"), ...list("drops").flatMap(one => list("slow_calls", one)),
		...list("stall_groups").flatMap(longestOfGroup)];
	/** @type {Map<string, Stall[]>} */
	const all = groupBy([...groupBy(listed, call => `${place(call)} ${call.time_ns}`).values()].map(
		([call]) => ({ from: call.time_ns, to: call.time_ns + call.duration_ns,
			place: place(call), cause: call.cause || "unknown", call })), stall => stall.place);

	for (const [where, [track]] of stallTracks) {
		const stalls = all.get(where) || [];
		const times = new Set(stalls.map(stall => Math.trunc(stall.from / 1000)));

		for (let i = 0; i < track.at_us.length; i++)
			if (track.longest_ns[i] > 0 && !times.has(track.at_us[i]))
				stalls.push({ from: track.at_us[i] * 1000,
					to: track.at_us[i] * 1000 + track.longest_ns[i], place: where,
					cause: data.timeline.causes[track.cause[i]], call: undefined });
		all.set(where, stalls);
	}
	all.forEach(stalls => stalls.sort((a, b) => a.from - b.from));
	return all;
})();

/** @param {Span} span */
function lengthOf(span) {
	return span.to - span.from;
}

/** @param {Stall[]} stalls */
function longestOf(stalls) {
	return greatest(stalls, stall => lengthOf(stall));
}

/**
 * On one lcore, or on all.
 * @param {Span} span @param {string} [where]
 */
function stallsIn(span, where) {
	return (where ? [stallsOf.get(where) || []] : [...stallsOf.values()]).reduce((found, stalls) =>
		found.concat(stalls.filter(stall => overlaps(stall, span))), []);
}

/**
 * The slowest calls of a quiet run are listed too, though they are too short.
 * @param {Stall} stall
 */
function isStall(stall) {
	return !stall.call || Boolean(stall.call.cause) || lengthOf(stall) >= data.stall_threshold_ns;
}

/**
 * Its name in the URL.
 * @param {Stall} stall
 */
function stallKey(stall) {
	return `${stall.place}_${stall.from}`;
}

/** @param {Entry} call */
function stallOfCall(call) {
	return stallsOf.get(place(call)).find(stall => stall.from === call.time_ns);
}

function chosenStall() {
	const key = view.get("stall") || "";

	return (stallsOf.get(key.split("_")[0]) || []).find(stall => stallKey(stall) === key);
}
