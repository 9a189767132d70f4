/* The sync events of the Go dialect: see docs/reference/sync-format.md. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER jaeger_ust
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "./sync_tp.h"
#if !defined(SYNC_TP_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SYNC_TP_H
#include <lttng/tracepoint.h>
#define U64(name, value) lttng_ust_field_integer(uint64_t, name, value)
LTTNG_UST_TRACEPOINT_EVENT(jaeger_ust, start_span,
    LTTNG_UST_TP_ARGS(uint64_t, high, uint64_t, low, uint64_t, id, uint64_t, parent, const char *, op, int64_t, wall),
    LTTNG_UST_TP_FIELDS(U64(trace_id_high, high) U64(trace_id_low, low) U64(span_id, id) U64(parent_span_id, parent)
        lttng_ust_field_string(op_name, op) lttng_ust_field_integer(int64_t, start_time, wall)))
LTTNG_UST_TRACEPOINT_EVENT(jaeger_ust, end_span,
    LTTNG_UST_TP_ARGS(uint64_t, high, uint64_t, low, uint64_t, id, int64_t, elapsed),
    LTTNG_UST_TP_FIELDS(U64(trace_id_high, high) U64(trace_id_low, low) U64(span_id, id)
        lttng_ust_field_integer(int64_t, duration, elapsed)))
#endif
#include <lttng/tracepoint-event.h>
