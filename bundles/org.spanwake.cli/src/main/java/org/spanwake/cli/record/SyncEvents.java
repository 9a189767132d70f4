package org.spanwake.cli.record;

/** How far a recording got towards having spans, from worst to best. */
enum SyncEvents {
    NO_EMITTER,
    NO_SPAN,
    RECORDED;

    /** The likely reason why nothing was recorded, and the remedy. */
    String explain(Options options) {
        boolean launched = !options.command().isEmpty() && options.pid() == null;
        String start = "no sync event was recorded, so there are no spans. ";
        if (this != NO_EMITTER) {
            return start + "An emitter joined the recording, but saw no sampled span. Record while the service handles"
                    + " requests. If it samples few of them, "
                    + (launched ? "add --unsampled." : "start it with SPANWAKE_UNSAMPLED=true.");
        }
        String reason = launched && options.agent()
                ? "Probably the command started no JVM or Python that built an OpenTelemetry or Jaeger tracer, or it"
                        + " did not pass " + TracedCommand.VARIABLE + " and PYTHONPATH on, as sudo and docker do not."
                : "The service must be started with -javaagent:" + TracedCommand.agent()
                        + ", or with a copy of that folder in its container. Only root can record another user's.";
        return start + "No emitter joined the recording. " + reason
                + " Go and C need their emitter built in, and Python otherwise needs the package spanwake."
                + " An emitter that cannot write says why on the service's standard error.";
    }
}
