package org.spanwake.spark;

import java.io.Serializable;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A recording on any file system.
 *
 * @param fingerprint changes whenever the name, size or time of one of its files does
 */
record RecordingPath(String path, String fingerprint) implements Serializable {
    /** Names its files in the tables' folders, and joins its rows. */
    String id() {
        return hash(path);
    }

    static String hash(String text) {
        return DigestUtils.sha256Hex(text).substring(0, 32);
    }
}
