package dev.freshet.oracle.script;

import dev.freshet.engine.DeclaredIndex;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.Tables;
import dev.freshet.sql.QualifiedName;
import java.util.List;
import java.util.function.Predicate;

/**
 * A view, to be written in another dialect.
 *
 * @param query as {@link QueryBinder#canonical} gives it
 * @param checks likewise, each as the WHERE of a query on the view
 * @param materialized which relations are materialized views themselves
 * @param scheduleZone the zone of a cron schedule
 */
public record ExportedView(
        QualifiedName name,
        String query,
        String timeZone,
        RefreshMethod method,
        boolean onCommit,
        boolean realTime,
        boolean deferred,
        Recurrence schedule,
        String scheduleZone,
        List<DeclaredIndex> indexes,
        List<String> checks,
        Tables tables,
        Predicate<QualifiedName> materialized) {}
