package org.spanwake.cli.watch;

import java.io.IOException;

/** Shows the windows to the user. Any thread may give it a message. */
public interface Display {
    void show(WindowReport report) throws IOException;

    void say(String message);
}
