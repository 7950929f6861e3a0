package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.support.Sql;
import dev.freshet.view.ViewScenario;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Until a statement ends, its table is ahead of its log. */
class MidStatementTest extends ViewScenario {
    private static final String PAIRS =
            "select a.shop, sum(b.amount) as total from sale a join sale b using (shop) group by 1";

    @Test
    void aRefreshFromInsideAWriteIsExactThenAndAfterwards() {
        create("pairs", PAIRS);
        sql.execute("""
                create function refreshed() returns boolean language plpgsql as $$
                begin
                  call freshet.refresh('pairs', 'f');
                  return not exists ((table pairs except %1$s) union all (%1$s except table pairs));
                end $$""".formatted(PAIRS));
        assertThat(sql.rows("update sale set amount = amount + 1 returning refreshed()"))
                .containsOnly("t");
        sql.assertViewEqualsQuery("pairs", PAIRS);

        sql.execute("delete from sale where id = 1");
        assertFastAndExact("pairs", PAIRS);
    }

    @Test
    void aRealTimeReadFromInsideAWriteSeesItsRowsSoFar() {
        create("pairs", PAIRS, Map.of("realTime", true));
        sql.execute("""
                create function agrees() returns boolean language plpgsql as $$
                begin
                  return not exists ((table pairs except %1$s) union all (%1$s except table pairs));
                end $$""".formatted(PAIRS));
        assertThat(sql.rows("update sale set amount = amount + 1 returning agrees()"))
                .containsOnly("t");
    }

    @Test
    void aWriteThatChangesNothingDoesNotWaitForACommitViewsTurn() {
        long id = create("totals", TOTALS, Map.of("refreshOn", "COMMIT"))
                .path("id")
                .asLong();
        try (Sql holder = session()) {
            holder.execute("begin", "lock table freshet_internal.view_" + id + "_turn in exclusive mode");
            sql.execute(
                    "set lock_timeout = '1s'",
                    "update sale set amount = amount where id = 1",
                    "delete from sale where id = 9");
            assertThatThrownBy(() -> sql.execute("delete from sale where id = 1"))
                    .hasMessageContaining("lock timeout");
        }
    }
}
