package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.IntUnaryOperator;

/**
 * Writes recordings that grow in one way each, for the tests and the benchmark of growth. A recording has three times
 * its size in requests, or in spans where it is one request. A queue is as long as the size.
 */
final class GrowthShapes {
    /** What grows. */
    enum Shape {
        /** The requests of eight threads that share a mutex. */
        REQUESTS,
        /** The threads, of which each serves one request. */
        THREADS,
        /** The queue for a mutex, whose waiters have one address. */
        MUTEX,
        /** The queue for a JVM's lock, which serves its waiters in order. */
        FAIR_LOCK,
        /** The same for a lock that serves them at random. */
        UNFAIR_LOCK,
        /** The queue for a mutex in a server with spans, which the requests call. */
        CALLED_LOCK,
        /** The queue for a pooled connection. */
        POOL,
        /** The queue of tasks for a worker. */
        WORKER,
        /** The queue of virtual threads for a carrier. */
        CARRIER,
        /** The queue of requests in their sockets, before their spans. */
        SOCKET,
        /** The depth of spans on one thread. */
        DEPTH,
        /** The depth of spans that each wait for a child on another thread. */
        THREAD_DEPTH,
        /** The depth of spans in a file. */
        FILE_DEPTH,
        /** The names of requests, which each wait in their socket. */
        NAMES,
        /** The children of one span in a file, and their names. */
        FILE_NAMES
    }

    private static final int ROUNDS = 3;
    private static final int LISTENER = 5;

    /** The thread that serves a queue or stands for a database. Those that queue have the tids from 1. */
    private static final int SERVER = 900_000;

    private final Lab lab = new Lab();
    private final int size;
    private final int count;

    private GrowthShapes(int size) {
        this.size = size;
        this.count = ROUNDS * size;
    }

    /** Writes FOLDER/SHAPE/SIZE. The arguments are the folder, sizes joined by commas, and shapes or none for all. */
    public static void main(String[] arguments) throws IOException {
        List<String> named = List.of(arguments).subList(2, arguments.length);
        for (Shape shape : Shape.values()) {
            String name = shape.name().toLowerCase(Locale.ROOT).replace('_', '-');
            for (String size : named.isEmpty() || named.contains(name) ? arguments[1].split(",") : new String[0]) {
                write(shape, Integer.parseInt(size), Path.of(arguments[0], name, size));
            }
        }
    }

    static Path write(Shape shape, int size, Path folder) throws IOException {
        GrowthShapes story = new GrowthShapes(size);
        switch (shape) {
            case REQUESTS -> story.lock(shape, 8, tid -> 64);
            case THREADS -> story.threads();
            case MUTEX, CALLED_LOCK -> story.lock(shape, size, tid -> 64);
            case FAIR_LOCK, UNFAIR_LOCK, POOL -> story.lock(shape, size, tid -> 64 * tid);
            case WORKER -> story.worker();
            case CARRIER -> story.carrier();
            case SOCKET -> story.sockets(size, false);
            case NAMES -> story.sockets(4, true);
            case DEPTH -> story.nest();
            case THREAD_DEPTH -> story.chain();
            case FILE_DEPTH, FILE_NAMES -> {
                Files.writeString(Files.createDirectories(folder).resolve("spans.json"), story.file(shape));
                return folder;
            }
        }
        return story.lab.write(folder);
    }

    /** When a turn of a queue ends. One in each round is slow, and takes a thirtieth of the round. */
    private static double turnEnd(int turn, int length) {
        return 100 + turn + (turn + length / 2) / length * (length / 30.0);
    }

    /** When a request joins a queue: at the start, or as the one that is a whole queue ahead of it leaves. */
    private static double arrival(int request, int length) {
        return request <= length ? 1 + 90.0 * request / length : turnEnd(request - length, length) + 0.2;
    }

    private static String operation(int request) {
        return request % 5 == 0 ? "put" : "get";
    }

    /** Threads take a lock in turn, and queue again at once. CPUs 0 and 1 have the holders by turns. */
    private void lock(Shape shape, int threads, IntUnaryOperator address) {
        int[] requestOf = new int[threads + 1];
        List<Integer> waiting = new ArrayList<>();
        lab.thread(SERVER, SERVER, "db").run(0.1, 3, SERVER).sleep(0.2, 3);
        for (int tid = 1; tid <= threads; tid++) {
            lab.thread(tid, 1, "handler-" + tid);
            if (shape == Shape.CALLED_LOCK) {
                lab.thread(SERVER + tid, SERVER + 1, "client-" + tid);
            }
            double time = arrival(tid, threads);
            requestOf[tid] = tid;
            begin(shape, time, tid == 1 ? 0 : 1, tid, tid);
            if (tid > 1) {
                lab.await(time + 6e-4, 1, address.applyAsInt(tid), 2);
                waiting.add(tid);
            }
        }
        Random random = new Random(1);
        for (int turn = 1, holder = 1; turn <= count; turn++) {
            double time = turnEnd(turn, threads);
            int cpu = (turn + 1) % 2;
            if (shape == Shape.POOL) {
                call(time - 0.3, cpu, 3, LISTENER + 1, 10L * turn, SERVER);
                reply(time - 0.1, 3, cpu, LISTENER + 1, 10L * turn, holder);
            }
            int place = shape == Shape.UNFAIR_LOCK && !waiting.isEmpty() ? random.nextInt(waiting.size()) : 0;
            int next = waiting.isEmpty() ? 0 : waiting.remove(place);
            lab.release(time, cpu, address.applyAsInt(next), next, 1 - cpu);
            end(shape, time + 0.1, cpu, holder, requestOf[holder]);
            if (turn + threads <= count) {
                requestOf[holder] = turn + threads;
                begin(shape, time + 0.2, cpu, holder, requestOf[holder]);
                lab.await(time + 0.3, cpu, address.applyAsInt(holder), 2);
                waiting.add(holder);
            }
            if (next != 0) {
                lab.resume(time + 0.4, 1 - cpu, next, 0);
            }
            holder = next;
        }
    }

    /** Starts a request on a thread. A called one starts on a client, whose port is its own. */
    private void begin(Shape shape, double time, int cpu, int tid, int request) {
        if (shape == Shape.CALLED_LOCK) {
            lab.timerWakes(time, 2, SERVER + tid).run(time, 2, SERVER + tid);
            lab.start(time + 1e-4, 2, request, operation(request));
            call(time + 2e-4, 2, cpu, 10 + tid, 10L * request, tid);
            lab.start(time + 5e-4, cpu, count + request, request, "serve");
        } else {
            lab.timerWakes(time, cpu, tid).run(time, cpu, tid).start(time + 1e-4, cpu, request, operation(request));
        }
    }

    private void end(Shape shape, double time, int cpu, int tid, int request) {
        if (shape == Shape.CALLED_LOCK) {
            lab.end(time, cpu, count + request);
            reply(time + 0.01, cpu, 2, 10 + tid, 10L * request, SERVER + tid);
            lab.end(time + 0.02, 2, request).sleep(time + 0.03, 2);
        } else {
            lab.end(time, cpu, request).sleep(time + 0.01, cpu);
        }
    }

    private void call(double time, int cpu, int serverCpu, int port, long sequence, int server) {
        lab.send(time, cpu, port, LISTENER, sequence, 10).sleep(time + 1e-4, cpu);
        lab.deliver(time + 2e-4, serverCpu, port, LISTENER, sequence, 10, server);
    }

    private void reply(double time, int serverCpu, int cpu, int port, long sequence, int client) {
        lab.send(time, serverCpu, LISTENER, port, sequence, 10).sleep(time + 1e-4, serverCpu);
        lab.deliver(time + 2e-4, cpu, LISTENER, port, sequence, 10, client);
    }

    private void threads() {
        for (int tid = 1; tid <= count; tid++) {
            lab.thread(tid, 1, "handler-" + tid).run(tid, 0, tid).start(tid + 0.1, 0, tid, operation(tid));
            lab.sleep(tid + 0.2, 0).timerWakes(tid + 0.5, 0, tid).run(tid + 0.5, 0, tid);
            lab.end(tid + 0.8, 0, tid).run(tid + 0.9, 0, Lab.DEAD, 0);
        }
    }

    private void attach(double time, int cpu, int request, boolean starts) {
        if (starts) {
            lab.emit(time, cpu, "start", request, request, "0".repeat(16) + " 1 " + operation(request));
        }
        lab.emit(time + 1e-4, cpu, "attach", request, request, "1");
    }

    private void finish(double time, int cpu, int request) {
        lab.emit(time - 1e-4, cpu, "detach", "").emit(time, cpu, "end", request, request, "0");
    }

    /** One thread starts each request, and leaves the rest of it to a worker that is never idle. */
    private void worker() {
        lab.threads("acceptor", "worker").run(0.1, 0, 1).run(0.1, 1, 2);
        for (int request = 1; request <= count; request++) {
            attach(arrival(request, size), 0, request, true);
            lab.emit(arrival(request, size) + 5e-4, 0, "detach", "");
            attach(turnEnd(request - 1, size) + 0.01, 1, request, false);
            finish(turnEnd(request, size), 1, request);
        }
    }

    /** Each virtual thread starts its request on one carrier, yields, and goes on when the other is free. */
    private void carrier() {
        lab.threads("carrier-1", "carrier-2").run(0.1, 0, 1).run(0.1, 1, 2);
        for (int request = 1; request <= count; request++) {
            String thread = "%016x".formatted(request);
            double time = arrival(request, size);
            attach(time + 1e-4, 0, request, true);
            lab.emit(time, 0, "mount", thread).emit(time + 5e-4, 0, "unmount", thread + " 1");
            lab.emit(turnEnd(request - 1, size) + 0.01, 1, "mount", thread);
            finish(turnEnd(request, size), 1, request);
            lab.emit(turnEnd(request, size) + 1e-3, 1, "unmount", thread + " 2");
        }
    }

    /** One thread serves some connections in turn, and each has its next request waiting. */
    private void sockets(int connections, boolean distinctNames) {
        lab.threads("server").run(0.1, 0, 1);
        for (int request = 1; request <= count; request++) {
            int port = 10 + request % connections;
            long sequence = 10L * (request / connections);
            double arrival = arrival(request, connections);
            double end = turnEnd(request, connections);
            lab.softirq(arrival, 1, 3, () -> lab.arrive(arrival, 1, port, LISTENER, sequence, 10));
            String name = distinctNames ? "get /" + request : operation(request);
            lab.start(turnEnd(request - 1, connections) + 0.01, 0, request, name);
            lab.send(end - 0.01, 0, LISTENER, port, sequence, 10).end(end, 0, request);
        }
    }

    /** Each span sleeps a little and then starts the next. The innermost sleeps for long. */
    private void nest() {
        lab.threads("main").run(0.1, 0, 1);
        for (int span = 1; span <= count; span++) {
            double woken = span + (span == count ? count / 10.0 : 0.5);
            lab.start(span, 0, span, span - 1, "step").sleep(span + 0.1, 0);
            lab.timerWakes(woken, 0, 1).run(woken, 0, 1).end(2 + 1.2 * count - span / 10.0, 0, span);
        }
    }

    /** Each span wakes the next one's thread, and waits until that has ended. */
    private void chain() {
        lab.run(0.5, 1, 1);
        for (int span = 1; span <= count; span++) {
            int cpu = span % 2;
            lab.thread(span, 1, "stage-" + span).start(span, cpu, span, span - 1, "step");
            if (span < count) {
                lab.wake(span + 0.1, cpu, span + 1, 1 - cpu).await(span + 0.2, cpu, 64L * span, 0);
                lab.run(span + 0.3, 1 - cpu, span + 1);
            }
        }
        for (int span = count; span >= 1; span--) {
            int cpu = span % 2;
            double end = 2 * count + 2 - span;
            lab.end(end, cpu, span).release(end + 0.1, cpu, 64L * (span - 1), span - 1, 1 - cpu);
            lab.sleep(end + 0.2, cpu);
            if (span > 1) {
                lab.resume(end + 0.3, 1 - cpu, span - 1, 0);
            }
        }
    }

    /** One request in Zipkin's format: a chain of spans, or a row of children that each have a name of their own. */
    private String file(Shape shape) {
        StringJoiner spans = new StringJoiner(",\n", "[", "]");
        for (int span = 1; span <= count; span++) {
            boolean nested = shape == Shape.FILE_DEPTH || span == 1;
            spans.add(("{\"traceId\":\"%032x\",\"id\":\"%016x\",%s\"name\":\"%s\",\"timestamp\":%d,\"duration\":%d,"
                            + "\"localEndpoint\":{\"serviceName\":\"svc\"},\"tags\":{\"step\":\"%d\"}}")
                    .formatted(
                            1,
                            span,
                            span == 1 ? "" : "\"parentId\":\"%016x\",".formatted(nested ? span - 1 : 1),
                            nested ? "step" : "query " + span,
                            Lab.EPOCH / 1000 + 100L * span,
                            nested ? 200L * (count - span + 1) : 80,
                            span));
        }
        return spans.toString();
    }
}
