package dev.freshet.engine.mariadb;

import static java.util.stream.Collectors.toMap;

import dev.freshet.compiler.derive.IndexAdvisor;
import dev.freshet.compiler.derive.KeyMatches;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Stamp;
import dev.freshet.compiler.plan.ColumnFactory;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.program.IndexAdvice;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.Analysis;
import dev.freshet.engine.Installation;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.ViewCompiler;
import dev.freshet.engine.ViewSettings;
import dev.freshet.engine.mariadb.program.InstalledProgram;
import dev.freshet.engine.mariadb.program.MariaDbProgram;
import dev.freshet.engine.mariadb.read.DefinitionReader;
import dev.freshet.engine.mariadb.read.Lexer;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Reads a bound query, and derives how to maintain it. */
record MariaDbCompiler(Server server, MariaDbTables tables, ViewObjects objects) implements ViewCompiler {
    @Override
    public Analysis analyse(QualifiedName definition, Predicate<String> constrained, KeyMatches keyMatches) {
        List<TableColumn> shown = fitted(shownBy(definition));
        // The reader makes only names that need no quotes.
        ColumnFactory columns = new ColumnFactory(UnaryOperator.identity());
        try {
            DefinitionReader reader = new DefinitionReader(server, tables, objects, columns);
            MaintenancePlan plan = MaintenancePlan.of(reader.read(definition, shown), columns);
            reader.checkColumnsRead(plan);
            checkProgram(definition, shown, plan);
            return new Analysis(this, shown, List.of(), Optional.of(plan));
        } catch (FreshetException refusal) {
            return new Analysis(this, shown, refusal.problems(), Optional.empty());
        }
    }

    @Override
    public List<IndexAdvice> indexAdvice(MaintenancePlan plan) {
        return IndexAdvisor.advise(plan, new MariaDbIndexes(tables));
    }

    @Override
    public Installation completeOnly(
            long viewId, ViewSettings settings, List<TableColumn> columns, List<Stamp> stamps) {
        return program(viewId, settings, columns).completeOnly(objects.current(viewId, ViewObjects.Part.QUERY));
    }

    @Override
    public Installation fast(
            long viewId,
            ViewSettings settings,
            List<TableColumn> columns,
            MaintenancePlan plan,
            Map<Long, StoredLog> logs) {
        return program(viewId, settings, columns).fast(plan, logs);
    }

    private MariaDbProgram program(long viewId, ViewSettings settings, List<TableColumn> columns) {
        QualifiedName result = objects.current(viewId, ViewObjects.Part.RESULT);
        return new MariaDbProgram(viewId, settings, result, columns, InstalledProgram.of(server, viewId));
    }

    /** Writes the program for logs that do not exist yet, so that what the server would refuse is a reason against FAST. */
    private void checkProgram(QualifiedName definition, List<TableColumn> shown, MaintenancePlan plan) {
        Map<Long, StoredLog> logs = new HashMap<>();
        for (Plan.Scan scan : Plans.scans(plan.root())) {
            Map<Integer, Integer> slots =
                    scan.table().columns().stream().collect(toMap(TableColumn::number, TableColumn::number));
            logs.put(scan.table().id(), new StoredLog(0, Names.internal("log_0"), slots));
        }
        var unused = new MariaDbProgram(0, server.transaction().settings(), definition, shown, Optional.empty())
                .fast(plan, logs);
    }

    private static List<TableColumn> fitted(List<TableColumn> columns) {
        List<ColumnType> types =
                RowSize.fitted(columns.stream().map(TableColumn::type).toList());
        return columns.stream()
                .map(column -> new TableColumn(
                        column.number(), column.name(), types.get(column.number() - 1), column.notNull()))
                .toList();
    }

    /** The server does not say which of its YEAR columns the function YEAR computed, so then all are numbers. */
    private List<TableColumn> shownBy(QualifiedName definition) {
        List<TableColumn> columns = tables.columns(definition);
        boolean callsYear = Lexer.read(objects.viewText(definition).orElse(""))
                .anywhere((run, index) ->
                        run.at(index).is("YEAR") && run.at(index + 1).isParentheses());
        return !callsYear
                ? columns
                : columns.stream()
                        .map(column -> new TableColumn(
                                column.number(), column.name(), Types.computed(column.type()), column.notNull()))
                        .toList();
    }
}
