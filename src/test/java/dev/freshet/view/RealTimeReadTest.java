package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the planner makes of a real-time view inside a reader's own statement. */
class RealTimeReadTest extends ViewScenario {
    private static final Map<String, Object> REAL_TIME = Map.of("realTime", true);

    private static final List<String> READS = List.of(
            "select * from %1$s t where t.total > 6 or t.shop is null",
            "select w.id, t.total from wanted w left join %1$s t using (shop)",
            "select w.id from wanted w left join %1$s t using (shop) where t.n is null",
            "select w.id, t.total from wanted w right join %1$s t using (shop)",
            "select w.id, t.total from wanted w full join %1$s t using (shop)",
            "select a.shop, b.shop from %1$s a full join %1$s b on a.n = b.n + 1",
            "select w.id, a.n, b.n from wanted w left join %1$s a using (shop) left join %1$s b on b.n = a.n",
            "select w.id, j.* from wanted w left join (select t.n, coalesce(x.id, 0), t.shop from %1$s t left join wanted x on x.id = t.n) j using (shop)",
            "select id from wanted w where exists (select from %1$s t where t.shop = w.shop)",
            "select id from wanted w where not exists (select from %1$s t where t.shop = w.shop and t.n > 1)",
            "select id, (select max(total) from %1$s t where t.shop <= w.shop) from wanted w",
            "select id, l.* from wanted w left join lateral (select t.total + w.id from %1$s t where t.shop = w.shop) l on true",
            "select a.id, e.id from wanted a left join %1$s b on a.id = b.n left join lateral (select c.id, b.n from wanted c join wanted d using (id)) l on a.id = l.id left join wanted e on e.id = l.n",
            "select shop, sum(total) from %1$s t group by rollup (shop)",
            "select t, 1 from %1$s t union all select null, id from wanted",
            "with recursive r (n) as (select 0::bigint union select t.n from r join %1$s t on t.n = r.n + 1) table r");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "100 / total > 0",
                "ln(total) > 0",
                "shop = 'south' and 100 / total > 0",
                "ln(total::float8) is not null"
            })
    void aConditionDoesNotFailOnAValueThatHasSinceChanged(String condition) {
        sql.execute("update sale set amount = 0 where shop = 'south'");
        create("totals", TOTALS, REAL_TIME);
        String read = "select total from totals where " + condition + " order by 1 limit 1";
        sql.execute("update sale set amount = 2 where shop = 'south'");
        assertThat(sql.rows(read)).containsExactly("2");
        sql.execute("truncate sale", "insert into sale values (1, 'south', 3)");
        assertThat(sql.rows(read)).containsExactly("3");
    }

    @Test
    void conditionsAndJoinsReachTheViewsIndexes() {
        sql.execute("""
                insert into sale select i, 'shop ' || i, i from generate_series(10, 20000) i;
                create table wanted (id int primary key, shop text); insert into wanted values (1, 'shop 77'); analyze sale, wanted""");
        create("totals", TOTALS, Map.of("realTime", true, "indexes", List.of(Map.of("columns", List.of("shop")))));
        sql.execute("update sale set amount = 1 where id = 77");
        for (String read : List.of(
                "select total from totals where shop = 'shop 77'",
                "select total from wanted w join totals using (shop) where w.id = 1",
                "select total from wanted w left join totals using (shop) where w.id = 1")) {
            assertThat(sql.rows(read)).containsExactly("1");
            assertThat(String.join("\n", sql.rows("explain " + read)))
                    .containsPattern("Index Scan.*view_\\d+ index")
                    .doesNotContainPattern("Seq Scan on view_\\d+_result");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"'abc' ~ note", "'abc' ~ any (array[note])", "'abc' like note", "is_valid(note)"})
    void evenTheCheapestConditionMeetsNoRowThatHasGone(String condition) {
        sql.execute("""
                create function is_valid(pattern text) returns boolean language plpgsql cost 0.001
                as $$ begin return 'abc' ~ pattern; end $$;
                update sale set note = 'a\\' where id = 1""");
        create("notes", "select id, note from sale where id = 1", REAL_TIME);
        sql.execute("update sale set note = 'abc' where id = 1");
        for (String read : List.of(
                "select id from notes where " + condition,
                "select n.id from (values (1), (1)) one (id) left join notes n on n.id = one.id and " + condition
                        + " limit 1")) {
            assertThat(sql.rows(read)).containsExactly("1");
        }
    }

    @Test
    void aColumnThatShowsTheClockCanBeReadThroughALateralJoin() {
        create("dated", "select id, current_date as day from sale", REAL_TIME);
        sql.execute("create table calendar as select current_date as day", "delete from sale where id = 3");
        assertThat(sql.rows("""
                select a.id, e.day is not null from sale a left join dated b on a.id = b.id
                left join lateral (select c.id, b.day from sale c join sale d using (id)) l on a.id = l.id
                left join calendar e on e.day = l.day""")).containsExactlyInAnyOrder("1|t", "2|t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "reset enable_nestloop",
                "set enable_hashjoin = off; set enable_mergejoin = off",
                "set enable_nestloop = off",
                "set join_collapse_limit = 1; set from_collapse_limit = 1",
                "set parallel_setup_cost = 0; set parallel_tuple_cost = 0; set min_parallel_table_scan_size = 0"
            })
    void anyJoinWithItGivesWhatTheSameJoinWithItsQueryGives(String settings) {
        sql.execute("""
                create table wanted (id int primary key, shop text);
                insert into wanted values (1, 'north'), (2, 'south'), (3, 'west'), (4, 'east'), (5, null);
                insert into sale values (4, 'east', 1), (5, null, 2)""");
        create("totals", TOTALS, Map.of("realTime", true, "indexes", List.of(Map.of("columns", List.of("shop")))));
        sql.execute("create view plain_totals as " + TOTALS, settings);
        for (String change : List.of(
                "update sale set amount = 3 where id = 1; update sale set shop = 'west' where id = 3",
                "truncate sale; insert into sale values (1, 'south', 9), (2, 'south', 1), (3, 'up', 1)")) {
            sql.execute(change);
            assertThat(READS)
                    .allSatisfy(read -> assertThat(sql.rows(read.formatted("totals")))
                            .as(read)
                            .containsExactlyInAnyOrderElementsOf(sql.rows(read.formatted("plain_totals"))));
        }
    }
}
