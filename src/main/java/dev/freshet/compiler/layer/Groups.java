package dev.freshet.compiler.layer;

import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.plan.Column;
import dev.freshet.sql.ColumnType;

/**
 * The groups that a change touches: each with the id of its stored row, whether it is in doubt, and its new values.
 *
 * @param rowCount the column that counts a group's rows
 */
public record Groups(Layer layer, Held held, Column rowCount) {
    public static final Column IN_DOUBT = new Column("in_doubt$", ColumnType.BOOLEAN);

    public Select rows() {
        return held.rows();
    }

    /** Whether a group still has a row to show. An aggregate with no keys always does. */
    public String remains() {
        return remains(rows());
    }

    /** The same, for groups that have not been held. */
    public String remains(Select group) {
        return layer.keys().isEmpty() ? "true" : group.value(rowCount) + " > 0";
    }

    /** The groups that would have fewer rows than none. */
    public Select overdrawn() {
        return rows().where(rows().value(rowCount) + " < 0");
    }
}
