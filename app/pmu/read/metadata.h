/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef METADATA_H
#define METADATA_H

/* The metadata of a trace, in the small dialect of CTF 1.8 that DPDK writes. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define METADATA_MAX_BYTES (16 << 20)
#define METADATA_MAX_FIELDS 128
#define METADATA_IDS 65536

struct field {
	uint16_t offset; /* From the start of the record, or of the stream. */
	uint16_t size; /* 0 if it is not there. */
};

/* The library's trace points, and their fields. */
enum point {
	POINT_NONE,
	POINT_OTHER,
	POINT_READ,
	POINT_ERROR,
	POINT_START,
	POINT_FULL,
	POINT_REGION,
	POINT_COST,
	POINT_STALL,
	POINT_EVENT_NAME,
	POINT_REGION_NAME,
	POINT_MODEL_NAME,
	POINTS
};
enum field_name {
	FIELD_INDEX,
	FIELD_VAL,
	FIELD_ERRNUM,
	FIELD_VERSION,
	FIELD_EPOCH,
	FIELD_LCORE,
	FIELD_TSC,
	FIELD_TIME_NS,
	FIELD_REGION,
	FIELD_FLAGS,
	FIELD_ITEMS,
	FIELD_SELF,
	FIELD_PART,
	FIELD_SCALE,
	FIELD_NAME,
	FIELD_UNIT,
	FIELD_MAGIC,
	FIELD_CPU_ID,
	FIELD_CAUSE,
	FIELD_RULED_OUT,
	FIELD_FAULTS,
	FIELD_LIMIT_NS,
	FIELD_START,
	FIELD_OFF_CPU,
	FIELDS
};

struct metadata {
	bool big_endian;
	uint64_t freq;
	uint64_t offset_s;
	uint64_t offset;
	char dpdk[64];
	unsigned int stream_header_size;
	struct field stream[FIELDS];
	struct field fields[POINTS][FIELDS];
	struct {
		uint16_t size; /* With its header, and without the padding after it. */
		uint8_t point; /* POINT_NONE for an id that cannot be stepped over. */
	} records[METADATA_IDS];
	char error[160];
};

/* Into a zeroed structure. Returns -1, with the line and the cause in error, on failure. */
int metadata_parse(struct metadata *metadata, const char *text, size_t size);

#endif /* METADATA_H */
