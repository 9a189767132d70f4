/* The service that releng/benchmark-emitters measures: benchmark with|without PORT THREADS. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <sys/socket.h>

#include "spanwake.h"

static bool traced;
static struct sockaddr_in client;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Spins for some time. A long step of the clock means that the thread was preempted, and counts little. */
static void work(long nanos) {
    for (long last = now(); nanos > 0;) {
        long step = now() - last;
        nanos -= step < 50000 ? step : 50000;
        last += step;
    }
}

static void child(const char *name, const spanwake_span *parent, long nanos) {
    spanwake_span span = spanwake_start(name, parent);
    spanwake_attach(&span);
    work(nanos);
    spanwake_attach(parent);
    spanwake_end(&span, SPANWAKE_UNSET);
}

static void request(long half) {
    if (!traced) {
        work(half);
        work(half);
        return;
    }
    spanwake_span span = spanwake_start("GET /orders/{id}", NULL);
    spanwake_attach(&span);
    child("load", &span, half);
    child("render", &span, half);
    spanwake_detach();
    spanwake_end(&span, SPANWAKE_UNSET);
}

static void *serve(void *unused) {
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    uint8_t millis;
    if (connect(connection, (struct sockaddr *)&client, sizeof client) != 0) {
        exit(1);
    }
    while (read(connection, &millis, 1) == 1) {
        request(millis ? millis * 500000L : 2000);
        if (write(connection, &millis, 1) != 1) {
            exit(1);
        }
    }
    return unused;
}

int main(int count, char **arguments) {
    if (count != 4) {
        return 2;
    }
    traced = strcmp(arguments[1], "with") == 0;
    client.sin_family = AF_INET;
    client.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    client.sin_port = htons((uint16_t)atoi(arguments[2]));
    if (traced) {
        spanwake_init("orders");
    }
    for (int i = atoi(arguments[3]); i > 0; i--) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, NULL);
    }
    pthread_exit(NULL);
}
