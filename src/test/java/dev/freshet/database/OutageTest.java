package dev.freshet.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.PrivatePostgres;
import dev.freshet.support.Reply;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class OutageTest {
    @Test
    void aDatabaseThatIsDownStopsNoOtherAndIsUsedOnceItReturns() {
        try (PrivatePostgres sales = Postgres.startPrivate(Map.of())) {
            sales.stop();
            String own = Postgres.shared().createDatabase();
            Map<String, String> settings = Postgres.shared().serviceSettings(own);
            settings.put("FRESHET_DATABASES_SALES2_URL", sales.jdbcUrl(Postgres.DATABASE));
            settings.put("FRESHET_DATABASES_SALES2_USERNAME", Postgres.OWNER);
            settings.put("FRESHET_DATABASES_SALES2_PASSWORD", Postgres.PASSWORD);
            settings.put("FRESHET_POOL_TIMEOUT", "1s");

            try (ServiceProcess service = ServiceProcess.start(settings)) {
                Api api = service.api();
                assertOnlySalesIsDown(api);

                sales.start();
                await().until(() -> api.on("Sales2").get("echo/query").status() == 200);
                try (Sql sql = sales.owner(Postgres.DATABASE)) {
                    assertThat(sql.number("SELECT count(*) FROM freshet_catalog.flyway_schema_history"))
                            .isPositive();
                }

                sales.crash();
                assertOnlySalesIsDown(api);
                sales.start();
                await().until(() -> api.on("sales2").get("echo/query").status() == 200);
                assertThat(service.output()).doesNotContain(Postgres.PASSWORD);
            }
        }
    }

    @Test
    void aKilledServicesStatementEndsSoonAfterIt() {
        String database = Postgres.shared().createDatabase();
        String sleeping =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
        try (ServiceProcess service = ServiceProcess.start(Postgres.shared().serviceSettings(database));
                Sql sql = Postgres.shared().owner(database)) {
            var request = CompletableFuture.runAsync(() -> service.api().post("echo/sleep"));
            await().until(() -> sql.number(sleeping) == 1);

            service.kill();

            await().until(() -> sql.number(sleeping) == 0 && request.isCompletedExceptionally());
        }
    }

    @Test
    void healthFollowsTheServicesOwnDatabase() {
        try (PrivatePostgres own = Postgres.startPrivate(Map.of())) {
            own.stop();
            Map<String, String> settings = own.serviceSettings(Postgres.DATABASE);
            settings.put("freshet.pool.timeout", "500ms");
            try (TestService service = TestService.start(settings)) {
                service.api().get("/actuator/health").require(503);

                own.start();

                await().until(() -> service.api().get("/actuator/health").status() == 200);
                assertThat(service.api().get("/actuator/prometheus").text())
                        .contains(
                                "hikaricp_connections_active{pool=\"default\"}", "http_server_requests_seconds_count");
            }
        }
    }

    private static void assertOnlySalesIsDown(Api api) {
        Reply refusal = api.on("sales2").get("echo/query");
        assertThat(refusal.requireProblem(ErrorCode.DATABASE_UNAVAILABLE)
                        .path("detail")
                        .asString())
                .contains("sales2");
        assertThat(refusal.header("Retry-After")).isNotEmpty();
        api.get("echo/query").require(200);
        api.get("/actuator/health").require(200);
        JsonNode databases = api.get("/api/v1/databases").require(200);
        assertThat(databases.findValuesAsString("name")).containsExactly("default", "sales2");
        assertThat(databases.findValuesAsString("reachable")).containsExactly("true", "false");
    }
}
