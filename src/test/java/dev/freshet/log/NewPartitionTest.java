package dev.freshet.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Sql;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class NewPartitionTest extends PartitionScenario {
    private static final String ATTACH = "alter table reading attach partition mar" + MARCH;
    private static final String JOINED =
            "select r.id, r.day, r.kwh, s.shop from reading r join sale s on s.id = r.meter";
    private static final String PAIRS =
            "select a.meter, count(*) as n from reading a left join reading b on b.kwh = a.meter group by 1";

    @ParameterizedTest
    @EnumSource
    void aNewPartitionsRowsAreTakenInFast(Way way) {
        watch(way, BY_METER, JOINED, PAIRS);
        assertFastAfter("update reading set kwh = 1 where id = 5; " + ATTACH
                + "; update mar set meter = 2 where id = 100; update reading set day = '2030-03-05' where id = 6;"
                + " update sale set shop = 'west' where id = 2");
        assertFastAfter("delete from mar where id = 100");
        assertFastAfter("""
                create table apr partition of reading for values from ('2030-04-01') to ('2030-05-01') partition by hash (id);
                create table apr_1 partition of apr for values with (modulus 2, remainder 1);
                create table other partition of reading default;
                insert into reading values (200, '2030-04-02', 1, 3), (201, '2030-05-02', 2, 2), (202, '2031-01-01', 3, 1)""");
        assertFastAfter("""
                create table apr_0 partition of apr for values with (modulus 2, remainder 0);
                insert into reading select i, '2030-04-09', 2, i from generate_series(300, 305) i;
                create table may (like reading);
                with moved as (delete from other where day < '2030-06-01' returning *) insert into may table moved;
                alter table reading attach partition may for values from ('2030-05-01') to ('2030-06-01')""");
    }

    @Test
    void aViewIsStaleUntilItHasAnAttachedTablesRows() {
        create("meters", BY_METER);
        sql.execute(ATTACH);
        assertThat(staleness("meters")).isEqualTo("STALE");
        assertThat(refresh("meters", "FORCE").path("method").asString()).isEqualTo("FAST");
        sql.assertViewEqualsQuery("meters", BY_METER);
    }

    @Test
    void theServiceBringsAnOnCommitViewUpToAnAttachedTable() {
        watch(Way.COMMIT, BY_METER);
        List<String> before = completeRefreshes();
        sql.execute(ATTACH);
        eventually(() -> staleness("view0"), "FRESH"::equals);
        sql.assertViewEqualsQuery("view0", BY_METER);
        assertThat(completeRefreshes()).isEqualTo(before);
    }

    @Test
    void aPartitionThatCameAndWentBetweenRefreshesLeavesNoTrace() {
        watch(Way.SERVICE, BY_METER);
        assertFastAfter(ATTACH + "; update mar set kwh = 3; alter table reading detach partition mar");
        assertFastAfter(ATTACH + "; delete from mar where id = 101; alter table reading detach partition mar;"
                + " update mar set kwh = 4; " + ATTACH);
    }

    @Test
    void aPartitionThatLeftAndCameBackCallsForACompleteRefresh() {
        create("meters", BY_METER);
        sql.execute(ATTACH);
        assertFastAndExact("meters", BY_METER);
        sql.execute("alter table reading detach partition mar; update mar set kwh = 4; " + ATTACH);
        assertMendedByForce("meters", BY_METER, ErrorCode.PARTITIONS_CHANGED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewPartitionsTruncationIsNoticedWithOrWithoutItsTrigger(boolean swept) {
        create("meters", BY_METER);
        sql.execute(ATTACH);
        assertFastAndExact("meters", BY_METER);
        if (swept) {
            sweep();
            assertFastAndExact("meters", BY_METER);
            sql.execute("vacuum full mar");
            assertFastAndExact("meters", BY_METER);
        }
        sql.execute("truncate mar");
        assertMendedByForce("meters", BY_METER, ErrorCode.TABLE_TRUNCATED);
    }

    @Test
    void aTruncationInPlaceByTheTransactionThatMadeThePartitionIsNoticed() {
        create("meters", BY_METER);
        sql.execute(
                "begin",
                "create table fresh partition of reading" + MARCH,
                "insert into reading values (100, '2030-03-03', 8, 8)",
                "call freshet.refresh('meters', 'f')",
                "truncate fresh",
                "commit");
        assertMendedByForce("meters", BY_METER, ErrorCode.TABLE_TRUNCATED);
    }

    @Test
    void aNewPartitionThatHidesRowsCallsForACompleteRefresh() {
        create("meters", BY_METER);
        sql.execute("alter table mar enable row level security, force row level security", ATTACH);
        assertMendedByForce("meters", BY_METER, ErrorCode.PARTITIONS_CHANGED);
        sql.execute("update reading set kwh = 2");
        assertFastAndExact("meters", BY_METER);
    }

    @Test
    void aTriggerThatWasDisabledOnOnePartitionIsNoticed() {
        create("meters", BY_METER);
        String trigger =
                sql.value("select tgname from pg_trigger where tgrelid = 'feb'::regclass and tgname ~ 'delete$'");
        sql.execute("alter table feb disable trigger %1$s; delete from feb; alter table feb enable always trigger %1$s"
                .formatted(trigger));
        assertMendedByForce("meters", BY_METER, ErrorCode.CAPTURE_INTERRUPTED);
    }

    @Test
    void extendingTheLogKeepsTheViewsTrust() {
        sql.execute("alter table reading add note text", "alter table mar add note text");
        watch(Way.SERVICE, BY_METER);
        sql.execute(ATTACH);
        api.patch(logPath("reading"), Map.of("columns", List.of("note"))).require(200);
        assertFastAfter("update reading set kwh = kwh + 1");
    }

    /** Release 0.1.0 stored only digests, and an upgrade installs a program that declares itself in this way. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPositionWithOnlyDigestsGoesOnIfItsPartitionsAreUnchanged(boolean changed) {
        watch(Way.SERVICE, BY_METER);
        String reader = sql.value("""
                delete from freshet_catalog.member_reader
                where view_id = (select id from freshet.views where schema_name = current_schema)
                returning view_id || ', ' || log_id""");
        sql.execute("update reading set kwh = 1 where id = 5");
        if (changed) {
            sql.execute(ATTACH);
        }
        sql.execute("call freshet_internal.follow_members(" + reader + ", null)");
        if (changed) {
            assertMendedByForce("view0", BY_METER, ErrorCode.PARTITIONS_CHANGED);
        } else {
            assertFastAfter(ATTACH);
        }
    }

    @Test
    void attachingReadsOnlyTheAttachedRows() {
        sql.execute(
                "insert into reading select i, '2030-01-09', i, 1 from generate_series(1000, 21000) i; analyze reading");
        create("meters", BY_METER);
        sql.execute(ATTACH);
        assertThat(rowsReadByRefresh("meters")).isBetween(2L, 10L);
        sql.assertViewEqualsQuery("meters", BY_METER);
    }

    @ParameterizedTest
    @EnumSource
    void aTableThatIsAttachedDuringARefreshIsCountedOnce(Way way) {
        String query = "select s.shop, sum(r.kwh) as kwh from reading r join sale s on s.id = r.meter group by 1";
        watch(way, query);
        List<String> before = completeRefreshes();
        String storage = sql.value("select format('freshet_internal.view_%s_result', id) from freshet.views"
                + " where schema_name = current_schema");
        String change = "update sale set shop = 'west' where id = 1";
        try (Sql blocker = session();
                Sql refresher = session()) {
            blocker.execute("begin", "lock table " + storage + " in access exclusive mode");
            CompletableFuture<Void> refreshed = CompletableFuture.runAsync(
                    () -> {
                        refresher.execute(change);
                        switch (way) {
                            case SERVICE -> refresh("view0", "FAST");
                            case CALL -> refresher.execute("call freshet.refresh('view0', 'f')");
                            case COMMIT -> {}
                        }
                    },
                    task -> new Thread(task).start());
            awaitBlockedBy(blocker);
            blocker.execute(ATTACH, "commit");
            refreshed.join();
        }
        sql.assertViewEqualsQuery("view0", query);
        assertThat(staleness("view0")).isEqualTo("FRESH");
        assertThat(completeRefreshes()).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource
    void writersAndRefreshesGoOnWhileTablesAreAttached(Way way) {
        watch(way, BY_METER);
        List<String> before = completeRefreshes();
        AtomicBoolean attaching = new AtomicBoolean(true);
        List<CompletableFuture<Boolean>> workers = IntStream.range(0, 3)
                .mapToObj(worker -> inBackground(() -> {
                    try (Sql session = session()) {
                        while (attaching.get()) {
                            if (worker > 0) {
                                session.execute("update reading set kwh = kwh % 50 + 1 where meter = " + worker);
                            } else if (way == Way.CALL) {
                                session.execute("call freshet.refresh('view0', 'f')");
                            } else {
                                refresh("view0", "FAST");
                            }
                        }
                    }
                    return true;
                }))
                .toList();
        try {
            for (int year = 2031; year < 2039; year++) {
                sql.execute("""
                        create table y%1$d (like reading);
                        insert into y%1$d select i, '%1$d-01-01', i %% 3, i from generate_series(1, 20) i;
                        select pg_sleep(0.1);
                        alter table reading attach partition y%1$d for values from ('%1$d-01-01') to ('%1$d-02-01')""".formatted(year));
            }
        } finally {
            attaching.set(false);
        }
        workers.forEach(CompletableFuture::join);
        assertFastAndExact("view0", BY_METER);
        assertThat(completeRefreshes()).isEqualTo(before);
    }
}
