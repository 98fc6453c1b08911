/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stddef.h>
#include <sys/mman.h>

#include "load.h"
#include "stream.h"

#define BUFFER_BYTES (2 << 20)
#define LINE_BYTES 64

#ifndef ISA_FLUSH_MANY
#define ISA_FLUSH_MANY ISA_FLUSH
#endif

/* After the flush, each read comes from memory, and each write has gone there. */
static void
pass(char *buffer, bool writes)
{
	for (size_t at = 0; at < BUFFER_BYTES; at += LINE_BYTES) {
		if (writes)
			*(volatile char *)&buffer[at] = 1;
		else
			(void)*(volatile char *)&buffer[at];
	}
	/* Otherwise a read, or a prefetch for one, could bring a line back after its flush. */
	__asm__ volatile(ISA_FLUSH_WAIT : : : "memory");
	for (size_t at = 0; at < BUFFER_BYTES; at += LINE_BYTES)
		__asm__ volatile(ISA_FLUSH_MANY : : [line] "r"(&buffer[at]) : "memory");
	__asm__ volatile(ISA_FLUSH_WAIT : : : "memory");
}

const char *
stream_run(bool writes)
{
	char *buffer;

	if (ISA_FLUSH[0] == '\0')
		return "user space cannot flush a cache line on this architecture";
	/* With pages of its own, and not the one page of zeros. */
	buffer = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (buffer == MAP_FAILED)
		return "there is no memory for the load";
	for (unsigned int i = 0; i < STREAM_BYTES / BUFFER_BYTES; i++)
		pass(buffer, writes);
	munmap(buffer, BUFFER_BYTES);
	return NULL;
}
