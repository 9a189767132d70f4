package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's first two commands, in a clone with nothing beside it. Only what is committed is tested. */
class CloneTest {
    @Test
    void openBuildsThePluginAndAnalysesTheSampleAndVerifyRuns(@TempDir Path folder) throws Exception {
        assumeTrue(Files.exists(Shell.ROOT.resolve(".git")), "this is no Git checkout");
        Shell.run(folder, 600, """
                git clone -q "file://$ROOT" 'my clone'; cd 'my clone'
                mapfile -t commands < <(sed -n '/^```sh/,/^```$/{/^```/!s/ *#.*//p}' README.md | head -n 2)
                setsid ${commands[0]} & bench=$!
                trap 'kill -- -$bench 2> /dev/null' EXIT
                until find .build/workspace -name '*.summary' 2> /dev/null | grep .; do kill -0 $bench; sleep 1; done
                kill -- -$bench; trap - EXIT
                # All of it is what runs this test.
                ${commands[1]} -pl bundles/org.spanwake.ctf
                """).expect(0, ".summary", "BUILD SUCCESS");
    }
}
