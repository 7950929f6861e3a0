package dev.freshet.engine;

import dev.freshet.compiler.derive.KeyMatches;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Stamp;
import dev.freshet.compiler.program.IndexAdvice;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Works out how a query can be maintained, and writes the objects that do it. */
public interface ViewCompiler {
    /**
     * Reads a query that the database has already bound, under the view's own settings. It leaves nothing behind
     * but the types that its layers need, until the view's storage is next guarded or dropped.
     *
     * @param definition a plain view that was created as {@code SELECT * FROM (query) query}
     * @param constrained whether an index or a check may read the column of a given name
     */
    Analysis analyse(QualifiedName definition, Predicate<String> constrained, KeyMatches keyMatches);

    List<IndexAdvice> indexAdvice(MaintenancePlan plan);

    /** The objects of a view that is only ever refreshed completely. */
    Installation completeOnly(long viewId, ViewSettings settings, List<TableColumn> columns, List<Stamp> stamps);

    /** The objects of a view that can be refreshed either way, given a suitable log for each table by its id. */
    Installation fast(
            long viewId,
            ViewSettings settings,
            List<TableColumn> columns,
            MaintenancePlan plan,
            Map<Long, StoredLog> logs);
}
