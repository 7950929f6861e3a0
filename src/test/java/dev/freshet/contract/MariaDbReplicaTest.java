package dev.freshet.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.MariaDb;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Freshet on a second server: a real replica, whose applied changes fire no trigger, or one loaded from a dump. */
@Tag("slow")
class MariaDbReplicaTest {
    private static final String SUMS = "select k, sum(v) as total from t group by k";
    private static final String VIEW = "shop_1.sums";
    private static final String TABLE = """
            CREATE DATABASE shop_1; USE shop_1;
            CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, k varchar(5), v int); INSERT INTO t VALUES (1, 'a', 1)""";

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void aViewOfTheReplicasOwnIsFreshOnlyWhileNothingIsApplied(String vendor) throws IOException {
        try (MariaDb source = MariaDb.startOf(vendor, "--server-id=1", "--log-bin");
                MariaDb replica = MariaDb.startOf(vendor, "--server-id=2");
                Sql onSource = source.connect();
                Sql onReplica = replica.connect()) {
            replica.replicate(source);
            onSource.execute(TABLE);
            replica.catchUpWith(source);
            onReplica.execute("USE shop_1");
            try (TestService service = TestService.start(replica.serviceSettings())) {
                Api api = service.api().on("other");
                api.createView("shop_1", "sums", SUMS).require(201);
                for (String format : List.of("STATEMENT", "ROW")) {
                    onSource.execute(
                            "SET binlog_format = " + format,
                            "INSERT INTO t (k, v) VALUES ('b', 2)",
                            "UPDATE t SET v = v + 1");
                    replica.catchUpWith(source);
                    assertMendedByForce(api, onReplica);
                }

                onReplica.execute("STOP REPLICA");
                assertMendedByForce(api, onReplica);
                assertThat(staleness(api)).isEqualTo("FRESH");

                onSource.execute("UPDATE t SET v = 10");
                onReplica.execute("START REPLICA");
                replica.catchUpWith(source);
                onReplica.execute("STOP REPLICA", "RESET REPLICA ALL");
                assertMendedByForce(api, onReplica);
                assertRefreshesFast(api, onReplica);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void aReplicaOfFreshetsDatabasesFollowsItsSourceAndIsLeftAloneUntilItIsPromoted(String vendor) throws IOException {
        try (MariaDb source = MariaDb.startOf(vendor, "--server-id=1", "--log-bin");
                MariaDb replica = MariaDb.startOf(vendor, "--server-id=2");
                Sql onSource = source.connect();
                Sql onReplica = replica.connect()) {
            replica.replicate(source);
            onSource.execute(TABLE);
            try (TestService service = TestService.start(source.serviceSettings())) {
                Api api = service.api().on("other");
                api.createView("shop_1", "sums", SUMS).require(201);
                assertRefreshesFast(api, onSource);
                api.post("logs/shop_1.t/purge").require(200);
            }
            replica.catchUpWith(source);
            onReplica.execute("USE shop_1");
            assertEqualsQuery(onReplica);
            List<String> instances = onReplica.rows("SELECT * FROM freshet_catalog.instance");

            try (TestService service = TestService.start(replica.serviceSettings())) {
                Api api = service.api().on("other");
                onSource.execute("INSERT INTO t (k, v) VALUES ('c', 3)");
                replica.catchUpWith(source);
                assertLeftAlone(api);
                onReplica.execute("STOP REPLICA");
                assertLeftAlone(api);
                assertThat(onReplica.rows("SELECT * FROM freshet_catalog.instance"))
                        .isEqualTo(instances);

                onReplica.execute("RESET REPLICA ALL");
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> api.get("views").status() == 200);
                assertMendedByForce(api, onReplica);
                assertRefreshesFast(api, onReplica);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void aDumpWithFreshetsDatabasesMovesItsViewsToAnotherServer(String vendor) throws IOException {
        try (MariaDb first = MariaDb.startOf(vendor);
                MariaDb second = MariaDb.startOf(vendor);
                Sql onFirst = first.connect();
                Sql onSecond = second.connect()) {
            Map<String, String> settings = first.serviceSettings();
            onFirst.execute(TABLE);
            try (TestService service = TestService.start(settings)) {
                service.api().on("other").createView("shop_1", "sums", SUMS).require(201);
            }

            second.load(
                    first.dump("shop_1", "--routines", "--databases", "freshet", "freshet_catalog", "freshet_internal"),
                    "mysql");

            onSecond.execute("USE shop_1", "UPDATE t SET v = 2");
            settings.putAll(second.serviceSettings("other"));
            try (TestService service = TestService.start(settings)) {
                assertMendedByForce(service.api().on("other"), onSecond);
                assertRefreshesFast(service.api().on("other"), onSecond);
            }
        }
    }

    private static void assertLeftAlone(Api api) {
        assertThat(api.post("views/" + VIEW + "/refresh")
                        .requireProblem(ErrorCode.DATABASE_UNAVAILABLE)
                        .path("detail")
                        .asString())
                .contains("replica");
    }

    private static void assertMendedByForce(Api api, Sql sql) {
        assertThat(staleness(api)).isEqualTo("NEEDS_COMPLETE");
        api.post("views/" + VIEW + "/refresh", Map.of("method", "FAST")).require(409);
        api.refresh(VIEW, "FORCE");
        assertEqualsQuery(sql);
    }

    private static void assertRefreshesFast(Api api, Sql sql) {
        sql.execute("INSERT INTO t (k, v) VALUES ('z', 5)", "UPDATE t SET v = v + 1");
        api.refresh(VIEW, "FAST");
        assertEqualsQuery(sql);
        assertThat(staleness(api)).isEqualTo("FRESH");
    }

    private static void assertEqualsQuery(Sql sql) {
        assertThat(sql.rows("SELECT * FROM sums")).containsExactlyInAnyOrderElementsOf(sql.rows(SUMS));
    }

    private static String staleness(Api api) {
        return api.get("views/" + VIEW).require(200).path("staleness").asString();
    }
}
