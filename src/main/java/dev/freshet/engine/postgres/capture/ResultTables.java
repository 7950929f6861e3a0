package dev.freshet.engine.postgres.capture;

import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Goes between a Freshet view and the table that stores its rows, where a log on the view belongs. */
record ResultTables(JdbcClient jdbc) {
    private static final String VIEWS_AND_SOURCES = """
            FROM pg_rewrite r
            JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> r.ev_class
            """;

    Optional<QualifiedName> behind(Table view) {
        List<QualifiedName> sources = jdbc.sql("SELECT DISTINCT n.nspname, c.relname " + VIEWS_AND_SOURCES + """
                        JOIN pg_class c ON c.oid = d.refobjid JOIN pg_namespace n ON n.oid = c.relnamespace
                        WHERE r.ev_class = ?::bigint::oid AND (n.nspname <> 'freshet_internal' OR c.relname !~ '_moment$')
                            AND c.oid <> 'freshet_catalog.view_real_time'::regclass
                        """)
                .param(view.id())
                .query((row, index) -> Member.nameIn(row))
                .list();
        boolean isPublic = !view.name().schema().equals(InternalNames.SCHEMA);
        return sources.stream()
                .filter(source -> isPublic && sources.size() == 1 && InternalNames.isResult(source))
                .findFirst();
    }

    Optional<QualifiedName> viewOver(Table result) {
        return jdbc.sql("SELECT n.nspname, c.relname " + VIEWS_AND_SOURCES + """
                        JOIN pg_class c ON c.oid = r.ev_class JOIN pg_namespace n ON n.oid = c.relnamespace
                        WHERE d.refobjid = ?::bigint::oid AND n.nspname <> 'freshet_internal'
                        ORDER BY c.oid LIMIT 1
                        """)
                .param(result.id())
                .query((row, index) -> Member.nameIn(row))
                .optional();
    }
}
