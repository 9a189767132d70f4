package org.spanwake.engine.internal.ftrace;

import java.nio.ByteOrder;
import java.util.regex.Pattern;

/**
 * The kernel that wrote some pages. A text is empty where it is not known.
 *
 * @param release and {@code machine} are as {@code uname -r} and {@code uname -m} print them
 * @param longBytes the size of the kernel's {@code long}, which need not be that of its programs
 */
public record TracedKernel(String hostname, String release, String machine, ByteOrder order, int longBytes) {
    private static final Pattern SHORT_COMMIT = Pattern.compile("commit;\\s*offset:8;\\s*size:4;");

    /** Finds the size of a {@code long} in the text of tracefs's {@code events/header_page}. */
    public static int longBytesIn(String headerPage) {
        return SHORT_COMMIT.matcher(headerPage).find() ? Integer.BYTES : Long.BYTES;
    }
}
