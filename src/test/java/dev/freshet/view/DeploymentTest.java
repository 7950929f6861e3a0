package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.PgBouncer;
import dev.freshet.support.Postgres;
import dev.freshet.support.PrivatePostgres;
import dev.freshet.support.Programs;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views under what is done to a whole database: dumps, replication, poolers and other owners. */
@Tag("slow")
class DeploymentTest {
    private static final String SALES = """
            create table sale (junk int, id int primary key, shop text, amount int);
            alter table sale drop junk;
            insert into sale values (1, 'north', 10), (2, 'north', 20), (3, 'south', 5)""";
    private static final String TOTALS =
            "select shop, sum(amount) as total, max(amount) as top from sale group by shop";
    private static final String OVERALL = "select sum(total) as total from totals";

    private static PrivatePostgres cluster;
    private static TestService service;
    private static String original;

    @BeforeAll
    static void start() {
        cluster = Postgres.startPrivate(Map.of("wal_level", "logical", "fsync", "off"));
        original = Postgres.shared().createDatabase();
        Map<String, String> settings = cluster.serviceSettings(Postgres.DATABASE);
        settings.put("freshet.logs.allow-published", "true");
        settings.putAll(Postgres.shared().furtherSettings("original", original));
        settings.putAll(cluster.furtherSettings("restored", "restored"));
        service = TestService.start(settings);
    }

    @AfterAll
    static void stop() {
        service.close();
        cluster.close();
    }

    @Test
    void restoredViewsComeRightWithOneForcedRefresh(@TempDir Path folder) {
        Path dump = Programs.postgresClient("pg_dump");
        try (Sql sql = Postgres.shared().owner(original)) {
            sql.execute(SALES);
            createBoth(service.api().on("original"), "public");
            sql.execute("update sale set amount = 11 where id = 1");
        }
        String file = folder.resolve("dump.sql").toString();
        Programs.run(dump, "--file", file, Postgres.shared().clientUrl(original, Postgres.OWNER));
        try (Sql admin = cluster.superuser("postgres")) {
            admin.execute("create database restoring owner " + Postgres.OWNER);
            Programs.run(
                    Programs.postgresClient("psql"),
                    "-Xq",
                    "--file",
                    file,
                    cluster.clientUrl("restoring", Postgres.OWNER));
            admin.execute("alter database restoring rename to restored");
        }

        Api api = service.api().on("restored");
        try (Sql sql = cluster.owner("restored")) {
            sql.execute("insert into sale values (4, 'east', 1)");
            ViewScenario.eventually(() -> api.get("views").status(), status -> status == 200);
            assertThat(ViewScenario.each(api.get("views").require(200).path("items"), "staleness"))
                    .containsExactly("NEEDS_COMPLETE", "NEEDS_COMPLETE");
            api.post("views/totals/refresh").requireProblem(ErrorCode.DATABASE_RESTORED);
            api.refresh("totals", "FORCE");
            api.refresh("overall", "FORCE");
            sql.assertViewEqualsQuery("totals", TOTALS);
            assertBothFollow(api, sql, "delete from sale where id = 2");
        }
    }

    @Test
    void viewsWorkUnderAPublicationOfAllTablesMadeBeforeOrAfterThem() {
        Api api = service.api();
        try (Sql early = cluster.owner(Postgres.DATABASE).useFreshSchema();
                Sql late = cluster.owner(Postgres.DATABASE).useFreshSchema();
                Sql admin = cluster.superuser(Postgres.DATABASE)) {
            early.execute(SALES);
            createBoth(api, early.schema());
            admin.execute("create publication everything for all tables");
            late.execute(SALES);
            createBoth(api, late.schema());
            for (Sql sql : List.of(early, late)) {
                assertBothFollow(api, sql, "delete from sale where id > 1");
                api.refresh(sql.schema() + ".totals", "COMPLETE");
                api.delete("views/" + sql.schema() + ".overall").require(204);
            }
            admin.execute("drop publication everything");
        }
    }

    @Test
    void aViewFollowsATableThatASubscriptionFeeds() {
        String publisher = cluster.createDatabase();
        try (Sql source = cluster.superuser(publisher);
                Sql sql = cluster.owner(Postgres.DATABASE);
                Sql admin = cluster.superuser(Postgres.DATABASE)) {
            source.execute(
                    SALES,
                    "create publication feed for table sale",
                    "select pg_create_logical_replication_slot('feed', 'pgoutput')");
            sql.execute(SALES, "delete from sale");
            createBoth(service.api(), "public");
            admin.execute("create subscription feed connection '" + cluster.clientUrl(publisher, Postgres.SUPERUSER)
                    + "' publication feed with (create_slot = false)");
            ViewScenario.eventually(() -> sql.number("select count(*) from sale"), count -> count == 3);
            source.execute("update sale set amount = 100 where id = 1; delete from sale where id = 3");
            ViewScenario.eventually(() -> sql.number("select sum(amount) from sale"), sum -> sum == 120);
            assertBothFollow(service.api(), sql, "select");
            admin.execute("drop subscription feed");
        }
    }

    @Test
    void tablesOfAnotherRoleNeedOnlyMembershipAndReadersOnlySelect() {
        try (Sql admin = cluster.superuser(Postgres.DATABASE);
                Sql sql = cluster.owner(Postgres.DATABASE)) {
            admin.execute("create role shop; create role clerk; create schema shop authorization shop; set role shop");
            admin.use("shop").execute(SALES, "grant usage on schema shop to clerk, " + Postgres.OWNER);
            service.api().createView("shop", "totals", TOTALS).requireProblem(ErrorCode.INSUFFICIENT_PRIVILEGE);
            admin.execute("reset role; grant shop to " + Postgres.OWNER);
            createBoth(service.api(), "shop");
            assertBothFollow(service.api(), sql.use("shop"), "delete from sale where id = 1");
            admin.execute("grant select on totals to clerk; set role clerk");
            assertThat(admin.number("select sum(total) from totals")).isEqualTo(25);
        }
    }

    @Test
    void everythingWorksThroughATransactionPooler() {
        String database = cluster.createDatabase();
        try (PgBouncer pooler = PgBouncer.before(cluster);
                TestService pooled = TestService.start(pooler.front().serviceSettings(database));
                Sql sql = cluster.owner(database)) {
            Api api = pooled.api();
            sql.execute(SALES);
            createBoth(api, "public");
            for (int round = 0; round < 8; round++) {
                assertBothFollow(api, sql, "update sale set amount = amount + id");
            }
            assertThat(api.post("views/totals/verify")
                            .require(200)
                            .path("matches")
                            .asBoolean())
                    .isTrue();
            api.delete("views/overall").require(204);
        }
    }

    private static void createBoth(Api api, String schema) {
        api.createView(schema, "totals", TOTALS).require(201);
        api.createView(schema, "overall", OVERALL).require(201);
    }

    private static void assertBothFollow(Api api, Sql sql, String change) {
        sql.execute(change);
        api.post("views/" + sql.schema() + ".overall/refresh", Map.of("method", "FAST", "withSources", true))
                .require(200);
        sql.assertViewEqualsQuery("totals", TOTALS);
        sql.assertViewEqualsQuery("overall", OVERALL);
    }
}
