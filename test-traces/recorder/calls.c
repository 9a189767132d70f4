/* A front end and its back ends, for scenarios-network. Each reply says who served the call, so the truth needs no packet.
 *     calls front THREADS ROUNDS ADDRESS...   each request calls every HOST:PORT; writes its spans to $SPANS
 *     calls back NAME                         serves port 7001 in spans, with a thread for each connection
 *     calls plain NAME                        the same with no spans
 *     calls offload DEVICE gro|tso 0|1        turns an offload off or on, as ethtool -K does                      */
#define _GNU_SOURCE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "sync_tp.h"
#include <arpa/inet.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

/* Back ends answer at multiples of BEAT_NS, so that replies of several connections arrive together. */
enum { REPLY_BYTES = 96, BEAT_NS = 40000000, ROUNDS_PER_CONNECTION = 8 };
typedef struct { uint64_t trace, id; } Context;
typedef struct { Context context; uint64_t parent; const char *operation; long start; } Span;

static const char *name;
static char **addresses;
static int address_count, rounds, has_spans;
static FILE *truth;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static Span begin(const char *operation, const Context *parent) {
    Span span = {.parent = parent ? parent->id : 0, .operation = operation};
    getrandom(&span.context, sizeof span.context, GRND_INSECURE);
    if (parent) span.context.trace = parent->trace;
    span.start = now();
    lttng_ust_tracepoint(jaeger_ust, start_span, 0, span.context.trace, span.context.id, span.parent, operation, span.start);
    return span;
}

static long finish(const Span *span) {
    long elapsed = now() - span->start;
    lttng_ust_tracepoint(jaeger_ust, end_span, 0, span->context.trace, span->context.id, elapsed);
    return elapsed;
}

/* Replies with its address, its thread, its span, and when its sleep began and ended. */
static void *serve(void *connection) {
    int fd = (long)connection;
    char thread[16], reply[REPLY_BYTES] = "";
    Context caller;
    struct sockaddr_in self;
    getsockname(fd, (void *)&self, &(socklen_t){sizeof self});
    snprintf(thread, sizeof thread, "%s-%d", name, gettid());
    pthread_setname_np(pthread_self(), thread);
    while (recv(fd, &caller, sizeof caller, MSG_WAITALL) > 0) {
        Span span = has_spans ? begin(name, &caller) : (Span){0};
        long slept = now(), until = (slept / BEAT_NS + 2) * BEAT_NS;
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){until / 1000000000, until % 1000000000}, 0);
        if (has_spans) finish(&span);
        char id[17] = "";
        if (has_spans) sprintf(id, "%016lx", span.context.id);
        snprintf(reply, sizeof reply, "%s:7001,%s,%s,%ld,%ld", inet_ntoa(self.sin_addr), thread, id, slept, until);
        write(fd, reply, sizeof reply);
    }
    close(fd);
    return 0;
}

static void listen_forever(void) {
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    bind(listener, (void *)&(struct sockaddr_in){AF_INET, htons(7001)}, sizeof(struct sockaddr_in));
    listen(listener, 64);
    prctl(PR_SET_NAME, name);
    for (pthread_t thread;; pthread_detach(thread)) pthread_create(&thread, 0, serve, (void *)(long)accept(listener, 0, 0));
}

static int dial(const char *address) {
    char host[16];
    int port, fd = socket(AF_INET, SOCK_STREAM, 0);
    sscanf(address, "%15[^:]:%d", host, &port);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, (void *)&(struct sockaddr_in){AF_INET, htons(port), {inet_addr(host)}}, sizeof(struct sockaddr_in))) {
        perror(address);
        exit(1);
    }
    return fd;
}

static void call(int fd, const char *address, const Span *parent) {
    char reply[REPLY_BYTES];
    Span span = begin(address, &parent->context);
    write(fd, &span.context, sizeof span.context);
    recv(fd, reply, sizeof reply, MSG_WAITALL);
    long elapsed = finish(&span);
    fprintf(truth, "%016lx,%s,%ld,%ld,%s\n", span.context.id, address, span.start, elapsed, reply);
}

static void *client(void *index) {
    int fds[address_count];
    pthread_setname_np(pthread_self(), "front");
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; round % ROUNDS_PER_CONNECTION == 0 && i < address_count; i++) {
            if (round > 0) close(fds[i]);
            fds[i] = dial(addresses[i]);
        }
        Span span = begin("GET /cart", 0);
        for (int i = 0; i < address_count; i++) {
            int next = (i + (long)index) % address_count;
            call(fds[next], addresses[next], &span);
        }
        finish(&span);
    }
    return 0;
}

static int front(int threads) {
    pthread_t clients[threads];
    truth = fopen(getenv("SPANS"), "w");
    setvbuf(truth, malloc(1 << 22), _IOFBF, 1 << 22);
    fputs("span_id,operation,start_unix_ns,elapsed_ns,server,server_thread,server_span_id,slept_unix_ns,due_unix_ns\n", truth);
    for (long i = 0; i < threads; i++) pthread_create(&clients[i], 0, client, (void *)i);
    for (int i = 0; i < threads; i++) pthread_join(clients[i], 0);
    return fclose(truth);
}

static int offload(const char *device, const char *feature, int on) {
    struct ethtool_value value = {strcmp(feature, "gro") ? ETHTOOL_STSO : ETHTOOL_SGRO, on};
    struct ifreq request = {.ifr_data = (void *)&value};
    strncpy(request.ifr_name, device, IFNAMSIZ - 1);
    return ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCETHTOOL, &request) ? perror(device), 1 : 0;
}

int main(int argc, char **argv) {
    if (!strcmp(argv[1], "offload")) return offload(argv[2], argv[3], atoi(argv[4]));
    if (!strcmp(argv[1], "front")) {
        rounds = atoi(argv[3]);
        addresses = argv + 4;
        address_count = argc - 4;
        return front(atoi(argv[2]));
    }
    name = argv[2];
    has_spans = !strcmp(argv[1], "back");
    listen_forever();
}
