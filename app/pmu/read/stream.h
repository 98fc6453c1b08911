/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef STREAM_H
#define STREAM_H

/* One thread's records in a trace, in order, with their timestamps carried over the wrap. */

#include <endian.h>
#include <stdio.h>
#include <string.h>

#include <rte_branch_prediction.h>

#include "read/metadata.h"

#define STREAM_BUFFER (256 << 10)
#define STAMP_BITS 48
#define STAMP_MASK ((UINT64_C(1) << STAMP_BITS) - 1)

struct stream {
	const struct metadata *metadata;
	FILE *f;
	uint32_t lcore;
	char thread[33];
	const char *problem; /* Why it ended early, or NULL. */
	uint64_t consumed; /* The bytes of the file that are before the buffer. */
	size_t at, end;
	/* The present record. */
	const unsigned char *record;
	enum point point;
	uint64_t stamp;
	unsigned char buffer[STREAM_BUFFER + 8]; /* stream_load() may look past the last field. */
};

/* Read the header. False, with the problem set, if it has none. */
bool stream_start(struct stream *stream, const struct metadata *metadata, FILE *f);

/* Have so many bytes in the buffer. */
bool stream_fill(struct stream *stream, size_t size);

/* The timestamp has gone back: it has wrapped, or the stream is torn here. */
bool stream_step_back(struct stream *stream, uint64_t stamp);

static inline uint64_t
stream_load(const struct stream *stream, const unsigned char *at, unsigned int size)
{
	unsigned int spare = 64 - 8 * size;
	uint64_t value;

	if (unlikely(size == 0 || size > 8))
		return 0;
	/* A copy of just so many bytes would take as long as all the rest of a record's work. */
	memcpy(&value, at, 8);
	return (unlikely(stream->metadata->big_endian) ? be64toh(value) :
							 le64toh(value) << spare) >>
	       spare;
}

/* A number in the present record, or 0 if the metadata gives it none of that name. */
static inline uint64_t
stream_field(const struct stream *stream, enum field_name name)
{
	struct field field = stream->metadata->fields[stream->point][name];

	return stream_load(stream, stream->record + field.offset, field.size);
}

/* A string in it, into 33 bytes. */
void stream_text(const struct stream *stream, enum field_name name, char *text);

static inline bool
stream_next(struct stream *stream)
{
	uint64_t header, stamp;
	unsigned int size;

	if (unlikely(stream->at + 8 > stream->end) && !stream_fill(stream, 8))
		return false;
	header = stream_load(stream, stream->buffer + stream->at, 8);
	size = stream->metadata->records[header >> STAMP_BITS].size;
	stream->point = stream->metadata->records[header >> STAMP_BITS].point;
	if (unlikely(stream->point == POINT_NONE || header == 0)) {
		stream->problem =
			"has a record that is torn, or that its metadata does not describe";
		return false;
	}
	if (unlikely(stream->at + size > stream->end) && !stream_fill(stream, size))
		return false;
	stamp = (stream->stamp & ~STAMP_MASK) | (header & STAMP_MASK);
	if (likely(stamp >= stream->stamp))
		stream->stamp = stamp;
	else if (!stream_step_back(stream, stamp))
		return false;
	stream->record = stream->buffer + stream->at;
	stream->at += (size + 7) & ~7u;
	return true;
}

#endif /* STREAM_H */
