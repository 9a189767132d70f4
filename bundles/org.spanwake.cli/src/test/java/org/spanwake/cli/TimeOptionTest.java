package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.spanwake.cli.SpanSamples.assertHas;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class TimeOptionTest {
    private static long millis(String text) {
        return new TimeOption.Converter().convert(text).toUnixNanos(0) / 1_000_000;
    }

    /** The expected value is that of {@code date -d 2025-03-01T12:00:00Z +%s}. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2025-03-01T12:00:00Z",
                "2025-03-01t12:00z",
                "2025-03-01T12:00:00+0000",
                "2025-03-01 12:00:00Z",
                "2025/03/01 12:00:00 UTC",
                "2025-03-01 13:00:00,000 +01:00",
                "2025-03-01 07:00:00-05",
                "2025-03-01 17:30:00.000000000 +0530 IST",
                "2025-03-01 13:00 GMT+01:00",
                "Sat, 01 Mar 2025 12:00:00 GMT",
                "Sat Mar  1 12:00:00 UTC 2025",
                "Sat Mar  1 12:00:00 PM UTC 2025",
                "1740830400",
                "@1740830400.0",
                "1740830400000",
                "1740830400000000",
                "1740830400000000000",
                "1740830400s"
            })
    void aDateIsTakenAsPeopleTypeIt(String text) {
        assertEquals(1_740_830_400_000L, millis(text));
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        ".5s, 500",
        "1min, 60000",
        "2 Seconds, 2000",
        "1m30s, 90000",
        "5000\u00b5s, 5",
        "5000\u03bcs, 5",
        "+1h 1ms, 3600001",
        "1740830400.25, 1740830400250"
    })
    void soIsADuration(String text, long expected) {
        assertEquals(expected, millis(text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2025-03-01 12:00:00",
                "2025-03-01 12:00 IST",
                "2025-03-01",
                "01/03/2025 12:00Z",
                "12:00:00",
                "15",
                "1,5s",
                "1m30",
                "17408304000",
                "9999999999999999999",
                ""
            })
    void whatIsAmbiguousIsRefusedWithTheForms(String text) {
        String message = assertThrows(CommandLine.TypeConversionException.class, () -> millis(text))
                .getMessage();
        assertHas(message, "1.5s", "2025-03-01T12:00:00Z", "1740830400");
    }
}
