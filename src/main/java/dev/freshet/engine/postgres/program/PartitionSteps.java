package dev.freshet.engine.postgres.program;

import dev.freshet.engine.postgres.program.PostgresObjects.Log;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.engine.postgres.program.RoutineSteps.Variable;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Template;
import java.util.List;

/** The steps by which a refresh follows one table's partitions. {@code R__24_members.sql} explains the terms. */
record PartitionSteps(long viewId, Log log, RoutineSteps steps) {
    /** For a refresh, which also records the members. */
    void advance() {
        compare("advance_members");
    }

    /** For a real-time read. */
    void peek() {
        compare("changed_members");
    }

    private void compare(String function) {
        steps.assign(
                "Find the partitions that " + log.table().name() + " has kept, gained and lost",
                "obstacle$ IS NULL",
                "SELECT kept, gained, lost FROM freshet_internal.%s(%d, %d)"
                        .formatted(function, viewId, log.stored().id()),
                List.of(
                        new Variable(log.variable("kept"), "oid[]"),
                        new Variable(log.variable("gained"), "oid[]"),
                        new Variable(log.variable("lost"), "text[]")));
        log.trace().ifPresent(trace -> findLostRange(trace.key().type()));
    }

    /** The range is one that takes in every lost partition. A null end is unbounded, and so sorts outermost. */
    private void findLostRange(ColumnType key) {
        String sql = Template.of("""
                SELECT (SELECT low::${type} FROM freshet_internal.ranges_in(${lost}) ORDER BY 1 NULLS FIRST LIMIT 1),
                  (SELECT high::${type}${inclusive} FROM freshet_internal.ranges_in(${lost}) ORDER BY 1 DESC NULLS FIRST LIMIT 1)""")
                .with("type", key.base() + key.collateClause())
                .with("inclusive", inclusive(key))
                .with("lost", log.variable("lost"))
                .render();
        steps.assign(
                "Find the keys that the lost partitions of " + log.table().name() + " could hold",
                log.lostCount() + " > 0",
                sql,
                List.of(new Variable(log.variable("low"), key.base()), new Variable(log.variable("high"), key.base())));
    }

    /** Steps back from an upper bound that the next partition begins with, so as to spare that partition's first bucket. */
    private static String inclusive(ColumnType key) {
        if (key.isWholeNumber() || key.base().equals("date")) {
            return " - excludes_high::integer";
        }
        return key.base().startsWith("timestamp") ? " - excludes_high::integer * interval '1 microsecond'" : "";
    }

    /** Comes before any row is read, so that the record is no newer than the rows. */
    void recordForComplete() {
        steps.add(
                "Note the partitions of " + log.table().name() + " that a complete refresh reads",
                "method$ = 'COMPLETE'",
                "SELECT freshet_internal.record_members(%1$d, %2$d, freshet_internal.members_of(%2$d))"
                        .formatted(viewId, log.stored().id()),
                Effect.CALLS);
    }
}
