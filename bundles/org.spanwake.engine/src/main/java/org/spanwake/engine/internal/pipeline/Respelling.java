package org.spanwake.engine.internal.pipeline;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Rewrites the messages of an index, which name files by the paths as they were typed then, for the paths as they are
 * typed now.
 */
final class Respelling implements UnaryOperator<String> {
    private final List<String> before;
    private final List<Path> now;
    private boolean sure = true;

    /** The two lists name the same files and folders, in the same order. */
    Respelling(List<String> before, List<Path> now) {
        this.before = before;
        this.now = now;
    }

    /** False if some text had a word that may or may not be a path, such as "trace" for a folder of that name. */
    boolean isSure() {
        return sure;
    }

    @Override
    public String apply(String text) {
        if (before.equals(now.stream().map(Path::toString).toList())) {
            return text;
        }
        String longestFirst = before.stream()
                .sorted(Comparator.comparingInt(path -> -path.length()))
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        return Pattern.compile("(?<![^\\s'(])(?:" + longestFirst + ")(?=[/:\\s')]|[,.;](?:\\s|$)|$)")
                .matcher(text)
                .replaceAll(word -> {
                    Path path = now.get(before.indexOf(word.group()));
                    // A message begins with the name of its file, but may also begin with that of a host.
                    sure &= word.group().contains("/")
                            || text.startsWith("/", word.end())
                            || (word.start() == 0 && !Files.isDirectory(path));
                    return Matcher.quoteReplacement(path.toString());
                });
    }
}
