package dev.freshet.compiler.delta;

import dev.freshet.compiler.derive.JoinOrder.Stage;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A join that follows a reference to the whole-number primary key of a large table. One ordered pass over that index
 * finds the rows that a change refers to, in under half the time of a search for each row of the change.
 */
record KeyLookup(Plan.Scan scan, List<Expr> filters, Column key, Column reference) {
    /** A planner might scan a smaller table, and then compare each of its rows with every reference. */
    private static final long LARGE_TABLE = 50_000;

    static Optional<KeyLookup> of(Stage stage) {
        Plan.Scan scan = stage.table().orElse(null);
        if (scan == null || !isOneLargeTable(scan.table()) || scan.primaryKey().size() != 1) {
            return Optional.empty();
        }
        List<Expr> filters = stage.input() instanceof Plan.Filter filter ? filter.conditions() : List.of();
        Column key = scan.primaryKey().get(0);
        return stage.pairing().stream()
                .flatMap(condition -> equatedWith(key, condition))
                .filter(reference -> isPlainInteger(key.type()) && isPlainInteger(reference.type()))
                .map(reference -> new KeyLookup(scan, filters, key, reference))
                .findFirst();
    }

    /** The rows that pass the filters and that the change refers to, where the engine can search for a set of keys. */
    Optional<Select> referredToBy(Change change, Rows rows, Dialect dialect, List<Column> columns) {
        Select table = rows.of(scan);
        // The index would sort them itself, more slowly.
        String references = change.rows().sqlOf(List.of(change.rows().value(reference))) + "\nORDER BY 1";
        return dialect.isAmong(table.value(key), references).map(found -> {
            // The fence keeps a filter's own index from being preferred.
            String sql = table.where(found).sql(columns) + "\n" + dialect.fence();
            return rows.filtered(Select.of(Select.parenthesised(sql), "found$", columns), filters);
        });
    }

    private static Stream<Column> equatedWith(Column key, Expr condition) {
        if (condition instanceof Expr.Comparison test
                && test.operator().equals("=")
                && test.left() instanceof Expr.Ref left
                && test.right() instanceof Expr.Ref right
                && condition.columns().contains(key)) {
            return Stream.of(left.column().equals(key) ? right.column() : left.column());
        }
        return Stream.empty();
    }

    /** Each partition or child would be searched for every key. */
    private static boolean isOneLargeTable(Table table) {
        return table.kind() == Table.Kind.TABLE && !table.inherited() && table.estimatedRows() >= LARGE_TABLE;
    }

    private static boolean isPlainInteger(ColumnType type) {
        return type.isWholeNumber() && !type.isDomain();
    }
}
