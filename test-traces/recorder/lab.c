/* Workloads with a planted cause of latency. Each span is also written to $SPANS with
 * the kernel's own accounting for its thread, which no trace analysis has a part in.
 *     lab SCENARIO ROUNDS MS [PEER]                                                    */
#define _GNU_SOURCE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "sync_tp.h"
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#define MS 1000000L

typedef struct { uint64_t high, low, id; } Context;
typedef struct { Context context; uint64_t parent; const char *op; long wall, start, cpu, queued; } Span;
static long rounds, unit;
static const char *service, *peer = "127.0.0.1";
static FILE *spans;
static int accounted = 1;

static long now(clockid_t clock) { struct timespec t; clock_gettime(clock, &t); return t.tv_sec * 1000000000L + t.tv_nsec; }
static void nap(long ns) { nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, 0); }
static void churn(long n) { for (volatile long i = 0; i < n; i++) {} }
static void spin(long ns) { for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ns; now(CLOCK_THREAD_CPUTIME_ID) < end;) churn(60000); }
static void name(const char *text) { pthread_setname_np(pthread_self(), text); }
static pthread_t go(void *(*body)(void *), long arg) { pthread_t t; pthread_create(&t, 0, body, (void *)arg); return t; }
static void crew(int n, void *(*body)(void *)) {
    pthread_t t[n];
    for (int i = 0; i < n; i++) t[i] = go(body, i);
    for (int i = 0; i < n; i++) pthread_join(t[i], 0);
}
static uint64_t fresh(void) {
    static __thread uint64_t x;
    if (!x) getrandom(&x, 8, GRND_INSECURE);
    x ^= x << 13; x ^= x >> 7; return x ^= x << 17;
}
static long run_queue_ns(void) {
    static __thread int fd;
    char text[96] = ""; long ran, queued = 0;
    if (!fd) fd = open("/proc/thread-self/schedstat", O_RDONLY);
    pread(fd, text, 95, 0); sscanf(text, "%ld %ld", &ran, &queued);
    return queued;
}
static Span begin(const char *op, const Context *parent) {
    Span s = {{parent ? parent->high : fresh(), parent ? parent->low : fresh(), fresh()}, parent ? parent->id : 0, op};
    if (accounted) { s.queued = run_queue_ns(); s.cpu = now(CLOCK_THREAD_CPUTIME_ID); }
    s.wall = now(CLOCK_REALTIME); s.start = now(CLOCK_MONOTONIC);
    lttng_ust_tracepoint(jaeger_ust, start_span, s.context.high, s.context.low, s.context.id, s.parent, op, s.wall);
    return s;
}
static void finish(Span *s, const char *cause, long cause_ns) {
    long elapsed = now(CLOCK_MONOTONIC) - s->start;
    lttng_ust_tracepoint(jaeger_ust, end_span, s->context.high, s->context.low, s->context.id, elapsed);
    if (!accounted) return;
    long cpu = now(CLOCK_THREAD_CPUTIME_ID) - s->cpu, queued = run_queue_ns() - s->queued;
    fprintf(spans, "%016lx%016lx,%016lx,%016lx,%s,%s,%ld,%ld,%ld,%ld,%s,%ld\n", s->context.high, s->context.low,
            s->context.id, s->parent, service, s->op, s->wall, elapsed, cpu, queued, cause, cause_ns);
}

/* C holds the lock, then A asks for it, then B. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t together;
static void *mutex_party(void *arg) {
    long who = (long)arg;
    name((const char *[]){"worker-C", "worker-A", "worker-B"}[who]);
    for (int i = 0; i < rounds; i++) {
        pthread_barrier_wait(&together); nap(5 * MS + who * unit / 2);
        Span s = begin((const char *[]){"C", "A", "B"}[who], 0);
        long asked = now(CLOCK_MONOTONIC); pthread_mutex_lock(&lock); long waited = now(CLOCK_MONOTONIC) - asked;
        spin(who ? unit : 2 * unit); pthread_mutex_unlock(&lock);
        finish(&s, who ? "lock" : "", who ? waited : 0);
    }
    return 0;
}
/* Pure computation: the cause (a CPU limit, a noisy neighbour) is set up from outside. */
static void compute(void) {
    for (int i = 0; i < rounds; i++) { Span s = begin("compute", 0); spin(i % 10 == 9 ? 8 * unit : unit); finish(&s, "", 0); nap(8 * MS); }
}
static void *compute_worker(void *arg) { name("worker"); compute(); return 0; }
static void hog(void) { name("batch-job"); for (int i = 0; i < rounds; i++) { spin(unit); nap(unit); } }
static void steady_hog(void) { name("batch-job"); for (;;) churn(60000); }
static volatile int done;
static void *compaction(void *arg) {
    char *block = aligned_alloc(4096, 1 << 19); memset(block, 1, 1 << 19); name("compaction");
    int fd = open("/data/table.sst", O_WRONLY | O_CREAT | O_DIRECT, 0644);
    while (!done) { nap(40 * unit); for (int i = 0; i < 4; i++) pwrite(fd, block, 1 << 19, (long)i << 19); }
    return 0;
}
static void disk(void) {
    char page[4096] = "x"; pthread_t background = go(compaction, 0);
    for (int i = 0; i < rounds; i++) {
        Span s = begin("put", 0); spin(unit / 4);
        int fd = open("/data/wal.log", O_WRONLY | O_CREAT | O_APPEND, 0644); write(fd, page, sizeof page);
        long asked = now(CLOCK_MONOTONIC); fsync(fd); long waited = now(CLOCK_MONOTONIC) - asked; close(fd);
        finish(&s, "fsync", waited); nap(unit);
    }
    done = 1; pthread_join(background, 0);
}
static struct sockaddr_in address(const char *host, int port) { return (struct sockaddr_in){AF_INET, htons(port), {inet_addr(host)}}; }
static int dial(const char *host, int port) {
    for (struct sockaddr_in to = address(host, port);; nap(200 * MS)) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (!connect(fd, (void *)&to, sizeof to)) return setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, 4), fd;
        close(fd);
    }
}
static int listener;
static void *backend_worker(void *arg) {
    int fd = accept(listener, 0, 0); name("backend");
    for (Context caller; read(fd, &caller, sizeof caller) > 0; write(fd, "k", 1)) {
        Span s = begin("lookup", &caller); spin(unit / 2);
        long asked = now(CLOCK_MONOTONIC); nap(fresh() % 4 ? unit : 5 * unit);
        finish(&s, "sleep", now(CLOCK_MONOTONIC) - asked);
    }
    return 0;
}
static void backend(void) {
    struct sockaddr_in on = address(peer, 7001); listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, 4); bind(listener, (void *)&on, sizeof on); listen(listener, 8);
    crew(2, backend_worker);
}
/* Calls the backend, which has spans, then a Redis server, which has none. */
static void *frontend(void *arg) {
    int back = dial(peer, 7001), cache = dial("127.0.0.1", 6379); char reply[64]; name("frontend");
    for (int i = 0; i < rounds; i++) {
        Span s = begin("GET /cart", 0); spin(unit / 2);
        Span call = begin("call backend", &s.context);
        write(back, &call.context, sizeof call.context); read(back, reply, 1); finish(&call, "", 0);
        Span get = begin("redis", &s.context);
        const char *command = i % 8 == 7 ? "EVAL \"for i=1,400000 do end\" 0\r\n" : "INCR hits\r\n";
        write(cache, command, strlen(command)); read(cache, reply, sizeof reply); finish(&get, i % 8 == 7 ? "redis-script" : "", 0);
        finish(&s, "", 0); nap(unit);
    }
    return close(back), NULL;
}
/* One thread serves every connection in turn. A client sends the time of its request, and has no spans. */
static int clients;
static void serve(void) {
    struct sockaddr_in on = address(peer, 7002); struct pollfd from[16]; long sent;
    listener = socket(AF_INET, SOCK_STREAM, 0); name("server");
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, 4); bind(listener, (void *)&on, sizeof on); listen(listener, 16);
    for (int i = 0; i < clients; i++) from[i] = (struct pollfd){accept(listener, 0, 0), POLLIN};
    for (int open = clients; open && poll(from, clients, -1) > 0;) for (int i = 0; i < clients; i++) if (from[i].revents) {
        if (read(from[i].fd, &sent, sizeof sent) <= 0) { close(from[i].fd); from[i].fd = -1; open--; continue; }
        Span s = begin("GET /item", 0); spin(unit); write(from[i].fd, "k", 1); finish(&s, "socket-queue", s.start - sent);
    }
}
static void *client(void *arg) {
    int fd = dial(peer, 7002); char reply; name("client"); nap(300 * MS);
    for (int i = 0; i < rounds; i++) { long sent = now(CLOCK_MONOTONIC); write(fd, &sent, sizeof sent); read(fd, &reply, 1); nap(unit); }
    return close(fd), NULL;
}
/* Three clients hand two tasks each to a pool of two threads, and wait for both. */
typedef struct { Context parent; long queued_at; sem_t *finished; } Task;
static Task tasks[4096]; static int head, tail; static sem_t waiting;
static void *pool_worker(void *arg) {
    for (name("pool");;) {
        sem_wait(&waiting); Task *task = &tasks[__sync_fetch_and_add(&head, 1)];
        long in_queue = now(CLOCK_MONOTONIC) - task->queued_at;
        Span s = begin("task", &task->parent); spin(unit / 4); nap(unit); finish(&s, "queue-before-start", in_queue);
        sem_post(task->finished);
    }
}
static void *pool_client(void *arg) {
    sem_t finished; sem_init(&finished, 0, 0); name("client");
    for (int i = 0; i < rounds; i++) {
        Span s = begin("fan-out", 0);
        pthread_mutex_lock(&lock);
        for (int k = 0; k < 2; k++) { tasks[tail++] = (Task){s.context, now(CLOCK_MONOTONIC), &finished}; sem_post(&waiting); }
        pthread_mutex_unlock(&lock);
        sem_wait(&finished); sem_wait(&finished); finish(&s, "", 0); nap(fresh() % (4 * unit));
    }
    return 0;
}
static void ten_calls(void) {
    for (int i = 0; i < rounds; i++) {
        Span s = begin("ten-calls", 0); struct timeval day; struct stat about; int word = 0;
        getpid(); getppid(); gettid(); gettimeofday(&day, 0); nap(unit);
        int fd = open("/tmp/note.txt", O_WRONLY | O_CREAT, 0644); write(fd, "hello", 5); fstat(fd, &about); close(fd);
        syscall(SYS_futex, &word, 129, 1, 0, 0, 0); finish(&s, "", 0);
    }
}
/* Many short contended requests, for benchmarks. */
static void *load(void *arg) {
    int fd = open("/dev/null", O_WRONLY); name("handler");
    for (int i = 0; i < rounds; i++) {
        Span s = begin(i % 3 ? "read" : "write", 0); churn(2000);
        Span inner = begin("store", &s.context);
        pthread_mutex_lock(&lock); for (int k = 0; k < 4; k++) write(fd, "x", 1); pthread_mutex_unlock(&lock);
        finish(&inner, "", 0); if (fresh() % 4 == 0) nap(unit); finish(&s, "", 0);
    }
    return 0;
}

int main(int argc, char **argv) {
    service = argv[1]; rounds = atol(argv[2]); unit = atol(argv[3]) * MS; if (argc > 4) peer = argv[4];
    spans = fopen(getenv("SPANS"), "a"); setvbuf(spans, malloc(1 << 22), _IOFBF, 1 << 22);
#define IS(word) !strcmp(service, word)
    if (IS("mutex")) { pthread_barrier_init(&together, 0, 3); crew(3, mutex_party); }
    if (IS("compute")) compute();
    if (IS("crowd")) crew(4, compute_worker);
    if (IS("hog")) hog();
    if (IS("steady-hog")) steady_hog();
    if (getenv("CLIENTS")) clients = atoi(getenv("CLIENTS"));
    if (IS("server")) serve();
    if (IS("clients")) crew(clients, client);
    if (IS("disk")) disk();
    if (IS("backend")) backend();
    if (IS("frontend")) crew(2, frontend);
    if (IS("pool")) { go(pool_worker, 0); go(pool_worker, 1); crew(3, pool_client); }
    if (IS("syscalls")) ten_calls();
    if (IS("load")) { accounted = 0; crew(32, load); }
    return fclose(spans);
}
