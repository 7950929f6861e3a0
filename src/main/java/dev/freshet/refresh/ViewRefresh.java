package dev.freshet.refresh;

import static java.util.Objects.requireNonNull;

import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Outcome;
import dev.freshet.engine.ProgramRunner;
import dev.freshet.engine.ViewEngine;
import dev.freshet.run.ActiveRun;
import dev.freshet.view.Catalog;
import dev.freshet.view.Obstacles;
import dev.freshet.view.StoredView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One view's part in a refresh, through however many attempts that takes. */
final class ViewRefresh {

    private final Catalog catalog;
    private final MethodPolicy policy;
    private final boolean withPlans;
    private final ActiveRun run;

    private StoredView view;
    /** What the routine last reported, and the program that it then had. */
    private @Nullable Outcome outcome;

    private long programRun;

    ViewRefresh(Catalog catalog, StoredView view, ActiveRun run) {
        this.catalog = catalog;
        this.view = view;
        policy = new MethodPolicy(run.run().requestedMethod());
        withPlans = run.run().submission().withPlans();
        this.run = run;
    }

    long viewId() {
        return view.id();
    }

    ActiveRun run() {
        return run;
    }

    /** Before the transaction. */
    void prepare(boolean alone) {
        view = catalog.reconciler().upgrade(view);
        if (policy.examinesFirst(view.maintenance(), alone)) {
            examine();
        }
    }

    /** In the transaction, once it is the view's turn. */
    void apply() {
        reload();
        ProgramRunner runner = catalog.engine().runner();
        outcome = null;
        run.running(view.programId());
        Outcome result = policy.stopsAtObstacle()
                ? runner.forceOrRefuse(view.routine(), withPlans)
                : runner.run(view.routine(), policy.method(), withPlans);
        result = policy.reason().map(result::because).orElse(result);
        if (result.failure() == null && view.hasUniqueIndex()) {
            result = runner.checkUniqueness().map(result::failing).orElse(result);
        }
        outcome = result;
        programRun = view.programId();
        if (result.failure() != null) {
            throw new FreshetException(withFix(result.failure()));
        }
        run.doing("Wait for the transaction to commit");
    }

    void succeed() {
        run.succeed(requireNonNull(outcome), programRun);
    }

    boolean hasFailed() {
        return outcome != null && outcome.failure() != null;
    }

    /** After the transaction was rolled back: mends what it can, and says whether another attempt may do better. */
    boolean recoverFrom(RuntimeException failure) {
        ViewEngine engine = catalog.engine();
        Problem problem = engine.runner().describe(failure);
        return switch (policy.remedyFor(problem.code(), outcome)) {
            case GIVE_UP -> false;
            case EXAMINE -> {
                outcome = null;
                examine();
                yield true;
            }
            case DISTRUST_STORAGE -> {
                catalog.demandComplete(view.id(), problem.code(), problem.detail());
                yield policy.fallBack(problem, outcome);
            }
            case REPAIR ->
                examine()
                        || catalog.database().ddl(() -> engine.storage().allowReplication(view.id()))
                        || policy.fallBack(problem, outcome);
            case FALL_BACK -> policy.fallBack(problem, outcome);
        };
    }

    void fail(Problem problem) {
        run.fail(outcome == null ? Outcome.failed(problem) : outcome.failing(problem), () -> programRun);
    }

    /** Refuses what cannot work, tells the policy of any obstacles, and says whether it compiled the view again. */
    private boolean examine() {
        reload();
        Obstacles obstacles = catalog.obstacles(view);
        obstacles.refuseIfSuspended();
        List<Problem> reasons = new ArrayList<>(obstacles.problems());
        policy.refuseIfImpossible(
                view.maintenance(), reasons, () -> catalog.reconciler().whyNotFast(view));
        boolean reconciles = obstacles.callForReconciling();
        if (reconciles) {
            view = catalog.reconciler().reconcile(view.id());
            obstacles = catalog.obstacles(view);
        }
        reasons.addAll(obstacles.reasonsForComplete());
        policy.examined(reasons);
        return reconciles;
    }

    private void reload() {
        if (!catalog.isCurrent(view)) {
            view = catalog.view(view.id());
        }
    }

    private Problem withFix(Problem problem) {
        return problem.code().callsForCompleteRefresh()
                ? Obstacles.problem(view.id(), problem.code(), problem.detail())
                : problem;
    }
}
