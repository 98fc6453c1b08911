/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "read/input.h"
#include "read/stream.h"

#define MAGIC 0xc1fc1fc1
/* The clocks of two CPUs may be this far apart, and a thread may move between them. */
#define SKEW_TICKS (UINT64_C(1) << 12)
/* A smaller step back is older records, from a buffer that wrapped while it was being saved. */
#define WRAP_TICKS (UINT64_C(1) << 40)

bool
stream_fill(struct stream *stream, size_t size)
{
	/* Padding is stepped over whether it is in the file or not, so `at` may be past `end`. */
	size_t from = RTE_MIN(stream->at, stream->end), kept = stream->end - from, got;

	memmove(stream->buffer, stream->buffer + from, kept);
	got = fread(stream->buffer + kept, 1, STREAM_BUFFER - kept, stream->f);
	progress_add(got);
	stream->consumed += from;
	stream->at -= from;
	stream->end = kept + got;
	if (stream->at + size <= stream->end)
		return true;
	if (ferror(stream->f))
		stream->problem = "cannot be read to its end";
	else if (stream->at < stream->end)
		stream->problem = "is cut short in the middle of a record";
	return false;
}

bool
stream_step_back(struct stream *stream, uint64_t stamp)
{
	if (stream->stamp - stamp >= WRAP_TICKS)
		stream->stamp = stamp + STAMP_MASK + 1;
	else if (stream->stamp - stamp > SKEW_TICKS)
		stream->problem = "is torn, as when a trace is saved while its lcores are writing";
	return stream->problem == NULL;
}

static void
copy_text(const unsigned char *base, struct field field, char *text)
{
	size_t size = RTE_MIN(field.size, 32);

	memcpy(text, base + field.offset, size);
	text[size] = '\0';
}

void
stream_text(const struct stream *stream, enum field_name name, char *text)
{
	copy_text(stream->record, stream->metadata->fields[stream->point][name], text);
}

bool
stream_start(struct stream *stream, const struct metadata *metadata, FILE *f)
{
	const struct field *fields = metadata->stream;

	memset(stream, 0, offsetof(struct stream, buffer));
	stream->metadata = metadata;
	stream->f = f;
	if (!stream_fill(stream, metadata->stream_header_size)) {
		stream->problem = "is cut short in its header";
		return false;
	}
	if (stream_load(stream, stream->buffer + fields[FIELD_MAGIC].offset,
			fields[FIELD_MAGIC].size) != MAGIC) {
		stream->problem = "does not start as a stream of a trace does";
		return false;
	}
	stream->lcore = stream_load(stream, stream->buffer + fields[FIELD_CPU_ID].offset,
				    fields[FIELD_CPU_ID].size);
	copy_text(stream->buffer, fields[FIELD_NAME], stream->thread);
	stream->at = RTE_ALIGN_CEIL(metadata->stream_header_size, 8u);
	return true;
}
