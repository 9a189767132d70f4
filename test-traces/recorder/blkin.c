/* Requests that are annotated as BlkKin does it. Each span's own measurements are appended to $SPANS. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "zipkin_tp.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { REQUESTS = 8, SLEEP_NS = 20000000 };
static FILE *truth;

static long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}
static void mark(Span *s, const char *label) {
    lttng_ust_tracepoint(zipkin, timestamp, s, label);
    s->last = now();
    if (!s->first) s->first = s->last;
}
static Span child(const Span *parent, const char *name) {
    return (Span){name, "osd.0", parent->trace, random() << 31 | random(), parent->id};
}
static void report(const Span *s, long slept) {
    fprintf(truth, "%032lx,%016lx,%016lx,%s,%s,%ld,%ld,,,%s,%ld\n", s->trace, s->id, s->parent, s->service, s->name,
        s->first, s->last - s->first, slept ? "timer" : "", slept);
}
static void *commit(void *span) {
    mark(span, "sub_op_commit_rec");
    return 0;
}

int main(void) {
    truth = fopen(getenv("SPANS"), "a");
    for (long i = 0; i < REQUESTS; i++) {
        long id = random() << 31 | random();
        Span op = {"op", "Objecter", id, id, 0};
        Span pg = child(&op, "pg op"), instant = child(&op, "queued"), moved = child(&op, "replica op");
        pthread_t other;
        mark(&op, "op submit");
        lttng_ust_tracepoint(zipkin, keyval_integer, &op, "tid", i);
        mark(&instant, "enqueue op");
        mark(&pg, "do request");
        lttng_ust_tracepoint(zipkin, keyval_string, &pg, "entity type", "client");
        nanosleep(&(struct timespec){0, SLEEP_NS}, 0);
        mark(&pg, "op commit");
        mark(&moved, "issue replication ops");
        pthread_create(&other, 0, commit, &moved);
        pthread_join(other, 0);
        mark(&op, "osd op reply");
        report(&op, SLEEP_NS);
        report(&pg, SLEEP_NS);
        report(&instant, 0);
        report(&moved, 0);
    }
    return fclose(truth);
}
