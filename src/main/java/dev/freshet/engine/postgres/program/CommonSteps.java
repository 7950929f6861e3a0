package dev.freshet.engine.postgres.program;

import static java.util.stream.Collectors.joining;

import dev.freshet.engine.postgres.program.PostgresObjects.Log;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.engine.postgres.program.RoutineSteps.Stage;
import dev.freshet.engine.postgres.program.RoutineSteps.Variable;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps around any refresh: taking turns, checking that the logs can be trusted, and choosing the method. */
record CommonSteps(long viewId, RoutineSteps steps) {
    /** Holds once the layers have failed on a row. */
    static final String UNFILLED = "unfilled$ IS NOT NULL";

    private static final List<String> OPERATIONS = List.of("inserts", "updates", "deletes");

    void begin() {
        call("Wait for any other refresh of this view", "claim_view(" + viewId + ")");
        steps.assign(
                "Look for anything that rules out a fast refresh",
                null,
                "SELECT code, detail FROM freshet_internal.fast_obstacles(" + viewId + ") LIMIT 1",
                List.of(new Variable("obstacle$", "text"), new Variable("obstacle_detail$", "text")));
        steps.add(
                "Refuse a fast refresh that could be wrong",
                "requested$ IN ('FAST', '" + PostgresProgram.FORCE_OR_REFUSE + "') AND obstacle$ IS NOT NULL",
                "SELECT obstacle$, obstacle_detail$",
                Effect.REFUSES);
    }

    void chooseComplete() {
        steps.add(
                "Refuse a fast refresh of a view that has none",
                "requested$ = 'FAST'",
                "SELECT 'NOT_FAST_REFRESHABLE', 'This view can only be refreshed completely.'",
                Effect.REFUSES);
        choose("coalesce(obstacle_detail$, 'the view has no fast refresh')");
    }

    void readPositions(List<Log> logs, @Nullable String guard, Consumer<PartitionSteps> findMembers) {
        for (Log log : logs) {
            steps.declare(List.of(new Variable(log.variable("position"), "freshet_internal.log_position")));
            steps.add(
                    "Read the view's position in the log of " + log.table().name(),
                    guard,
                    "SELECT freshet_internal.position_of(%d, %d)"
                            .formatted(viewId, log.stored().id()),
                    Effect.CALLS,
                    log.variable("position"),
                    null);
        }
        partitioned(logs).forEach(findMembers);
    }

    void useCachedPlans() {
        call("Use cached plans", "plan_steps(true)");
    }

    /** Gives the stage that counts pending entries, which a refresh in stages repeats under its own snapshot. */
    Stage countPending(List<Log> logs, @Nullable String guard) {
        int first = steps.last() + 1;
        for (Log log : logs) {
            steps.assign(
                    "Count the pending inserts, updates and deletes of "
                            + log.table().name(),
                    guard,
                    log.pendingEntries().sqlOf(counts(log)),
                    OPERATIONS.stream()
                            .map(operation -> new Variable(log.variable(operation), "bigint", "0"))
                            .toList());
        }
        List<String> counted = logs.stream()
                .flatMap(log -> OPERATIONS.stream().map(log::variable))
                .toList();
        return new Stage(false, first, steps.last(), List.of(), counted);
    }

    /** A cached plan would not know which partitions a lost range leaves out, so a loss calls for this too. */
    void planForSize(List<Log> logs, String isLarge) {
        String lost = logs.stream()
                .filter(log -> log.trace().isPresent())
                .map(log -> " OR " + log.variable("lost") + " IS DISTINCT FROM '{}'")
                .collect(joining());
        steps.add(
                "Plan each step for the real size of its change",
                isLarge + lost,
                "SELECT freshet_internal.plan_steps(false)",
                Effect.CALLS);
    }

    private static List<String> counts(Log log) {
        String gained = log.isPartitioned() ? " + freshet_internal.count_rows(" + log.variable("gained") + ")" : "";
        return List.of(count("I") + gained, count("U"), count("D"));
    }

    private static String count(String operation) {
        return "coalesce(sum(coalesce(entry$.batch_size, 1)) FILTER (WHERE entry$.op = '" + operation + "'), 0)";
    }

    private Stream<PartitionSteps> partitioned(List<Log> logs) {
        return logs.stream().filter(Log::isPartitioned).map(log -> new PartitionSteps(viewId, log, steps));
    }

    /** Takes the share of the rows that must change for a complete refresh to be the cheaper. */
    void choose(List<Log> logs, double breakEven) {
        choose("obstacle_detail$, " + breakEven + ",\n  " + sizes(logs));
        steps.add(
                "Choose again by what the view's earlier runs took",
                "requested$ NOT IN ('FAST', 'COMPLETE') AND obstacle$ IS NULL AND " + anyPending(logs),
                "SELECT method, reason FROM freshet_internal.learned_method(%d,\n  %s, method$, reason$)"
                        .formatted(viewId, sizes(logs)),
                Effect.ASSIGNS,
                "method$, reason$",
                null);
        partitioned(logs).forEach(PartitionSteps::recordForComplete);
    }

    /** The same with no obstacle, and no past runs to go by. A few changes are applied without sizing the tables. */
    void chooseByShare(List<Log> logs, double breakEven, int fewChanges) {
        steps.assign(
                "Choose the method",
                pending(logs) + " > " + fewChanges,
                "SELECT method, reason FROM freshet_internal.choose_method(requested$, NULL, %s,\n  %s)"
                        .formatted(breakEven, sizes(logs)),
                List.of(new Variable("method$", "text", "text $$FAST$$"), new Variable("reason$", "text")));
    }

    /** A commit is not timed. Nor is a refresh of partitions or by the clock alone, which no count of entries measures. */
    void recordCost(List<Log> logs) {
        steps.add(
                "Note how long the refresh took",
                "NOT at_commit$ AND (method$ = 'COMPLETE' OR " + anyPending(logs) + ")",
                "CALL freshet_internal.record_cost(%d, method$, began$,\n  %s)".formatted(viewId, sizes(logs)),
                Effect.RUNS);
    }

    private static String anyPending(List<Log> logs) {
        return logs.isEmpty() ? "false" : pending(logs) + " > 0";
    }

    private static String pending(List<Log> logs) {
        return logs.isEmpty() ? "0" : logs.stream().map(Log::pendingCount).collect(joining(" + "));
    }

    /** The arguments that give the view's tables, and how many changes each has pending. */
    private static String sizes(List<Log> logs) {
        return Template.of("ARRAY[${tables}]::oid[], ARRAY[${pending}]::bigint[]")
                .with(
                        "tables",
                        logs.stream()
                                .map(log -> Long.toString(log.table().id()))
                                .toList())
                .with(
                        "pending",
                        logs.stream()
                                .map(log ->
                                        log.pendingCount() + (log.trace().isPresent() ? " + " + log.lostCount() : ""))
                                .toList())
                .render();
    }

    private void choose(String arguments) {
        steps.assign(
                "Choose the method",
                null,
                "SELECT method, reason, clock_timestamp() FROM freshet_internal.choose_method(requested$, " + arguments
                        + ")",
                List.of(
                        new Variable("method$", "text"),
                        new Variable("reason$", "text"),
                        new Variable("began$", "timestamptz")));
    }

    /** A held change has no statistics, so the planner overrates hashing it, and would sort it or read a whole index. */
    Stage avoidMergeJoins() {
        steps.add(
                "Join changes by hash or by index, and not by merging",
                null,
                "SELECT set_config('enable_mergejoin', 'off', true)",
                Effect.CALLS);
        return new Stage(false, steps.last(), steps.last(), List.of(), List.of());
    }

    void finish() {
        steps.add("Go back to cached plans", null, "SET LOCAL plan_cache_mode = auto", Effect.RUNS);
        call("Move the view's position in each log", "finish_refresh(" + viewId + ", method$ = 'COMPLETE')");
    }

    /** Comes after the refresh is recorded, which clears every obstacle. */
    void noteUnfilledLayers() {
        steps.add(
                "Note that the next refresh has to be complete too",
                UNFILLED,
                "SELECT freshet_internal.note_unfilled_layers(" + viewId + ", unfilled$)",
                Effect.CALLS);
    }

    /** For each of inserts, updates and deletes, the SQL for how many were consumed. */
    static List<String> consumed(List<Log> logs) {
        return OPERATIONS.stream()
                .map(operation -> logs.isEmpty()
                        ? "0"
                        : logs.stream().map(log -> log.variable(operation)).collect(joining(" + ")))
                .toList();
    }

    private void call(String purpose, String function) {
        steps.add(purpose, null, "SELECT freshet_internal." + function, Effect.CALLS);
    }
}
