/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <rte_common.h>

#include "base/descriptors.h"
#include "store/io.h"

/* Reads start small, for those who want one line, and double. */
#define FIRST_STEP ((size_t)2 << 10)
#define LAST_STEP ((size_t)128 << 10)
/* On rows of digits, the usual level takes over twice the time to save an eighth. */
#define GZIP_LEVEL 4
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

/* clang-format off */
#define EACH_FUNCTION(X) \
	X(deflateInit2_) X(deflateBound) X(deflate) X(deflateEnd) X(gzdopen) X(gzbuffer) X(gzread) \
	X(gzseek64) X(gzdirect) X(gzerror) X(gzclearerr) X(gzclose)
/* clang-format on */
#define MEMBER(name) typeof(name) *name;
#define FIND(name) found = found && (zlib.name = dlsym(library, #name)) != NULL;

static struct {
	bool is_loaded;
	EACH_FUNCTION(MEMBER)
} zlib;

static void
load(void)
{
	void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
	bool found = library != NULL;

	EACH_FUNCTION(FIND)
	zlib.is_loaded = found;
}

int
pmu_zlib_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return zlib.is_loaded ? 0 : -ELIBACC;
}

int
pmu_gzip(const char *text, size_t len, char **packed, size_t *size)
{
	z_stream stream = { .next_in = (const Bytef *)text, .avail_in = len };
	bool done;

	*packed = NULL;
	if (zlib.deflateInit2_(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, 8,
			       Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof(stream)) != Z_OK)
		return -ENOMEM;
	stream.avail_out = zlib.deflateBound(&stream, len);
	*packed = malloc(stream.avail_out);
	stream.next_out = (Bytef *)*packed;
	done = *packed != NULL && zlib.deflate(&stream, Z_FINISH) == Z_STREAM_END;
	*size = stream.total_out;
	zlib.deflateEnd(&stream);
	if (done)
		return 0;
	free(*packed);
	*packed = NULL;
	return -ENOMEM;
}

int
pmu_gzip_write(int fd, const char *text, size_t len, off_t *size)
{
	size_t packed_len = 0;
	char *packed;
	int ret = pmu_gzip(text, len, &packed, &packed_len);

	if (ret == 0)
		ret = pmu_write_all(fd, packed, packed_len, *size);
	*size += (off_t)packed_len;
	free(packed);
	return ret;
}

/* A recording is worth a descriptor even when they are short. */
int
pmu_open_far(int dir, const char *path, int flags)
{
	int fd = dir == AT_FDCWD ? open(path, flags | O_CLOEXEC, 0666) :
				   openat(dir, path, flags | O_CLOEXEC, 0666);
	int copy = fd >= 0 ? pmu_descriptor_copy_far(fd, NULL) : -errno;

	if (fd < 0)
		return copy;
	if (copy < 0)
		return fd;
	close(fd);
	return copy;
}

int
pmu_write_all(int fd, const char *data, size_t len, off_t at)
{
	for (size_t done = 0; done < len;) {
		ssize_t more = pwrite(fd, data + done, len - done, at + (off_t)done);

		if (more < 0 && errno != EINTR)
			return -errno;
		done += more > 0 ? more : 0;
	}
	return 0;
}

int
pmu_reader_open(struct pmu_reader *reader, int fd)
{
	int ret = pmu_zlib_load();

	*reader = (struct pmu_reader){ .text = "", .step = FIRST_STEP };
	if (ret == 0 && (reader->file = zlib.gzdopen(fd, "r")) != NULL)
		return zlib.gzbuffer(reader->file, 4 * FIRST_STEP);
	close(fd);
	return ret < 0 ? ret : -ENOMEM;
}

/* Add to what is left in the buffer. False if there is no more. */
static bool
fill(struct pmu_reader *reader)
{
	int len, code;

	if (reader->at > 0)
		memmove(reader->buffer, reader->buffer + reader->at, reader->end - reader->at);
	reader->offset += (off_t)reader->at;
	reader->end -= reader->at;
	reader->at = 0;
	if (reader->end + reader->step >= reader->room) {
		size_t room = reader->end + reader->end / 2 + 2 * reader->step;
		char *buffer = realloc(reader->buffer, room);

		reader->error = buffer == NULL ? -ENOMEM : reader->error;
		if (buffer == NULL)
			return false;
		reader->buffer = buffer;
		reader->room = room;
	}
	len = reader->error == 0 ?
		      zlib.gzread(reader->file, reader->buffer + reader->end, reader->step) :
		      0;
	reader->step = RTE_MIN(2 * reader->step, LAST_STEP);
	reader->end += RTE_MAX(len, 0);
	reader->buffer[reader->end] = '\0';
	if (len > 0 || reader->error < 0)
		return len > 0;
	zlib.gzerror(reader->file, &code);
	reader->error = code == Z_OK	    ? 0 :
			code == Z_ERRNO	    ? -(errno ?: EIO) :
			code == Z_MEM_ERROR ? -ENOMEM :
					      -EBADMSG;
	/* A file that is being written may have more by the next call. */
	zlib.gzclearerr(reader->file);
	return false;
}

enum pmu_fetched
pmu_reader_next(struct pmu_reader *reader, size_t limit)
{
	const char *newline = NULL;
	size_t searched = 0;

	do {
		if (reader->end - reader->at > searched)
			newline = memchr(reader->buffer + reader->at + searched, '\n',
					 reader->end - reader->at - searched);
		searched = reader->end - reader->at;
	} while (newline == NULL && searched <= limit && fill(reader));
	reader->text = reader->buffer != NULL ? reader->buffer + reader->at : "";
	reader->len = newline != NULL ? (size_t)(newline - reader->text) : searched;
	if (reader->len > limit)
		return PMU_TOO_LONG;
	reader->at += reader->len + (newline != NULL);
	return newline != NULL ? PMU_WHOLE_LINE : reader->len > 0 ? PMU_CUT_LINE : PMU_NO_LINE;
}

bool
pmu_reader_is_packed(const struct pmu_reader *reader)
{
	return !zlib.gzdirect(reader->file);
}

void
pmu_reader_seek(struct pmu_reader *reader, off_t place)
{
	if (place >= reader->offset && place <= reader->offset + (off_t)reader->end) {
		reader->at = place - reader->offset;
		return;
	}
	if (zlib.gzseek64(reader->file, place, SEEK_SET) < 0)
		reader->error = -ESPIPE;
	reader->offset = place;
	reader->at = reader->end = 0;
	reader->step = 4 * FIRST_STEP;
}

void
pmu_reader_close(struct pmu_reader *reader)
{
	if (reader->file != NULL)
		zlib.gzclose(reader->file);
	free(reader->buffer);
	*reader = (struct pmu_reader){ .text = "" };
}
