package dev.freshet.view;

import dev.freshet.compiler.plan.Plans;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.RealTimeEngine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Switches real-time reads on and off. */
public record RealTimeViews(Catalog catalog) {
    /** Refuses a request that no query could make work. */
    public void check(ViewRequest request) {
        if (request.realTime() && engine().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.UNSUPPORTED_OPTION,
                    "Freshet has real-time views on PostgreSQL only.",
                    "Leave out realTime, and give the view a schedule.");
        }
    }

    /** What rules out a fast refresh also rules this out, since every read would run the query. */
    public static FreshetException refusal(List<Problem> againstFast) {
        Problem first = againstFast.get(0);
        Problem refusal = new Problem(
                first.code(),
                "A real-time view has to be fast-refreshable. " + first.detail(),
                first.fragment(),
                first.fix());
        return new FreshetException(Plans.concat(List.of(refusal), againstFast.subList(1, againstFast.size())));
    }

    /** What its creator should know of a view that nothing refreshes unasked. */
    public static List<String> notes(boolean realTime, RefreshOn refreshOn, boolean scheduled) {
        return realTime && refreshOn == RefreshOn.DEMAND && !scheduled
                ? List.of(
                        "The view has no schedule. Each read applies all the changes since its last refresh, so reads"
                                + " slow down and its logs grow until it is refreshed. Give it a schedule such as maxStaleness.")
                : List.of();
    }

    public boolean isOn(long id) {
        return engine().filter(engine -> engine.isOn(id)).isPresent();
    }

    /** In the transaction that builds the view, before it is installed. */
    public void record(long id, boolean on) {
        engine().ifPresent(engine -> engine.record(id, on));
    }

    /** Compiles the view again, which keeps its rows. In the caller's DDL transaction. */
    public void switchTo(long id, boolean on) {
        if (isOn(id) != on) {
            catalog.commits().holdWriters(id);
            catalog.awaitTurn(id);
            record(id, on);
            catalog.reconciler().reconcile(id);
        }
    }

    /** These views, each after the real-time views that it reads. A refresh computes it from what those store. */
    public List<StoredView> withSources(List<StoredView> views) {
        Map<Long, StoredView> ordered = new LinkedHashMap<>();
        for (StoredView view : views) {
            if (!view.sourceIds().isEmpty()) {
                engine().map(engine -> engine.sourcesOf(view.id()))
                        .orElse(List.of())
                        .forEach(source -> ordered.computeIfAbsent(source, catalog::view));
            }
            ordered.putIfAbsent(view.id(), view);
        }
        return List.copyOf(ordered.values());
    }

    void present(long id) {
        engine().ifPresent(engine -> engine.present(id));
    }

    private Optional<RealTimeEngine> engine() {
        return catalog.engine().realTime();
    }
}
