package org.spanwake.engine.internal.column;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stands in a {@link PageFile} for a record. To read one itself, the JDK generates classes, which takes far longer. */
final class StowedRecord implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Class<?> type;
    private final @Nullable Object[] components;

    StowedRecord(Record record) throws IOException {
        type = record.getClass();
        RecordComponent[] declared = type.getRecordComponents();
        components = new Object[declared.length];
        try {
            for (int i = 0; i < declared.length; i++) {
                Method accessor = declared[i].getAccessor();
                accessor.setAccessible(true);
                components[i] = accessor.invoke(record);
            }
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    private Object readResolve() throws InvalidObjectException {
        try {
            if (!type.isRecord() || !Serializable.class.isAssignableFrom(type)) {
                throw new InvalidObjectException(type + " is not one that is stored");
            }
            Constructor<?> canonical = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            canonical.setAccessible(true);
            return canonical.newInstance(components);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw new InvalidObjectException(e.toString());
        }
    }
}
