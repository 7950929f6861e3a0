package dev.freshet.engine.postgres.capture;

import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.Generator;
import dev.freshet.engine.LogLayout;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The statements that make and change a log's table, and the row type that carries values to it. */
final class StorageSql {
    private StorageSql() {}

    static List<String> create(LogLayout log, Coverage coverage) {
        LogNames names = new LogNames(log.id());
        List<String> columns = new ArrayList<>(List.of(
                "xid xid8 DEFAULT pg_current_xact_id()",
                "seq bigint DEFAULT freshet_internal.next_entry_number()",
                "logged_at timestamptz DEFAULT statement_timestamp()"));
        if (coverage.kind() != Coverage.Kind.TABLE) {
            columns.add("part oid");
        }
        columns.add("op \"char\"");
        log.columns().forEach(column -> columns.addAll(List.of(field("old", column), field("new", column))));
        return Plans.concat(
                List.of(
                        "CREATE TABLE " + names.entries() + " (" + String.join(", ", columns) + ")",
                        "CREATE INDEX ON " + names.entries() + " (xid)",
                        revokeDefaultGrants(names.entries()),
                        // Without an identity, a publication made later would stop every purge.
                        "ALTER TABLE " + names.entries() + " REPLICA IDENTITY FULL",
                        createImage(log)),
                Plans.concat(addBatches(log), List.of(guard(names))));
    }

    static String createImage(LogLayout log) {
        return Template.of("CREATE TYPE ${image} AS (${fields});\nGRANT USAGE ON TYPE ${image} TO PUBLIC")
                .with("image", new LogNames(log.id()).image())
                .with(
                        "fields",
                        log.columns().stream()
                                .map(column -> field("value", column))
                                .toList())
                .render();
    }

    /** What batches and long values need. */
    static List<String> addBatches(LogLayout log) {
        LogNames names = new LogNames(log.id());
        String columns = Template.of("""
                ALTER TABLE ${entries} ADD batch_size integer, ADD old_rows ${image}[], ADD new_rows ${image}[],
                  ADD elided bytea[], ADD digests bytea[];
                CALL freshet_internal.set_batch_storage(${name})""")
                .with("entries", names.entries())
                .with("name", Quoting.literal(names.entries().sql()))
                .with("image", names.image())
                .render();
        return LongColumns.of(log).isEmpty() ? List.of(columns) : List.of(columns, indexDigests(names));
    }

    private static String indexDigests(LogNames names) {
        return "CREATE INDEX ON " + names.entries() + " USING gin (digests) WHERE digests IS NOT NULL";
    }

    /** Has the log's table notice rows that capture did not write, and stamps it. Only writers wait for this. */
    static String guard(LogNames names) {
        return Template.of("""
                CREATE OR REPLACE TRIGGER freshet_guard BEFORE UPDATE OR DELETE OR TRUNCATE ON ${entries}
                FOR EACH STATEMENT EXECUTE FUNCTION freshet_internal.note_direct_write(${id});
                CREATE OR REPLACE TRIGGER freshet_replicated AFTER INSERT ON ${entries}
                FOR EACH ROW WHEN (new.logged_at <> statement_timestamp())
                EXECUTE FUNCTION freshet_internal.note_replicated_row(${id});
                ALTER TABLE ${entries} ENABLE ALWAYS TRIGGER freshet_guard, ENABLE REPLICA TRIGGER freshet_replicated;
                COMMENT ON TABLE ${entries} IS ${stamp}""")
                .with("entries", names.entries())
                .with("id", names.id())
                .with("stamp", Quoting.literal(FunctionSql.STAMP + Generator.VERSION))
                .render();
    }

    static String revokeDefaultGrants(QualifiedName relation) {
        return "CALL freshet_internal.revoke_default_grants(" + Quoting.literal(relation.sql()) + ")";
    }

    /** Adds the columns that only {@code to} has. */
    static List<String> widen(LogLayout from, LogLayout to) {
        LogNames names = new LogNames(to.id());
        Stream<String> columns = onlyIn(to, from)
                .flatMap(column -> Stream.of(
                        "ALTER TABLE " + names.entries() + " ADD " + field("old", column) + ", ADD "
                                + field("new", column),
                        "ALTER TYPE " + names.image() + " ADD ATTRIBUTE " + field("value", column)));
        boolean firstLong =
                LongColumns.of(from).isEmpty() && !LongColumns.of(to).isEmpty();
        return Stream.concat(columns, firstLong ? Stream.of(indexDigests(names)) : Stream.empty())
                .toList();
    }

    /** Drops the columns that only {@code from} has. */
    static List<String> narrow(LogLayout from, LogLayout to) {
        LogNames names = new LogNames(to.id());
        return onlyIn(from, to)
                .flatMap(column -> Stream.of(
                        "ALTER TABLE " + names.entries() + " DROP old_" + column.slot() + ", DROP new_" + column.slot(),
                        "ALTER TYPE " + names.image() + " DROP ATTRIBUTE value_" + column.slot()))
                .toList();
    }

    /** Dropping the functions takes the triggers along, even from a partition that has since been detached. */
    static String dropCapture(LogNames names) {
        return "DROP FUNCTION IF EXISTS " + names.triggerFunction() + ", " + names.captureFunction() + " CASCADE";
    }

    private static Stream<LogLayout.Column> onlyIn(LogLayout log, LogLayout other) {
        return log.columns().stream()
                .filter(column -> other.columns().stream().noneMatch(kept -> kept.slot() == column.slot()));
    }

    /** The base type, since a domain's constraints would refuse the nulls of an absent image. */
    private static String field(String prefix, LogLayout.Column column) {
        ColumnType type = column.source().type();
        return prefix + "_" + column.slot() + " " + type.base() + type.collateClause();
    }
}
