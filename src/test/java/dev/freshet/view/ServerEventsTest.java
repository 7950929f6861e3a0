package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.PrivatePostgres;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens to a whole server, on one that these tests may crash and clone. */
@Tag("slow")
class ServerEventsTest extends ViewScenario {
    private static PrivatePostgres server;
    private static TestService service;

    @BeforeAll
    static void start() {
        server = Postgres.startPrivate(Map.of("wal_level", "logical"));
        service = TestService.start(server.serviceSettings(Postgres.DATABASE));
    }

    @AfterAll
    static void stop() {
        service.close();
        server.close();
    }

    @Override
    protected Api service() {
        return service.api();
    }

    @Override
    protected Sql connect() {
        return server.owner(Postgres.DATABASE);
    }

    @Test
    void aTableThatACrashEmptiedWhileItWasUnloggedIsNoticed() {
        sql.execute("create table kept as table sale");
        create("totals", TOTALS);
        create("safe", TOTALS.replace("sale", "kept"));
        sql.execute("alter table sale set unlogged", "update kept set amount = 1");

        server.crash();
        startAgain();
        sql.execute("alter table sale set logged");

        assertMendedByForce("totals", TOTALS, ErrorCode.CAPTURE_INTERRUPTED);
        assertFastAndExact("safe", TOTALS.replace("sale", "kept"));
        sql.execute("vacuum full sale", "insert into sale values (1, 'west', 1)");
        assertFastAndExact("totals", TOTALS);
    }

    @Test
    void newTimeZoneDataIsNoticedByTheViewsThatConvertByIt() throws IOException {
        Path zones;
        try (Sql admin = server.superuser(Postgres.DATABASE)) {
            zones = Path.of(admin.value("select setting from pg_config where name = 'SHAREDIR'"), "timezone");
        }
        Path moving = zones.resolve("Europe/Moving");
        Files.copy(zones.resolve("Europe/Oslo"), moving, StandardCopyOption.REPLACE_EXISTING);
        try {
            sql.execute(
                    "create table visit (at timestamptz, zone text)",
                    "insert into visit values ('2020-06-01 22:30Z', 'Europe/Moving')");
            Map<String, String> affected = Map.of(
                    "named", "select (at at time zone 'Europe/Moving')::date as day from visit",
                    "by_value", "select (at at time zone zone)::date as day from visit");
            affected.forEach(this::create);
            create("own", "select at::date as day from visit", Map.of("timeZone", "Europe/Moving"));
            create("other", "select at::date as day from visit", Map.of("timeZone", "Europe/Oslo"));
            eventually(
                    () -> sql.number("select count(*) from freshet_catalog.view_time_zone where rules is null"),
                    left -> left == 0);

            server.stop();
            Files.copy(zones.resolve("Europe/London"), moving, StandardCopyOption.REPLACE_EXISTING);
            startAgain();

            eventually(() -> staleness("own"), "NEEDS_COMPLETE"::equals);
            affected.forEach((view, query) -> assertMendedByForce(view, query, ErrorCode.DEFINITION_CHANGED));
            assertThat(staleness("other")).isEqualTo("FRESH");
        } finally {
            api.delete(path("by_value"));
            api.delete(path("own"));
            Files.delete(moving);
        }
    }

    /** A copy in the same cluster has the original's object numbers and system identifier, as a physical clone does. */
    @Test
    void aCloneThatReplicatesAllTablesCountsNoChangeTwice() {
        String blue = server.createDatabase();
        try (TestService original = TestService.start(server.serviceSettings(blue));
                Sql writer = server.owner(blue)) {
            writer.execute("create table sale (id int primary key, shop text, amount int)");
            original.api().createView("public", "totals", TOTALS).require(201);
            Map<String, Object> unique = Map.of("columns", List.of("shop"), "unique", true);
            original.api()
                    .createView("public", "live", TOTALS, Map.of("refreshOn", "COMMIT", "indexes", List.of(unique)))
                    .require(201);
        }
        try (Sql admin = server.superuser("postgres")) {
            admin.execute("create database green template " + blue + " owner " + Postgres.OWNER);
        }
        try (Sql source = server.superuser(blue);
                Sql green = server.superuser("green")) {
            source.execute(
                    "create publication everything for all tables",
                    "select pg_create_logical_replication_slot('green', 'pgoutput')");
            green.execute("create subscription green connection '" + server.clientUrl(blue, Postgres.SUPERUSER)
                    + "' publication everything with (create_slot = false, copy_data = false)");
            assertThat(green.rows("select distinct staleness from freshet.views"))
                    .containsExactly("NEEDS_COMPLETE");

            source.execute(
                    "insert into sale values (1, 'north', 10)",
                    "call freshet.refresh('totals')",
                    "insert into sale values (2, 'north', 5)");
            eventually(() -> green.number("select count(*) from sale"), rows -> rows == 2);
            green.assertViewEqualsQuery("live", TOTALS);
            green.execute("drop subscription green");
            assertThat(green.rows("select distinct staleness from freshet.views"))
                    .containsExactly("NEEDS_COMPLETE");

            try (TestService promoted = TestService.start(server.serviceSettings("green"))) {
                eventually(
                        () -> green.rows("select staleness from freshet.views where view_name = 'live'"),
                        List.of("FRESH")::equals);
                assertThat(promoted.api()
                                .refresh("public.totals", "FORCE")
                                .path("method")
                                .asString())
                        .isEqualTo("COMPLETE");
                green.execute("insert into sale values (3, 'south', 1)");
                promoted.api().refresh("public.totals", "FAST");
            }
            green.assertViewEqualsQuery("totals", TOTALS);
            green.assertViewEqualsQuery("live", TOTALS);
        }
    }

    @Test
    void aViewOnCommitDoesNotHaltASubscriptionThatFeedsItsTable() {
        String publisher = server.createDatabase();
        create("live", TOTALS, Map.of("refreshOn", "COMMIT"));
        try (Sql source = server.superuser(publisher);
                Sql admin = server.superuser(Postgres.DATABASE)) {
            source.execute(
                    "create schema " + sql.schema(),
                    "create table " + named("sale") + " (id int primary key, shop text, amount int)",
                    "create publication feed for all tables",
                    "select pg_create_logical_replication_slot('feed', 'pgoutput')");
            admin.execute("create subscription feed connection '" + server.clientUrl(publisher, Postgres.SUPERUSER)
                    + "' publication feed with (create_slot = false, copy_data = false)");

            source.execute("insert into " + named("sale") + " values (4, 'west', 1), (5, 'west', 2)");

            eventually(() -> sql.rows("select total from live where shop = 'west'"), List.of("3")::equals);
            admin.execute("drop subscription feed");
        }
    }

    private void startAgain() {
        server.start();
        sql = session();
        eventually(() -> api.get("views").status(), status -> status == 200);
    }
}
