package dev.freshet.engine;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.sql.QualifiedName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Runs views' routines. The locking methods take no snapshot, so they can open a transaction that needs one. */
public interface ProgramRunner {
    /** Bounds every wait for a lock in the rest of the transaction. */
    void limitLockWaits(Duration limit);

    /** Lets the transaction commit without waiting for the disk. */
    void commitLazily();

    /** Queues behind any refresh or redefinition of the view, and keeps others out until the transaction ends. */
    void awaitTurn(long viewId);

    /**
     * Takes the views' turns, and keeps their tables from being rewritten. It holds up no reader or writer, and is for a
     * transaction that keeps one snapshot.
     */
    void lockForRefresh(List<Long> viewIds, Duration limit);

    void lockRelations(List<QualifiedName> relations);

    /**
     * Runs a routine. A failure is part of the outcome, except for a conflict or a lock timeout, which is thrown. After
     * either, the caller must roll back.
     */
    Outcome run(QualifiedName routine, RefreshMethod method, boolean withPlans);

    /** As {@link #run} with FORCE, but it fails, with no method chosen, wherever FAST would be refused. */
    Outcome forceOrRefuse(QualifiedName routine, boolean withPlans);

    /** Checks now the unique indexes that would otherwise be checked at commit. */
    Optional<Problem> checkUniqueness();

    /** Whether this is a clash with another transaction, which a new attempt may not meet. */
    boolean isConflict(RuntimeException failure);

    /** What the server's own error within a failure means for a refresh, if there is one. */
    Optional<Problem> serverProblemIn(RuntimeException failure);

    /** A failure of a refresh's transaction, as a problem to report. */
    default Problem describe(RuntimeException failure) {
        if (failure instanceof FreshetException refusal) {
            return refusal.problems().get(0);
        }
        boolean fromDatabase = failure instanceof DataAccessException || failure instanceof TransactionException;
        return serverProblemIn(failure)
                .orElseGet(() -> Problem.of(
                        fromDatabase ? ErrorCode.REFRESH_INTERRUPTED : ErrorCode.INTERNAL_ERROR,
                        "The refresh was cut short, and changed nothing.",
                        "Refresh again. The service's log has the cause."));
    }
}
