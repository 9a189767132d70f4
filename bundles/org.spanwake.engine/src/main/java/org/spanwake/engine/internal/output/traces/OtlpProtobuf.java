package org.spanwake.engine.internal.output.traces;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Encodes an OTLP request as protobuf. It starts from the maps and lists of the request's JSON, so that both encodings
 * always hold the same. Protobuf's own JSON parser would not do, as OTLP writes ids in hex and not in base64.
 */
final class OtlpProtobuf {
    static final String CONTENT_TYPE = "application/x-protobuf";

    private OtlpProtobuf() {}

    static byte[] encode(Map<String, Object> request) {
        return message(ExportTraceServiceRequest.newBuilder(), request).toByteArray();
    }

    private static Message message(Message.Builder builder, Map<?, ?> json) {
        for (FieldDescriptor field : builder.getDescriptorForType().getFields()) {
            Object value = json.get(field.getJsonName());
            if (value instanceof List<?> items) {
                items.forEach(item -> builder.addRepeatedField(field, fieldValue(builder, field, item)));
            } else if (value != null) {
                builder.setField(field, fieldValue(builder, field, value));
            }
        }
        return builder.build();
    }

    private static Object fieldValue(Message.Builder owner, FieldDescriptor field, Object json) {
        return switch (field.getJavaType()) {
            case MESSAGE -> message(owner.newBuilderForField(field), (Map<?, ?>) json);
            case BYTE_STRING -> ByteString.copyFrom(HexFormat.of().parseHex((String) json));
            case ENUM -> field.getEnumType().findValueByNumber((Integer) json);
            case LONG -> Long.valueOf((String) json);
            case DOUBLE -> Double.valueOf(((Number) json).doubleValue());
            default -> json;
        };
    }
}
