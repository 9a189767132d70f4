/*
 * Spanwake's emitter for C11 and C++17: it writes a program's spans to a ring that `spanwake record` reads.
 * Include it in any number of files; there is nothing to link. docs/reference/emitter-c.md is the manual.
 *
 *     spanwake_span caller = spanwake_extract(traceparent, length);
 *     spanwake_span span = spanwake_start("GET /thumbnail", &caller);
 *     spanwake_attach(&span);
 *     ...
 *     spanwake_detach();
 *     spanwake_end(&span, SPANWAKE_OK);
 *
 * Any thread may call any function. None takes a lock, calls malloc, changes errno or fails. Names that end in an
 * underscore are private.
 *
 * SPDX-License-Identifier: EPL-2.0
 */
#ifndef SPANWAKE_H
#define SPANWAKE_H

#if !defined(__linux__) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || defined(__mips__)
#error "spanwake.h needs 64-bit little-endian Linux, and GCC or Clang"
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
#define SPANWAKE_CAST_(type, value) static_cast<type>(value)
#define SPANWAKE_NULL_ nullptr
extern "C" {
#else
#define SPANWAKE_CAST_(type, value) ((type)(value))
#define SPANWAKE_NULL_ NULL
#endif

/* A span of this process or of a caller. It is a plain value: copy it freely, also to other threads. */
typedef struct {
    uint8_t trace_id[16];
    uint8_t span_id[8];
    bool valid; /* false only if spanwake_extract found no span */
    bool sampled;
    bool remote;
    uint64_t request_start_; /* when it began, if it is a recorded request to this process */
} spanwake_span;

typedef enum { SPANWAKE_UNSET, SPANWAKE_OK, SPANWAKE_ERROR } spanwake_status;

/* The size of a traceparent, with its final zero. */
#define SPANWAKE_TRACEPARENT_SIZE 56

/*
 * Names the service and makes the process's ring. Call it at start-up, and again in a forked worker. Otherwise the first
 * span makes the ring, and a recorder takes a few tenths of a second to find it. The name may be NULL, and must stay
 * valid and unchanged.
 */
static inline void spanwake_init(const char *service);

/* Starts a span, without making it current. If `parent` is NULL or not valid, the span begins a new trace. */
static inline spanwake_span spanwake_start(const char *operation, const spanwake_span *parent);

/* Ends a span, on any thread. */
static inline void spanwake_end(const spanwake_span *span, spanwake_status status);

/* From now on, the calling thread works for this span alone. After a child span, attach its parent again. */
static inline void spanwake_attach(const spanwake_span *span);

/* From now on, the calling thread works for no span. */
static inline void spanwake_detach(void);

/* Adds a line to a span's log. */
static inline void spanwake_annotate(const spanwake_span *span, const char *text);

/* Reads the value of a W3C traceparent header, which may be NULL. The result is not valid if that is malformed. */
static inline spanwake_span spanwake_extract(const char *traceparent, size_t length);

/* Writes the traceparent that makes a span the parent of a callee's. It is empty if the span is not valid. */
static inline void spanwake_inject(const spanwake_span *span, char traceparent[SPANWAKE_TRACEPARENT_SIZE]);

/* ---- The rest is private. docs/reference/ring-format.md describes what it writes. ---- */

/* A strict -std=c11 hides these, and a header cannot undo that once another has been included. */
extern long spanwake_syscall_(long number, ...) __asm__("syscall");
extern int spanwake_clock_gettime_(int which, struct timespec *now) __asm__("clock_gettime");
enum {
    SPANWAKE_CLOCK_MONOTONIC_ = 1,
    SPANWAKE_GRND_NONBLOCK_ = 1,
    SPANWAKE_MFD_CLOEXEC_ = 1,
    SPANWAKE_MADV_WIPEONFORK_ = 18,
    SPANWAKE_MAP_ANONYMOUS_ = 0x20,
    SPANWAKE_F_DUPFD_CLOEXEC_ = 1030
};

enum { SPANWAKE_START_ = 1, SPANWAKE_END_, SPANWAKE_LOG_, SPANWAKE_ATTACH_, SPANWAKE_DETACH_ };
enum {
    SPANWAKE_PAGE_ = 4096,
    SPANWAKE_DROPPED_ = 64,
    SPANWAKE_WANTED_ = 128,
    SPANWAKE_FREED_ = 129,
    SPANWAKE_OFFER_ = 0x5350414E,
    SPANWAKE_CHUNKS_ = 16,
    SPANWAKE_BODY_ = 24,
    SPANWAKE_LONGEST_TEXT_ = 1000,
    SPANWAKE_LONGEST_SERVICE_ = 300,
    SPANWAKE_SECOND_ = 1000000000
};

/* What a forked child must not inherit. It lies in a page that the kernel wipes for the child, however that is made. */
typedef struct {
    uint8_t *ring; /* NULL until the others are set */
    uint64_t key;  /* 0 until a thread begins to make the ring */
    uint64_t capacity;
    int chunk_shift;
    bool unsampled_too;
    uint64_t position __attribute__((aligned(64)));
    uint64_t full_at;
    uint64_t full_since;
} spanwake_process_;

/* What a forked child inherits: with the ring's file, it can release its parent's. */
typedef struct {
    spanwake_process_ *process;
    const char *service;
    bool hopeless;
    void *mapping;
    size_t size;
    int descriptor;
    struct stat file;
} spanwake_globals_;

typedef struct {
    uint64_t key; /* of the process for which the rest holds */
    uint64_t random;
    uint32_t id;
    bool attached;
} spanwake_thread_;

/* The linker keeps one of each. A version of this header with another layout must rename them. */
extern spanwake_globals_ spanwake_globals_v1_;
extern __thread spanwake_thread_ spanwake_thread_v1_;
__attribute__((weak, visibility("default"))) spanwake_globals_ spanwake_globals_v1_;
__attribute__((weak, visibility("default"))) __thread spanwake_thread_ spanwake_thread_v1_;

static inline uint64_t spanwake_now_(void) {
    struct timespec now = {0, 0};
    spanwake_clock_gettime_(SPANWAKE_CLOCK_MONOTONIC_, &now);
    return SPANWAKE_CAST_(uint64_t, now.tv_sec) * SPANWAKE_SECOND_ + SPANWAKE_CAST_(uint64_t, now.tv_nsec);
}

static inline uint64_t spanwake_seed_(void) {
    int saved = errno;
    uint64_t seed = 0;
    if (spanwake_syscall_(SYS_getrandom, &seed, sizeof seed, SPANWAKE_GRND_NONBLOCK_) < 0) {
        seed = spanwake_now_() ^ SPANWAKE_CAST_(uint64_t, spanwake_syscall_(SYS_gettid)) << 42;
    }
    errno = saved;
    return seed;
}

static inline uint64_t spanwake_option_(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text && *text >= '0' && *text <= '9' ? strtoul(text, SPANWAKE_NULL_, 10) : otherwise;
}

static inline bool spanwake_is_mapped_(void *address) {
    void *failed;
    memset(&failed, 0xFF, sizeof failed);
    return address != failed;
}

/* Releases the ring that a parent left. The child may since have closed the descriptor and reused its number. */
static inline void spanwake_release_inherited_(spanwake_globals_ *globals) {
    struct stat file;
    if (globals->mapping) {
        munmap(globals->mapping, globals->size);
        globals->mapping = SPANWAKE_NULL_;
        if (fstat(globals->descriptor, &file) == 0 && file.st_dev == globals->file.st_dev &&
            file.st_ino == globals->file.st_ino) {
            close(globals->descriptor);
        }
    }
}

/* Makes and maps a ring's file. */
static inline bool spanwake_map_(spanwake_globals_ *globals, size_t size) {
    struct rlimit limit;
    /* A file that passes this limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size) {
        return false;
    }
    int lowest = SPANWAKE_CAST_(int, spanwake_syscall_(SYS_memfd_create, "spanwake", SPANWAKE_MFD_CLOEXEC_));
    if (lowest < 0) {
        return false;
    }
    /* If the program has closed a standard stream, what it prints must not go into the ring. */
    int descriptor = fcntl(lowest, SPANWAKE_F_DUPFD_CLOEXEC_, 3);
    close(lowest);
    if (descriptor < 0) {
        return false;
    }
    if (spanwake_syscall_(SYS_fchmod, descriptor, 0600) == 0 && fstat(descriptor, &globals->file) == 0 &&
        spanwake_syscall_(SYS_fallocate, descriptor, 0, 0L, size) == 0) {
        void *mapping = mmap(SPANWAKE_NULL_, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (spanwake_is_mapped_(mapping)) {
            globals->mapping = mapping;
            globals->size = size;
            globals->descriptor = descriptor;
            return true;
        }
    }
    close(descriptor);
    return false;
}

/* Makes the ring and offers it. It returns NULL if there is to be none, or can be none. */
static inline uint8_t *spanwake_make_ring_(spanwake_process_ *process, uint64_t key) {
    spanwake_globals_ *globals = &spanwake_globals_v1_;
    spanwake_release_inherited_(globals);
    uint64_t kibibytes = spanwake_option_("SPANWAKE_RING_KIB", 4096);
    uint32_t capacity = 64 << 10;
    for (process->chunk_shift = 12; capacity < 64 << 20 && capacity >> 9 <= kibibytes; capacity *= 2) {
        process->chunk_shift++;
    }
    if (kibibytes == 0 || !spanwake_map_(globals, SPANWAKE_PAGE_ + capacity + SPANWAKE_PAGE_)) {
        return SPANWAKE_NULL_;
    }
    uint8_t *ring = SPANWAKE_CAST_(uint8_t *, globals->mapping);
    uint32_t version = 1;
    memcpy(ring, "SPANWAKE", 8);
    memcpy(ring + 8, &version, 4);
    memcpy(ring + 12, &capacity, 4);
    memcpy(ring + 16, &key, 8);
    const char *unsampled = getenv("SPANWAKE_UNSAMPLED");
    process->unsampled_too = unsampled && strcmp(unsampled, "true") == 0;
    process->capacity = capacity;

    struct flock offer;
    memset(&offer, 0, sizeof offer);
    offer.l_type = F_WRLCK;
    offer.l_start = SPANWAKE_OFFER_;
    offer.l_len = 1;
    if (fcntl(globals->descriptor, F_SETLK, &offer) != 0) {
        spanwake_release_inherited_(globals);
        return SPANWAKE_NULL_;
    }
    return ring;
}

static inline void spanwake_await_recorder_(const uint8_t *ring) {
    uint64_t since = spanwake_now_();
    uint64_t seconds = spanwake_option_("SPANWAKE_WAIT", 0);
    struct timespec pause = {0, 5000000};
    while (!__atomic_load_n(ring + SPANWAKE_WANTED_, __ATOMIC_RELAXED) &&
           (spanwake_now_() - since) / SPANWAKE_SECOND_ < seconds) {
        spanwake_syscall_(SYS_nanosleep, &pause, 0L);
    }
}

/* Maps the process's page. If several threads do so at once, the first one's counts. */
static inline spanwake_process_ *spanwake_make_process_(void) {
    spanwake_process_ *earlier = SPANWAKE_NULL_;
    void *page =
        mmap(SPANWAKE_NULL_, SPANWAKE_PAGE_, PROT_READ | PROT_WRITE, MAP_PRIVATE | SPANWAKE_MAP_ANONYMOUS_, -1, 0);
    spanwake_process_ *ours = SPANWAKE_CAST_(spanwake_process_ *, page);
    if (!spanwake_is_mapped_(page)) {
        return earlier;
    } else if (spanwake_syscall_(SYS_madvise, page, sizeof *ours, SPANWAKE_MADV_WIPEONFORK_) == 0 &&
               __atomic_compare_exchange_n(&spanwake_globals_v1_.process, &earlier, ours, false, __ATOMIC_ACQ_REL,
                                           __ATOMIC_ACQUIRE)) {
        return ours;
    }
    munmap(page, SPANWAKE_PAGE_);
    return earlier;
}

/* Runs once in each process. Other threads do not wait for it: until it is done, they write nothing. */
__attribute__((cold)) static inline void spanwake_set_up_(spanwake_process_ *process) {
    int saved = errno;
    uint64_t none = 0;
    uint64_t key = spanwake_seed_() | UINT64_C(1) << 63;
    process = process ? process : spanwake_make_process_();
    if (!process) {
        __atomic_store_n(&spanwake_globals_v1_.hopeless, true, __ATOMIC_RELAXED);
    } else if (__atomic_compare_exchange_n(&process->key, &none, key, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        /* A forked child expects a recorder only while its parent has one. */
        const uint8_t *parents = SPANWAKE_CAST_(const uint8_t *, spanwake_globals_v1_.mapping);
        bool expected = !parents || parents[SPANWAKE_WANTED_];
        uint8_t *ring = spanwake_make_ring_(process, key);
        __atomic_store_n(&process->ring, ring, __ATOMIC_RELEASE);
        if (ring && expected) {
            spanwake_await_recorder_(ring);
        }
    }
    errno = saved;
}

/* Sets the process up if it is not, and returns the calling thread's state. */
static inline spanwake_thread_ *spanwake_this_thread_(void) {
    spanwake_thread_ *thread = &spanwake_thread_v1_;
    spanwake_process_ *process = __atomic_load_n(&spanwake_globals_v1_.process, __ATOMIC_ACQUIRE);
    uint64_t key = process ? __atomic_load_n(&process->key, __ATOMIC_RELAXED) : 0;
    if (key == 0 && !__atomic_load_n(&spanwake_globals_v1_.hopeless, __ATOMIC_RELAXED)) {
        spanwake_set_up_(process);
        process = __atomic_load_n(&spanwake_globals_v1_.process, __ATOMIC_ACQUIRE);
        key = process ? __atomic_load_n(&process->key, __ATOMIC_RELAXED) : 0;
    }
    /* With no page, a fork cannot be noticed. A new seed each time keeps a child's ids from being its parent's. */
    if (key == 0 || thread->key != key) {
        thread->key = key;
        thread->random = spanwake_seed_();
        thread->id = SPANWAKE_CAST_(uint32_t, spanwake_syscall_(SYS_gettid));
        thread->attached = false;
    }
    return thread;
}

/* The process, if a recorder wants its events. */
static inline spanwake_process_ *spanwake_recorded_(void) {
    spanwake_process_ *process = __atomic_load_n(&spanwake_globals_v1_.process, __ATOMIC_ACQUIRE);
    uint8_t *ring = process ? __atomic_load_n(&process->ring, __ATOMIC_ACQUIRE) : SPANWAKE_NULL_;
    return ring && __atomic_load_n(ring + SPANWAKE_WANTED_, __ATOMIC_RELAXED) ? process : SPANWAKE_NULL_;
}

static inline bool spanwake_emits_(const spanwake_process_ *process, const spanwake_span *span) {
    return process && span && span->valid && !span->remote && (span->sampled || process->unsampled_too);
}

/* Writes 8 random bytes, by SplitMix64. They are never all zero, which no id may be. */
static inline void spanwake_random_(spanwake_thread_ *thread, uint8_t *id) {
    uint64_t bits = thread->random += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    bits ^= bits >> 31;
    bits += bits == 0;
    memcpy(id, &bits, 8);
}

static inline uint64_t *spanwake_word_(uint8_t *ring, uint64_t offset) {
    return SPANWAKE_CAST_(uint64_t *, SPANWAKE_CAST_(void *, ring + offset));
}

/* Counts a dropped record. A recorder that leaves the ring full for ten seconds is taken to be dead. */
__attribute__((cold)) static inline void spanwake_drop_(spanwake_process_ *process, uint64_t position, uint64_t now) {
    __atomic_fetch_add(spanwake_word_(process->ring, SPANWAKE_DROPPED_), 1, __ATOMIC_RELAXED);
    if (__atomic_load_n(&process->full_at, __ATOMIC_ACQUIRE) != position) {
        __atomic_store_n(&process->full_since, now, __ATOMIC_RELAXED);
        __atomic_store_n(&process->full_at, position, __ATOMIC_RELEASE);
    } else if (now > __atomic_load_n(&process->full_since, __ATOMIC_RELAXED) + UINT64_C(10) * SPANWAKE_SECOND_) {
        __atomic_store_n(process->ring + SPANWAKE_WANTED_, 0, __ATOMIC_RELAXED);
    }
}

/* Takes room for a record, and reads the clock within that step, so that the records are in order of time. */
static inline bool spanwake_reserve_(spanwake_process_ *process, size_t size, uint64_t *position, uint64_t *now) {
    for (;;) {
        uint64_t head = __atomic_load_n(&process->position, __ATOMIC_ACQUIRE);
        uint8_t freed = __atomic_load_n(process->ring + SPANWAKE_FREED_, __ATOMIC_ACQUIRE);
        *position = head;
        *now = spanwake_now_();
        if ((((head >> process->chunk_shift) - freed) & 0xFF) < SPANWAKE_CHUNKS_ - 1) {
            if (__atomic_compare_exchange_n(&process->position, &head, head + size, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_RELAXED)) {
                return true;
            }
        } else if (head == __atomic_load_n(&process->position, __ATOMIC_ACQUIRE)) {
            /* Had the position moved, the recorder might have passed it, and the ring would only look full. */
            spanwake_drop_(process, head, *now);
            return false;
        }
    }
}

/* Appends a text with its length. One that is too long is cut between two characters of UTF-8. */
static inline size_t spanwake_put_text_(uint8_t *body, size_t at, const char *text, size_t longest) {
    size_t length = 0;
    for (; text && length < longest && text[length]; length++) {
        body[at + 2 + length] = SPANWAKE_CAST_(uint8_t, text[length]);
    }
    while (length > 0 && (text[length] & 0xC0) == 0x80) {
        length--;
    }
    body[at] = SPANWAKE_CAST_(uint8_t, length);
    body[at + 1] = SPANWAKE_CAST_(uint8_t, length >> 8);
    return at + 2 + length;
}

/*
 * Writes a record. `third` is the word after the ids: a start's parent, or an end's duration. The body is copied by
 * atomic stores, because a thread sanitizer cannot see that the recorder orders two laps of the ring.
 */
static inline void spanwake_write_(spanwake_process_ *process, uint64_t kind, uint64_t flags, const spanwake_span *span,
                                   uint64_t third, const char *text) {
    uint64_t words[(32 + 2 + SPANWAKE_LONGEST_SERVICE_ + 2 + SPANWAKE_LONGEST_TEXT_) / 8 + 2];
    uint8_t *body = SPANWAKE_CAST_(uint8_t *, SPANWAKE_CAST_(void *, words));
    size_t length = 0;
    if (kind != SPANWAKE_DETACH_) {
        memcpy(body, span->trace_id, 16);
        memcpy(body + 16, span->span_id, 8);
        words[3] = third;
        length = kind <= SPANWAKE_END_ ? 32 : 24;
    }
    if (kind == SPANWAKE_START_) {
        const char *service = __atomic_load_n(&spanwake_globals_v1_.service, __ATOMIC_ACQUIRE);
        length = spanwake_put_text_(body, length, service, SPANWAKE_LONGEST_SERVICE_);
    }
    if (kind <= SPANWAKE_LOG_) {
        length = spanwake_put_text_(body, length, text, SPANWAKE_LONGEST_TEXT_);
    }
    memset(body + length, 0, 8);

    uint64_t thread = spanwake_this_thread_()->id;
    size_t count = (length + 7) / 8;
    size_t size = SPANWAKE_BODY_ + 8 * count;
    uint64_t position, now;
    if (spanwake_reserve_(process, size, &position, &now)) {
        uint64_t *record = spanwake_word_(process->ring, SPANWAKE_PAGE_ + (position & (process->capacity - 1)));
        __atomic_store_n(record + 1, size | kind << 16 | flags << 24 | thread << 32, __ATOMIC_RELAXED);
        __atomic_store_n(record + 2, now, __ATOMIC_RELAXED);
        for (size_t i = 0; i < count; i++) {
            __atomic_store_n(record + 3 + i, words[i], __ATOMIC_RELAXED);
        }
        __atomic_store_n(record, position ^ __atomic_load_n(&process->key, __ATOMIC_RELAXED), __ATOMIC_RELEASE);
    }
}

static inline void spanwake_init(const char *service) {
    if (service) {
        __atomic_store_n(&spanwake_globals_v1_.service, service, __ATOMIC_RELEASE);
    }
    spanwake_this_thread_();
}

static inline spanwake_span spanwake_start(const char *operation, const spanwake_span *parent) {
    spanwake_thread_ *thread = spanwake_this_thread_();
    spanwake_span span = {{0}, {0}, true, true, false, 0};
    uint64_t parent_id = 0;
    if (parent && parent->valid) {
        memcpy(span.trace_id, parent->trace_id, 16);
        memcpy(&parent_id, parent->span_id, 8);
        span.sampled = parent->sampled;
    } else {
        spanwake_random_(thread, span.trace_id);
        spanwake_random_(thread, span.trace_id + 8);
    }
    spanwake_random_(thread, span.span_id);
    spanwake_process_ *process = spanwake_recorded_();
    if (spanwake_emits_(process, &span)) {
        span.request_start_ = parent && parent->valid && !parent->remote ? 0 : spanwake_now_();
        spanwake_write_(process, SPANWAKE_START_, span.sampled, &span, parent_id, operation);
    }
    return span;
}

static inline void spanwake_end(const spanwake_span *span, spanwake_status status) {
    spanwake_process_ *process = spanwake_recorded_();
    if (spanwake_emits_(process, span)) {
        uint64_t duration = span->request_start_ ? spanwake_now_() - span->request_start_ : 0;
        spanwake_write_(process, SPANWAKE_END_, SPANWAKE_CAST_(uint64_t, status) & 3, span, duration, "");
    }
}

static inline void spanwake_attach(const spanwake_span *span) {
    spanwake_process_ *process = spanwake_recorded_();
    if (spanwake_emits_(process, span)) {
        spanwake_this_thread_()->attached = true;
        spanwake_write_(process, SPANWAKE_ATTACH_, span->sampled, span, 0, "");
    } else {
        spanwake_detach();
    }
}

static inline void spanwake_detach(void) {
    spanwake_process_ *process = spanwake_recorded_();
    if (process && spanwake_this_thread_()->attached) {
        spanwake_thread_v1_.attached = false;
        spanwake_write_(process, SPANWAKE_DETACH_, 0, SPANWAKE_NULL_, 0, "");
    }
}

static inline void spanwake_annotate(const spanwake_span *span, const char *text) {
    spanwake_process_ *process = spanwake_recorded_();
    if (spanwake_emits_(process, span)) {
        spanwake_write_(process, SPANWAKE_LOG_, 0, span, 0, text);
    }
}

/* Reads bytes from lower-case hex. It returns their bits or-ed together, or -1 if they are malformed. */
static inline int spanwake_from_hex_(const char *text, uint8_t *bytes, size_t count) {
    int any = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        int digit = text[i] >= '0' && text[i] <= '9'   ? text[i] - '0'
                    : text[i] >= 'a' && text[i] <= 'f' ? text[i] - 'a' + 10
                                                       : -1;
        if (digit < 0) {
            return -1;
        }
        bytes[i / 2] = SPANWAKE_CAST_(uint8_t, i % 2 ? bytes[i / 2] | digit : digit << 4);
        any |= digit;
    }
    return any;
}

static inline spanwake_span spanwake_extract(const char *traceparent, size_t length) {
    const spanwake_span none = {{0}, {0}, false, false, true, 0};
    spanwake_span span = none;
    const char *text = traceparent;
    uint8_t version = 0, flags = 0;
    for (; text && length > 0 && (*text == ' ' || *text == '\t'); length--) {
        text++;
    }
    while (text && length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t')) {
        length--;
    }
    span.valid = text && length >= 55 && text[2] == '-' && text[35] == '-' && text[52] == '-' &&
                 spanwake_from_hex_(text, &version, 1) >= 0 && version != 0xFF &&
                 /* A later version may add fields. */
                 (length == 55 || (version > 0 && text[55] == '-')) &&
                 spanwake_from_hex_(text + 3, span.trace_id, 16) > 0 &&
                 spanwake_from_hex_(text + 36, span.span_id, 8) > 0 && spanwake_from_hex_(text + 53, &flags, 1) >= 0;
    span.sampled = (flags & 1) != 0;
    return span.valid ? span : none;
}

static inline void spanwake_to_hex_(const uint8_t *bytes, size_t count, char *text) {
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        text[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
}

static inline void spanwake_inject(const spanwake_span *span, char traceparent[SPANWAKE_TRACEPARENT_SIZE]) {
    traceparent[0] = '\0';
    if (span && span->valid) {
        memcpy(traceparent, "00-", 3);
        spanwake_to_hex_(span->trace_id, 16, traceparent + 3);
        traceparent[35] = '-';
        spanwake_to_hex_(span->span_id, 8, traceparent + 36);
        memcpy(traceparent + 52, span->sampled ? "-01" : "-00", 4);
    }
}

#ifdef __cplusplus
}
#endif

#endif
