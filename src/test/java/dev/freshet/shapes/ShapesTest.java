package dev.freshet.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Sql;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapesTest {
    @ParameterizedTest
    @CsvSource({
        "core.sql, DEMAND, false",
        "core.sql, COMMIT, true",
        "core.sql, REAL_TIME, true",
        "composed.sql, DEMAND, true",
        "composed.sql, REAL_TIME, false",
        "composed.sql, COMMIT, false",
        "syntax.sql, CALL, false",
        "recursive.sql, DEMAND, false",
        "recursive.sql, CALL, true",
        "recursive.sql, REAL_TIME, false",
        "recursive.sql, COMMIT, false"
    })
    void everyViewEqualsItsQueryAfterRandomChanges(String file, ViewsUnderChange.Mode mode, boolean seemingLarge) {
        try (Sql sql = Sql.inFreshSchema()) {
            Random random = new Random(Long.getLong("seed", 1));
            Shop shop = new Shop(sql, random);
            if (seemingLarge) {
                shop.seemLarge();
            }
            sql.execute(NamedQueries.setUpIn(file));
            boolean first = mode == ViewsUnderChange.Mode.DEMAND || file.equals("syntax.sql");
            Map<String, String> queries = first ? NamedQueries.in(file) : NamedQueries.again(file);

            assertThat(new ViewsUnderChange(sql, shop, random, mode).failures(queries, 5))
                    .isEmpty();
        }
    }
}
