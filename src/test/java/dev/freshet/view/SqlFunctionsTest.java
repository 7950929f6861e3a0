package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Reply;
import dev.freshet.support.Sql;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Functions that are judged by their bodies, and what happens to the tables that those read. */
@Tag("slow")
class SqlFunctionsTest extends ViewScenario {
    private static final String QUERY = "select id, score(amount) as score from sale";
    private static final String SCORE = "create function score(n int) returns int ";
    private static final String READS_RATE = "language sql as 'select n * factor from rate'";
    private static final Map<String, String> FORCE = Map.of("refreshMethod", "FORCE");

    @BeforeEach
    void createRates() {
        sql.execute("create table rate (factor int)", "insert into rate values (2)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                SCORE + "immutable return (select n * factor from rate)",
                SCORE + "immutable language sql as 'select n * count(*)::int from sale'",
                SCORE + "language sql as 'with rate as (select factor from rate) select n * factor from rate'",
                "create function factor() returns int stable return (select factor from rate); " + SCORE
                        + "immutable language sql as 'select n * factor()'",
                "create function score(m int) returns table (n int) begin atomic select $1 * factor from rate; end"
            })
    void aFunctionThatReadsATableFollowsItWhateverItDeclares(String function) {
        sql.execute(function);
        create("scores", QUERY);
        sql.execute("update rate set factor = 3", "delete from sale where id = 3");

        assertThat(staleness("scores")).isEqualTo("STALE");
        assertFastAndExact("scores", QUERY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            score(amount)      | language plpgsql as 'begin return n + extract(day from now()); end'        | uses now
            score(amount)      | language sql as 'select n + extract(day from clock_timestamp())::int'      | uses clock_timestamp
            score(amount)      | language sql as 'select n + day from today'                                | reads a view that uses statement_timestamp
            score(amount)      | language sql as 'select n + (localtime > ''now'')::int'                    | uses 'now'
            score(amount)      | language sql as 'select extract(hour from time ''01:00''::timetz)::int'    | timetz is STABLE
            score(amount)      | language sql as 'select unmarked(n)'                                       | unmarked is VOLATILE
            score(amount)      | language sql as 'select unmarked(factor) from rate'                        | unmarked is VOLATILE
            score(amount)      | language sql as 'select 1; select factor from rate'                        | is not one statement
            score(amount)      | language sql as 'select factor from rate; end; drop table rate; select 1'  | cannot bind
            score(amount)      | language sql as 'select score(n - 1) from rate where n > 0'                | calls itself
            score(amount)      | language sql as 'select length(max(note collate "C")) from sale'           | uses a collation
            score(amount)      | set timezone = 'Asia/Tokyo' language sql as 'select factor from rate'      | sets TimeZone
            score(amount)      | language sql as 'select ctid::text::int from rate'                         | system column
            score(count(*) over ()::int) | language sql as 'select n * factor from rate'                            | window function
            score(generate_series(1, id)) | language sql as 'select n * factor from rate'                   | set-returning function
            """)
    void whatNoSubqueryWouldMeanIsRefusedWithItsReason(String call, String function, String reason) {
        sql.execute("""
                create view today as select extract(day from statement_timestamp())::int as day;
                create function unmarked(n int) returns int language plpgsql as 'begin return n; end';
                set check_function_bodies = off""", SCORE + function);

        assertThat(each(problems("select " + call + " as score from sale"), "detail"))
                .anyMatch(detail -> detail.contains(reason));
        assertThat(sql.rows("table rate")).containsExactly("2");
    }

    @Test
    void aFunctionThatRunsAsAnotherRoleIsRefusedAlsoWhenItComesTo() {
        sql.execute(SCORE + "security definer " + READS_RATE);
        create("scores", QUERY, FORCE);
        assertThat(staleness("scores")).isEqualTo("FRESH");

        try (Sql admin = Sql.superuser().use(sql.schema())) {
            admin.execute("alter function score owner to current_user");
        }

        assertMendedByForce("scores", QUERY, ErrorCode.DEFINITION_CHANGED);
        assertThat(show("scores").path("reason").asString()).contains("SECURITY DEFINER");
    }

    @Test
    void aFunctionFindsItsTablesOnItsOwnSearchPathButCannotLendIt() {
        try (Sql other = Sql.inFreshSchema()) {
            other.execute("""
                    create table rate (factor int); insert into rate values (7);
                    create function factor() returns int language sql as 'select factor from rate'""");
            String path = "set search_path = " + other.schema() + " ";
            sql.execute(SCORE + path + READS_RATE);
            create("scores", QUERY);
            other.execute("update rate set factor = 8");
            assertFastAndExact("scores", QUERY);

            sql.execute("create function lent(n int) returns int " + path + "language sql as 'select n * factor()'");
            assertThat(problems("select lent(id) from sale").at("/0/detail").asString())
                    .contains("lends its search_path");
        }
    }

    @Test
    void aParameterIsNotTakenForAColumnThatPrintsLikeIt() {
        sql.execute(
                "create function rate(factor int) returns bigint return (select count(*) from rate where factor = $1)");
        assertThat(problems("select rate(id) from sale").at("/0/detail").asString())
                .contains("prints alike");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create table next (factor int); insert into next values (5); alter table rate rename to old; alter table next rename to rate",
                "alter table rate add n int default 7",
                "alter table rate rename factor to old; alter table rate add factor int default 9",
                "create or replace function score(n int) returns int language sql as 'select n + max(id) from sale'"
            })
    void aChangeToWhatABodyMeansCallsForACompleteRefresh(String change) {
        sql.execute(SCORE + READS_RATE);
        create("scores", QUERY, FORCE);

        sql.execute(change);

        assertMendedByForce("scores", QUERY, ErrorCode.DEFINITION_CHANGED);
        sql.execute("update rate set factor = 11", "delete from sale where id = 3");
        assertFastAndExact("scores", QUERY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "language sql as 'select length(max(to_jsonb(r)::text)) from rates r'",
                "return (select length(max(to_jsonb(r)::text)) from rates r)"
            })
    void aPlainViewThatABodyReadsIsWatched(String body) {
        sql.execute("create view rates as table rate", SCORE + body);
        create("scores", QUERY, FORCE);

        sql.execute("create or replace view rates as select factor * 100 as factor from rate");

        assertMendedByForce("scores", QUERY, ErrorCode.DEFINITION_CHANGED);
        assertThat(staleness("scores")).isEqualTo("FRESH");
    }

    @Test
    void aViewThatABodyReadsIsASourceLikeAnyOther() {
        create("totals", TOTALS);
        sql.execute(SCORE + "language sql as 'select $1 + max(total) from totals'");
        create("scores", QUERY);

        sql.execute("update sale set amount = 70 where id = 3");
        refresh("totals", "FAST");
        assertFastAndExact("scores", QUERY);

        api.delete(path("totals")).requireProblem(ErrorCode.VIEW_IN_USE);
        put("totals", "select shop, sum(score(amount)) as total, count(*) as n from sale group by shop")
                .requireProblem(ErrorCode.INVALID_QUERY);
    }

    @Test
    void suspendingTheLogOfABodysTableLetsGoOfIt() {
        sql.execute(SCORE + READS_RATE);
        create("scores", QUERY, FORCE);

        api.post(logPath("rate") + "/suspend").require(200);
        sql.execute("alter table rate alter factor type smallint using 4");
        api.post(logPath("rate") + "/resume").require(200);

        refresh("scores", "FORCE");
        sql.assertViewEqualsQuery("scores", QUERY);
        sql.execute("update rate set factor = 5");
        assertFastAndExact("scores", QUERY);
    }

    @Test
    void aTableThatIsRewrittenAsARefreshBeginsIsNotTakenForEmpty() {
        sql.execute(SCORE + "return (select n * factor from rate)");
        create("scores", QUERY);
        sql.execute("insert into sale values (4, 'east', 1, 'd')");
        try (Sql holder = session()) {
            holder.execute("begin", "alter table rate add lot float default random()");
            CompletableFuture<Reply> refresh = refreshInBackground("scores", "COMPLETE");
            awaitBlockedBy(holder);
            holder.execute("commit");
            refresh.join().require(200);
        }
        sql.assertViewEqualsQuery("scores", QUERY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"enum_range(null::size)", "sizes()"})
    void aNewLabelCallsForACompleteRefreshOfAViewThatListsThem(String labels) {
        sql.execute("""
                create type size as enum ('small');
                create function sizes() returns text[] language sql as 'select enum_range(null::size)::text[]'""");
        String query = "select id, unnest(" + labels + ")::text as size from sale";
        create("sized", query, FORCE);
        assertThat(staleness("sized")).isEqualTo("FRESH");

        sql.execute("alter type size add value 'large'");

        assertMendedByForce("sized", query, ErrorCode.DEFINITION_CHANGED);
        assertThat(staleness("sized")).isEqualTo("FRESH");
    }

    @Test
    void aPinnedSettingHasTheViewsValueWhoeverCommits() {
        create(
                "zones",
                "select id, current_setting('TimeZone') as zone from sale",
                Map.of("timeZone", "Europe/Oslo", "refreshOn", "COMMIT"));

        sql.execute("set timezone = 'Asia/Tokyo'", "insert into sale (id) values (4)");

        assertThat(sql.rows("select zone, count(*) from zones group by zone")).containsExactly("Europe/Oslo|4");
    }

    @Test
    void theFixForAFunctionInAnotherLanguageIsAStatementThatMendsIt() {
        sql.execute(SCORE + "language plpgsql as 'begin return n + 1; end'");
        String statement = "ALTER FUNCTION " + named("score") + "(integer) IMMUTABLE";

        assertThat(problems(QUERY).at("/0/fix/description").asString()).contains(statement, "safe only if");

        sql.execute(statement);
        assertThat(problems(QUERY)).isEmpty();
    }

    @Test
    void aRefusalListsEveryReason() {
        sql.execute(SCORE + "language plpgsql as 'begin return (select factor * random() from rate); end'");

        JsonNode problems = problems("""
                select score(id), current_setting('app.tenant', true), gen_random_uuid()
                from sale order by id limit (select count(*) from rate)""");

        assertThat(each(problems, "detail"))
                .satisfiesExactly(
                        detail -> assertThat(detail).contains("reads rate"),
                        detail -> assertThat(detail).contains("uses random"),
                        detail -> assertThat(detail).contains("a setting that the view does not pin"),
                        detail -> assertThat(detail).contains("gen_random_uuid is VOLATILE"),
                        detail -> assertThat(detail).contains("LIMIT"));
    }

    private JsonNode problems(String query) {
        return api.post("explain", definition(query, Map.of())).require(200).path("problems");
    }
}
