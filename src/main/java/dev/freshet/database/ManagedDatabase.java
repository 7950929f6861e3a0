package dev.freshet.database;

import com.zaxxer.hikari.HikariDataSource;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Engine;
import dev.freshet.engine.SessionEngine.Failure;
import dev.freshet.engine.SessionEngine.Isolation;
import dev.freshet.engine.Vendor;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One database that Freshet manages. Its engine and repositories join the calling thread's transaction, and so does
 * a nested call for one. It is migrated on first use, so any call but {@link #name} fails while it has never been
 * reached.
 */
public final class ManagedDatabase {
    private static final int ROUTINES_PER_CONNECTION = 5;

    private final AtomicLong routinesInstalled = new AtomicLong();
    private final String name;
    private final HikariDataSource pool;
    private final SilenceWatch silence;
    private final Admission admission;
    private final Engine engine;
    private final Repositories repositories;
    private final PlainSql plainSql;
    private final Transactions transactions;
    private final PatientDdl ddl;
    private final FirstUse migration;
    private final List<BackgroundTask> tasks = new CopyOnWriteArrayList<>();
    private volatile @Nullable FreshetException refusal;

    ManagedDatabase(
            String name,
            ConnectionSettings connection,
            Vendor vendor,
            DatabaseSettings settings,
            MeterRegistry meters) {
        this.name = name;
        Connector connector = new Connector(connection, vendor, settings.pool().silenceTimeout());
        pool = ConnectionPools.open(name, connector, settings.pool(), meters);

        admission = new Admission(
                name,
                settings.pool().requestShare(),
                settings.pool().timeout().plus(settings.ddl().patience()));
        engine = vendor.engine(pool);
        repositories = new Repositories(pool, vendor.catalogDialect());
        plainSql = new PlainSql(
                pool,
                engine.session(),
                vendor.catalogDialect().getArraySupport().isSupported());
        transactions = new Transactions(pool, engine.session());
        ddl = new PatientDdl(transactions, engine.session(), admission, settings.ddl());
        migration = new FirstUse(engine.session()::migrate);
        silence = new SilenceWatch(this, connector, settings.pool().silenceTimeout());
    }

    public String name() {
        return name;
    }

    /** For how long DDL keeps trying to get a lock. */
    public Duration ddlPatience() {
        return ddl.patience();
    }

    public Admission admission() {
        return admission;
    }

    /** A new task, which stops when the database is closed. */
    public BackgroundTask background(String task) {
        BackgroundTask created = new BackgroundTask(this, task);
        tasks.add(created);
        return created;
    }

    public Engine engine() {
        ensureUsable();
        return engine;
    }

    public DataSource dataSource() {
        ensureUsable();
        return pool;
    }

    public <R> R repository(Class<R> type) {
        ensureUsable();
        return repositories.get(type);
    }

    public PlainSql plainSql() {
        ensureUsable();
        return plainSql;
    }

    /** At READ COMMITTED. */
    public <T> T inTransaction(Supplier<T> work) {
        ensureUsable();
        return transactions.commit(Isolation.STATEMENT, work);
    }

    /** At REPEATABLE READ. The work's first query takes the snapshot, so it can lock tables before that. */
    public <T> T inSnapshot(Supplier<T> work) {
        ensureUsable();
        return transactions.commit(Isolation.SNAPSHOT, work);
    }

    /** Undoes the work afterwards. Inside another transaction it rolls back to a savepoint. */
    public <T> T inRolledBackTransaction(Supplier<T> work) {
        ensureUsable();
        return transactions.rollBack(Isolation.STATEMENT, work);
    }

    /** As {@link #inSnapshot}, and undoes the work afterwards. */
    public <T> T inRolledBackSnapshot(Supplier<T> work) {
        return inSnapshot(() -> inRolledBackTransaction(work));
    }

    /**
     * At READ COMMITTED, with short lock waits. After a lock timeout, deadlock or serialization failure the work runs
     * again, for a bounded time, and then {@code LOCK_TIMEOUT} names the blocker. A nested call is not retried.
     */
    public <T> T ddl(Supplier<T> work) {
        ensureUsable();
        return ddl.run(Isolation.STATEMENT, work);
    }

    /** As {@link #ddl}, at REPEATABLE READ. */
    public <T> T ddlInSnapshot(Supplier<T> work) {
        ensureUsable();
        return ddl.run(Isolation.SNAPSHOT, work);
    }

    /** Tries DDL out: as {@link #ddl}, and undoes the work afterwards. */
    public <T> T inTrial(Supplier<T> work) {
        return ddl(() -> inRolledBackTransaction(work));
    }

    public void runInTransaction(Runnable work) {
        inTransaction(returningTrue(work));
    }

    /** For bookkeeping that a crash may lose: its commit does not wait for the disk. */
    public void runInLazyTransaction(Runnable work) {
        runInTransaction(() -> {
            engine.views().runner().commitLazily();
            work.run();
        });
    }

    public void runInSnapshot(Runnable work) {
        inSnapshot(returningTrue(work));
    }

    /** As {@link #inSnapshot}, for work whose first statement is the engine's {@code lockForRefresh}. */
    public void runRefresh(Runnable work) {
        ensureUsable();
        transactions.commitRefresh(returningTrue(work));
    }

    public void runDdl(Runnable work) {
        ddl(returningTrue(work));
    }

    public void runDdlInSnapshot(Runnable work) {
        ddlInSnapshot(returningTrue(work));
    }

    /**
     * Renews the connections now and then. A backend keeps the plans of every routine that it has run, even a dropped
     * one, and goes through them all at each change to the schema, so each new view would take longer than the last.
     */
    public void noteRoutineInstalled() {
        if (routinesInstalled.incrementAndGet() % ROUTINES_PER_CONNECTION == 0) {
            pool.getHikariPoolMXBean().softEvictConnections();
        }
    }

    /** Looks whether a later release has taken the database over. While one has, every other call is refused. */
    public void checkCatalog() {
        notingRefusal(() -> {
            migration.ensureDone();
            engine.session().refuseNewerCatalog();
        });
        refusal = null;
    }

    /** Whether a later release had taken the database over at the last look. */
    public boolean isRefused() {
        return refusal != null;
    }

    /** Why the service leaves the database alone, if it does. */
    public Optional<Problem> refusal() {
        return Optional.ofNullable(refusal).map(newer -> newer.problems().get(0));
    }

    /**
     * Closes the connection on which a thread has been waiting for this long, if there is one, and ends its session on
     * the server.
     */
    public void cutOff(Thread thread, Duration waited) {
        silence.cutOff(thread, waited);
    }

    /** A failure of a build or refresh, as a problem to report. It works even while the database is refused. */
    public Problem describe(RuntimeException failure) {
        return engine.views().runner().describe(failure);
    }

    /** Asks the database whether it answers. */
    public DatabaseStatus status() {
        try {
            return new DatabaseStatus(
                    name, engine.vendor(), true, engine().session().serverVersion(), null);
        } catch (RuntimeException exception) {
            String reason = failureIn(exception).map(Failure::message).orElseGet(exception::getMessage);
            return new DatabaseStatus(name, engine.vendor(), false, null, reason);
        }
    }

    /** What an error from this database means to a user, unless it is a fault of Freshet's. */
    public Optional<Problem> problemIn(Throwable exception) {
        if (exception instanceof FreshetException newer && newer.code() == ErrorCode.CATALOG_TOO_NEW) {
            return Optional.of(newer.problems().get(0));
        }
        return failureIn(exception).flatMap(failure -> DatabaseProblems.of(name, failure));
    }

    Optional<Failure> failureIn(Throwable exception) {
        return engine.session().failureIn(exception);
    }

    /** Whether the last attempt to migrate it gave up waiting for a lock. */
    boolean isMigrationBlocked() {
        return migration
                .failure()
                .flatMap(this::failureIn)
                .filter(PatientDdl::mayPass)
                .isPresent();
    }

    void migrate() {
        ensureUsable();
    }

    void close() {
        tasks.forEach(BackgroundTask::stop);
        engine.session().close();
        pool.close();
        // Last, since closing a pool can wait for a silent connection.
        silence.close();
    }

    private void ensureUsable() {
        FreshetException newer = refusal;
        if (newer != null) {
            throw new FreshetException(newer.problems());
        }
        notingRefusal(migration::ensureDone);
        admission.ensureSeated();
    }

    private void notingRefusal(Runnable check) {
        try {
            check.run();
        } catch (FreshetException failure) {
            if (failure.code() == ErrorCode.CATALOG_TOO_NEW) {
                refusal = failure;
            }
            throw failure;
        }
    }

    private static Supplier<Boolean> returningTrue(Runnable work) {
        return () -> {
            work.run();
            return true;
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
