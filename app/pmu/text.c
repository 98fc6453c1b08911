/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "text.h"

struct glyph {
	char bytes[16];
	unsigned int width;
};

/* The length of the character at text, or 0 if it is not UTF-8. */
static size_t
decode(const char *text, wchar_t *c)
{
	size_t len = mbrtowc(c, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){ 0 });

	return len <= 4 && *c <= 0x10ffff ? len : 0;
}

/* These would reorder the rest of the line. */
static bool
is_directional(wchar_t c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static const char *
next_glyph(const char *text, struct glyph *glyph)
{
	wchar_t c;
	size_t len = decode(text, &c);

	if (len > 0 && wcwidth(c) >= 0 && !is_directional(c)) {
		snprintf(glyph->bytes, sizeof(glyph->bytes), "%.*s", (int)len, text);
		glyph->width = wcwidth(c);
	} else if (len > 1) {
		glyph->width =
			snprintf(glyph->bytes, sizeof(glyph->bytes), "\\u%04x", (unsigned int)c);
	} else {
		glyph->width = snprintf(glyph->bytes, sizeof(glyph->bytes), "\\x%02x",
					(unsigned char)*text);
	}
	return text + (len > 0 ? len : 1);
}

/* Write, if there is a stream, as much as fits. Returns the columns taken, and moves *text on. */
static unsigned int
put(FILE *f, const char **text, const char *end, unsigned int limit)
{
	unsigned int used = 0;
	struct glyph glyph;

	while (*text < end) {
		const char *next = next_glyph(*text, &glyph);

		if (glyph.width > limit - used)
			break;
		if (f != NULL)
			fputs(glyph.bytes, f);
		used += glyph.width;
		*text = next;
	}
	return used;
}

void
text_put(FILE *f, const char *text)
{
	put(f, &text, strchr(text, '\0'), UINT_MAX);
}

char *
text_visible(const char *text)
{
	/* No byte takes more than the four of \xNN. */
	char *visible = calloc(strlen(text) + 1, 4), *end = visible;
	struct glyph glyph;

	while (visible != NULL && *text != '\0') {
		text = next_glyph(text, &glyph);
		end = stpcpy(end, glyph.bytes);
	}
	return visible;
}

unsigned int
text_width(const char *text)
{
	return put(NULL, &text, strchr(text, '\0'), UINT_MAX);
}

void
text_put_padded(FILE *f, const char *text, unsigned int columns)
{
	unsigned int dots = text_width(text) > columns && columns > 3 ? 3 : 0;
	unsigned int used = put(f, &text, strchr(text, '\0'), columns - dots);

	fprintf(f, "%.*s%*s", (int)dots, "...", (int)(columns - dots - used), "");
}

void
text_put_wrapped(FILE *f, const char *text, unsigned int indent)
{
	unsigned int room = TEXT_COLUMNS - indent;
	const char *end = strchr(text, '\0');

	for (;;) {
		const char *stop = text, *blank;

		put(NULL, &stop, end, room);
		blank = stop < end ? memrchr(text, ' ', stop - text + 1) : NULL;
		put(f, &text, blank != NULL ? blank : stop, room);
		text += strspn(text, " ");
		fputc('\n', f);
		if (text == end)
			return;
		fprintf(f, "%*s", (int)indent, "");
	}
}

void
text_put_name(FILE *f, const char *name, unsigned int indent, unsigned int column)
{
	fprintf(f, "%*s", (int)indent, "");
	if (indent + text_width(name) <= column) {
		text_put_padded(f, name, column - indent);
		return;
	}
	text_put_wrapped(f, name, indent);
	fprintf(f, "%*s", (int)column, "");
}

void
text_mend(char *text)
{
	wchar_t c;

	while (*text != '\0') {
		size_t len = decode(text, &c);

		if (len == 0)
			*text++ = '?';
		text += len;
	}
}
