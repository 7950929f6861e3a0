package dev.freshet.refresh;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.ProgramRunner;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.job.Job;
import dev.freshet.job.Jobs;
import dev.freshet.job.RefreshSettings;
import dev.freshet.job.RunsAdopted;
import dev.freshet.run.ActiveRun;
import dev.freshet.run.Run;
import dev.freshet.run.RunOptions;
import dev.freshet.run.RunRequest;
import dev.freshet.run.Runs;
import dev.freshet.sql.QualifiedName;
import dev.freshet.view.Catalog;
import dev.freshet.view.Catalogs;
import dev.freshet.view.StoredView;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;

/** Refreshes views. However many a request takes in, they change in one transaction and on one snapshot. */
@Service
public record Refreshes(Catalogs catalogs, Runs runs, Jobs jobs, RefreshSettings settings) {
    /** For the service's own upkeep. */
    public void refreshNow(Catalog catalog, long id, RefreshMethod method) {
        refresh(catalog, Long.toString(id), RefreshRequest.by(method), RunOptions.WAIT);
    }

    /**
     * Gives a run for each view refreshed, the named one last. A failure is recorded in them, and then thrown. In the
     * background, it gives the runs as they were queued.
     */
    public List<Run> refresh(Catalog catalog, String reference, RefreshRequest request, RunOptions options) {
        Catalog.Named target = catalog.recentView(reference);
        StoredView view = target.view();
        List<StoredView> views = request.withSources() ? catalog.graph().withSources(view) : List.of(view);
        LongFunction<QualifiedName> names = id -> id == view.id() ? target.name() : catalog.nameOf(id);
        return runsOf(submit(catalog, views, names, request, options), options);
    }

    /** As {@link #refresh}, for exactly these views, each after those that it reads. */
    public List<Run> refreshTogether(Catalog catalog, List<Long> viewIds, RefreshRequest request, RunOptions options) {
        List<StoredView> views = catalog.graph().inOrder(viewIds);
        return views.isEmpty() ? List.of() : runsOf(submit(catalog, views, catalog::nameOf, request, options), options);
    }

    /**
     * Refreshes views together for a schedule, each by its own method.
     *
     * @param onStart called once it has a worker
     */
    public void refreshDue(Catalog catalog, List<Long> viewIds, RunOptions.Occasion occasion, Runnable onStart) {
        List<StoredView> views = catalog.realTime().withSources(catalog.graph().inOrder(viewIds));
        if (!views.isEmpty()) {
            jobs.submit(
                    catalog.database(),
                    request(views, catalog::nameOf, RefreshRequest.DEFAULTS, new RunOptions(false, null, occasion)),
                    job -> {
                        onStart.run();
                        carryOut(catalog, job, views);
                    });
        }
    }

    Job submit(
            Catalog catalog,
            List<StoredView> wanted,
            LongFunction<QualifiedName> names,
            RefreshRequest request,
            RunOptions options) {
        List<StoredView> views = catalog.realTime().withSources(wanted);
        return jobs.submit(
                catalog.database(), request(views, names, request, options), job -> carryOut(catalog, job, views));
    }

    @EventListener
    void resume(RunsAdopted adopted) {
        Catalog catalog = catalogs.of(adopted.database());
        List<Long> ids = adopted.runs().stream().map(Run::viewId).toList();
        List<Long> sourceIds = catalog.graph().inOrder(ids).stream()
                .flatMap(view -> view.sourceIds().stream())
                .toList();
        jobs.resume(
                adopted,
                sourceIds,
                job -> carryOut(catalog, job, ids.stream().map(catalog::view).toList()));
    }

    /** For an answer that covers several views. */
    static Problem naming(Run run, Problem problem) {
        return new Problem(problem.code(), run.viewName() + ": " + problem.detail(), problem.fragment(), problem.fix());
    }

    private static List<Run> runsOf(Job job, RunOptions options) {
        return options.background() ? job.submitted() : job.runs();
    }

    private static RunRequest request(
            List<StoredView> views, LongFunction<QualifiedName> names, RefreshRequest request, RunOptions options) {
        List<RunRequest.Target> targets = views.stream()
                .map(view -> new RunRequest.Target(
                        view.id(), names.apply(view.id()), request.methodFor(view), view.sourceIds()))
                .toList();
        return new RunRequest(Run.Kind.REFRESH, targets, request.withPlans(), options);
    }

    private void carryOut(Catalog catalog, Job job, List<StoredView> views) {
        List<ViewRefresh> parts = IntStream.range(0, views.size())
                .mapToObj(index ->
                        new ViewRefresh(catalog, views.get(index), job.parts().get(index)))
                .toList();
        try {
            commit(catalog, job, parts);
        } catch (RuntimeException failure) {
            throw recorded(job, parts, failure);
        }
        parts.forEach(part -> catalog.logs().purgeSoon(part.viewId()));
    }

    private void commit(Catalog catalog, Job job, List<ViewRefresh> parts) {
        ProgramRunner runner = catalog.engine().runner();
        parts.forEach(part -> part.prepare(parts.size() == 1));
        long deadline = System.nanoTime() + settings.patience().toNanos();
        while (true) {
            try {
                catalog.database().runRefresh(job.stoppable(() -> attempt(catalog, job, parts)));
                return;
            } catch (RuntimeException failure) {
                job.refuseIfStopped();
                boolean again = job.worker().waitsAgainAfter(failure)
                        || (runner.isConflict(failure)
                                ? System.nanoTime() - deadline < 0
                                : parts.stream().anyMatch(part -> part.recoverFrom(failure)));
                if (!again) {
                    throw failure;
                }
            }
        }
    }

    private void attempt(Catalog catalog, Job job, List<ViewRefresh> parts) {
        parts.forEach(part -> part.run().doing("Wait for the view and its tables"));
        job.worker().lock(parts.stream().map(ViewRefresh::viewId).toList());
        refuseIfServed(catalog, job);
        parts.forEach(ViewRefresh::apply);
        // Last, since it locks the runs' rows, and a cancellation has to write them.
        parts.forEach(ViewRefresh::succeed);
    }

    /** An instance that was taken for dead may have got there first after all. */
    private void refuseIfServed(Catalog catalog, Job job) {
        if (job.submission()
                .occasion()
                .filter(due -> runs.hasServed(catalog.database(), due))
                .isPresent()) {
            throw new FreshetException(
                    ErrorCode.RUN_CANCELLED,
                    "Another instance has already made this scheduled refresh.",
                    "Do nothing.");
        }
    }

    private static RuntimeException recorded(Job job, List<ViewRefresh> parts, RuntimeException failure) {
        Problem cause = job.explain(failure);
        Optional<ActiveRun> culprit = parts.stream()
                .filter(part -> parts.size() > 1 && part.hasFailed())
                .findFirst()
                .map(ViewRefresh::run);
        culprit.ifPresent(job::blame);
        Optional<Problem> named = culprit.map(part -> naming(part.run(), cause));
        Problem problem = named.orElse(cause);
        parts.forEach(part -> part.fail(problem));
        boolean explained =
                named.isEmpty() && (failure instanceof FreshetException || problem.code() == ErrorCode.INTERNAL_ERROR);
        return explained ? failure : new FreshetException(List.of(problem), failure);
    }
}
