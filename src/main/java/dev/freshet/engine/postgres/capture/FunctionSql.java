package dev.freshet.engine.postgres.capture;

import static java.util.stream.Collectors.joining;

import dev.freshet.engine.Generator;
import dev.freshet.engine.LogLayout;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The functions that a log's triggers call. They run as Freshet under the writer's search path, because a SET clause
 * would be paid for on every row: every name and operator in them must stay qualified.
 */
final class FunctionSql {
    /** Comes before the generator's version, in a capture function and in the comment on a log's table. */
    static final String STAMP = "Freshet generator ";

    /** An entry is put together in memory with its values expanded, and PostgreSQL allocates no more than 1 GB. */
    private static final long LARGEST_IMAGES = 1_000_000_000;

    private static final List<String> BOTH_SIDES = List.of("old", "new");

    private final LogLayout log;
    private final EntrySize size;
    private final LogNames names;
    private final Coverage coverage;
    private final CaptureMode mode;

    FunctionSql(LogLayout log, EntrySize size, Coverage coverage, CaptureMode mode) {
        this.mode = mode;
        this.log = log;
        this.size = size;
        names = new LogNames(log.id());
        this.coverage = coverage;
    }

    List<String> create() {
        return List.of(
                captureFunction(),
                triggerFunction(),
                // Writers call the first, and whoever adds a partition needs the second.
                "GRANT EXECUTE ON FUNCTION " + names.captureFunction() + ", " + names.triggerFunction() + " TO PUBLIC");
    }

    private String captureFunction() {
        String body = Template.of("""
                -- ${stamp}
                DECLARE
                  number pg_catalog.int8;
                  elided pg_catalog.bytea[];
                  digests pg_catalog.bytea[];
                BEGIN
                  ${skipUnchanged}
                  number := freshet_internal.next_entry_number();
                  -- Anyone who can see this schema can call this function, so believe only a backend that has
                  -- written to the table.
                  IF ${isOwnTable}
                    AND (CASE WHEN operation OPERATOR(pg_catalog.=) 'U'
                              THEN pg_catalog.pg_stat_get_xact_tuples_updated(relation)
                              WHEN operation OPERATOR(pg_catalog.=) 'I'
                              THEN pg_catalog.pg_stat_get_xact_tuples_inserted(relation)
                              WHEN operation OPERATOR(pg_catalog.=) 'D'
                              THEN pg_catalog.pg_stat_get_xact_tuples_deleted(relation) END OPERATOR(pg_catalog.>) 0
                         OR pg_catalog.current_setting('track_counts') OPERATOR(pg_catalog.=) 'off')
                  THEN
                    ${write}
                  -- A row that moves between partitions is a delete and an insert, then an update of no table.
                  ELSIF relation OPERATOR(pg_catalog.<>) 0::pg_catalog.oid THEN
                    ${gap}
                    IF freshet_internal.is_captured_write(${log}, relation) THEN
                      ${tell}
                    END IF;
                  END IF;
                  RETURN false;
                END
                """)
                .with("stamp", STAMP + Generator.VERSION)
                .with("skipUnchanged", skipUnchanged())
                .with("isOwnTable", isOwnTable("relation"))
                .with("write", elides() ? LongColumns.of(log).elide() + "\n" + write() : write())
                .with("log", log.id())
                .with("tell", tellCommitViews())
                .with("gap", gap(false))
                .render();
        return Template.of("""
                CREATE OR REPLACE FUNCTION ${name}(operation "char", relation oid, old_row ${image}, new_row ${image})
                RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS ${body}
                """)
                .with("name", names.captureFunction())
                .with("image", names.image())
                .with("body", Quoting.body(body))
                .render();
    }

    private boolean elides() {
        return mode != CaptureMode.PLAIN && !LongColumns.of(log).isEmpty();
    }

    private String write() {
        String whole = insert("operation", "number", BOTH_SIDES);
        if (!size.varies()) {
            return whole;
        }
        return Template.of("""
                IF ${fits} THEN
                  ${whole}
                -- An update whose old and new values do not fit one entry is a delete and an insert.
                ELSIF ${oldFits} AND ${newFits} THEN
                  ${delete}
                  ${insert}
                ELSE
                  ${gap}
                  ${tell}
                END IF;""")
                .with("fits", fits(BOTH_SIDES))
                .with("whole", whole)
                .with("oldFits", fits(List.of("old")))
                .with("newFits", fits(List.of("new")))
                .with("delete", insert("'D'", "number", List.of("old")))
                .with("insert", insert("'I'", "freshet_internal.next_entry_number()", List.of("new")))
                .with("gap", gap(false))
                .with("tell", tellCommitViews())
                .render();
    }

    private String tellCommitViews() {
        return "-- This adds no entry, and tells the views that are refreshed on commit.\nINSERT INTO "
                + names.entries() + " (op) SELECT 'U' WHERE false;";
    }

    private String fits(List<String> sides) {
        List<String> limits = new ArrayList<>();
        if (sides.size() > 1) {
            limits.add("(operation OPERATOR(pg_catalog.<>) 'U' OR "
                    + atMost(LARGEST_IMAGES, sides.stream().map(side -> side + "_row")) + ")");
        }
        List<LogLayout.Column> inline = log.columns().stream()
                .filter(column -> size.staysInline(column.source()))
                .toList();
        if (!inline.isEmpty()) {
            limits.add(atMost(
                    size.room(sides.size()),
                    sides.stream().flatMap(side -> inline.stream().map(column -> value(side, column)))));
        }
        return limits.isEmpty() ? "true" : String.join(" AND ", limits);
    }

    static String atMost(long bytes, Stream<String> values) {
        return values.map(value -> "coalesce(pg_catalog.pg_column_size(" + value + "), 0)")
                        .collect(joining(" OPERATOR(pg_catalog.+) ", "(", ")"))
                + " OPERATOR(pg_catalog.<=) " + bytes;
    }

    private String insert(String operation, String number, List<String> sides) {
        List<String> columns = new ArrayList<>(List.of("seq", "op"));
        List<String> values = new ArrayList<>(List.of(number, operation));
        if (coverage.kind() != Coverage.Kind.TABLE) {
            columns.add("part");
            values.add(
                    coverage.kind() == Coverage.Kind.PARTITIONS
                            ? "relation"
                            : "CASE WHEN relation OPERATOR(pg_catalog.<>) " + tableNumber() + " THEN relation END");
        }
        if (elides()) {
            columns.addAll(List.of("elided", "digests"));
            values.addAll(List.of("elided", sides.contains("old") ? "digests" : "NULL"));
        }
        for (LogLayout.Column column : log.columns()) {
            for (String side : sides) {
                columns.add(side + "_" + column.slot());
                values.add(value(side, column));
            }
        }
        return Template.of("INSERT INTO ${entries} (${columns})\nVALUES (${values});")
                .with("entries", names.entries())
                .with("columns", columns)
                .with("values", values)
                .render();
    }

    private static String value(String side, LogLayout.Column column) {
        return side + "_row.value_" + column.slot();
    }

    private String gap(boolean truncated) {
        return "INSERT INTO freshet_internal.log_gap (log_id, seq, truncated) VALUES (%d, number, %s);"
                .formatted(log.id(), truncated);
    }

    /** A log of values needs no entry for an update that changes none of them, unless a view finds its rows by key. */
    private String skipUnchanged() {
        if (!log.newValues()) {
            return "-- Every update is logged.";
        }
        return Template.of("""
                IF old_row OPERATOR(pg_catalog.*=) new_row THEN
                  -- Unlike a catalog row, an object's existence is seen at once by a writer with an old snapshot.
                  IF pg_catalog.to_regclass('${marker}') IS NULL THEN
                    RETURN false;
                  END IF;
                END IF;""").with("marker", names.everyUpdate()).render();
    }

    private String triggerFunction() {
        StatementSql statements = new StatementSql(log, size);
        boolean byStatement = mode == CaptureMode.STATEMENT;
        String body = Template.of("""
                DECLARE
                  ${declarations}
                BEGIN
                  ${statements}
                  -- A detached partition keeps its TRUNCATE trigger. In a copy of the database, every table has another number.
                  IF TG_OP OPERATOR(pg_catalog.=) 'TRUNCATE' AND (${isOwnTable} OR freshet_internal.is_copied_log(${log})) THEN
                    number := freshet_internal.next_entry_number();
                    INSERT INTO ${entries} ${entry};
                    ${gap}
                  END IF;
                  RETURN NULL;
                END
                """)
                .with("declarations", "number pg_catalog.int8;" + (byStatement ? "\n" + statements.declarations() : ""))
                .with(
                        "statements",
                        byStatement
                                ? statements.body(gap(false) + "\n" + tellCommitViews())
                                : "-- Rows are logged by their triggers' conditions.")
                .with("isOwnTable", isOwnTable("TG_RELID"))
                .with("log", Long.toString(log.id()))
                .with("entries", names.entries())
                .with(
                        "entry",
                        coverage.kind() == Coverage.Kind.PARTITIONS
                                ? "(seq, op, part) VALUES (number, 'T', TG_RELID)"
                                : "(seq, op) VALUES (number, 'T')")
                .with("gap", gap(true))
                .render();
        return "CREATE OR REPLACE FUNCTION " + names.triggerFunction()
                + "() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS " + Quoting.body(body);
    }

    /** By number, which no rename changes. A restore does, and then nothing is believed until the log is rebuilt. */
    private String isOwnTable(String relation) {
        return switch (coverage.kind()) {
            case TABLE -> relation + " OPERATOR(pg_catalog.=) " + tableNumber();
            case PARTITIONS -> "freshet_internal.is_within(" + relation + ", " + tableNumber() + ")";
            case CHILDREN ->
                coverage.members().stream()
                        .map(member -> Long.toString(member.id()))
                        .collect(joining(",", relation + " OPERATOR(pg_catalog.=) ANY ('{", "}'::pg_catalog.oid[])"));
        };
    }

    private String tableNumber() {
        return log.table().id() + "::pg_catalog.oid";
    }
}
