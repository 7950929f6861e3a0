package dev.freshet.compiler.derive;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Conditions;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.sql.ColumnType;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Whether each row of a left join's preserved side has at most one match, so that its matches need no counting. */
final class UniqueMatch {
    private UniqueMatch() {}

    static boolean holds(Plan.LeftJoin join) {
        Set<Column> equated = new HashSet<>();
        for (Expr condition : Conditions.conjuncts(join.condition())) {
            if (condition instanceof Expr.Comparison test && test.operator().equals("=")) {
                List<Column> sides = Stream.of(test.left(), test.right())
                        .flatMap(side -> plainColumn(side).stream())
                        .toList();
                if (sides.size() == 2
                        && sides.stream().anyMatch(join.left().columns()::contains)
                        && compareExactly(sides.get(0).type(), sides.get(1).type())) {
                    equated.addAll(sides);
                }
            }
        }
        return isUnique(join.right(), equated);
    }

    /** Two timestamps can equal one timestamptz, and two texts one of a collation that ignores case. */
    private static boolean compareExactly(ColumnType one, ColumnType other) {
        boolean alike = one.base().equals(other.base())
                || (one.isWholeNumber() && other.isWholeNumber())
                || (one.family() == ColumnType.Family.TEXT && other.family() == ColumnType.Family.TEXT);
        return alike && one.exact() && other.exact();
    }

    /** A column, or a varchar one that is compared as text. */
    private static Optional<Column> plainColumn(Expr value) {
        if (value instanceof Expr.Text text && text.pieces().equals(List.of("(", ")::text"))) {
            return plainColumn(text.operands().get(0))
                    .filter(column -> column.type().family() == ColumnType.Family.TEXT);
        }
        return value instanceof Expr.Ref ref ? Optional.of(ref.column()) : Optional.empty();
    }

    private static boolean isUnique(Plan plan, Set<Column> columns) {
        if (plan instanceof Plan.Scan scan) {
            return scan.table().keyAlwaysHolds()
                    && !scan.primaryKey().isEmpty()
                    && columns.containsAll(scan.primaryKey());
        } else if (plan instanceof Plan.Filter filter) {
            return isUnique(filter.input(), columns);
        } else if (plan instanceof Plan.Compute compute) {
            Set<Column> below = new HashSet<>(columns);
            compute.definitions().stream()
                    .filter(definition -> columns.contains(definition.column()))
                    .forEach(definition -> plainColumn(definition.value()).ifPresent(below::add));
            return isUnique(compute.input(), below);
        }
        return false;
    }
}
