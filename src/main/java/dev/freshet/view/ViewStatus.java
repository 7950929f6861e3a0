package dev.freshet.view;

import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Backlog;
import dev.freshet.engine.Staleness;
import dev.freshet.engine.ViewStates;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.TableColumn;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A view on one snapshot.
 *
 * @param overtaken whether it is stale although nothing is pending, because time has changed its result
 * @param obstacles why it needs a complete refresh; empty unless it does
 * @param definitionProblems why the service could not apply a definition that was given in SQL
 * @param storage the table that holds its rows
 * @param sources the Freshet views that it reads
 * @param readers the Freshet views that read it
 */
public record ViewStatus(
        StoredView view,
        RefreshOn refreshOn,
        boolean realTime,
        ViewStates.State state,
        List<TableColumn> columns,
        Staleness staleness,
        boolean overtaken,
        List<Problem> obstacles,
        List<Problem> definitionProblems,
        @Nullable LastFailure lastFailure,
        Backlog pending,
        QualifiedName storage,
        List<Source> sources,
        List<QualifiedName> readers) {

    /** Whether its definition cannot be applied, or no refresh has succeeded since one failed. */
    public boolean isFailing() {
        Instant refreshed = state.refreshedAt();
        return !definitionProblems.isEmpty()
                || (lastFailure != null
                        && (refreshed == null || lastFailure.startedAt().isAfter(refreshed)));
    }

    /** A view's query reads a source as it is stored, so its staleness is the view's own only if it is real-time. */
    public record Source(QualifiedName name, Staleness staleness) {}
}
