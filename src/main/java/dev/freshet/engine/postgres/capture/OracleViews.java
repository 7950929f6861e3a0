package dev.freshet.engine.postgres.capture;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.LogLayout;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.UniqueNames;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Keeps each log's {@code mlog$_} view beside its table, with whatever has been granted on it. */
record OracleViews(JdbcClient jdbc, Statements statements) {
    private static final String INVALID_TABLE_DEFINITION = "42P16";

    /** Empty where someone has dropped it. The dependency shows that its number has not passed to another relation. */
    Optional<QualifiedName> find(long logId) {
        return jdbc.sql("""
                        SELECT n.nspname, c.relname
                        FROM freshet_catalog.log_capture l
                        JOIN pg_class c ON c.oid = l.oracle_view
                        JOIN pg_namespace n ON n.oid = c.relnamespace
                        WHERE l.log_id = ? AND EXISTS (
                            SELECT FROM pg_rewrite r
                            JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                            WHERE r.ev_class = c.oid AND d.refclassid = 'pg_class'::regclass
                                AND d.refobjid = to_regclass(?))
                        """)
                .params(logId, new LogNames(logId).entries().sql())
                .query((row, index) -> Member.nameIn(row))
                .optional();
    }

    /** Defines the view afresh, under its existing name or else under one made from its table's. */
    void define(LogLayout log, Optional<QualifiedName> existing, QualifiedName table) {
        QualifiedName view = existing.orElseGet(() -> freeName(table));
        String definition = " VIEW " + view + " AS\n" + new OracleShape(log, true).viewQuery();
        if (existing.isEmpty()) {
            create(view, definition);
        } else {
            replace(view, definition);
        }
        statements.execute("COMMENT ON VIEW " + view + " IS 'Freshet: a materialized view log, in Oracle''s shape'");
        jdbc.sql("UPDATE freshet_catalog.log_capture SET oracle_view = ?::regclass WHERE log_id = ?")
                .params(view.sql(), log.id())
                .update();
    }

    void drop(QualifiedName view) {
        List<String> dependents = dependents(view);
        if (!dependents.isEmpty()) {
            throw inUse(view, dependents);
        }
        statements.execute("DROP VIEW " + view);
    }

    /** The view shows rows that row security or a REVOKE may hide, so it starts with no grants. */
    private void create(QualifiedName view, String definition) {
        statements.executeAll(List.of("CREATE" + definition, StorageSql.revokeDefaultGrants(view)));
    }

    /** Replacing in place keeps dependent objects, but cannot change or reorder columns. */
    private void replace(QualifiedName view, String definition) {
        List<String> dependents = dependents(view);
        if (dependents.isEmpty()) {
            List<String> grants = grants(view);
            statements.execute("DROP VIEW " + view);
            create(view, definition);
            statements.executeAll(grants);
            return;
        }
        try {
            statements.execute("CREATE OR REPLACE" + definition);
        } catch (DataAccessException failure) {
            if (failure.getCause() instanceof SQLException cause
                    && INVALID_TABLE_DEFINITION.equals(cause.getSQLState())) {
                throw inUse(view, dependents);
            }
            throw failure;
        }
    }

    private QualifiedName freeName(QualifiedName table) {
        List<String> taken = jdbc.sql("""
                        SELECT relname::text FROM pg_class WHERE relnamespace = to_regnamespace(:schema) AND relname LIKE 'mlog$%'
                        UNION
                        SELECT typname::text FROM pg_type WHERE typnamespace = to_regnamespace(:schema) AND typname LIKE 'mlog$%'
                        """)
                .param("schema", Quoting.name(table.schema()))
                .query((row, index) -> row.getString(1))
                .list();
        return new QualifiedName(table.schema(), new UniqueNames(taken).claim("mlog$_" + table.name()));
    }

    private List<String> grants(QualifiedName view) {
        return jdbc.sql("""
                        SELECT format('GRANT %s ON %s TO %s%s', a.privilege_type, c.oid::regclass,
                                      CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END,
                                      CASE WHEN a.is_grantable THEN ' WITH GRANT OPTION' END)
                        FROM pg_class c, aclexplode(c.relacl) a
                        WHERE c.oid = ?::regclass AND a.grantee <> c.relowner
                        """)
                .param(view.sql())
                .query((row, index) -> row.getString(1))
                .list();
    }

    private List<String> dependents(QualifiedName view) {
        return jdbc.sql("""
                        SELECT DISTINCT coalesce(r.ev_class::regclass::text, pg_describe_object(d.classid, d.objid, 0))
                        FROM pg_depend d
                        LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
                        WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = ?::regclass AND d.deptype = 'n'
                            AND r.ev_class IS DISTINCT FROM d.refobjid
                        ORDER BY 1
                        """)
                .param(view.sql())
                .query((row, index) -> row.getString(1))
                .list();
    }

    private static FreshetException inUse(QualifiedName view, List<String> dependents) {
        return new FreshetException(
                ErrorCode.LOG_IN_USE,
                view + " would have to be dropped, but it is used by " + String.join(", ", dependents) + ".",
                "Drop what depends on it, and try again.");
    }
}
