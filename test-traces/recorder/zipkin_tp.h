/* Events with the names and fields of BlkKin's: see docs/reference/sync-format.md. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER zipkin
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "./zipkin_tp.h"
#if !defined(ZIPKIN_TP_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define ZIPKIN_TP_H
#include <lttng/tracepoint.h>
#ifndef ZIPKIN_SPAN
#define ZIPKIN_SPAN
typedef struct { const char *name, *service; long trace, id, parent, first, last; } Span;
#endif
#define OF_SPAN lttng_ust_field_string(trace_name, s->name) lttng_ust_field_string(service_name, s->service) \
    lttng_ust_field_integer(int, port_no, 0) lttng_ust_field_string(ip, "0.0.0.0") \
    lttng_ust_field_integer(long, trace_id, s->trace) lttng_ust_field_integer(long, span_id, s->id) \
    lttng_ust_field_integer(long, parent_span_id, s->parent)
LTTNG_UST_TRACEPOINT_EVENT(zipkin, timestamp, LTTNG_UST_TP_ARGS(const Span *, s, const char *, label),
    LTTNG_UST_TP_FIELDS(OF_SPAN lttng_ust_field_string(event, label)))
LTTNG_UST_TRACEPOINT_EVENT(zipkin, keyval_string, LTTNG_UST_TP_ARGS(const Span *, s, const char *, k, const char *, v),
    LTTNG_UST_TP_FIELDS(OF_SPAN lttng_ust_field_string(key, k) lttng_ust_field_string(val, v)))
LTTNG_UST_TRACEPOINT_EVENT(zipkin, keyval_integer, LTTNG_UST_TP_ARGS(const Span *, s, const char *, k, int64_t, v),
    LTTNG_UST_TP_FIELDS(OF_SPAN lttng_ust_field_string(key, k) lttng_ust_field_integer(int64_t, val, v)))
#endif
#include <lttng/tracepoint-event.h>
