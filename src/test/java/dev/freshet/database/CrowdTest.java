package dev.freshet.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.Reply;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import dev.freshet.view.ViewScenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** More requests wait for a lock than there are connections or workers. They are patient, and the pool is not. */
@Tag("slow")
class CrowdTest extends ViewScenario {
    private static final int CONNECTIONS = 10;
    private static final int CROWD = CONNECTIONS + 2;
    private static final String NOTES = "select id from note";

    private static String database;
    private static TestService small;

    private final List<CompletableFuture<Reply>> crowd = new ArrayList<>();

    @BeforeAll
    static void start() {
        database = Postgres.shared().createDatabase();
        Map<String, String> settings = Postgres.shared().serviceSettings(database);
        settings.putAll(Map.of(
                "freshet.pool.size", Integer.toString(CONNECTIONS),
                "freshet.pool.timeout", "2s",
                "freshet.refresh.workers", "2",
                "freshet.ddl.patience", "60s"));
        small = TestService.start(settings);
    }

    @AfterAll
    static void stop() {
        small.close();
    }

    @Override
    protected Api service() {
        return small.api();
    }

    @Override
    protected Sql connect() {
        return Postgres.shared().owner(database);
    }

    @BeforeEach
    void createViews() {
        sql.execute("create table note (id int primary key)");
        create("idle", NOTES);
        create("busy", TOTALS);
    }

    @Test
    void verificationsAndRefreshesOfABusyView() {
        try (Sql holder = holding("call freshet.refresh('" + named("busy") + "', 'f')")) {
            send(CROWD, index -> api.post(path("busy") + "/verify"));
            send(CROWD, index -> tryRefresh("busy", "FAST"));
            assertNothingStarves(holder);
        }
        assertCrowdGets(200);
    }

    @Test
    void workOnMoreLockedViewsThanThereAreWorkers() {
        IntStream.range(0, 4).forEach(index -> create("v" + index, TOTALS));
        sql.execute("update sale set amount = amount + 1");
        try (Sql holder = holding("lock table sale")) {
            send(2, index -> tryRefresh("v" + index, "FAST"));
            send(2, index -> api.post(path("v" + (index + 2)) + "/verify"));
            api.call("POST", path("busy") + "/refresh", null, "Prefer", "respond-async")
                    .require(202);
            assertNothingStarves(holder);
        }
        assertCrowdGets(200);
        eventually(() -> staleness("busy"), "FRESH"::equals);
        List.of("v0", "v1", "busy").forEach(view -> sql.assertViewEqualsQuery(view, TOTALS));
    }

    @Test
    void buildsThatWaitToPutALogOnATable() {
        sql.execute("create table fresh (id int primary key)");
        try (Sql holder = holding("insert into fresh values (1)")) {
            send(4, index -> put("v" + index, "select id from fresh"));
            assertNothingStarves(holder);
            api.get(path("idle")).require(200);
        }
        assertCrowdGets(201);
    }

    @Test
    void readsAndDefinitionsBehindLockedTables() {
        try (Sql holder = holding("lock table sale, busy")) {
            send(CROWD, index -> api.get(path("busy") + "/rows"));
            send(3, index -> api.post("explain", definition(TOTALS, Map.of())));
            send(3, index -> api.post(logPath("sale") + "/purge"));
            send(3, index -> put("busy", TOTALS));
            send(
                    2,
                    index -> api.call(
                            "POST",
                            "scripts?dryRun=true&schema=" + sql.schema(),
                            "create materialized view s as select id from sale;",
                            "Content-Type",
                            "text/plain"));
            assertNothingStarves(holder);
        }
        assertCrowdGets(200);
    }

    @Test
    void moreDropsThanMayWait() {
        try (Sql holder = holding("call freshet.refresh('" + named("busy") + "', 'f')")) {
            send(Admission.MOST_REQUESTS + 50, index -> api.delete(path("busy")));
            eventually(() -> crowd.stream().anyMatch(CompletableFuture::isDone), turnedAway -> turnedAway);
            assertNothingStarves(holder);
        }
        assertCrowdGets(204, 404, 503);
        api.get(path("busy")).require(404);
    }

    private Sql holding(String statement) {
        Sql holder = session();
        holder.execute("begin", statement);
        return holder;
    }

    private void send(int count, IntFunction<Reply> request) {
        IntStream.range(0, count).forEach(index -> crowd.add(inBackground(() -> request.apply(index))));
    }

    /** Several times over, so that the whole crowd has arrived by the last. */
    private void assertNothingStarves(Sql holder) {
        awaitBlockedBy(holder);
        for (int id = 0; id < 8; id++) {
            sql.execute("select pg_sleep(0.1)", "insert into note values (" + id + ")");
            api.get("/actuator/health").require(200);
            refresh("idle", "FAST");
        }
        sql.assertViewEqualsQuery("idle", NOTES);
        assertThat(crowd).anyMatch(request -> !request.isDone());
    }

    private void assertCrowdGets(Integer... statuses) {
        crowd.stream()
                .map(CompletableFuture::join)
                .forEach(reply -> assertThat(reply.status()).as(reply.text()).isIn((Object[]) statuses));
    }
}
