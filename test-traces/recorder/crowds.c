/* Workloads for the benchmark.
 *     crowds swarm CLIENTS CONNECTIONS   a thread for each TCP connection, which makes many system calls
 *     crowds queue THREADS ROUNDS        all threads queue on one mutex                                    */
#define _GNU_SOURCE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "sync_tp.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXCHANGES = 8 };
static long rounds;
static atomic_ulong ids;
static struct sockaddr_in address = {AF_INET};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t together;

/* A root's id is also its trace's. */
static uint64_t begin(const char *operation, uint64_t root) {
    uint64_t id = ++ids * 0x9E3779B97F4A7C15;
    lttng_ust_tracepoint(jaeger_ust, start_span, 0, root ? root : id, id, root, operation, 0);
    return id;
}
static void finish(uint64_t id, uint64_t root) { lttng_ust_tracepoint(jaeger_ust, end_span, 0, root ? root : id, id, 0); }

static void *serve(void *connection) {
    int peer = (long)connection;
    uint64_t message[64];
    struct stat status;
    while (recv(peer, message, sizeof message, MSG_WAITALL) > 0) {
        uint64_t root = message[0], span = begin("serve", root);
        int file = open("/etc/passwd", O_RDONLY);
        fstat(file, &status);
        for (int i = 0; i < 6; i++) pread(file, message, sizeof message, 0);
        close(file);
        finish(span, root);
        write(peer, message, sizeof message);
    }
    close(peer);
    return 0;
}
static void *accept_all(void *listener) {
    for (pthread_t thread;;) {
        pthread_create(&thread, 0, serve, (void *)(long)accept((long)listener, 0, 0));
        pthread_detach(thread);
    }
}
static void *call(void *unused) {
    for (long i = 0; i < rounds; i++) {
        int peer = socket(AF_INET, SOCK_STREAM, 0);
        connect(peer, (void *)&address, sizeof address);
        for (int k = 0; k < EXCHANGES; k++) {
            uint64_t span = begin("call", 0), message[64] = {span};
            write(peer, message, sizeof message);
            recv(peer, message, sizeof message, MSG_WAITALL);
            finish(span, 0);
        }
        close(peer);
    }
    return 0;
}
static void *queue(void *unused) {
    pthread_barrier_wait(&together);
    for (long i = 0; i < rounds; i++) {
        uint64_t span = begin("update", 0);
        pthread_mutex_lock(&lock);
        usleep(50);
        pthread_mutex_unlock(&lock);
        finish(span, 0);
        usleep(500); /* or it would take the lock again before the thread that it woke */
    }
    return 0;
}

int main(int argc, char **argv) {
    int count = atoi(argv[2]), swarm = !strcmp(argv[1], "swarm");
    pthread_t threads[count];
    rounds = atol(argv[3]);
    pthread_barrier_init(&together, 0, count);
    if (swarm) {
        long listener = socket(AF_INET, SOCK_STREAM, 0);
        address.sin_port = htons(7100);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        bind(listener, (void *)&address, sizeof address);
        listen(listener, 128);
        pthread_create(threads, 0, accept_all, (void *)listener);
    }
    for (int i = 0; i < count; i++) pthread_create(threads + i, 0, swarm ? call : queue, 0);
    for (int i = 0; i < count; i++) pthread_join(threads[i], 0);
}
