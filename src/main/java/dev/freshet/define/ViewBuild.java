package dev.freshet.define;

import static java.util.Objects.requireNonNull;

import dev.freshet.database.ManagedDatabase;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Outcome;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.job.Job;
import dev.freshet.run.ActiveRun;
import dev.freshet.run.StoredProgram;
import dev.freshet.view.Catalog;
import dev.freshet.view.Maintenance;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.StoredView;
import dev.freshet.view.Takeover;
import dev.freshet.view.ViewInstaller;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Installs and fills a view that is being created, adopted or redefined. Its phases are in the order that they run. */
final class ViewBuild {
    /** Readers may wait this long for a rebuild in place, where that spares older snapshots and the views above. */
    private static final Duration BRIEF = Duration.ofSeconds(1);

    private final Catalog catalog;
    private final long id;
    private final @Nullable StoredView old;
    private final Wanted wanted;
    private final Inspections.Findings findings;
    private final Runnable announcement;
    private @Nullable Filling filling;

    private record Filling(Outcome outcome, StoredProgram program) {
        Duration duration() {
            return Duration.ofMillis((long) outcome.steps().stream()
                    .mapToDouble(Outcome.StepResult::millis)
                    .sum());
        }
    }

    /** The announcement is made inside the transaction that gives the definition effect. */
    ViewBuild(
            Catalog catalog,
            long id,
            @Nullable StoredView old,
            Wanted wanted,
            Inspections.Findings findings,
            Runnable announcement) {
        this.catalog = catalog;
        this.id = id;
        this.old = old;
        this.wanted = wanted;
        this.findings = findings;
        this.announcement = announcement;
    }

    /** A deferred build has no job. */
    void carryOut(@Nullable Job job) {
        try {
            List<Long> formerLogs = catalog.logs().readBy(id);
            try {
                build(job);
            } catch (FreshetException refusal) {
                // A log goes with its last reader, which may have been dropped after the log was provided.
                if (refusal.code() != ErrorCode.LOG_MISSING
                        || findings.providable().isEmpty()) {
                    throw refusal;
                }
                build(job);
            }
            putIntoService(formerLogs);
        } catch (RuntimeException failure) {
            if (job != null) {
                recordFailure(job.parts().get(0), job.explain(failure));
            }
            throw failure;
        }
    }

    private void build(@Nullable Job job) {
        Runnable undoLogs = provideLogs(job);
        try {
            if (job == null || !suitsDraft() || !buildBeside(job)) {
                buildInPlace(job);
            }
        } catch (RuntimeException failure) {
            undoLogs.run();
            catalog.commits().armAndCatchUp(id);
            throw failure;
        }
    }

    /** Capture is committed before the view's snapshot is taken, so no change falls between the two. */
    private Runnable provideLogs(@Nullable Job job) {
        if (job != null) {
            job.parts().get(0).doing("Set up the logs and install the view");
        }
        catalog.logs().repair(findings.loggedTableIds());
        return catalog.logs().provide(findings.providable(), findings.keyedTableIds());
    }

    private boolean mayBuildInPlace() {
        return !(wanted.origin() instanceof Wanted.Adoption) && (old == null || !old.isPlain());
    }

    /** Whether the relation has readers to spare, and nothing that only the same storage table would keep. */
    private boolean suitsDraft() {
        return !mayBuildInPlace()
                || (old != null
                        && catalog.engine()
                                .drafts()
                                .filter(drafts -> !drafts.hasAttachments(id))
                                .isPresent()
                        && catalog.stateOf(id).published()
                        && !catalog.commits().feedsConstraints(id));
    }

    /** False if the build is better done again in place. */
    private boolean buildBeside(Job job) {
        ActiveRun run = job.parts().get(0);
        Draft draft = new Draft(
                catalog, job, old == null ? id : catalog.engine().states().nextId());
        catalog.database().runDdlInSnapshot(job.stoppable(() -> installDraft(draft, run)));
        Filling filled = requireNonNull(filling);
        try {
            boolean brief = mayBuildInPlace() && filled.duration().compareTo(BRIEF) < 0;
            if (brief
                    && (catalog.graph().isRead(id)
                            || !draft.olderSnapshotsAfter(BRIEF.dividedBy(4)).isEmpty())) {
                draft.discard();
                return false;
            }
            draft.outwaitOlderSnapshots(filled.duration());
            run.doing("Put the new rows in the place of the old");
            if (wanted.refreshOn() == RefreshOn.COMMIT) {
                catalog.commits().catchUp(draft.id());
            }
            catalog.database().runDdl(job.stoppable(() -> swap(draft, filled, run)));
            return true;
        } catch (RuntimeException failure) {
            draft.discardAfter(failure);
            throw failure;
        }
    }

    private void installDraft(Draft draft, ActiveRun run) {
        catalog.engine().runner().lockRelations(findings.relations());
        // An adopted draft becomes the view as it is. Any other is compiled again as the view takes it over.
        catalog.realTime().record(draft.id(), old == null && wanted.realTime());
        ViewInstaller.Installed installed = draft.install(wanted.definition(), old == null ? null : id);
        fill(installed, run);
        constrain(installed, run);
        if (old != null) {
            draft.drafts().copyOwnIndexes(id, draft.id());
        }
    }

    private void swap(Draft draft, Filling filled, ActiveRun run) {
        StoredProgram program = filled.program();
        if (wanted.origin() instanceof Wanted.Adoption adoption) {
            Adoptions.replace(catalog, adoption.replaced(), id, wanted.definition());
        } else {
            catalog.realTime().record(id, wanted.realTime());
            program = new Takeover(catalog, draft.drafts(), id, draft.id())
                    .carryOut(wanted.origin() instanceof Wanted.Migration);
        }
        catalog.commits().record(id, wanted.refreshOn());
        announcement.run();
        catalog.commits().armAndCatchUp(id);
        run.succeed(filled.outcome(), program.savedId());
    }

    /** One transaction, which starts again after a lock timeout or a conflict. */
    private void buildInPlace(@Nullable Job job) {
        ManagedDatabase database = catalog.database();
        // Writers go on while a view is rebuilt, and it catches up with them when it is armed again.
        database.runDdl(() -> catalog.commits().disarm(id));
        if (job == null) {
            database.runDdlInSnapshot(this::installEmpty);
        } else {
            database.runDdlInSnapshot(
                    job.stoppable(() -> installFilled(job.parts().get(0))));
        }
    }

    private void installEmpty() {
        ViewInstaller.Installed installed = install();
        catalog.engine().storage().deleteRows(id);
        constrain(installed, null);
    }

    private void installFilled(ActiveRun run) {
        ViewInstaller.Installed installed = install();
        Outcome outcome = fill(installed, run);
        constrain(installed, run);
        run.succeed(outcome, installed.program().savedId());
    }

    /** The locks come first, since the first query takes the snapshot. */
    private ViewInstaller.Installed install() {
        if (old != null) {
            catalog.engine().runner().awaitTurn(id);
        }
        catalog.engine().runner().lockRelations(findings.relations());
        catalog.realTime().record(id, wanted.realTime());
        ViewInstaller.Installed installed = old != null
                ? catalog.installer().redefine(id, wanted.definition())
                : catalog.installer().create(id, wanted.name(), wanted.definition());
        catalog.commits().record(id, wanted.refreshOn());
        announcement.run();
        return installed;
    }

    private Outcome fill(ViewInstaller.Installed installed, ActiveRun run) {
        if (installed.view().maintenance() == Maintenance.AWAITING_LOGS
                && !findings.providable().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.LOG_MISSING, "A log was dropped while the view was being built.", "Try again.");
        }
        run.running(installed.view().id(), installed.program());
        Outcome outcome = catalog.engine()
                .runner()
                .run(installed.view().routine(), RefreshMethod.COMPLETE, false)
                .because("The view was given its definition.");
        filling = new Filling(outcome, installed.program());
        if (outcome.failure() != null) {
            throw new FreshetException(outcome.failure());
        }
        return outcome;
    }

    private void constrain(ViewInstaller.Installed installed, @Nullable ActiveRun run) {
        if (run != null) {
            run.doing("Create the indexes and checks");
        }
        catalog.engine().runner().checkUniqueness().ifPresent(violation -> {
            throw new FreshetException(violation);
        });
        catalog.installer().addIndexesAndChecks(installed, wanted.definition());
    }

    private void putIntoService(List<Long> formerLogs) {
        catalog.commits().armAndCatchUp(id);
        catalog.logs().dropUnread(formerLogs);
        catalog.logs().purgeNow(id);
        catalog.database().noteRoutineInstalled();
    }

    /** The program was rolled back with the view, so it is saved again for the run's trace. */
    private void recordFailure(ActiveRun run, Problem problem) {
        Filling last = filling;
        run.fail(
                last == null ? Outcome.failed(problem) : last.outcome().failing(problem),
                () -> catalog.programs()
                        .save(requireNonNull(last).program().unsaved())
                        .savedId());
    }
}
