package dev.freshet.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Api;
import dev.freshet.support.Sql;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TpchTest {
    private final Api api = Api.shared();

    @Test
    void allQueriesGiveThePublishedAnswersAndThenFollowChanges() {
        try (Sql sql = Sql.inFreshSchema()) {
            Tpch tpch = new Tpch(sql, 0.01);
            Map<String, String> queries = new LinkedHashMap<>();
            for (int number = 1; number <= Tpch.QUERIES; number++) {
                String query = tpch.query(number);
                api.createView(sql.schema(), "q" + number, query).require(201);
                assertPublished(sql.table("TABLE q" + number), number);
                queries.put(sql.schema() + ".q" + number, query);
            }
            for (int round = 0; round < 2; round++) {
                tpch.change(20, round);
                moveRowsIntoNarrowFilters(sql, round);
                queries.forEach((view, query) -> {
                    api.refresh(view, "FAST");
                    sql.assertViewEqualsQuery(view, query);
                });
            }
        }
    }

    /** At this scale next to no part passes the filters of queries 2, 8, 17, 19 and 20. */
    private static void moveRowsIntoNarrowFilters(Sql sql, int round) {
        sql.execute("""
                UPDATE part SET p_name = 'forest ' || p_name, p_brand = 'Brand#23', p_container = 'MED BOX',
                    p_size = CASE p_partkey % 3 WHEN 0 THEN 5 ELSE 15 END,
                    p_type = CASE p_partkey % 2 WHEN 0 THEN 'ECONOMY ANODIZED STEEL' ELSE 'LARGE BRUSHED BRASS' END
                WHERE p_partkey % 25 =""" + round);
    }

    private static void assertPublished(List<List<String>> rows, int number) {
        assertThat(rows.stream().map(TpchTest::rounded))
                .as("query %d", number)
                .containsExactlyInAnyOrderElementsOf(
                        Tpch.answer(number).stream().map(TpchTest::rounded).toList());
    }

    /** The answers were published to the cent. */
    private static List<String> rounded(List<String> row) {
        return row.stream()
                .map(value -> String.valueOf(value).strip())
                .map(value -> value.matches("-?\\d+(\\.\\d+)?")
                        ? new BigDecimal(value)
                                .setScale(2, RoundingMode.HALF_UP)
                                .toPlainString()
                        : value)
                .toList();
    }
}
