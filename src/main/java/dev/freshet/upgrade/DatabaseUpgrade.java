package dev.freshet.upgrade;

import dev.freshet.database.ManagedDatabase;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.log.Logs;
import dev.freshet.refresh.Refreshes;
import dev.freshet.view.Catalog;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.ViewUpgrades;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One database's upgrade, and what a migration leaves to mend in the same way. The catalog says what is left, so any instance can carry on where another stopped. */
final class DatabaseUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseUpgrade.class);

    /** Each wait for a lock holds up writers for a moment, so a step that keeps failing is tried less and less often. */
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(4);

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    private record Pause(Instant since, Duration length) {}

    private final ManagedDatabase database;
    private final Catalog catalog;
    private final Refreshes refreshes;
    private final Map<String, Pause> pauses = new HashMap<>();
    private final Map<Long, Integer> failedVersions = new HashMap<>();
    private boolean refused;

    DatabaseUpgrade(Catalog catalog, Refreshes refreshes) {
        this.catalog = catalog;
        this.refreshes = refreshes;
        database = catalog.database();
    }

    /** Capture comes first, since writers run it. Rebuilds come last, since they can take long. */
    void advance() {
        try {
            database.checkCatalog();
            refused = false;
            Logs logs = catalog.logs();
            ViewUpgrades views = catalog.upgrades();
            attempt(
                    "the check of the server",
                    () -> database.runDdl(catalog.engine().states()::checkEnvironment));
            catalog.engine().sqlDefinitions().ifPresent(sql -> {
                attempt("the recovery of definitions", () -> database.runDdl(sql::recover));
                sql.logsToResume()
                        .forEach(id -> attempt(
                                "the resumption of log " + id,
                                () -> logs.definitions().resumeUnbound(id, sql)));
            });
            List<Long> begun = logs.outdated().stream()
                    .filter(id -> attempt("the new capture of log " + id, () -> logs.beginUpgrade(id)))
                    .toList();
            begun.forEach(id -> attempt("the upgrade of log " + id, () -> logs.finishUpgrade(id)));
            views.outdated().forEach(id -> attempt("the upgrade of view " + id, () -> compile(views, id)));
            views.awaitingRebuild().forEach(id -> attemptRebuild(views, id));
            views.outgrown()
                    .forEach(id -> attempt(
                            "the new join order of view " + id,
                            () -> catalog.reconciler().reconcile(id)));
        } catch (FreshetException refusal) {
            if (!refused) {
                LOG.error("The database {} is not managed: {}", database, refusal.getMessage());
            }
            refused = true;
        }
    }

    /** Commits should keep an ON COMMIT view fresh, so its rebuild does not wait for the others. */
    private void compile(ViewUpgrades views, long id) {
        catalog.reconciler().upgrade(catalog.view(id));
        LOG.info("In {}, {} has this release's program.", database, catalog.nameOf(id));
        if (catalog.commits().of(id) == RefreshOn.COMMIT
                && views.awaitingRebuild().contains(id)) {
            attemptRebuild(views, id);
        }
    }

    /** A view that has changed since its last failure, as a migration changes it, need not sit out the pause. */
    private void attemptRebuild(ViewUpgrades views, long id) {
        String step = "the rebuild of view " + id;
        if (!views.versionOf(id).equals(failedVersions.remove(id))) {
            pauses.remove(step);
        }
        if (!attempt(step, () -> rebuild(views, id))) {
            failedVersions.put(id, views.versionOf(id));
        }
    }

    /** A view that is refreshed on commit is armed again even if this fails. */
    private void rebuild(ViewUpgrades views, long id) {
        try {
            if (views.needsRebuild(id)) {
                LOG.info("In {}, {} is being rebuilt.", database, catalog.nameOf(id));
                refreshes.refreshNow(catalog, id, RefreshMethod.COMPLETE);
            }
        } finally {
            catalog.commits().armAndCatchUp(id);
        }
        views.noteRebuilt(id);
    }

    /** Says whether the step was done. */
    private boolean attempt(String step, Runnable work) {
        Pause last = pauses.get(step);
        if ((last != null
                        && last.since()
                                .plus(last.length())
                                .isAfter(catalog.clock().instant()))
                || Thread.currentThread().isInterrupted()) {
            return false;
        }
        try {
            work.run();
            pauses.remove(step);
            return true;
        } catch (RuntimeException failure) {
            Duration length = last == null
                    ? FIRST_PAUSE
                    : Collections.min(List.of(last.length().multipliedBy(2), LONGEST_PAUSE));
            pauses.put(step, new Pause(catalog.clock().instant(), length));
            LOG.warn("In {}, {} failed, and will be tried again: {}", database, step, failure.getMessage());
            return false;
        }
    }
}
