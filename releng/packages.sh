# shellcheck shell=bash
# Finds out what a script needs and this machine lacks, and installs it on Debian 12. common.sh sources this.
: "${build:?}"

# look_for NAME: whether a requirement is met. Sets $what to its description, and $packages to the Debian packages that
# would meet it, if any would. It looks for the thing itself, so that it need not have come from apt.
look_for() {
    what=$1
    case $1 in
        jdk)
            what='a JDK 17 or later' packages=default-jdk-headless
            [ -z "${JAVA_HOME:-}" ] || what+=" in JAVA_HOME=$JAVA_HOME: change or unset that variable" packages=
            [[ $(java_release) -ge 17 ]]
            ;;
        tracecompass)
            what='Trace Compass: install it from eclipse.dev/tracecompass and set TRACECOMPASS_HOME' packages=
            [ -n "${TRACECOMPASS_HOME:-}" ] || [ -d "$build/tracecompass" ]
            ;;
        keyring)
            what="Debian's archive keyring" packages=debian-archive-keyring
            [ -f /usr/share/keyrings/debian-archive-keyring.gpg ]
            ;;
        gtk)
            what='GTK 3' packages=libgtk-3-0
            [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2> /dev/null) == *libgtk-3.so* ]]
            ;;
        venv)
            what="Python's venv" packages=python3-venv
            python3 -c 'import ensurepip, venv' 2> /dev/null
            ;;
        python-headers)
            what='the headers of Python 3.11 or later' packages=python3-dev
            python3 -c 'import os, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or sys.abiflags != "" or not os.path.isfile(sysconfig.get_path("include") + "/Python.h"))' 2> /dev/null
            ;;
        lttng-java)
            what="LTTng's Java agent" packages='liblttng-ust-agent-java liblttng-ust-agent-java-jni'
            has_lttng_file lttng-ust-agent-jul.jar && has_lttng_file liblttng-ust-jul-jni.so
            ;;
        cmake) what='CMake, with make, gcc and g++' packages='cmake make g++'; has cmake && has make && has g++ ;;
        maven) what=Maven packages=maven; [ -x "$build/maven/bin/mvn" ] || has mvn ;;
        fonts) what='a font' packages='fontconfig fonts-dejavu-core'; [ -n "$(fc-list 2> /dev/null)" ] ;;
        go) what=Go packages='golang-go ca-certificates'; has go ;;
        graphviz) what=Graphviz packages=graphviz; has dot ;;
        imagemagick) what=ImageMagick packages=imagemagick; has import ;;
        lttng) what="LTTng's tools" packages=lttng-tools; has lttng && has lttng-sessiond ;;
        Xvfb) packages=xvfb; has Xvfb ;;
        flock) packages=util-linux; has flock ;;
        script) packages=bsdutils; has script ;;
        prometheus) what=Prometheus packages=prometheus; has prometheus && has promtool ;;
        xz) packages=xz-utils; has xz ;;
        babeltrace2 | bzip2 | chromium | git | openbox | python3 | shellcheck | trace-cmd | xdotool | xterm | zstd) packages=$1; has "$1" ;;
        *) die "releng/packages.sh knows no requirement '$1'" ;;
    esac
}

has() {
    type -P "$1" > /dev/null
}

java_release() {
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p'
}

# has_lttng_file NAME: whether the file is in one of the folders where the emitters look for it.
has_lttng_file() {
    local folder folders
    IFS=: read -ra folders <<< "${SPANWAKE_LTTNG_PATH:-}:${LD_LIBRARY_PATH:-}"
    for folder in "${folders[@]}" /usr/{,local/}{share/java,lib} /usr/lib/*/jni /usr/lib64; do
        [ ! -f "$folder/$1" ] || return 0
    done
    return 1
}

# Whether this is the system whose packages look_for names.
is_debian_12() {
    has apt-get && [ "$(grep -scxE 'ID=debian|VERSION_ID="12"' /etc/os-release)" = 2 ]
}

# Whether someone can be asked, even if stdin is a pipe.
has_terminal() {
    (: < /dev/tty) 2> /dev/null
}

# Whether sudo serves: with no password, or with one that can be typed. sudo -v wants none of a user whom it refuses.
can_sudo() {
    has sudo || return 1
    sudo -n true 2> /dev/null || { has_terminal && [[ $(LC_ALL=C sudo -nv 2>&1) == *'password is required'* ]]; }
}

# find_missing NAME...: sets $missing to a line for each unmet requirement, $wanted to their packages, and $by_hand if
# one of them has none.
find_missing() {
    local name what packages names seen=' '
    missing='' wanted=() by_hand=''
    for name; do
        [[ $seen != *" $name "* ]] || continue
        seen+="$name "
        look_for "$name" && continue
        missing+=$'\n'"  - $what"
        read -ra names <<< "$packages"
        wanted+=("${names[@]}")
        [ -n "$packages" ] || by_hand=yes
    done
}

# need NAME...: returns once all these requirements are met, and otherwise exits. A script names all of its own in one
# call, so that there is one message and one installation. It reads nothing from stdin, and writes nothing to stdout.
need() {
    local missing wanted by_hand as_root=() answer
    find_missing "$@"
    [ -n "$missing" ] || return 0
    local report="this machine lacks:$missing"$'\n' list=${wanted[*]}
    local command="apt-get update && apt-get install --no-install-recommends $list"

    [ -n "$list" ] || die "this machine lacks:$missing"
    is_debian_12 || die "${report}Install all of that, and run this again. On Debian 12 the packages are: $list"
    [ -z "$by_hand" ] || die "${report}Not all of that is a package. For the rest, run as root: $command"
    if [ "$(id -u)" != 0 ]; then
        can_sudo || die "${report}Installing needs root or sudo. Run as root: $command"
        as_root=(sudo)
    fi

    report="spanwake: ${report}Debian's packages to install${as_root:+ with sudo}: $list"
    echo "$report" >&2
    if has_terminal; then
        # The question must make sense when stderr goes to a file.
        [ -t 2 ] || echo "$report" > /dev/tty
        read -rp 'Install them? [Y/n] ' answer < /dev/tty 2> /dev/tty || answer=no
        [[ ${answer,,} =~ ^(y|yes)?$ ]] || die "nothing was installed. To do it yourself, run as root: $command"
    fi

    [ -z "${as_root[*]}" ] || sudo true || die "sudo failed, so nothing was installed. Run as root: $command"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
    # One source that cannot be reached fails the update, but need not fail the installation.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends --no-remove "${wanted[@]}" \
        || die "the installation failed: see apt's messages above. To try again, run as root: $command"
    find_missing "$@"
    [ -z "$missing" ] || die "the packages are installed, but another version may come first on PATH. Still missing:$missing"
} < /dev/null >&2

# need_with_tracecompass NAME...: as need, for a script that calls find_tracecompass, which may have to fetch it.
need_with_tracecompass() {
    local what packages
    if ! look_for tracecompass && has apt-get; then
        need "$@" python3 keyring
    else
        need "$@" tracecompass
    fi
}
