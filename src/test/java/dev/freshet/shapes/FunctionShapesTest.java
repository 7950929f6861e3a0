package dev.freshet.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Sql;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class FunctionShapesTest {
    private static final String FILE = "functions.sql";

    @ParameterizedTest
    @EnumSource
    void everyViewThatCallsFunctionsEqualsItsQueryAfterRandomChanges(ViewsUnderChange.Mode mode) {
        try (Sql sql = Sql.inFreshSchema()) {
            Random random = new Random(Long.getLong("seed", 1));
            Shop shop = new Shop(sql, random);
            sql.execute(NamedQueries.setUpIn(FILE));
            Map<String, String> queries =
                    mode == ViewsUnderChange.Mode.DEMAND ? NamedQueries.in(FILE) : NamedQueries.again(FILE);

            assertThat(new ViewsUnderChange(sql, shop, random, mode).failures(queries, 4))
                    .isEmpty();
        }
    }
}
