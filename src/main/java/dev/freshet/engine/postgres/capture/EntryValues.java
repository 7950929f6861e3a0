package dev.freshet.engine.postgres.capture;

import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Reads a log as if every entry were plain: one row for each changed row, with all of its values.
 *
 * @param required whether a long value that cannot be found is an error, rather than null
 */
public record EntryValues(long logId, boolean required) {
    /** The select-list item that gives each of a batch's images on one side, or one null for a plain entry. */
    public static String images(String entry, String side) {
        return "unnest(coalesce(%1$s.%2$s_rows, '{NULL}')) AS %2$s_row".formatted(entry, side);
    }

    /** The select-list items of an entry that {@link #value} reads besides its image. */
    public static List<String> plainColumns(String entry, String side, Map<Integer, ColumnType> slots) {
        List<String> items = new ArrayList<>();
        slots.keySet().stream().sorted().forEach(slot -> items.add(entry + "." + side + "_" + slot));
        if (slots.values().stream().anyMatch(LongColumns::canBeLong)) {
            items.addAll(List.of(entry + ".ctid AS entry_id", entry + ".elided"));
        }
        return items;
    }

    /** A slot's old or new value, from a row that has the items above. */
    public String value(String row, String side, int slot, ColumnType type) {
        String stored = "(%1$s.%2$s_row).value_%3$d, %1$s.%2$s_%3$d".formatted(row, side, slot);
        if (!LongColumns.canBeLong(type)) {
            return "coalesce(" + stored + ")";
        }
        return Template.of("""
                coalesce(${stored}, CASE WHEN ${row}.elided[${slot}] IS NOT NULL THEN
                  freshet_internal.long_value(${row}.${side}_${slot}, ${log}, ${row}.entry_id, ${slot}, ${row}.elided[${slot}], ${required})
                  END::${type})""")
                .with("stored", stored)
                .with("row", row)
                .with("side", side)
                .with("slot", slot)
                .with("log", logId)
                .with("required", Boolean.toString(required))
                .with("type", type.base())
                .render();
    }
}
