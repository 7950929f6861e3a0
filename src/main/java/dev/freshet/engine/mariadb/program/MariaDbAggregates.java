package dev.freshet.engine.mariadb.program;

import dev.freshet.compiler.layer.AggregateDialect;
import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.AggregateCall.Kind;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.engine.mariadb.Types;
import dev.freshet.sql.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** MariaDB's and MySQL's aggregates. They have no FILTER, and MariaDB has no LATERAL. */
final class MariaDbAggregates implements AggregateDialect {
    @Override
    public boolean separatesTotals() {
        return false;
    }

    @Override
    public String endOfSums() {
        return "";
    }

    /** The optimizer runs a subquery that it thinks cheap before the statement starts. */
    @Override
    public boolean runsSubqueriesLazily() {
        return false;
    }

    @Override
    public String aggregate(String function, String argument, List<String> conditions) {
        String value = argument.equals("*") && !conditions.isEmpty() ? "1" : argument;
        for (int index = conditions.size() - 1; index >= 0; index--) {
            value = "CASE WHEN " + conditions.get(index) + " THEN " + value + " END";
        }
        return function + "(" + value + ")";
    }

    /** A plan's only use of BOOL_OR here is of the constant true, for EXISTS. */
    @Override
    public String call(AggregateCall call, Function<Expr, String> sql, List<String> conditions) {
        String function =
                call.kind() == Kind.BOOL_OR ? anyTrue() : call.kind().name().toLowerCase(Locale.ROOT);
        return aggregate(function, sql.apply(call.argument()), conditions);
    }

    @Override
    public String anyTrue() {
        return "max";
    }

    @Override
    public String isNotNull(String value) {
        return value + " IS NOT NULL";
    }

    @Override
    public String extreme(boolean least, String stored, String gained) {
        return "CASE WHEN %1$s IS NULL OR %3$s %2$s %1$s THEN %3$s ELSE %1$s END"
                .formatted(stored, least ? "<" : ">", gained);
    }

    @Override
    public ColumnType sumType(AggregateCall call) {
        return call.output().type();
    }

    /** An unsigned integer times a negative weight would be out of range, and any other might be. */
    @Override
    public String weighted(AggregateCall call, String value, String weight) {
        boolean whole = Types.isExactNumber(call.argumentType())
                && call.argumentType().family() != ColumnType.Family.FIXED_DECIMAL;
        return (whole ? "CAST(" + value + " AS decimal(20))" : value) + " * " + weight;
    }

    @Override
    public String addSums(AggregateCall call, String stored, String change) {
        return "(coalesce(" + stored + ", 0) + coalesce(" + change + ", 0))";
    }

    /** A decimal has a fixed scale, and no NaN. */
    @Override
    public Optional<String> keepsTrace(AggregateCall call, String argument, String sum, String change, Totals totals) {
        return Optional.empty();
    }

    @Override
    public String statistic(AggregateCall call, String argument, String count, Totals totals) {
        throw new IllegalArgumentException("The reader gives no " + call.kind());
    }

    @Override
    public List<String> spellings(List<Column> keys, Function<Column, String> row) {
        return keys.stream()
                .map(key -> "CAST(" + (key.type().bounded() ? row.apply(key) : "sha2(" + row.apply(key) + ", 256)")
                        + " AS BINARY)")
                .toList();
    }

    @Override
    public ColumnType spellingType() {
        return Types.of("varbinary(600)", null);
    }
}
