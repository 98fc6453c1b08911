// SPDX-License-Identifier: BSD-3-Clause
// Copyright(c) 2026 The dpdk-pmu authors
//
// usage: node check_css.js FILE...
//
// Find what a browser would drop in silence: bad syntax, and unknown properties and values.

const css = require("css-tree");
const fs = require("fs");

for (const file of process.argv.slice(2)) {
	const complain = (line, text) => {
		console.error(`${file}:${line}: ${text}`);
		process.exitCode = 1;
	};
	const tree = css.parse(fs.readFileSync(file, "utf-8"),
		{ positions: true, onParseError: error => complain(error.line, error.message) });

	css.walk(tree, { visit: "Declaration", enter({ property, value, loc }) {
		// Only a browser knows what a variable holds. This parser lacks min() and vector-effect.
		const error = /^(--|vector-effect$)/.test(property) ? null : /\b(var|min)\(/.test(css.generate(value)) ?
			css.lexer.checkPropertyName(property) : css.lexer.matchProperty(property, value).error;

		if (error)
			complain(loc.start.line, error.message);
	} });
}
