package dev.freshet.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class UnbindTest extends MigrationScenario {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table sale alter amount type numeric(9, 2), alter shop type varchar(20), drop note",
                "alter table sale add cents bigint; update sale set cents = amount * 100; alter table sale drop amount; alter table sale rename cents to amount",
                "create table next (like sale including all); insert into next table sale; alter table sale rename to past; alter table next rename to sale",
                "drop table sale; create table sale (id bigint primary key, shop text, amount bigint); insert into sale values (1, 'east', 4)",
                "alter table sale drop constraint sale_pkey"
            })
    void viewsStayReadableAndComeBackByThemselves(String change) {
        create("totals", TOTALS, Map.of("refreshOn", "COMMIT"));
        String above = "select max(total) as most from totals";
        create("above", above);
        String whole = "select amount, current_user as who from sale";
        create("whole", whole, Map.of("refreshMethod", "COMPLETE"));
        sql.execute(
                "begin",
                "update sale set amount = 7 where id = 1",
                "call freshet.unbind('sale')",
                change,
                "update sale set amount = amount + 1");
        assertThat(sql.rows("table totals")).hasSize(2);
        sql.execute("commit");

        eventually(
                () -> sql.number(
                        "select count(*) from freshet_catalog.view_rebuild join freshet.views on id = view_id where schema_name = current_schema"),
                left -> left == 0);
        sql.assertViewEqualsQuery("whole", whole);
        sql.execute("update sale set amount = amount * 2");
        sql.assertViewEqualsQuery("totals", TOTALS);
        assertFastAndExact("above", above);
    }

    @Test
    void aLogOfTheUsersOwnPassesToTheTableThatHasItsName() {
        api.post("logs", Map.of("table", named("sale"), "with", List.of("PRIMARY_KEY")))
                .require(201);
        String query = "select id, amount from sale";
        create("rows", query, Map.of("createLogs", false));
        sql.execute("""
                begin; call freshet.unbind('sale'); alter table sale rename to past;
                create table sale (amount bigint, id int primary key); insert into sale values (1, 1); commit""");
        awaitFresh("rows");
        sql.execute("drop table past", "insert into sale values (2, 2)");
        assertFastAndExact("rows", query);
    }

    @Test
    void anEarlierRenameIsFollowed() {
        create("totals", TOTALS);
        sql.execute("alter table sale rename amount to price");
        sql.execute("begin; call freshet.unbind('sale'); alter table sale alter price type bigint; commit");
        awaitFresh("totals");
        sql.assertViewEqualsQuery("totals", TOTALS.replace("amount", "price"));
    }

    @Test
    void aViewThatNoLongerFitsKeepsItsRowsAndSaysWhyUntilItIsRedefined() {
        create("totals", TOTALS);
        sql.execute("begin; call freshet.unbind('sale'); alter table sale drop amount; commit");
        JsonNode shown =
                eventually(() -> show("totals"), view -> view.path("failing").asBoolean());
        assertThat(shown.at("/lastFailure/detail").asString()).contains("no longer fits", "amount");
        assertThat(sql.rows("table totals")).hasSize(2);

        define("totals", "select shop from sale", "{}");
        assertThat(awaitFresh("totals").path("failing").asBoolean()).isFalse();
    }

    @Test
    void aPartitionedTableIsUnboundThroughOneOfItsPartitions() {
        sql.execute(
                "create table hit (day int, n int) partition by list (day); create table hit_1 partition of hit for values in (1)");
        String query = "select day, sum(n) from hit group by day";
        create("hits", query);
        sql.execute(
                "begin; call freshet.unbind('hit_1'); alter table hit alter n type bigint; insert into hit values (1, 2); commit");
        awaitFresh("hits");
        sql.execute("insert into hit values (1, 3)");
        assertFastAndExact("hits", query);
    }

    @Test
    void aRollbackLeavesTheViewAsItWas() {
        create("totals", TOTALS);
        sql.execute("delete from sale where id = 1", "begin; call freshet.unbind('sale'); drop table sale; rollback");
        assertFastAndExact("totals", TOTALS);
    }
}
