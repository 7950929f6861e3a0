package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.view.ViewScenario;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What Freshet learns from a view's runs and from the growth of its tables. Costs are set here, and never timed. */
class AdaptationTest extends ViewScenario {
    private static final String GROW = """
            insert into sale select i, 'shop ' || i % 7, i from generate_series(10, 20000) i;
            analyze sale""";

    @Test
    void forceGoesByTheViewsOwnRunsWhereTheyContradictTheShareChanged() {
        sql.execute(GROW);
        long id = create("totals", TOTALS).path("id").asLong();
        sql.execute("update sale set amount = amount + 1 where id < 100");
        refresh("totals", "FAST");
        assertThat(sql.rows("select magnitude < 0 from freshet_catalog.refresh_cost where " + of(id) + " order by 1"))
                .containsExactly("f", "t");

        setCosts(id, 500, 50);
        sql.execute("update sale set amount = amount + 1 where id < 100");
        assertChosen("COMPLETE");

        setCosts(id, 1, 5000);
        sql.execute("update sale set amount = amount + 1");
        assertChosen("FAST");
    }

    @Test
    void aViewMadeOnEmptyTablesIsCompiledAgainOnceTheyHaveGrown() {
        String query = "select s.city, sum(amount) as total from store s join sale on sale.shop = s.name group by 1";
        sql.execute(
                "create table store (name text primary key, city text); insert into store values ('shop 1', 'Oslo')");
        sql.execute("insert into store select i, i from generate_series(1, 50) i; analyze store, sale");
        String id = create("cities", query).path("id").asString();
        String program = "select program_id from freshet_catalog.materialized_view where id = " + id;
        long first = sql.number(program);

        sql.execute(GROW);
        eventually(() -> sql.number(program), present -> present != first);
        assertThat(staleness("cities")).isEqualTo("STALE");
        assertFastAndExact("cities", query);
    }

    private void assertChosen(String method) {
        JsonNode run = refresh("totals", "FORCE");
        assertThat(run.path("method").asString()).isEqualTo(method);
        assertThat(run.path("reason").asString()).startsWith("By the view's earlier runs");
        sql.assertViewEqualsQuery("totals", TOTALS);
    }

    private void setCosts(long id, int fastMillis, int completeMillis) {
        String millis = "case when magnitude < 0 then %d else %d end".formatted(completeMillis, fastMillis);
        sql.execute("update freshet_catalog.refresh_cost set ms = %1$s, previous_ms = %1$s where %2$s"
                .formatted(millis, of(id)));
    }

    private static String of(long id) {
        return "definition = 'freshet_internal.view_" + id + "_query'::regclass";
    }
}
