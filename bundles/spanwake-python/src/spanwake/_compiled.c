/*
 * The optional compiled part: Ring.write, and shortcuts for the functions that run at each event.
 *
 * The Python code defines what the emitter does. A shortcut takes only the plain case of the function of its name, and
 * changes nothing until it knows that it has one. In any other case, an error included, it calls that function.
 * It uses only the stable ABI, so one build serves all later versions. It relies on the GIL.
 */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#if PY_VERSION_HEX < Py_LIMITED_API || !defined(__linux__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The compiled part needs CPython 3.11 or later on little-endian Linux. The emitter also works without it."
#endif

enum { START = 1, END = 2, ATTACH = 4, DETACH = 5 };
enum { PAGE = 4096, CAPACITY = 12, KEY = 16, WANTED = 128, FREED = 129, CHUNKS = 16, BODY = 24 };
enum { IDS = 24, LONGEST_TEXT = 1000, STATUS_ERROR = 2 };

/* The attributes that are looked up, and the globals of _threads. */
#define NAMES(X)                                                                                                       \
    X(_announce_at) X(_announced_in) X(_context) X(_dq) X(_end_time) X(_events) X(_name) X(_parent) X(_service)        \
    X(_spanwake) X(_start_time) X(_status) X(_status_code) X(_value_) X(__self__) X(deadline) X(due) X(entry) X(id)    \
    X(overlapped) X(span) X(thread) X(_SPAN_KEY) X(_threads) X(current_context) X(followed_loops) X(get_asyncgen_hooks)
#define AS_INDEX(name) NAME_##name,
#define AS_TEXT(name) #name,
typedef enum { NAMES(AS_INDEX) NAME_COUNT } Name;

typedef struct {
    PyObject *names[NAME_COUNT];
    PyObject *ring; /* NULL while there is none, and then the rest is not valid */
    Py_buffer memory;
    Py_buffer unforked;
    uint32_t capacity;
    uint64_t key;
    uint64_t position;
} State;

/* ---- The ring, by docs/reference/ring-format.md ---- */

static uint64_t monotonic_ns(void) {
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint8_t byte_at(const Py_buffer *buffer, size_t offset) {
    return __atomic_load_n((const uint8_t *)buffer->buf + offset, __ATOMIC_ACQUIRE);
}

static bool has_own_ring(const State *state) {
    return state->ring && byte_at(&state->unforked, 0);
}

/* Writes a record or has it counted as dropped. No other thread runs meanwhile. False means that an error is set. */
static bool write_record(State *state, uint64_t kind, uint64_t flags, uint64_t thread, const void *body,
                         size_t length) {
    if (!has_own_ring(state)) {
        return true;
    }
    uint64_t position = state->position, now = monotonic_ns(), size = (BODY + length + 7) / 8 * 8;
    if (((position / (state->capacity / CHUNKS) - byte_at(&state->memory, FREED)) & 0xFF) >= CHUNKS - 1) {
        PyObject *result = PyObject_CallMethod(state->ring, "_drop", "KK", (unsigned long long)position,
                                               (unsigned long long)now);
        Py_DecRef(result);
        return result != NULL;
    }
    uint64_t *record = (uint64_t *)state->memory.buf + (PAGE + (position & (state->capacity - 1))) / 8;
    record[1] = size | kind << 16 | flags << 24 | thread << 32;
    record[2] = now;
    memcpy(record + 3, body, length);
    __atomic_store_n(record, position ^ state->key, __ATOMIC_RELEASE);
    state->position += size;
    return true;
}

static void release_ring(State *state) {
    PyObject *ring = state->ring;
    if (ring) {
        state->ring = NULL;
        PyBuffer_Release(&state->memory);
        PyBuffer_Release(&state->unforked);
        Py_DecRef(ring);
    }
}

/* ---- One run of a shortcut. Once it has given up, the functions below do nothing and return NULL or 0. ---- */

typedef struct {
    State *state;
    PyObject *globals;
    PyObject *function;
    bool gave_up;
    size_t count;
    PyObject *references[40];
} Run;

static bool require(Run *run, bool condition) {
    run->gave_up |= !condition;
    return !run->gave_up;
}

/* Takes over a new reference until the run ends. */
static PyObject *keep(Run *run, PyObject *object) {
    if (!require(run, object && run->count < Py_ARRAY_LENGTH(run->references))) {
        Py_DecRef(object);
        return NULL;
    }
    return run->references[run->count++] = object;
}

#define KEEP(run, expression) ((run)->gave_up ? NULL : keep(run, expression))
#define GET(run, object, name) KEEP(run, PyObject_GetAttr(object, (run)->state->names[NAME_##name]))
#define GLOBAL(run, name) KEEP(run, Py_XNewRef(PyDict_GetItem((run)->globals, (run)->state->names[NAME_##name])))
#define SET(run, object, name, value)                                                                                  \
    (!(run)->gave_up && require(run, PyObject_SetAttr(object, (run)->state->names[NAME_##name], value) == 0))

static PyObject *call(Run *run, PyObject *function) {
    return KEEP(run, PyObject_CallNoArgs(function));
}

static PyObject *item(Run *run, PyObject *tuple, Py_ssize_t index) {
    PyObject *found = run->gave_up ? NULL : PyTuple_GetItem(tuple, index);
    require(run, found);
    return found;
}

/* An integer's lowest 64 bits. */
static uint64_t number(Run *run, PyObject *integer) {
    uint64_t value = run->gave_up ? 0 : PyLong_AsUnsignedLongLongMask(integer);
    return require(run, value != UINT64_MAX || !PyErr_Occurred()) ? value : 0;
}

typedef struct {
    size_t length;
    char bytes[PAGE - BODY];
} Body;

static void put(Run *run, Body *body, const void *bytes, Py_ssize_t length) {
    if (require(run, bytes && (size_t)length <= sizeof body->bytes - body->length)) {
        memcpy(body->bytes + body->length, bytes, (size_t)length);
        body->length += (size_t)length;
    }
}

static void put_id(Run *run, Body *body, PyObject *integer) {
    uint64_t id = __builtin_bswap64(number(run, integer));
    put(run, body, &id, sizeof id);
}

static void put_ids(Run *run, Body *body, PyObject *span_context) {
    PyObject *trace = item(run, span_context, 0), *bits = KEEP(run, PyLong_FromLong(64));
    put_id(run, body, KEEP(run, PyNumber_Rshift(trace, bits)));
    put_id(run, body, trace);
    put_id(run, body, item(run, span_context, 1));
}

static void put_bytes(Run *run, Body *body, PyObject *bytes) {
    char *data = NULL;
    Py_ssize_t length = 0;
    require(run, !run->gave_up && PyBytes_AsStringAndSize(bytes, &data, &length) == 0);
    put(run, body, data, length);
}

static void put_text(Run *run, Body *body, PyObject *text) {
    Py_ssize_t length = 0;
    const char *data = !run->gave_up && PyUnicode_CheckExact(text) ? PyUnicode_AsUTF8AndSize(text, &length) : NULL;
    uint16_t prefix = (uint16_t)length;
    require(run, length <= LONGEST_TEXT);
    put(run, body, &prefix, sizeof prefix);
    put(run, body, data, length);
}

static void write_body(Run *run, uint64_t kind, uint64_t flags, uint64_t thread, const Body *body) {
    require(run, !run->gave_up && write_record(run->state, kind, flags, thread, body->bytes, body->length));
}

/* ---- The plain cases of _threads.py ---- */

static PyObject *this_thread(Run *run) {
    PyObject *threads = GLOBAL(run, _threads);
    return GET(run, threads, thread);
}

/* Requires that Thread.flags is 0. */
static void require_followed(Run *run, PyObject *thread) {
    PyObject *hook = item(run, call(run, GLOBAL(run, get_asyncgen_hooks)), 0);
    if (hook != Py_None) {
        PyObject *loop = GET(run, hook, __self__), *followed = GLOBAL(run, followed_loops);
        require(run, !run->gave_up && PyObject_IsInstance(loop, followed) == 1);
    }
    require(run, GET(run, thread, overlapped) == Py_False);
}

static PyObject *if_open(Run *run, PyObject *span) {
    return span != Py_None && GET(run, span, _end_time) == Py_None ? span : Py_None;
}

static PyObject *span_of(Run *run, PyObject *context) {
    PyObject *key = GLOBAL(run, _SPAN_KEY);
    PyObject *span = require(run, context && PyDict_Check(context)) ? PyDict_GetItem(context, key) : NULL;
    span = span ? keep(run, Py_NewRef(span)) : NULL;
    return span && PyObject_HasAttr(span, run->state->names[NAME__spanwake]) ? if_open(run, span) : Py_None;
}

static void work_for(Run *run, PyObject *thread, PyObject *span) {
    if (span == GET(run, thread, span)) {
        return;
    }
    Body body;
    body.length = 0;
    uint64_t id = number(run, GET(run, thread, id)), sampled = 0;
    if (span != Py_None) {
        PyObject *mark = GET(run, span, _spanwake);
        put_bytes(run, &body, item(run, mark, 0));
        sampled = number(run, item(run, mark, 1));
        require_followed(run, thread);
    }
    if (SET(run, thread, span, span)) {
        write_body(run, span == Py_None ? DETACH : ATTACH, sampled, id, &body);
    }
}

static void attached(Run *run, PyObject *const *arguments) {
    PyObject *thread = this_thread(run), *before = span_of(run, arguments[0]), *expected = GET(run, thread, span);
    require(run, before == expected || before == if_open(run, expected));
    work_for(run, thread, span_of(run, arguments[1]));
}

static void detached(Run *run, PyObject *const *arguments) {
    PyObject *thread = this_thread(run);
    require(run, arguments[0] != GET(run, thread, entry));
    work_for(run, thread, span_of(run, call(run, GLOBAL(run, current_context))));
}

static void switch_to(Run *run, PyObject *const *arguments) {
    PyObject *thread = this_thread(run);
    require(run, number(run, GET(run, thread, due)) == 0);
    work_for(run, thread, span_of(run, arguments[0]));
}

/* ---- The plain cases of _processor.py: no recorder, or a sampled span with no logs ---- */

static void on_start(Run *run, PyObject *const *arguments) {
    if (!byte_at(&run->state->memory, WANTED)) {
        require(run, number(run, GET(run, run->state->ring, deadline)) == 0);
        return;
    }
    PyObject *processor = GET(run, run->function, __self__), *thread = this_thread(run), *span = arguments[0];
    PyObject *context = GET(run, span, _context), *parent = GET(run, span, _parent);
    require(run, number(run, item(run, context, 3)) & 1);
    require(run, monotonic_ns() < number(run, GET(run, processor, _announce_at)));
    require(run, GET(run, processor, _announced_in) == run->state->memory.obj);
    require_followed(run, thread);
    Body body;
    body.length = 0;
    put_ids(run, &body, context);
    put_id(run, &body, parent == Py_None ? KEEP(run, PyLong_FromLong(0)) : item(run, parent, 1));
    put_bytes(run, &body, GET(run, processor, _service));
    put_text(run, &body, GET(run, span, _name));
    uint64_t id = number(run, GET(run, thread, id));
    PyObject *ids = KEEP(run, PyBytes_FromStringAndSize(body.bytes, IDS));
    PyObject *mark = KEEP(run, PyTuple_Pack(2, ids, Py_True));
    if (SET(run, span, _spanwake, mark)) {
        write_body(run, START, 1, id, &body);
    }
}

static void on_end(Run *run, PyObject *const *arguments) {
    if (!byte_at(&run->state->memory, WANTED)) {
        return;
    }
    PyObject *thread = this_thread(run), *span = arguments[0];
    PyObject *context = GET(run, span, _context), *parent = GET(run, span, _parent);
    PyObject *status = GET(run, span, _status), *code = GET(run, status, _status_code);
    PyObject *events = GET(run, span, _events), *queue = GET(run, events, _dq);
    uint64_t flags = number(run, GET(run, code, _value_)), duration = 0;
    require(run, number(run, item(run, context, 3)) & 1);
    require(run, !run->gave_up && flags < STATUS_ERROR && PyObject_Size(queue) == 0);
    if (parent == Py_None || number(run, item(run, parent, 2))) {
        duration = number(run, GET(run, span, _end_time));
        duration -= number(run, GET(run, span, _start_time));
        require(run, duration <= INT64_MAX);
    }
    Body body;
    body.length = 0;
    put_ids(run, &body, context);
    put(run, &body, &duration, sizeof duration);
    put_text(run, &body, GET(run, span, _name));
    write_body(run, END, flags, number(run, GET(run, thread, id)), &body);
}

/* ---- The module ---- */

static const struct {
    const char *name;
    Py_ssize_t arguments;
    void (*plain_case)(Run *run, PyObject *const *arguments);
} SHORTCUTS[] = {
    {"attached", 3, attached}, {"detached", 1, detached}, {"switch_to", 1, switch_to},
    {"on_start", 1, on_start}, {"on_end", 1, on_end},
};

/* Does what PyObject_Vectorcall does, which the stable ABI has only from 3.12. */
static PyObject *forward(PyObject *function, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    PyObject *tuple = PyTuple_New(count), *named = tuple && keywords ? PyDict_New() : NULL;
    bool ready = tuple && (named || !keywords);
    for (Py_ssize_t i = 0; ready && i < count; i++) {
        PyTuple_SetItem(tuple, i, Py_NewRef(arguments[i]));
    }
    for (Py_ssize_t i = 0; ready && named && i < PyTuple_Size(keywords); i++) {
        ready = PyDict_SetItem(named, PyTuple_GetItem(keywords, i), arguments[count + i]) == 0;
    }
    PyObject *result = ready ? PyObject_Call(function, tuple, named) : NULL;
    Py_DecRef(tuple);
    Py_DecRef(named);
    return result;
}

/* `closure` is a tuple of the module, the function, the globals of _threads, and an index of SHORTCUTS. */
static PyObject *run_shortcut(PyObject *closure, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    Run run = {.state = PyModule_GetState(PyTuple_GetItem(closure, 0)),
               .function = PyTuple_GetItem(closure, 1),
               .globals = PyTuple_GetItem(closure, 2)};
    size_t index = PyLong_AsSize_t(PyTuple_GetItem(closure, 3));
    if (require(&run, has_own_ring(run.state) && count == SHORTCUTS[index].arguments)) {
        SHORTCUTS[index].plain_case(&run, arguments);
    }
    while (run.count > 0) {
        Py_DecRef(run.references[--run.count]);
    }
    if (!run.gave_up) {
        return Py_NewRef(Py_None);
    }
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) {
        return NULL; /* such as KeyboardInterrupt, which is the application's */
    }
    PyErr_Clear();
    return forward(run.function, arguments, count, keywords);
}

static PyObject *shortcut(PyObject *module, PyObject *arguments) {
    static PyMethodDef definition = {"shortcut", (PyCFunction)(void (*)(void))run_shortcut,
                                     METH_FASTCALL | METH_KEYWORDS, NULL};
    const char *name;
    PyObject *function, *globals;
    if (!PyArg_ParseTuple(arguments, "sOO!", &name, &function, &PyDict_Type, &globals)) {
        return NULL;
    }
    for (size_t index = 0; index < Py_ARRAY_LENGTH(SHORTCUTS); index++) {
        if (strcmp(name, SHORTCUTS[index].name) == 0) {
            PyObject *closure = Py_BuildValue("OOOi", module, function, globals, (int)index);
            PyObject *result = closure ? PyCFunction_NewEx(&definition, closure, NULL) : NULL;
            Py_DecRef(closure);
            return result;
        }
    }
    return PyErr_Format(PyExc_ValueError, "there is no shortcut for %s", name);
}

static PyObject *release(PyObject *module, PyObject *Py_UNUSED(nothing)) {
    release_ring(PyModule_GetState(module));
    return Py_NewRef(Py_None);
}

static PyObject *use(PyObject *module, PyObject *arguments) {
    State *state = PyModule_GetState(module);
    PyObject *ring;
    release_ring(state);
    if (!PyArg_ParseTuple(arguments, "Ow*y*", &ring, &state->memory, &state->unforked)) {
        return NULL;
    }
    memcpy(&state->capacity, (char *)state->memory.buf + CAPACITY, sizeof state->capacity);
    memcpy(&state->key, (char *)state->memory.buf + KEY, sizeof state->key);
    state->position = 0;
    state->ring = Py_NewRef(ring);
    return Py_NewRef(Py_None);
}

static PyObject *write_any(PyObject *module, PyObject *arguments) {
    unsigned char kind, flags;
    unsigned int thread;
    const char *body;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "bbIy#", &kind, &flags, &thread, &body, &length)) {
        return NULL;
    }
    if (length > PAGE - BODY) {
        return PyErr_Format(PyExc_ValueError, "a body of %zd bytes does not fit in a record", length);
    }
    bool written = write_record(PyModule_GetState(module), kind, flags, thread, body, (size_t)length);
    return written ? Py_NewRef(Py_None) : NULL;
}

static int set_up(PyObject *module) {
    static const char *const texts[] = {NAMES(AS_TEXT)};
    State *state = PyModule_GetState(module);
    for (size_t i = 0; i < NAME_COUNT; i++) {
        if (!(state->names[i] = PyUnicode_InternFromString(texts[i]))) {
            return -1;
        }
    }
    return 0;
}

static void tear_down(void *module) {
    State *state = PyModule_GetState(module);
    release_ring(state);
    for (size_t i = 0; i < NAME_COUNT; i++) {
        Py_DecRef(state->names[i]);
    }
}

PyMODINIT_FUNC PyInit__compiled(void) {
    static PyMethodDef functions[] = {{"use", use, METH_VARARGS, NULL},
                                      {"release", release, METH_NOARGS, NULL},
                                      {"write", write_any, METH_VARARGS, NULL},
                                      {"shortcut", shortcut, METH_VARARGS, NULL},
                                      {NULL, NULL, 0, NULL}};
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)set_up}, {0, NULL}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "spanwake._compiled", .m_size = sizeof(State),
                                 .m_methods = functions, .m_slots = slots, .m_free = tear_down};
    return PyModuleDef_Init(&module);
}
