package sample;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Scanner;

/**
 * Reads lines of NAME MILLISECONDS COUNT, serves that many such requests, and prints the name, which is as in a URL.
 */
public final class Server {
    private Server() {}

    public static void main(String[] arguments) throws InterruptedException {
        Tracer tracer = OtelApp.tracer("plain");
        System.out.println("ready");
        for (Scanner in = new Scanner(System.in); in.hasNext(); ) {
            String name = in.next();
            long millis = in.nextLong();
            for (int count = in.nextInt(); count > 0; count--) {
                Span span = tracer.spanBuilder(URLDecoder.decode(name, StandardCharsets.UTF_8))
                        .startSpan();
                try (Scope scope = span.makeCurrent()) {
                    Thread.sleep(millis);
                }
                span.end();
            }
            System.out.println(name);
        }
    }
}
