package org.spanwake.engine.internal.source.spanfile;

import java.io.IOException;
import java.io.Reader;

/**
 * Splits text into JSON documents without parsing it, so that an error in a file of JSON lines costs only one line. As
 * a reader, it returns one document and then reports the end, until {@link #next} is called.
 *
 * <p>A line that starts with an opening bracket begins a new document, unless it follows a comma, a colon or a {@code
 * [}, the only places where JSON allows a value. After a one-line document, the next is assumed to be one line too.
 */
final class JsonSplitter extends Reader {
    private final Reader in;
    private final char[] buffer = new char[1 << 14];
    private int position;
    private int limit;
    private long line = 1;
    private long firstLine = 1;
    private long lastLine;
    private long visibleChars;
    private char previous = '\n';
    private char lastVisible;
    private boolean oneToALine;
    private boolean documentEnded = true;
    private boolean atEnd;
    private boolean undecodable;

    JsonSplitter(Reader in) {
        this.in = in;
    }

    /** Moves to the next document. Returns false after the last. */
    boolean next() throws IOException {
        skip(Long.MAX_VALUE);
        oneToALine = lastLine == firstLine;
        firstLine = line;
        visibleChars = 0;
        documentEnded = !fill();
        return !documentEnded;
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
    boolean hasUndecodableBytes() {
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
    public int read(char[] target, int offset, int length) throws IOException {
        int count = 0;
        documentEnded = documentEnded || !fill();
        while (!documentEnded && count < length && position < limit) {
            char c = buffer[position];
            if (previous == '\n' && (c == '{' || c == '[') && visibleChars > 0 && startsNewDocument()) {
                documentEnded = true;
                break;
            } else if (c > ' ') {
                lastVisible = c;
                lastLine = line;
                visibleChars++;
                undecodable |= c == '\uFFFD';
            } else if (c == '\n') {
                line++;
            }
            previous = c;
            target[offset + count++] = c;
            position++;
        }
        return count == 0 && documentEnded ? -1 : count;
    }

    private boolean startsNewDocument() {
        return ",:[".indexOf(lastVisible) < 0
                || (oneToALine && lastLine == firstLine && visibleChars > "{'data':[".length());
    }

    @Override
    public void close() {
        // Whoever opened the text closes it.
    }
}
