package org.spanwake.core.providers;

import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.tracecompass.tmf.core.model.CommonStatusMessage;
import org.eclipse.tracecompass.tmf.core.response.ITmfResponse;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.Requests;

/** Tells a view whether a trace's analysis has a result: holds the result, or a message that says why not. */
public record Availability(@Nullable Requests requests, String message, boolean running) {

    /** Starts the analysis if it has not run, and does not wait for it. */
    public static Availability of(ITmfTrace trace) {
        RequestAnalysisModule module = RequestAnalysisModule.of(trace);
        if (module == null) {
            String missing =
                    RequestAnalysisModule.missingFrom(trace).orElse("The analysis is not attached to this trace.");
            return new Availability(null, missing, false);
        }
        Requests result = module.result();
        if (result != null || !module.problem().isEmpty()) {
            return new Availability(result, module.problem(), false);
        }
        module.schedule();
        return new Availability(null, "Analysing the recording...", true);
    }

    /** Answers a query from the result, or with {@code otherwise} where there is none. */
    <T> TmfModelResponse<T> answer(Function<Requests, T> query, Supplier<T> otherwise) {
        if (requests != null) {
            return new TmfModelResponse<>(
                    query.apply(requests), ITmfResponse.Status.COMPLETED, CommonStatusMessage.COMPLETED);
        }
        return new TmfModelResponse<>(
                otherwise.get(), running ? ITmfResponse.Status.RUNNING : ITmfResponse.Status.COMPLETED, message);
    }
}
