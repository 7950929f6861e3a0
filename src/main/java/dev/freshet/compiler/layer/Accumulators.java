package dev.freshet.compiler.layer;

import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.Expressions;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.AggregateCall.Kind;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Conditions;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.sql.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregate layer keeps for each group, and how a change is added to it. The SQL reads four aliases: the
 * input's rows, the stored group, the change summed by group, and the running totals with that change added.
 */
final class Accumulators {
    static final String STORED = "stored$";
    static final String DELTA = "delta$";
    static final String TOTALS = "totals$";

    private static final String WEIGHT = Change.WEIGHT.in(AggregateInput.ALIAS);
    private static final String GAINED = WEIGHT + " > 0";
    private static final String LOST = WEIGHT + " < 0";

    /**
     * A stored value.
     *
     * @param full the aggregate that computes it from all of a group's rows
     * @param merged its value once the change is added
     */
    record Value(Column column, String full, String merged) {}

    /** A minimum or maximum, and the condition that the row which held it has gone and no other took its place. */
    record Extreme(AggregateCall call, String lost) {}

    private final AggregateDialect dialect;
    private final AggregateInput input;
    private final Function<Column, String> stored;
    private final List<Value> totals = new ArrayList<>();
    private final List<Value> outputs = new ArrayList<>();
    private final Map<String, Value> byAggregate = new HashMap<>();
    private final Map<String, Column> deltas = new LinkedHashMap<>();
    private final Set<String> doubts = new LinkedHashSet<>();
    private final Map<Column, Extreme> extremes = new LinkedHashMap<>();
    private final Value rowCount;

    /** The order and names of the columns are part of a view's layout. Takes the SQL of the stored group's columns. */
    Accumulators(
            AggregateDialect dialect,
            Expressions expressions,
            List<Column> keys,
            List<AggregateCall> calls,
            Function<Column, String> stored) {
        this.dialect = dialect;
        this.stored = stored;
        input = new AggregateInput(expressions, dialect.separatesTotals());
        Map<Boolean, List<AggregateCall>> servesAsCounter = calls.stream()
                .collect(Collectors.partitioningBy(call -> call.kind() == Kind.COUNT && !dialect.separatesTotals()));
        servesAsCounter.getOrDefault(true, List.of()).forEach(call -> valueCounter(call, call.output()));
        Column rows = dialect.separatesTotals() ? new Column("row_count$", ColumnType.BIGINT) : null;
        rowCount = counter("*", List.of(), List.of(), rows);
        List<Column> loose = keys.stream().filter(key -> !key.type().exact()).toList();
        dialect.spellings(loose, key -> key.in(AggregateInput.ALIAS)).forEach(this::trackSpelling);
        servesAsCounter.getOrDefault(false, List.of()).forEach(this::add);
    }

    /** The values that others are computed from. */
    List<Value> totals() {
        return totals;
    }

    /** The values that the query shows, unless they are among the totals. */
    List<Value> outputs() {
        return outputs;
    }

    List<Value> all() {
        return Plans.concat(outputs, totals);
    }

    Value rowCount() {
        return rowCount;
    }

    AggregateInput input() {
        return input;
    }

    /** The aggregates that sum up a group's change. */
    List<String> deltas() {
        return deltas.entrySet().stream()
                .map(delta -> Select.named(delta.getKey(), delta.getValue()))
                .toList();
    }

    /** Conditions under which a group's merged values cannot be trusted, minimums and maximums apart. */
    List<String> doubts() {
        return List.copyOf(doubts);
    }

    /** By their columns. */
    Map<Column, Extreme> extremes() {
        return extremes;
    }

    /** A total's new value, for anything but another total to read. */
    String after(Value total) {
        return dialect.separatesTotals() ? total.column().in(TOTALS) : total.merged();
    }

    private void add(AggregateCall call) {
        if (call.kind() == Kind.SUM && !dialect.separatesTotals()) {
            new CallTotals(call).exactSum(input.argument(call), call.output().type(), call.output());
        } else {
            String merged = merged(call);
            Value output = new Value(call.output(), dialect.call(call, input::sql, input.filter(call)), merged);
            (dialect.separatesTotals() ? outputs : totals).add(output);
        }
    }

    private String merged(AggregateCall call) {
        CallTotals running = new CallTotals(call);
        return switch (call.kind()) {
            case MIN, MAX -> extreme(call);
            case COUNT -> running.values();
            case BOOL_AND -> whenAny(running.values(), running.truths() + " = " + running.values());
            case BOOL_OR -> whenAny(running.values(), running.truths() + " > 0");
            case SUM -> running.exactSum(input.argument(call), dialect.sumType(call));
            case AVG, VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
                dialect.statistic(call, input.argument(call), running.values(), running);
            case OTHER -> {
                doubts.add("true");
                yield stored.apply(call.output());
            }
        };
    }

    private String extreme(AggregateCall call) {
        String left = delta(dialect.call(call, input::sql, filteredBy(call, List.of(LOST))));
        String came = delta(dialect.call(call, input::sql, filteredBy(call, List.of(GAINED))));
        String before = stored.apply(call.output());
        String beyond = call.kind() == Kind.MIN ? " <" : " >";
        String replaced = came + beyond + (call.argumentType().exact() ? "= " : " ") + left;
        extremes.put(
                call.output(),
                new Extreme(call, "(" + left + beyond + "= " + before + " AND (" + replaced + ") IS NOT TRUE)"));
        return dialect.extreme(call.kind() == Kind.MIN, before, came);
    }

    /** The totals of one call, which count only the rows that its FILTER lets through. */
    private final class CallTotals implements AggregateDialect.Totals {
        private final AggregateCall call;

        CallTotals(AggregateCall call) {
            this.call = call;
        }

        /** How many of the argument's values are not NULL. */
        String values() {
            return after(valueCounter(call, null));
        }

        String truths() {
            return call.argument().equals(Conditions.TRUE) ? values() : count(input.argument(call));
        }

        @Override
        public String count(String condition) {
            List<String> conditions = filteredBy(call, List.of(condition));
            return after(counter("*", conditions, conditions, null));
        }

        @Override
        public String exactSum(String value, ColumnType type) {
            return exactSum(value, type, null);
        }

        String exactSum(String value, ColumnType type, @Nullable Column column) {
            String sum = sum(value, type, column);
            switch (call.argumentType().family()) {
                case FLOAT, INTERVAL -> doubts.add("(" + lostValue() + ")");
                default ->
                    dialect.keepsTrace(call, input.argument(call), sum, change(value), this)
                            .ifPresent(trace -> doubts.add("(" + trace + ")"));
            }
            return sum;
        }

        @Override
        public String sum(String value, ColumnType type) {
            return sum(value, type, null);
        }

        private String sum(String value, ColumnType type, @Nullable Column column) {
            // Totals cannot read one another's new value, so the count's is spelled out.
            String count = valueCounter(call, null).merged();
            String change = change(value);
            return after(keep(
                    dialect.aggregate("sum", value, input.filter(call)),
                    column,
                    hidden("sum", type),
                    before -> whenAny(count, dialect.addSums(call, before, change))));
        }

        private String change(String value) {
            return delta(dialect.aggregate("sum", dialect.weighted(call, value, WEIGHT), input.filter(call)));
        }

        @Override
        public String lostValue() {
            String removed = delta(dialect.aggregate(dialect.anyTrue(), LOST, filteredBy(call, hasValue(call))));
            return removed + " AND " + values() + " > 0";
        }
    }

    private Value valueCounter(AggregateCall call, @Nullable Column column) {
        String counted = hasValue(call).isEmpty() ? "*" : input.argument(call);
        return counter(counted, input.filter(call), filteredBy(call, hasValue(call)), column);
    }

    /** Keeps {@code count(counted)} under a filter, which counts the rows that meet {@code conditions}. */
    private Value counter(String counted, List<String> filter, List<String> conditions, @Nullable Column column) {
        String change = delta(dialect.aggregate("sum", WEIGHT, conditions));
        return keep(
                dialect.aggregate("count", counted, filter),
                column,
                hidden("count", ColumnType.BIGINT),
                before -> "(coalesce(" + before + ", 0) + coalesce(" + change + ", 0))");
    }

    /** Keys such as 1.0 and 1.00 share a group, which must show a spelling that one of its rows still has. */
    private void trackSpelling(String spelling) {
        String first = bound(true, spelling);
        String last = bound(false, spelling);
        String removed = delta(dialect.aggregate(dialect.anyTrue(), LOST, List.of()));
        doubts.add("(" + removed + " AND " + first + " <> " + last + ")");
    }

    private String bound(boolean least, String spelling) {
        String full = dialect.aggregate(least ? "min" : "max", spelling, List.of());
        String change = delta(full);
        Column column = hidden("spelling", dialect.spellingType());
        return after(keep(full, null, column, before -> dialect.extreme(least, before, change)));
    }

    /** Keeps a total in the column {@code own}. With none, it shares an equal total, or else takes {@code spare}. */
    private Value keep(String full, @Nullable Column own, Column spare, UnaryOperator<String> merge) {
        Value total = own == null ? byAggregate.get(full) : null;
        if (total == null) {
            Column column = Objects.requireNonNullElse(own, spare);
            total = new Value(column, full, merge.apply(stored.apply(column)));
            totals.add(total);
            byAggregate.putIfAbsent(full, total);
        }
        return total;
    }

    private Column hidden(String what, ColumnType type) {
        return new Column(what + "_" + totals.size() + "$", type);
    }

    private String delta(String aggregate) {
        Column column = new Column("delta_" + (deltas.size() + 1) + "$", ColumnType.BIGINT);
        return deltas.computeIfAbsent(aggregate, unused -> column).in(DELTA);
    }

    private List<String> hasValue(AggregateCall call) {
        return call.argument().equals(Conditions.TRUE) ? List.of() : List.of(dialect.isNotNull(input.argument(call)));
    }

    /** The call's own FILTER comes first, since it may be what keeps the further conditions from failing. */
    private List<String> filteredBy(AggregateCall call, List<String> further) {
        return Plans.concat(input.filter(call), further);
    }

    private static String whenAny(String count, String value) {
        return "CASE WHEN " + count + " > 0 THEN " + value + " END";
    }
}
