package dev.freshet.engine.postgres.capture;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.validate.LogOption;
import dev.freshet.engine.LogLayout;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.TableColumn;
import dev.freshet.sql.Template;
import dev.freshet.sql.UniqueNames;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Queries that show a log's entries as Oracle's MLOG$ table would hold them. */
final class OracleShape {
    private static final List<String> OWN_COLUMNS =
            List.of("m_row$$", "sequence$$", "snaptime$$", "dmltype$$", "old_new$$", "change_vector$$", "xid$$");
    private static final String SEQUENCE = "e.seq * 2 + image.is_new::integer";
    private static final String TRANSACTION = "e.xid::text::bigint";
    private static final String OLD_NEW = "CASE WHEN image.is_new THEN 'N' WHEN e.op = 'D' THEN 'O' ELSE 'U' END";

    private final LogLayout log;

    private final boolean holdsBatches;

    OracleShape(LogLayout log, boolean holdsBatches) {
        this.holdsBatches = holdsBatches;
        this.log = log;
    }

    String viewQuery() {
        UniqueNames names = new UniqueNames(OWN_COLUMNS);
        List<String> columns = new ArrayList<>();
        log.shown()
                .forEach(column -> columns.add(value(column) + " AS "
                        + Quoting.name(names.claim(column.source().name()))));
        if (log.options().contains(LogOption.ROWID)) {
            columns.add(rowId() + " AS m_row$$");
        }
        if (log.options().contains(LogOption.SEQUENCE)) {
            columns.add(SEQUENCE + " AS sequence$$");
        }
        if (!log.options().contains(LogOption.COMMIT_SCN)) {
            columns.add("coalesce(" + consumedAt() + " AT TIME ZONE 'UTC', '4000-01-01') AS snaptime$$");
        }
        columns.addAll(List.of(
                "e.op::text AS dmltype$$",
                OLD_NEW + " AS old_new$$",
                changeVector() + " AS change_vector$$",
                TRANSACTION + " AS xid$$"));
        return select(columns, "");
    }

    /** The shown columns are named {@code value_<slot>}. */
    String pageQuery(int limit, long offset) {
        List<String> columns = new ArrayList<>(List.of(
                (log.options().contains(LogOption.ROWID) ? rowId() : "NULL") + " AS row_id",
                SEQUENCE + " AS entry_number",
                "e.op::text AS dml_type",
                OLD_NEW + " AS old_new",
                "encode(" + changeVector() + ", 'hex') AS change_vector",
                TRANSACTION + " AS writer",
                "e.logged_at",
                consumedAt() + " AS consumed_at"));
        log.shown().forEach(column -> columns.add("(" + value(column) + ")::text AS value_" + column.slot()));
        // Each stored change shows as one entry or two, so the page is among this many of the first.
        String earliest = " WHERE e.ctid = ANY (ARRAY(SELECT ctid FROM " + new LogNames(log.id()).entries()
                + " WHERE op <> 'T' ORDER BY seq, xid LIMIT " + (Math.min(offset, Long.MAX_VALUE - limit) + limit)
                + "))";
        return select(columns, earliest) + "\nORDER BY e.seq, e.xid, image.is_new LIMIT " + limit + " OFFSET " + offset;
    }

    /** The join also keeps the view from being updatable. */
    private String select(List<String> columns, String filter) {
        return Template.of("""
                SELECT ${columns}
                FROM ${entries} e
                JOIN (VALUES (false), (true)) image (is_new)
                  ON CASE WHEN image.is_new THEN ${hasNew} ELSE e.op IN ('U', 'D') END
                """)
                .with("columns", columns)
                .with("entries", entries(filter))
                .with("hasNew", log.newValues() ? "e.op IN ('I', 'U')" : "e.op = 'I'")
                .render();
    }

    /** A row for each changed row, with the columns of a plain entry. */
    private String entries(String filter) {
        String stored = new LogNames(log.id()).entries() + " e" + filter;
        if (!holdsBatches) {
            return "(SELECT * FROM " + stored + ")";
        }
        Map<Integer, ColumnType> slots = new TreeMap<>();
        log.columns().forEach(column -> slots.put(column.slot(), column.source().type()));
        EntryValues values = new EntryValues(log.id(), false);
        Set<String> items = new LinkedHashSet<>();
        List<String> plain = new ArrayList<>();
        for (String side : List.of("old", "new")) {
            items.add(EntryValues.images("e", side));
            items.addAll(EntryValues.plainColumns("e", side, slots));
            slots.forEach((slot, type) -> plain.add(values.value("e", side, slot, type) + " AS " + side + "_" + slot));
        }
        return Template.of("""
                (SELECT ${plain}
                 FROM (SELECT e.xid, generate_series(e.seq, e.seq + coalesce(e.batch_size, 1) - 1) AS seq, e.logged_at, e.op,
                         ${items}
                       FROM ${stored}) e)""")
                .with("plain", Plans.concat(List.of("e.xid", "e.seq", "e.logged_at", "e.op"), plain))
                .with("items", List.copyOf(items))
                .with("stored", stored)
                .render();
    }

    private static String value(LogLayout.Column column) {
        return "CASE WHEN image.is_new THEN e.new_" + column.slot() + " ELSE e.old_" + column.slot() + " END";
    }

    private String rowId() {
        List<LogLayout.Column> key = log.key();
        String row = (key.isEmpty() ? log.columns() : key)
                .stream().map(OracleShape::value).collect(joining(", ", "ROW(", ")::text"));
        return key.isEmpty() ? "left(encode(sha256(convert_to(" + row + ", 'UTF8')), 'hex'), 32)" : row;
    }

    private String consumedAt() {
        return "(SELECT min(p.read_at) FROM freshet_catalog.log_reader p WHERE p.log_id = " + log.id() + " AND NOT ("
                + PostgresLogEntries.PENDING + "))";
    }

    /** Bit n stands for column n, so bit 0 is never set. Images are compared, since not every type has equality. */
    private String changeVector() {
        int length = log.table().columns().stream()
                                .mapToInt(TableColumn::number)
                                .max()
                                .orElse(0)
                        / 8
                + 1;
        String none = "decode('" + "00".repeat(length) + "', 'hex')";
        String changed = none;
        for (LogLayout.Column column : log.columns()) {
            changed = "set_bit(" + changed + ", " + column.source().number() + ", record_image_ne(ROW(e.old_"
                    + column.slot() + "), ROW(e.new_" + column.slot() + "))::integer)";
        }
        return "CASE e.op WHEN 'I' THEN decode('fe" + "ff".repeat(length - 1) + "', 'hex') WHEN 'D' THEN " + none
                + " ELSE " + changed + " END";
    }
}
