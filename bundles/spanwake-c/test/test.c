/* Each test runs in a process of its own, and plays the recorder by docs/reference/ring-format.md. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "units.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
/* The example of the W3C's Trace Context. */
#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define PARENT "00f067aa0ba902b7"

enum { START = 1, END, LOG, ATTACH, DETACH, THREADS = 4, LOGS = 20000 };

typedef struct {
    uint64_t stamp;
    uint16_t size;
    uint8_t kind, flags;
    uint32_t thread;
    uint64_t time;
    uint8_t body[4072];
} record;

static struct {
    int descriptor;
    uint32_t capacity;
    uint64_t key, position;
} reader;

/* The descriptor of the one ring that this process has open, or -1. */
static int find_ring(void) {
    int found = -1;
    for (int descriptor = 0; descriptor < 64; descriptor++) {
        char path[40], target[40] = {0};
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "memfd:spanwake")) {
            CHECK(found < 0);
            found = descriptor;
        }
    }
    return found;
}

static void get(void *into, size_t size, uint64_t offset) {
    CHECK(pread(reader.descriptor, into, size, (off_t)offset) == (ssize_t)size);
}

static void put(uint8_t value, off_t offset) { CHECK(pwrite(reader.descriptor, &value, 1, offset) == 1); }

static void start_recording(void) {
    char magic[12];
    spanwake_init("shop");
    reader.descriptor = find_ring();
    reader.position = 0;
    get(magic, 12, 0);
    CHECK(memcmp(magic, "SPANWAKE\1\0\0\0", 12) == 0);
    get(&reader.capacity, 4, 12);
    get(&reader.key, 8, 16);
    put(1, 128);
}

static bool next(record *into) {
    uint64_t offset = 4096 + reader.position % reader.capacity;
    get(into, 8, offset);
    if ((into->stamp ^ reader.key) != reader.position) {
        return false;
    }
    get(into, sizeof *into, offset);
    reader.position += into->size;
    put((uint8_t)(reader.position / (reader.capacity / 16)), 129);
    return true;
}

static record expect(int kind, int flags) {
    record one;
    CHECK(next(&one));
    CHECK(one.kind == kind && one.flags == flags && one.thread == (uint32_t)gettid() && one.size % 8 == 0);
    return one;
}

static void expect_nothing(void) {
    record one;
    CHECK(!next(&one));
}

static uint64_t word(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, 8);
    return value;
}

static uint64_t dropped(void) {
    uint64_t count;
    get(&count, 8, 64);
    return count;
}

static spanwake_span extract(const char *text) { return spanwake_extract(text, strlen(text)); }

static bool in_child(void (*test)(void)) {
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        test();
        exit(0);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

static void three_units_write_one_request(void) {
    start_recording();
    spanwake_span caller = extract("00-" TRACE "-" PARENT "-01");
    spanwake_span span = spanwake_start("GET /", &caller);
    spanwake_attach(&span);
    annotate_in_strict_c(&span, "hello");
    run_child_in_cpp(&span);
    spanwake_detach();
    spanwake_detach();
    spanwake_end(&span, SPANWAKE_OK);

    record start = expect(START, 1);
    CHECK(memcmp(start.body, "\x4b\xf9\x2f\x35\x77\xb3\x4d\xa6\xa3\xce\x92\x9d\x0e\x0e\x47\x36", 16) == 0);
    CHECK(memcmp(start.body + 16, span.span_id, 8) == 0);
    CHECK(memcmp(start.body + 24, "\x00\xf0\x67\xaa\x0b\xa9\x02\xb7\4\0shop\5\0GET /", 21) == 0);
    CHECK(memcmp(expect(ATTACH, 1).body, start.body, 24) == 0);
    CHECK(memcmp(expect(LOG, 0).body + 24, "\5\0hello", 7) == 0);
    record child = expect(START, 1);
    CHECK(memcmp(child.body, start.body, 16) == 0 && word(child.body + 24) == word(span.span_id));
    CHECK(word(child.body + 16) != word(span.span_id));
    CHECK(memcmp(expect(ATTACH, 1).body, child.body, 24) == 0);
    CHECK(memcmp(expect(ATTACH, 1).body, start.body, 24) == 0);
    CHECK(word(expect(END, 2).body + 24) == 0);
    uint64_t detached = expect(DETACH, 0).time;
    CHECK(word(expect(END, 1).body + 24) >= detached - start.time);
    expect_nothing();
}

static void nothing_is_written_until_a_recorder_asks(void) {
    spanwake_span span = spanwake_start("early", NULL);
    spanwake_attach(&span);
    spanwake_annotate(&span, "early");
    start_recording();
    expect_nothing();
    spanwake_end(&span, SPANWAKE_UNSET);
    CHECK(word(expect(END, 0).body + 24) == 0);
}

static void an_unsampled_span_only_detaches(void) {
    start_recording();
    spanwake_span sampled = spanwake_start(NULL, NULL), caller = extract("00-" TRACE "-" PARENT "-00");
    spanwake_attach(&sampled);
    spanwake_span span = spanwake_start("unsampled", &caller);
    spanwake_attach(&span);
    spanwake_end(&span, SPANWAKE_OK);
    spanwake_end(NULL, SPANWAKE_OK);
    expect(START, 1);
    expect(ATTACH, 1);
    expect(DETACH, 0);
    expect_nothing();
}

static void unsampled_spans_can_be_asked_for(void) {
    setenv("SPANWAKE_UNSAMPLED", "true", 1);
    start_recording();
    spanwake_span caller = extract("00-" TRACE "-" PARENT "-00");
    CHECK(!spanwake_start("unsampled", &caller).sampled);
    expect(START, 0);
}

static void long_text_is_cut_between_characters(void) {
    char text[2000] = "a";
    for (int i = 0; i < 900; i++) {
        strcat(text, "\xc3\xa9");
    }
    start_recording();
    spanwake_init(text);
    spanwake_start(text, NULL);
    record start = expect(START, 1);
    CHECK(start.body[32] + 256 * start.body[33] == 299 && start.body[333] + 256 * start.body[334] == 999);
}

static void traceparents_follow_the_standard(void) {
    static const char *const malformed[] = {
        "",
        "00-" TRACE "-" PARENT "-0",
        "00-" TRACE "-" PARENT "-01-more",
        "01-" TRACE "-" PARENT "-01more",
        "ff-" TRACE "-" PARENT "-01",
        "00-4BF92F3577B34DA6A3CE929D0E0E4736-" PARENT "-01",
        "00-00000000000000000000000000000000-" PARENT "-01",
        "00-" TRACE "-0000000000000000-01",
        "00-" TRACE "-" PARENT "-0g",
        "00_" TRACE "-" PARENT "-01",
    };
    char text[SPANWAKE_TRACEPARENT_SIZE];
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        spanwake_span none = extract(malformed[i]);
        spanwake_inject(&none, text);
        CHECK(!none.valid && !*text);
        spanwake_span root = spanwake_start("root", &none);
        CHECK(root.valid && root.sampled && word(root.trace_id) != 0);
    }
    CHECK(!spanwake_extract(NULL, 55).valid);
    spanwake_span span = extract(" \tcc-" TRACE "-" PARENT "-09-later ");
    spanwake_inject(&span, text);
    CHECK(strcmp(text, "00-" TRACE "-" PARENT "-01") == 0);
    span = spanwake_extract("00-" TRACE "-" PARENT "-00\r\n", 55);
    spanwake_inject(&span, text);
    CHECK(strcmp(text, "00-" TRACE "-" PARENT "-00") == 0);
}

static int finished;

static void *write_logs(void *span) {
    for (int i = 0; i < LOGS; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", gettid());
        spanwake_annotate(span, text);
        if (i % 200 == 0) {
            usleep(500);
        }
    }
    __atomic_fetch_add(&finished, 1, __ATOMIC_RELEASE);
    return NULL;
}

static void threads_write_whole_records_in_order_of_time(void) {
    setenv("SPANWAKE_RING_KIB", "64", 1);
    start_recording();
    spanwake_span span = spanwake_start("busy", NULL);
    uint64_t time = expect(START, 1).time, count = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_create(threads + i, NULL, write_logs, &span) == 0);
    }
    for (bool last = false; !last; sched_yield()) {
        last = __atomic_load_n(&finished, __ATOMIC_ACQUIRE) == THREADS;
        for (record log; next(&log); count++) {
            log.body[26 + log.body[24]] = 0;
            CHECK(log.kind == LOG && log.time >= time && atol((char *)log.body + 26) == log.thread);
            time = log.time;
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(count + dropped() == THREADS * LOGS);
}

static void *start_one(void *unused) {
    spanwake_start("first", NULL);
    return unused;
}

static void threads_that_begin_together_make_one_ring(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_create(threads + i, NULL, start_one, NULL) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(find_ring() >= 0);
}

static void a_full_ring_drops_and_recovers(void) {
    setenv("SPANWAKE_RING_KIB", "100", 1);
    start_recording();
    CHECK(reader.capacity == 65536);
    spanwake_span span = spanwake_start("busy", NULL);
    for (int i = 0; i < 2000; i++) {
        spanwake_annotate(&span, "line");
    }
    uint64_t count = 0;
    for (record one; next(&one);) {
        count++;
    }
    CHECK(dropped() > 0 && count + dropped() == 2001);
    for (int i = 0; i < 2000; i++) {
        spanwake_annotate(&span, "again");
        expect(LOG, 0);
    }
}

static spanwake_span inherited;
static int ids[2];

static void work_in_forked_child(void) {
    uint64_t parents_key = reader.key;
    spanwake_annotate(&inherited, "not for the parent's ring");
    start_recording();
    CHECK(reader.key != parents_key);
    spanwake_span span = spanwake_start("forked", &inherited);
    expect(START, 1);
    CHECK(write(ids[1], span.span_id, 8) == 8);
}

static void reuse_the_rings_descriptor(void) {
    CHECK(dup2(ids[0], reader.descriptor) == reader.descriptor);
    spanwake_init(NULL);
    CHECK(fcntl(reader.descriptor, F_GETFD) == 0);
}

static void a_forked_child_has_its_own_ring_and_ids(void) {
    uint8_t childs[8];
    start_recording();
    inherited = spanwake_start("parent", NULL);
    expect(START, 1);
    CHECK(pipe(ids) == 0 && in_child(work_in_forked_child) && in_child(reuse_the_rings_descriptor));
    expect_nothing();
    CHECK(read(ids[0], childs, 8) == 8 && memcmp(childs, spanwake_start("parent", &inherited).span_id, 8) != 0);
    expect(START, 1);
}

static void a_program_runs_on_without_a_ring(void) {
    struct rlimit small = {4096, 4096};
    CHECK(setrlimit(RLIMIT_FSIZE, &small) == 0);
    errno = EDOM;
    spanwake_span span = spanwake_start("limited", NULL);
    spanwake_attach(&span);
    spanwake_end(&span, SPANWAKE_OK);
    CHECK(errno == EDOM && span.valid && find_ring() < 0);
}

static void a_closed_standard_stream_stays_closed(void) {
    close(0);
    spanwake_init(NULL);
    CHECK(find_ring() > 2 && fcntl(0, F_GETFD) < 0);
}

#define RUN(test) (failures += in_child(test) ? 0 : (puts("FAILED: " #test), 1))

int main(void) {
    int failures = 0;
    RUN(three_units_write_one_request);
    RUN(nothing_is_written_until_a_recorder_asks);
    RUN(an_unsampled_span_only_detaches);
    RUN(unsampled_spans_can_be_asked_for);
    RUN(long_text_is_cut_between_characters);
    RUN(traceparents_follow_the_standard);
    RUN(threads_write_whole_records_in_order_of_time);
    RUN(threads_that_begin_together_make_one_ring);
    RUN(a_full_ring_drops_and_recovers);
    RUN(a_forked_child_has_its_own_ring_and_ids);
    RUN(a_program_runs_on_without_a_ring);
    RUN(a_closed_standard_stream_stays_closed);
    return failures;
}
