package dev.freshet.engine.postgres;

import dev.freshet.compiler.derive.IndexAdvisor;
import dev.freshet.compiler.derive.KeyMatches;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Stamp;
import dev.freshet.compiler.plan.ColumnFactory;
import dev.freshet.compiler.plan.Query;
import dev.freshet.compiler.plan.Revisions;
import dev.freshet.compiler.program.IndexAdvice;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.Analysis;
import dev.freshet.engine.DeepStack;
import dev.freshet.engine.Installation;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.Tables;
import dev.freshet.engine.ViewCompiler;
import dev.freshet.engine.ViewSettings;
import dev.freshet.engine.postgres.program.PostgresDialect;
import dev.freshet.engine.postgres.program.PostgresProgram;
import dev.freshet.engine.postgres.program.Rehearsal;
import dev.freshet.engine.postgres.program.TypeCatalog;
import dev.freshet.engine.postgres.read.DefinitionReader;
import dev.freshet.engine.postgres.read.Probe;
import dev.freshet.engine.postgres.refresh.PostgresRealTime;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Reads a bound query, and derives how to maintain it. */
record PostgresCompiler(DataSource dataSource, JdbcClient jdbc, Tables tables) implements ViewCompiler {
    @Override
    public Analysis analyse(QualifiedName definition, Predicate<String> constrained, KeyMatches keyMatches) {
        Table view = tables.find(definition).orElseThrow();
        try {
            MaintenancePlan plan = DeepStack.call(() -> derive(view, constrained, keyMatches));
            return new Analysis(this, view.columns(), List.of(), Optional.of(plan));
        } catch (FreshetException refusal) {
            return new Analysis(this, view.columns(), refusal.problems(), Optional.empty());
        }
    }

    @Override
    public List<IndexAdvice> indexAdvice(MaintenancePlan plan) {
        return DeepStack.call(() -> IndexAdvisor.advise(plan, new PostgresIndexes(jdbc)));
    }

    @Override
    public Installation completeOnly(
            long viewId, ViewSettings settings, List<TableColumn> columns, List<Stamp> stamps) {
        return program(viewId, settings, columns).completeOnly(stamps);
    }

    @Override
    public Installation fast(
            long viewId,
            ViewSettings settings,
            List<TableColumn> columns,
            MaintenancePlan plan,
            Map<Long, StoredLog> logs) {
        return DeepStack.call(() -> program(viewId, settings, columns).fast(plan, logs, new TypeCatalog(jdbc)));
    }

    private PostgresProgram program(long viewId, ViewSettings settings, List<TableColumn> columns) {
        return new PostgresProgram(viewId, settings, columns, new PostgresRealTime(jdbc).isOn(viewId));
    }

    private MaintenancePlan derive(Table view, Predicate<String> constrained, KeyMatches keyMatches) {
        Probe probe =
                new Probe(dataSource, tables, new QualifiedName(InternalNames.SCHEMA, "probe_" + UUID.randomUUID()));
        ColumnFactory columns = new ColumnFactory(PostgresDialect.INSTANCE::quote);
        Revisions revisions = new Revisions();
        Statements statements = new Statements(dataSource);
        Query query = DefinitionReader.read(
                jdbc, tables, probe, new RowTypes(statements, view.name()), view, columns, revisions);
        MaintenancePlan plan = MaintenancePlan.stamped(query, constrained, columns, revisions, keyMatches);
        new Rehearsal(statements, new TypeCatalog(jdbc)).check(view, plan);
        return plan;
    }
}
