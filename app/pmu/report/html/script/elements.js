// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors

// Making elements. Text only ever goes in as text, so no name can become markup.

/** @typedef {Node | string | false | null | undefined | any[]} Content */

/**
 * An attribute that is a function is a listener, and one that is false or undefined is left out.
 * @template {Element} E @param {E} element @param {Entry} attributes @param {Content[]} content
 */
function fill(element, attributes, content) {
	for (const [key, value] of Object.entries(attributes)) {
		if (typeof value === "function")
			element.addEventListener(key.slice(2), value);
		else if (value !== false && value !== undefined)
			element.setAttribute(key, value === true ? "" : value);
	}
	for (const part of content.flat(Infinity))
		if (part)
			element.append(part);
	return element;
}

/** @param {string} tag With any classes, as "p.note". @param {Entry} attributes @param {Content[]} content */
function el(tag, attributes = {}, ...content) {
	const [type, ...classes] = tag.split("."), element = document.createElement(type);

	if (classes.length > 0)
		element.className = classes.join(" ");
	return fill(element, attributes, content);
}

/** @param {string} tag @param {Entry} attributes @param {Content[]} content */
function svg(tag, attributes, ...content) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** @param {Element} element @param {Content[]} content */
function refill(element, ...content) {
	element.replaceChildren();
	fill(element, {}, content);
}

/**
 * Without <bdi>, a name in a right-to-left script would draw its neighbours in.
 * @param {string} text
 */
function named(text) {
	return text ? el("bdi", {}, text) : "";
}

/** @param {Content[]} content */
function note(...content) {
	return el("p.note", {}, content);
}

/**
 * A sentence in which `this` is a command.
 * @param {string} text
 */
function withCode(text) {
	return text.split("`").map((part, i) => i % 2 ? el("code", {}, part) : part);
}

/** @param {boolean} isEstimate */
function estimateMark(isEstimate) {
	return isEstimate && el("mark", { title: "From a sample of the calls" }, "estimate");
}

/**
 * A colour's key in a legend.
 * @param {string} colour The name of a variable of the style.
 */
function swatch(colour) {
	return el("i", { style: `background:var(--${colour})` });
}

/** @param {number} fraction */
function percent(fraction) {
	return `${(100 * Math.min(Math.max(fraction || 0, 0), 1)).toFixed(3)}%`;
}

/** @param {number} fraction */
function meter(fraction, text = share(fraction)) {
	return known(fraction) ? el("span.meter", { style: `--share:${percent(fraction)}` }, text) : text;
}

/**
 * Measured shares can be a little below 0, or add up to over 1. The figures beside them say so.
 * @param {{colour: string, label: string, share: number}[]} parts
 */
function stackedBar(parts) {
	const shown = parts.filter(part => part.share > 0);
	const whole = Math.max(sumOf(shown, part => part.share), 1);

	return el("span.stacked", {}, shown.map(part => el("span", {
		title: `${part.label} ${share(part.share)}`,
		style: `width:${percent(part.share / whole)};background:var(--${part.colour})` })));
}

/**
 * Its content is made when it is first opened.
 * @param {string} title @param {() => Content} draw
 */
function fold(title, draw) {
	const details = el("details", {}, el("summary", {}, title));

	details.addEventListener("toggle", () => fill(details, {}, [draw()]), { once: true });
	return details;
}

/** @param {[string, Content][]} pairs Those with no content are left out. */
function facts(pairs) {
	return el("dl", {}, pairs.filter(([, content]) => content).map(([term, content]) =>
		[el("dt", {}, term), el("dd", {}, content)]));
}

/** The menu stays in sight, so the style is told its height, for links to land below it. */
function measureMenu() {
	document.documentElement.style.setProperty("--menu", `${document.querySelector("nav").offsetHeight}px`);
}

/** Go to the section or element that the view names. */
function scrollToView() {
	const target = document.getElementById(view.get("at") || [...view.keys()][0]);

	if (target) {
		measureMenu();
		target.tabIndex = -1;
		target.focus({ preventScroll: true });
		target.scrollIntoView();
	}
}

/**
 * A link to another view.
 * @param {Record<string, string>} changes @param {Content[]} content
 */
function link(changes, ...content) {
	return el("a", { href: `#${viewWith(changes)}`, onclick(/** @type {MouseEvent} */ event) {
		this.href = `#${viewWith(changes)}`;
		if (event.ctrlKey || event.metaKey || event.shiftKey)
			return;
		event.preventDefault();
		setView(changes);
		if (changes.at)
			scrollToView();
	} }, content);
}

/**
 * While a range is chosen, every heading says what time its figures cover.
 * @param {Span} [span]
 */
function scope(span) {
	return isNarrowed() && (span ? el("span.scope", {}, spanText(span)) :
		el("span.scope.whole", { title: "The page has these figures only for the whole run" },
			"whole run"));
}

/** @param {Content} title @param {Span} [span] */
function subheading(title, span) {
	return el("h3", {}, title, scope(span));
}
