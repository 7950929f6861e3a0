package dev.freshet.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.sql.Quoting;
import dev.freshet.support.Sql;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class DefineTest extends MigrationScenario {
    @Test
    void aViewIsRightAtOnceRefusesWritesAndRollsBack() {
        List<String> before = objects();
        sql.execute("begin");
        define("rows", "\uFEFF-- every sale\r\nselect id, amount from sale; -- so far\r\n", "{}");
        sql.execute("insert into sale values (4, 'east', 1, null)", "call freshet.refresh('rows', 'f')");
        sql.assertViewEqualsQuery("rows", "select id, amount from sale");
        assertThat(sql.rows("select staleness from freshet.views where schema_name = current_schema"))
                .containsExactly("NEEDS_COMPLETE");
        assertThatThrownBy(() -> sql.execute("delete from rows")).hasMessageContaining("ORA-01732");
        sql.execute("rollback");
        assertThat(objects()).isEqualTo(before);
    }

    @Test
    void theSameDefinitionDoesNothingAndOtherOptionsKeepTheRows() {
        define("totals", TOTALS, "{}");
        JsonNode built = awaitFresh("totals");
        define("totals", TOTALS, "{}");
        assertThat(show("totals")).isEqualTo(built);

        define(
                "totals",
                TOTALS,
                "{\"schedule\": {\"every\": \"PT1H\"}, \"indexes\": [{\"definition\": \"(lower(shop))\"}]}");
        assertThat(staleness("totals")).isEqualTo("FRESH");
        eventually(() -> show("totals").at("/schedule/every").asString(""), "PT1H"::equals);
        assertThat(indexesOn(built.path("storage").asString())).anyMatch(index -> index.contains("lower(shop)"));
        assertThat(runs("totals")).hasSize(1);
    }

    @Test
    void aRedefinitionKeepsTheIdGrantsAndDependentsAndFollowsCommits() {
        define("totals", TOTALS, "{\"refreshOn\": \"COMMIT\"}");
        long id = awaitFresh("totals").path("id").asLong();
        String query = "select max(amount) as most, shop from sale group by shop";
        sql.execute(
                "grant select on totals to public",
                "create view shops as select shop from totals",
                "begin",
                "delete from sale where id = 3");
        define("totals", query, "{\"refreshOn\": \"COMMIT\"}");
        sql.assertViewEqualsQuery("totals", query);
        sql.execute("commit");

        assertThat(awaitFresh("totals").path("id").asLong()).isEqualTo(id);
        sql.execute("insert into sale values (9, 'west', 3, null)");
        sql.assertViewEqualsQuery("totals", query);
        assertThat(sql.rows("select shop, has_table_privilege('public', 'totals', 'select') from shops order by 1"))
                .containsExactly("north|t", "west|t");
    }

    @Test
    void aDefinitionThatCannotWorkStaysAPlainViewAndShowsWhy() {
        define("who", "select id, current_user as who from sale", "{\"refreshMethod\": \"FAST\"}");
        JsonNode shown =
                eventually(() -> show("who"), view -> view.path("failing").asBoolean());
        assertThat(each(shown.path("problems"), "code")).containsExactly("NOT_BUILT", "NOT_FAST_REFRESHABLE");
        assertThat(sql.value("select problems[1] from freshet.views where failing and id = " + shown.path("id")))
                .contains("CURRENT_USER");
        assertThat(api.get(path("who") + "/rows").require(200).path("items")).hasSize(3);
        api.post(path("who") + "/verify").requireProblem(ErrorCode.NOT_BUILT);
        refresh("who", "FORCE");
        tryRefresh("who", "FAST").requireProblem(ErrorCode.NOT_BUILT);

        put("who", "select id from sale").require(200);
        assertThat(show("who").path("failing").asBoolean()).isFalse();
        assertFastAndExact("who", "select id from sale");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v         | select 1 as a; drop table sale   | {}                         | more than one statement
            v         | select 1) q; drop table sale; -- | {}                         | syntax error
            v         | delete from sale returning id    | {}                         | syntax error
            v         | select nothing_of from sale      | {}                         | "nothing_of" does not exist
            v         | ` `                              | {}                         | is empty
            v         | select 1                         | {"refreshMetod": "FAST"}   | no option refreshMetod
            v         | select 1                         | {"refreshMethod": "QUICK"} | one of FAST, COMPLETE, FORCE
            v         | select 1                         | {"searchPath": [null]}     | only strings
            v         | select 1                         | []                         | JSON object
            sale      | select 1                         | {}                         | already called
            a.b.c     | select 1                         | {}                         | more parts
            freshet.v | select 1                         | {}                         | no schema of yours
            """)
    void badInputIsRefusedWithItsCause(String name, String query, String options, String cause) {
        assertThatThrownBy(() -> define(name, query, options)).rootCause().hasMessageContaining(cause);
        assertThat(sql.rows("table sale")).hasSize(3);
    }

    @Test
    void namesAndTextStayTextAndNoSessionStateChanges() {
        String name = "\"it's a \"\"view\"\"; 100%s\"";
        String query = "select id, '$$ \\ %s ''é''' as \"odd name\" from sale";
        sql.execute("create sequence ticket start 41; select nextval('ticket')");
        define(name, query, "{}");
        assertThat(sql.rows("select lastval(), current_setting('search_path')")).containsExactly("41|" + sql.schema());
        String id = sql.value("select id from freshet.views where schema_name = current_schema");
        eventually(() -> api.get("views/" + id).require(200).path("staleness").asString(), "FRESH"::equals);
        sql.assertViewEqualsQuery(name, query);
        sql.execute("call freshet.drop(" + Quoting.literal(name) + ")");
        api.get("views/" + id).requireProblem(ErrorCode.VIEW_NOT_FOUND);
    }

    @Test
    void theProceduresTakeAGrantOfTheirOwn() {
        String role = createRole("migrator");
        sql.execute("grant usage on schema freshet to " + role);
        try (Sql migrator = connectAs(role)) {
            for (String call : List.of("define('v', 'select 1')", "drop('v')", "unbind('sale')")) {
                assertThatThrownBy(() -> migrator.execute("call freshet." + call))
                        .hasMessageContaining("permission denied");
            }
            sql.execute("grant execute on procedure freshet.define, freshet.drop, freshet.unbind to " + role);
            migrator.execute("call freshet.define('v', 'select id from sale')", "grant select on v to public");
            awaitFresh("v");
            assertThat(migrator.rows("table v")).hasSize(3);
            migrator.execute("call freshet.drop('v')");
        }
    }

    @Test
    void writesGoOnWhileAnOnCommitViewCannotBeBuiltAgain() {
        create("other", "select shop, amount from sale");
        define("totals", TOTALS, "{\"refreshOn\": \"COMMIT\"}");
        awaitFresh("totals");
        String query = TOTALS + " having true";
        define("totals", query, "{\"refreshOn\": \"COMMIT\", \"checks\": [\"total < 0\"]}");
        eventually(() -> each(show("totals").path("problems"), "code"), codes -> codes.contains("CONSTRAINT_VIOLATED"));
        sql.execute("insert into sale values (4, 'east', 1, null)");
        sql.assertViewEqualsQuery("totals", query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "define('totals', 'select shop, 1 as n from sale')",
                "define('totals', 'select id from sale')",
                "drop('totals')"
            })
    void aMigrationThatWaitsForOneReaderDoesNotDeadlockWithTheNext(String call) {
        create("totals", "select shop, 1 as n from sale group by shop");
        try (Sql first = session();
                Sql migration = session();
                Sql next = session()) {
            first.execute("begin", "table totals");
            var migrated = blocked(migration, "call freshet." + call);
            var read =
                    blocked(next, "do $$ begin perform from totals; exception when undefined_table then null; end $$");
            first.execute("commit");
            assertThat(migrated.join()).isTrue();
            assertThat(read.join()).isTrue();
        }
    }

    @Test
    void aMigrationDoesNotDeadlockWithAWriterOfStackedOnCommitViews() {
        create("totals", TOTALS, Map.of("refreshOn", "COMMIT"));
        create("above", "select sum(total) from totals", Map.of("refreshOn", "COMMIT"));
        try (Sql writer = session();
                Sql migration = session()) {
            writer.execute("begin", "delete from sale where id = 1");
            var migrated = blocked(migration, "call freshet.define('totals', $$" + TOTALS + " having true$$)");
            writer.execute("commit");
            assertThat(migrated.join()).isTrue();
        }
        awaitFresh("above");
        sql.assertViewEqualsQuery("above", "select sum(amount)::numeric from sale");
    }

    @Test
    void theRoleThatDefinedAViewKeepsControlOfItsGrantsAndGetsItBackOnEjection() {
        String migrator = createRole("migrator");
        String reader = createRole("reader");
        sql.execute(
                "grant select on sale to %1$s; grant usage on schema freshet to %1$s; grant execute on procedure freshet.define to %1$s"
                        .formatted(migrator));
        try (Sql migration = connectAs(migrator);
                Sql granted = connectAs(reader)) {
            migration.execute("call freshet.define('v', 'select shop from sale')", "grant select on v to " + reader);
            migration.execute("call freshet.define('v', 'select id from sale')");
            awaitFresh("v");
            assertThat(granted.rows("table v")).hasSize(3);
            migration.execute("revoke select on v from " + reader);
            assertThatThrownBy(() -> granted.rows("table v")).hasMessageContaining("permission denied");
            api.post(path("v") + "/eject").require(204);
            migration.execute("refresh materialized view v");
        }
    }

    /** Starts a statement, and returns once it waits for a lock. */
    private CompletableFuture<Boolean> blocked(Sql session, String statement) {
        String pid = session.value("select pg_backend_pid()");
        CompletableFuture<Boolean> ended = inBackground(() -> {
            session.execute(statement);
            return true;
        });
        eventually(() -> sql.value("select pg_blocking_pids(" + pid + ") <> '{}'"), "t"::equals);
        return ended;
    }

    @Test
    void droppingLeavesNothingAndIsRefusedWhileAViewReadsIt() {
        List<String> before = objects();
        create("totals", TOTALS, Map.of("refreshOn", "COMMIT"));
        create("above", "select sum(total) from totals");
        assertThatThrownBy(() -> sql.execute("call freshet.drop('totals')")).hasMessageContaining("is read by");
        sql.execute(
                "begin",
                "delete from sale where id = 1",
                "call freshet.drop('above')",
                "call freshet.drop('totals')",
                "commit");
        assertThat(objects()).isEqualTo(before);
    }
}
