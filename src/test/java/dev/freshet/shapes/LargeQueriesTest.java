package dev.freshet.shapes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.view.ViewScenario;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class LargeQueriesTest extends ViewScenario {
    /** Each link reads the one before it more than once. */
    enum Chain {
        COLUMN_READ_THREE_TIMES("select id, case when x > 99 then x - 1 else x + 1 end as x, y from ~"),
        COLUMNS_THAT_MIX("select id, (x + y) % 97 as x, (x - y) % 89 as y from ~"),
        FILTER_AT_EACH_LINK("select id, case when x > 99 then x - 1 else x + 1 end as x, y from ~ where x <> 1000"),
        JOINED_TO_ITSELF("select a.id, a.x, b.y from ~ a join ~ b on b.id = a.id"),
        UNITED_WITH_ITSELF("select * from ~ where id = 1 union all select * from ~ where id <> 1");

        private final String link;

        Chain(String link) {
            this.link = link;
        }

        String of(int links) {
            return "with c0 as (select id, amount as x, id as y from sale)"
                    + list(
                            links,
                            "",
                            index -> ", c%d as materialized (%s)".formatted(index + 1, link.replace("~", "c" + index)))
                    + " table c" + links;
        }
    }

    enum Shape {
        ORS("select id from sale where " + list(3000, " or ", index -> "amount = " + index)),
        ANDS("select id from sale where " + list(3000, " and ", index -> "amount <> " + (index + 100))),
        ADDITIONS("select id, " + list(2000, " + ", index -> "amount") + " as x from sale"),
        GROUPED_ADDITIONS(
                "select shop, sum(" + list(2000, " + ", index -> "amount") + ") as x from sale group by shop"),
        CONCATENATIONS("select id, " + list(2000, " || ", index -> "shop") + " as x from sale"),
        CASE("select id, case " + list(2000, " ", index -> "when amount = " + index + " then " + -index)
                + " end as x from sale"),
        IN_LIST("select id from sale where amount in (" + list(10_000, ", ", Integer::toString) + ")"),
        UNION_ALL(list(300, " union all ", index -> "select id from sale where amount = " + index)),
        SUBQUERIES("select * from (".repeat(90) + "select id, amount from sale" + ") s where amount > 1".repeat(90)),
        CTES("with c0 as (select id, amount as x from sale)"
                + list(
                        120,
                        "",
                        index -> ", c%d as (select id, x + 1 as x from c%d where x > 0)".formatted(index + 1, index))
                + " table c120"),
        WIDE("select " + list(300, ", ", index -> "amount + " + index + " as c" + index) + " from sale");

        private final String query;

        Shape(String query) {
            this.query = query;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aProgramGrowsInStepWithItsChain(Chain chain) {
        assertThat(programLength(chain.of(24))).isLessThan(3 * programLength(chain.of(12)));

        assertMaintained(chain.of(12));
    }

    @ParameterizedTest
    @EnumSource
    void aLongQueryIsExplainedAndRefreshedFast(Shape shape) {
        assertThat(programLength(shape.query)).isLessThan(100 * shape.query.length());

        assertMaintained(shape.query);
    }

    @Test
    void aQueryTooWideForItsProgramIsRefusedAsFastAndWorksCompletely() {
        assertOnlyComplete("select " + list(1600, ", ", index -> "n as c" + index)
                + " from (select id, nullif(id, id)::numeric as n from sale) s");
    }

    @Test
    void aQueryWithTooManyLayersIsRefusedAsFastAndWorksCompletely() {
        assertOnlyComplete(list(450, " union ", index -> "select id + " + index % 3 + " as id from sale"));
    }

    @Test
    void aQueryWhoseProgramTheServerRefusesIsNeverCalledFast() {
        assertOnlyComplete("""
                select s.id, x.moving from sale s,
                lateral (select sum(amount) over (order by id rows s.id preceding) as moving from sale) x""");
    }

    private void assertOnlyComplete(String query) {
        assertThat(explain(query).at("/problems/0/code").asString()).isEqualTo("NOT_FAST_REFRESHABLE");
        api.createView(sql.schema(), "subject", query).requireProblem(ErrorCode.NOT_FAST_REFRESHABLE);
        create("subject", query, Map.of("refreshMethod", "FORCE"));
        sql.execute("delete from sale where id = 1");
        refresh("subject", "FORCE");
        sql.assertViewEqualsQuery("subject", query);
    }

    private void assertMaintained(String query) {
        create("subject", query);
        sql.execute("update sale set amount = 7 where id = 1; insert into sale values (4, 'west', 3, 'd')");
        assertFastAndExact("subject", query);
        api.delete(path("subject"));
    }

    private int programLength(String query) {
        JsonNode explained = explain(query);
        assertThat(explained.path("problems")).isEmpty();
        return String.join("", each(explained.path("statements"), "sql")).length();
    }

    private JsonNode explain(String query) {
        return api.post("explain", definition(query, Map.of("name", "subject"))).require(200);
    }

    private static String list(int count, String separator, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(separator));
    }
}
