package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;

class TableTest {
    private final Table<Integer> quotients = new Table<Integer>().integer("quotient", divisor -> 6 / divisor);
    private final StringWriter out = new StringWriter();

    @Test
    void jsonHasOneRowToALine() throws IOException {
        quotients.write(Stream.of(2, 3), Format.JSON, out);
        assertEquals("[\n{\"quotient\":3},\n{\"quotient\":2}\n]\n", out.toString());
    }

    @Test
    void aTableThatFailsHalfwayDoesNotLookWhole() {
        assertThrows(ArithmeticException.class, () -> quotients.write(Stream.of(2, 0), Format.JSON, out));
        assertFalse(out.toString().contains("]"), out.toString());
    }
}
