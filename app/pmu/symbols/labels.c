/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Frames as people and documents see them. */

#include <inttypes.h>
#include <string.h>

#include "cli.h"
#include "symbols/symbols.h"

char *
frame_label(const struct place *place, const struct frame *frame)
{
	if (frame->function != NULL)
		return cli_format("%s", frame->function);
	if (place->build->path[0] == '\0' || build_is_kernel(place->build))
		return cli_format("%s",
				  build_is_kernel(place->build) ? SYMBOLS_KERNEL : SYMBOLS_UNKNOWN);
	return cli_format("%s+0x%" PRIx64, basename(place->build->path), place->address);
}

static json_t *
frame_json(const struct place *place, const struct frame *frame, bool is_inlined)
{
	char *label = frame_label(place, frame);
	json_t *out =
		json_pack("{so so so* so* so* so* so* so*}", "function", cli_json_string(label),
			  "module", cli_json_string(basename(place->build->path)), "file",
			  frame->file != NULL ? cli_json_string(frame->file) : NULL, "line",
			  frame->line != 0 ? json_integer(frame->line) : NULL, "inlined",
			  is_inlined ? json_true() : NULL, "own", frame->own ? json_true() : NULL,
			  "kernel", build_is_kernel(place->build) ? json_true() : NULL, "unnamed",
			  frame->function == NULL ? json_true() : NULL);

	free(label);
	return cli_need(out);
}

json_t *
stack_json(const struct stack *stack)
{
	json_t *out = cli_need(json_array());

	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct frame *frames;
		unsigned int count = place_frames(stack->places[i], &frames);

		for (unsigned int f = 0; f < count; f++)
			json_array_append_new(
				out, frame_json(stack->places[i], &frames[f], f + 1 < count));
	}
	return out;
}
