package dev.freshet.view;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.derive.KeyMatches;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.Fix;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Analysis;
import dev.freshet.engine.Ddl;
import dev.freshet.engine.Heading;
import dev.freshet.engine.Installation;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.ViewEngine;
import dev.freshet.engine.ViewSettings;
import dev.freshet.engine.ViewStates;
import dev.freshet.engine.ViewStorage;
import dev.freshet.run.StoredProgram;
import dev.freshet.sql.QualifiedName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a view's objects match its query, inside the caller's DDL transaction. The caller has the view's turn, if
 * the view exists.
 */
public record ViewInstaller(Catalog catalog) {
    /** A view whose tables have yet to be filled and indexed. */
    public record Installed(StoredView view, StoredProgram program, List<Ddl> createIndexes) {}

    /** A program for the logs as they are, and what rules out a fast one. */
    record Choice(
            Installation installation, Maintenance maintenance, List<Problem> problems, List<Long> loggedTableIds) {}

    public Installed create(long id, QualifiedName name, Definition definition) {
        return catalog.database().engine().session().defining(() -> createObjects(id, name, definition));
    }

    public Installed redefine(long id, Definition definition) {
        StoredView old = catalog.view(id);
        catalog.obstacles(old).refuseIfSuspended();
        return catalog.database().engine().session().defining(() -> replaceObjects(old, definition));
    }

    /** Comes after the view has its rows, which is quicker. */
    public void addIndexesAndChecks(Installed installed, Definition definition) {
        long id = installed.view().id();
        engine().storage().install(id, installed.createIndexes());
        engine().storage().addConstraints(id, definition.indexes(), definition.checks());
    }

    /** Changes what needs no new rows. False if another request has changed the view since it was read. */
    public boolean changeOptions(StoredView old, Definition definition) {
        catalog.commits().holdWriters(old.id());
        StoredView current = catalog.awaitTurn(old.id());
        if (current.version() != old.version()) {
            return false;
        }
        engine().binder().pin(definition.settings());
        engine().storage().dropOtherConstraints(old.id(), definition.indexes(), definition.checks());
        engine().storage().addConstraints(old.id(), definition.indexes(), definition.checks());
        catalog.rows().save(current.with(definition, current.renamedQuery()));
        return true;
    }

    /** Gives the name that the view had. */
    public QualifiedName drop(StoredView view) {
        long id = view.id();
        ViewStates.State state = catalog.stateOf(id);
        catalog.graph().refuseIfRead(id, "Drop those views first.");
        if (state.published()) {
            engine().storage().unpublish(state.name());
        }
        catalog.shownTableIds(id).forEach(catalog.logs()::dropLogOn);
        uninstall(view);
        engine().binder().unbind(id, List.of());
        catalog.logs().unregister(id);
        engine().storage().dropTable(id);
        engine().states().forget(id);
        catalog.rows().deleteById(id);
        return state.name();
    }

    /** The statements that would create and refresh a view, for people to read. */
    public String script(
            long id, QualifiedName name, Definition definition, Heading heading, Installation installation) {
        return script(id, name, definition, heading, StoredProgram.of(installation), installation.routine());
    }

    String script(
            long id,
            QualifiedName name,
            Definition definition,
            Heading heading,
            StoredProgram program,
            QualifiedName routine) {
        var blueprint = new ViewStorage.Blueprint(
                name,
                definition.query(),
                definition.settings(),
                heading,
                definition.indexes(),
                definition.checks(),
                program.createStatements(),
                routine);
        return engine().storage().script(id, blueprint);
    }

    private Installed createObjects(long id, QualifiedName name, Definition definition) {
        Analysis analysis = bind(id, definition);
        engine().storage().createTable(id, analysis.columns());
        engine().storage().publish(id, name, analysis.columns());
        engine().storage().showStamps(id, name, analysis.heading().stamps());
        engine().states().track(id, name);
        return install(id, name, definition, analysis, null);
    }

    private Installed replaceObjects(StoredView old, Definition definition) {
        long id = old.id();
        uninstall(old);
        engine().storage().dropOtherConstraints(id, definition.indexes(), definition.checks());
        Analysis analysis = bind(id, definition);
        refuseCycle(id);
        QualifiedName name = fitColumns(old, definition.settings(), analysis.heading(), false);
        return install(id, name, definition, analysis, old);
    }

    /**
     * Compiles a view again for the schema and the logs as they are now. Unless only names have changed, it then needs
     * a complete refresh.
     *
     * @param createLogs whether it may create or extend logs on the user's tables
     * @param leaveIndexes whether to leave its indexes to the caller, for a later transaction
     * @return the statements that make any of those that are missing
     */
    List<Ddl> reconcile(StoredView old, boolean createLogs, boolean leaveIndexes) {
        if (old.isPlain()) {
            return List.of();
        }
        long id = old.id();
        engine().binder().pin(old.settings());
        boolean bound = engine().binder().isBound(id);
        boolean moved = bound && engine().binder().namesMoved(id, old.query());
        boolean intact = bound && !moved;
        String renamedQuery = moved ? null : old.renamedQuery();
        if (!intact) {
            uninstall(old);
            rebind(old, renamedQuery);
        }
        engine().runner().lockRelations(List.of(engine().binder().definition(id)));
        refuseCycle(id);
        Analysis analysis = catalog.analyse(id, old.definition());
        ViewStates.State state = catalog.stateOf(id);
        if (!state.published() || !shows(id, state.name(), analysis.heading())) {
            intact = false;
            uninstall(old);
            fitColumns(old, old.settings(), analysis.heading(), true);
        }
        LogNeeds needs = new LogNeeds(catalog, analysis, createLogs);
        catalog.logs().repair(needs.tableIds());
        catalog.logs().provide(needs.providable(), needs.keyedTableIds());

        StoredProgram before = catalog.programOf(old);
        Choice choice = intact
                ? chooseToContinue(old, state.name(), analysis, before.layout())
                : choose(id, state.name(), old.settings(), analysis);
        StoredProgram wanted = StoredProgram.of(choice.installation());
        boolean same = intact && wanted.equals(before.unsaved());
        boolean continues = same || (intact && replaceProgram(id, before, choice.installation()));
        if (!continues) {
            uninstall(old);
            engine().storage().install(id, choice.installation().create());
            engine().storage()
                    .install(
                            id, leaveIndexes ? List.of() : choice.installation().createIndexes());
        }
        protect(id);
        save(id, old.definition(), same ? before : catalog.programs().save(wanted), choice, old, renamedQuery);
        boolean sameMeaning = engine().states().recordDependencies(id, choice.loggedTableIds());
        if (!continues || !sameMeaning) {
            catalog.demandComplete(
                    id, ErrorCode.DEFINITION_CHANGED, "The view was compiled again after its last refresh.");
        }
        return leaveIndexes ? choice.installation().createIndexes() : List.of();
    }

    /** Lets go of the user's tables, and remembers how to find them again. The view's rows stay readable. */
    void unbind(StoredView view) {
        QueryBinder binder = engine().binder();
        if (view.isPlain()) {
            return;
        } else if (binder.isBound(view.id())) {
            binder.pin(view.settings());
            catalog.rows()
                    .save(view.with(
                            view.definition(),
                            binder.renamedQuery(view.id(), view.query()).orElse(null)));
        }
        binder.unbind(view.id(), catalog.programOf(view).sourceViews());
    }

    /** Drops the program and all that it stores, apart from the rows that the view shows. */
    void uninstall(StoredView view) {
        engine().storage().install(view.id(), Ddl.of(catalog.programOf(view).dropStatements()));
    }

    Analysis bind(long id, Definition definition) {
        engine().binder().pin(definition.settings());
        engine().binder().bind(id, definition.query());
        return catalog.analyse(id, definition);
    }

    private ViewEngine engine() {
        return catalog.engine();
    }

    void protect(long id) {
        engine().storage().allowReplication(id);
        engine().storage().guard(id);
        catalog.realTime().present(id);
    }

    void rebind(StoredView view, @Nullable String renamedQuery) {
        // A refusal aborts the transaction, so the name is read first.
        QualifiedName name = catalog.nameOf(view.id());
        try {
            if (renamedQuery == null) {
                engine().binder().bind(view.id(), view.query());
            } else {
                engine().binder().bindRenamed(view.id(), renamedQuery);
            }
        } catch (FreshetException refusal) {
            Problem cause = refusal.problems().get(0);
            throw new FreshetException(new Problem(
                    cause.code(),
                    "The query of " + name + " no longer fits the schema. " + cause.detail(),
                    cause.fragment(),
                    new Fix.Advice("Put back what it reads, or redefine it with PUT.")));
        }
    }

    private Installed install(
            long id, QualifiedName name, Definition definition, Analysis analysis, @Nullable StoredView old) {
        Choice choice = choose(id, name, definition.settings(), analysis);
        if (definition.refreshMethod() == RefreshMethod.FAST
                && !choice.problems().isEmpty()) {
            throw new FreshetException(choice.problems());
        }
        engine().storage().install(id, choice.installation().create());
        protect(id);
        StoredProgram program = catalog.programs().save(StoredProgram.of(choice.installation()));
        StoredView view = save(id, definition, program, choice, old, null);
        engine().states().recordDependencies(id, choice.loggedTableIds());
        catalog.rows().markNotBuilt(id);
        return new Installed(view, program, choice.installation().createIndexes());
    }

    /** Prefers a program that can go on from the stored layout, which may count matches that a new view would not. */
    private Choice chooseToContinue(StoredView view, QualifiedName name, Analysis analysis, String layout) {
        Choice leanest = choose(view.id(), name, view.settings(), analysis);
        if (leanest.installation().layout().equals(layout) || !analysis.impliesMatches()) {
            return leanest;
        }
        Analysis counted = catalog.analyse(view.id(), view.definition(), KeyMatches.COUNTED);
        Choice counting = choose(view.id(), name, view.settings(), counted);
        // Choosing also registers the view with its logs, so the choice that stands is made last.
        return counting.installation().layout().equals(layout)
                ? counting
                : choose(view.id(), name, view.settings(), analysis);
    }

    Choice choose(long id, QualifiedName name, ViewSettings settings, Analysis analysis) {
        LogNeeds needs = new LogNeeds(catalog, analysis, false);
        List<Problem> problems = needs.problems();
        if (problems.isEmpty()) {
            Map<Long, StoredLog> stored = catalog.logs().register(id, name, needs.tableIds());
            if (needs.keyedTableIds().stream()
                    .anyMatch(catalog.database().engine().logs()::logEveryUpdate)) {
                throw new FreshetException(
                        ErrorCode.LOG_YOUNGER_THAN_VIEW,
                        "A log was replaced while the view was being built.",
                        "Try again.");
            }
            return new Choice(analysis.fast(id, settings, stored), Maintenance.FAST, problems, needs.tableIds());
        }
        // Without its logs, commits would no longer refresh the view, even completely.
        if (!catalog.commits().enforcesConstraints(id)) {
            catalog.logs().unregister(id);
        }
        Maintenance maintenance = analysis.problems().isEmpty() ? Maintenance.AWAITING_LOGS : Maintenance.COMPLETE_ONLY;
        return new Choice(analysis.completeOnly(id, settings), maintenance, problems, List.of());
    }

    private boolean replaceProgram(long id, StoredProgram before, Installation wanted) {
        return before.layout().equals(wanted.layout())
                && engine().attempt(() -> engine().storage().install(id, wanted.replaceProgram()))
                        .isEmpty();
    }

    StoredView save(
            long id,
            Definition definition,
            StoredProgram program,
            Choice choice,
            @Nullable StoredView old,
            @Nullable String renamedQuery) {
        String reason = choice.problems().isEmpty()
                ? null
                : choice.problems().stream().map(Problem::detail).collect(joining(" "));
        StoredView.Compiled compiled = new StoredView.Compiled(
                program.savedId(),
                choice.installation().routine(),
                choice.maintenance(),
                reason,
                engine().binder().viewsRead(id));
        return catalog.rows()
                .save(StoredView.of(
                        id,
                        definition,
                        renamedQuery,
                        compiled,
                        old == null ? 0 : old.version(),
                        old == null ? catalog.clock().instant() : old.createdAt()));
    }

    void refuseCycle(long id) {
        for (long source : engine().binder().viewsRead(id)) {
            if (catalog.graph().withSources(catalog.view(source)).stream().anyMatch(below -> below.id() == id)) {
                throw new FreshetException(
                        ErrorCode.INVALID_QUERY,
                        "The query reads " + catalog.nameOf(source) + ", so " + catalog.nameOf(id)
                                + " would depend on itself.",
                        "Read the tables under it instead.");
            }
        }
    }

    /** Gives an uninstalled view these columns. Views above it let go meanwhile, and then follow the new types. */
    private QualifiedName fitColumns(StoredView view, ViewSettings settings, Heading heading, boolean remake) {
        long id = view.id();
        ViewStates.State state = catalog.stateOf(id);
        QualifiedName name = state.name();
        if (!state.published()) {
            engine().storage().checkName(name);
            engine().storage()
                    .publish(id, name, catalog.columnsOf(engine().storage().table(id)));
        }
        if (!shows(id, name, heading)
                || (!state.published() && !heading.stamps().isEmpty())) {
            List<Long> shown = catalog.shownTableIds(id);
            List<Long> above = catalog.rows().readersOf(id).stream()
                    .filter(engine().binder()::isBound)
                    .toList();
            above.forEach(reader -> unbind(catalog.awaitTurn(reader)));
            // A log on the stamps serves only the views above, which ask for a new one.
            shown.stream().skip(1).forEach(catalog.logs()::dropLogOn);
            catalog.logs().release(shown.get(0));
            engine().storage().showStamps(id, name, List.of());
            if (!engine().storage().hasColumns(name, heading.columns())) {
                engine().storage().reshape(id, name, heading.columns(), remake);
            }
            engine().storage().showStamps(id, name, heading.stamps());
            engine().states().track(id, name);
            catalog.logs().repair(shown.subList(0, 1));
            above.forEach(reader -> follow(reader, name));
            engine().binder().pin(settings);
        }
        engine().states().track(id, name);
        return name;
    }

    private boolean shows(long id, QualifiedName name, Heading heading) {
        return engine().storage().hasColumns(name, heading.columns())
                && engine().storage().stamps(id).equals(heading.stamps());
    }

    private void follow(long reader, QualifiedName source) {
        try {
            reconcile(catalog.view(reader), false, false);
        } catch (FreshetException refusal) {
            throw reliedOn(source, refusal);
        }
    }

    static FreshetException reliedOn(QualifiedName source, FreshetException refusalOfReader) {
        return new FreshetException(
                ErrorCode.VIEW_IN_USE,
                "Another view relies on the columns of " + source + ". " + refusalOfReader.getMessage(),
                "Redefine or drop that view first.");
    }
}
