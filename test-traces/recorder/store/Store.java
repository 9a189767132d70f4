import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.opentelemetry.api.trace.Span;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.AbstractProtocol;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.postgresql.PGConnection;
import org.slf4j.LoggerFactory;
import sun.misc.Unsafe;

/**
 * A service with a thread for each request, a pool of connections to PostgreSQL and one HTTP client. It makes no spans:
 * OpenTelemetry's API only gives it the trace id for truth.csv.
 */
public class Store extends HttpServlet {
    static final String HEADER = "trace_id,operation,elapsed_ns,planted,planted_ns,holder_trace_id,start_unix_ns,"
            + "since_client_sent_ns,gc_ns,held_ns";
    static final String LOOK_UP = "select name from item where id = 7";
    static final String TAKE_ONE = "update stock set n = n - 1, prev = last, last = ? where id = 1 returning prev";
    static final long MILLISECOND = 1_000_000;
    static final int PAGE = 4096;

    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
    static final ThreadLocal<Request> CURRENT = new ThreadLocal<>();
    static volatile long sink;

    final Map<String, Handler> routes = Map.ofEntries(
            Map.entry("/order", this::order),
            Map.entry("/report", this::report),
            Map.entry("/buy", this::buy),
            Map.entry("/reserve", this::reserve),
            Map.entry("/search", this::search),
            Map.entry("/export", Store::holdAcrossCall),
            Map.entry("/audit", this::audit),
            Map.entry("/feed", this::feed),
            Map.entry("/quote", this::quote),
            Map.entry("/thumb", this::thumb),
            Map.entry("/image", this::image),
            Map.entry("/render", this::render),
            Map.entry("/rates", this::rates),
            Map.entry("/ledger", this::ledger),
            Map.entry("/legacy", Store::legacy),
            Map.entry("/config", this::config),
            Map.entry("/reload", this::reload));
    final Logger log = logger("app", new FileOutputStream("/tmp/app.log", true));
    final Logger auditLog = logger("audit", new SyncedFile("/data/audit.log"));
    final HikariDataSource database = connect();
    final AbstractProtocol<?> protocol;
    final Queue<String> truth = new ConcurrentLinkedQueue<>();
    final Object monitor = new Object();
    final Lock ledger = new ReentrantLock();
    final ReadWriteLock settings = new ReentrantReadWriteLock();

    /** The trace id of the last request that had a lock, or a connection by its back end's pid. */
    final Map<Object, String> lastUser = new ConcurrentHashMap<>();

    volatile Object[] cache = new Object[1];
    volatile boolean churning;
    volatile MappedByteBuffer images;

    interface Handler {
        void serve(Request request) throws Exception;
    }

    /** A request and its row of truth.csv. Its parameter "watch" names a cause to time, and "ms" makes it slow. */
    static class Request {
        final long began = System.nanoTime();
        final long start = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
        final long gcBefore = gcNanos();
        final String trace = Span.current().getSpanContext().getTraceId();
        final HttpServletRequest http;
        String cause = "none";
        String holder = "";
        long planted;
        long held;

        Request(HttpServletRequest http) {
            this.http = http;
        }

        int number(String name) {
            return Integer.parseInt(Objects.requireNonNullElse(http.getParameter(name), "0"));
        }

        boolean watches(String name) {
            return name.equals(http.getParameter("watch"));
        }

        void plant(String name, long since) {
            cause = name;
            planted = System.nanoTime() - since;
        }

        /** Names the holder, if the planted wait was longer than this call can take without one. */
        void blame(String other, int millis) {
            if (other != null && planted > millis * MILLISECOND) {
                holder = other;
            }
        }

        String row(String lastOnThread) {
            String sent = http.getHeader("X-Sent");
            long sinceSent = sent == null ? 0 : start - Long.parseLong(sent);
            long collected = gcNanos() - gcBefore;
            if (watches("gc")) {
                cause = "gc-pause";
                planted = collected;
            } else if (watches("queue")) {
                cause = "tomcat-queue";
                planted = sinceSent;
                blame(lastOnThread, 150);
            }
            return trace + ",GET " + http.getServletPath() + "," + (System.nanoTime() - began) + "," + cause + ","
                    + planted + "," + holder + "," + start + "," + sinceSent + "," + collected + "," + held;
        }
    }

    /** Logback writes and flushes a stream under a lock of its own. */
    static class SyncedFile extends FileOutputStream {
        String lastWriter = "";

        SyncedFile(String file) throws IOException {
            super(file, true);
        }

        @Override
        public void flush() throws IOException {
            long since = System.nanoTime();
            getFD().sync();
            Request request = CURRENT.get();
            if (request != null) {
                request.held += System.nanoTime() - since;
                request.holder = lastWriter;
                lastWriter = request.trace;
            }
        }
    }

    Store(AbstractProtocol<?> protocol) throws IOException {
        this.protocol = protocol;
    }

    public static void main(String[] arguments) throws Exception {
        ((Logger) LoggerFactory.getLogger("ROOT")).setLevel(Level.INFO);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("/tmp/tomcat");
        tomcat.setPort(8080);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("minSpareThreads", "2");
        tomcat.getConnector().setProperty("maxThreads", "24");
        Store store = new Store((AbstractProtocol<?>) tomcat.getConnector().getProtocolHandler());
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "store", store);
        store.routes.keySet().forEach(path -> context.addServletMappingDecoded(path, "store"));
        context.addServletMappingDecoded("/admin", "store");
        tomcat.start();
        tomcat.getServer().await();
    }

    static HikariDataSource connect() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl("jdbc:postgresql://127.0.0.1:5432/postgres?sslmode=disable");
        config.setUsername("postgres");
        config.setMaximumPoolSize(8);
        config.setMinimumIdle(8);
        config.setConnectionTimeout(120_000);
        config.setMaxLifetime(0);
        return new HikariDataSource(config);
    }

    static Logger logger(String name, OutputStream file) {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setPattern("%relative %thread %msg%n");
        encoder.start();
        OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
        appender.setContext(context);
        appender.setEncoder(encoder);
        appender.setOutputStream(file);
        appender.start();
        Logger logger = context.getLogger(name);
        logger.setAdditive(false);
        logger.addAppender(appender);
        return logger;
    }

    @Override
    protected void doGet(HttpServletRequest http, HttpServletResponse response) throws IOException {
        Request last = CURRENT.get();
        Request request = new Request(http);
        CURRENT.set(request);
        try {
            if (http.getServletPath().equals("/admin")) {
                admin(request, response.getWriter());
                return;
            }
            routes.get(http.getServletPath()).serve(request);
        } catch (Exception e) {
            throw new IOException(e);
        }
        log.info("served {}", http.getServletPath());
        response.getOutputStream().print(request.trace);
        truth.add(request.row(last == null ? null : last.trace));
    }

    void order(Request request) throws Exception {
        try (Connection connection = borrow(request, request.watches("pool"))) {
            execute(connection, LOOK_UP);
        }
        if (request.number("nodep") == 0) {
            long since = System.nanoTime();
            HTTP.send(price(0), HttpResponse.BodyHandlers.ofString());
            if (request.watches("loss")) {
                request.plant("tcp-loss", since);
            }
        }
    }

    /** Holds a connection during a long query. */
    void report(Request request) throws SQLException {
        try (Connection connection = borrow(request, true)) {
            long since = System.nanoTime();
            execute(connection, sleep(request));
            request.held = System.nanoTime() - since;
        }
    }

    void buy(Request request) throws SQLException {
        try (Connection connection = database.getConnection()) {
            takeOne(connection, request);
        }
    }

    /** Keeps the row locked across a remote call. */
    void reserve(Request request) throws Exception {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            takeOne(connection, request);
            long since = System.nanoTime();
            holdAcrossCall(request);
            connection.commit();
            request.held = System.nanoTime() - since;
        }
    }

    void search(Request request) throws SQLException {
        if (request.number("ms") == 0) {
            lookUp();
            return;
        }
        try (Connection connection = database.getConnection()) {
            long since = System.nanoTime();
            execute(connection, sleep(request));
            request.plant("pg-sleep", since);
        }
    }

    void audit(Request request) throws SQLException {
        lookUp();
        long since = System.nanoTime();
        auditLog.info("audit {} {}", request.trace, "x".repeat(100));
        request.plant("logback-fsync", since);
    }

    void feed(Request request) throws SQLException {
        lookUp();
        allocate(request.number("mb"));
    }

    /** Three calls at once, of which only the second may be slow. */
    void quote(Request request) {
        int millis = request.number("ms");
        CompletableFuture<?> first = HTTP.sendAsync(price(0), HttpResponse.BodyHandlers.ofString());
        long since = System.nanoTime();
        CompletableFuture<?> second = HTTP.sendAsync(price(millis), HttpResponse.BodyHandlers.ofString());
        if (millis > 0) {
            second = second.thenRun(() -> request.plant("straggler", since));
        }
        CompletableFuture.allOf(first, second, HTTP.sendAsync(price(0), HttpResponse.BodyHandlers.ofString()))
                .join();
    }

    /** Charges new anonymous pages to the cgroup. The block is so large that malloc maps and unmaps it each time. */
    void thumb(Request request) throws Exception {
        lookUp();
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long bytes = request.number("kb") * 1024L;
        long since = System.nanoTime();
        long block = unsafe.allocateMemory(80 << 20);
        for (long at = 0; at < bytes; at += PAGE) {
            unsafe.putByte(block + at, (byte) 1);
        }
        unsafe.freeMemory(block);
        request.plant("memory-high", since);
    }

    /** Reads random pages of a mapped file. */
    void image(Request request) throws SQLException {
        lookUp();
        int pages = request.number("pages");
        long since = System.nanoTime();
        for (int i = 0; i < pages; i++) {
            sink += images.get(ThreadLocalRandom.current().nextInt(images.capacity()));
        }
        request.plant("major-faults", since);
    }

    void render(Request request) throws SQLException, IOException {
        if (request.watches("run-queue")) {
            long queued = runQueueNanos();
            checksumCatalogue(request.number("rounds"));
            request.cause = "run-queue";
            request.planted = runQueueNanos() - queued;
            return;
        }
        lookUp();
        if (request.number("ms") > 0) {
            long since = System.nanoTime();
            long end = since + request.number("ms") * MILLISECOND;
            while (System.nanoTime() < end) {
                checksumCatalogue(1);
            }
            request.plant("hot-method", since);
        }
    }

    void rates(Request request) throws Exception {
        long since = System.nanoTime();
        synchronized (monitor) {
            request.plant("synchronized", since);
            request.blame(lastUser.put(monitor, request.trace), 30);
            holdAcrossCall(request);
        }
    }

    void ledger(Request request) throws Exception {
        long since = System.nanoTime();
        ledger.lock();
        try {
            request.plant("reentrant-lock", since);
            request.blame(lastUser.put(ledger, request.trace), 30);
            holdAcrossCall(request);
        } finally {
            ledger.unlock();
        }
    }

    /** Nobody else wants this monitor. But up to JDK 23, a virtual thread that waits in one keeps its carrier. */
    static void legacy(Request request) throws Exception {
        synchronized (request) {
            holdAcrossCall(request);
        }
    }

    void config(Request request) throws InterruptedException {
        long since = System.nanoTime();
        settings.readLock().lock();
        try {
            request.plant("rwlock-read", since);
            request.blame(lastUser.get(settings), 30);
            if (request.number("ms") > 0) {
                Thread.sleep(request.number("ms"));
            }
        } finally {
            settings.readLock().unlock();
        }
    }

    void reload(Request request) throws Exception {
        long since = System.nanoTime();
        settings.writeLock().lock();
        try {
            request.plant("rwlock-write", since);
            lastUser.put(settings, request.trace);
            holdAcrossCall(request);
        } finally {
            settings.writeLock().unlock();
        }
    }

    /** Each parameter prepares a scenario, except "truth", which hands over the rows so far. */
    void admin(Request request, PrintWriter reply) throws SQLException, IOException {
        if (request.number("pool") > 0) {
            resizePool(request.number("pool"));
        }
        if (request.number("threads") > 0) {
            protocol.setMaxThreads(request.number("threads"));
        }
        if (request.number("virtual") > 0) {
            protocol.setExecutor(new VirtualThreadExecutor("http-virt-"));
        }
        if (request.number("cache") > 0) {
            Object[] filled = new Object[request.number("cache")];
            Arrays.setAll(filled, i -> chain());
            cache = filled;
        }
        if (request.http.getParameter("churn") != null) {
            churn(request.number("churn"));
        }
        if (request.number("map") > 0) {
            try (FileChannel file = FileChannel.open(Path.of("/data/images"))) {
                images = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            }
        }
        if (request.number("truth") > 0) {
            reply.println(HEADER);
            while (!truth.isEmpty()) {
                reply.println(truth.remove());
            }
        }
    }

    void resizePool(int size) throws SQLException {
        database.getHikariConfigMXBean().setMaximumPoolSize(size);
        database.getHikariConfigMXBean().setMinimumIdle(size);
        database.getHikariPoolMXBean().softEvictConnections();
        List<Connection> all = new ArrayList<>();
        while (all.size() < size) {
            all.add(database.getConnection());
        }
        for (Connection connection : all) {
            execute(connection, LOOK_UP);
            connection.close();
        }
    }

    /** Starts a thread outside any request that allocates this much again and again; 0 ends it. */
    void churn(int megabytes) {
        churning = megabytes > 0;
        Runnable refresh = () -> {
            while (churning) {
                allocate(megabytes);
                LockSupport.parkNanos(100 * MILLISECOND);
            }
        };
        new Thread(refresh, "cache-refresher").start();
    }

    Connection borrow(Request request, boolean timed) throws SQLException {
        long since = System.nanoTime();
        Connection connection = database.getConnection();
        if (timed) {
            request.plant("hikari-pool", since);
        }
        request.blame(lastUser.put(connection.unwrap(PGConnection.class).getBackendPID(), request.trace), 30);
        return connection;
    }

    void lookUp() throws SQLException {
        try (Connection connection = database.getConnection()) {
            execute(connection, LOOK_UP);
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.execute();
        }
    }

    static String sleep(Request request) {
        return "select pg_sleep(" + request.number("ms") / 1000.0 + ")";
    }

    static void takeOne(Connection connection, Request request) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(TAKE_ONE)) {
            statement.setString(1, request.trace);
            long since = System.nanoTime();
            try (ResultSet previous = statement.executeQuery()) {
                request.plant("pg-row-lock", since);
                previous.next();
                request.blame(previous.getString(1), 100);
            }
        }
    }

    static HttpRequest price(int millis) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:5000/price" + (millis > 0 ? "?ms=" + millis : "")))
                .build();
    }

    static void holdAcrossCall(Request request) throws IOException, InterruptedException {
        if (request.number("ms") > 0) {
            long since = System.nanoTime();
            HTTP.send(price(request.number("ms")), HttpResponse.BodyHandlers.ofString());
            request.held = System.nanoTime() - since;
        }
    }

    static void checksumCatalogue(int rounds) {
        long sum = 1;
        for (int i = 0; i < rounds * 100_000; i++) {
            sum = sum * 6364136223846793005L + i;
        }
        sink = sum;
    }

    /** Mostly garbage, and some small objects that replace entries of the cache. */
    void allocate(int megabytes) {
        Object[] entries = cache;
        for (int i = 0; i < megabytes * 16; i++) {
            sink += new byte[60_000].length;
            entries[ThreadLocalRandom.current().nextInt(entries.length)] = chain();
        }
    }

    static Object[] chain() {
        Object[] head = null;
        for (int i = 0; i < 100; i++) {
            head = new Object[] {head};
        }
        return head;
    }

    /** The kernel's account of this thread's waits for a CPU, which includes throttling. */
    static long runQueueNanos() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ")[1]);
    }

    static long gcNanos() {
        long millis = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            millis += collector.getCollectionTime();
        }
        return millis * MILLISECOND;
    }
}
