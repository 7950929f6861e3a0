package dev.freshet.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.PrivatePostgres;
import dev.freshet.support.Reply;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import dev.freshet.view.ViewScenario;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Work cut short by a lost backend, server or service. The view's query waits at a gate that the test holds shut. */
@Tag("slow")
class InterruptedRunTest extends ViewScenario {
    private static final String GATED = "select shop, sum(gate(amount)) as total from sale group by shop";
    private static final String AT_GATE = "select pid from pg_stat_activity where wait_event = 'PgSleep'";

    private static PrivatePostgres server;
    private static ServiceProcess process;

    @BeforeAll
    static void start() {
        server = Postgres.startPrivate(Map.of("fsync", "off"));
        Map<String, String> settings = server.serviceSettings(Postgres.DATABASE);
        settings.put("freshet.runs.abandoned-after", "2s");
        process = ServiceProcess.start(settings);
    }

    @AfterAll
    static void stop() {
        process.close();
        server.close();
    }

    @Override
    protected Api service() {
        return process.api();
    }

    @Override
    protected Sql connect() {
        return server.owner(Postgres.DATABASE);
    }

    @BeforeEach
    void createGate() {
        sql.execute("""
                create function gate(int) returns int language plpgsql immutable as $$
                begin
                  while not pg_try_advisory_xact_lock_shared(1) loop perform pg_sleep(0.02); end loop;
                  return $1;
                end $$""");
    }

    @Test
    void aBackendTerminatedDuringARefreshLosesNothing() {
        create("totals", GATED);
        CompletableFuture<Reply> refresh = atGate(this::changeAndRefresh, 1);
        sql.execute("select pg_terminate_backend(pid) from (" + AT_GATE + ") waiting");
        refresh.join().requireProblem(ErrorCode.REFRESH_INTERRUPTED);
        sql.execute("select pg_advisory_unlock(1)");
        assertRecovered();
    }

    @Test
    void aBackendTerminatedDuringACreateLeavesNothing() {
        List<String> before = objects();
        CompletableFuture<Reply> create = atGate(() -> api.createView(sql.schema(), "totals", GATED), 1);
        sql.execute("select pg_terminate_backend(pid) from (" + AT_GATE + ") waiting");
        create.join().require(503);
        assertThat(objects()).isEqualTo(before);
        assertThat(api.get("runs?limit=1").require(200).at("/items/0/status").asString())
                .isEqualTo("FAILED");
    }

    @Test
    void aBackendTerminatedDuringADropLeavesTheViewWhole() {
        String storage = create("totals", GATED).path("storage").asString();
        List<String> before = objects();
        try (Sql holder = session()) {
            holder.execute("begin; select from " + storage);
            CompletableFuture<Reply> drop = inBackground(() -> api.delete(path("totals")));
            eventually(
                    () -> sql.rows("select pg_terminate_backend(pid) from pg_locks where not granted"),
                    ended -> drop.isDone());
            drop.join().require(503);
        }
        assertThat(objects()).isEqualTo(before);
        sql.execute("delete from sale where id = 1");
        assertFastAndExact("totals", GATED);
    }

    @Test
    void aServerCrashDuringARefreshLosesNothing() {
        create("totals", GATED);
        CompletableFuture<Reply> refresh = atGate(this::changeAndRefresh, 1);
        try (Sql admin = server.superuser(Postgres.DATABASE)) {
            admin.execute("checkpoint");
        }
        server.crash();
        refresh.join().require(503);
        server.start();
        sql = session();
        eventually(() -> api.get(path("totals")).status(), status -> status == 200);
        assertRecovered();
    }

    @Test
    void aServiceKilledDuringARefreshAndACreateRecoversByItself() {
        create("totals", GATED);
        List<String> before = objects();
        CompletableFuture<Reply> refresh = atGate(this::changeAndRefresh, 1);
        CompletableFuture<Reply> create = atGate(() -> api.createView(sql.schema(), "second", GATED), 2);
        process.kill();
        assertThat(List.of(refresh, create))
                .allMatch(request ->
                        request.handle((reply, failure) -> failure != null).join());
        sql.execute("select pg_advisory_unlock_all()", "insert into sale values (9, 'west', 9)");
        process.start();

        assertRecovered();
        assertThat(objects()).isEqualTo(before);
        eventually(
                () -> each(api.get("runs").require(200).path("items"), "status"),
                statuses -> !statuses.contains("RUNNING"));
        create("second", GATED);
    }

    @Test
    void aSlowRunOfALiveInstanceIsLeftAloneByOthers() {
        create("totals", GATED);
        CompletableFuture<Reply> refresh = atGate(this::changeAndRefresh, 1);
        String beat = "select max(seen_at) from freshet_catalog.instance";
        String first = sql.value(beat);
        sql.execute("""
                insert into freshet_catalog.run
                overriding system value
                select (jsonb_populate_record(r, jsonb_build_object('id', -1, 'instance_id', gen_random_uuid()))).*
                from freshet_catalog.run r where status = 'RUNNING'""");
        eventually(() -> each(runs("totals"), "status"), List.of("RUNNING", "SUCCEEDED", "FAILED")::equals);
        eventually(() -> sql.value(beat), latest -> !latest.equals(first));
        sql.execute("select pg_advisory_unlock(1)");
        refresh.join().require(200);
    }

    private Reply changeAndRefresh() {
        try (Sql writer = session()) {
            writer.execute("update sale set amount = amount + 1");
        }
        return tryRefresh("totals", "FAST");
    }

    /** Shuts the gate, sends the request, and returns once that many backends wait there. */
    private CompletableFuture<Reply> atGate(Supplier<Reply> request, int waiting) {
        sql.execute("select pg_advisory_lock(1)");
        CompletableFuture<Reply> reply = inBackground(request);
        eventually(() -> sql.rows(AT_GATE), backends -> backends.size() == waiting);
        return reply;
    }

    private void assertRecovered() {
        eventually(() -> runs("totals").at("/0/error/code").asString(""), "REFRESH_INTERRUPTED"::equals);
        assertThat(sql.rows("select total from totals order by 1")).containsExactly("5", "30");
        assertFastAndExact("totals", GATED);
    }
}
