package org.spanwake.spark;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.spanwake.engine.internal.output.Table;

/**
 * Writes the rows of a {@link Table} as Parquet, with Spark's own copy of that library. Empty text is written as null.
 */
final class ParquetFile {
    /** A row group is built in the heap, beside the analysis. */
    private static final long ROW_GROUP_BYTES = 32 << 20;

    private ParquetFile() {}

    static <R> void write(Path file, Configuration hadoop, Table<R> table, Stream<R> rows) throws IOException {
        List<Table.Column<R>> columns = table.columns();
        MessageType schema = new MessageType(
                "spanwake", columns.stream().map(ParquetFile::type).toList());
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(HadoopOutputFile.fromPath(file, hadoop))
                .withConf(new Configuration(hadoop))
                .withType(schema)
                .withCompressionCodec(CompressionCodecName.ZSTD)
                .withRowGroupSize(ROW_GROUP_BYTES)
                .build()) {
            IOConsumer.forEach(rows, row -> writer.write(group(schema, columns, row)));
        }
    }

    private static Type type(Table.Column<?> column) {
        return switch (column.type()) {
            case TEXT ->
                Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .named(column.name());
            case INTEGER -> Types.optional(PrimitiveTypeName.INT64).named(column.name());
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN).named(column.name());
        };
    }

    private static <R> Group group(MessageType schema, List<Table.Column<R>> columns, R row) {
        Group group = new SimpleGroup(schema);
        for (int index = 0; index < columns.size(); index++) {
            Object value = columns.get(index).value().apply(row);
            if (value instanceof Number number) {
                group.add(index, number.longValue());
            } else if (value instanceof Boolean flag) {
                group.add(index, flag);
            } else if (value instanceof String text && !text.isEmpty()) {
                group.add(index, text);
            }
        }
        return group;
    }
}
