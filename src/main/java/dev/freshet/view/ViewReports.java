package dev.freshet.view;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.Backlog;
import dev.freshet.engine.Heading;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.Staleness;
import dev.freshet.engine.ViewMonitor;
import dev.freshet.engine.ViewStates;
import dev.freshet.sql.TableColumn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Shows views, their rows and their SQL. */
public record ViewReports(Catalog catalog) {
    private static final Duration LOCK_WAIT = Duration.ofSeconds(10);

    public ViewStatus show(String reference) {
        return reading(() -> status(catalog.view(reference)));
    }

    /** In the order of their creation. */
    public List<ViewStatus> list(int limit, long offset) {
        return reading(() -> catalog.rows().page(limit, offset).stream()
                .map(id -> status(catalog.view(id)))
                .toList());
    }

    /** The same, of those that pass a test. Each is read in a transaction of its own, since all may have to be. */
    public List<ViewStatus> list(Predicate<ViewStatus> test, int limit, long offset) {
        return catalog.viewIds().stream()
                .flatMap(id -> reading(() -> catalog.rows().findById(id).map(this::status)).stream())
                .filter(test)
                .skip(offset)
                .limit(limit)
                .toList();
    }

    /** Each row as a JSON object, in the order that they are stored. */
    public List<String> rows(String reference, int limit, long offset) {
        StoredView view = catalog.view(reference);
        return catalog.database().inTransaction(() -> {
            catalog.engine().runner().limitLockWaits(LOCK_WAIT);
            catalog.engine().binder().pin(view.settings());
            return catalog.engine().reader().rows(view.id(), shownColumns(view), limit, offset);
        });
    }

    public String script(String reference) {
        QueryBinder binder = catalog.engine().binder();
        return catalog.database().inTrial(() -> {
            StoredView view = catalog.view(reference);
            catalog.obstacles(view).refuseIfPlain();
            binder.pin(view.settings());
            return catalog.installer()
                    .script(
                            view.id(),
                            catalog.nameOf(view.id()),
                            view.definition().withQuery(catalog.presentQuery(view)),
                            new Heading(
                                    shownColumns(view),
                                    catalog.engine().storage().stamps(view.id())),
                            catalog.programOf(view),
                            view.routine());
        });
    }

    /** In the caller's transaction, and it keeps no lock on the view's tables. Empty where it has just been dropped. */
    public Optional<ViewSample> sample(long id) {
        return catalog.rows().findById(id).map(view -> {
            ViewStates.State state = catalog.stateOf(id);
            Backlog pending = catalog.logs().pending(id);
            Staleness staleness = catalog.engine().monitor().staleness(id);
            Instant behindSince = staleness == Staleness.NEEDS_COMPLETE || isOvertaken(id, staleness, pending)
                    ? Objects.requireNonNullElse(state.refreshedAt(), view.createdAt())
                    : pending.oldest();
            return new ViewSample(state.name(), staleness, pending.total(), behindSince, state.refreshedAt());
        });
    }

    private boolean isOvertaken(long id, Staleness staleness, Backlog pending) {
        return staleness == Staleness.STALE
                && pending.total() == 0
                && catalog.engine().monitor().readsClock(id);
    }

    private <T> T reading(Supplier<T> work) {
        return catalog.database().inSnapshot(() -> {
            catalog.engine().runner().limitLockWaits(LOCK_WAIT);
            return work.get();
        });
    }

    private List<TableColumn> shownColumns(StoredView view) {
        ViewStates.State state = catalog.stateOf(view.id());
        if (!state.published()) {
            throw new FreshetException(
                    Obstacles.problem(view.id(), ErrorCode.DEFINITION_CHANGED, state.name() + " was dropped in SQL."));
        }
        return catalog.columnsOf(state.name());
    }

    private ViewStatus status(StoredView view) {
        long id = view.id();
        ViewMonitor monitor = catalog.engine().monitor();
        ViewStates.State state = catalog.stateOf(id);
        Backlog pending = catalog.logs().pending(id);
        Staleness staleness = monitor.staleness(id);
        return new ViewStatus(
                view,
                catalog.commits().of(id),
                catalog.realTime().isOn(id),
                state,
                state.published() ? catalog.columnsOf(state.name()) : List.of(),
                staleness,
                isOvertaken(id, staleness, pending),
                staleness == Staleness.NEEDS_COMPLETE ? catalog.obstacles(view).reasonsForComplete() : List.of(),
                catalog.engine().sqlDefinitions().map(sql -> sql.problems(id)).orElse(List.of()),
                catalog.rows().lastFailureOf(id).orElse(null),
                pending,
                catalog.engine().storage().table(id),
                view.sourceIds().stream()
                        .map(source -> new ViewStatus.Source(catalog.nameOf(source), monitor.staleness(source)))
                        .toList(),
                catalog.graph().readerNames(id));
    }
}
