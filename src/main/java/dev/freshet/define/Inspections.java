package dev.freshet.define;

import dev.freshet.compiler.validate.LogNeed;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Analysis;
import dev.freshet.engine.Installation;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.ViewEngine;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Table;
import dev.freshet.view.Catalog;
import dev.freshet.view.CommitViews;
import dev.freshet.view.Definition;
import dev.freshet.view.LogNeeds;
import dev.freshet.view.RealTimeViews;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.StoredView;
import dev.freshet.view.ViewRequest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Tries a definition out in a transaction that is rolled back. */
@Service
public class Inspections {

    /**
     * What has to be known before a view's own transaction begins.
     *
     * @param relations what to lock before the snapshot is taken
     */
    record Findings(
            List<LogNeed> providable,
            List<Long> loggedTableIds,
            List<Long> keyedTableIds,
            List<QualifiedName> relations) {}

    /** Refuses a view that could not be refreshed in the way that is asked for. */
    Findings inspect(Catalog catalog, long trialId, Wanted wanted) {
        Definition definition = wanted.definition();
        return trying(catalog, trialId, definition, needs -> {
            if (wanted.refreshOn() == RefreshOn.COMMIT && needs.analysis().readsClock()) {
                throw CommitViews.refusalOfClock();
            }
            refuseUnrefreshable(wanted, needs.remainingProblems());
            List<QualifiedName> relations = catalog.engine().binder().relationsRead(trialId);
            return new Findings(needs.providable(), needs.tableIds(), needs.keyedTableIds(), relations);
        });
    }

    private static void refuseUnrefreshable(Wanted wanted, List<Problem> againstFast) {
        RefreshMethod method = wanted.definition().refreshMethod();
        boolean suspended = againstFast.stream().anyMatch(problem -> problem.code() == ErrorCode.LOG_SUSPENDED);
        if (againstFast.isEmpty()) {
            return;
        } else if (wanted.refreshOn() == RefreshOn.COMMIT && !suspended) {
            throw new FreshetException(CommitViews.refusals(method, againstFast));
        } else if (suspended || method == RefreshMethod.FAST) {
            throw new FreshetException(againstFast);
        } else if (wanted.realTime()) {
            throw RealTimeViews.refusal(againstFast);
        }
    }

    /** Whether a view's text now names other things than the view reads, as it does after a swap by renaming. */
    boolean meansSomethingElse(Catalog catalog, StoredView view) {
        ViewEngine engine = catalog.engine();
        QueryBinder binder = engine.binder();
        return catalog.database().inTrial(() -> {
            binder.pin(view.settings());
            return binder.isBound(view.id())
                    && (binder.namesMoved(view.id(), view.query())
                            || binder.renamedQuery(view.id(), view.query()).isPresent())
                    && engine.attempt(() -> binder.bind(engine.states().nextId(), view.query()))
                            .isEmpty();
        });
    }

    public Explanation explain(Catalog catalog, ViewRequest request) {
        ViewEngine engine = catalog.engine();
        Definition definition = Definition.of(catalog.database(), request);
        QualifiedName name = definition.resolve(request.name());
        long id = engine.states().nextId();
        catalog.realTime().check(request);
        return trying(catalog, id, definition, needs -> {
            Analysis analysis = needs.analysis();
            catalog.realTime().record(id, request.realTime());
            Installation installation = analysis.problems().isEmpty()
                    ? analysis.fast(id, definition.settings(), suitableLogs(catalog, id, needs))
                    : analysis.completeOnly(id, definition.settings());
            return new Explanation(
                    needs.remainingProblems(),
                    catalog.logs().check(needs.providable()),
                    analysis.columns(),
                    analysis.plan(),
                    analysis.indexAdvice(),
                    RealTimeViews.notes(request.realTime(), request.refreshOn(), request.schedule() != null),
                    installation.program(),
                    catalog.installer().script(id, name, definition, analysis.heading(), installation));
        });
    }

    private <T> T trying(Catalog catalog, long id, Definition definition, Function<LogNeeds, T> question) {
        ViewEngine engine = catalog.engine();
        return catalog.database().inTrial(() -> {
            engine.binder().pin(definition.settings());
            engine.binder().bind(id, definition.query());
            engine.refuseTraps(id, definition.query());
            Analysis analysis = catalog.analyse(id, definition);
            if (analysis.columns().isEmpty()) {
                throw new FreshetException(
                        ErrorCode.INVALID_QUERY, "The query has no columns.", "Select at least one.");
            }
            engine.storage().createTable(id, analysis.columns());
            engine.storage().addConstraints(id, definition.indexes(), definition.checks());
            return question.apply(new LogNeeds(catalog, analysis, definition.createLogs()));
        });
    }

    /** Each table's log as it would be once it suited the view, so that the SQL can be shown before it does. */
    private Map<Long, StoredLog> suitableLogs(Catalog catalog, long viewId, LogNeeds needs) {
        Map<Long, StoredLog> stored = new TreeMap<>(catalog.logs().stored(needs.tableIds()));
        String schema = catalog.engine().storage().table(viewId).schema();
        for (LogNeed need : needs.analysis().logNeeds()) {
            Table table = need.table();
            QualifiedName placeholder = new QualifiedName(
                    schema, Quoting.fit("log_of_" + table.name().name(), ""));
            StoredLog log = stored.getOrDefault(table.id(), new StoredLog(0, placeholder, Map.of()));
            Map<Integer, Integer> slots = new TreeMap<>(log.slots());
            Stream.concat(table.primaryKey().stream(), need.columns().stream())
                    .forEach(column -> slots.putIfAbsent(
                            column.number(), slots.values().stream().reduce(0, Math::max) + 1));
            stored.put(table.id(), new StoredLog(log.id(), log.entries(), slots, log.hasMembers()));
        }
        return stored;
    }
}
