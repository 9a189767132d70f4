package org.spanwake.engine.internal.source.folders;

import java.util.Comparator;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.commons.csv.CSVRecord;
import org.spanwake.engine.internal.model.ThrottleLog;

/** Reads {@code throttles.csv}, in which {@code spanwake record} saves what its probes on the kernel measured. */
final class ThrottleFile {

    private ThrottleFile() {}

    /** Reads the rows. {@code clock} turns the kernel's monotonic time into that of the analysis. */
    static ThrottleLog read(List<CSVRecord> rows, LongUnaryOperator clock) {
        ThrottleLog log = new ThrottleLog();
        for (CSVRecord row : rows.stream()
                .sorted(Comparator.comparingLong(row -> Long.parseLong(row.get("start_ns"))))
                .toList()) {
            if (!row.get("version").equals(ThrottleLog.VERSION)) {
                throw new IllegalArgumentException("version " + row.get("version") + " needs a newer Spanwake");
            }
            long from = clock.applyAsLong(Long.parseLong(row.get("start_ns")));
            long to = clock.applyAsLong(Long.parseLong(row.get("end_ns")));
            if (row.get("cgroup").isEmpty()) {
                log.addProbed(from, to);
            } else {
                log.addThrottled(row.get("cgroup"), Integer.parseInt(row.get("cpu")), from, to);
            }
        }
        return log;
    }
}
