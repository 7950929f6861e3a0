package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.Reply;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Real processes on one database. The tests go in order and each leaves one running, since starts are slow. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class InstancesTest extends GatedScenario {
    private static String database;
    private static ServiceProcess first;
    private static ServiceProcess second;

    @BeforeAll
    static void start() {
        database = Postgres.shared().createDatabase();
        first = instance();
    }

    @AfterAll
    static void stop() {
        Stream.of(first, second).filter(Objects::nonNull).forEach(ServiceProcess::close);
    }

    @Override
    protected Api service() {
        return (second == null ? first : second).api();
    }

    @Override
    protected Sql connect() {
        return Postgres.shared().owner(database);
    }

    @Test
    @Order(1)
    void eachDueRefreshRunsOnceAndAKilledInstancesWorkIsTakenOver() {
        create("scheduled", GATED, scheduled("maxStaleness", "PT1S"));
        create("asked", GATED);
        create("cancelled", TOTALS);
        shutGate();
        changeSales();
        String running = refreshAsync("asked");
        awaitAtGate(2);
        String queued = refreshAsync("asked");
        String cancelled = refreshAsync("cancelled");

        second = instance();
        api = second.api();
        api.post("runs/" + cancelled + "/cancel").require(200);
        create("ticking", TOTALS, scheduled("every", "PT1S"));
        eventually(() -> runs("ticking").size(), count -> count > 2);
        assertThat(each(runs("scheduled"), "status")).containsExactly("RUNNING", "SUCCEEDED");

        first.kill();
        openGate();
        awaitStatus(running, "SUCCEEDED");
        awaitStatus(queued, "SUCCEEDED");
        awaitFresh("scheduled", GATED);
        sql.assertViewEqualsQuery("asked", GATED);
        eventually(() -> each(runs("scheduled"), "status"), List.of("SUCCEEDED", "FAILED", "SUCCEEDED")::equals);
        assertThat(staleness("cancelled")).isEqualTo("STALE");
        assertThat(
                        sql.rows(
                                "select due_at from freshet_catalog.run where status = 'SUCCEEDED' group by schedule_id, due_at having count(due_at) > 1"))
                .isEmpty();
    }

    @Test
    @Order(2)
    void shutdownLetsWorkFinishForAWhileAndLeavesTheRestForTheNextStart() {
        create("stuck", GATED);
        String storage = create("finishing", TOTALS).path("storage").asString();
        create("scheduled", TOTALS, scheduled("every", "PT1H"));
        changeSales();
        shutGate();
        String stuck = refreshAsync("stuck");
        awaitAtGate(1);
        try (Sql holder = session()) {
            holder.execute("begin; select from " + storage + " for share");
            CompletableFuture<Reply> finishing = refreshInBackground("finishing", "FAST");
            awaitBlockedBy(holder);
            CompletableFuture<Reply> waiting = refreshInBackground("stuck", "FAST");
            eventually(() -> runs("stuck").size(), count -> count == 3);

            CompletableFuture<Void> stopped = CompletableFuture.runAsync(second::stop);
            waiting.join().requireProblem(ErrorCode.SHUTTING_DOWN);
            holder.execute("rollback");
            finishing.join().require(200);
            assertThat(stopped).succeedsWithin(Duration.ofMinutes(1));
        }
        assertThat(second.output()).doesNotContain("failed to stop it");
        assertThat(sql.value("select status from freshet_catalog.run where id = " + stuck))
                .isEqualTo("QUEUED");
        openGate();
        makeSchedulesDue();

        second.start();
        awaitStatus(stuck, "SUCCEEDED");
        sql.assertViewEqualsQuery("stuck", GATED);
        awaitFresh("scheduled", TOTALS);
    }

    private static ServiceProcess instance() {
        Map<String, String> settings = settingsFor(database);
        settings.putAll(Map.of("freshet.runs.abandoned-after", "3s", "freshet.refresh.shutdown-grace", "3s"));
        // Refreshes wait at the gate while another instance starts, however long that takes.
        settings.put("freshet.refresh.patience", "10m");
        return ServiceProcess.start(settings);
    }
}
