package dev.freshet.engine.postgres.program;

import static dev.freshet.engine.postgres.program.PostgresDialect.ROW_ID;

import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.Action;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Renders one layer's actions for a real-time read. What a refresh would write goes into the layer's correction. */
final class CorrectionActions implements Action.Renderer {
    /** A query for the rows that a layer gains, under its table's column names, and when it has any. */
    record Gain(String query, String guard) {}

    private final RoutineSteps steps;
    private final PostgresLayerTable table;
    private final PostgresActions reads;
    private final Correction correction;
    private Optional<Gain> gain = Optional.empty();

    CorrectionActions(RoutineSteps steps, PostgresLayerTable table) {
        this.steps = steps;
        this.table = table;
        reads = new PostgresActions(steps, table, List.of());
        correction = Correction.of(table);
    }

    /** The result's gain, which has no step, since only the database knows the order of that table's columns. */
    Optional<Gain> resultGain() {
        return gain;
    }

    @Override
    public void render(Action.Hold action) {
        reads.render(action);
    }

    @Override
    public void render(Action.HoldGroups action) {
        reads.render(action);
    }

    @Override
    public void render(Action.ReplaceGroups action) {
        reads.render(action);
    }

    @Override
    public void render(Action.CheckGroups action) {
        reads.render(action);
    }

    @Override
    public void render(Action.WriteGroups action) {
        Select group = action.groups().rows();
        String guard = action.groups().held().guard();
        lose(group.where(group.value(ROW_ID) + " IS NOT NULL").sql(List.of(ROW_ID)), guard);
        gain(group.where(action.groups().remains()), guard);
    }

    @Override
    public void render(Action.WriteRows action) {
        Held change = action.change();
        lose(reads.lostRows(action), change.guard());
        if (action.rowIds().isEmpty()) {
            reads.refuseUnlessFound(change, "cardinality(" + correction.lost() + ")");
        }
        gain(Refill.copies(change.rows(), table.layer().values()), change.guard());
    }

    private void lose(String addresses, String guard) {
        if (!table.layer().isResult()) {
            steps.declare(correction.variables());
        }
        steps.add(
                "List the rows that " + table.name() + " has lost",
                guard,
                "SELECT ARRAY(SELECT * FROM " + Select.parenthesised(addresses) + " addresses$ ORDER BY 1)",
                Effect.ASSIGNS,
                correction.lost(),
                null);
    }

    private void gain(Select rows, String guard) {
        List<String> values = table.columnValues(rows::value);
        if (table.layer().isResult()) {
            List<String> names = table.columnNames();
            List<String> items = IntStream.range(0, names.size())
                    .mapToObj(index -> values.get(index) + " AS " + names.get(index))
                    .toList();
            gain = Optional.of(new Gain(rows.sqlOf(items), guard));
            return;
        }
        String row = "ROW(" + String.join(", ", values) + ")::" + table.name();
        steps.add(
                "List the rows that " + table.name() + " has gained",
                guard,
                "SELECT ARRAY" + Select.parenthesised(rows.sqlOf(List.of(row))),
                Effect.ASSIGNS,
                correction.gained(),
                null);
    }
}
