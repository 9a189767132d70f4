package org.spanwake.engine.internal.source.spanfile;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.text.Words;

/** Reads OTLP's protobuf, one ResourceSpans at a time. Concatenated messages read as one message. */
final class ProtobufSpans {
    private static final int MAX_MESSAGE_MIB = 512;
    private static final int RESOURCE_SPANS_TAG = 0x0A;

    /** The field number of instrumentation_library_spans in versions 0.15 to 0.18 of the protocol. */
    private static final int LIBRARY_SPANS = 1000;

    private final CodedInputStream in;
    private final FileSpanCollector collector;
    private final IdParser ids = new IdParser();
    private final BadValues bad = new BadValues();
    private long fieldStart;

    ProtobufSpans(InputStream in, FileSpanCollector collector) {
        this.in = CodedInputStream.newInstance(in);
        this.collector = collector;
    }

    /** Reads the whole stream. If it is {@code framed}, each message comes after its length. */
    void read(boolean framed) throws IOException {
        try {
            long frameEnd = 0;
            while (!in.isAtEnd()) {
                if (framed && position() >= frameEnd) {
                    frameEnd = Integer.toUnsignedLong(Integer.reverseBytes(in.readRawLittleEndian32()));
                    frameEnd += position();
                } else {
                    readField();
                }
            }
            if (position() < frameEnd) {
                throw new EOFException();
            }
        } catch (InvalidProtocolBufferException e) {
            if (in.isAtEnd()) {
                throw new EOFException();
            }
            collector.noteDamage("byte " + Words.number(fieldStart), "it is not OTLP protobuf from here on");
        }
    }

    private long position() {
        return fieldStart + in.getTotalBytesRead();
    }

    private void readField() throws IOException {
        fieldStart = position();
        in.resetSizeCounter();
        int tag = in.readTag();
        if (tag != RESOURCE_SPANS_TAG) {
            in.skipField(tag);
            return;
        }
        long length = in.readRawVarint64();
        if (length < 0 || length > MAX_MESSAGE_MIB << 20) {
            throw new LimitException("a protobuf message is larger than " + MAX_MESSAGE_MIB
                    + " MiB, which is the limit. Export in smaller batches");
        }
        byte[] message = in.readRawBytes((int) length);
        String place = "the message at byte " + Words.number(fieldStart);
        try {
            add(parse(message, place), place);
        } catch (InvalidProtocolBufferException e) {
            collector.skipRecord(place, "it is no valid ResourceSpans");
        }
    }

    private ResourceSpans parse(byte[] message, String place) throws InvalidProtocolBufferException {
        try {
            return ResourceSpans.parseFrom(message);
        } catch (InvalidProtocolBufferException e) {
            // Some clients cut a long value in the middle of a character. Version 2 of protobuf lets that pass.
            Descriptor strict = ResourceSpans.getDescriptor();
            Descriptor lenient = asProto2(strict.getFile()).findMessageTypeByName(strict.getName());
            ResourceSpans batch = ResourceSpans.parseFrom(
                    DynamicMessage.parseFrom(lenient, message).toByteString());
            collector.skipValue(place, "a text is not all UTF-8");
            return batch;
        }
    }

    private static FileDescriptor asProto2(FileDescriptor file) {
        try {
            return FileDescriptor.buildFrom(
                    file.toProto().toBuilder().setSyntax("proto2").build(),
                    file.getDependencies().stream().map(ProtobufSpans::asProto2).toArray(FileDescriptor[]::new));
        } catch (DescriptorValidationException e) {
            throw new IllegalStateException(e);
        }
    }

    private void add(ResourceSpans batch, String place) throws InvalidProtocolBufferException {
        List<ScopeSpans> scopes = new ArrayList<>(batch.getScopeSpansList());
        if (scopes.isEmpty()) {
            for (ByteString old :
                    batch.getUnknownFields().getField(LIBRARY_SPANS).getLengthDelimitedList()) {
                scopes.add(ScopeSpans.parseFrom(old));
            }
        }
        List<Tag> resource = tags(batch.getResource().getAttributesList());
        int number = 0;
        for (ScopeSpans scope : scopes) {
            for (Span message : scope.getSpansList()) {
                number++;
                try {
                    FileSpan span = span(message);
                    span.setResource(resource);
                    collector.add(span, ids.takeHashed());
                    for (String reason : bad.take()) {
                        collector.skipValue("span " + number + " of " + place, reason);
                    }
                } catch (BadRecordException e) {
                    collector.skipRecord("span " + number + " of " + place, String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private FileSpan span(Span message) {
        FileSpan span = ids.span(hex(message.getTraceId()), hex(message.getSpanId()), "trace_id", "span_id");
        span.parentId = ids.span(hex(message.getParentSpanId()));
        span.operation = message.getName();
        span.kind = Kind.parse(Integer.toString(message.getKindValue()));
        new OtlpRecords(ids, bad).setTimes(span, message.getStartTimeUnixNano(), message.getEndTimeUnixNano());
        span.tags = tags(message.getAttributesList());
        span.logs = message.getEventsList().stream()
                .map(event -> new Note(event.getTimeUnixNano(), event.getName(), tags(event.getAttributesList())))
                .toList();
        List<SpanLink> links = message.getLinksList().stream()
                .map(link -> SpanLink.of(
                        ids.reference(hex(link.getTraceId()), hex(link.getSpanId())), tags(link.getAttributesList())))
                .toList();
        SpanLink.setAll(span, links);
        Status status = message.getStatus();
        span.error = status.getCode() == Status.StatusCode.STATUS_CODE_ERROR ? status.getMessage() : null;
        return span;
    }

    private static String hex(ByteString id) {
        return HexFormat.of().formatHex(id.toByteArray());
    }

    private static List<Tag> tags(List<KeyValue> attributes) {
        return attributes.stream()
                .map(pair -> new Tag(pair.getKey(), value(pair.getValue())))
                .toList();
    }

    private static Object value(AnyValue any) {
        return switch (any.getValueCase()) {
            case BOOL_VALUE -> any.getBoolValue();
            case INT_VALUE -> any.getIntValue();
            case DOUBLE_VALUE -> any.getDoubleValue();
            case ARRAY_VALUE ->
                any.getArrayValue().getValuesList().stream()
                        .map(ProtobufSpans::value)
                        .toList();
            case KVLIST_VALUE -> OtlpRecords.asMap(tags(any.getKvlistValue().getValuesList()));
            case BYTES_VALUE ->
                Base64.getEncoder().encodeToString(any.getBytesValue().toByteArray());
            default -> any.getStringValue();
        };
    }
}
