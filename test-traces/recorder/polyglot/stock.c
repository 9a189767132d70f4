/* The last of four services in a row: see Front.java. A request is a traceparent. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>

#include "spanwake.h"

enum { WORK_NS = 100000000, SLEEP_US = 150000 };

static long now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long compute(void) {
    long start = now(CLOCK_THREAD_CPUTIME_ID);
    while (now(CLOCK_THREAD_CPUTIME_ID) - start < WORK_NS) {
        for (volatile int i = 0; i < 100000; i++) {
        }
    }
    return now(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void serve(int client, const char *request, size_t length) {
    spanwake_span caller = spanwake_extract(request, length);
    spanwake_span span = spanwake_start("count", &caller);
    spanwake_attach(&span);
    long computed = compute();
    spanwake_annotate(&span, "waiting for the shelf");
    long before = now(CLOCK_MONOTONIC);
    usleep(SLEEP_US);
    long slept = now(CLOCK_MONOTONIC) - before;

    char traceparent[SPANWAKE_TRACEPARENT_SIZE];
    spanwake_inject(&span, traceparent);
    FILE *truth = fopen(getenv("TRUTH"), "a");
    fprintf(truth, "%.32s,stock,%ld,%ld\n", traceparent + 3, computed, slept);
    fclose(truth);
    send(client, traceparent + 3, 32, MSG_NOSIGNAL);
    spanwake_detach();
    spanwake_end(&span, SPANWAKE_OK);
}

int main(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8003), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(server, (struct sockaddr *)&address, sizeof address) != 0 || listen(server, 8) != 0) {
        return 1;
    }
    spanwake_init("stock");
    for (;;) {
        char request[100];
        int client = accept(server, NULL, NULL);
        ssize_t length = read(client, request, sizeof request);
        if (length > 0) {
            serve(client, request, (size_t)length);
        }
        close(client);
    }
}
