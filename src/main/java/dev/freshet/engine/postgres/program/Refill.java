package dev.freshet.engine.postgres.program;

import static dev.freshet.compiler.delta.Change.WEIGHT;
import static dev.freshet.engine.postgres.program.PostgresDialect.ROW_ID;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.Expressions;
import dev.freshet.compiler.delta.Expressions.Sameness;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.TableColumn;
import dev.freshet.sql.Template;
import dev.freshet.sql.UniqueNames;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The complete refresh of one table: runs its whole query, and writes the rows that differ. TRUNCATE would block readers
 * and show older snapshots an empty table, and writing every row again costs several times as much in its indexes.
 */
final class Refill {
    private static final PostgresDialect DIALECT = PostgresDialect.INSTANCE;

    /** PostgreSQL groups by at most 1,664 values, and the comparison needs a few of its own. */
    private static final int MAX_COMPARED = 1600;

    private final QualifiedName table;
    private final List<Column> padded;
    private final List<String> names;
    private final List<Column> columns = new ArrayList<>();
    private final Select fresh;
    private final String query;
    private final String footnote;

    /**
     * Describes the work.
     *
     * @param stored the table's columns, under the names that they have there
     * @param rows a FROM item that gives those columns, in order
     * @param query what runs inside that item, whose plan is the one worth showing
     * @param footnote a comment that a trace adds to each statement
     * @param padded further columns of the table, which an inserted row has to be given a NULL for
     */
    private Refill(
            QualifiedName table, List<Column> stored, String rows, String query, String footnote, List<Column> padded) {
        this.table = table;
        this.padded = padded;
        this.query = query;
        this.footnote = footnote;
        names = stored.stream().map(Column::sql).toList();
        UniqueNames unique = new UniqueNames(List.of(WEIGHT.name(), ROW_ID.name(), "copy$"));
        stored.forEach(column -> columns.add(DIALECT.column(unique.claim(column.name()), column.type())));
        String alias = "fresh$" + listed(columns.stream().map(Column::sql).toList());
        fresh = new Select(
                List.of(rows + " " + alias),
                List.of(),
                Select.of("", "fresh$", columns).values());
    }

    /** The columns that the view shows, straight from its query. Any hidden ones are left meaningless. */
    static Refill ofDefinition(long viewId, List<TableColumn> shown, List<Column> hidden) {
        QualifiedName definition = InternalNames.definition(viewId);
        String query = "SELECT * FROM " + definition.sql();
        return new Refill(
                InternalNames.result(viewId),
                shown.stream()
                        .map(column -> DIALECT.column(column.name(), column.type()))
                        .toList(),
                "freshet_internal.as_written(NULL::" + definition.sql() + ", " + Quoting.literal(query) + ")",
                query,
                "",
                hidden.stream().filter(column -> column.type().isDomain()).toList());
    }

    /** Makes the plain view of everything that a layer should hold. That has its hashes, which a restore can change. */
    static String createView(QualifiedName view, PostgresLayerTable target, Select rows) {
        List<Column> stored = target.storedColumns();
        List<String> values = target.columnValues(rows::value);
        List<String> items = IntStream.range(0, values.size())
                .mapToObj(index -> Select.named(
                        DIALECT.cast(values.get(index), stored.get(index).type()), stored.get(index)))
                .toList();
        return "CREATE VIEW " + view.sql() + " AS\n" + rows.sqlOf(items);
    }

    /** Takes the view from {@link #createView} and that statement, which a run's trace keeps after the view is gone. */
    static Refill ofLayer(PostgresLayerTable target, QualifiedName view, String createView) {
        String query = "TABLE " + view.sql();
        String rows = target.layer().plan() instanceof Plan.Aggregate
                ? "freshet_internal.in_parallel(NULL::%s, %s)".formatted(view.sql(), Quoting.literal(query))
                : view.sql();
        String footnote = createView.lines().map(line -> "\n-- " + line).collect(joining("", "\n", ""));
        return new Refill(target.name(), target.storedColumns(), rows, query, footnote, List.of());
    }

    /** Each row of positive weight, that many times. */
    static Select copies(Select weighted, List<Column> columns) {
        String weight = weighted.value(WEIGHT);
        Select gained = weighted.where(weight + " > 0");
        // In the select list, generate_series costs a tenth of what it does as a lateral FROM item.
        List<String> items = Plans.concat(
                columns.stream()
                        .map(column -> Select.named(gained.value(column), column))
                        .toList(),
                List.of("generate_series(1, " + weight + ") AS copy$"));
        return Select.of(Select.parenthesised(gained.sqlOf(items)), "gained$", columns);
    }

    void addTo(RoutineSteps steps) {
        String hasRows = "EXISTS (SELECT FROM " + table.sql() + ")";
        addComparison(steps, "Run the whole query of " + table, hasRows);
        steps.annotate(footnote);
        steps.add("Fill the empty " + table + " from the query", "NOT " + hasRows, fill(), Effect.WRITES, null, query);
        steps.annotate(footnote);
        steps.add("Update the statistics of " + table, null, "ANALYZE (SKIP_LOCKED) " + table.sql(), Effect.RUNS);
    }

    /** The one step that is right whether or not the table has rows. */
    void addComparison(RoutineSteps steps, String purpose, String guard) {
        boolean comparable = columns.stream()
                        .mapToInt(column -> column.type().exact() ? 1 : 2)
                        .sum()
                <= MAX_COMPARED;
        steps.add(
                purpose + (comparable ? ", and write the rows that differ" : ", and replace every row"),
                guard,
                comparable ? writeDifference() : replaceAll(),
                Effect.COMPARES,
                table.sql(),
                query);
    }

    private String replaceAll() {
        return Template.of("""
                        WITH lost$ AS (
                          DELETE FROM ${table} RETURNING 1
                        ), gained$ AS (
                          ${fill}
                          RETURNING 1
                        )
                        SELECT (SELECT count(*) FROM lost$) + (SELECT count(*) FROM gained$)""").with("table", table).with("fill", fill()).render();
    }

    private String fill() {
        return insertInto() + "\n" + fresh.sqlOf(values(fresh));
    }

    /** Only a row that loses several copies needs a second look at the table, for their addresses. */
    private String writeDifference() {
        Select difference = Select.of("difference$", "d$", Plans.concat(columns, List.of(WEIGHT, ROW_ID)));
        List<String> kept = identity(stored());
        List<String> lost = identity(difference);
        return Template.of("""
                WITH difference$ AS MATERIALIZED ${difference},
                copies$ AS (
                  SELECT stored$.ctid AS row_id$, d$.weight$, row_number() OVER (PARTITION BY d$.row_id$) AS copy$
                  FROM ${table} stored$, difference$ d$
                  WHERE EXISTS (SELECT FROM difference$ WHERE weight$ < -1) AND d$.weight$ < -1
                    AND ${isCopy}
                ),
                lost$ AS (
                  DELETE FROM ${table} stored$
                  USING (
                    SELECT row_id$ FROM difference$ WHERE weight$ = -1
                    UNION ALL
                    SELECT row_id$ FROM copies$ WHERE copy$ <= -weight$
                  ) d$
                  WHERE stored$.ctid = d$.row_id$
                  RETURNING 1
                ),
                gained$ AS (
                  ${insertInto}
                  ${gained}
                  RETURNING 1
                )
                SELECT (SELECT count(*) FROM lost$) + (SELECT count(*) FROM gained$)""")
                .with("difference", Select.parenthesised(difference()))
                .with("table", table)
                .with("isCopy", DIALECT.matches(columns, kept, lost))
                .with("insertInto", insertInto())
                .with("gained", gained(difference))
                .render();
    }

    private String difference() {
        List<Column> signed = Plans.concat(columns, List.of(WEIGHT, ROW_ID));
        String both = Select.unionAll(
                List.of(
                        stored().with(WEIGHT, "-1").with(ROW_ID, "stored$.ctid"),
                        fresh.with(WEIGHT, "1").with(ROW_ID, "NULL::tid")),
                signed);
        String netted = new Expressions(DIALECT)
                .grouped(
                        Select.of(Select.parenthesised(both), "signed$", signed),
                        columns,
                        Sameness.IDENTICAL,
                        List.of("sum(signed$.weight$) AS weight$", "max(signed$.row_id$) AS row_id$"));
        return netted + "\nHAVING sum(signed$.weight$) <> 0";
    }

    private String gained(Select difference) {
        Select copies = copies(difference, columns);
        return copies.sqlOf(values(copies));
    }

    private Select stored() {
        Select stored = Select.of(table.sql(), "stored$", List.of());
        for (int index = 0; index < columns.size(); index++) {
            stored = stored.with(columns.get(index), "stored$." + names.get(index));
        }
        return stored;
    }

    private List<String> identity(Select rows) {
        return DIALECT.comparands(columns, rows::value, Sameness.IDENTICAL);
    }

    private List<String> values(Select rows) {
        return Stream.concat(
                        columns.stream().map(rows::value), padded.stream().map(column -> DIALECT.nullOf(column.type())))
                .toList();
    }

    private String insertInto() {
        return "INSERT INTO " + table.sql()
                + listed(Plans.concat(names, padded.stream().map(Column::sql).toList()));
    }

    private static String listed(List<String> names) {
        return names.isEmpty() ? "" : names.stream().collect(joining(", ", " (", ")"));
    }
}
