package dev.freshet.database;

import dev.freshet.engine.SessionEngine;
import dev.freshet.engine.SessionEngine.Isolation;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** One database's transactions. The vendor sets the isolation level, since JDBC would set it for the session. */
final class Transactions {
    private static final TransactionDefinition NEW_OR_SAVEPOINT =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NESTED);

    private final JdbcTransactionManager manager;
    private final SessionEngine session;

    @SuppressWarnings("ThreadLocalUsage") // A thread can be in a transaction on each database.
    private final ThreadLocal<Isolation> current = new ThreadLocal<>();

    Transactions(DataSource dataSource, SessionEngine session) {
        manager = new JdbcTransactionManager(dataSource);
        this.session = session;
    }

    boolean isOpen() {
        return current.get() != null;
    }

    <T> T commit(Isolation isolation, Supplier<T> work) {
        return commit(isolation, () -> session.begin(isolation), work);
    }

    <T> T commitRefresh(Supplier<T> work) {
        return commit(Isolation.SNAPSHOT, session::beginRefresh, work);
    }

    private <T> T commit(Isolation isolation, Runnable begin, Supplier<T> work) {
        if (!isOpen()) {
            return run(isolation, begin, () -> unlessDoomed(work.get()), manager::commit);
        }
        if (isolation == Isolation.SNAPSHOT && current.get() != Isolation.SNAPSHOT) {
            throw new IllegalStateException("Work that needs one snapshot cannot join a transaction that has none");
        }
        return work.get();
    }

    <T> T rollBack(Isolation isolation, Supplier<T> work) {
        return run(isolation, () -> session.begin(isolation), work, manager::rollback);
    }

    private <T> T unlessDoomed(T result) {
        if (session.isDoomed()) {
            throw new IllegalStateException("A statement failed and its error was swallowed, so nothing was committed");
        }
        return result;
    }

    private <T> T run(Isolation isolation, Runnable begin, Supplier<T> work, Consumer<TransactionStatus> end) {
        boolean outermost = !isOpen();
        TransactionStatus transaction = manager.getTransaction(NEW_OR_SAVEPOINT);
        T result;
        try {
            if (outermost) {
                current.set(isolation);
                begin.run();
            }
            result = work.get();
        } catch (Throwable failure) {
            abandon(transaction, failure);
            throw failure;
        } finally {
            if (outermost) {
                current.remove();
            }
        }
        end.accept(transaction);
        return result;
    }

    /** On a lost connection the rollback fails too, and must not hide the cause. */
    private void abandon(TransactionStatus transaction, Throwable failure) {
        try {
            manager.rollback(transaction);
        } catch (RuntimeException alsoFailed) {
            failure.addSuppressed(alsoFailed);
        }
    }
}
