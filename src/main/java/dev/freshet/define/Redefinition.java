package dev.freshet.define;

import dev.freshet.engine.RefreshMethod;
import dev.freshet.view.Definition;
import dev.freshet.view.Maintenance;

/** What it takes to make an existing view into the one that a PUT asks for. */
sealed interface Redefinition {
    /** The definition stands. Only its schedule, or what sets off a refresh, may differ. */
    record Keep() implements Redefinition {}

    /** The rows and the program stay, and the options, indexes and checks change. */
    record ChangeOptions() implements Redefinition {}

    /** The view is installed and filled again. */
    record Rebuild() implements Redefinition {}

    /**
     * A view that is not maintained from logs is rebuilt by a request that could make it so.
     *
     * @param needsLogs whether it is to be refreshed on commit, or read in real time
     * @param sameQuery whether both queries give the same rows
     */
    static Redefinition plan(
            Definition old, Maintenance maintenance, Definition wanted, boolean needsLogs, boolean sameQuery) {
        boolean unchanged = wanted.withQuery(old.query()).equals(old);
        boolean fast = wanted.refreshMethod() == RefreshMethod.FAST;
        boolean addsLogs = wanted.createLogs() && maintenance == Maintenance.AWAITING_LOGS;
        boolean asksForFast = needsLogs || (unchanged ? fast && addsLogs : fast || addsLogs);
        if (!sameQuery || (asksForFast && maintenance != Maintenance.FAST)) {
            return new Rebuild();
        }
        return unchanged ? new Keep() : new ChangeOptions();
    }
}
