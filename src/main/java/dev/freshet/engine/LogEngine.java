package dev.freshet.engine;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.Problem;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Optional;

/** Captures a table's changes. A caller claims a log before changing it. */
public interface LogEngine {
    /** The table that a log on this relation belongs on: itself, or the stored rows of a Freshet view. */
    Optional<Table> target(QualifiedName relation);

    /** The name that people know a table by. For the stored rows of a Freshet view, that is the view's. */
    QualifiedName publicName(Table table);

    boolean holdsView(Table table);

    /** Why no log could safely record these columns of the table. */
    List<Problem> refusals(Table table, List<TableColumn> columns);

    /** Why no log could safely record the changes of the table's inheritance children too. */
    default List<Problem> childRefusals(Table table) {
        return List.of();
    }

    /** The privileges that Freshet's role lacks to put a log on the table. */
    List<Problem> missingPrivileges(Table table);

    /** The publications that would send a new log's entries to subscribers. */
    List<String> publications();

    Optional<Long> logOn(long tableId);

    /** Empty once the table has been dropped. */
    Optional<Table> tableOf(long logId);

    /** The stored columns that the table still has. */
    List<LogLayout.Column> columns(long logId, Table table);

    StoredLog stored(LogLayout log);

    /** Why the log is not capturing every change at present. */
    Optional<Fault> fault(long logId);

    List<DatabaseObject> objects(long logId);

    /** The logs whose table is gone, or that came from another cluster. */
    List<Long> displaced();

    /** The logs, displaced ones apart, whose objects an earlier {@link Generator} wrote. */
    List<Long> outdated();

    /** The part of an upgrade that waits for no writer. It is committed first, so a busy table does not put it off. */
    default void beginUpgrade(LogLayout log) {}

    /** Replaces an outdated log's objects, keeping its entries and its readers' trust. It may be suspended. */
    void upgrade(LogLayout log);

    /** Locks a log until the transaction ends, and makes any registration on an older snapshot start again. */
    void claim(long logId);

    /** As {@link #claim}, but gives false rather than waiting. */
    boolean tryClaim(long logId);

    /** Keeps others from claiming the log until the transaction ends. */
    void share(long logId);

    /** Waits for the table's writers, and keeps new ones and changes to its definition out. */
    void holdWriters(Table table);

    /** Starts capture with no entries, in place of whatever the log had. */
    void install(LogLayout log);

    /** Changes what a healthy log stores and shows, keeping its entries and its readers' trust. */
    void reshape(LogLayout from, LogLayout to);

    /** Makes every trigger fire again. Gives false, having done nothing, where only {@link #install} would do. */
    boolean rearm(LogLayout log);

    /** Extends a healthy log to the children that its table has had since. Its readers then need a complete refresh. */
    default void coverChildren(LogLayout log) {
        throw new UnsupportedOperationException("This vendor has no table inheritance");
    }

    /** The logs whose table has changed in a way that {@link #tend} has yet to see to. */
    default List<Long> untended() {
        return List.of();
    }

    /**
     * Gives new partitions the trigger that they do not inherit, takes former children's off, and captures the table in
     * the way that now suits it. Readers keep their trust, unless a write may have been missed.
     */
    default void tend(LogLayout log) {}

    /**
     * Makes a table's log record even the updates that change no logged column. True if it passed over them until now,
     * in which case this has to be committed before a view's snapshot is taken.
     */
    default boolean logEveryUpdate(long tableId) {
        return false;
    }

    /** Undoes a {@link #logEveryUpdate} that gave true. */
    default void passOverUnchangedUpdates(long logId) {}

    /** Takes everything off the table, and discards the entries. */
    void detach(LogLayout log);

    /** Drops every object of the log. */
    void remove(long logId);

    /** The statements that make a log's objects, for people to read, where the vendor prints them. */
    default Optional<String> script(LogLayout log) {
        return Optional.empty();
    }

    LogReaders readers();

    LogEntries entries();

    record Fault(ErrorCode code, String detail) {}

    /** Something that a log consists of. */
    record DatabaseObject(Role role, String name) {
        public enum Role {
            ORACLE_VIEW,
            ENTRIES,
            INDEX,
            FUNCTION,
            TRIGGER
        }
    }
}
