package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.view.ViewScenario;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The work that a fast refresh leaves out, and the cases in which it must not. */
class ShortCutsTest extends ViewScenario {
    private static final String ROWS = "select id, shop, amount from sale";
    private static final String SHARES =
            "select s.shop, 100 / s.amount as share, count(*) as n from sale s join shop p on p.name = s.shop group by 1, 2";

    @Test
    void aRowThatKeepsItsKeyIsUpdatedInPlace() {
        create("rows", ROWS);
        create("above", "select shop, sum(amount) as total from rows group by shop");
        sql.execute(
                "update sale set amount = 11 where id = 1",
                "update sale set id = 4 where id = 2",
                "delete from sale where id = 3",
                "insert into sale values (3, 'west', 7), (5, 'west', 8), (6, 'west', 9)",
                "delete from sale where id = 6");
        assertFastAndExact("rows", ROWS);
        assertThat(refresh("above", "FAST").path("changes").toString())
                .isEqualTo("{\"inserts\":2,\"updates\":2,\"deletes\":1}");
    }

    @Test
    void rowsThatShareTheirKeysAreAllKept() {
        String copies = "select id, generate_series(1, amount / 5) as n, shop from sale";
        create("copies", copies);
        sql.execute("update sale set shop = 'east', amount = amount + 5");
        assertFastAndExact("copies", copies);
    }

    @Test
    void aJoinIsGivenInsertsAsTheyWereLoggedAndNoExpressionMeetsARowThatIsGoneAgain() {
        createShares();
        sql.execute("insert into sale values (4, 'north', 0), (5, 'south', 50)", "delete from sale where id = 4");
        assertThat(purposes(refresh("shares", "FAST"))).anyMatch(purpose -> purpose.endsWith("as it was logged"));
        sql.assertViewEqualsQuery("shares", SHARES);
    }

    @Test
    void updatesThatCancelOutReachNoJoin() {
        createShares();
        sql.execute("update sale set amount = amount + 1", "update sale set amount = amount - 1");
        assertThat(purposes(refresh("shares", "FAST")))
                .anyMatch(purpose -> purpose.startsWith("Collect the change"))
                .noneMatch(purpose -> purpose.endsWith("as it was logged") || purpose.startsWith("Add the change"));
        sql.assertViewEqualsQuery("shares", SHARES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-amount", "amount * -10000000000", "shop", "shop collate \"C\"", "amount > 5"})
    void aGroupThatABuildStoredIsFoundByItsKey(String key) {
        sql.execute("insert into sale (id) values (4)");
        String counts = "select %s as key, count(*) as n from sale group by 1".formatted(key);
        long id = create("counts", counts).path("id").asLong();
        String stored =
                "select bool_and(key_hash$ = hash_record_extended(row(key), 0)) from freshet_internal.view_%d_result";
        assertThat(sql.value(stored.formatted(id)))
                .as("the hashes are those that every release stores")
                .isEqualTo("t");
        sql.execute("insert into sale select id + 10, shop, amount from sale");
        assertFastAndExact("counts", counts);
    }

    @Test
    void aRowWhoseOneColumnHasSeveralSpellingsIsFoundByItsOwn() {
        sql.execute("""
                create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                create table tag (name text collate caseless);
                insert into tag values ('a'), ('A'), ('b')""");
        create("tags", "select name from tag");
        sql.execute("delete from tag where name collate \"C\" = 'A'");
        assertFastAndExact("tags", "select name from tag");
    }

    @Test
    void rowsWhoseKeyCannotBeHashedAreDeletedAndInserted() {
        sql.execute("create table flag (bits varbit primary key, n int); insert into flag values ('1', 1), ('10', 2)");
        create("flags", "table flag");
        sql.execute("update flag set n = n + 1");
        assertThat(purposes(refresh("flags", "FAST"))).noneMatch(purpose -> purpose.startsWith("Merge"));
        sql.assertViewEqualsQuery("flags", "table flag");
    }

    @Test
    void aNanHasItsGroupReadAgainOnlyWhenItComesOrGoes() {
        sql.execute("""
                create table reading (id int primary key, site int, level numeric(6, 2));
                insert into reading values (1, 1, 'NaN'), (2, 1, 2), (3, 1, 3)""");
        String levels =
                "select site, sum(level) as total, avg(level) as mean, stddev(level) as spread from reading group by site";
        create("levels", levels);
        sql.execute("delete from reading where id = 2");
        assertThat(purposes(refresh("levels", "FAST"))).noneMatch(purpose -> purpose.startsWith("Recompute"));
        sql.assertViewEqualsQuery("levels", levels);
        for (String change : List.of(
                "update reading set level = 1 where id = 1",
                "insert into reading values (4, 1, 'NaN'), (5, 2, 'NaN')",
                "update reading set level = null where level = 'NaN'")) {
            sql.execute(change);
            assertThat(purposes(refresh("levels", "FAST"))).anyMatch(purpose -> purpose.startsWith("Recompute"));
            sql.assertViewEqualsQuery("levels", levels);
        }
    }

    private void createShares() {
        sql.execute(
                "create table shop (name text primary key); insert into shop values ('north'), ('south'); analyze sale, shop");
        create("shares", SHARES);
    }

    private static List<String> purposes(JsonNode run) {
        return each(run.path("statements"), "purpose");
    }
}
