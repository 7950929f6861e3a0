package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.view.ViewScenario;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongValuesTest extends ViewScenario {
    private static final String SIZES = """
            select hits, sum(length(body)) as size, max(md5(body)) as digest, sum(length(doc::text)) as doc_size,
                   sum(length(data)) as data_size
            from page group by hits""";

    private long logId;

    @BeforeEach
    void createPages() {
        sql.execute("""
                create function long_text(seed int) returns text language sql
                return (select string_agg(md5((i + seed)::text), '') from generate_series(1, 2000) i);
                create table page (id int primary key, hits int, body text, doc jsonb, data bytea);
                insert into page select i, 0, long_text(i), to_jsonb(long_text(-i)), long_text(i)::bytea from generate_series(1, 3) i;
                insert into page values (4, 0, repeat('compressed in the row', 3000), '{}', ''), (5, 0, 'short', null, null)""");
        create("sizes", SIZES);
        logId = api.get(logPath("page")).require(200).path("id").asLong();
    }

    @Test
    void anUpdateThatLeavesThemAloneDoesNotLogThem() {
        sql.execute("update page set hits = hits + 1 where id <= 3");
        assertThat(sql.number("select sum(pg_column_size(e.*)) from freshet_internal.log_" + logId + " e"))
                .isLessThan(2000);
        assertThat(sql.rows("select length(body), length(data) from mlog$_page"))
                .hasSize(6)
                .containsOnly("64000|64000");
        assertFastAndExact("sizes", SIZES);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "update page set body = 'short now', doc = null",
                "update page set body = body || 'more', data = data || 'x'",
                "update page set id = id + 10",
                "delete from page",
                "delete from page; insert into page select i, 7, long_text(i + 50) from generate_series(1, 5) i",
                "update page set data = null, doc = null; update page set hits = 9; delete from page where id % 2 = 0"
            })
    void theyAreFoundAfterALaterWriteHasReplacedThem(String later) {
        sql.execute("update page set hits = hits + id");
        List<String> bodies = sql.rows("select md5(body) from page order by id");
        sql.execute(later);
        assertThat(sql.rows("""
                select md5(body) from mlog$_page
                where old_new$$ = 'N' and xid$$ = (select min(xid$$) from mlog$_page) order by hits""")).isEqualTo(bodies);
        assertFastAndExact("sizes", SIZES);
    }

    @Test
    void aBulkWriteMayMixLongRowsWithShortOnes() {
        sql.execute(
                "insert into page select i, i % 3, case i % 900 when 0 then long_text(i) else 'a' end from generate_series(10, 4500) i",
                "update page set hits = hits + 1, body = case id % 1000 when 0 then long_text(id) else body end",
                "delete from page where id % 2 = 0");
        assertThat(show("sizes").at("/pending/total").asLong()).isEqualTo(4491 + 4496 + 2248);
        assertFastAndExact("sizes", SIZES);
    }
}
