/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_IO_H
#define PMU_STORE_IO_H

/*
 * A recording's files, plain or gzip. zlib is loaded when it is first wanted, and never linked: a
 * program's link line may be from a release that did not name it. Failures are negative errnos.
 */

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define PMU_LINE_MAX (16 << 20)

/* 0, or -ELIBACC. Any thread. */
int pmu_zlib_load(void);

/* Append text to a file as one gzip member, and add its size to *size, which is where it goes. */
int pmu_gzip_write(int fd, const char *text, size_t len, off_t *size);

/* The same into memory from malloc(). */
int pmu_gzip(const char *text, size_t len, char **packed, size_t *size);

/* A descriptor that is out of the application's way, if there is room there. */
int pmu_open_far(int dir, const char *path, int flags);
int pmu_write_all(int fd, const char *data, size_t len, off_t at);

enum pmu_fetched {
	PMU_TOO_LONG = -1,
	PMU_NO_LINE,
	PMU_CUT_LINE, /* It has no newline. */
	PMU_WHOLE_LINE
};

/* Gives a file's lines, unpacked if need be. */
struct pmu_reader {
	const char *text; /* The latest line, which a newline or a null follows. */
	size_t len;
	int error; /* Why there are no more: 0, -EBADMSG if it cannot be unpacked, or another. */

	struct gzFile_s *file;
	char *buffer;
	size_t room, at, end, step;
	off_t offset; /* Of the buffer, in the unpacked text. */
};

/* It takes the descriptor over, even if it fails, and reads from where that is. */
int pmu_reader_open(struct pmu_reader *reader, int fd);
enum pmu_fetched pmu_reader_next(struct pmu_reader *reader, size_t limit);
void pmu_reader_close(struct pmu_reader *reader);
bool pmu_reader_is_packed(const struct pmu_reader *reader);

static inline off_t
pmu_reader_tell(const struct pmu_reader *reader)
{
	return reader->offset + (off_t)reader->at;
}

/* It is quick only in a plain file. */
void pmu_reader_seek(struct pmu_reader *reader, off_t place);

#endif /* PMU_STORE_IO_H */
