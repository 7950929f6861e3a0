package dev.freshet.engine.postgres.capture;

import static java.util.stream.Collectors.joining;

import dev.freshet.engine.LogLayout;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The columns whose values an entry leaves out where they are long and unchanged. It has a digest in their place, by
 * which {@code long_value} finds them in the table, or in the entry that later replaced them.
 */
record LongColumns(List<LogLayout.Column> columns, List<LogLayout.Column> key) {
    private static final Pattern TYPES = Pattern.compile("text|bytea|jsonb?|character varying(\\(\\d{5,}\\))?");

    /** Finding a value again takes about as long as writing this many bytes. */
    private static final int SHORTEST = 32_768;

    /** A longer document might not fit in memory as text. */
    private static final int LONGEST = 64 << 20;

    static LongColumns of(LogLayout log) {
        return new LongColumns(
                log.columns().stream()
                        .filter(column -> canBeLong(column.source().type()))
                        .toList(),
                log.key());
    }

    static boolean canBeLong(ColumnType type) {
        return TYPES.matcher(type.base()).matches();
    }

    boolean isEmpty() {
        return columns.isEmpty();
    }

    /** PL/pgSQL that fills {@code elided} and {@code digests}, and takes the elided values out of both images. */
    String elide() {
        return Template.of("IF ${anyLong} THEN\n  ${each}\nEND IF;")
                .with("anyLong", columns.stream().map(LongColumns::mayBeSought).collect(joining("\n  OR ")))
                .with("each", columns.stream().map(this::elide).collect(joining("\n")))
                .render();
    }

    private String elide(LogLayout.Column column) {
        return Template.of("""
                IF ${keyStays} AND ${size} OPERATOR(pg_catalog.>=) ${shortest} AND ${size} OPERATOR(pg_catalog.<=) ${longest}
                  AND ${unchanged}
                THEN
                  elided[${slot}] := freshet_internal.digest_of(old_row.value_${slot});
                  old_row.value_${slot} := NULL;
                  new_row.value_${slot} := NULL;
                ELSIF ${sought} AND ${size} OPERATOR(pg_catalog.<=) ${longest} THEN
                  digests[${slot}] := freshet_internal.digest_of(old_row.value_${slot});
                END IF;""")
                .with("keyStays", key.isEmpty() ? "false" : unchanged(key))
                .with("size", size(column))
                .with("shortest", SHORTEST)
                .with("longest", LONGEST)
                .with("unchanged", unchanged(List.of(column)))
                .with("sought", mayBeSought(column))
                .with("slot", column.slot())
                .render();
    }

    /** Whether an earlier entry may have left the old value out, in which case it was perhaps not compressed then. */
    private static String mayBeSought(LogLayout.Column column) {
        return "(%s OPERATOR(pg_catalog.>=) %d OR pg_catalog.pg_column_compression(old_row.value_%d) IS NOT NULL)"
                .formatted(size(column), SHORTEST, column.slot());
    }

    private static String size(LogLayout.Column column) {
        return "pg_catalog.pg_column_size(old_row.value_" + column.slot() + ")";
    }

    private static String unchanged(List<LogLayout.Column> compared) {
        return Stream.of("old", "new")
                .map(side -> compared.stream()
                        .map(column -> side + "_row.value_" + column.slot())
                        .collect(joining(", ", "ROW(", ")")))
                .collect(joining(", ", "pg_catalog.record_image_eq(", ")"));
    }
}
