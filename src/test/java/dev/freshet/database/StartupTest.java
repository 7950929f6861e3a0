package dev.freshet.database;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.StartupException;
import dev.freshet.engine.Vendor;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class StartupTest {
    private final Postgres server = Postgres.shared();
    private final ConnectionSettings good =
            new ConnectionSettings(server.jdbcUrl(Postgres.DATABASE), Postgres.OWNER, Postgres.PASSWORD);

    @Test
    void aRefusedLoginStopsTheStart() {
        assertRefused(
                new ConnectionSettings(good.url(), Postgres.OWNER, "wrong"),
                Map.of(),
                "password authentication failed");
    }

    @Test
    void aUserWhoCannotCreateSchemasStopsTheStart() {
        var notOwned = new ConnectionSettings(server.jdbcUrl("postgres"), Postgres.OWNER, Postgres.PASSWORD);

        assertRefused(notOwned, Map.of(), "permission denied");
    }

    @Test
    void aFurtherDatabaseNeedsAPlainUnusedNameAndAKnownVendor() {
        assertRefused(good, Map.of("DEFAULT", good), "cannot be named 'DEFAULT'");
        assertRefused(good, Map.of("a-b", good), "cannot be named 'a-b'");
        assertRefused(good, Map.of("sales", new ConnectionSettings("jdbc:h2:mem:", null, null)), "sales has no URL");
        assertRefused(good, Map.of("sales", new ConnectionSettings(null, "user", null)), "sales has no URL");
    }

    @Test
    void aPasswordBeforeTheHostStopsTheStart() {
        var inUrl = new ConnectionSettings(good.url().replace("//", "//app:secret@"), null, null);

        assertRefused(good, Map.of("sales", inUrl), "sales has a user or password before its host");
    }

    @Test
    void theDemoIsRefusedOnAConfiguredDatabase() {
        Map<String, String> settings = server.serviceSettings(Postgres.DATABASE);
        settings.put("freshet.demo", "true");

        assertThatThrownBy(() -> TestService.start(settings)).hasStackTraceContaining("only on the embedded database");
    }

    @Test
    void aMigrationThatCannotGetItsLocksLeavesTheServiceAliveButUnreadyUntilItCan() {
        String database = server.createDatabase();
        TestService.start(server.serviceSettings(database)).close();
        try (Sql holder = server.owner(database)) {
            holder.execute("begin; lock table freshet_catalog.flyway_schema_history");
            try (TestService service = TestService.start(server.serviceSettings(database))) {
                Api api = service.api();
                api.get("/actuator/health/liveness").require(200);
                api.get("/actuator/health/readiness").require(503);
                api.get("/actuator/health").require(503);

                holder.execute("commit");
                await().until(() -> api.get("/actuator/health/readiness").status() == 200);
                api.get("views").require(200);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "freshet.ddl.lock-timeout, 0",
        "freshet.pool.size, 1",
        "freshet.pool.timeout, 5",
        "freshet.pool.silence-timeout, 15",
        "freshet.refresh.patience, 0",
        "freshet.runs.keep, 0",
        "freshet.runs.max-age, 30",
        "freshet.runs.abandoned-after, 10"
    })
    void aSettingThatCannotWorkStopsTheStart(String setting, String value) {
        Map<String, String> settings = server.serviceSettings(Postgres.DATABASE);
        settings.put(setting, value);
        assertThatThrownBy(() -> TestService.start(settings))
                .rootCause()
                .hasMessageContainingAll(setting.split("\\.", -1));
    }

    private static void assertRefused(ConnectionSettings own, Map<String, ConnectionSettings> further, String reason) {
        var settings = new DatabaseSettings(
                further,
                new DatabaseSettings.Pool(2, Duration.ofSeconds(1), Duration.ofSeconds(15)),
                new DatabaseSettings.Ddl(Duration.ofSeconds(1), Duration.ofSeconds(1)));
        List<Vendor> vendors = List.of(TestService.shared().postgresVendor());

        assertThatThrownBy(() -> new Databases(own, settings, vendors, new SimpleMeterRegistry()).afterPropertiesSet())
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason);
    }
}
