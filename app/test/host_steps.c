/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * An application that does to its process what daemons do, and knows nothing of the plugin. It runs
 * the steps that STEPS names, and prints what it found. Its arguments are EAL's.
 */

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rte_dev.h>
#include <rte_ethdev.h>
#include <rte_version.h>

#include "mock_driver.h"

#pragma weak mock

#define BURST 32
#define MBUFS 1023
#define OWN_FILE_SIZE 4096
#define NEED(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(99)))

static int eal_argc;
static char **eal_argv;
static struct rte_mempool *pool;
static _Atomic unsigned long forwarded;
static struct sigaction earlier;
static volatile sig_atomic_t caught;
static int nb_own_files, own_files[8192];

static void
eal(void)
{
	NEED(rte_eal_init(eal_argc, eal_argv) >= 0);
}

/* As an interpreter's foreign call does, this goes past LD_PRELOAD. */
static void
eal_by_handle(void)
{
	Dl_info library;

	NEED(dladdr(rte_version(), &library) != 0);
	NEED(((__typeof__(rte_eal_init) *)dlsym(dlopen(library.dli_fname, RTLD_LAZY),
						"rte_eal_init"))(eal_argc, eal_argv) >= 0);
}

static void
cleanup(void)
{
	NEED(rte_eal_cleanup() == 0);
}

static void
start(void)
{
	uint16_t port;

	if (pool == NULL)
		pool = rte_pktmbuf_pool_create("pool", MBUFS, 0, 0, 2176, SOCKET_ID_ANY);
	RTE_ETH_FOREACH_DEV(port) {
		NEED(rte_eth_dev_configure(port, 1, 1, &(struct rte_eth_conf){ 0 }) == 0);
		NEED(rte_eth_rx_queue_setup(port, 0, 128, SOCKET_ID_ANY, NULL, pool) == 0);
		NEED(rte_eth_tx_queue_setup(port, 0, 128, SOCKET_ID_ANY, NULL) == 0);
		NEED(rte_eth_dev_start(port) == 0);
	}
}

static void
nap(void)
{
	usleep(300 * 1000);
}

static void
forward(void)
{
	struct rte_mbuf *packets[BURST];

	for (unsigned int i = 0; i < 100; i++)
		forwarded +=
			rte_eth_tx_burst(0, 0, packets, rte_eth_rx_burst(0, 0, packets, BURST));
}

static void
repeat(void (*work)(void), double seconds)
{
	for (uint64_t end = rte_get_timer_cycles() + seconds * rte_get_timer_hz();
	     rte_get_timer_cycles() < end;)
		work();
}

static void
busy(void)
{
	repeat(forward, 2.5);
}

static void
spin(void)
{
	repeat(rte_pause, 0.5);
}

static int
spin_on_lcore(void *arg __rte_unused)
{
	spin();
	return 0;
}

static void
spinning_worker(void)
{
	rte_eal_remote_launch(spin_on_lcore, NULL, 1);
	rte_eal_wait_lcore(1);
}

static void
hang(void)
{
	puts("waiting");
	while (!caught)
		usleep(1000);
}

static void
replug(void)
{
	NEED(rte_eth_dev_stop(0) == 0 && rte_eth_dev_close(0) == 0);
	rte_eal_hotplug_remove("vdev", "net_null0");
	rte_eal_hotplug_remove("vdev", "net_null9");
	NEED(rte_eal_hotplug_add("vdev", "net_null9", "") == 0);
	start();
}

static void
churn(void)
{
	repeat(replug, 0.5);
}

/* Leave 23 mbufs for a while. */
static void
hoard(void)
{
	static struct rte_mbuf *all[MBUFS - 23];

	NEED(rte_pktmbuf_alloc_bulk(pool, all, RTE_DIM(all)) == 0);
	nap();
	nap();
	rte_pktmbuf_free_bulk(all, RTE_DIM(all));
}

static void
become_nobody(void)
{
	NEED(freopen("/dev/null", "w", stderr) != NULL);
	NEED(setgroups(0, NULL) == 0 && setgid(65534) == 0 && setuid(65534) == 0);
}

/* The child goes on, and the parent waits for it. */
static void
split(void)
{
	int status;

	if (fork() != 0)
		_exit(wait(&status) < 0 || status != 0);
}

static void
open_all(void)
{
	while (nb_own_files < (int)RTE_DIM(own_files) &&
	       (own_files[nb_own_files] = open("/dev/null", O_RDONLY)) >= 0)
		nb_own_files++;
	printf("opened %d\n", nb_own_files);
	while (nb_own_files > 0)
		close(own_files[--nb_own_files]);
}

static int
forward_in_turn(void *arg __rte_unused)
{
	forward();
	return 0;
}

static void
every_lcore(void)
{
	unsigned int id;

	RTE_LCORE_FOREACH_WORKER(id) {
		rte_eal_remote_launch(forward_in_turn, NULL, id);
		rte_eal_wait_lcore(id);
	}
}

/* Put a file of its own at each of the library's numbers. */
static void
take_over(void)
{
	static const char zeros[OWN_FILE_SIZE];
	DIR *dir = opendir("/proc/self/fd");
	const struct dirent *entry;

	while ((entry = readdir(dir)) != NULL) {
		char target[4096] = "";

		NEED(readlinkat(dirfd(dir), entry->d_name, target, sizeof(target) - 1) != 0);
		if (strstr(target, "perf_event") != NULL || strstr(target, ".jsonl") != NULL)
			own_files[nb_own_files++] = (int)strtol(entry->d_name, NULL, 10);
	}
	closedir(dir);
	for (int i = 0; i < nb_own_files; i++) {
		int fd = open(".", O_TMPFILE | O_RDWR, 0600);

		NEED(pwrite(fd, zeros, sizeof(zeros), 0) == sizeof(zeros));
		NEED(dup2(fd, own_files[i]) == own_files[i] && close(fd) == 0);
	}
}

static void
check_files(void)
{
	static const char zeros[OWN_FILE_SIZE];
	char data[2 * OWN_FILE_SIZE];
	int harmed = 0;

	for (int i = 0; i < nb_own_files; i++)
		harmed += pread(own_files[i], data, sizeof(data), 0) != OWN_FILE_SIZE ||
			  lseek(own_files[i], 0, SEEK_CUR) != 0 ||
			  memcmp(data, zeros, OWN_FILE_SIZE) != 0;
	printf("files %d\nharmed %d\n", nb_own_files, harmed);
}

static void
check_files_in_child(void)
{
	if (fork() == 0) {
		check_files();
		_exit(0);
	}
	wait(NULL);
}

static void
chain_to_earlier(int number)
{
	caught = 1;
	if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN)
		earlier.sa_handler(number);
}

static void
chain(void)
{
	NEED(sigaction(SIGTERM, &(struct sigaction){ .sa_handler = chain_to_earlier }, &earlier) ==
	     0);
	printf("default %d\n", earlier.sa_handler == SIG_DFL);
}

static void
terminate(void)
{
	kill(getpid(), SIGTERM);
}

/* It needs the signal blocked in EAL's threads too. */
static void
block(void)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
}

static void
take_signals(void)
{
	int count = 0;
	sigset_t all;

	sigfillset(&all);
	while (sigtimedwait(&all, NULL, &(struct timespec){ 0, 300 * 1000 * 1000 }) == SIGTERM)
		count++;
	printf("signals %d\n", count);
}

static void
run_threads(void *(*run)(void *), uintptr_t count)
{
	pthread_t threads[2];

	for (uintptr_t i = 0; i < count; i++)
		NEED(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
	for (uintptr_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *
register_and_hang(void *arg)
{
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(strtol(getenv("LCORE_CPU"), NULL, 10), &cpu);
	NEED(rte_thread_register() == 0 && sched_setaffinity(0, sizeof(cpu), &cpu) == 0);
	hang();
	return arg;
}

static void
late_lcore(void)
{
	run_threads(register_and_hang, 1);
}

static void *
stop_port(void *port)
{
	NEED(rte_eth_dev_stop((uintptr_t)port) == 0);
	return NULL;
}

/* Each thread waits in the driver for the other. */
static void
stop_together(void)
{
	static pthread_barrier_t meeting;

	pthread_barrier_init(&meeting, NULL, 2);
	mock.meeting = &meeting;
	run_threads(stop_port, 2);
	mock.meeting = NULL;
}

/* As a fail-safe port's hot-plug does: change ports under the lock that a read is waiting for. */
static void
stop_under_lock(void)
{
	pthread_mutex_lock(&mock.lock);
	nap();
	stop_port((void *)1);
	stop_port((void *)0);
	pthread_mutex_unlock(&mock.lock);
}

static void
read_last_port(void)
{
	NEED(rte_eth_stats_get(rte_eth_dev_count_avail() - 1, &(struct rte_eth_stats){ 0 }) == 0);
	mock.reads--;
}

static void
read_stats(void)
{
	repeat(read_last_port, 0.5);
}

static void
restart_port(void)
{
	NEED(rte_eth_dev_stop(0) == 0 && rte_eth_dev_start(0) == 0);
	usleep(3000);
}

static void
restart(void)
{
	repeat(restart_port, 0.5);
}

static void
bond(void)
{
	mock.is_bond = true;
}

static void
drop(void)
{
	mock.drops += 5;
}

#define STEP(name) { #name, name }

static const struct step {
	const char *name;
	void (*run)(void);
} steps[] = {
	STEP(become_nobody),
	STEP(block),
	STEP(bond),
	STEP(busy),
	STEP(chain),
	STEP(check_files),
	STEP(check_files_in_child),
	STEP(churn),
	STEP(cleanup),
	STEP(drop),
	STEP(eal),
	STEP(eal_by_handle),
	STEP(every_lcore),
	STEP(forward),
	STEP(hang),
	STEP(hoard),
	STEP(late_lcore),
	STEP(nap),
	STEP(open_all),
	STEP(read_stats),
	STEP(replug),
	STEP(restart),
	STEP(spin),
	STEP(spinning_worker),
	STEP(split),
	STEP(start),
	STEP(stop_together),
	STEP(stop_under_lock),
	STEP(take_over),
	STEP(take_signals),
	STEP(terminate),
};

int
main(int argc, char **argv)
{
	char *words = getenv("STEPS");

	eal_argc = argc;
	eal_argv = argv;
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (char *word; (word = strsep(&words, " ")) != NULL;) {
		const struct step *step = steps;

		while (strcmp(step->name, word) != 0)
			NEED(++step < steps + RTE_DIM(steps));
		step->run();
	}
	printf("forwarded %lu\n", forwarded);
	if (&mock != NULL)
		printf("reads %u\noverlaps %u\n", mock.reads, mock.overlaps);
	return 0;
}
