/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "copy.h"
#include "host.h"

void
ring_copies_add(struct ring_copies *copies, void *to, const void *from, size_t size)
{
	copies->to[copies->count] = (struct iovec){ to, size };
	copies->from[copies->count] = (struct iovec){ (void *)(uintptr_t)from, size };
	if (++copies->count == RING_COPIES)
		ring_copies_finish(copies);
}

void
ring_copies_finish(struct ring_copies *copies)
{
	int saved = errno;

	/* The kernel stops at the first that it cannot read. */
	for (unsigned int i = 0; i < copies->count; i++) {
		ssize_t done = process_vm_readv(gettid(), &copies->to[i], copies->count - i,
						&copies->from[i], copies->count - i, 0);

		if (done < 0 && (errno == EPERM || errno == ENOSYS))
			host_note("Rings and mempools are not watched: the program may not call "
				  "process_vm_readv().");
		while (i < copies->count && done >= (ssize_t)copies->to[i].iov_len)
			done -= (ssize_t)copies->to[i++].iov_len;
		if (i < copies->count)
			memset(copies->to[i].iov_base, 0, copies->to[i].iov_len);
	}
	copies->count = 0;
	errno = saved;
}

void
ring_copy(void *to, const void *from, size_t size)
{
	struct ring_copies one;

	one.count = 0;
	ring_copies_add(&one, to, from, size);
	ring_copies_finish(&one);
}
