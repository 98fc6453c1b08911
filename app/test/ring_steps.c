/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Uses of rings that are no pipeline, as steps that STEPS names. It is C and C++ alike, and FIRST
 * may name a header to include before any other.
 */

#ifdef FIRST
#include FIRST
#endif

#include <stdlib.h>
#include <unistd.h>

#include <rte_ethdev.h>
#include <rte_malloc.h>
#include <rte_ring.h>

#define ROUNDS 300
#define FEW 3
#define NEED(condition) ((condition) ? (void)0 : rte_exit(1, "failed: %s\n", #condition))
#define SINGLE (RING_F_SP_ENQ | RING_F_SC_DEQ)

/* Not a pointer's size, nor one that DPDK has a way of its own to copy. */
struct element {
	uint32_t words[3];
};

#define SIZE sizeof(struct element)

static void *in[FEW] = { in, &in[1], &in[2] }, *out[FEW];
static struct element elements_in[FEW] = { { { 1, 2, 3 } }, { { 4, 5, 6 } }, { { 7, 8, 9 } } };
static struct element elements_out[FEW];

static struct rte_ring *
make(const char *name, unsigned int size, unsigned int count, unsigned int flags)
{
	struct rte_ring *ring =
		rte_ring_create_elem(name, size, count, SOCKET_ID_ANY, flags | RING_F_EXACT_SZ);

	NEED(ring != NULL);
	return ring;
}

/* In each round a ring is filled, refuses once, is emptied, and is found empty once. */
#define FORM(name, flags, size, count, from, to, put, took, refused, get, gave, none) \
	do { \
		struct rte_ring *r = make(name, size, count, flags); \
		struct rte_ring_zc_data zc __rte_unused; \
		unsigned int left __rte_unused = 0; \
\
		for (unsigned int i = 0; i < ROUNDS; i++) { \
			memset(to, 0, sizeof(to)); \
			NEED((put) == (took)); \
			NEED((put) == (refused)); \
			NEED((get) == (gave)); \
			NEED((get) == (none)); \
			NEED(memcmp(from, to, (size) * (count)) == 0); \
		} \
		printf("moved %s %u\n", name, ROUNDS *(count)); \
	} while (0)

#define MANY(p, c, how, flags) \
	FORM(#p #how, flags, sizeof(void *), FEW, in, out, \
	     rte_ring_##p##enqueue_##how(r, in, FEW, &left) + left, FEW, 0, \
	     rte_ring_##c##dequeue_##how(r, out, FEW, NULL), FEW, 0); \
	FORM(#p #how "_elem", flags, SIZE, FEW, elements_in, elements_out, \
	     rte_ring_##p##enqueue_##how##_elem(r, elements_in, SIZE, FEW, NULL), FEW, 0, \
	     rte_ring_##c##dequeue_##how##_elem(r, elements_out, SIZE, FEW, &left) + left, FEW, 0)

#define ONE(p, c) \
	FORM(#p "one", 0, sizeof(void *), 1, in, out, rte_ring_##p##enqueue(r, in[0]), 0, \
	     -ENOBUFS, rte_ring_##c##dequeue(r, out), 0, -ENOENT); \
	FORM(#p "one_elem", 0, SIZE, 1, elements_in, elements_out, \
	     rte_ring_##p##enqueue_elem(r, elements_in, SIZE), 0, -ENOBUFS, \
	     rte_ring_##c##dequeue_elem(r, elements_out, SIZE), 0, -ENOENT)

static __rte_unused unsigned int
copy_zc(const struct rte_ring_zc_data *zc, void *table, size_t size, bool is_put)
{
	for (unsigned int i = 0; i < FEW; i++) {
		void *slot = i < zc->n1 ? RTE_PTR_ADD(zc->ptr1, i * size) :
					  RTE_PTR_ADD(zc->ptr2, (i - zc->n1) * size);
		void *own = RTE_PTR_ADD(table, i * size);

		memcpy(is_put ? slot : own, is_put ? own : slot, size);
	}
	return FEW;
}

#define STEPS(start, finish) ((start) == 0 ? 0 : ((finish), FEW))
#define TWO_STEPS(how) \
	FORM("peek_" #how, SINGLE, sizeof(void *), FEW, in, out, \
	     STEPS(rte_ring_enqueue_##how##_start(r, FEW, NULL), \
		   rte_ring_enqueue_finish(r, in, FEW)), \
	     FEW, 0, \
	     STEPS(rte_ring_dequeue_##how##_start(r, out, FEW, NULL), \
		   rte_ring_dequeue_finish(r, FEW)), \
	     FEW, 0); \
	FORM("peek_" #how "_elem", RING_F_MP_HTS_ENQ | RING_F_MC_HTS_DEQ, SIZE, FEW, elements_in, \
	     elements_out, \
	     STEPS(rte_ring_enqueue_##how##_elem_start(r, FEW, NULL), \
		   rte_ring_enqueue_elem_finish(r, elements_in, SIZE, FEW)), \
	     FEW, 0, \
	     STEPS(rte_ring_dequeue_##how##_elem_start(r, elements_out, SIZE, FEW, NULL), \
		   rte_ring_dequeue_elem_finish(r, FEW)), \
	     FEW, 0); \
	FORM("zc_" #how, SINGLE, sizeof(void *), FEW, in, out, \
	     STEPS(rte_ring_enqueue_zc_##how##_start(r, FEW, &zc, NULL), \
		   rte_ring_enqueue_zc_finish(r, copy_zc(&zc, in, sizeof(void *), true))), \
	     FEW, 0, \
	     STEPS(rte_ring_dequeue_zc_##how##_start(r, FEW, &zc, NULL), \
		   rte_ring_dequeue_zc_finish(r, copy_zc(&zc, out, sizeof(void *), false))), \
	     FEW, 0); \
	FORM("zc_" #how "_elem", SINGLE, SIZE, FEW, elements_in, elements_out, \
	     STEPS(rte_ring_enqueue_zc_##how##_elem_start(r, SIZE, FEW, &zc, NULL), \
		   rte_ring_enqueue_zc_elem_finish(r, copy_zc(&zc, elements_in, SIZE, true))), \
	     FEW, 0, \
	     STEPS(rte_ring_dequeue_zc_##how##_elem_start(r, SIZE, FEW, &zc, NULL), \
		   rte_ring_dequeue_zc_elem_finish(r, copy_zc(&zc, elements_out, SIZE, false))), \
	     FEW, 0)

#define EACH_MODE(how) \
	MANY(, , how, 0); \
	MANY(sp_, sc_, how, SINGLE); \
	MANY(mp_, mc_, how, 0); \
	MANY(mp_hts_, mc_hts_, how, RING_F_MP_HTS_ENQ | RING_F_MC_HTS_DEQ); \
	MANY(mp_rts_, mc_rts_, how, RING_F_MP_RTS_ENQ | RING_F_MC_RTS_DEQ); \
	TWO_STEPS(how)

static void
forms(void)
{
#ifndef FEW_FORMS
	EACH_MODE(bulk);
	EACH_MODE(burst);
	ONE(sp_, sc_);
	ONE(mp_, mc_);
#endif
	ONE(, );
}

/* More in one call than 16 bits can count. */
static void
huge(void)
{
	static uint32_t words[70000];
	struct rte_ring *r = make("huge", sizeof(words[0]), RTE_DIM(words), SINGLE);

	for (unsigned int i = 0; i < ROUNDS; i++) {
		unsigned int count = i % 2 ? 65536 : RTE_DIM(words);

		NEED(rte_ring_enqueue_burst_elem(r, words, sizeof(words[0]), count, NULL) == count);
		NEED(rte_ring_dequeue_burst_elem(r, words, sizeof(words[0]), count, NULL) == count);
	}
}

static void
put_back(void)
{
	struct rte_ring *r = make("peeked", sizeof(void *), FEW, SINGLE);

	NEED(rte_ring_enqueue_bulk(r, in, FEW, NULL) == FEW);
	for (unsigned int i = 0; i < ROUNDS; i++) {
		NEED(rte_ring_dequeue_bulk_start(r, out, FEW, NULL) == FEW);
		rte_ring_dequeue_finish(r, 0);
	}
}

static void
fill(struct rte_ring *r, unsigned int count)
{
	while (count-- > 0)
		NEED(rte_ring_enqueue(r, in) == 0);
}

/* A ring holds 300 for 0.4 s and then 100 for as long, and is reset. A pool lends all but 23. */
static void
depths(void)
{
	struct rte_mempool *pool = rte_mempool_create("lender", 1023, 64, 32, 0, NULL, NULL, NULL,
						      NULL, SOCKET_ID_ANY, 0);
	struct rte_ring *r = make("deep", sizeof(void *), 1000, 0);
	static void *objects[1000];

	make("unused", sizeof(void *), 10, 0);
	NEED(pool != NULL);
	for (size_t i = 0; i < RTE_DIM(objects); i++)
		NEED(rte_mempool_get(pool, &objects[i]) == 0);
	fill(r, 300);
	usleep(400000);
	rte_mempool_put_bulk(pool, objects, RTE_DIM(objects));
	NEED(rte_ring_dequeue_bulk(r, objects, 200, NULL) == 200);
	usleep(400000);
	rte_ring_reset(r);
}

/* Ring i is left with i % 7 objects, after one has gone through it. */
static void
thousands(void)
{
	for (unsigned int i = 0; i < 2400; i++) {
		char name[16];
		struct rte_ring *r;

		snprintf(name, sizeof(name), "r%u", i);
		r = make(name, sizeof(void *), 7, 0);
		fill(r, 1 + i % 7);
		NEED(rte_ring_dequeue(r, out) == 0);
	}
	usleep(100000);
}

/* Rings and pools come and go, and what takes their memory is all ones. */
static void
churn(void)
{
	for (unsigned int i = 0; i < 1500; i++) {
		struct rte_mempool *pool = rte_mempool_create("brief", 63, 64, 0, 0, NULL, NULL,
							      NULL, NULL, SOCKET_ID_ANY, 0);
		struct rte_ring *r = make(i % 2 ? "odd" : "even", sizeof(void *), 15, 0);
		void *litter;

		NEED(pool != NULL);
		fill(r, 5);
		usleep(i % 50 == 0 ? 15000 : 0);
		rte_ring_free(r);
		rte_mempool_free(pool);
		litter = rte_malloc(NULL, 1 << 16, 0);
		NEED(litter != NULL);
		memset(litter, 0xff, 1 << 16);
		rte_free(litter);
	}
}

static struct rte_ring *inner;
static eth_rx_burst_t null_receive;

static uint16_t
receive_by_ring(void *queue, struct rte_mbuf **packets, uint16_t room)
{

	/* Another thread would fill it. This fills it unseen, as DPDK's own code does. */
	room = null_receive(queue, packets, room);
	__rte_ring_do_enqueue_elem(inner, packets, sizeof(void *), room, RTE_RING_QUEUE_FIXED,
				   RTE_RING_SYNC_ST, NULL);
	return (uint16_t)rte_ring_dequeue_burst(inner, (void **)packets, room, NULL);
}

#ifdef __cplusplus
extern "C"
#endif
	void *
	rte_eth_dev_allocated(const char *name);

/* Forward 5,000 bursts from a driver that has a ring inside it. */
static void
driver(void)
{
	struct rte_mempool *pool = rte_pktmbuf_pool_create("pool", 1023, 0, 0, 256, SOCKET_ID_ANY);
	eth_rx_burst_t *receive = (eth_rx_burst_t *)rte_eth_dev_allocated("net_null0");
	static struct rte_eth_conf usual;
	struct rte_mbuf *packets[32];

	NEED(pool != NULL && receive != NULL && rte_eth_dev_configure(0, 1, 1, &usual) == 0);
	NEED(rte_eth_rx_queue_setup(0, 0, 512, SOCKET_ID_ANY, NULL, pool) == 0);
	NEED(rte_eth_tx_queue_setup(0, 0, 512, SOCKET_ID_ANY, NULL) == 0);
	inner = make("inner", sizeof(void *), 64, SINGLE);
	null_receive = *receive;
	*receive = receive_by_ring;
	NEED(rte_eth_dev_start(0) == 0);
	for (unsigned int i = 0; i < 5000; i++)
		NEED(rte_eth_tx_burst(0, 0, packets, rte_eth_rx_burst(0, 0, packets, 32)) == 32);
}

int
main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} steps[] = { { "forms", forms },	 { "huge", huge },   { "put_back", put_back },
		      { "depths", depths },	 { "churn", churn }, { "driver", driver },
		      { "thousands", thousands } };
	const char *wanted = getenv("STEPS");

	NEED(wanted != NULL && rte_eal_init(argc, argv) >= 0);
	for (size_t i = 0; i < RTE_DIM(steps); i++)
		if (strstr(wanted, steps[i].name) != NULL)
			steps[i].run();
	NEED(rte_eal_cleanup() == 0);
	/* The plugin goes on looking, where it has not seen that call. */
	usleep(strstr(wanted, "linger") != NULL ? 200000 : 0);
	return 0;
}
