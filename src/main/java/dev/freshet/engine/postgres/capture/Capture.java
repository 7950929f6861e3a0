package dev.freshet.engine.postgres.capture;

import dev.freshet.engine.LogLayout;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.TableColumn;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A log's functions and triggers, for the tables that it covers now. */
record Capture(JdbcClient jdbc, Statements statements, CaptureCatalog catalog) {
    /** The functions that suit the triggers as they are. */
    List<String> functions(LogLayout log) {
        return functions(log, mode("present_mode", log));
    }

    Coverage coverage(LogLayout log) {
        return Coverage.of(jdbc, log.table(), catalog.namesMembers(log.id()));
    }

    /** Makes the functions and triggers anew, in the mode that now suits the table. Its writers have been held. */
    void arm(LogLayout log) {
        CaptureMode mode = mode("wanted_mode", log);
        TriggerSql sql = new TriggerSql(log, mode);
        Coverage coverage = coverage(log);
        List<QualifiedName> members = coverage.tables();
        Set<QualifiedName> unguarded = new LinkedHashSet<>(members);
        statements.executeAll(functions(log, mode));
        for (CaptureCatalog.Trigger trigger : catalog.triggers(log.id())) {
            if (!sql.names().contains(trigger.name()) && members.contains(trigger.table())) {
                // One that was renamed, or is of another mode, would log each change twice.
                statements.execute("DROP TRIGGER " + Quoting.name(trigger.name()) + " ON " + trigger.table());
            } else if (!trigger.perRow() && trigger.firing()) {
                unguarded.remove(trigger.table());
            }
        }
        coverage.rowTriggerTables().forEach(table -> statements.executeAll(sql.writeTriggers(table)));
        unguarded.forEach(member -> statements.executeAll(sql.truncateTrigger(member)));
        statements.execute("CALL freshet_internal.record_mode(" + log.id() + ", '" + mode + "')");
    }

    /** The statements that would make the triggers as they are. */
    List<String> triggers(LogLayout log) {
        TriggerSql sql = new TriggerSql(log, mode("present_mode", log));
        Coverage coverage = coverage(log);
        return Stream.concat(
                        coverage.rowTriggerTables().stream().map(sql::writeTriggers),
                        coverage.tables().stream().map(sql::truncateTrigger))
                .flatMap(List::stream)
                .toList();
    }

    boolean isInWantedMode(LogLayout log) {
        return mode("present_mode", log) == mode("wanted_mode", log);
    }

    private List<String> functions(LogLayout log, CaptureMode mode) {
        List<TableColumn> logged =
                log.columns().stream().map(LogLayout.Column::source).toList();
        return new FunctionSql(log, EntrySize.of(jdbc, log.table(), logged), coverage(log), mode).create();
    }

    private CaptureMode mode(String function, LogLayout log) {
        return CaptureMode.valueOf(jdbc.sql("SELECT freshet_internal." + function + "(?)")
                .param(log.id())
                .query(String.class)
                .single());
    }
}
