package dev.freshet.engine.postgres.capture;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What PostgreSQL leaves undone when a table joins or leaves a logged one. */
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

    List<Long> logs() {
        return jdbc.sql("SELECT log_id FROM (" + WANTED + ") wanted UNION " + ModeUpkeep.LOGS + " ORDER BY 1")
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
