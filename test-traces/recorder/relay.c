/* A service for the benchmark, whose spans are as hard to follow as a real one's.
 *     relay REQUESTS
 * An I/O thread starts each request and hands it to a worker. The worker queues for a pooled connection, calls a server
 * in another process, and hands the request back. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#include "spanwake.h"

enum { IO_THREADS = 16, WORKERS = 8, CONNECTIONS = 4 };

typedef struct { pthread_mutex_t lock; pthread_cond_t filled; void *items[IO_THREADS]; long taken, put; } Queue;
typedef struct { spanwake_span span; sem_t answered; } Request;

static Queue requests = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static Queue pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static atomic_long left;

static void put(Queue *queue, void *item) {
    pthread_mutex_lock(&queue->lock);
    queue->items[queue->put++ % IO_THREADS] = item;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->filled);
}
static void *take(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (queue->taken == queue->put) pthread_cond_wait(&queue->filled, &queue->lock);
    void *item = queue->items[queue->taken++ % IO_THREADS];
    pthread_mutex_unlock(&queue->lock);
    return item;
}
static void compute(long steps) { for (volatile long i = 0; i < steps; i++) {} }
static pthread_t spawn(const char *name, void *(*body)(void *), long argument) {
    pthread_t thread;
    pthread_create(&thread, 0, body, (void *)argument);
    pthread_setname_np(thread, name);
    return thread;
}

static void *serve(void *connection) {
    char message[SPANWAKE_TRACEPARENT_SIZE];
    while (recv((long)connection, message, sizeof message, MSG_WAITALL) > 0) {
        spanwake_span caller = spanwake_extract(message, strlen(message));
        spanwake_span span = spanwake_start("query", &caller);
        spanwake_attach(&span);
        usleep(200);
        spanwake_detach();
        spanwake_end(&span, SPANWAKE_OK);
        send((long)connection, message, sizeof message, 0);
    }
    return 0;
}
static void *work(void *unused) {
    for (;;) {
        Request *request = take(&requests);
        spanwake_attach(&request->span);
        compute(1000);
        long connection = (long)take(&pool);
        spanwake_span call = spanwake_start("call", &request->span);
        spanwake_attach(&call);
        char message[SPANWAKE_TRACEPARENT_SIZE];
        spanwake_inject(&call, message);
        send(connection, message, sizeof message, 0);
        recv(connection, message, sizeof message, MSG_WAITALL);
        spanwake_attach(&request->span);
        spanwake_end(&call, SPANWAKE_OK);
        put(&pool, (void *)connection);
        sem_post(&request->answered);
        spanwake_detach();
    }
}
static void *receive(void *unused) {
    static const char *const operations[] = {"GET /item", "GET /cart", "POST /order"};
    Request request;
    sem_init(&request.answered, 0, 0);
    for (long number; (number = left--) > 0;) {
        request.span = spanwake_start(operations[number % 3], NULL);
        spanwake_attach(&request.span);
        compute(500);
        put(&requests, &request);
        spanwake_detach();
        sem_wait(&request.answered);
        spanwake_attach(&request.span);
        compute(500);
        spanwake_detach();
        spanwake_end(&request.span, SPANWAKE_OK);
    }
    return 0;
}

int main(int argc, char **argv) {
    struct sockaddr_in address = {AF_INET, htons(7200), {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (argc != 2 || bind(listener, (void *)&address, sizeof address) || listen(listener, CONNECTIONS)) return 1;
    pid_t server = fork();
    spanwake_init(server ? "front" : "store");
    while (!server) spawn("connection", serve, accept(listener, 0, 0));

    sleep(5); /* until the recorder has found both rings */
    for (int i = 0; i < CONNECTIONS; i++) {
        long connection = socket(AF_INET, SOCK_STREAM, 0);
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
        connect(connection, (void *)&address, sizeof address);
        put(&pool, (void *)connection);
    }
    left = atol(argv[1]);
    pthread_t threads[IO_THREADS];
    for (int i = 0; i < WORKERS; i++) spawn("worker", work, 0);
    for (int i = 0; i < IO_THREADS; i++) threads[i] = spawn("io", receive, 0);
    for (int i = 0; i < IO_THREADS; i++) pthread_join(threads[i], 0);
    kill(server, SIGTERM);
}
