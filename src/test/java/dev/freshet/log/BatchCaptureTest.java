package dev.freshet.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Sql;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchCaptureTest extends LogFixture {
    private static final String FILL = "INSERT INTO t SELECT i, i FROM generate_series(4, 4503) i";

    @Test
    void aBatchCountsAndShowsAsAnEntryForEachRow() {
        loggedTable();
        Reader reader = reader("t");
        sql.execute(FILL, "UPDATE t SET v = v + id % 2", "DELETE FROM t WHERE id > 4400");

        assertThat(storedRows()).isLessThan(10);
        assertThat(reader.pending()).isEqualTo(4500 + 2252 + 103);
        assertThat(api.get(route("t")).require(200).path("entries").asLong()).isEqualTo(reader.pending());
        assertThat(sql.rows("SELECT count(*), count(DISTINCT sequence$$) FROM mlog$_t"))
                .containsExactly("9107|9107");
        assertThat(sql.rows("SELECT dmltype$$ || old_new$$, v FROM mlog$_t WHERE id = 4501 ORDER BY sequence$$"))
                .containsExactly("IN|4501", "UU|4501", "UN|4502", "DO|4502");
        assertThat(api.get(route("t") + "/entries?limit=2&offset=2001")
                        .require(200)
                        .path("items")
                        .toString())
                .contains("2005", "2006");

        reader.refreshFast();
        assertThat(logs.purges().purge(named("t"), false).entries()).isIn(0L, 6855L);
        assertThat(storedRows()).isZero();
    }

    @Test
    void aBatchIsCompressedWhereTheServerHasLz4() {
        loggedTable();
        sql.execute("INSERT INTO t SELECT i, i FROM generate_series(10, 1000) i");
        long id = sql.number("SELECT log_id FROM freshet_catalog.log_capture WHERE relation = 't'::regclass");
        assertThat(sql.value("SELECT pg_column_compression(new_rows) FROM freshet_internal.log_" + id))
                .isEqualTo(
                        sql.value(
                                "SELECT min(method) FROM pg_settings, unnest(enumvals) method WHERE name = 'default_toast_compression' AND method = 'lz4'"));
    }

    @Test
    void aCapCountsTheRowsOfABatch() {
        loggedTable();
        Reader reader = reader("t");
        api.patch(route("t"), Map.of("maxEntries", 4500)).require(200);
        sql.execute(FILL);
        sweep();
        assertThat(reader.obstacles()).isEmpty();
        sql.execute("DELETE FROM t WHERE id = 1");
        sweep();
        assertThat(reader.obstacles()).containsExactly("LOG_YOUNGER_THAN_VIEW");
    }

    @Test
    void aMergeBesideAWritingCteIsLoggedOnce() {
        loggedTable();
        sql.execute("""
                WITH added AS (INSERT INTO t VALUES (4, 40)), removed AS (DELETE FROM t WHERE id = 3)
                MERGE INTO t USING (VALUES (1), (5)) s (id) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET v = 11 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 50)""");
        assertThat(changes("id, v")).containsExactlyInAnyOrder("IN|4|40", "DO|3|30", "UU|1|10", "UN|1|11", "IN|5|50");
    }

    @Test
    void droppingOrSwappingEarlierColumnsLeavesTheRightOnesLogged() {
        sql.execute("CREATE TABLE t (gone int, id int PRIMARY KEY, other int, v int)");
        fullLog("t", "id", "v");
        Reader reader = reader("t");
        sql.execute("INSERT INTO t VALUES (0, 1, 0, 10)");
        try (Sql older = otherSession()) {
            older.execute("INSERT INTO t VALUES (0, 2, 0, 20)", "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1");
            sql.execute("ALTER TABLE t DROP gone", "ALTER TABLE t RENAME v TO x", "ALTER TABLE t RENAME other TO v");
            older.execute("INSERT INTO t VALUES (3, 0, 30)", "COMMIT");
            sweep();
            older.execute("INSERT INTO t VALUES (4, 0, 40), (5, 0, 50)");
        }
        assertThat(changes("id, v")).containsExactly("IN|1|10", "IN|2|20", "IN|3|30", "IN|4|40", "IN|5|50");
        assertThat(reader.obstacles()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); ALTER TABLE p ATTACH PARTITION t DEFAULT; DELETE FROM p",
                "CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); ALTER TABLE p ATTACH PARTITION t DEFAULT; DELETE FROM p;"
                        + " ALTER TABLE p DETACH PARTITION t; DROP TABLE p",
                "CREATE TABLE p (v int); ALTER TABLE t INHERIT p; DELETE FROM p; ALTER TABLE t NO INHERIT p; ANALYZE p",
                "CREATE TABLE p (id int, v int); ALTER TABLE t INHERIT p; DELETE FROM p; ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "CREATE TABLE p (); ALTER TABLE t INHERIT p; DELETE FROM p; ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "CREATE TABLE p (v int); ALTER TABLE t INHERIT p; UPDATE p SET v = 0; ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); ALTER TABLE p ATTACH PARTITION t DEFAULT;"
                        + " INSERT INTO p VALUES (7, 70); ALTER TABLE p DETACH PARTITION t; DROP TABLE p",
                "DELETE FROM t WHERE false; CREATE TABLE p (); ALTER TABLE t INHERIT p;"
                        + " WITH own AS (DELETE FROM t WHERE id = 1 RETURNING id) DELETE FROM p WHERE EXISTS (TABLE own);"
                        + " ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "UPDATE t SET v = 1 WHERE false; CREATE TABLE p (); ALTER TABLE t INHERIT p;"
                        + " WITH own AS (UPDATE t SET v = 1 WHERE id = 1 RETURNING id) DELETE FROM p WHERE EXISTS (TABLE own);"
                        + " ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "UPDATE t SET v = 1 WHERE false; CREATE TABLE p (v int); ALTER TABLE t INHERIT p;"
                        + " WITH own AS (UPDATE t SET v = 1 WHERE id = 1 RETURNING id) UPDATE p SET v = 2 WHERE EXISTS (TABLE own);"
                        + " ALTER TABLE t NO INHERIT p; DROP TABLE p",
                "CREATE TABLE c () INHERITS (t); INSERT INTO c VALUES (7, 70); DELETE FROM t; DROP TABLE c; ANALYZE t"
            })
    void aWriteThroughAParentOrToAChildBarsFastRefreshEvenAfterASweep(String write) {
        loggedTable();
        Reader reader = reader("t");
        sql.execute(write);
        assertThat(reader.obstacles()).hasSize(1);
        sweep();
        assertThat(reader.obstacles()).hasSize(1);

        reader.refreshCompletely();
        sql.execute("INSERT INTO t VALUES (9, 90)");
        assertThat(reader.obstacles()).isEmpty();
        assertThat(reader.pending()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GRANT SELECT (id, v, note) ON t TO PUBLIC",
                "ALTER TABLE t ALTER id SET STATISTICS -1, ALTER v SET STATISTICS -1, ALTER note SET STATISTICS -1",
                "CREATE TABLE p (LIKE t); ALTER TABLE t INHERIT p; ALTER TABLE t NO INHERIT p",
                "ALTER TABLE t ALTER id SET STATISTICS 200, ALTER v SET STATISTICS 200, ALTER note SET STATISTICS 200",
                "ALTER TABLE t ADD tag text; CREATE TABLE tags (tag text PRIMARY KEY)",
                "ALTER TABLE t RENAME v TO w; ALTER TABLE t RENAME w TO v",
                "ALTER TABLE t ADD c1 int, ADD c2 int, ADD r int, ADD olds int, ADD size int, ADD number int"
            })
    void anOrdinaryMigrationCostsNoWriteAndNoRefresh(String migration) {
        loggedTable();
        Reader reader = reader("t");
        sql.execute(migration, "UPDATE t SET v = 0 WHERE id = 1", "DELETE FROM t", FILL);
        assertThat(reader.obstacles()).isEmpty();
        assertThat(reader.pending()).isEqualTo(4504);
    }

    @Test
    void aChangeOfModeGivesWayToAnOpenReader() {
        loggedTable();
        sql.execute("CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
        try (Sql reader = otherSession()) {
            reader.execute("BEGIN", "TABLE t");
            sql.execute("CREATE TRIGGER audit AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION nothing()");
            sweep();
            sql.execute("UPDATE t SET v = v + 1");
            assertThat(storedRows()).isEqualTo(1);
            reader.execute("COMMIT");
        }
        sweep();
        sql.execute("UPDATE t SET v = v + 1");
        assertThat(storedRows()).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "(LIKE t) | ALTER TABLE t INHERIT p | ALTER TABLE t NO INHERIT p",
                "(LIKE t) PARTITION BY RANGE (id) | ALTER TABLE p ATTACH PARTITION t DEFAULT | ALTER TABLE p DETACH PARTITION t"
            })
    void aWriteThroughAParentThatIsNewerThanItsSnapshotIsNoticed(String parent, String attach, String detach) {
        loggedTable();
        Reader reader = reader("t");
        try (Sql old = Sql.owner().use(sql.schema())) {
            old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1");
            sql.execute("CREATE TABLE p " + parent, attach);
            old.execute(
                    "UPDATE t SET v = 7 WHERE id = 3",
                    "WITH through AS (UPDATE p SET v = 0 WHERE id = 1 RETURNING id)"
                            + " UPDATE t SET v = 0 WHERE id = (SELECT id + 1 FROM through)",
                    "COMMIT");
        }
        sql.execute(detach);

        assertThat(reader.obstacles()).hasSize(1);
    }

    @Test
    void aWriterWhoseSnapshotIsOlderThanAChangeOfColumnsLeavesNoGap() {
        loggedTable();
        sql.execute("CREATE TABLE other (id int PRIMARY KEY, v int, note text)");
        Reader reader = reader("t");
        try (Sql old = Sql.owner().use(sql.schema())) {
            old.execute(
                    "BEGIN ISOLATION LEVEL REPEATABLE READ",
                    "INSERT INTO other SELECT 1, 1, string_agg(md5(i::text), '') FROM generate_series(1, 1000) i");
            sql.execute("ALTER TABLE t ALTER v SET STATISTICS 200");
            old.execute("UPDATE t SET v = 0 WHERE id = 1", "DELETE FROM t WHERE id = 2", "COMMIT");
        }

        assertThat(reader.obstacles()).isEmpty();
        assertThat(reader.pending()).isEqualTo(2);
    }

    @Test
    void aBulkWriteThroughANewParentLeavesOneGap() {
        loggedTable();
        sql.execute(
                "CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); ALTER TABLE p ATTACH PARTITION t DEFAULT",
                "INSERT INTO p SELECT i, i FROM generate_series(10, 500) i");
        assertThat(sql.rows("""
                SELECT count(*) FROM freshet_internal.log_gap JOIN freshet_catalog.log_capture USING (log_id)
                WHERE relation = 't'::regclass""")).containsExactly("1");
    }

    @Test
    void aTableThatHasBecomeAPartitionIsThenLoggedThroughItsParent() {
        loggedTable();
        sql.execute("CREATE TABLE p (LIKE t) PARTITION BY RANGE (id); ALTER TABLE p ATTACH PARTITION t DEFAULT");
        sweep();
        sql.execute("DELETE FROM p WHERE id = 1", "DELETE FROM t WHERE id = 2");
        assertThat(changes("id")).containsExactly("DO|1", "DO|2");
    }

    @Test
    void aTriggerOfTheUsersHasRowsLoggedOneByOneAndCostsNoRefresh() {
        loggedTable();
        Reader reader = reader("t");
        sql.execute(
                "CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
                "CREATE TRIGGER audit AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION nothing()");
        sweep();
        sql.execute("UPDATE t SET v = v + 1");
        assertThat(storedRows()).isEqualTo(3);

        sql.execute("DROP TRIGGER audit ON t");
        sweep();
        sql.execute("UPDATE t SET v = v + 1");
        assertThat(storedRows()).isEqualTo(4);
        assertThat(reader.pending()).isEqualTo(6);
        assertThat(reader.obstacles()).isEmpty();
    }

    @Test
    void enablingEveryTriggerLogsNoRowTwice() {
        loggedTable();
        sql.execute("ALTER TABLE t ENABLE TRIGGER USER", "DELETE FROM t WHERE id = 1");
        assertThat(changes("id")).containsExactly("DO|1");
    }

    @Test
    void droppingALoggedColumnWithCascadeFailsNoWrite() {
        loggedTable();
        Reader reader = reader("t");
        sql.execute("UPDATE t SET v = 0 WHERE id = 1", "ALTER TABLE t DROP v CASCADE", "UPDATE t SET note = 'x'");
        assertThat(reader.obstacles()).containsExactly("CAPTURE_INTERRUPTED");
    }

    private long storedRows() {
        return sql.number("SELECT count(*) FROM freshet_internal.log_"
                + api.get(route("t")).require(200).path("id").asLong());
    }
}
