package org.spanwake.cli.watch;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Takes the lines that an {@link AnalysisProcess} is sent by the recorder that started it. */
public final class RecorderFeed implements ChunkSource {
    // The first word of a line. The rest is a chunk's name, or a message.
    static final String CHUNK = "chunk";
    static final String LAST_CHUNK = "last";
    static final String MESSAGE = "say";

    /** Stands for the end of the input, which also comes if the recorder is killed. */
    private static final String END = "end";

    private static final int MOST_LINES = 1000;

    private final Path folder;
    private final BlockingQueue<String> lines = new ArrayBlockingQueue<>(MOST_LINES);
    private boolean ended;
    private boolean closed;

    public RecorderFeed(Path folder, InputStream input) {
        this.folder = folder;
        Thread reader = new Thread(() -> read(input), "spanwake-feed");
        reader.setDaemon(true);
        reader.start();
    }

    private void read(InputStream input) {
        Stream<String> received = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8)).lines();
        try {
            for (String line : (Iterable<String>) Stream.concat(received, Stream.of(END))::iterator) {
                lines.put(line);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public List<Path> poll(Consumer<String> say) throws IOException {
        List<Path> chunks = new ArrayList<>();
        try {
            for (String line = lines.poll(1, TimeUnit.SECONDS); line != null; line = lines.poll()) {
                String[] words = line.split(" ", 2);
                ended |= words[0].equals(LAST_CHUNK) || words[0].equals(END);
                closed |= words[0].equals(END);
                switch (words[0]) {
                    case CHUNK, LAST_CHUNK -> chunks.add(folder.resolve(words[1]));
                    case MESSAGE -> say.accept(words[1]);
                    default -> {}
                }
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
        return chunks;
    }

    /** Waits until the recorder has let go of the folder, or was killed, and deletes it. */
    public void cleanUp(Consumer<String> say) throws IOException {
        while (!closed) {
            poll(say);
        }
        FileUtils.deleteDirectory(folder.toFile());
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public boolean isOwn() {
        return true;
    }
}
