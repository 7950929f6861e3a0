package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.support.Sql;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads of a real-time view across a suspension or a migration, which empty its logs and unbind its query. */
class RealTimeMigrationTest extends ViewScenario {
    private static final Map<String, Object> REAL_TIME = Map.of("realTime", true);
    private static final String AMOUNTS = "select id, amount from sale";
    private static final String RAISE = "update sale set amount = amount + 1 where id = 1";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSnapshotThatIsOlderThanTheEmptyingOfALogKeepsItsPendingChanges(boolean suspends) {
        long id = create("totals", TOTALS, REAL_TIME).path("id").asLong();
        sql.execute(RAISE);
        try (Sql reader = session()) {
            reader.execute("begin isolation level repeatable read", "select 1");
            if (suspends) {
                suspend();
            } else {
                sql.execute("call freshet.unbind('sale')");
            }
            assertThat(reader.value("select freshet_internal.has_sound_version(%d)".formatted(id)))
                    .isEqualTo("f");
            assertThat(reader.rows("table totals order by 1")).containsExactly("north|31|2", "south|5|1");
        }
    }

    @Test
    void aFastRefreshUnderSuchASnapshotIsRefused() {
        create("totals", TOTALS);
        refresh("totals", "FAST");
        sql.execute(RAISE);
        try (Sql caller = session()) {
            caller.execute("begin isolation level repeatable read", "select 1");
            suspend();
            assertThatThrownBy(() -> caller.execute("call freshet.refresh('totals', 'f')"))
                    .hasMessageContaining("CAPTURE_INTERRUPTED");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table sale add remark text",
                "alter table sale alter amount type bigint",
                "create table other as table sale; drop table sale; alter table other rename to sale",
                "alter table sale add a int; update sale set a = amount; alter table sale drop amount; alter table sale rename a to amount"
            })
    void aReadThatWaitedForAMigrationGivesTheQuerysRows(String migration) {
        create("amounts", AMOUNTS, REAL_TIME);
        sql.execute(RAISE);
        assertThat(readBehind("call freshet.unbind('sale'); " + migration)).containsExactly("1|11", "2|20", "3|5");
    }

    @Test
    void aReadThatWasAboutToRunTheQueryOutlastsAMigration() {
        create("amounts", AMOUNTS, Map.of("realTime", true, "build", "DEFERRED"));
        assertThat(readBehind("call freshet.unbind('sale'); alter table sale alter amount type bigint"))
                .containsExactly("1|10", "2|20", "3|5");
    }

    @Test
    void aReadThatWaitedForASwapUnderASuspendedLogSeesTheOtherTable() {
        create("amounts", AMOUNTS, REAL_TIME);
        sql.execute("create table other (like sale)");
        suspend();
        assertThat(
                        readBehind(
                                "insert into other table sale; alter table sale rename to former; alter table other rename to sale"))
                .containsExactly("1|10", "2|20", "3|5");
    }

    @Test
    void aReadThatWaitedGoesByTheNamesAtUnbinding() {
        create("amounts", AMOUNTS, REAL_TIME);
        assertThat(
                        readBehind(
                                "alter table sale rename amount to net; call freshet.unbind('sale'); alter table sale add amount int default 0"))
                .containsExactly("1|10", "2|20", "3|5");
    }

    @Test
    void aReadStillNoticesAnEmptiedLogAfterThatLogWasRepaired() {
        create("amounts", AMOUNTS, REAL_TIME);
        sql.execute("drop trigger "
                + sql.value(
                        "select min(tgname) from pg_trigger where tgrelid = 'sale'::regclass and tgname like '%delete'")
                + " on sale");
        refresh("amounts", "COMPLETE");
        sql.execute(RAISE);
        assertThat(sql.isCorrected("amounts")).isTrue();
        assertThat(readBehind("call freshet.unbind('sale')")).containsExactly("1|11", "2|20", "3|5");
    }

    @Test
    void theColumnsOfAStarKeepTheirPlacesWhileTheViewIsUnbound() {
        sql.execute("create table item (id int primary key, a int, b int); insert into item values (1, 2, 3)");
        create("items", "select * from item", REAL_TIME);
        sql.execute("begin", "call freshet.unbind('item')", "alter table item drop a, add a int default 7");
        assertThat(sql.rows("select id, a, b from items")).containsExactly("1|7|3");
        sql.execute("rollback");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create or replace function scaled(n int) returns int immutable language plpgsql as $$ begin return n * 3; end $$",
                "create or replace view counted as select id, amount from sale where id > 1",
                "truncate freshet_internal.view_%d_result"
            })
    void aSnapshotThatIsOlderThanAChangeUnderTheViewGetsWhatTheQueryGives(String change) {
        sql.execute("""
                create function scaled(n int) returns int immutable language plpgsql as $$ begin return n * 2; end $$;
                create view counted as select id, amount from sale""");
        String query = "select id, scaled(amount) as amount from counted";
        long id = create("amounts", query, REAL_TIME).path("id").asLong();
        sql.execute(RAISE);
        assertThat(sql.isCorrected("amounts")).isTrue();
        try (Sql reader = session()) {
            reader.execute("begin isolation level repeatable read", "select 1");
            sql.execute(change.replace("%d", Long.toString(id)));
            assertThat(reader.rows("table amounts")).containsExactlyInAnyOrderElementsOf(reader.rows(query));
        }
    }

    @Test
    void aReadThatWaitedForALoadUnderASuspendedLogSeesTheNewRows() {
        create("amounts", AMOUNTS, REAL_TIME);
        suspend();
        assertThat(readBehind("truncate sale; insert into sale values (7, 'east', 8)"))
                .containsExactly("7|8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int        | numeric(6, 2) | 2            | 1.6
            varchar(2) | varchar(9)    | 'ab'         | 'abc'
            real       | float8        | 0.5          | 0.1
            date       | timestamp     | '2031-01-01' | '2031-01-01 12:00'
            """)
    void aValueThatDoesNotFitAFormerTypeIsAnErrorAndIsNotRounded(
            String former, String type, String fits, String unfit) {
        sql.execute(
                "create table item (id int primary key, size %s); insert into item values (1, null)".formatted(former));
        create("sizes", "table item", REAL_TIME);
        sql.execute("begin", "call freshet.unbind('item')", "alter table item alter size type " + type);
        sql.execute("insert into item values (2, %s)".formatted(fits));
        assertThat(sql.rows("select id from sizes where size = " + fits)).containsExactly("2");
        sql.execute("update item set size = " + unfit);
        assertThatThrownBy(() -> sql.rows("table sizes"))
                .hasMessageContaining("does not fit the former type of")
                .hasMessageContaining("sizes.size");
        sql.execute("rollback");
    }

    private void suspend() {
        api.post("logs/" + sql.schema() + ".sale/suspend").require(200);
    }

    private List<String> readBehind(String migration) {
        try (Sql migrator = session();
                Sql reader = session()) {
            migrator.execute("begin", migration);
            CompletableFuture<List<String>> read = inBackground(() -> reader.rows("table amounts order by 1"));
            awaitBlockedBy(migrator);
            migrator.execute("commit");
            return read.join();
        }
    }
}
