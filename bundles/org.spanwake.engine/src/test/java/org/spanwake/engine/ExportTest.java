package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.output.tables.PathOutput;
import org.spanwake.engine.internal.output.tables.SpanOutput;
import org.spanwake.engine.internal.output.tables.SummaryOutput;

class ExportTest extends Scenario {
    private String export(String what, Format format) throws IOException {
        StringWriter out = new StringWriter();
        int[] all = analysis.tree().inOrder().toArray();
        switch (what) {
            case "summary" -> {
                Summary summary = Summarizer.summarize(analysis, Progress.NONE);
                SummaryOutput.write(summary, Findings.of(summary), format, out);
            }
            case "spans" -> SpanOutput.write(analysis, all, format, out);
            default -> PathOutput.write(analysis, all, format, false, out);
        }
        return out.toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"summary", "spans", "path"})
    void textFromATraceStaysText(String what) throws IOException {
        String hostile = "=cmd(\"a,b\")\u001b[2J\n\u009b";
        analyze(new Lab().threads(hostile).run(1, 0, 1).start(10, 0, 1, hostile).end(20, 0, 1));
        for (Format format : Format.values()) {
            String output = export(what, format);
            assertTrue(output.contains("cmd("), output);
            assertTrue(output.chars().noneMatch(c -> Character.isISOControl(c) && c != '\n'), output);
        }
        List<CSVRecord> rows = CSVFormat.RFC4180
                .parse(new StringReader(export(what, Format.CSV)))
                .getRecords();
        assertEquals(2, rows.size());
        assertTrue(rows.get(1).toList().contains("'=cmd(\"a,b\")\\u001b[2J\\u000a\\u009b"), rows.toString());
    }

    @Test
    void theColumnsAndTheirValuesForFigureSix() throws IOException {
        analyze(FigureSixTest.story());
        String zeros = "0".repeat(15);
        List<String> spans = export("spans", Format.CSV).lines().toList();
        assertEquals(
                "trace_id,span_id,parent_id,service,operation,start_ns,duration_ns,host,tid,thread,queued_before_ns,"
                        + "running_ns,interrupt_ns,preempted_ns,throttled_ns,timer_ns,disk_ns,network_ns,unknown_ns,"
                        + "own_request_ns,other_request_ns,no_request_ns,"
                        + "wait_lock_ns,wait_queue_ns,wait_child_ns,wait_reply_ns,"
                        + "wait_io_ns,wait_pause_ns,wait_other_ns,top_blocker_trace_id,quality,"
                        + "cause_cpu_ns,cause_cpu_wait_ns,cause_throttled_ns,cause_lock_ns,cause_pool_ns,"
                        + "cause_queue_ns,cause_dependency_ns,cause_disk_ns,cause_network_ns,cause_pause_ns,"
                        + "cause_memory_ns,cause_sleep_ns,cause_unknown_ns,behind_ns,queued_behind_trace_id",
                spans.get(0));
        assertEquals(
                ("0ZZa,Za,,c,A,1700000000018000000,53000000,vm,2,a,,51000000,0,"
                                + "2000000,0,0,0,0,0,23000000,30000000,0,30000000,0,0,0,0,0,0,0ZZc,,"
                                + "21000000,2000000,0,30000000,0,0,0,0,0,0,0,0,0,30000000,")
                        .replace("Z", zeros),
                spans.get(2));
        List<String> path = export("path", Format.CSV).lines().toList();
        assertEquals(
                "trace_id,span_id,start_ns,duration_ns,state,host,tid,thread,"
                        + "owner_trace_id,owner_span_id,wait,resource,detail,quality,cause,culprit,"
                        + "behind_trace_id,behind_span_id,underlying_cause,underlying_culprit,cause_detail,finding,"
                        + "frame,holder_frame,lock_class,pause_detail",
                path.get(0));
        assertTrue(path.contains(("0ZZb,Zb,1700000000050000000,2000000,preempted,vm,2,a,0ZZa,Za,lock,futex 0x100,"
                        + "waking up on idle CPU 1,,lock,futex 0x100,0ZZa,Za,cpu_wait,,,lock-contention,,,,")
                .replace("Z", zeros)));
    }

    @Test
    void theTextSummarySaysWhoHeldEachRequestUp() throws IOException {
        analyze(FigureSixTest.story());
        String text = export("summary", Format.TEXT).replaceAll(" +", " ");
        assertTrue(
                text.contains("c B 1 63.0 ms 63.0 ms 63.0 ms 63.0 ms lock 63%, own CPU 32%, waiting for a CPU 5%"),
                text);
        assertTrue(
                text.contains("30.0 ms waited for a lock, behind C " + "0".repeat(31) + "c, through c (tid 1)"), text);
        assertTrue(text.contains("waited 70.0 ms (45% of all request time) for a lock, held by C"), text);
    }

    @Test
    void aFailedWriteLeavesTheEarlierFileAndNothingElse() throws IOException {
        Path file = Files.writeString(folder.resolve("out.csv"), "earlier");
        assertThrows(
                IOException.class,
                () -> OutputFile.write(file, out -> {
                    out.write("half".repeat(10_000));
                    throw new IOException("No space left on device");
                }));
        assertEquals("earlier", Files.readString(file));
        assertArrayEquals(new String[] {"out.csv"}, folder.toFile().list());
    }
}
