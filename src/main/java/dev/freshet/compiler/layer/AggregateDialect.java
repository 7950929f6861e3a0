package dev.freshet.compiler.layer;

import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.sql.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * An engine's aggregates and arithmetic. Where a method takes conditions, only the rows that meet them all count, and
 * each is tested only on the rows that pass those before it.
 */
public interface AggregateDialect {
    /** The running totals of one call. Each method has a total kept, and gives the SQL for its new value. */
    interface Totals {
        /** Of the rows that meet a condition. */
        String count(String condition);

        /** A sum that is recomputed whenever taking a value out of it would not be exact. */
        String exactSum(String value, ColumnType type);

        String sum(String value, ColumnType type);

        /** The condition that the group has lost one of the call's values, and still has another. */
        String lostValue();
    }

    /**
     * Whether a group's running totals are columns of their own, computed in a lateral row from arguments that are
     * computed once. Otherwise a COUNT or SUM that the query shows is its own running total.
     */
    boolean separatesTotals();

    /** Whether a subquery in a branch of CASE costs nothing unless that branch is taken. */
    boolean runsSubqueriesLazily();

    /** Ends the query that sums a change by group, so that each group is looked up where there are few. */
    String endOfSums();

    String aggregate(String function, String argument, List<String> conditions);

    /** The query's own call, given the SQL of its expressions. */
    String call(AggregateCall call, Function<Expr, String> sql, List<String> conditions);

    /** The name of the aggregate that says whether a test holds for any row. */
    String anyTrue();

    String isNotNull(String value);

    /** The lesser or the greater of two values, of which either may be NULL. */
    String extreme(boolean least, String stored, String gained);

    /** The type in which the sum behind a SUM is kept. */
    ColumnType sumType(AggregateCall call);

    /** A value of the call's argument type times a weight, in a type wide enough for the product. */
    String weighted(AggregateCall call, String value, String weight);

    /** A stored sum and its change, of which either may be NULL. */
    String addSums(AggregateCall call, String stored, String change);

    /** For a sum of decimals, with its change added, the condition that it may keep a trace of a value that has left. */
    Optional<String> keepsTrace(AggregateCall call, String argument, String sum, String change, Totals totals);

    /** AVG, a variance or a standard deviation from running totals, to the same digits as the engine's own. */
    String statistic(AggregateCall call, String argument, String count, Totals totals);

    /** Values that differ between rows whose keys are equal but not identical, with the type that holds them. */
    List<String> spellings(List<Column> keys, Function<Column, String> row);

    ColumnType spellingType();
}
