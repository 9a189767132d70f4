import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.opentelemetry.api.trace.Span;
import io.vertx.core.AbstractVerticle;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.WorkerExecutor;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.SqlConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * An asynchronous service on one event loop, with one connection to Redis, one gRPC channel and a pool of four
 * connections to MariaDB. It makes no spans: OpenTelemetry's API only gives it the trace id for truth.csv.
 */
public class Market extends AbstractVerticle {
    static final String HEADER = "trace_id,operation,elapsed_ns,planted,planted_ns,holder_trace_id,start_unix_ns,"
            + "since_client_sent_ns,gc_ns,held_ns\n";
    static final String LOOK_UP = "select name from item where id = 7";
    static final String TAKE_ONE = "update stock set n = n - 1 where id = 1";

    /** Keeps Redis's one thread busy for ARGV[1] milliseconds. */
    static final String RANK = """
            local function now() local t = redis.call('TIME') return t[1] * 1000 + t[2] / 1000 end
            local stop, sum = now() + ARGV[1], 0
            while now() < stop do for i = 1, 2000 do sum = sum + i end end
            return 1""";

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static volatile long sink;

    final RedisAsyncCommands<String, String> redis =
            RedisClient.create("redis://127.0.0.1").connect().async();
    final Channel pricing = ManagedChannelBuilder.forAddress("127.0.0.1", Pricing.ADDRESS.getPort())
            .usePlaintext()
            .build();
    final StringBuilder truth = new StringBuilder();
    final Lock tariffs = new ReentrantLock();
    final Object[] recentSearches = new Object[16];
    int searches;
    Pool database;
    WorkerExecutor widePool;

    /** The last request that held a resource on purpose, and when it let go. */
    volatile String holder = "";

    volatile long heldUntil;

    /** A request and its row of truth.csv. Its parameter "watch" names the cause to time, and "ms" makes it slow. */
    class Request {
        final long began = System.nanoTime();
        final long start = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
        final long gcBefore = gcNanos();
        final String trace = Span.current().getSpanContext().getTraceId();
        final String watch;
        final int millis;
        final long sinceSent;
        volatile long planted;
        volatile long held;
        volatile String behind = "";

        Request(RoutingContext http) {
            watch = http.request().getParam("watch", "none");
            millis = Integer.parseInt(http.request().getParam("ms", "0"));
            String sent = http.request().getHeader("X-Sent");
            sinceSent = sent == null ? 0 : start - Long.parseLong(sent);
            plant("event-loop", began - sinceSent);
        }

        void plant(String cause, long since) {
            if (cause.equals(watch)) {
                planted = System.nanoTime() - since;
                behind = heldUntil > since && !holder.equals(trace) ? holder : "";
            }
        }

        void release(long since) {
            holder = trace;
            heldUntil = System.nanoTime();
            held = heldUntil - since;
        }

        <T> Future<T> timed(String cause, Supplier<Future<T>> call) {
            long since = System.nanoTime();
            return call.get().andThen(done -> plant(cause, since));
        }

        <T> Future<T> holding(Supplier<Future<T>> call) {
            long since = System.nanoTime();
            return call.get().andThen(done -> release(since));
        }

        String row(String path) {
            long collected = gcNanos() - gcBefore;
            if (watch.equals("gc-pause")) {
                planted = collected;
            }
            return trace + ",GET " + path + "," + (System.nanoTime() - began) + "," + watch + "," + planted + ","
                    + behind + "," + start + "," + sinceSent + "," + collected + "," + held + "\n";
        }
    }

    public static void main(String[] arguments) {
        Vertx.vertx(new VertxOptions()
                        .setEventLoopPoolSize(1)
                        .setWorkerPoolSize(2)
                        .setBlockedThreadCheckInterval(1)
                        .setBlockedThreadCheckIntervalUnit(TimeUnit.HOURS))
                .deployVerticle(new Market())
                .onFailure(Throwable::printStackTrace);
    }

    @Override
    public void start() {
        // The agent makes no spans for a pool from MySQLBuilder.
        database = Pool.pool(
                vertx,
                new MySQLConnectOptions()
                        .setHost("127.0.0.1")
                        .setPort(3307)
                        .setUser("root")
                        .setDatabase("market"),
                new PoolOptions().setMaxSize(4).setConnectionTimeout(300));
        widePool = vertx.createSharedWorkerExecutor("wide", 8);
        Router router = Router.router(vertx);
        route(router, "/cart", this::cart);
        route(router, "/ranking", this::ranking);
        route(router, "/item", this::item);
        route(router, "/report", this::report);
        route(router, "/bid", this::bid);
        route(router, "/checkout", this::checkout);
        route(router, "/quote", this::quote);
        route(router, "/export", this::export);
        route(router, "/receipt", this::onWorker);
        route(router, "/invoice", this::onWorker);
        route(router, "/tariff", this::underLock);
        route(router, "/refresh", this::underLock);
        route(router, "/search", this::search);
        route(router, "/render", this::render);
        router.get("/admin").handler(http -> {
            http.end(HEADER + truth);
            truth.setLength(0);
        });
        vertx.createHttpServer().requestHandler(router).listen(8080, "127.0.0.1");
    }

    void route(Router router, String path, Function<Request, Future<?>> handler) {
        router.get(path).handler(http -> {
            Request request = new Request(http);
            handler.apply(request).onFailure(http::fail).onSuccess(result -> {
                truth.append(request.row(path));
                http.end(request.trace);
            });
        });
    }

    Future<?> cart(Request request) {
        return request.timed("redis-call", () -> Future.fromCompletionStage(redis.get("cart"), context));
    }

    Future<?> ranking(Request request) {
        return request.holding(() -> Future.fromCompletionStage(
                redis.eval(RANK, ScriptOutputType.INTEGER, new String[0], "" + request.millis), context));
    }

    Future<?> item(Request request) {
        String sql = request.millis > 0 ? sleep(request) : LOOK_UP;
        return connected(request, connection -> request.timed("mysql-query", () -> query(connection, sql)));
    }

    Future<?> report(Request request) {
        return connected(request, connection -> request.holding(() -> query(connection, sleep(request))));
    }

    Future<?> bid(Request request) {
        return connected(request, connection -> request.timed("innodb-row-lock", () -> query(connection, TAKE_ONE)));
    }

    /** Keeps the row locked across a remote call. */
    Future<?> checkout(Request request) {
        return connected(
                request,
                connection -> query(connection, "begin")
                        .compose(begun -> query(connection, TAKE_ONE))
                        .compose(locked -> request.holding(() -> price(request.millis)))
                        .compose(priced -> query(connection, "commit")));
    }

    /** Three calls at once, of which only the second may be slow. */
    Future<?> quote(Request request) {
        List<Future<?>> calls = new ArrayList<>();
        calls.add(price(0));
        calls.add(request.timed("grpc-call", () -> price(request.millis)));
        calls.add(price(0));
        return Future.all(calls);
    }

    /** Blocks the event loop. */
    Future<?> export(Request request) {
        holdAcrossCall(request);
        return Future.succeededFuture();
    }

    Future<?> onWorker(Request request) {
        long asked = System.nanoTime();
        return vertx.executeBlocking(
                () -> {
                    request.plant("worker-pool", asked);
                    holdAcrossCall(request);
                    return null;
                },
                false);
    }

    Future<?> underLock(Request request) {
        return widePool.executeBlocking(
                () -> {
                    long asked = System.nanoTime();
                    tariffs.lock();
                    try {
                        request.plant("reentrant-lock", asked);
                        holdAcrossCall(request);
                    } finally {
                        tariffs.unlock();
                    }
                    return null;
                },
                false);
    }

    void holdAcrossCall(Request request) {
        if (request.millis > 0) {
            long since = System.nanoTime();
            ClientCalls.blockingUnaryCall(pricing, Pricing.PRICE, CallOptions.DEFAULT, request.millis);
            request.release(since);
        }
    }

    /** Makes 6 MB of garbage, and a result of many small objects that outlives the next collection. */
    Future<?> search(Request request) {
        Object[] result = null;
        for (int i = 0; i < 100; i++) {
            sink += new byte[60_000].length;
            for (int j = 0; j < 400; j++) {
                result = new Object[] {result};
            }
        }
        recentSearches[searches++ % recentSearches.length] = result;
        return Future.succeededFuture();
    }

    Future<?> render(Request request) {
        boolean starved = request.watch.equals("run-queue");
        long queued = starved ? runQueueNanos() : 0;
        long since = System.nanoTime();
        layOutPage(request.millis);
        request.plant("hot-method", since);
        if (starved) {
            request.planted = runQueueNanos() - queued;
        }
        return Future.succeededFuture();
    }

    <T> Future<T> connected(Request request, Function<SqlConnection, Future<T>> work) {
        return request.timed("mysql-pool", database::getConnection)
                .compose(connection -> work.apply(connection).eventually(() -> connection.close()));
    }

    static Future<Void> query(SqlConnection connection, String sql) {
        return connection.query(sql).execute().mapEmpty();
    }

    static String sleep(Request request) {
        return "select sleep(" + request.millis / 1000.0 + ")";
    }

    Future<Integer> price(int millis) {
        CompletableFuture<Integer> price = new CompletableFuture<>();
        ClientCalls.asyncUnaryCall(pricing.newCall(Pricing.PRICE, CallOptions.DEFAULT), millis, new StreamObserver<>() {
            Integer reply;

            @Override
            public void onNext(Integer value) {
                reply = value;
            }

            @Override
            public void onError(Throwable error) {
                price.completeExceptionally(error);
            }

            @Override
            public void onCompleted() {
                price.complete(reply);
            }
        });
        return Future.fromCompletionStage(price, context);
    }

    /** Uses this much CPU time, however long that takes. */
    static void layOutPage(int millis) {
        long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000L;
        long sum = 1;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 100_000; i++) {
                sum = sum * 6364136223846793005L + i;
            }
        }
        sink = sum;
    }

    /** The kernel's account of this thread's waits for a CPU, which includes throttling. */
    static long runQueueNanos() {
        try {
            return Long.parseLong(
                    Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ")[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static long gcNanos() {
        long millis = 0;
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            millis += collector.getCollectionTime();
        }
        return millis * 1_000_000;
    }
}
