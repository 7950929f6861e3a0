package dev.freshet.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import dev.freshet.view.ViewScenario;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Adopting, redefining and ejecting beside readers and writers, and with the service killed on the way. */
@Tag("slow")
class LiveSwapTest extends ViewScenario {
    /** It waits while a session holds the advisory lock, so that a test can stop a build in the middle. */
    private static final String GATED = "select shop, sum(gate(amount)) as total from sale group by shop";

    private static String database;
    private static ServiceProcess process;

    @BeforeAll
    static void start() {
        database = Postgres.shared().createDatabase();
        Map<String, String> settings = Postgres.shared().serviceSettings(database);
        settings.put("freshet.runs.abandoned-after", "3s");
        process = ServiceProcess.start(settings);
    }

    @AfterAll
    static void stop() {
        process.close();
    }

    @Override
    protected Api service() {
        return process.api();
    }

    @Override
    protected Sql connect() {
        return Postgres.shared().owner(database);
    }

    @BeforeEach
    void createNativeView() {
        sql.execute("""
                create function gate(n int) returns int immutable language plpgsql as $$
                begin while not pg_try_advisory_xact_lock_shared(7) loop perform pg_sleep(0.02); end loop; return n; end $$;
                create materialized view totals as %s; create unique index on totals (shop);
                create materialized view shops as select shop from totals""".formatted(GATED));
    }

    @Test
    void readersAlwaysFindRowsAndNoWriteIsLost() {
        AtomicBoolean done = new AtomicBoolean();
        var reader = repeating(done, "select 1 / count(*) from totals", "select 1 / count(*) from shops");
        var writer = repeating(done, "update sale set amount = amount + 1 where id = 1");
        try {
            for (String refreshOn : List.of("DEMAND", "COMMIT")) {
                api.post("native-views/" + named("totals") + "/adopt", Map.of("refreshOn", refreshOn))
                        .require(201);
                api.put(
                                path("totals"),
                                definition(GATED + " having '" + refreshOn + "' <> ''", Map.of("refreshOn", refreshOn)))
                        .require(200);
                api.post(path("totals") + "/eject").require(204);
            }
            api.post("native-views/" + named("totals") + "/adopt").require(201);
        } finally {
            done.set(true);
        }

        assertThat(reader.join()).isPositive();
        assertThat(writer.join()).isEqualTo(sql.number("select amount - 10 from sale where id = 1"));
        assertFastAndExact("totals", GATED);
    }

    @Test
    void aLongRebuildHoldsUpNoReaderAndTheViewsAboveFollowByThemselves() {
        api.post("native-views/" + named("totals") + "/adopt").require(201);
        String above = "select sum(total) as total from totals";
        create("above", above);
        String query = "select shop, sum(gate(amount) * 2) as total, count(*) as n from sale group by shop";
        try (Sql gate = closedGate()) {
            var rebuild = inBackground(() -> put("totals", query));
            awaitGated();
            sql.execute("set lock_timeout = '1s'", "update sale set amount = 0 where id = 3");
            assertThat(sql.rows("select total from totals order by 1")).containsExactly("5", "30");
            gate.execute("select pg_sleep(1.1), pg_advisory_unlock(7)");
            rebuild.join().require(200);
        }
        sql.execute("reset lock_timeout");
        eventually(() -> staleness("above"), "FRESH"::equals);
        assertFastAndExact("totals", query);
        assertFastAndExact("above", above);
    }

    @Test
    void aKillLeavesEitherViewWholeAndNothingElse() {
        try (Sql older = session()) {
            older.execute("begin isolation level repeatable read", "select 1");
            var unused = inBackground(() -> api.post("native-views/" + named("totals") + "/adopt"));
            eventually(() -> sql.number("select count(*) from freshet_catalog.view_draft"), drafts -> drafts == 1);
            assertThat(each(api.get("views").require(200).path("items"), "name"))
                    .noneMatch(name -> name.contains("draft"));
            process.kill();
        }
        sql.execute("refresh materialized view concurrently totals");
        process.start();
        eventually(
                () -> sql.number("select count(*) from pg_trigger where tgrelid = 'sale'::regclass"),
                triggers -> triggers == 0);
        api.post("native-views/" + named("totals") + "/adopt").require(201);

        List<String> before = objects();
        try (Sql gate = closedGate()) {
            var unused = inBackground(() -> api.post(path("totals") + "/eject"));
            awaitGated();
            process.kill();
            gate.execute("select pg_advisory_unlock(7)");
        }
        sql.execute("delete from sale where id = 1", "call freshet.refresh('totals', 'f')");
        process.start();
        assertThat(objects()).isEqualTo(before);
        sql.assertViewEqualsQuery("totals", GATED);
    }

    private Sql closedGate() {
        Sql gate = session();
        gate.execute("select pg_advisory_lock(7)");
        return gate;
    }

    private void awaitGated() {
        eventually(
                () -> sql.number(
                        "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"),
                waiting -> waiting > 0);
    }

    /** Gives how often it ran the statements. */
    private CompletableFuture<Long> repeating(AtomicBoolean done, String... statements) {
        return inBackground(() -> {
            long rounds = 0;
            try (Sql own = session()) {
                for (; !done.get(); rounds++) {
                    own.execute(statements);
                    LockSupport.parkNanos(5_000_000);
                }
            }
            return rounds;
        });
    }
}
