package dev.freshet.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Vendor;
import dev.freshet.support.Api;
import dev.freshet.support.BlackHole;
import dev.freshet.support.Postgres;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** What holds of every vendor's connections when they go silent, or when the server refuses or limits statements. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ConnectionContract {
    private static final String SUMS = "select k, sum(v) as total from t group by k";
    private static final String ROUTINE_CALL = "SELECT \\* FROM \\S+_refresh\\W?\\(|CALL ";

    private ConnectionSettings direct;
    private BlackHole network;
    private TestService service;
    private Api api;
    private Sql sql;

    /** Starts a server. By the end of {@link #connect}, it limits new sessions' statements to a second. */
    abstract ConnectionSettings start();

    void stop() {}

    /** A session in the schema {@link #schema}, which it makes. */
    abstract Sql connect();

    abstract String schema();

    /** A query that gives 0 after so many seconds, and something else if it is cut short. */
    abstract String sleep(int seconds);

    /** Statements that the server refuses with errors that the pool would take for a broken connection. */
    abstract List<String> refusedStatements();

    @BeforeAll
    void startService() {
        direct = start();
        sql = connect();
        network = new BlackHole(direct.url());
        Map<String, String> settings =
                Postgres.shared().serviceSettings(Postgres.shared().createDatabase());
        settings.putAll(Map.of(
                "freshet.databases.far.url", network.jdbcUrl(),
                "freshet.databases.far.username", direct.username(),
                "freshet.databases.far.password", direct.password(),
                "freshet.pool.silence-timeout", "1h",
                "freshet.refresh.patience", "20s"));
        service = TestService.start(settings);
        api = service.api().on("far");
        sql.execute("create table t (id int primary key, k int, v int)", "insert into t values (1, 1, 1)");
        sql.execute("create table " + schema() + ".counter (n int)", "insert into counter values (0)");
    }

    /** The network knows a routine's call by its text, which a connection may send only the first time. */
    @BeforeEach
    void createView() {
        api.createView(schema(), "sums", SUMS).require(201);
    }

    @AfterEach
    void dropView() {
        api.delete("views/" + schema() + ".sums").require(204);
    }

    @AfterAll
    void stopService() throws IOException {
        if (service != null) {
            service.close();
            network.close();
            sql.close();
            stop();
        }
    }

    @Test
    void aRunOnASilentConnectionEndsAtItsTimeoutAndFreesItsView() {
        sql.execute("update t set v = v + 1");
        network.silenceAfter(ROUTINE_CALL);
        api.post(refresh() + "?timeout=PT2S").requireProblem(ErrorCode.RUN_TIMED_OUT);
        assertThat(network.hasSilenced()).isTrue();
        assertRefreshable();
    }

    @Test
    void aRunOnASilentConnectionCanBeCancelled() {
        sql.execute("update t set v = v + 1");
        network.silenceAfter(ROUTINE_CALL);
        var caller = CompletableFuture.supplyAsync(() -> api.post(refresh()));
        await().until(network::hasSilenced);
        api.post("runs/" + api.get("runs").body().at("/items/0/id") + "/cancel").require(200);
        caller.join().requireProblem(ErrorCode.RUN_CANCELLED);
        assertRefreshable();
    }

    @Test
    void workOnASilentConnectionFailsAndLetsGoOfItsLocks() throws IOException {
        try (Watched watched = new Watched()) {
            watched.network.silenceAfter("n \\+ 100");
            watched.assertUnavailable(() -> watched.database.runInTransaction(
                    () -> watched.jdbc.execute("update " + schema() + ".counter set n = n + 100")));
            sql.execute("update counter set n = n + 1");
            assertThat(sql.number("select n from counter")).isLessThan(100);
        }
    }

    @Test
    void workFailsWhileTheWholeServerIsSilentAndItsLocksGoAfterwards() throws IOException {
        try (Watched watched = new Watched()) {
            watched.assertUnavailable(() -> watched.database.runInTransaction(() -> {
                watched.jdbc.execute("update " + schema() + ".counter set n = n + 100");
                watched.network.silenceAll();
                watched.jdbc.execute("select 1");
            }));
            assertThat(watched.database.status().reachable()).isFalse();
            watched.network.heal();
            sql.execute("update counter set n = n + 1");
            await().until(() -> watched.database.status().reachable());
        }
    }

    @Test
    void aLongStatementOutlastsTheSilenceTimeoutAndTheServersOwn() throws IOException {
        try (Watched watched = new Watched()) {
            assertThat(watched.database.inTransaction(() -> watched.jdbc.queryForObject(sleep(3), Integer.class)))
                    .isZero();
        }
    }

    @Test
    void aRefusedStatementLeavesItsTransactionUsable() {
        ManagedDatabase database = service.bean(Databases.class).get("far");
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        database.runInTransaction(() -> {
            for (String refused : refusedStatements()) {
                assertThatThrownBy(() -> database.inRolledBackTransaction(() -> jdbc.update(refused)))
                        .isInstanceOf(DataAccessException.class)
                        .hasNoSuppressedExceptions();
                assertThat(jdbc.queryForObject("select 1", Integer.class)).isOne();
            }
        });
    }

    private String refresh() {
        return "views/" + schema() + ".sums/refresh";
    }

    private void assertRefreshable() {
        api.refresh(schema() + ".sums", "FAST");
        assertThat(sql.rows("select k, total from sums")).isEqualTo(sql.rows(SUMS));
    }

    /** The same database with no service around it, where a second's silence is too long. */
    private final class Watched implements AutoCloseable {
        private final BlackHole network = new BlackHole(direct.url());
        private final Databases databases = new Databases(
                new ConnectionSettings(network.jdbcUrl(), direct.username(), direct.password()),
                new DatabaseSettings(
                        Map.of(),
                        new DatabaseSettings.Pool(4, Duration.ofSeconds(2), Duration.ofSeconds(1)),
                        new DatabaseSettings.Ddl(Duration.ofSeconds(1), Duration.ofSeconds(1))),
                service.beans(Vendor.class),
                new SimpleMeterRegistry());
        private final ManagedDatabase database = databases.get(Databases.DEFAULT);
        private final JdbcTemplate jdbc;

        Watched() {
            await().atMost(Duration.ofSeconds(30)).until(() -> database.status().reachable());
            jdbc = new JdbcTemplate(database.dataSource());
        }

        void assertUnavailable(Runnable work) {
            assertThatThrownBy(work::run)
                    .satisfies(failure -> assertThat(database.problemIn(failure).map(Problem::code))
                            .contains(ErrorCode.DATABASE_UNAVAILABLE));
        }

        @Override
        public void close() throws IOException {
            databases.destroy();
            network.close();
        }
    }
}
