package org.spanwake.engine.internal.source.folders;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tar file to its very end. That finds archives that were joined with {@code cat}, makes a compressed file
 * check its checksum, and notices a file that is cut off between two entries.
 */
final class WholeTar extends TarArchiveInputStream {
    WholeTar(InputStream in) {
        super(in, StandardCharsets.UTF_8.name());
    }

    /** Returns the next record that is not an end marker, or null at the end of the file. */
    @Override
    protected byte @Nullable [] readRecord() throws IOException {
        boolean marked = false;
        try {
            for (byte[] record = super.readRecord(); record != null; record = super.readRecord()) {
                if (!isEOFRecord(record)) {
                    return record;
                }
                marked = true;
            }
        } catch (ZipException e) {
            // BSD's tar pads compressed output with zeros.
            if (!marked || !String.valueOf(e.getMessage()).contains("after a valid")) {
                throw e;
            }
        }
        if (!marked) {
            throw new EOFException();
        }
        return null;
    }
}
