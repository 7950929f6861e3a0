package dev.freshet.engine.postgres.capture;

import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Generator;
import dev.freshet.engine.LogEngine;
import dev.freshet.engine.LogEntries;
import dev.freshet.engine.LogLayout;
import dev.freshet.engine.LogReaders;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.Tables;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Logs as triggers that write to a narrow, typed table. */
public final class PostgresLogs implements LogEngine {
    private final JdbcClient jdbc;
    private final Statements statements;
    private final Tables tables;
    private final CaptureCatalog catalog;
    private final OracleViews oracleViews;
    private final ResultTables resultTables;
    private final Eligibility eligibility;
    private final Capture capture;
    private final MemberUpkeep upkeep;

    public PostgresLogs(DataSource dataSource, Tables tables) {
        this.tables = tables;
        jdbc = JdbcClient.create(dataSource);
        statements = new Statements(dataSource);
        catalog = new CaptureCatalog(jdbc);
        oracleViews = new OracleViews(jdbc, statements);
        resultTables = new ResultTables(jdbc);
        eligibility = new Eligibility(jdbc);
        capture = new Capture(jdbc, statements, catalog);
        upkeep = new MemberUpkeep(jdbc);
    }

    @Override
    public Optional<Table> target(QualifiedName relation) {
        return tables.find(relation)
                .map(table -> table.kind() == Table.Kind.VIEW
                        ? resultTables.behind(table).flatMap(tables::find).orElse(table)
                        : table);
    }

    @Override
    public QualifiedName publicName(Table table) {
        return InternalNames.isResult(table.name())
                ? resultTables.viewOver(table).orElse(table.name())
                : table.name();
    }

    @Override
    public boolean holdsView(Table table) {
        return InternalNames.isShown(table.name());
    }

    @Override
    public List<Problem> refusals(Table table, List<TableColumn> columns) {
        return eligibility.refusals(table, columns);
    }

    @Override
    public List<Problem> childRefusals(Table table) {
        return table.inherited() ? eligibility.childRefusals(table) : List.of();
    }

    @Override
    public List<Problem> missingPrivileges(Table table) {
        return eligibility.missingPrivileges(table, publicName(table).schema());
    }

    @Override
    public List<String> publications() {
        return eligibility.publications();
    }

    @Override
    public Optional<Long> logOn(long tableId) {
        return catalog.logOn(tableId);
    }

    @Override
    public Optional<Table> tableOf(long logId) {
        return catalog.tableOf(logId).flatMap(tables::find);
    }

    @Override
    public List<LogLayout.Column> columns(long logId, Table table) {
        return catalog.columns(logId, table);
    }

    @Override
    public StoredLog stored(LogLayout log) {
        Map<Integer, Integer> slots = new TreeMap<>();
        log.columns().forEach(column -> slots.put(column.source().number(), column.slot()));
        return new StoredLog(log.id(), new LogNames(log.id()).entries(), slots, catalog.namesMembers(log.id()));
    }

    @Override
    public Optional<Fault> fault(long logId) {
        return catalog.fault(logId);
    }

    @Override
    public List<DatabaseObject> objects(long logId) {
        List<DatabaseObject> objects = new ArrayList<>();
        oracleViews
                .find(logId)
                .ifPresent(view -> objects.add(new DatabaseObject(DatabaseObject.Role.ORACLE_VIEW, view.sql())));
        objects.addAll(catalog.storage(logId));
        catalog.triggers(logId)
                .forEach(trigger -> objects.add(new DatabaseObject(
                        DatabaseObject.Role.TRIGGER, Quoting.name(trigger.name()) + " ON " + trigger.table())));
        return objects;
    }

    @Override
    public List<Long> displaced() {
        return catalog.displaced();
    }

    @Override
    public List<Long> outdated() {
        return catalog.stamps().stream()
                .filter(CaptureCatalog.Stamps::outdated)
                .map(CaptureCatalog.Stamps::logId)
                .toList();
    }

    /** A writer takes up the new function with its next row. Its numbers are above all that the old one gave. */
    @Override
    public void beginUpgrade(LogLayout log) {
        if (catalog.stamps().stream()
                .anyMatch(stamps -> stamps.logId() == log.id() && stamps.function() < Generator.VERSION)) {
            statements.executeAll(capture.functions(log));
        }
        statements.execute(StorageSql.revokeDefaultGrants(new LogNames(log.id()).entries()));
        oracleViews.find(log.id()).map(StorageSql::revokeDefaultGrants).ifPresent(statements::execute);
    }

    @Override
    public void upgrade(LogLayout log) {
        LogNames names = new LogNames(log.id());
        // A suspended log of release 0.1.0 has no image type, and is made anew when it is resumed.
        if (catalog.exists(names.image()) && !catalog.holdsBatches(log.id())) {
            statements.executeAll(StorageSql.addBatches(log));
            oracleViews.find(log.id()).ifPresent(view -> oracleViews.define(log, Optional.of(view), view));
        }
        statements.execute(StorageSql.guard(names));
    }

    @Override
    public void claim(long logId) {
        // An update, since a lock alone would not fail a transaction that has an older snapshot.
        jdbc.sql("UPDATE freshet_catalog.log SET suspended = suspended WHERE id = ?")
                .param(logId)
                .update();
    }

    @Override
    public boolean tryClaim(long logId) {
        return jdbc.sql("""
                        UPDATE freshet_catalog.log SET suspended = suspended
                        WHERE id = (SELECT id FROM freshet_catalog.log WHERE id = ? FOR NO KEY UPDATE SKIP LOCKED)
                        """).param(logId).update() == 1;
    }

    @Override
    public void share(long logId) {
        jdbc.sql("SELECT FROM freshet_catalog.log WHERE id = ? FOR SHARE")
                .param(logId)
                .query(row -> {});
    }

    @Override
    public void holdWriters(Table table) {
        lock(table, "SHARE ROW EXCLUSIVE");
    }

    @Override
    public void install(LogLayout log) {
        LogNames names = new LogNames(log.id());
        Optional<QualifiedName> view = oracleViews.find(log.id());
        view.filter(found -> catalog.mayHaveDefaultGrants(log.id()))
                .map(StorageSql::revokeDefaultGrants)
                .ifPresent(statements::execute);
        // A log that has covered children always does, since its readers' programs rely on that.
        boolean withChildren = catalog.namesMembers(log.id())
                || (log.table().inherited() && childRefusals(log.table()).isEmpty());
        statements.execute(StorageSql.dropCapture(names));
        statements.execute("ALTER TABLE IF EXISTS " + names.entries() + " RENAME TO "
                + names.retiredEntries().name());
        if (catalog.exists(names.image())) {
            statements.execute("ALTER TYPE " + names.image() + " RENAME TO "
                    + names.retiredImage().name());
        }
        statements.executeAll(StorageSql.create(log, Coverage.of(jdbc, log.table(), withChildren)));
        clearGaps(log.id());
        catalog.recordInstallation(log);
        catalog.recordColumns(log);
        capture.arm(log);
        oracleViews.define(log, view, publicName(log.table()));
        statements.execute("DROP TABLE IF EXISTS " + names.retiredEntries() + " CASCADE");
        statements.execute("DROP TYPE IF EXISTS " + names.retiredImage());
    }

    @Override
    public void reshape(LogLayout from, LogLayout to) {
        if (!catalog.holdsBatches(from.id())) {
            upgrade(from);
        }
        Optional<QualifiedName> view = oracleViews.find(to.id());
        List<String> additions = StorageSql.widen(from, to);
        List<String> removals = StorageSql.narrow(from, to);
        statements.executeAll(additions);
        oracleViews.define(to, view, publicName(to.table()));
        statements.executeAll(removals);
        catalog.recordColumns(to);
        if (!additions.isEmpty() || !removals.isEmpty()) {
            catalog.keepingTrust(to.id(), () -> capture.arm(to));
        } else if (fault(to.id()).isEmpty()) {
            statements.executeAll(capture.functions(to));
        }
    }

    @Override
    public boolean rearm(LogLayout log) {
        // While all three row triggers exist, no logged column can have been dropped or given another type.
        boolean intact = !catalog.displaced().contains(log.id())
                && catalog.triggers(log.id()).stream()
                                .filter(trigger -> trigger.perRow()
                                        && trigger.table().equals(log.table().name()))
                                .count()
                        == 3;
        if (intact) {
            if (capture.coverage(log).kind() == Coverage.Kind.CHILDREN) {
                statements.executeAll(upkeep.statements(log.id()));
            }
            capture.arm(log);
        }
        return intact;
    }

    @Override
    public void coverChildren(LogLayout log) {
        statements.execute("ALTER TABLE " + new LogNames(log.id()).entries() + " ADD part oid");
        capture.arm(log);
    }

    @Override
    public List<Long> untended() {
        return upkeep.logs();
    }

    @Override
    public void tend(LogLayout log) {
        statements.executeAll(upkeep.statements(log.id()));
        new ModeUpkeep(jdbc, tables, catalog, capture).tend(log);
    }

    @Override
    public boolean logEveryUpdate(long tableId) {
        return jdbc.sql("SELECT freshet_internal.log_every_update(?::bigint::oid)")
                .param(tableId)
                .query(Boolean.class)
                .single();
    }

    @Override
    public void passOverUnchangedUpdates(long logId) {
        statements.execute("DROP VIEW IF EXISTS " + new LogNames(logId).everyUpdate());
    }

    @Override
    public void detach(LogLayout log) {
        LogNames names = new LogNames(log.id());
        lock(log.table(), "ACCESS EXCLUSIVE");
        catalog.recordColumns(log);
        statements.execute(StorageSql.dropCapture(names));
        statements.execute("TRUNCATE " + names.entries());
        clearGaps(log.id());
    }

    @Override
    public void remove(long logId) {
        LogNames names = new LogNames(logId);
        statements.execute(StorageSql.dropCapture(names));
        oracleViews.find(logId).ifPresent(oracleViews::drop);
        statements.execute("DROP TABLE IF EXISTS " + names.entries() + " CASCADE");
        statements.execute("DROP TYPE IF EXISTS " + names.image());
        clearGaps(logId);
    }

    @Override
    public Optional<String> script(LogLayout log) {
        List<String> script = new ArrayList<>(StorageSql.create(log, capture.coverage(log)));
        script.addAll(capture.functions(log));
        script.addAll(capture.triggers(log));
        oracleViews
                .find(log.id())
                .ifPresent(
                        view -> script.add("CREATE VIEW " + view + " AS\n" + new OracleShape(log, true).viewQuery()));
        return Optional.of(
                Quoting.comment("The log on " + publicName(log.table()) + ". It relies on its rows in freshet_catalog.")
                        + "\n" + String.join(";\n\n", script) + ";\n");
    }

    @Override
    public LogReaders readers() {
        return new PostgresLogReaders(jdbc);
    }

    @Override
    public LogEntries entries() {
        return new PostgresLogEntries(jdbc, statements);
    }

    private void lock(Table table, String mode) {
        statements.execute("LOCK TABLE " + table.name() + " IN " + mode + " MODE");
    }

    private void clearGaps(long logId) {
        jdbc.sql("DELETE FROM freshet_internal.log_gap WHERE log_id = ?")
                .param(logId)
                .update();
    }
}
