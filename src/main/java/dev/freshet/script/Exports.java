package dev.freshet.script;

import dev.freshet.compiler.validate.LogOption;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.ViewEngine;
import dev.freshet.engine.ViewSettings;
import dev.freshet.log.LogStatus;
import dev.freshet.oracle.script.ExportedView;
import dev.freshet.oracle.script.Recurrence;
import dev.freshet.oracle.script.ScriptDialect;
import dev.freshet.schedule.Schedules;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.SqlNames;
import dev.freshet.timing.Schedule;
import dev.freshet.view.Build;
import dev.freshet.view.Catalog;
import dev.freshet.view.Definition;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.StoredView;
import dev.freshet.view.ViewRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Writes the scripts of views and logs, in their database's own dialect or in the foreign one. */
@Service
public record Exports(ScriptDialect foreign, Schedules schedules) {
    private static final String TRANSLATED_VENDOR = "postgresql";

    /** With no dialect, in the database's own. */
    public String view(Catalog catalog, String reference, @Nullable String dialect) {
        StoredView view = catalog.view(reference);
        if (!isForeign(catalog, dialect)) {
            List<String> parts = new ArrayList<>(catalog.logs().reports().scriptsFor(view.id()));
            parts.add(catalog.reports().script(reference));
            return String.join("\n", parts);
        }
        Schedule schedule = schedules.ofView(catalog, view.id());
        QueryBinder binder = catalog.engine().binder();
        return trying(catalog, view.definition(), trial -> {
            // The bound definition has followed any renames.
            boolean bound = binder.isBound(view.id());
            String renamed = view.renamedQuery();
            if (!bound && renamed != null) {
                binder.bindRenamed(trial, renamed);
            } else if (!bound) {
                binder.bind(trial, view.query());
            }
            return write(
                    catalog,
                    catalog.nameOf(view.id()),
                    bound ? view.id() : trial,
                    view.definition(),
                    catalog.commits().of(view.id()),
                    catalog.realTime().isOn(view.id()),
                    schedule);
        });
    }

    /** The foreign script of a view that need not exist, unless the database's own dialect is asked for. */
    public Optional<String> definition(Catalog catalog, ViewRequest request, @Nullable String dialect) {
        if (!isForeign(catalog, dialect)) {
            return Optional.empty();
        }
        Definition definition = Definition.of(catalog.database(), request);
        QualifiedName name = definition.resolve(request.name());
        return Optional.of(trying(catalog, definition, trial -> {
            catalog.engine().binder().bind(trial, definition.query());
            return write(catalog, name, trial, definition, request.refreshOn(), request.realTime(), request.schedule());
        }));
    }

    public String log(Catalog catalog, String reference, @Nullable String dialect) {
        if (!isForeign(catalog, dialect)) {
            return catalog.logs().reports().script(reference);
        }
        LogStatus log = catalog.logs().reports().show(reference);
        // Oracle refuses a key column in the list of a log that records the key.
        List<String> columns = log.columns().stream()
                .filter(column -> !log.options().contains(LogOption.PRIMARY_KEY)
                        || !log.keyColumns().contains(column))
                .map(SqlNames::parseOne)
                .toList();
        return foreign.writeLog(log.table(), log.options(), columns, log.newValues());
    }

    static void requireTranslatable(Catalog catalog, ScriptDialect foreign) {
        String vendor = catalog.database().engine().vendor();
        if (!vendor.equals(TRANSLATED_VENDOR)) {
            throw new FreshetException(
                    ErrorCode.UNSUPPORTED_OPTION,
                    "SQL is translated between " + foreign.name() + " and " + TRANSLATED_VENDOR + ", and "
                            + catalog.database().name() + " is " + vendor + ".",
                    "Define its views through the API, in its own SQL.");
        }
    }

    private boolean isForeign(Catalog catalog, @Nullable String dialect) {
        String own = catalog.database().engine().vendor();
        if (dialect == null || dialect.equalsIgnoreCase(own)) {
            return false;
        }
        if (!dialect.equalsIgnoreCase(foreign.name())) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "There is no script in the dialect " + dialect + ".",
                    "Use dialect=" + own + (own.equals(TRANSLATED_VENDOR) ? " or dialect=" + foreign.name() : "")
                            + ".");
        }
        requireTranslatable(catalog, foreign);
        return true;
    }

    /** The work gets an id under which to bind a query. */
    private static String trying(Catalog catalog, Definition definition, Function<Long, String> work) {
        ViewEngine engine = catalog.engine();
        return catalog.database().inTrial(() -> {
            engine.binder().pin(definition.settings());
            return work.apply(engine.states().nextId());
        });
    }

    private String write(
            Catalog catalog,
            QualifiedName name,
            long boundId,
            Definition definition,
            RefreshOn refreshOn,
            boolean realTime,
            @Nullable Schedule schedule) {
        ViewEngine engine = catalog.engine();
        QueryBinder binder = engine.binder();
        List<Long> checkIds = new ArrayList<>();
        for (String check : definition.checks()) {
            long id = engine.states().nextId();
            binder.bind(id, "SELECT 1 AS checked FROM " + binder.definition(boundId) + " WHERE (" + check + "\n)");
            checkIds.add(id);
        }
        // With no search path, every table and every function of the user's is printed with its schema.
        binder.pin(new ViewSettings(List.of(), definition.settings().timeZone()));
        return foreign.write(new ExportedView(
                name,
                binder.canonical(boundId).orElseThrow(),
                definition.settings().timeZone(),
                definition.refreshMethod(),
                refreshOn == RefreshOn.COMMIT,
                realTime,
                definition.build() == Build.DEFERRED,
                recurrence(schedule),
                schedule instanceof Schedule.Cron cron ? cron.zone().getId() : "",
                definition.indexes(),
                checkIds.stream().map(id -> binder.canonical(id).orElseThrow()).toList(),
                catalog.database().engine().tables(),
                relation -> engine.states().idOf(relation).isPresent()));
    }

    /** A bound on staleness is kept by refreshing twice within it. */
    private static Recurrence recurrence(@Nullable Schedule schedule) {
        if (schedule instanceof Schedule.Cron cron) {
            return new Recurrence.Cron(cron.expression());
        }
        if (schedule instanceof Schedule.MaxStaleness staleness) {
            return new Recurrence.Every(
                    Duration.ofSeconds(Math.max(1, staleness.bound().toSeconds() / 2)));
        }
        return schedule instanceof Schedule.Every every
                ? new Recurrence.Every(every.interval())
                : new Recurrence.Never();
    }
}
