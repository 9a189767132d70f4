package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.tables.SummaryOutput;
import org.spanwake.engine.internal.pipeline.Pipeline;

class SummarySchemaTest {
    private static final Path ROOT = Path.of(System.getProperty("spanwake.root"));

    private static List<String> faults(String schemaText, String json) {
        Schema schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(schemaText);
        return schema.validate(json, InputFormat.JSON).stream()
                .map(Object::toString)
                .toList();
    }

    private static String schema() throws IOException {
        return Files.readString(ROOT.resolve("docs/summary.schema.json"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"two-hosts", "lossy", "saturated"})
    void aSummaryFollowsTheSchemaAndHasNothingThatItLacks(String name) throws IOException {
        Analysis analysis = Pipeline.analyze(List.of(ROOT.resolve("test-traces/" + name + ".tar.xz")), Progress.NONE);
        StringWriter json = new StringWriter();
        SummaryOutput.write(
                Summarizer.summarize(analysis, Progress.NONE),
                Findings.of(Summarizer.summarize(analysis, Progress.NONE)),
                Format.JSON,
                json);
        assertEquals(List.of(), faults(schema(), json.toString()));
        String closed = schema().replaceAll("\"required\": \\[(?!\"count\")", "\"unevaluatedProperties\": false, $0");
        assertEquals(List.of(), faults(closed, json.toString()));
    }

    @Test
    void aSummaryOfTheFirstReleaseFollowsItToo() throws IOException {
        String json =
                Files.readString(ROOT.resolve("bundles/org.spanwake.cli/src/test/resources/throttle-summary-0.1.json"));
        assertEquals(List.of(), faults(schema(), json));
        assertEquals(
                1, faults(schema(), json.replace("\"p95_ns\"", "\"p96_ns\"")).size());
    }
}
