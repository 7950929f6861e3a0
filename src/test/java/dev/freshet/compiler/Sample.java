package dev.freshet.compiler;

import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.AggregateCall.Kind;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.ColumnFactory;
import dev.freshet.compiler.plan.Conditions;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.plan.Query;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Small plans over tables that exist nowhere. Every column is an integer, and {@code id} is a table's primary key. */
final class Sample {
    private final ColumnFactory columns = new ColumnFactory(UnaryOperator.identity());
    private int tables;

    Plan.Scan table(String name, long rows, String... columnNames) {
        List<TableColumn> described = IntStream.range(0, columnNames.length)
                .mapToObj(index -> new TableColumn(
                        index + 1, columnNames[index], ColumnType.INTEGER, columnNames[index].equals("id")))
                .toList();
        List<TableColumn> key = described.stream().filter(TableColumn::notNull).toList();
        Table table = new Table(
                ++tables, new QualifiedName("shop", name), Table.Kind.TABLE, described, key, false, false, false, rows);
        return new Plan.Scan(
                table,
                false,
                described.stream()
                        .map(column -> columns.create(name + "_" + column.name(), column.type()))
                        .toList());
    }

    static Column column(Plan.Scan table, String name) {
        return table.columns().get(table.table().column(name).orElseThrow().number() - 1);
    }

    static Expr equal(Column left, Column right) {
        return new Expr.Comparison(Expr.of(left), "=", Expr.of(right));
    }

    Plan.Aggregate aggregate(Plan input, List<Column> keys, Kind kind, Column argument) {
        Column output = columns.create(kind.name().toLowerCase(Locale.ROOT), ColumnType.BIGINT);
        return new Plan.Aggregate(
                input,
                keys,
                List.of(AggregateCall.of(output, kind, Expr.of(argument), argument.type(), Conditions.TRUE)));
    }

    Plan whereExists(Plan input, Plan subquery) {
        return new Plan.Filter(input, List.of(Plans.exists(subquery, columns)));
    }

    MaintenancePlan derive(Plan plan, Column... shown) {
        return derive(plan, List.of(shown));
    }

    MaintenancePlan derive(Plan plan, List<Column> shown) {
        return MaintenancePlan.of(
                new Query(plan, shown, shown.stream().map(Column::name).toList(), List.of()), columns);
    }
}
