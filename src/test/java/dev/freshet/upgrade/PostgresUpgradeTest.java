package dev.freshet.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.shapes.NamedQueries;
import dev.freshet.shapes.Shop;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import dev.freshet.view.ViewUpgrades;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The last release makes logs and views of every kind. This one then starts beside it, while a writer goes on. */
class PostgresUpgradeTest {
    private static final String TOTALS =
            "select kind, sum(amount) as amount, max(amount) as top from entry group by kind";
    private static final String READER = "upgrade_reader";
    private static final String VISITOR = "upgrade_visitor";

    /** The views that keep their rows and positions, by name. */
    private static final Map<String, String> KEPT = new LinkedHashMap<>(NamedQueries.in("core.sql"));

    /** Those that the release got wrong, or could not refresh fast, with the statements that set each up. */
    private static final Map<String, String> MENDED = NamedQueries.in("outdated.sql");

    private static Sql sql;
    private static Shop shop;
    private static TestService service;
    private static Api api;
    private static JsonNode oldRun;

    @BeforeAll
    static void upgrade() {
        Postgres server = Postgres.shared();
        String database = server.createDatabase();
        sql = server.owner(database).use("public");
        try (Sql admin = server.superuser(database)) {
            admin.execute("create role " + READER, "create role " + VISITOR);
        }
        try (ServiceProcess released = ServiceProcess.startReleased(server.serviceSettings(database));
                Sql writer = server.owner(database);
                Sql straddler = server.owner(database)) {
            populate(released.api());
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> writes =
                    CompletableFuture.runAsync(() -> write(writer, writing), task -> new Thread(task).start());
            straddler.execute("begin", "insert into ticket (seat) values (1)");

            service = TestService.start(server.serviceSettings(database));
            api = service.api();
            finishAcrossTheUpgrade(straddler);
            released.api().refresh("public.totals", "FAST");
            await().atMost(Duration.ofMinutes(2)).pollInSameThread().until(PostgresUpgradeTest::isUpgraded);

            writing.set(false);
            writes.join();
        }
    }

    private static void populate(Api released) {
        shop = new Shop(sql, new Random(1));
        sql.execute(NamedQueries.setUpIn("core.sql"), NamedQueries.setUpIn("outdated.sql"), """
                alter default privileges in schema public grant select on tables to %s;
                create table entry (id serial primary key, kind int, amount int);
                insert into entry (kind, amount) select i %% 5, i from generate_series(1, 50) i;
                create table ticket (id serial primary key, seat int);
                create table hit (day int, page text) partition by range (day);
                create table hit_1 partition of hit default;
                create table paused (id int primary key, n int);
                create table old_name (id int primary key, n int);
                create table swapped (id int primary key, n int);
                create unlogged table draft (id int primary key, n int);
                create table slot (id int primary key, room int);
                insert into slot values (2, 1);
                create table badge (id int primary key, code int);
                insert into badge values (1, 1);
                create table rate (factor int);
                insert into rate values (2);
                create function blend(int, int) returns int immutable return $1 + $2;
                create operator ### (leftarg = int, rightarg = int, function = blend);
                create function score(int) returns int language sql immutable as 'select $1 ### 1';
                create function twice(int) returns int language sql immutable as 'select $1 + $1';
                create function offered(int) returns int immutable language plpgsql
                  as 'begin return (select $1 from rate); end';
                create function converted(int) returns int immutable language plpgsql
                  as 'begin return (select $1 * factor from rate); end'""".formatted(VISITOR));
        KEPT.forEach((name, query) -> create(released, name, query, Map.of()));
        MENDED.forEach((name, query) -> create(released, name, query, Map.of("refreshMethod", "FORCE")));
        keep(released, "totals", TOTALS, Map.of("schedule", Map.of("cron", "0 3 1 1 *", "zone", "UTC")));
        keep(
                released,
                "live",
                TOTALS,
                Map.of("refreshOn", "COMMIT", "indexes", List.of(Map.of("columns", List.of("kind"), "unique", true))));
        keep(
                released,
                "upper",
                "select count(*) as kinds, sum(amount) as amount from live",
                Map.of("refreshOn", "COMMIT"));
        keep(released, "seated", "select e.id, t.seat from entry e left join ticket t on t.id = e.kind", Map.of());
        keep(
                released,
                "by_seat",
                "select t.seat, sum(e.amount) from entry e left join ticket t on t.id = e.kind group by t.seat",
                Map.of());
        keep(released, "seats", "select sum(seat) as seats from ticket", Map.of());
        keep(released, "hits", "select day, count(distinct page) as pages from hit group by day", Map.of());
        create(released, "followed", "select n from old_name", Map.of());
        KEPT.put("followed", "select n from new_name");
        create(released, "rebound", "select n from swapped", Map.of());
        create(released, "impure", "select id, converted(amount) as amount from entry", Map.of());
        create(released, "scores", "select score(factor) from rate", Map.of());
        keep(released, "doubled", "select id, twice(seat) from ticket", Map.of());
        create(released, "clock", "select now() as moment", Map.of("refreshMethod", "COMPLETE"));
        create(released, "dice", "select random() as luck", Map.of("refreshMethod", "COMPLETE"));
        create(released, "drafts", "select sum(n) as n from draft", Map.of("refreshMethod", "FORCE"));
        Map<String, ?> uniqueOnCommit =
                Map.of("refreshOn", "COMMIT", "indexes", List.of(Map.of("columns", List.of("once"), "unique", true)));
        create(released, "rooms", "select id, sum(room) as once from slot group by id having id > 1", uniqueOnCommit);
        create(released, "codes", "select id, offered(code) as once from badge", uniqueOnCommit);
        create(released, "unbuilt", TOTALS, Map.of("build", "DEFERRED"));
        create(released, "waiting", "select n from paused", Map.of());
        released.post("logs/public.paused/suspend").require(200);
        released.post("groups", Map.of("name", "nightly", "views", List.of("public.hits", "public.seats")))
                .require(201);
        sql.execute("""
                grant select on totals, mlog$_entry to %s;
                update entry set amount = amount + 1;
                insert into hit values (1, 'a'), (1, 'b');
                insert into old_name values (1, 1);
                alter table old_name rename to new_name;
                alter table swapped rename to retired;
                create table swapped (like retired including all);
                insert into swapped values (1, 7);
                create or replace function blend(int, int) returns int immutable return $1 - $2;
                alter table draft set logged;
                update rate set factor = 3""".formatted(READER));
        oldRun = released.refresh("public.totals", "FAST");
        shop.change();
    }

    private static void keep(Api released, String name, String query, Map<String, ?> fields) {
        create(released, name, query, fields);
        KEPT.put(name, query);
    }

    private static void create(Api released, String name, String query, Map<String, ?> fields) {
        released.createView("public", name, query, fields).require(201);
    }

    /** No write may fail, or wait for long, and none may get past the constraints of a view that has to be rebuilt. */
    private static void write(Sql writer, AtomicBoolean writing) {
        writer.execute("set lock_timeout = '20s'");
        while (writing.get()) {
            writer.execute(
                    "insert into entry (kind, amount) values (1, 1)",
                    "delete from entry where id = (select min(id) from entry)",
                    "select pg_sleep(0.05)");
            for (String duplicate : List.of("insert into slot values (3, 1)", "insert into badge values (2, 1)")) {
                assertThatThrownBy(() -> writer.execute(duplicate)).hasMessageContaining("(once)");
            }
        }
    }

    /** A transaction whose entries are numbered first the old way and then the new, and that keeps its log busy. */
    private static void finishAcrossTheUpgrade(Sql straddler) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .until(() -> straddler
                        .value("insert into ticket (seat) values (10) returning id")
                        .equals(straddler.value("select lastval()")));
        straddler.execute("call freshet.refresh('seats', 'f')", "insert into ticket (seat) values (100)", "commit");
    }

    private static boolean isUpgraded() {
        assertThat(sql.rows("select staleness from freshet.views where view_name = 'impure'"))
                .doesNotContain("FRESH");

        ViewUpgrades views = service.catalog().upgrades();
        return service.catalog().logs().outdated().isEmpty()
                && views.outdated().isEmpty()
                && views.awaitingRebuild().isEmpty();
    }

    @AfterAll
    static void stop() {
        if (service != null) {
            service.close();
        }
        sql.close();
    }

    @Test
    void viewsKeepTheirRowsAndPendingChangesWithNoCompleteRefresh() {
        assertThat(sql.rows(
                        "select substr(view_name, 8) from freshet.runs where kind = 'REFRESH' and method = 'COMPLETE'"))
                .doesNotContainAnyElementsOf(KEPT.keySet());
        for (int round = 0; round < 2; round++) {
            KEPT.forEach((name, query) -> {
                api.refresh("public." + name, "FAST");
                sql.assertViewEqualsQuery(name, query);
            });
            shop.change();
        }
    }

    @Test
    void commitsGoOnMaintainingTheirViewsEvenUnderANewPublication() {
        try (Sql admin = Postgres.shared().superuser(sql.value("select current_database()"))) {
            admin.execute("create publication later for all tables");
            sql.execute("update entry set amount = amount + 1");
            admin.execute("drop publication later");
        }

        sql.assertViewEqualsQuery("live", TOTALS);
        sql.assertViewEqualsQuery("upper", KEPT.get("upper"));
    }

    @Test
    void viewsThatWereWrongOrSlowAreRebuiltUnasked() {
        MENDED.forEach((name, query) -> {
            assertThat(staleness(name)).as(name).isEqualTo("FRESH");
            sql.assertViewEqualsQuery(name, query);
        });
        assertThat(sql.rows("table scores")).containsExactly("2");
        assertThat(sql.rows("table rebound")).containsExactly("7");
        assertThat(staleness("rebound")).isEqualTo("FRESH");
    }

    @Test
    void aViewThatCouldOnlyBeRefreshedCompletelyBecomesFast() {
        sql.execute("insert into draft values (1, 5)");

        api.refresh("public.drafts", "FAST");

        assertThat(sql.rows("table drafts")).containsExactly("5");
    }

    @Test
    void aViewNoLongerEvaluatesRowsThatItsQueryFiltersOut() {
        sql.execute("insert into setting values ('colour', 'red'), ('size', '4')");

        api.refresh("public.sizes", "FAST");

        sql.assertViewEqualsQuery("sizes", MENDED.get("sizes"));
    }

    @Test
    void aViewOnAFunctionThatReadsATableIsRebuiltAndNoLongerTrusted() {
        assertThat(sql.rows("select amount % 3 from impure")).isNotEmpty().containsOnly("0");
        api.post("views/public.impure/refresh").requireProblem(ErrorCode.NOT_FAST_REFRESHABLE);
    }

    @Test
    void aViewOnCommitThatIsNoLongerFastStillEnforcesItsConstraints() {
        sql.execute("insert into badge values (3, 5)");

        sql.assertViewEqualsQuery("codes", "select id, offered(code) as once from badge");
        assertThatThrownBy(() -> sql.execute("insert into badge values (4, 5)")).hasMessageContaining("(once)");
    }

    @Test
    void aViewThatReadsTheClockBecomesFast() {
        String moment = api.refresh("public.clock", "FAST").path("asOf").asString();
        assertThat(sql.value("select moment = '" + moment + "' from clock")).isEqualTo("t");
    }

    @Test
    void viewsThatWereWaitingStillWaitAndThenWork() {
        assertThat(api.get("views/public.unbuilt")
                        .require(200)
                        .at("/problems/0/code")
                        .asString())
                .isEqualTo("NOT_BUILT");
        assertThat(sql.rows("table unbuilt")).isEmpty();
        assertThat(runs("dice")).hasSize(1);

        api.post("logs/public.paused/resume").require(200);
        api.refresh("public.waiting", "FORCE");
        sql.execute("insert into paused values (1, 4)");
        api.refresh("public.waiting", "FAST");

        assertThat(sql.rows("table waiting")).containsExactly("4");
    }

    @Test
    void schedulesGroupsAndHistoryAreKept() {
        assertThat(api.get("views/public.totals")
                        .require(200)
                        .at("/schedule/cron")
                        .asString())
                .isEqualTo("0 3 1 1 *");
        assertThat(api.get("groups/nightly").require(200).path("views")).hasSize(2);
        assertThat(api.get("runs/" + oldRun.path("id")).require(200).path("statements"))
                .isEqualTo(oldRun.path("statements"));
        assertThat(api.refresh("public.totals", "FAST").path("id").asLong())
                .isGreaterThan(oldRun.path("id").asLong());
    }

    @Test
    void logsLoseTheirDefaultGrantsAndEveryOtherGrantStays() {
        String readable = "select relname from pg_class where relname in ('totals', 'mlog$_entry', 'mlog$_paused')"
                + " and has_table_privilege('%s', oid, 'SELECT') order by 1";

        assertThat(sql.rows(readable.formatted(VISITOR))).containsExactly("totals");
        assertThat(sql.rows(readable.formatted(READER))).containsExactly("mlog$_entry", "totals");
    }

    private static String staleness(String view) {
        return api.get("views/public." + view).require(200).path("staleness").asString();
    }

    private static JsonNode runs(String view) {
        return api.get("views/public." + view + "/runs").require(200).path("items");
    }
}
