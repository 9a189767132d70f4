package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the scripts name and install what they need, in a copy of them whose PATH holds stubs and basic tools only. */
class SetUpTest {
    /**
     * Lays out a Debian 12 with nothing installed, where the user is root. {@code bin} is the PATH, and the stub of
     * apt-get copies into it from {@code packages}. The stubs of apt-get and Maven swallow stdin, as the real ones may.
     */
    private static final String MACHINE = """
            mkdir -p bin packages/{lttng,tc/plugins} repo/{releng,bundles,features} repo/releng/{site,tycho}
            cp "$ROOT"/{spanwake,pom.xml} repo; cp "$ROOT"/releng/{*.sh,verify} repo/releng
            touch calls packages/lttng/{lttng-ust-agent-jul.jar,liblttng-ust-jul-jni.so}
            touch packages/tc/plugins/org.eclipse.tracecompass.tmf.core_9.jar
            for tool in bash cat chmod cp dirname env find flock mkdir mktemp mv nice readlink rm script sed sleep \\
                    tail touch true xargs; do
                ln -s "$(type -P $tool)" bin
            done
            stub() { mkdir -p "$(dirname "$1")"; printf '#!/usr/bin/env bash\\n%s\\n' "${2:-}" > "$1"; chmod +x "$1"; }
            printf 'ID=debian\\nVERSION_ID="12"\\n' > os-release; echo 0 > uid
            stub bin/grep "exec $(type -P grep)"' "${@/#\\/etc\\/os-release/$HOME/os-release}"'
            stub bin/id 'cat ~/uid'
            stub bin/ldconfig
            stub bin/apt-get 'cat > /dev/null; echo "${SUDO:-}apt-get $*" >> ~/calls; echo "apt says this"
                [ ! -e ~/apt-fails ] || exit 100
                for name; do [ ! -d ~/packages/"$name" ] || cp ~/packages/"$name"/* ~/bin; done'
            stub packages/sudo-free/sudo '[ "$1" != -n ] || shift; SUDO="sudo " exec "$@"'
            stub packages/sudo-password/sudo '[[ $1 != -n* ]] || { echo "sudo: a password is required" >&2; exit 1; }
                SUDO="sudo " exec "$@"'
            stub packages/sudo-refuses/sudo 'echo "Sorry, user may not run sudo" >&2; exit 1'
            stub packages/default-jdk-headless/javac 'echo javac >> ~/probes; echo javac 17.0.15'
            stub packages/maven/mvn '[[ $* != *-v ]] || { echo Apache Maven 3.9.11; exit; }
                cat > /dev/null; echo "mvn $*" >> ~/builds
                [ ! -e ~/maven-fails ] || { until [ -s ~/compiler ]; do sleep 0.05; done; exit 7; }
                bin=bundles/org.spanwake.cli/target/spanwake/spanwake/bin; mkdir -p $bin; cp ~/program $bin/spanwake'
            stub program 'echo "ran $* on $(cat)"'
            stub packages/libgtk-3-0/ldconfig 'echo libgtk-3.so.0'
            stub packages/fontconfig/fc-list 'echo DejaVu Sans'
            stub packages/xvfb/Xvfb 'echo 99 >&8; exec sleep 60'
            for program in {babeltrace2,bzip2,chromium,git,openbox,python3,shellcheck,zstd}/ xz-utils/xz graphviz/dot \\
                    golang-go/go cmake/cmake make/make g++/g++ lttng-tools/lttng{,-sessiond} \\
                    prometheus/prom{etheus,tool}; do
                [[ $program != */ ]] || program+=${program%/}
                stub "packages/$program"
            done
            for program in .build/python/bin/{mypy,ruff,pip,python} \\
                    releng/{check_opensearch.py,verify-emitters}; do
                stub "repo/$program"
            done
            mkdir repo/{.ci,test-traces}
            stub repo/releng/build-jaeger '[ ! -e ~/jaeger-fails ] || { echo no compiler; exit 1; }
                [ ! -e ~/maven-fails ] || { sleep 60 & echo $! > ~/compiler; wait; }
                sleep 0.5; echo jaeger >> ~/builds'
            """;

    /** Runs a command on that machine: {@code alone} with no terminal, {@code typing} at one. */
    private static final String FUNCTIONS = """
            machine=(env -i "HOME=$PWD" "PATH=$PWD/bin" "SHELL=$PWD/bin/bash" "TRACECOMPASS_HOME=$PWD/packages/tc"
                "SPANWAKE_LTTNG_PATH=$PWD/packages/lttng")
            alone() { setsid -w "${machine[@]}" "$@"; }
            typing() { printf "$1" | "${machine[@]}" script -qec "$2" /dev/null; }
            have() { for name; do cp "packages/$name"/* bin; done; }
            """;

    private static final String ALL = "default-jdk-headless maven libgtk-3-0 fontconfig fonts-dejavu-core python3"
            + " python3-venv python3-dev shellcheck git xz-utils bzip2 zstd babeltrace2 chromium graphviz lttng-tools"
            + " prometheus xvfb openbox golang-go ca-certificates cmake make g++";
    private static final String JAVA = "default-jdk-headless maven";
    private static final String QUESTION = "Install them?";

    @TempDir
    Path folder;

    @BeforeEach
    void layOut() throws Exception {
        Shell.run(folder, 60, MACHINE).expect(0);
    }

    /** JUnit warns of each link that it has to delete itself. */
    @AfterEach
    void removeLinks() throws Exception {
        Shell.run(folder, 60, "rm -r bin").expect(0);
    }

    private Shell sh(String script) throws Exception {
        return Shell.run(folder, 60, FUNCTIONS + script);
    }

    private List<String> lines(String file) throws IOException {
        return Files.exists(folder.resolve(file)) ? Files.readAllLines(folder.resolve(file)) : List.of();
    }

    private void assertOneInstallation(String prefix, String packages) throws IOException {
        assertEquals(
                List.of(prefix + "apt-get update", prefix + "apt-get install " + packages),
                lines("calls").stream()
                        .map(call -> call.replaceAll(" -o \\S+| -\\S+", ""))
                        .toList());
    }

    private void assertOneMessageAndNothingDone(Shell shell) throws IOException {
        assertEquals(2, shell.output().split("spanwake: ").length, shell.output());
        assertFalse(shell.output().contains(QUESTION), shell.output());
        assertEquals(List.of(), lines("calls"));
        assertEquals(List.of(), lines("builds"));
    }

    @Test
    void rootGetsAllThatVerifyNeedsInOneInstallationAndThenAFullRun() throws Exception {
        sh("alone repo/releng/verify").expect(0, "  - GTK 3\n", "  - Python's venv\n", "to install: " + ALL);
        assertOneInstallation("", ALL);
        List<String> builds = lines("builds");
        assertTrue(builds.contains("jaeger") && builds.get(2).contains("opensearch"), builds.toString());
    }

    @Test
    void openInstallsAllThatItNeedsBeforeItsBuild() throws Exception {
        sh("touch maven-fails; echo 1 > compiler; alone DISPLAY=:99 repo/spanwake open .")
                .expect(1, "building the plugin");
        assertOneInstallation("", JAVA + " libgtk-3-0 fontconfig fonts-dejavu-core");
    }

    @Test
    void sudoInstallsAndLeavesAPipelineItsInputAndOutput() throws Exception {
        sh("echo 1000 > uid; have sudo-free; echo spans | alone repo/spanwake summary > out")
                .expect(0, "with sudo: " + JAVA, "apt says this");
        assertOneInstallation("sudo ", JAVA);
        assertEquals(List.of("ran summary on spans"), lines("out"));
    }

    @Test
    void twoCommandsOfOnePipelineInstallOnce() throws Exception {
        sh("echo spans | alone repo/spanwake a | alone repo/spanwake b").expect(0, "ran b on ran a on spans");
        assertOneInstallation("", JAVA);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "have sudo-password", "have sudo-refuses"})
    void withNoRightsOneMessageNamesAllOfIt(String sudo) throws Exception {
        assertOneMessageAndNothingDone(sh("echo 1000 > uid; " + sudo + "; alone repo/releng/verify")
                .expect(1, "  - Maven\n", "  - Xvfb\n", "needs root or sudo", ALL));
    }

    @Test
    void aUserWhomSudoRefusesIsNotAsked() throws Exception {
        assertOneMessageAndNothingDone(sh("echo 1000 > uid; have sudo-refuses; typing '' 'repo/spanwake summary'")
                .expect(1, "needs root or sudo"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rm bin/apt-get", "echo ID=ubuntu > os-release", "sed -i s/12/11/ os-release"})
    void onAnotherSystemOneMessageNamesAllOfIt(String change) throws Exception {
        assertOneMessageAndNothingDone(sh(change + "; alone repo/releng/verify")
                .expect(1, "  - Maven\n", "  - Xvfb\n", "On Debian 12 the packages are: " + ALL));
    }

    @Test
    void withNoAptThatMessageNamesTraceCompassToo() throws Exception {
        assertOneMessageAndNothingDone(sh("rm bin/apt-get; alone TRACECOMPASS_HOME= DISPLAY=:99 repo/spanwake open .")
                .expect(1, "  - GTK 3\n", "  - Trace Compass", "set TRACECOMPASS_HOME"));
    }

    @Test
    void noPackageMendsAWrongJavaHome() throws Exception {
        assertOneMessageAndNothingDone(
                sh("alone JAVA_HOME=/nowhere repo/spanwake summary").expect(1, "in JAVA_HOME=/nowhere", "  - Maven\n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"y\\n", "\\n"})
    void aTerminalIsAskedFirstEvenFromInsideAPipeline(String answer) throws Exception {
        sh("echo 1000 > uid; have sudo-password; typing '" + answer + "' 'echo no | repo/spanwake summary 2> err'")
                .expect(0, "with sudo: " + JAVA, QUESTION, "ran summary on no");
        assertOneInstallation("sudo ", JAVA);
    }

    @ParameterizedTest
    @ValueSource(strings = {"n\\n", "what\\n", "\\004"})
    void aDeclinedQuestionInstallsNothing(String answer) throws Exception {
        sh("typing '" + answer + "' repo/releng/verify").expect(1, QUESTION, "nothing was installed", ALL);
        assertEquals(List.of(), lines("calls"));
        assertEquals(List.of(), lines("builds"));
    }

    @Test
    void aFailedInstallationStopsIt() throws Exception {
        sh("touch apt-fails; alone repo/spanwake summary").expect(1, "the installation failed", JAVA);
        assertEquals(List.of(), lines("builds"));
    }

    @Test
    void soDoesAJdkThatIsStillTooOld() throws Exception {
        sh("sed -i s/17/11/ packages/default-jdk-headless/javac; alone repo/spanwake summary")
                .expect(1, "Still missing:\n  - a JDK 17");
        assertEquals(List.of(), lines("builds"));
    }

    @Test
    void withNothingMissingNothingIsSaidAndAnUpToDateBuildLooksForNothing() throws Exception {
        Shell first = sh("have " + JAVA + "; alone repo/spanwake summary").expect(0, "ran summary");
        assertFalse(first.output().contains("lacks"), first.output());
        Shell second = sh("rm probes bin/mvn; alone repo/spanwake summary").expect(0);
        assertEquals("ran summary on \n", second.output());
        assertEquals(List.of(), lines("probes"));
        assertEquals(List.of(), lines("calls"));
    }

    @Test
    void aPartialRunOnADisplayNeedsNeitherJaegerNorXvfb() throws Exception {
        sh("alone DISPLAY=:99 repo/releng/verify -pl x").expect(0);
        assertOneInstallation("", ALL.substring(0, ALL.indexOf(" xvfb")));
        assertFalse(Files.exists(folder.resolve("repo/.build/jaeger.log")));
    }

    @Test
    void anEarlyExitStopsTheBuildOfJaegerWithItsCompilers() throws Exception {
        sh("touch maven-fails; alone repo/releng/verify").expect(7);
        sh("timeout 10 sh -c 'while grep -sq \"(sleep) [^Z]\" /proc/$(cat compiler)/stat; do sleep 0.1; done'")
                .expect(0);
    }

    @Test
    void aFailedBuildOfJaegerFailsTheRun() throws Exception {
        sh("touch jaeger-fails; alone repo/releng/verify").expect(1, "no compiler", "the build of Jaeger failed");
    }
}
