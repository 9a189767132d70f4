package org.spanwake.cli.record;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The user of {@code --user}. Java cannot change its child's user, so util-linux's {@code setpriv} does. */
public record Account(String name, String uid, String gid, String home) {
    /** Looks up a name or a number. */
    public static Account of(String user) throws IOException {
        Shell.Result entry = Shell.run("getent passwd -- " + Shell.quote(user));
        String[] fields = entry.output().strip().split(":", -1);
        if (!entry.ok() || fields.length != 7) {
            throw new IOException(
                    "--user " + user + ": there is no such user. Give a name or id that getent passwd" + " lists.");
        }
        return new Account(fields[0], fields[2], fields[3], fields[5]);
    }

    /** A command that becomes the given one, with this user's ids and groups. */
    List<String> run(List<String> command) {
        return Stream.concat(
                        Stream.of("setpriv", "--reuid=" + uid, "--regid=" + gid, "--init-groups", "--"),
                        command.stream())
                .toList();
    }

    Map<String, String> environment() {
        return Map.of("HOME", home, "USER", name, "LOGNAME", name);
    }

    /** Fails unless commands can be run as this user. */
    void check() throws IOException {
        if (!Shell.has("setpriv")) {
            throw new IOException("--user needs setpriv: install it (Debian: apt install util-linux).");
        }
        Shell.Result trial = Shell.run(Shell.line(run(List.of("/bin/sh", "-c", ":"))));
        if (!trial.ok()) {
            throw new IOException("--user " + name + ": " + trial.output().strip() + ". Run this with sudo.");
        }
    }

    boolean canRead(Object file) throws IOException {
        return Shell.run(Shell.line(run(List.of("/bin/sh", "-c", "[ -r \"$0\" ]", file.toString()))))
                .ok();
    }
}
