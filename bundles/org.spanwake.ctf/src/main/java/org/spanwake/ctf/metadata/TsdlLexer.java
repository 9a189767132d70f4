package org.spanwake.ctf.metadata;

import org.spanwake.ctf.model.MetadataException;

/** Splits CTF 1.8's metadata language into tokens, with one token of look-ahead. */
final class TsdlLexer {
    enum Kind {
        WORD,
        NUMBER,
        STRING,
        SYMBOL,
        END
    }

    private final String text;
    private int position;
    private int start;
    private Kind kind = Kind.END;
    private String token = "";

    TsdlLexer(String text) {
        this.text = text;
        advance();
    }

    Kind kind() {
        return kind;
    }

    String peek() {
        return token;
    }

    boolean at(String expected) {
        return kind != Kind.STRING && token.equals(expected);
    }

    boolean accept(String expected) {
        boolean found = at(expected);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String expected) {
        if (!accept(expected)) {
            throw unexpected("'" + expected + "'");
        }
    }

    String next() {
        if (kind == Kind.END) {
            throw error("the text ends too early");
        }
        String taken = token;
        advance();
        return taken;
    }

    String word() {
        if (kind != Kind.WORD) {
            throw unexpected("a name");
        }
        return next();
    }

    /** Reads one or more names joined by dots. */
    String dottedName() {
        String name = word();
        return accept(".") ? dottedRest(new StringBuilder(name)) : name;
    }

    private String dottedRest(StringBuilder name) {
        do {
            name.append('.').append(word());
        } while (accept("."));
        return name.toString();
    }

    long number() {
        boolean negative = accept("-");
        accept("+");
        if (kind != Kind.NUMBER) {
            throw unexpected("a number");
        }
        int end = token.length();
        while ("uUlL".indexOf(token.charAt(end - 1)) >= 0) {
            end--;
        }
        boolean hex = token.startsWith("0x") || token.startsWith("0X");
        int radix = hex ? 16 : token.charAt(0) == '0' ? 8 : 10;
        try {
            long value = Long.parseUnsignedLong(token, hex ? 2 : 0, end, radix);
            advance();
            return negative ? -value : value;
        } catch (NumberFormatException e) {
            throw unexpected("a 64-bit number");
        }
    }

    /** The right-hand side of an assignment, as text. Numbers come out in decimal. */
    String value() {
        return switch (kind) {
            case STRING -> next();
            case WORD -> dottedName();
            default -> Long.toString(number());
        };
    }

    MetadataException unexpected(String expected) {
        return error("expected " + expected + " but found " + (kind == Kind.END ? "the end" : "'" + token + "'"));
    }

    MetadataException error(String problem) {
        long line = 1 + text.chars().limit(start).filter(c -> c == '\n').count();
        return new MetadataException("line " + line + ": " + problem);
    }

    private void advance() {
        skipBlanks();
        start = position;
        if (position == text.length()) {
            kind = Kind.END;
            token = "";
            return;
        }
        char first = text.charAt(position);
        if (first == '"') {
            kind = Kind.STRING;
            token = string();
            return;
        }
        if (isWordPart(first)) {
            kind = first <= '9' ? Kind.NUMBER : Kind.WORD;
            while (position < text.length() && isWordPart(text.charAt(position))) {
                position++;
            }
        } else {
            kind = Kind.SYMBOL;
            position += text.startsWith("...", position) ? 3 : text.startsWith(":=", position) ? 2 : 1;
        }
        token = text.substring(start, position);
    }

    private static boolean isWordPart(char c) {
        return (c >= 'a' && c <= 'z') || c == '_' || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z');
    }

    private void skipBlanks() {
        while (position < text.length()) {
            char c = text.charAt(position);
            if (c <= ' ') {
                position++;
            } else if (c == '/' && text.startsWith("/*", position)) {
                skipPast("*/");
            } else if (c == '/' && text.startsWith("//", position)) {
                skipPast("\n");
            } else {
                return;
            }
        }
    }

    private void skipPast(String end) {
        int found = text.indexOf(end, position + 2);
        position = found < 0 ? text.length() : found + end.length();
    }

    private String string() {
        StringBuilder value = new StringBuilder();
        for (position++; position < text.length(); position++) {
            char c = text.charAt(position);
            if (c == '"') {
                position++;
                return value.toString();
            }
            if (c == '\\' && position + 1 < text.length()) {
                char escaped = text.charAt(++position);
                c = escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
            }
            value.append(c);
        }
        throw error("a string is never closed");
    }
}
