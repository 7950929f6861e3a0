package dev.freshet.compiler.layer;

import static java.util.Objects.requireNonNull;

import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Dialect;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table whose changes come from its log. An entry is the loss of its old values and the gain of its new ones.
 *
 * @param read the columns that the plan reads
 * @param relation the FROM item that gives the table's rows
 * @param slots for each logged column, by its number, the {@code n} of an entry's {@code old_n} and {@code new_n}
 */
public record TableLog(
        Plan.Scan scan,
        List<Column> read,
        String relation,
        Map<Integer, Integer> slots,
        Pending pending,
        Dialect dialect)
        implements ChangeSource {

    /** The alias of a log's entries. */
    public static final String ENTRY = "entry$";

    /** The entries that a view has yet to read. */
    public interface Pending {
        /**
         * Those that have values on one side, with each column as its base type.
         *
         * @param side {@code old} or {@code new}
         * @param slots for each wanted column, the {@code n} of an entry's {@code old_n} and {@code new_n}
         */
        Select images(String side, Map<Column, Integer> slots);

        /** An SQL condition that holds unless there are none. */
        String guard();

        /** See {@link ChangeSource#seldomCancels}. */
        default Optional<String> seldomCancels() {
            return Optional.empty();
        }
    }

    /** Pending entries that each have one row's values, in columns. */
    public record PlainEntries(Select withOld, Select withNew, String guard) implements Pending {
        @Override
        public Select images(String side, Map<Column, Integer> slots) {
            Select rows = side.equals("old") ? withOld : withNew;
            for (Map.Entry<Column, Integer> slot : slots.entrySet()) {
                rows = rows.with(slot.getKey(), ENTRY + "." + side + "_" + slot.getValue());
            }
            return rows;
        }
    }

    @Override
    public Select rows(String alias) {
        Select rows = Select.of(relation, alias, List.of());
        for (Column column : read) {
            rows = rows.with(
                    column, alias + "." + dialect.quote(scan.source(column).name()));
        }
        return rows;
    }

    @Override
    public Change change(List<Column> columns) {
        return new Change(
                List.of(image("old", "-1", columns), image("new", "1", columns)),
                Change.weighted(columns),
                List.of(pending.guard()));
    }

    @Override
    public Optional<String> seldomCancels() {
        return pending.seldomCancels();
    }

    /** A log holds a domain's values as those of its base type. */
    private Select image(String side, String weight, List<Column> columns) {
        Map<Column, Integer> wanted = new LinkedHashMap<>();
        columns.forEach(column ->
                wanted.put(column, requireNonNull(slots.get(scan.source(column).number()), column.name())));
        Select rows = pending.images(side, wanted).with(Change.WEIGHT, weight);
        for (Column column : columns) {
            if (column.type().isDomain()) {
                rows = rows.with(column, dialect.cast(rows.value(column), column.type()));
            }
        }
        return rows;
    }
}
