package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.support.Api;
import dev.freshet.support.Postgres;
import dev.freshet.support.PrivatePostgres;
import dev.freshet.support.Sql;
import dev.freshet.support.TestService;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RealTimeConcurrencyTest {
    private static final int ROUNDS = 25;

    @Test
    void aViewEqualsItsQueryInEverySnapshotOnThePrimaryAndOnAStandby() {
        try (PrivatePostgres primary = Postgres.startPrivate(Map.of());
                PrivatePostgres standby = primary.startStandby();
                TestService service = TestService.start(primary.serviceSettings(Postgres.DATABASE));
                Sql sql = primary.owner(Postgres.DATABASE).useFreshSchema();
                Sql replica = standby.owner(Postgres.DATABASE).use(sql.schema());
                Bank bank = new Bank(sql)) {
            Api api = service.api();
            Bank.VIEWS.forEach((name, query) -> api.createView(sql.schema(), name, query, Map.of("realTime", true))
                    .require(201));
            String written = sql.value("select pg_current_wal_lsn()");
            await().pollInSameThread()
                    .until(() -> replica.value("select pg_last_wal_replay_lsn() >= '" + written + "'")
                            .equals("t"));
            bank.startWriter(primary.owner(Postgres.DATABASE).use(sql.schema()), "read committed");
            bank.startWriter(primary.owner(Postgres.DATABASE).use(sql.schema()), "repeatable read");
            AtomicBoolean reading = new AtomicBoolean(true);
            CompletableFuture<Void> upkeep = CompletableFuture.runAsync(
                    () -> refreshAndPurge(api, sql.schema(), reading), task -> new Thread(task).start());
            try {
                assertThat(correctedReads(sql)).isPositive();
                assertThat(correctedReads(replica)).isPositive();
            } finally {
                reading.set(false);
            }
            upkeep.join();
        }
    }

    private static void refreshAndPurge(Api api, String schema, AtomicBoolean reading) {
        for (int round = 0; reading.get(); round++) {
            for (String name : Bank.VIEWS.keySet()) {
                api.refresh(schema + "." + name, round % 5 == 4 ? "COMPLETE" : "FAST");
            }
            api.post("logs/" + schema + ".account/purge").require(200);
        }
    }

    /** Compares each view with its query in one statement, and counts the reads that did not just run the query. */
    private static int correctedReads(Sql reader) {
        int corrected = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, String> view : Bank.VIEWS.entrySet()) {
                reader.execute(
                        "begin read only isolation level " + (round % 2 == 0 ? "read committed" : "repeatable read"));
                assertThat(reader.rows("(table %1$s except all (%2$s)) union all ((%2$s) except all table %1$s)"
                                .formatted(view.getKey(), view.getValue())))
                        .as(view.getKey())
                        .isEmpty();
                corrected += reader.isCorrected(view.getKey()) ? 1 : 0;
                reader.execute("commit");
            }
        }
        return corrected;
    }
}
