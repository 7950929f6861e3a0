package dev.freshet.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.support.Postgres;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.time.Duration;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's own Flyway migrations, which define, alter and drop. They are in {@code src/test/resources/migrations}. */
@Tag("slow")
class FlywayMigrationsTest {
    private static final String BY_TOPIC = "select topic, sum(words) as words from article group by topic";
    private static final String PUBLISHED =
            "select topic, sum(words) as words, count(*) as n from article where not draft group by topic";

    private final Postgres server = Postgres.shared();
    private final String database = server.createDatabase();
    private final Sql sql = server.owner(database);
    private TestService service;

    @AfterEach
    void stop() {
        service.close();
        sql.close();
    }

    @ParameterizedTest(name = "service up: {0}")
    @ValueSource(booleans = {true, false})
    void viewsFollowEachMigration(boolean serviceUp) {
        service = TestService.start(server.serviceSettings(database));
        migrate("1", serviceUp, () -> sql.assertViewEqualsQuery("topics", BY_TOPIC));
        assertMaintained(BY_TOPIC);

        migrate(
                "2",
                serviceUp,
                () -> assertThat(sql.rows("select topic from topics")).contains("art"));
        assertMaintained(BY_TOPIC);

        migrate("3", serviceUp, () -> sql.assertViewEqualsQuery("topics", PUBLISHED));
        assertMaintained(PUBLISHED);

        if (!serviceUp) {
            service.close();
        }
        migrateTo("4");
        assertThat(sql.rows("""
                select relname from pg_class where relnamespace = 'freshet_internal'::regnamespace and relname ~ '_[0-9]'
                union all select proname from pg_proc where pronamespace = 'freshet_internal'::regnamespace and proname ~ '_[0-9]'
                union all select view_name from freshet.views union all select table_name from freshet.logs""")).isEmpty();
    }

    private void migrate(String version, boolean serviceUp, Runnable checkAtOnce) {
        if (!serviceUp) {
            service.close();
        }
        migrateTo(version);
        checkAtOnce.run();
        if (!serviceUp) {
            service = TestService.start(server.serviceSettings(database));
        }
    }

    private void migrateTo(String version) {
        Flyway.configure()
                .dataSource(server.jdbcUrl(database), Postgres.OWNER, Postgres.PASSWORD)
                .locations("classpath:migrations")
                .target(version)
                .load()
                .migrate();
    }

    private void assertMaintained(String query) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(sql.rows(
                                "select view_name, staleness, reason, problems from freshet.views order by id"))
                        .containsExactly("topics|FRESH||{}", "totals|FRESH||{}"));
        sql.execute("update article set words = words + 1");
        service.api()
                .post("views/totals/refresh", Map.of("method", "FAST", "withSources", true))
                .require(200);
        sql.assertViewEqualsQuery("topics", query);
        sql.assertViewEqualsQuery("totals", "select sum(words) as words from topics");
        sql.assertViewEqualsQuery("topic_names", "select topic from topics");
    }
}
