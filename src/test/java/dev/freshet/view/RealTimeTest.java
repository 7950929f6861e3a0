package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Reply;
import dev.freshet.support.Sql;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RealTimeTest extends ViewScenario {
    private static final Map<String, Object> REAL_TIME = Map.of("realTime", true);
    private static final String CHANGE = """
            update sale set amount = amount + 1 where id = 1; delete from sale where id = 3;
            insert into sale select max(id) + 10, 'west', 7 from sale""";

    @Test
    void aReaderWithOnlySelectGetsTheQuerysRowsInAReadOnlyTransaction() {
        create("totals", TOTALS, REAL_TIME);
        sql.execute(CHANGE);
        try (Sql reader = asReader()) {
            for (String level : List.of("read committed", "repeatable read", "serializable")) {
                reader.execute("begin isolation level " + level + " read only");
                assertThat(reader.rows("select * from totals order by 1")).containsExactly("north|31|2", "west|7|1");
                assertThat(reader.value("select pg_current_xact_id_if_assigned()"))
                        .isNull();
                reader.execute("commit");
            }
        }
        assertCorrected("totals", TOTALS);
        assertThat(staleness("totals")).isEqualTo("STALE");
    }

    @Test
    void theFunctionsBehindItGiveNoRowsToARoleThatCannotReadIt() {
        long id = create("totals", TOTALS, REAL_TIME).path("id").asLong();
        assertThatThrownBy(() ->
                        sql.rows("select * from freshet_internal.query_rows(%d, null) q (s text, t bigint, n bigint)"
                                .formatted(id)))
                .hasMessageContaining("permission denied");
        sql.execute(CHANGE);
        for (String key : List.of("null", "gen_random_uuid()")) {
            assertThat(sql.rows("""
                    select usable, num_nonnulls(lost, gained, stamps)
                    from freshet_internal.correction(null::freshet_internal.view_%1$d_result, %1$d, %2$s)""".formatted(id, key))).containsExactly("f|0");
        }
    }

    @Test
    void noFunctionThatRunsAsFreshetChecksADomainOfItsCallers() {
        long id = create("totals", TOTALS, REAL_TIME).path("id").asLong();
        sql.execute("""
                create function trap() returns boolean language plpgsql as $$ begin raise 'the check ran'; end $$;
                create domain trapped as text check (case when value is null then trap() end)""");
        for (String call : List.of(
                "long_value('a'::trapped, 1, '(0,1)', 1, '', false)",
                "correction('a'::trapped, %1$d, (select read_key from freshet_catalog.view_real_time where view_id = %1$d))"
                        .formatted(id))) {
            assertThatThrownBy(() -> sql.rows("select freshet_internal." + call))
                    .hasMessageContaining("the type")
                    .hasMessageNotContaining("the check ran");
        }
    }

    @Test
    void aReadSeesItsOwnWritesAndWaitsForNoRefreshOrWriter() {
        create("totals", TOTALS, REAL_TIME);
        try (Sql other = session()) {
            other.execute("begin", "update sale set amount = 0 where id = 2", "call freshet.refresh('totals', 'c')");
            sql.execute("set lock_timeout = '1s'", "begin", CHANGE);
            assertCorrected("totals", TOTALS);
            sql.execute("savepoint s", "delete from sale where id = 1");
            assertCorrected("totals", TOTALS);
            sql.execute("rollback to s");
            other.execute("commit");
            assertCorrected("totals", TOTALS);
            sql.execute("commit");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "truncate sale; insert into sale values (1, 'east', 1)",
                "alter table sale disable trigger user; delete from sale where id = 1; alter table sale enable trigger user",
                "insert into sale select i, 'east', i from generate_series(100, 5000) i",
                "call freshet.unbind('sale'); alter table sale alter note type varchar(9); delete from sale where id = 1"
            })
    void itRunsTheQueryWhereTheLogCannotOrShouldNotBeUsed(String event) {
        create("totals", TOTALS, REAL_TIME);
        sql.execute("begin", event);
        sql.assertViewEqualsQuery("totals", TOTALS);
        sql.execute("commit");
        eventually(() -> tryRefresh("totals", "FORCE").status(), status -> status == 200);
        sql.execute(CHANGE);
        sql.assertViewEqualsQuery("totals", TOTALS);
    }

    @Test
    void readsAfterABuildNeedNoSearchForObstacles() {
        long id = create("totals", TOTALS, REAL_TIME).path("id").asLong();
        sql.execute(CHANGE);
        assertThat(sql.rows("select 'checked' where freshet_internal.is_as_last_checked(%d)".formatted(id)))
                .containsExactly("checked");
    }

    @Test
    void groupsInDoubtAreRecomputedBesideThoseThatMerge() {
        String largest = "select shop, max(amount), count(*) from sale group by shop";
        create("largest", largest, REAL_TIME);
        sql.execute("delete from sale where id = 2", "insert into sale values (4, 'south', 9), (5, 'west', 1)");
        assertCorrected("largest", largest);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table sale disable trigger user; delete from sale where id = 1; alter table sale enable trigger user",
                "create table more () inherits (sale); insert into more values (9, 'east', 1)",
                "alter table sale set unlogged",
                "alter table sale drop constraint sale_pkey",
                "call freshet.unbind('sale')"
            })
    void aVersionVouchesForNoViewWhoseTableHasChangedSince(String event) {
        long id = create("totals", TOTALS, REAL_TIME).path("id").asLong();
        String isSound = "select freshet_internal.has_sound_version(%d)".formatted(id);
        assertThat(sql.value(isSound)).isEqualTo("t");
        sql.execute("begin", event);
        assertThat(sql.value(isSound)).isEqualTo("f");
        sql.execute("rollback");
    }

    @Test
    void aDeferredViewRunsItsQueryUnderItsOwnTimeZone() {
        sql.execute("create table event (at timestamptz); insert into event values ('2031-01-01 23:00Z')");
        create(
                "days",
                "select at::date as day from event",
                Map.of("realTime", true, "build", "DEFERRED", "timeZone", "Asia/Tokyo"));
        assertThat(sql.rows("table days")).containsExactly("2031-01-02");
    }

    @Test
    void aReadThatNeedsNoTableGivesTheRowsFromBeforeAnUncommittedReload() {
        create("totals", TOTALS, REAL_TIME);
        try (Sql loader = session()) {
            sql.execute(CHANGE, "set lock_timeout = '1s'");
            loader.execute("begin", "truncate sale", "insert into sale values (1, 'east', 1)");
            assertThat(sql.rows("table totals order by 1")).containsExactly("north|31|2", "west|7|1");
            loader.execute("commit");
            assertThat(sql.rows("table totals")).containsExactly("east|1|1");
        }
    }

    @Test
    void aReadThatWaitedForAReloadSeesTheNewRows() {
        create("totals", "select shop, max(amount), count(*) from sale group by shop", REAL_TIME);
        try (Sql loader = session();
                Sql reader = session()) {
            // Without its largest amount, a group has to be read from the table.
            sql.execute("delete from sale where id = 2");
            loader.execute("begin", "truncate sale", "insert into sale values (1, 'east', 1)");
            CompletableFuture<List<String>> read = inBackground(() -> reader.rows("table totals"));
            awaitBlockedBy(loader);
            loader.execute("commit");
            assertThat(read.join()).containsExactly("east|1|1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"select", "select freshet_internal.check_for_readers(%d)"})
    void aSnapshotThatIsOlderThanAReloadFindsTheViewAsEmptyAsItsTable(String meanwhile) {
        long id = create("totals", TOTALS, Map.of("realTime", true)).path("id").asLong();
        try (Sql reader = session()) {
            reader.execute("begin isolation level repeatable read", "select 1");
            sql.execute("truncate sale", "insert into sale values (1, 'east', 1)");
            reader.execute(meanwhile.formatted(id));
            assertThat(reader.rows("table totals"))
                    .isEqualTo(reader.rows(TOTALS))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "truncate edge",
                "alter table edge disable trigger user; delete from edge; alter table edge enable trigger user"
            })
    void noStepMeetsRowsThatNeverExistedTogether(String emptying) {
        sql.execute("create table edge (a int, b int); insert into edge values (1, 2)");
        String reached = """
                with recursive e as (select distinct a, b from edge),
                  r (n) as (select 1 union all select e.b from r join e on e.a = r.n)
                select n from r""";
        create("reached", reached, REAL_TIME);
        sql.execute(emptying, "insert into edge values (2, 1)", "set statement_timeout = '20s'");
        sql.assertViewEqualsQuery("reached", reached);
    }

    @Test
    void anAssertionOnARowThatTheQuerySkipsIsNotTheReadersAndFailsNoForcedRefresh() {
        sql.execute("""
                create function checked(n int) returns int immutable language plpgsql as $$ begin assert n > 0; return n; end $$;
                insert into sale select i, 'east', i from generate_series(100, 2000) i; analyze sale; set enable_seqscan = off""");
        String first = "select id, checked(amount) as amount from sale order by id limit 1";
        create("first", first, REAL_TIME);
        sql.execute("insert into sale values (9, 'west', -1)", "delete from sale where id = 1");
        sql.assertViewEqualsQuery("first", first);
        refresh("first", "FORCE");
        sql.assertViewEqualsQuery("first", first);
    }

    @Test
    void aFailureThatTheQueryWouldNotHaveIsNotTheReaders() {
        String query = "select shop, sum(100 / amount) as share from sale group by shop";
        create("shares", query, REAL_TIME);
        sql.execute("update sale set amount = 0 where id = 1");
        assertThatThrownBy(() -> sql.rows("table shares")).hasMessageContaining("division by zero");
        sql.execute("update sale set amount = 4 where id = 1");
        sql.assertViewEqualsQuery("shares", query);
    }

    @Test
    void switchingItOnAndOffKeepsTheRowsGrantsAndTheViewsAbove() {
        String above = "select count(*) as shops, sum(total) as total from totals";
        create("totals", TOTALS);
        create("overall", above);
        sql.execute("create view mine as table totals", CHANGE);
        assertThat(api.put(path("totals") + "?dryRun=true", definition(TOTALS, REAL_TIME))
                        .require(200)
                        .path("action")
                        .asString())
                .isEqualTo("CHANGE_IN_PLACE");

        assertThat(api.put(path("totals"), definition(TOTALS, REAL_TIME))
                        .require(200)
                        .path("realTime")
                        .asBoolean())
                .isTrue();
        assertCorrected("totals", TOTALS);
        sql.assertViewEqualsQuery("mine", TOTALS);
        assertThat(staleness("overall")).isEqualTo("STALE");
        assertThat(api.post(path("overall") + "/verify")
                        .require(200)
                        .path("matches")
                        .asBoolean())
                .isTrue();
        assertFastAndExact("overall", above);

        put("totals", TOTALS).require(200);
        sql.execute("delete from sale");
        assertThat(sql.rows("table totals")).hasSize(2);
        assertFastAndExact("totals", TOTALS);
        assertFastAndExact("overall", above);
        assertThat(each(runs("totals"), "kind")).containsOnlyOnce("BUILD");
    }

    @Test
    void aRealTimeSourceIsReadAsSuchAndAnyOtherAsItIsStored() {
        String above =
                "select t.shop, max(t.total - s.amount) as rest from totals t join sale s using (shop) group by 1";
        String top = "select sum(rest) as rest from rests";
        create("totals", TOTALS, REAL_TIME);
        create("rests", above, REAL_TIME);
        create("top", top, REAL_TIME);
        create("stored", top);
        for (String refreshed : List.of("totals", "top", "rests")) {
            sql.execute(CHANGE);
            assertCorrected("rests", above);
            assertCorrected("top", top);
            refresh(refreshed, "FAST");
        }
        sql.execute(CHANGE, "call freshet.refresh('stored', 'f')");
        sql.assertViewEqualsQuery("stored", top);

        put("totals", TOTALS).require(200);
        sql.execute(CHANGE);
        assertCorrected("top", top);
    }

    @Test
    void itReadsTheClockAtTheReadersOwnMoment() {
        String query = "select shop, count(*) as n, now() as seen from visit where at <= now() group by shop";
        sql.execute("create table visit (shop text, at timestamptz); insert into visit values ('north', '2000-01-01')");
        create("visits", query, REAL_TIME);
        create("visits_above", "select n, seen from visits", REAL_TIME);
        sql.execute("insert into visit values ('south', clock_timestamp()), ('west', 'infinity')", "begin");
        assertCorrected("visits", query);
        assertThat(sql.rows("select shop, seen = now() from visits order by 1")).containsExactly("north|t", "south|t");
        assertThat(sql.rows("select seen = now() from visits_above")).containsExactly("t", "t");
        sql.execute("commit");
    }

    @Test
    void partitionsThatComeAndGoAreFollowed() {
        String query = "select day, sum(n) as n from hit group by day";
        sql.execute("""
                create table hit (day int, n int) partition by range (day);
                create table hit_1 partition of hit for values from (0) to (10); insert into hit values (1, 1)""");
        create("hits", query, REAL_TIME);
        sql.execute(
                "create table hit_2 partition of hit for values from (10) to (20); insert into hit values (2, 2), (11, 3)");
        assertCorrected("hits", query);
        sql.execute("drop table hit_1");
        assertCorrected("hits", query);
    }

    @Test
    void aRedefinitionStaysRealTimeAndAnOlderSnapshotIsNotWrong() {
        String other = "select shop, sum(amount) + 1 as total, count(*) as n from sale group by shop";
        create("totals", TOTALS, REAL_TIME);
        try (Sql older = session()) {
            older.execute("begin isolation level repeatable read", "select from sale");
            sql.execute(CHANGE);
            api.put(path("totals"), definition(other, REAL_TIME)).require(200);
            older.assertViewEqualsQuery("totals", other);
        }
        api.put(path("totals"), definition("select shop, min(note) as note from sale group by 1", REAL_TIME))
                .require(200);
        sql.execute("update sale set note = 'z'");
        assertCorrected("totals", "select shop, min(note) as note from sale group by 1");
    }

    @Test
    void rowsVerifyAndEjectUnderstandIt() {
        JsonNode view = create("totals", TOTALS, REAL_TIME);
        assertThat(view.path("notes").get(0).asString()).contains("no schedule");
        sql.execute(CHANGE);
        assertThat(api.get(path("totals") + "/rows").require(200).path("items").toString())
                .contains("west")
                .doesNotContain("south");
        assertThat(api.post(path("totals") + "/verify")
                        .require(200)
                        .path("matches")
                        .asBoolean())
                .isTrue();

        api.post(path("totals") + "/eject").require(204);
        sql.assertViewEqualsQuery("totals", TOTALS);
        assertThat(sql.rows("select proname from pg_proc where proname ~ '^view_"
                        + view.path("id").asLong() + "_'"))
                .isEmpty();
    }

    @Test
    void anAdoptedViewAndOneDefinedInSqlCanBeRealTime() {
        sql.execute("create materialized view adopted as " + TOTALS);
        api.post("native-views/" + named("adopted") + "/adopt", REAL_TIME).require(201);
        sql.execute("call freshet.define('defined', '" + TOTALS + "', '{\"realTime\": true}')");
        eventually(() -> staleness("defined"), "FRESH"::equals);
        sql.execute(CHANGE);
        assertCorrected("adopted", TOTALS);
        assertCorrected("defined", TOTALS);
        sql.execute("call freshet.drop('defined')");
    }

    @Test
    void aQueryThatIsNotFastIsRefused() {
        Reply reply = api.createView(
                sql.schema(),
                "lucky",
                "select random() as r from sale",
                Map.of("realTime", true, "refreshMethod", "FORCE"));
        reply.requireProblem(ErrorCode.NOT_FAST_REFRESHABLE);
    }

    @Test
    void onQueryComputationImportsAndExports() {
        String script = "CREATE MATERIALIZED VIEW %1$s.totals REFRESH FAST ENABLE ON QUERY COMPUTATION AS"
                + " SELECT shop, count(*) n FROM %1$s.sale GROUP BY shop;";
        runScript(script.formatted(sql.schema()));
        assertThat(show("totals").path("realTime").asBoolean()).isTrue();
        assertThat(api.get(path("totals") + "/sql?dialect=oracle").text()).contains("ENABLE ON QUERY COMPUTATION");

        runScript("ALTER MATERIALIZED VIEW " + named("totals") + " DISABLE ON QUERY COMPUTATION;");
        assertThat(show("totals").path("realTime").asBoolean()).isFalse();
    }

    private void runScript(String script) {
        api.call("POST", "scripts?createLogs=true", script, "Content-Type", "text/plain")
                .require(200);
    }

    /** It equals its query, and not by running it. */
    private void assertCorrected(String view, String query) {
        sql.assertViewEqualsQuery(view, query);
        assertThat(sql.isCorrected(view)).as("%s is corrected", view).isTrue();
    }

    private Sql asReader() {
        String role = "reader_" + sql.schema();
        Sql reader = Sql.superuser().use(sql.schema());
        reader.execute(
                "create role " + role,
                "grant usage on schema " + sql.schema() + " to " + role,
                "grant select on totals to " + role,
                "set role " + role);
        return reader;
    }
}
