# shellcheck shell=bash
# Functions that the launcher and the other scripts share. The caller sets $root to the checkout.
: "${root:?}"
build=$root/.build
site=$root/releng/site/target/repository
distribution=$root/bundles/org.spanwake.cli/target/spanwake/spanwake
# shellcheck disable=SC2034 # for the scripts that source this
spark_jar=$root/bundles/org.spanwake.spark/target/spanwake-spark.jar
maven_version=3.9.11
go_version=go1.26.8
# shellcheck source=releng/packages.sh
. "$root/releng/packages.sh"

die() {
    echo "spanwake: $*" >&2
    exit 1
}

# usage STATUS: prints the comment at the top of the script, and exits.
usage() {
    sed -n '2,/^[^#]/s/^# //p' "$0" >&$(($1 == 0 ? 1 : 2))
    exit "$1"
}

# Runs Maven 3.9, which Tycho needs. An older Maven fetches it from the repository that it is set up for.
maven() {
    local program=$build/maven/bin/mvn
    if [ ! -x "$program" ]; then
        if mvn -B -v 2> /dev/null | grep -q 'Apache Maven 3\.9\.'; then
            program=mvn
        else
            rm -rf "$build/maven.part"
            mkdir -p "$build/maven.part"
            (cd "$build/maven.part" && mvn -B -q dependency:copy -DoutputDirectory=. \
                "-Dartifact=org.apache.maven:apache-maven:$maven_version:tar.gz:bin" \
                && tar -xf ./*.tar.gz --strip-components=1 && rm ./*.tar.gz) || return 1
            mv "$build/maven.part" "$build/maven"
        fi
    fi
    (cd "$root" && "$program" -B -ntp "$@")
}

# Puts a later Go on the PATH if the installed one is too old. Debian 12's is even too old to switch by itself, but Go
# publishes its releases as modules, so it can fetch one. A module has no executable files, and its go.mod is renamed.
use_new_go() {
    ! printf '%s\n' "${go_version%.*}" "$(go env GOVERSION)" | sort -CV || return 0
    local home=$build/$go_version toolchain
    toolchain=golang.org/toolchain@v0.0.1-$go_version.linux-$(go env GOHOSTARCH)
    mkdir -p "$build"
    (
        flock 9
        [ ! -d "$home" ] || exit 0
        cd "$build" || exit
        go mod download "$toolchain"
        rm -rf "$home.part"
        cp -r --no-preserve=mode "$(go env GOMODCACHE)/$toolchain" "$home.part"
        chmod -R +x "$home.part/bin" "$home.part/pkg/tool"
        cp "$home.part/src/_go.mod" "$home.part/src/go.mod"
        mv "$home.part" "$home"
    ) 9> "$build/go.lock"
    export GOROOT=$home GOTOOLCHAIN=local PATH=$home/bin:$PATH
}

# Installs Python's linters, and what the emitter's tests need, in $build/python.
install_python_tools() {
    local requirements=$root/bundles/spanwake-python/tests/requirements.txt
    if [ ! "$build/python/bin/mypy" -nt "$requirements" ]; then
        python3 -m venv "$build/python"
        "$build/python/bin/pip" install --quiet --disable-pip-version-check ruff==0.12.7 mypy==1.17.1 -r "$requirements"
        touch "$build/python/bin/mypy"
    fi
}

is_tracecompass() {
    compgen -G "$1/plugins/org.eclipse.tracecompass.tmf.core_*" > /dev/null
}

# Sets TRACECOMPASS_HOME, and $plugin_profiles for a build against it. A user's own install is only ever read.
find_tracecompass() {
    if [ -z "${TRACECOMPASS_HOME:-}" ]; then
        TRACECOMPASS_HOME=$build/tracecompass
        if [ ! -d "$TRACECOMPASS_HOME" ]; then
            echo "spanwake: fetching Trace Compass from Debian's packages (about a minute, once)" >&2
            mkdir -p "$build"
            python3 "$root/releng/unpack_tracecompass.py" "$TRACECOMPASS_HOME" >&2 || exit 1
        fi
    fi
    is_tracecompass "$TRACECOMPASS_HOME" \
        || die "TRACECOMPASS_HOME=$TRACECOMPASS_HOME is no Trace Compass: set it to the folder that holds plugins/"
    TRACECOMPASS_HOME=$(cd "$TRACECOMPASS_HOME" && pwd)
    export TRACECOMPASS_HOME
    plugin_profiles=plugin
    if compgen -G "$TRACECOMPASS_HOME/plugins/org.eclipse.swt.gtk.linux.x86_64_*" > /dev/null && [ "$(java_release)" -ge 21 ]; then
        plugin_profiles=plugin,tracecompass-11
    fi
}

# is_stale STAMP PRODUCT: whether the product is gone, or a source is newer than its build.
is_stale() {
    [ ! -e "$1" ] || [ ! -e "$2" ] || [ -n "$(find "$root"/{pom.xml,bundles,features,releng/site,releng/tycho} \
        \( -name target -o -name lib -o -name test -o -name tests -o -name __pycache__ -o -name spanwake-go \
        -o -name '*.tests' -o -name '.?*' \) -prune -o -type f -newer "$1" -print -quit)" ]
}

# build_once NAME PRODUCT MAVEN_ARGUMENTS...: builds quietly, unless the product is up to date.
build_once() {
    local name=$1 product=$2 log=$build/$1.log
    shift 2
    is_stale "$build/$name.stamp" "$product" || return 0
    mkdir -p "$build"
    (
        # Two commands of one pipeline may both find that there is no build yet.
        ! command -v flock > /dev/null || flock 9
        is_stale "$build/$name.stamp" "$product" || exit 0
        # Under the lock, only one of them asks and installs. What apt starts must not inherit the lock.
        need jdk maven 9>&-
        echo "spanwake: building the ${name//-/ } (once; the log is $log)" >&2
        touch "$build/$name.started"
        maven -Dmaven.test.skip=true "$@" package > "$log" 2>&1 < /dev/null || {
            grep -m 5 'ERROR' "$log" >&2
            die "the build failed: see $log"
        }
        mv "$build/$name.started" "$build/$name.stamp"
    ) 9> "$build/lock" || exit 1
}

build_command_line() {
    build_once command-line "$distribution/bin/spanwake"
}

# Builds the plugin with the command line, and links it to where the command line looks for it.
build_plugin() {
    find_tracecompass
    build_once plugin "$site/plugins" "-P$plugin_profiles"
    [ -x "$distribution/bin/spanwake" ] || build_command_line
    ln -sfnr "$site/plugins" "$distribution/plugins"
}

# with_display COMMAND...: runs a command on a new virtual display with a window manager. $SCREEN is its size.
with_display() {
    (
        mkdir -p "$build"
        number=$(mktemp)
        Xvfb -displayfd 8 -screen 0 "${SCREEN:-1920x1080}x24" -nolisten tcp 8> "$number" 2> /dev/null &
        server=$!
        trap 'kill "$server"; rm -f "$number"' EXIT
        until [ -s "$number" ]; do
            kill -0 "$server" 2> /dev/null || die "Xvfb did not start"
            sleep 0.1
        done
        declare -x "DISPLAY=:$(cat "$number")" GDK_BACKEND=x11 NO_AT_BRIDGE=1
        openbox > /dev/null 2>&1 &
        "$@"
    )
}

# Builds the command line and compiles the tests, and sets $test_classpath for the tools among the engine's tests.
build_with_tests() {
    mkdir -p "$build"
    maven -DskipTests package > "$build/tools.log" 2>&1 || die "the build failed: see $build/tools.log"
    # shellcheck disable=SC2034 # for the scripts
    test_classpath="$root/bundles/org.spanwake.engine/target/test-classes:$distribution/lib/*"
}
