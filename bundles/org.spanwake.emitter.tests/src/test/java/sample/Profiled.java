package sample;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import java.util.Scanner;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/** Like {@link Server}, but some names of requests make it use JFR itself. All others park in {@code awaitStock}. */
public final class Profiled {
    private Profiled() {}

    /** Text of this length that comes again goes to JFR's pool of strings. */
    @Name("sample.Login")
    static final class Login extends Event {
        String password = System.getenv("PASSWORD");
    }

    public static void main(String[] arguments) throws Exception {
        Tracer tracer = OtelApp.tracer("plain");
        for (Scanner in = new Scanner(System.in); in.hasNext(); ) {
            String name = in.next();
            long millis = in.nextLong();
            in.nextInt();
            Span span = tracer.spanBuilder(name).startSpan();
            if (name.startsWith("login")) {
                for (int i = 0; i < 5; i++) {
                    new Login().commit();
                }
            } else if (name.startsWith("rotate")) {
                try (Recording other = new Recording(Configuration.getConfiguration("default"))) {
                    other.start();
                }
            } else if (name.startsWith("await")) {
                while (isRecordedBySpanwake() != name.equals("await-ours")) {
                    Thread.sleep(20);
                }
            } else {
                awaitStock(millis);
            }
            span.end();
            System.out.println(name);
        }
    }

    private static boolean isRecordedBySpanwake() {
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .anyMatch(recording ->
                        recording.getName().equals("spanwake") && recording.getState() == RecordingState.RUNNING);
    }

    private static void awaitStock(long millis) {
        LockSupport.parkNanos(millis * 1_000_000);
    }
}
