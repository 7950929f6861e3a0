package dev.freshet.engine.postgres.program;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.TableLog;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.capture.EntryValues;
import dev.freshet.engine.postgres.program.PostgresObjects.Log;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A log's pending entries, as a row for each changed row.
 *
 * @param entries the stored rows, of which a batch stands for several entries
 */
record PendingEntries(Log log, Select entries) implements TableLog.Pending {
    /** Beyond this many, netting might be what lets the change fit in memory. */
    private static final int MOST_LEFT_GROSS = 100_000;

    @Override
    public Select images(String side, Map<Column, Integer> slots) {
        Select stored = entries.where("entry$.op <> " + (side.equals("old") ? "'I'" : "'D'"));
        Map<Integer, ColumnType> types = new TreeMap<>();
        slots.forEach((column, slot) -> types.put(slot, column.type()));
        String sql = stored.sqlOf(Plans.concat(
                List.of(EntryValues.images(TableLog.ENTRY, side)),
                EntryValues.plainColumns(TableLog.ENTRY, side, types)));
        if (log.isPartitioned() && side.equals("new")) {
            sql += "\nUNION ALL\n" + gainedRows(types);
        }
        Select rows = Select.of(Select.parenthesised(sql), TableLog.ENTRY, List.of());
        EntryValues values = new EntryValues(log.stored().id(), true);
        for (Map.Entry<Column, Integer> slot : slots.entrySet()) {
            rows = rows.with(
                    slot.getKey(),
                    values.value(
                            TableLog.ENTRY, side, slot.getValue(), slot.getKey().type()));
        }
        return rows;
    }

    @Override
    public String guard() {
        return log.pendingCount() + " > 0";
    }

    /** What cancels out is mostly updates: of one row many times, or of columns that the view does not read. */
    @Override
    public Optional<String> seldomCancels() {
        return Optional.of("%s <= %s + %s AND %s <= %d"
                .formatted(
                        log.variable("updates"),
                        log.variable("inserts"),
                        log.variable("deletes"),
                        log.pendingCount(),
                        MOST_LEFT_GROSS));
    }

    /** The rows of gained partitions, as inserts. */
    private String gainedRows(Map<Integer, ColumnType> slots) {
        List<String> items = EntryValues.plainColumns(TableLog.ENTRY, "new", slots).stream()
                .map(item -> item.replace(TableLog.ENTRY + ".ctid", "NULL"))
                .toList();
        return Template.of("""
                SELECT ${items}
                FROM freshet_internal.rows_as_entries(NULL::${type}, ${log}, '{${slots}}', ${gained}) entry$
                WHERE cardinality(${gained}) > 0""")
                .with("items", Plans.concat(List.of("NULL"), items))
                .with("type", log.stored().entries())
                .with("log", log.stored().id())
                .with("slots", slots.keySet().stream().map(String::valueOf).collect(joining(",")))
                .with("gained", log.variable("gained"))
                .render();
    }
}
