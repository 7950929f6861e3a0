package dev.freshet.engine.postgres.program;

import dev.freshet.engine.postgres.program.RoutineSteps.Variable;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Template;
import java.util.List;

/**
 * The variables that hold what a change does to a table's rows, where it may not be written.
 *
 * @param lost the addresses of the rows that go, sorted
 * @param gained the rows that come, as an array of the table's row type
 */
record Correction(QualifiedName table, String lost, String gained) {
    static Correction of(PostgresLayerTable layer) {
        String number = layer.layer().isResult() ? "" : "layer_" + layer.layer().number();
        return new Correction(layer.name(), "lost$" + number, "gained$" + number);
    }

    List<Variable> variables() {
        return List.of(
                new Variable(lost, "tid[]", "ARRAY[]::tid[]"),
                new Variable(gained, table.sql() + "[]", "ARRAY[]::" + table.sql() + "[]"));
    }

    /** An SQL condition that holds unless nothing changes. */
    String guard() {
        return "cardinality(" + lost + ") + cardinality(" + gained + ") > 0";
    }

    /**
     * The FROM item for the table as the change leaves it. With the test outside the union, a join reaches the table's
     * indexes.
     */
    String correctedRows(List<String> columns, String alias) {
        return Template.of("""
                (SELECT ${columns}
                 FROM (SELECT ctid AS address$, ${columns} FROM ${table}
                       UNION ALL
                       (SELECT NULL, ${columns} FROM unnest(${gained}) WHERE cardinality(${gained}) > 0 OFFSET 0)) both$
                 WHERE CASE WHEN address$ IS NULL OR ${lost}[width_bucket(address$, ${lost})] IS DISTINCT FROM address$ THEN true
                       END IS NOT NULL) ${alias}""")
                .with("columns", columns.isEmpty() ? List.of("true") : columns)
                .with("table", table)
                .with("gained", gained)
                .with("lost", lost)
                .with("alias", alias)
                .render();
    }
}
