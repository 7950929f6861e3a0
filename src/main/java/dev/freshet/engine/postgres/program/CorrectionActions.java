package dev.freshet.engine.postgres.program;

import static dev.freshet.engine.postgres.program.PostgresDialect.ROW_ID;

import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.Action;
import dev.freshet.compiler.layer.Groups;
import dev.freshet.compiler.layer.LayerProgram;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.util.List;
import java.util.function.UnaryOperator;

/** Renders one layer's actions for a real-time read. What a refresh would write goes into the layer's correction. */
final class CorrectionActions implements Action.Renderer {
    private final RoutineSteps steps;
    private final PostgresLayerTable table;
    private final PostgresActions reads;
    private final Correction correction;
    /** Whether the groups are the result's and are merged just once, so that only those in doubt need to be held. */
    private final boolean settlesGroups;

    private CorrectionActions(RoutineSteps steps, PostgresLayerTable table, boolean settlesGroups) {
        this.steps = steps;
        this.table = table;
        this.settlesGroups = settlesGroups;
        reads = new PostgresActions(steps, table, List.of());
        correction = Correction.of(table);
    }

    static void render(LayerProgram layer, PostgresLayerTable table, RoutineSteps steps) {
        long merges = layer.actions().stream()
                .filter(Action.HoldGroups.class::isInstance)
                .count();
        CorrectionActions renderer =
                new CorrectionActions(steps, table, layer.layer().isResult() && merges == 1);
        layer.actions().forEach(action -> action.renderWith(renderer));
    }

    @Override
    public void render(Action.Hold action) {
        reads.render(action);
    }

    @Override
    public void render(Action.HoldGroups action) {
        if (settlesGroups) {
            settle(action);
        } else {
            reads.render(action);
        }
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
        if (!settlesGroups) {
            lose(group.where(group.value(ROW_ID) + " IS NOT NULL").sql(List.of(ROW_ID)), guard);
        }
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

    /** Puts the merged groups straight into the correction, in the one pass that is most of a short read. */
    private void settle(Action.HoldGroups action) {
        Held held = action.into().held();
        String merged = Select.parenthesised(action.query() + "\nLIMIT freshet_internal.most_held_rows()");
        Select group = Select.of(merged, "group$", held.columns());
        String count = group.value(action.into().rowCount());
        String heldType = PostgresObjects.heldType(viewId(), held.number()).sql();
        Template query = Template.of("""
                SELECT coalesce(array_agg(${rowId} ORDER BY ${rowId}) FILTER (WHERE ${rowId} IS NOT NULL), '{}'),
                  array_agg(${row}) FILTER (WHERE NOT (${unsettled}) AND ${remains}),
                  coalesce(array_agg(ROW(${toRecompute})::${heldType}) FILTER (WHERE ${unsettled}), '{}'), count(*)
                FROM ${groups}""")
                .with("rowId", group.value(ROW_ID))
                .with("unsettled", group.value(Groups.IN_DOUBT) + " OR " + count + " < 0")
                .with("remains", action.into().remains(group))
                .with("toRecompute", toRecompute(action.into(), group))
                .with("heldType", heldType)
                .with("groups", group.from().get(0));
        steps.addAround(
                action.purpose(),
                action.guard(),
                row -> query.with("row", row).render(),
                resultRow(group),
                Effect.SETTLES,
                PostgresObjects.variable(held.number()));
    }

    /** A group that is not settled is computed anew, so its merged values are left out, and the planner skips them. */
    private static List<String> toRecompute(Groups groups, Select group) {
        List<Column> kept = Plans.concat(groups.layer().keys(), List.of(ROW_ID, Groups.IN_DOUBT, groups.rowCount()));
        return groups.held().columns().stream()
                .map(column ->
                        kept.contains(column) ? group.value(column) : PostgresDialect.INSTANCE.nullOf(column.type()))
                .toList();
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
        String purpose = "List the rows that " + table.name() + " has gained";
        UnaryOperator<String> query =
                row -> "SELECT " + correction.gained() + " || ARRAY" + Select.parenthesised(rows.sqlOf(List.of(row)));
        if (table.layer().isResult()) {
            steps.addAround(purpose, guard, query, resultRow(rows), Effect.ASSIGNS, correction.gained());
        } else {
            String row = "ROW(" + String.join(", ", table.columnValues(rows::value)) + ")::" + table.name();
            steps.add(purpose, guard, query.apply(row), Effect.ASSIGNS, correction.gained(), null);
        }
    }

    /**
     * The call that spells out a row of the result. Only the database knows the order of that table's columns. Nothing
     * reads a hidden one, so it is left null, unless it is of a domain that might refuse that.
     */
    private String resultRow(Select rows) {
        List<Column> values = table.layer().values().stream()
                .filter(column -> table.layer().shown().containsKey(column)
                        || column.type().isDomain())
                .toList();
        return Template.of("freshet_internal.result_row(${view}, ARRAY[${names}]::name[], ARRAY[${values}]::text[])")
                .with("view", viewId())
                .with(
                        "names",
                        values.stream()
                                .map(column ->
                                        Quoting.literal(table.declared(column).name()))
                                .toList())
                .with(
                        "values",
                        values.stream()
                                .map(column -> Quoting.literal(table.toStore(column, rows::value)))
                                .toList())
                .render();
    }

    private long viewId() {
        return InternalNames.viewOf(table.name());
    }
}
