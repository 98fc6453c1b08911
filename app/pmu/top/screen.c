/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The panel on a terminal, scrolled and kept up to date. */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include <curses.h>

#include "top/top.h"

/* A signal that comes just before a wait for a key is noticed after this long. */
#define WAIT_MAX_MS 250

static volatile sig_atomic_t stopping;

static void
stop(int signal __rte_unused)
{
	stopping = 1;
}

/* Cut at the edge, where curses would carry on in the next row. */
static void
draw_line(int row, const char *line)
{
	mbstate_t state = { 0 };
	size_t len = 0, step;
	int used = 0;
	wchar_t c;

	while ((step = mbrtowc(&c, line + len, strlen(line + len), &state)) - 1 < 4 &&
	       (used += wcwidth(c)) <= COLS)
		len += step;
	mvaddnstr(row, 0, line, (int)len);
}

/* Returns the first line that is shown, which is the wanted one if the text is that long. */
static int
draw(const json_t *view, int first)
{
	int count = 0, room = RTE_MAX(LINES - 1, 1);
	char *text = NULL, *rest, footer[96];
	size_t size;
	FILE *f = cli_need(open_memstream(&text, &size));

	top_panel(f, view, COLS);
	fclose(f);
	for (size_t i = 0; i < size; i++)
		count += text[i] == '\n';
	first = RTE_MIN(first, count - room);
	first = RTE_MAX(first, 0);
	erase();
	rest = text;
	for (int i = 0; i < RTE_MIN(count, first + room); i++) {
		const char *line = strsep(&rest, "\n");

		attrset(line[0] != ' ' ? A_BOLD : A_NORMAL);
		if (i >= first)
			draw_line(i - first, line);
	}
	snprintf(footer, sizeof(footer), "q quits. Lines %d-%d of %d%s", first + 1,
		 RTE_MIN(count, first + room), count, count > room ? "; the arrows scroll." : ".");
	attrset(A_REVERSE);
	draw_line(room, footer);
	refresh();
	free(text);
	return first;
}

static int
lines_to_scroll(int key)
{
	const int moves[][2] = { { KEY_UP, -1 },
				 { 'k', -1 },
				 { KEY_DOWN, 1 },
				 { 'j', 1 },
				 { KEY_PPAGE, 1 - LINES },
				 { KEY_NPAGE, LINES - 1 },
				 { ' ', LINES - 1 },
				 { KEY_HOME, -INT32_MAX / 2 },
				 { KEY_END, INT32_MAX / 2 } };

	for (size_t i = 0; i < RTE_DIM(moves); i++)
		if (moves[i][0] == key)
			return moves[i][1];
	return 0;
}

void
top_screen(struct input *input, int64_t interval_ns)
{
	json_t *view = input->look(input);
	int64_t due = clock_ns(CLOCK_MONOTONIC) + interval_ns;
	const struct sigaction action = { .sa_handler = stop };
	int first = 0, key;
	SCREEN *screen;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	screen = newterm(NULL, stdout, stdin);
	if (screen == NULL)
		cli_fail("this kind of terminal is not known. Set TERM, or use --once.");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	first = draw(view, first);
	/* A terminal that has hung up is one no more. */
	while (!stopping && isatty(STDIN_FILENO)) {
		int64_t left = due - clock_ns(CLOCK_MONOTONIC);

		timeout(left <= 0 ? 0 : (int)RTE_MIN(left / 1000000 + 1, (int64_t)WAIT_MAX_MS));
		key = getch();
		if (key == 'q' || key == 'Q')
			break;
		if (key == ERR && left <= 0) {
			json_decref(view);
			view = input->look(input);
			due = clock_ns(CLOCK_MONOTONIC) + interval_ns;
		}
		if (key != ERR || left <= 0)
			first = draw(view, first + lines_to_scroll(key));
	}
	endwin();
	delscreen(screen);
	json_decref(view);
}
