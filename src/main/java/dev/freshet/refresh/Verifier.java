package dev.freshet.refresh;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.ViewEngine;
import dev.freshet.engine.ViewReader.Comparison;
import dev.freshet.job.Jobs;
import dev.freshet.job.Worker;
import dev.freshet.sql.TableColumn;
import dev.freshet.view.Catalog;
import dev.freshet.view.Obstacles;
import dev.freshet.view.StoredView;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Compares views with their queries, on one snapshot. Like a refresh, each comparison takes a worker. */
@Service
public record Verifier(Jobs jobs) {
    private static final int SAMPLE_SIZE = 20;

    /** It changes no rows. A view that it finds wrong is marked as needing a complete refresh. */
    public Verification verify(Catalog catalog, String reference) {
        StoredView view = catalog.view(reference);
        return jobs.onWorker(catalog.database(), view.id(), worker -> verify(catalog, view.id(), worker));
    }

    private Verification verify(Catalog catalog, long id, Worker worker) {
        makeComparable(catalog, catalog.reconciler().upgrade(catalog.view(id)));
        Verification verification = compareWhenFree(catalog, id, worker);
        if (!verification.comparison().matches() && verification.obstacles().isEmpty()) {
            catalog.demandComplete(
                    id, ErrorCode.STORAGE_OUT_OF_STEP, "A verification found rows that differ from the query's.");
        }
        return verification;
    }

    private void makeComparable(Catalog catalog, StoredView view) {
        Obstacles obstacles = catalog.obstacles(view);
        obstacles.refuseIfPlain();
        if (!catalog.engine().binder().isBound(view.id())) {
            throw new FreshetException(obstacles.problems());
        }
        boolean onlyRenamed = obstacles.problems().isEmpty() && !obstacles.all().isEmpty();
        if (onlyRenamed) {
            catalog.reconciler().reconcile(view.id());
        }
    }

    private Verification compareWhenFree(Catalog catalog, long id, Worker worker) {
        List<StoredView> sources = catalog.realTime().withSources(List.of(catalog.view(id))).stream()
                .filter(source -> source.id() != id)
                .toList();
        while (true) {
            try {
                return catalog.database().inRolledBackSnapshot(() -> compare(catalog, id, sources, worker));
            } catch (RuntimeException failure) {
                Problem problem = catalog.database().describe(failure);
                RuntimeException explained =
                        failure instanceof FreshetException || problem.code() == ErrorCode.INTERNAL_ERROR
                                ? failure
                                : new FreshetException(List.of(problem), failure);
                if (!worker.waitsAgainAfter(explained)) {
                    throw explained;
                }
            }
        }
    }

    private Verification compare(Catalog catalog, long id, List<StoredView> sources, Worker worker) {
        ViewEngine engine = catalog.engine();
        worker.lock(Stream.concat(sources.stream().map(StoredView::id), Stream.of(id))
                .toList());
        StoredView view = catalog.view(id);
        List<Problem> obstacles = catalog.obstacles(view).reasonsForComplete();
        if (catalog.realTime().isOn(id)) {
            Comparison read = engine.reader().compareAsRead(id, pinnedColumns(catalog, view), SAMPLE_SIZE);
            if (!read.matches() || !obstacles.isEmpty()) {
                return new Verification(read, 0, obstacles);
            }
        }
        sources.forEach(source -> bringUpToDate(catalog, source));
        long pending = obstacles.isEmpty() ? catalog.logs().pending(id).total() : 0;
        // Time is one more pending change: the query runs at this transaction's moment, so the rows are brought to it.
        if (pending > 0 || (obstacles.isEmpty() && engine.monitor().readsClock(id))) {
            Problem failure = engine.runner()
                    .run(view.routine(), RefreshMethod.FAST, false)
                    .failure();
            if (failure != null && failure.code() != ErrorCode.STORAGE_OUT_OF_STEP) {
                throw new FreshetException(
                        failure.code(),
                        "The pending changes could not be applied for the comparison. " + failure.detail(),
                        "Refresh the view, then verify it.");
            }
            pending = failure == null ? pending : 0;
        }
        return new Verification(
                engine.reader().compare(id, pinnedColumns(catalog, view), SAMPLE_SIZE), pending, obstacles);
    }

    /** The query reads a real-time source with its pending changes, and the view's steps read what it stores. */
    private static void bringUpToDate(Catalog catalog, StoredView source) {
        Problem failure = catalog.engine()
                .runner()
                .run(source.routine(), RefreshMethod.FORCE, false)
                .failure();
        if (failure != null) {
            throw new FreshetException(
                    failure.code(),
                    catalog.nameOf(source.id())
                            + ", which the view reads, could not be brought up to date for the comparison. "
                            + failure.detail(),
                    "Refresh that view, then verify this one.");
        }
    }

    private static List<TableColumn> pinnedColumns(Catalog catalog, StoredView view) {
        catalog.engine().binder().pin(view.settings());
        return catalog.columnsOf(catalog.engine().binder().definition(view.id()));
    }
}
