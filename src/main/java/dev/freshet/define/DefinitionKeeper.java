package dev.freshet.define;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Drafts;
import dev.freshet.engine.SqlDefinitions;
import dev.freshet.run.RunOptions;
import dev.freshet.sql.QualifiedName;
import dev.freshet.view.Catalog;
import dev.freshet.view.Catalogs;
import dev.freshet.view.Definition;
import dev.freshet.view.StoredView;
import dev.freshet.view.ViewRequest;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Builds the views that migrations have defined in SQL, and sweeps up the drafts that a killed service has left. */
@Component
record DefinitionKeeper(Catalogs catalogs, ViewDefinitions definitions, DefinitionParser parser) {
    private static final Logger LOG = LoggerFactory.getLogger(DefinitionKeeper.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(5);

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        for (Catalog catalog : catalogs.all()) {
            catalog.database()
                    .background("definitions")
                    .every(INTERVAL, () -> catalog.engine().sqlDefinitions().ifPresent(sql -> applyDue(catalog, sql)));
            catalog.database()
                    .background("drafts")
                    .every(SWEEP_INTERVAL, () -> catalog.engine().drafts().ifPresent(drafts -> sweep(catalog, drafts)));
        }
    }

    private void applyDue(Catalog catalog, SqlDefinitions sql) {
        for (long id : sql.due()) {
            catalog.database().ddl(() -> sql.claim(id)).ifPresent(pending -> attempt(catalog, sql, pending));
        }
    }

    private void attempt(Catalog catalog, SqlDefinitions sql, SqlDefinitions.Pending pending) {
        try {
            apply(catalog, sql, pending);
        } catch (RuntimeException failure) {
            List<Problem> problems = failure instanceof FreshetException refusal
                    ? refusal.problems()
                    : List.of(catalog.database().describe(failure));
            LOG.atWarn()
                    .setCause(problems.get(0).code() == ErrorCode.INTERNAL_ERROR ? failure : null)
                    .log(
                            "In {}, the definition of view {} will be tried again: {}",
                            catalog.database(),
                            pending.viewId(),
                            problems.get(0).detail());
            catalog.database().runDdl(() -> sql.noteProblems(pending, problems));
            if (!problems.get(0).code().isCircumstantial()) {
                leaveLogs(catalog, pending.viewId());
            }
        }
    }

    private void apply(Catalog catalog, SqlDefinitions sql, SqlDefinitions.Pending pending) {
        long id = pending.viewId();
        StoredView view = catalog.view(id);
        if (view.isPlain() && !catalog.stateOf(id).published()) {
            // It was either replaced along with a view under it, or dropped with DROP VIEW.
            catalog.database().runDdl(sql::recover);
            if (!catalog.stateOf(id).published()) {
                definitions.drop(catalog, Long.toString(id));
            }
            return;
        }
        definitions.redefine(catalog, view, wanted(catalog, view, pending));
    }

    private Wanted wanted(Catalog catalog, StoredView view, SqlDefinitions.Pending pending) {
        QualifiedName name = catalog.nameOf(view.id());
        var origin = new Wanted.Migration(pending);
        String json = pending.json();
        if (json == null) {
            return new Wanted(
                    name,
                    view.definition().withQuery(pending.query()),
                    null,
                    catalog.commits().of(view.id()),
                    catalog.realTime().isOn(view.id()),
                    RunOptions.WAIT,
                    origin);
        }
        ViewRequest request =
                parser.parse(name.sql(), json, catalog.clock().instant()).withQuery(pending.query());
        return Wanted.of(catalog, name, Definition.of(catalog.database(), request), request, RunOptions.WAIT, origin);
    }

    /** A view that cannot be built would keep the logs of its former definition from being purged. */
    private static void leaveLogs(Catalog catalog, long id) {
        List<Long> logs = catalog.logs().readBy(id);
        if (!logs.isEmpty()) {
            catalog.database().runDdl(() -> {
                if (catalog.awaitTurn(id).isPlain()) {
                    catalog.logs().unregister(id);
                }
            });
            catalog.logs().dropUnread(logs);
        }
    }

    private static void sweep(Catalog catalog, Drafts drafts) {
        for (long id : drafts.abandoned()) {
            List<Long> logs = catalog.logs().readBy(id);
            Draft.discard(catalog, id);
            catalog.logs().dropUnread(logs);
        }
    }
}
