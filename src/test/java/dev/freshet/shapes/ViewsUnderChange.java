package dev.freshet.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Api;
import dev.freshet.support.Sql;
import dev.freshet.support.SqlFailure;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiConsumer;

/** Keeps some queries as views through rounds of random changes, and notes each one that differs from its query. */
final class ViewsUnderChange {
    /** How the views are kept up to date. */
    enum Mode {
        /** By FAST refreshes, which each view sometimes skips, so that they share logs at different positions. */
        DEMAND,
        /** By calls in SQL at READ COMMITTED, between the writes of one transaction. */
        CALL,
        COMMIT,
        /** By each read, which also sees its own writes. A refresh comes now and then. */
        REAL_TIME
    }

    private final Api api = Api.shared();
    private final Sql sql;
    private final Shop shop;
    private final Random random;
    private final Mode mode;
    private Optional<DatabaseClock> clock = Optional.empty();

    ViewsUnderChange(Sql sql, Shop shop, Random random, Mode mode) {
        this.sql = sql;
        this.shop = shop;
        this.random = random;
        this.mode = mode;
    }

    /** It goes to some minute from 0 to 4, and so back as often as forward. */
    void moveClockEachRound(DatabaseClock moved) {
        clock = Optional.of(moved);
        moveClock();
    }

    /** Gives what went wrong, by the query's name, and drops the views. */
    Map<String, String> failures(Map<String, String> queries, int rounds) {
        Map<String, String> failures = new LinkedHashMap<>();
        forEach(queries, failures, (name, query) -> {
            api.createView(
                            sql.schema(),
                            name,
                            query,
                            Map.of(
                                    "refreshOn",
                                    mode == Mode.COMMIT ? "COMMIT" : "DEMAND",
                                    "realTime",
                                    mode == Mode.REAL_TIME))
                    .require(201);
            assertExact(name, query);
        });
        for (int round = 1; round <= rounds; round++) {
            shop.change();
            moveClock();
            boolean last = round == rounds;
            forEach(queries, failures, (name, query) -> {
                if (mode == Mode.COMMIT) {
                    assertExact(name, query);
                } else if (mode == Mode.REAL_TIME) {
                    read(name, query);
                } else if (last || random.nextInt(4) > 0) {
                    refresh(name, query);
                }
            });
        }
        queries.keySet().forEach(name -> api.delete("views/" + view(name)));
        return failures;
    }

    /** Running the query would be exact too, so a read may do that only where FORCE would refresh completely. */
    private void read(String name, String query) {
        boolean corrected;
        try {
            sql.execute("BEGIN", shop.changes(1));
            corrected = sql.isCorrected(view(name));
            if (corrected) {
                assertExact(name, query);
            } else {
                // The query itself reads the real clock.
                sql.assertViewEqualsQuery(view(name), query);
            }
        } finally {
            sql.execute("COMMIT");
        }
        if (!corrected) {
            assertThat(api.refresh(view(name), "FORCE").path("reason").asString())
                    .isEqualTo("Time has changed every row.");
        } else if (random.nextInt(4) == 0) {
            api.refresh(view(name), "FAST");
        }
    }

    private void refresh(String name, String query) {
        if (mode == Mode.DEMAND) {
            api.refresh(view(name), "FAST");
            assertExact(name, query);
            return;
        }
        String call = "CALL freshet.refresh('" + name + "', '%s')";
        try {
            sql.execute("BEGIN", shop.changes(1), call.formatted(random.nextInt(8) == 0 ? "c" : "f"));
            sql.execute(shop.changes(1), call.formatted("f"));
            assertExact(name, query);
        } finally {
            sql.execute("COMMIT");
        }
    }

    private void moveClock() {
        clock.ifPresent(moved -> moved.moveTo("2031-01-01 00:0" + random.nextInt(5) + "Z"));
    }

    private void assertExact(String name, String query) {
        sql.assertViewEqualsQuery(
                view(name), clock.map(moved -> moved.fixed(query)).orElse(query));
    }

    private String view(String name) {
        return sql.schema() + "." + name;
    }

    /** Checks each query that has not failed yet, and notes those that do. */
    static void forEach(Map<String, String> queries, Map<String, String> failures, BiConsumer<String, String> check) {
        queries.forEach((name, query) -> {
            try {
                if (!failures.containsKey(name)) {
                    check.accept(name, query);
                }
            } catch (AssertionError | SqlFailure failure) {
                failures.put(name, query + "\n" + failure.getMessage());
            }
        });
    }
}
