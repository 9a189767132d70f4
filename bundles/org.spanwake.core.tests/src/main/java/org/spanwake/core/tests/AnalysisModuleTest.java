package org.spanwake.core.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.eclipse.core.runtime.jobs.IJobChangeEvent;
import org.eclipse.core.runtime.jobs.IJobChangeListener;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.core.runtime.jobs.JobChangeAdapter;
import org.eclipse.tracecompass.tmf.core.analysis.TmfAnalysisManager;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.core.event.ITmfEvent;
import org.eclipse.tracecompass.tmf.core.exceptions.TmfTraceException;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.request.ITmfEventRequest.ExecutionType;
import org.eclipse.tracecompass.tmf.core.request.TmfEventRequest;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceOpenedSignal;
import org.eclipse.tracecompass.tmf.core.synchronization.TimestampTransformFactory;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.core.trace.experiment.TmfExperiment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.RequestAspect;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Availability;
import org.spanwake.core.providers.PathSummary;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.source.folders.Folders;

class AnalysisModuleTest {
    private TmfExperiment experiment;

    private RequestAnalysisModule open(List<Path> folders, Consumer<TmfExperiment> beforeOpening)
            throws TmfTraceException {
        experiment = Recordings.experiment(folders);
        beforeOpening.accept(experiment);
        experiment.traceOpened(new TmfTraceOpenedSignal(this, experiment, null));
        return RequestAnalysisModule.of(experiment);
    }

    private Requests analyze(String name, Consumer<TmfExperiment> beforeOpening) throws Exception {
        RequestAnalysisModule module =
                open(Folders.apartFromTraces(Recordings.own(name)).traces(), beforeOpening);
        assertTrue(module.waitForCompletion());
        return module.result();
    }

    @AfterEach
    void close() {
        experiment.dispose();
    }

    @Test
    void attachesToAUsersOwnExperimentAndKeepsItsTimes() throws Exception {
        Requests requests = analyze("mutex", e -> {});
        assertEquals(15, requests.summary().all().requests());
        ITmfTrace user = experiment.getTraces().get(1);
        assertEquals(user.getNext(user.seekEvent(0L)).getTimestamp().toNanos(), requests.start(), 1);
    }

    @Test
    void aSecondRunTakesItsResultsFromTheSupplementaryFiles() throws Exception {
        Requests first = analyze("mutex", e -> {});
        Map<Path, Object> written = indexFiles();
        assertEquals(3, written.size(), written.toString());
        RequestAnalysisModule again = new RequestAnalysisModule();
        again.setId(RequestAnalysisModule.ID);
        again.setName("again");
        again.setTrace(experiment);
        again.schedule();
        assertTrue(again.waitForCompletion());
        Requests second = again.result();
        again.dispose();
        assertEquals(written, indexFiles());
        assertEquals(table(first), table(second));
        assertEquals(PathSummary.of(first, "", request -> true), PathSummary.of(second, "", request -> true));
    }

    /** A file that is written anew has another key. */
    private Map<Path, Object> indexFiles() throws IOException {
        Map<Path, Object> keys = new HashMap<>();
        for (Path file : Folders.allFiles(Path.of(TmfTraceManager.getSupplementaryFileDir(experiment)))) {
            if (file.toString().matches(".*\\.(analysis|summary|requests)")) {
                keys.put(
                        file,
                        Files.readAttributes(file, BasicFileAttributes.class).fileKey());
            }
        }
        return keys;
    }

    private static List<String> table(Requests requests) {
        return requests.slowestFirst().stream()
                .flatMap(request -> RequestAspect.ALL.stream().map(column -> column.show(request)))
                .toList();
    }

    @Test
    void estimatesClocksUnlessTheUserHasSetOne() throws Exception {
        assertEquals(
                ClockCorrection.Basis.PACKETS,
                analyze("two-hosts", e -> {}).analysis().clocks().get(0).basis());
        experiment.dispose();
        long early = analyze(
                        "two-hosts",
                        e -> e.getTraces()
                                .get(0)
                                .setTimestampTransform(TimestampTransformFactory.createWithOffset(-60_000_000_000L)))
                .start();
        assertEquals(
                ClockCorrection.Basis.GIVEN,
                RequestAnalysisModule.of(experiment)
                        .result()
                        .analysis()
                        .clocks()
                        .get(0)
                        .basis());
        assertEquals(55.5e9, RequestAnalysisModule.of(experiment).result().end() - early, 2e9);
    }

    @Test
    void theHelpTextSaysWhatIsMissing() throws Exception {
        Path mutex = Recordings.own("mutex");
        assertNull(open(List.of(mutex.resolve("kernel")), e -> {}));
        assertTrue(Availability.of(experiment).message().contains("only a part of the recording " + mutex));
        experiment.dispose();
        Path alone = Recordings.copy(mutex.resolve("kernel"));
        assertNull(open(List.of(alone), e -> {}));
        String help = TmfAnalysisManager.getAnalysisModules()
                .get(RequestAnalysisModule.ID)
                .iterator()
                .next()
                .getHelpText(experiment);
        assertTrue(help.contains("there is no user-space trace") && help.contains("jaeger_ust:*"), help);
        assertTrue(Availability.of(experiment).message().contains("there is no user-space trace"));
    }

    @Test
    void aRowNeverHasMoreStatesThanPixels() throws Exception {
        Requests requests = analyze("lifted", e -> {});
        int slowest = requests.summary().slowest().get(0);
        long start = requests.spans().start(slowest);
        List<Long> times = LongStream.rangeClosed(0, 20)
                .mapToObj(i -> start + i * (requests.spans().duration(slowest) / 20))
                .toList();
        List<ITimeGraphState> states = new RequestTimelineDataProvider(experiment)
                .fetchRowModel(
                        Map.of(
                                DataProviderParameterUtils.REQUESTED_TIME_KEY,
                                times,
                                DataProviderParameterUtils.REQUESTED_ITEMS_KEY,
                                List.of((long) slowest)),
                        null)
                .getModel()
                .getRows()
                .get(0)
                .getStates();
        assertTrue(states.size() > 1 && states.size() <= times.size(), states.toString());
        assertEquals(
                times.get(20) - start,
                states.stream().mapToLong(ITimeGraphState::getDuration).sum(),
                1);
    }

    @Test
    void traceCompassReadsNoEventUntilTheAnalysisHasEnded() throws Exception {
        experiment = Recordings.experiment(
                Folders.apartFromTraces(Recordings.own("mutex")).traces());
        TmfEventRequest request = new TmfEventRequest(ITmfEvent.class, 0, 1, ExecutionType.FOREGROUND) {};
        AtomicBoolean servedEarly = new AtomicBoolean(true);
        RequestAnalysisModule module = new RequestAnalysisModule();
        module.setId(RequestAnalysisModule.ID);
        module.setName("held");
        module.setTrace(experiment);
        module.addListener((provider, store) -> {
            experiment.sendRequest(request);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
            servedEarly.set(request.getNbRead() > 0);
        });
        module.schedule();
        assertTrue(module.waitForCompletion());
        request.waitForCompletion();
        module.dispose();
        assertEquals(List.of(false, 1), List.of(servedEarly.get(), request.getNbRead()));
    }

    @Test
    void canBeCancelled() throws Exception {
        Path folder = Recordings.own("lifted");
        CountDownLatch cancelled = new CountDownLatch(1);
        IJobChangeListener canceller = new JobChangeAdapter() {
            @Override
            public void running(IJobChangeEvent event) {
                if (event.getJob().getName().contains("Request Critical Paths")) {
                    event.getJob().cancel();
                    cancelled.countDown();
                }
            }
        };
        Job.getJobManager().addJobChangeListener(canceller);
        try {
            RequestAnalysisModule module = open(Folders.apartFromTraces(folder).traces(), e -> {});
            assertTrue(cancelled.await(60, TimeUnit.SECONDS));
            while (Availability.of(experiment).running()) {
                Thread.sleep(10);
            }
            assertNull(module.result());
            assertTrue(module.problem().contains("cancelled"));
        } finally {
            Job.getJobManager().removeJobChangeListener(canceller);
        }
    }
}
