package dev.freshet.engine.postgres.capture;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What a log needs once a table has joined or left its own, or its own has changed. */
record MemberUpkeep(JdbcClient jdbc) {
    /** Until a partition has its TRUNCATE trigger, any rewrite of its file has to be taken for a TRUNCATE. */
    private static final String NEW_PARTITIONS = """
            SELECT c.log_id, format('CALL freshet_internal.guard_member(%s, %s::oid)', c.log_id, t.oid) AS statement
            FROM freshet_catalog.log_capture c
            JOIN pg_class root ON root.oid = c.relation AND root.relkind = 'p'
            CROSS JOIN unnest(freshet_internal.members_of(c.log_id)) m
            JOIN pg_class t ON t.oid = m.relation
            WHERE m.guard IS NULL AND m.triggers IS NOT NULL AND t.oid <> root.oid AND t.relkind <> 'f'
                AND pg_has_role(t.relowner, 'USAGE') AND NOT freshet_internal.was_restored(c)
            """;

    /** A table that no longer inherits keeps its triggers. */
    private static final String FORMER_CHILDREN = """
            SELECT parent.log_id, format('DROP TRIGGER IF EXISTS %I ON %s', g.tgname, g.tgrelid::regclass)
            FROM (SELECT c.log_id, freshet_internal.table_tree(c.relation) AS tree
                  FROM freshet_catalog.log_capture c
                  JOIN pg_class root ON root.oid = c.relation AND root.relkind = 'r'
                  JOIN pg_attribute a ON a.attrelid = c.entries_oid AND a.attname = 'part'
                  OFFSET 0) parent
            JOIN pg_depend d ON d.classid = 'pg_trigger'::regclass AND d.refclassid = 'pg_proc'::regclass
                AND d.refobjid = freshet_internal.trigger_function(parent.log_id)
            JOIN pg_trigger g ON g.oid = d.objid AND g.tgrelid <> ALL (parent.tree)
            JOIN pg_class t ON t.oid = g.tgrelid AND pg_has_role(t.relowner, 'USAGE')
            """;

    private static final String WANTED = NEW_PARTITIONS + "UNION ALL\n" + FORMER_CHILDREN;

    /** Triggers that someone has disabled or dropped are left as they are. */
    private static final String CHANGED_TABLES = """
            SELECT c.log_id FROM freshet_catalog.log_capture c LEFT JOIN freshet_catalog.log_mode m USING (log_id)
            WHERE CASE WHEN freshet_internal.wanted_mode(c.log_id) <> freshet_internal.present_mode(c.log_id)
                           OR m.by_statement AND m.column_versions <> freshet_internal.column_versions(c.relation)
                       THEN (SELECT fault_code IS NULL OR fault_detail = (freshet_internal.statement_fault(c.log_id)).detail
                             FROM freshet_internal.capture_state(c.log_id)) END
            """;

    boolean isSound(long logId) {
        return stateMeets(logId, "fault_code IS NULL");
    }

    /** Whether its only fault is that statement triggers did not suit its table. */
    boolean mayHaveMissedWrites(long logId) {
        return stateMeets(logId, "fault_detail = (freshet_internal.statement_fault(:log)).detail");
    }

    private boolean stateMeets(long logId, String condition) {
        return jdbc.sql("SELECT (" + condition + ") IS TRUE FROM freshet_internal.capture_state(:log)")
                .param("log", logId)
                .query(Boolean.class)
                .single();
    }

    List<Long> logs() {
        return jdbc.sql("SELECT log_id FROM (" + WANTED + ") wanted UNION " + CHANGED_TABLES + " ORDER BY 1")
                .query((row, index) -> row.getLong(1))
                .list();
    }

    List<String> statements(long logId) {
        return jdbc.sql("SELECT statement FROM (" + WANTED + ") wanted WHERE log_id = ? ORDER BY 1")
                .param(logId)
                .query((row, index) -> row.getString(1))
                .list();
    }
}
