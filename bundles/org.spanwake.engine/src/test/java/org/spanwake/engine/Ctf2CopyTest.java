package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.ctf.CtfTrace;

class Ctf2CopyTest {
    private static List<Spanwake.Step> steps(Path recording) throws IOException {
        return Spanwake.analyze(List.of(recording))
                .spans()
                .flatMap(span -> span.path().stream())
                .toList();
    }

    @Test
    void theSameStreamsGiveTheSamePathsUnderEitherLanguage(@TempDir Path folder) throws Exception {
        Path archive = Path.of(System.getProperty("spanwake.root"), "test-traces/rpc.tar.xz");
        new ProcessBuilder("tar", "-xf", archive.toString(), "-C", folder.toString())
                .start()
                .waitFor();
        Ctf2Copy.main(folder.resolve("rpc").toString(), folder.resolve("copy").toString());
        assertEquals(2, CtfTrace.open(folder.resolve("copy/kernel")).metadata().majorVersion());
        assertEquals(steps(folder.resolve("rpc")), steps(folder.resolve("copy")));
    }
}
