package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.layer.AggregateDialect;
import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.AggregateCall.Kind;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.ColumnType.Family;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * PostgreSQL's aggregates, and the arithmetic that gives their results from running totals.
 *
 * @param forCommits whether commits use the cached plans, which then mostly meet one group
 */
record PostgresAggregates(boolean forCommits) implements AggregateDialect {
    @Override
    public boolean separatesTotals() {
        return true;
    }

    @Override
    public boolean runsSubqueriesLazily() {
        return true;
    }

    /**
     * A cached plan expects 200 groups, and would read a small layer whole to find the one that a commit has changed. A
     * limit that it cannot see cuts that to a tenth. It is null, so it limits nothing.
     */
    @Override
    public String endOfSums() {
        return forCommits ? "\nLIMIT no_limit$" : "";
    }

    @Override
    public String aggregate(String function, String argument, List<String> conditions) {
        return function + "(" + argument + ")" + filter(conditions);
    }

    @Override
    public String call(AggregateCall call, Function<Expr, String> sql, List<String> conditions) {
        return sql.apply(call.call()) + filter(conditions);
    }

    private static String filter(List<String> conditions) {
        return conditions.stream()
                .reduce((first, next) -> "CASE WHEN " + first + " THEN " + next + " END")
                .map(all -> " FILTER (WHERE " + all + ")")
                .orElse("");
    }

    @Override
    public String anyTrue() {
        return "bool_or";
    }

    @Override
    public String isNotNull(String value) {
        return value + " IS DISTINCT FROM NULL";
    }

    @Override
    public String extreme(boolean least, String stored, String gained) {
        return (least ? "least(" : "greatest(") + stored + ", " + gained + ")";
    }

    @Override
    public ColumnType sumType(AggregateCall call) {
        return switch (call.argumentType().family()) {
            case FLOAT, INTERVAL, MONEY -> call.output().type();
            default -> PostgresTypes.NUMERIC;
        };
    }

    /** A type's least value has no negative of that type. */
    @Override
    public String weighted(AggregateCall call, String value, String weight) {
        return switch (call.argumentType().family()) {
            case SMALL_INTEGER -> value + " * " + weight + "::bigint";
            case BIG_INTEGER -> signed(value + "::numeric", weight);
            case FIXED_DECIMAL, FREE_DECIMAL -> signed(value, weight);
            case MONEY -> value + "::numeric * " + weight;
            // A group that loses an interval is read again, so only those gained need adding.
            case INTERVAL -> "CASE WHEN %2$s = 1 THEN %1$s WHEN %2$s > 1 THEN %1$s * %2$s END".formatted(value, weight);
            default -> value + " * " + weight;
        };
    }

    /** Nearly every weight is 1 or -1, and multiplying decimals is slow. */
    private static String signed(String value, String weight) {
        return "CASE %2$s WHEN 1 THEN %1$s WHEN -1 THEN -(%1$s) ELSE %1$s * %2$s END".formatted(value, weight);
    }

    @Override
    public String addSums(AggregateCall call, String stored, String change) {
        return call.argumentType().family() == Family.MONEY
                ? "(coalesce(%s::numeric, 0) + coalesce(%s, 0))::money".formatted(stored, change)
                : "coalesce(%1$s + %2$s, %1$s, %2$s)".formatted(stored, change);
    }

    @Override
    public Optional<String> keepsTrace(AggregateCall call, String argument, String sum, String change, Totals totals) {
        return switch (call.argumentType().family()) {
            // A NaN that leaves makes the change NaN. So does one that comes, which is too rare to be worth telling
            // apart.
            case FIXED_DECIMAL -> Optional.of(change + " = 'NaN'");
            case FREE_DECIMAL -> {
                String lingers = scaleMayLinger("scale(" + argument + ")", sum, totals);
                yield Optional.of(totals.lostValue() + " AND " + lingers);
            }
            default -> Optional.empty();
        };
    }

    /**
     * A sum has the scale of its longest value, and keeps it when that value leaves. Some such value certainly remains
     * if the sum's last digit is not zero, or if the scales add up to more than shorter ones could. NaN and Infinity
     * have no scale, so they fail both tests.
     */
    private static String scaleMayLinger(String scale, String sum, Totals totals) {
        return Template.of(
                        "(min_scale(${sum}) = scale(${sum}) OR ${scales} > (scale(${sum}) - 1) * ${fractions}) IS NOT TRUE")
                .with("sum", sum)
                .with("scales", totals.sum(scale, ColumnType.BIGINT))
                .with("fractions", totals.count(scale + " > 0"))
                .render();
    }

    @Override
    public String statistic(AggregateCall call, String argument, String count, Totals totals) {
        if (call.kind() != Kind.AVG) {
            return spread(call, argument + "::numeric", count, totals);
        }
        return switch (call.argumentType().family()) {
            case FLOAT -> totals.exactSum(argument + "::double precision", PostgresTypes.DOUBLE) + " / " + count;
            case INTERVAL -> totals.exactSum(argument, sumType(call)) + " / " + count;
            default -> totals.exactSum(argument, sumType(call)) + "::numeric / " + count;
        };
    }

    private String spread(AggregateCall call, String value, String count, Totals totals) {
        boolean sample = call.kind() == Kind.VAR_SAMP || call.kind() == Kind.STDDEV_SAMP;
        String sum = totals.exactSum(value, sumType(call));
        String squares = totals.sum("(" + value + " * " + value + ")", PostgresTypes.NUMERIC);
        String numerator = "(" + count + " * " + squares + " - " + sum + " * " + sum + ")";
        String variance = "(" + numerator + " / (" + count + "::numeric * (" + count + (sample ? " - 1)))" : ")))");
        boolean root = call.kind() == Kind.STDDEV_POP || call.kind() == Kind.STDDEV_SAMP;
        return Template.of("CASE WHEN ${count} < ${fewest} THEN NULL WHEN ${numerator} <= 0 THEN 0 ELSE ${value} END")
                .with("count", count)
                .with("fewest", sample ? 2 : 1)
                .with("numerator", numerator)
                .with("value", root ? "freshet_internal.square_root" + variance : variance)
                .render();
    }

    /** One for all the keys. A key that GROUP BY cannot take is grouped by its spelling already. */
    @Override
    public List<String> spellings(List<Column> keys, Function<Column, String> row) {
        List<String> values = keys.stream()
                .filter(key -> PostgresDialect.INSTANCE.canGroup(key.type()))
                .map(row)
                .toList();
        return values.isEmpty() ? List.of() : List.of(PostgresDialect.INSTANCE.spelling(String.join(", ", values)));
    }

    @Override
    public ColumnType spellingType() {
        return ColumnType.TEXT;
    }
}
