package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line's archive, unpacked outside the checkout and run as a process. */
class ReleaseTest {
    @TempDir
    static Path scratch;

    private static Path folder;

    @BeforeAll
    static void unpack() throws Exception {
        folder = Files.createDirectory(scratch.resolve("a b"));
        Shell.run(folder, 120, """
                "$ROOT/releng/release" --no-build release
                tar -xf release/spanwake-*.tar.gz; ln -s spanwake/bin/spanwake sw; ./sw --version
                for name in mutex shop; do tar -xf "$ROOT/test-traces/$name.tar.xz"; done
                """).expect(0);
    }

    private static Shell sh(String script) throws Exception {
        return Shell.run(folder, 60, script);
    }

    @Test
    void itAnalysesItsSampleFromAFolderWithSpacesAndAccentsInAnyLocale() throws Exception {
        sh("""
                name=$(printf 'r\\303\\251sum\\303\\251 1'); mkdir "$name"; cp spanwake/sample.tar.xz "$name"
                LC_ALL=C ./sw summary "$name/sample.tar.xz" > /dev/null
                env -u LC_ALL -u LC_CTYPE LANG=xx_XX.UTF-8 ./sw summary "$name/sample.tar.xz"
                """).expect(0, "dependency-lock");
    }

    /** Lays out a Trace Compass with the real one's configuration, whose program notes how it was started. */
    private static final String HOME_WITH_TRACE_COMPASS = """
            export HOME=$(mktemp -d "$PWD/home, XXXX") DISPLAY=:none; real=$TRACECOMPASS_HOME
            unset TRACECOMPASS_HOME SPANWAKE_WORKSPACE XDG_DATA_HOME WAYLAND_DISPLAY
            tc=$HOME/Downloads/trace-compass; list=org.eclipse.equinox.simpleconfigurator/bundles.info
            mkdir -p "$tc/plugins" "$tc/configuration/${list%/*}"
            for file in config.ini $list; do cp "$real/configuration/$file" "$tc/configuration/$file"; done
            touch "$tc/plugins/org.eclipse.tracecompass.tmf.core_9.jar"
            printf '#!/bin/sh\\necho "$SPANWAKE_OPEN" > ~/opened; eval "$THEN"' > "$tc/tracecompass"
            chmod +x "$tc/tracecompass"; cp -r "$tc" ~/before
            """;

    @Test
    void installAddsThePluginOnceAndRemovesItWithoutATrace() throws Exception {
        sh(HOME_WITH_TRACE_COMPASS + """
                touch "$tc/plugins/org.spanwake.ui_0.0.1.jar"; ./sw install; ./sw install "$tc"
                jars=$(ls "$tc/plugins" | grep -c spanwake)
                echo "jars: $jars, lines: $(grep -c spanwake "$tc/configuration/$list")."
                grep spanwake "$tc/configuration/$list" | cut -d , -f 3 | while read -r jar; do
                    cmp "$tc/$jar" "spanwake/$jar"
                done
                ./sw install --remove; diff -r ~/before "$tc"
                """).expect(0, "jars: 2, lines: 2.");
    }

    @Test
    void openFindsTraceCompassOrSaysHowToNameIt() throws Exception {
        sh(HOME_WITH_TRACE_COMPASS + """
                ./sw open mutex shop; [ "$(cat ~/opened)" = "$(realpath mutex shop)" ]; diff -r ~/before "$tc"
                mv "$tc" ~/elsewhere; mkdir ~/bin; ln -s ../elsewhere/tracecompass ~/bin
                PATH=~/bin:$PATH ./sw open; grep sample.tar.xz ~/opened
                TRACECOMPASS_HOME=~/elsewhere ./sw open mutex; ./sw open --tracecompass ~/elsewhere mutex
                ./sw open --tracecompass shop mutex || echo "status $?"
                ./sw open mutex
                """)
                .expect(1, "shop is no Trace Compass", "status 1", "'--tracecompass DIR' or in TRACECOMPASS_HOME");
    }

    @Test
    void openSaysWhatStopsIt() throws Exception {
        sh(HOME_WITH_TRACE_COMPASS + """
                ! ./sw open nothing; ! DISPLAY= ./sw open mutex; ! THEN='exit 13' ./sw open mutex
                THEN='echo $$ > ~/pid; exec sleep 50' ./sw open mutex & first=$!
                until [ -s ~/pid ]; do sleep 0.1; done
                ! ./sw open shop
                kill $first; while grep -sq '(sleep) [^Z]' "/proc/$(cat ~/pid)/stat"; do sleep 0.1; done
                """)
                .expect(0, "nothing: no such file", "there is no display", "with status 13", "is already open");
    }

    @Test
    void theReleasedOpenShowsARecordingInTheRealTraceCompass() throws Exception {
        Shell.run(folder, 120, """
                export SPANWAKE_WORKSPACE="$PWD/work, space"; ./sw open mutex & bench=$!; trap 'kill $bench' EXIT
                until find "$SPANWAKE_WORKSPACE" -name '*.summary' 2> /dev/null | grep .; do
                    kill -0 $bench; sleep 0.5
                done
                """).expect(0, ".summary");
    }

    @Test
    void allPartsHaveOneVersion() throws Exception {
        sh("""
                version=$(./sw --version | cut -d ' ' -f 2); cd release; sha256sum -c SHA256SUMS
                ls spanwake-$version.tar.gz spanwake-site-$version.zip
                jar tf spanwake-site-$version.zip | grep "plugins/org.spanwake.core_$version"
                tar -xOf spanwake-python-$version.tgz spanwake-python/pyproject.toml | grep -x "version = .$version."
                tar -xOf spanwake-c-$version.tgz spanwake-c/CMakeLists.txt | grep "spanwake VERSION $version "
                tar -tf spanwake-go-$version.tgz spanwake-go/{go.mod,LICENSE}
                tar -tf spanwake-$version.tar.gz spanwake/{README.md,docs/guide/record.md}
                for jar in *.jar; do
                    jar xf "$jar" META-INF/MANIFEST.MF; grep "Implementation-Version: $version" META-INF/MANIFEST.MF
                done
                """).expect(0);
    }

    @Test
    void theLooseAgentFindsTheLooseExtensionForOpenTelemetrysAgent() throws Exception {
        sh("""
                echo 'class Show { public static void main(String[] names) {
                    System.out.print(System.getProperty(names[0])); } }' > Show.java
                ls "$(java -javaagent:"$(echo release/spanwake-agent*.jar)" Show.java otel.javaagent.extensions)"
                """).expect(0, "release/spanwake-otel");
    }

    @Test
    void theNoticesNameEveryLibrary() throws Exception {
        String notices = Files.readString(folder.resolve("spanwake/THIRD-PARTY.md"));
        try (Stream<Path> jars = Files.list(folder.resolve("spanwake/lib"))) {
            assertEquals(
                    List.of(),
                    jars.map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*", ""))
                            .filter(name -> !name.startsWith("org.spanwake") && !notices.contains("`" + name + "`"))
                            .toList());
        }
        assertTrue(Files.readString(folder.resolve("spanwake/licenses/Apache-2.0.txt"))
                .contains("Version 2.0, January 2004"));
    }

    @Test
    void bashCompletesAnOption() throws Exception {
        sh("""
                set +e; source <(./sw completion)
                COMP_LINE='spanwake summary --no-c'; COMP_WORDS=($COMP_LINE); COMP_CWORD=2
                _complete_spanwake 2> /dev/null; echo "${COMPREPLY[@]}"
                """).expect(0, "--no-cache");
    }

    @Test
    void theNumberOfThreadsDoesNotChangeTheResultNorDoesARaceForTheIndex() throws Exception {
        sh("""
                for cpus in 1 2 8; do
                    SPANWAKE_JAVA_OPTS=-XX:ActiveProcessorCount=$cpus ./sw summary shop -f json > $cpus.json &
                done
                wait; ./sw summary shop -f json > again.json
                for other in 2 8 again; do cmp 1.json $other.json; done; grep -c lock-contention 1.json
                """).expect(0);
    }

    @Test
    void aFullDiskDestroysNoEarlierFileAndLeavesNoPart() throws Exception {
        sh("""
                mkdir full; echo earlier > full/out
                (trap '' XFSZ; ulimit -f 20; ./sw export --no-cache shop -o full/out) || echo "status $?"
                ./sw summary mutex > /dev/full || echo "again $?"
                echo "left: $(ls -A full) $(cat full/out)."
                """).expect(0, "it cannot be written", "status 1", "No space left", "again 1", "left: out earlier.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void norDoesAKill(String signal) throws Exception {
        sh("""
                rm -rf killed; mkdir killed; echo earlier > killed/out
                SPANWAKE_JAVA_OPTS=-XX:TieredStopAtLevel=0 ./sw export --syscalls shop -o killed/out &
                until [ -n "$(find killed -name '.out*')" ]; do sleep 0.01; done
                kill -%s $!; wait $! || true; cat killed/out
                [ %1$s = TERM ] || ./sw path mutex -o killed/out
                echo "left: $(ls -A killed)."
                """.formatted(signal)).expect(0, "earlier", "left: out.");
    }

    @Test
    void aClosedPipeEndsItQuietly() throws Exception {
        assertEquals("t", sh("./sw path shop -f csv | head -c 1").expect(0).output());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '"',
            value = {
                "truncate -s 1G big/metadata # limit of 32 MiB",
                "(echo 'trace { byte_order = le; }; typealias'; yes"
                        + " 'struct {' | head -n 100000) > big/metadata # limit of 64",
                "(printf '\\036'; yes [ | head -n 100000) > big/metadata # limit of 256 levels",
                "rm -r big; truncate -s 300M zeros; tar -cf - zeros |"
                        + " bzip2 -1 > big.tar.bz2; rm zeros # more than 1,000 times"
            })
    void inputPastALimitIsRefusedInLittleTimeAndMemory(String command, String message) throws Exception {
        sh("rm -rf big*; mkdir big; " + command + "; SPANWAKE_JAVA_OPTS=-Xmx96m timeout 30 ./sw summary big*")
                .expect(1, message);
    }
}
