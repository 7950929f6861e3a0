package dev.freshet.engine;

import dev.freshet.sql.QualifiedName;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Migrations, transactions, lock waits and the meaning of the vendor's errors. */
public interface SessionEngine {
    /** Checks that the server is supported, and brings Freshet's own schemas up to date. It comes before all else. */
    void migrate();

    /** Throws {@code CATALOG_TOO_NEW} if a later release has migrated the database. So does {@link #migrate}. */
    void refuseNewerCatalog();

    String serverVersion();

    /** Sets up the transaction that has just begun, without taking its snapshot. */
    void begin(Isolation isolation);

    /** The same at SNAPSHOT, where {@link ProgramRunner#lockForRefresh} comes next, and may do it in its own round trip. */
    default void beginRefresh() {
        begin(Isolation.SNAPSHOT);
    }

    /** Ends an INSERT outside any transaction, so that it gives its row's {@code id} and does not wait for the disk. */
    default Optional<String> endOfLazyInsert() {
        return Optional.empty();
    }

    /** Has the server keep the plan of a statement that is sent often, where it can. */
    default void keepPlan(PreparedStatement statement) throws SQLException {}

    /** Whether an error has doomed this transaction, so that a commit would roll it back and report success. */
    boolean isDoomed();

    /**
     * Runs the first writes of a transaction, which make tables that it goes on to read on its snapshot. Where a
     * snapshot cannot see a table that is newer than itself, the transaction starts afresh and runs them again.
     */
    default <T> T defining(Supplier<T> work) {
        return work.get();
    }

    /** Where DDL commits by itself, removes or completes what an interrupted transaction left behind. */
    default void recover() {}

    /** Closes any connections of its own. */
    default void close() {}

    /** Bounds each lock wait in this transaction, and labels it so that {@link #blockersOf} can find it. */
    void limitLockWaits(Duration limit, String label);

    /** The sessions that the labelled transaction is waiting for at this moment. */
    List<Blocker> blockersOf(String label);

    /** What the database's error, anywhere among an exception's causes, means. */
    Optional<Failure> failureIn(Throwable exception);

    /** The schemas in which this connection finds unqualified names, as they are stored. */
    List<String> defaultSearchPath();

    /** The time zone of the database, whatever the JVM's is. */
    String defaultTimeZone();

    /** The existing relation with this name, by the default search path where it has one part. */
    Optional<QualifiedName> resolve(List<String> parts);

    enum Isolation {
        /** Each statement sees what was committed before it. */
        STATEMENT,
        /** Every statement sees one snapshot. */
        SNAPSHOT
    }

    /**
     * A session that holds a lock.
     *
     * @param yieldsAfter for background maintenance, how long a wait makes it give way
     */
    record Blocker(String description, @Nullable Duration yieldsAfter) {}

    /** An error from the database, in its own words. */
    record Failure(Kind kind, String message) {
        public enum Kind {
            /** The connection was refused or lost, or the server is short of a resource. */
            UNAVAILABLE,
            /** The server answers, and does not accept the user, password or database name. */
            LOGIN_REFUSED,
            LOCK_TIMEOUT,
            /** A deadlock or serialization failure, after which the same transaction may succeed. */
            CONFLICT,
            PRIVILEGE,
            /** A value that the database cannot hold. */
            BAD_VALUE,
            OTHER
        }
    }
}
