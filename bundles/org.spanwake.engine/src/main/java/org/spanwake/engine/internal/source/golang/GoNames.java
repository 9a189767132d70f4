package org.spanwake.engine.internal.source.golang;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.CodeFrame;

/** Puts the names of Go's functions, and its reasons for blocking, into the words of the stack model. */
final class GoNames {
    /** The first elements of the standard library's paths, and the start of widely used modules'. */
    private static final List<String> LIBRARIES = List.of("""
            archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag
            fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime
            slices sort strconv strings sync syscall testing text time unicode unique unsafe uuid vendor weak spanwake
            golang.org/x google.golang.org cloud.google.com go.opentelemetry.io go.uber.org go.mongodb.org go.etcd.io
            gorm.io gopkg.in k8s.io sigs.k8s.io connectrpc.com entgo.io github.com/aws github.com/Azure github.com/jackc
            github.com/lib/pq github.com/go-sql-driver github.com/jmoiron github.com/mattn github.com/redis
            github.com/go-redis github.com/gomodule github.com/gocql github.com/IBM/sarama github.com/segmentio
            github.com/nats-io github.com/rabbitmq github.com/gin-gonic github.com/labstack github.com/go-chi
            github.com/gorilla github.com/gofiber github.com/valyala github.com/grpc-ecosystem github.com/golang
            github.com/felixge/httpsnoop github.com/sirupsen github.com/rs/zerolog github.com/go-logr github.com/spf13
            github.com/prometheus/client_golang github.com/json-iterator github.com/klauspost
            """.split("\\s+"));

    private static final Pattern LOCK = Pattern.compile("(?:internal/)?sync\\.\\(\\*((?:RW)?Mutex)\\)\\.R?Lock");

    private GoNames() {}

    static CodeFrame frame(GoStack.Frame frame) {
        String function = frame.function();
        return new CodeFrame(function, brief(function), frame.file(), frame.line(), isLibrary(function));
    }

    /** A function without the folders of its package, such as {@code http.(*conn).serve}. */
    static String brief(String function) {
        return function.substring(function.lastIndexOf('/') + 1);
    }

    private static boolean isLibrary(String function) {
        for (String path : LIBRARIES) {
            if (function.startsWith(path)
                    && (function.startsWith("/", path.length())
                            // A module such as go.shop.example is no package of the standard library.
                            || (function.startsWith(".", path.length()) && function.indexOf('/', path.length()) < 0))) {
                return true;
            }
        }
        return false;
    }

    static Awaited awaited(GoroutineListener.Assist assist) {
        return new Awaited(
                assist == GoroutineListener.Assist.MARK ? "the collector's marking" : "the collector's sweeping", "");
    }

    /** What a goroutine waits for. The reason "sync" covers locks and wait groups, which only the stack tells apart. */
    static Awaited awaited(String reason, GoStack stack) {
        String innermost = stack.frames.isEmpty() ? "" : stack.frames.get(0).function();
        return switch (reason) {
            case "sync" -> {
                Matcher lock = LOCK.matcher(innermost);
                yield lock.matches()
                        ? new Awaited("a mutex", "sync." + lock.group(1))
                        : new Awaited(innermost.equals("sync.(*WaitGroup).Wait") ? "a wait group" : "a semaphore", "");
            }
            case "sync.(*Cond).Wait" -> new Awaited("a condition", "");
            case "chan send" -> new Awaited("a channel's receiver", "");
            case "chan receive" -> new Awaited("a channel's sender", "");
            case "select" -> new Awaited("a select", "");
            case "network" -> new Awaited("a socket", "");
            case "sleep" -> new Awaited("a timer", "");
            default -> Awaited.NOTHING;
        };
    }
}
