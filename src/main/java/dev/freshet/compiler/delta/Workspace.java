package dev.freshet.compiler.delta;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import java.util.List;

/** What the rules of change read from, and where they leave their results. */
public interface Workspace {
    ChangeSource source(Plan.Scan scan);

    LayerTable table(Plan layer);

    /** Notes a way in which the view goes stale with no write. */
    void watch(Crossing crossing);

    /**
     * Adds a step that computes a query's rows once.
     *
     * @param searchedBy the columns by which later steps look those rows up
     */
    Held hold(String purpose, String guard, String query, List<Column> columns, List<Column> searchedBy);

    /** The same for a change, which it returns as later steps read it. */
    default Change hold(String purpose, Change change, List<Column> searchedBy) {
        return Change.of(hold(purpose, change.guard(), change.sql(), change.columns(), searchedBy), change.columns());
    }

    /** Adds a step that computes held rows in another way, under a guard that excludes that of their first step. */
    void holdInstead(String purpose, String guard, String query, Held into);
}
