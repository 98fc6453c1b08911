/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TEXT_H
#define TEXT_H

/* Users' text on a terminal, where it must stay text. Needs a UTF-8 LC_CTYPE, which main() sets. */

#include <stdio.h>

#define TEXT_COLUMNS 100

/* Write text with its control characters, and bytes that are not UTF-8, as \xNN or \uNNNN. */
void text_put(FILE *f, const char *text);

/* The same as a new string or NULL, for a format that has escapes of its own to add. */
char *text_visible(const char *text);

/* The columns that text_put() takes. */
unsigned int text_width(const char *text);

/* The same in exactly so many columns: padded on the right, or cut with "..." at its end. */
void text_put_padded(FILE *f, const char *text, unsigned int columns);

/* The same after the cursor at column indent, folded at blanks, and with a newline. */
void text_put_wrapped(FILE *f, const char *text, unsigned int indent);

/* A name from the start of a line up to a column. One that is too long gets lines of its own. */
void text_put_name(FILE *f, const char *name, unsigned int indent, unsigned int column);

/* Replace bytes that are not UTF-8 with '?'. */
void text_mend(char *text);

#endif /* TEXT_H */
