package dev.freshet.engine.postgres.capture;

import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** How much of a page the values of some columns take in a log's entry. */
record EntrySize(List<Width> widths) {
    /** What a heap page leaves for one entry's old and new values, after its header and its own columns. */
    private static final int ENTRY_BYTES = 7800;

    /**
     * One column's share.
     *
     * @param bytes for a value of variable length, the most that stays once it has been moved out of the row
     * @param inline whether its length varies and it cannot be moved out, as with a tsquery
     */
    record Width(int number, int bytes, boolean varies, boolean inline) {}

    static EntrySize of(JdbcClient jdbc, Table table, List<TableColumn> columns) {
        return new EntrySize(jdbc.sql("""
                SELECT a.attnum, CASE WHEN a.attlen < 0 THEN 28 ELSE (a.attlen + 7) / 8 * 8 END,
                       a.attlen < 0, a.attlen < 0 AND t.typstorage = 'p'
                FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                WHERE a.attrelid = ?::bigint::oid AND a.attnum = ANY (?) ORDER BY a.attnum
                """)
                .param(table.id())
                .param(columns.stream().mapToInt(TableColumn::number).toArray())
                .query((row, index) -> new Width(row.getInt(1), row.getInt(2), row.getBoolean(3), row.getBoolean(4)))
                .list());
    }

    /** The bytes that are left for inline values in an entry with this many images. Negative if it may not fit anyway. */
    int room(int images) {
        return ENTRY_BYTES - images * widths.stream().mapToInt(Width::bytes).sum();
    }

    boolean varies() {
        return widths.stream().anyMatch(Width::varies);
    }

    boolean varies(TableColumn column) {
        return widths.stream().anyMatch(width -> width.number() == column.number() && width.varies());
    }

    boolean staysInline(TableColumn column) {
        return widths.stream().anyMatch(width -> width.number() == column.number() && width.inline());
    }
}
