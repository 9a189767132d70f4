package org.spanwake.engine.internal.analysis.syscalls;

import java.util.List;

/** What system calls can be totalled by. Each dimension has the columns that tell its values apart. */
public enum Dimension {
    CALL(Column.CALL),
    CATEGORY(Column.CATEGORY),
    FILE(Column.HOST, Column.FILE),
    THREAD_GROUP(Column.HOST, Column.PROCESS, Column.THREAD_GROUP),
    THREAD(Column.HOST, Column.PROCESS, Column.TID, Column.THREAD),
    PROCESS(Column.HOST, Column.PID, Column.PROCESS),
    OPERATION(Column.SERVICE, Column.OPERATION),
    ERRNO(Column.ERRNO),
    TIME(Column.BUCKET_START_NS);

    /** A column of the totals. */
    public enum Column {
        BUCKET_START_NS,
        HOST,
        PID,
        PROCESS,
        THREAD_GROUP,
        TID,
        THREAD,
        SERVICE,
        OPERATION,
        CATEGORY,
        CALL,
        ERRNO,
        FILE;

        public boolean isNumber() {
            return this == BUCKET_START_NS || this == PID || this == TID;
        }
    }

    final List<Column> columns;

    Dimension(Column... columns) {
        this.columns = List.of(columns);
    }
}
