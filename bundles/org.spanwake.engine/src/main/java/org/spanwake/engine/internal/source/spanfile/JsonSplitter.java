package org.spanwake.engine.internal.source.spanfile;

import java.io.IOException;
import java.io.Reader;

/**
 * Splits text into JSON documents without parsing it, so that a fault in one line of JSON lines costs only that line.
 * It reads as one document until {@link #next} is called.
 *
 * <p>A document ends before a line that starts with a bracket, where JSON cannot go on so: a value follows only a
 * comma, a colon or an opening bracket. After a document of one line, the next is taken to be one line too.
 */
final class JsonSplitter extends Reader {
    private final Reader in;
    private final char[] buffer = new char[1 << 14];
    private int position;
    private int limit;
    private long line = 1;
    private long firstLine = 1;
    private long lastLine;
    private long length;
    private char previous = '\n';
    private char lastVisible;
    private boolean oneToALine;
    private boolean ended = true;
    private boolean atEnd;
    private boolean undecodable;

    JsonSplitter(Reader in) {
        this.in = in;
    }

    /** Moves to the next document. Returns false after the last. */
    boolean next() throws IOException {
        char[] skipped = new char[256];
        while (!ended) {
            ended = read(skipped, 0, skipped.length) < 0;
        }
        oneToALine = lastLine == firstLine;
        firstLine = line;
        length = 0;
        ended = !fill();
        return !ended;
    }

    /** The line of the text on which the document starts. */
    long firstLine() {
        return firstLine;
    }

    /** Whether the text's end has been reached. */
    boolean atEnd() {
        return atEnd;
    }

    /** Whether some bytes were not of the text's encoding. */
    boolean undecodable() {
        return undecodable;
    }

    private boolean fill() throws IOException {
        if (position == limit && !atEnd) {
            int read = in.read(buffer);
            position = 0;
            limit = Math.max(0, read);
            atEnd = read < 0;
        }
        return position < limit;
    }

    @Override
    public int read(char[] target, int offset, int most) throws IOException {
        int count = 0;
        ended = ended || !fill();
        while (!ended && count < most && position < limit) {
            char c = buffer[position];
            if (previous == '\n' && (c == '{' || c == '[') && length > 0 && endsHere()) {
                ended = true;
                break;
            } else if (c > ' ') {
                lastVisible = c;
                lastLine = line;
                length++;
                undecodable |= c == '\uFFFD';
            } else if (c == '\n') {
                line++;
            }
            previous = c;
            target[offset + count++] = c;
            position++;
        }
        return count == 0 && ended ? -1 : count;
    }

    private boolean endsHere() {
        return ",:[".indexOf(lastVisible) < 0 || (oneToALine && lastLine == firstLine && length > "{'data':[".length());
    }

    @Override
    public void close() {
        // The text is its opener's to close.
    }
}
