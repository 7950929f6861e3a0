package dev.freshet.engine.postgres.program;

import static dev.freshet.compiler.delta.Change.WEIGHT;
import static dev.freshet.engine.postgres.program.PostgresDialect.ROW_ID;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.Groups;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.sql.Template;
import java.util.List;

/** The statements that update, delete and insert a layer's rows in one pass. An update can leave the indexes alone. */
final class Merges {
    private Merges() {}

    static String ofGroups(PostgresLayerTable table, Groups groups) {
        Select group = groups.rows();
        return merge(table, table.layer().keys(), group, groups.remains(), group.sqlOf(List.of(group.value(ROW_ID))));
    }

    /** For a layer whose rows have an identity. A row that is gained takes the place of the lost one that had the same. */
    static String ofRows(PostgresLayerTable table, Select changed, Column rowIds) {
        List<Column> identity = table.layer().identity();
        List<Column> addressed = Plans.concat(identity, List.of(ROW_ID));
        List<Column> weighted = Change.weighted(table.layer().values());
        Select lost = changed.where(changed.value(WEIGHT) + " < 0").with(ROW_ID, changed.value(rowIds) + "[1]");
        Select gained = changed.where(changed.value(WEIGHT) + " > 0");
        String pairs = Template.of("""
                SELECT after$.*, before$.row_id$
                FROM ${lost} before$
                FULL JOIN ${gained} after$ ON ${same}""")
                .with("lost", Select.parenthesised(lost.sql(addressed)))
                .with("gained", Select.parenthesised(gained.sql(weighted)))
                .with(
                        "same",
                        identity.stream()
                                .map(key -> key.type().equal(key.in("before$"), key.in("after$")))
                                .collect(joining(" AND ")))
                .render();
        Select pair = Select.of(Select.parenthesised(pairs), "pair$", Plans.concat(weighted, List.of(ROW_ID)));
        return merge(table, List.of(), pair, pair.value(WEIGHT) + " > 0", lost.sql(List.of(ROW_ID)));
    }

    /**
     * @param keys the columns that an update leaves equal
     * @param rowIds the query for the addresses of the stored rows, which keeps the planner from reading the whole table
     */
    private static String merge(
            PostgresLayerTable table, List<Column> keys, Select source, String remains, String rowIds) {
        return Template.of("""
                MERGE INTO ${table} stored$
                USING ${source}
                ON stored$.ctid = ${rowId} AND stored$.ctid = ANY (ARRAY${rowIds})
                WHEN MATCHED AND ${remains} THEN
                  UPDATE SET ${assignments}
                WHEN MATCHED THEN
                  DELETE
                WHEN NOT MATCHED AND ${remains} THEN
                  INSERT (${columns})
                  VALUES (${values})""")
                .with("table", table.name())
                .with("source", source.from().get(0))
                .with("rowId", source.value(ROW_ID))
                .with("rowIds", Select.parenthesised(rowIds))
                .with("remains", remains)
                .with(
                        "assignments",
                        table.layer().values().stream()
                                .filter(column ->
                                        !keys.contains(column) || !column.type().exact())
                                .map(column -> table.name(column) + " = " + table.toStore(column, source::value))
                                .toList())
                .with("columns", table.columnNames())
                .with("values", table.columnValues(source::value))
                .render();
    }
}
