package dev.freshet.engine.postgres.program;

import static dev.freshet.compiler.delta.Change.WEIGHT;

import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.Action;
import dev.freshet.compiler.layer.Groups;
import dev.freshet.compiler.layer.LayerProgram;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.engine.postgres.program.RoutineSteps.Stage;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Renders one layer's actions as PostgreSQL's statements: a stage that reads, and then one that writes. */
final class PostgresActions implements Action.Renderer {
    private final RoutineSteps steps;
    private final PostgresLayerTable table;
    private final List<Held> inputs;
    private final int firstStep;
    private final List<Stage> stages = new ArrayList<>();
    private final Set<String> held = new LinkedHashSet<>();

    PostgresActions(RoutineSteps steps, PostgresLayerTable table, List<Held> inputs) {
        this.steps = steps;
        this.table = table;
        this.inputs = inputs;
        firstStep = steps.last() + 1;
    }

    /** Adds the layers' steps, and gives their stages. A stage passes on only what a later one takes over. */
    static List<Stage> render(List<LayerProgram> layers, PostgresObjects objects, RoutineSteps steps) {
        List<Stage> stages = new ArrayList<>();
        for (LayerProgram layer : layers) {
            PostgresActions renderer = new PostgresActions(steps, objects.table(layer.layer()), layer.inputs());
            layer.actions().forEach(action -> action.renderWith(renderer));
            stages.addAll(renderer.stages);
        }
        Set<String> loaded =
                stages.stream().flatMap(stage -> stage.loads().stream()).collect(Collectors.toSet());
        return stages.stream()
                .map(stage -> new Stage(
                        stage.writes(),
                        stage.first(),
                        stage.last(),
                        stage.loads(),
                        stage.saves().stream().filter(loaded::contains).toList()))
                .toList();
    }

    @Override
    public void render(Action.Hold action) {
        hold(action.purpose(), action.guard(), action.query(), action.into());
    }

    @Override
    public void render(Action.HoldGroups action) {
        hold(action.purpose(), action.guard(), action.query(), action.into().held());
    }

    @Override
    public void render(Action.ReplaceGroups action) {
        Held groups = action.groups().held();
        Select trusted = groups.rows().where("NOT " + groups.rows().value(Groups.IN_DOUBT));
        String both = Select.unionAll(List.of(trusted, action.recomputed()), groups.columns());
        hold(action.purpose(), action.guard(), both, groups);
    }

    @Override
    public void render(Action.CheckGroups action) {
        refuseOutOfStep(action.groups().held(), action.groups().overdrawn());
    }

    @Override
    public void render(Action.WriteGroups action) {
        Groups groups = action.groups();
        String merge = Merges.ofGroups(table, groups);
        int lastRead = steps.last();
        steps.add("Merge those groups into " + table.name(), groups.held().guard(), merge, Effect.WRITES);
        addStages(lastRead, groups.held());
    }

    @Override
    public void render(Action.WriteRows action) {
        int lastRead = steps.last();
        if (table.layer().identity().isEmpty()) {
            deleteAndInsert(action);
        } else {
            mergeByIdentity(action);
        }
        addStages(lastRead, action.change());
    }

    private void deleteAndInsert(Action.WriteRows action) {
        Held change = action.change();
        steps.add("Delete the lost rows from " + table.name(), change.guard(), delete(action), Effect.WRITES);
        if (action.rowIds().isEmpty()) {
            refuseUnlessFound(change, "rows$");
        }
        Select gained = Refill.copies(change.rows(), table.layer().values());
        String insert = Template.of("INSERT INTO ${table} (${columns})\n${rows}")
                .with("table", table.name())
                .with("columns", table.columnNames())
                .with("rows", gained.sqlOf(table.columnValues(gained::value)))
                .render();
        steps.add("Insert the gained rows into " + table.name(), change.guard(), insert, Effect.WRITES);
    }

    private void mergeByIdentity(Action.WriteRows action) {
        Held change = action.change();
        if (table.layer().isResult()) {
            steps.add(
                    "Delete the lost rows first, since an index of " + table.name() + " refuses a passing duplicate",
                    change.guard() + " AND freshet_internal.has_immediate_index("
                            + Quoting.literal(table.name().sql()) + ")",
                    delete(action),
                    Effect.WRITES);
        }
        String merge = Merges.ofRows(table, change.rows(), action.rowIds().orElseThrow());
        steps.add("Merge the rows that differ into " + table.name(), change.guard(), merge, Effect.WRITES);
    }

    private String delete(Action.WriteRows action) {
        return "DELETE FROM " + table.name().sql() + "\nWHERE ctid = ANY (ARRAY"
                + Select.parenthesised(lostRows(action)) + ")";
    }

    /** The query for the addresses of the rows that go. */
    String lostRows(Action.WriteRows action) {
        Select changed = action.change().rows();
        String weight = changed.value(WEIGHT);
        return action.rowIds()
                .map(ids -> changed.sqlOf(List.of("unnest(%s[1:-%s])".formatted(changed.value(ids), weight))))
                .orElseGet(() -> storedCopies(changed));
    }

    /** Takes the SQL for how many of those were there. */
    void refuseUnlessFound(Held change, String found) {
        Select changed = change.rows();
        String weight = changed.value(WEIGHT);
        String expected = changed.where(weight + " < 0").sqlOf(List.of("-sum(" + weight + ")"));
        refuseOutOfStep(change, Select.ONE_ROW.where(found + " <> " + Select.parenthesised(expected)));
    }

    /** The addresses of as many stored copies of each row as the change removes. */
    private String storedCopies(Select changed) {
        return Template.of("""
                SELECT found$.ctid
                FROM ${changed}, LATERAL (
                  SELECT stored$.ctid FROM ${table} stored$
                  WHERE ${isCopy}
                  LIMIT greatest(-${weight}, 0)
                ) found$
                WHERE ${weight} < 0""")
                .with("changed", changed.from().get(0))
                .with("table", table.name())
                .with("isCopy", table.isCopyOf("stored$", changed::value))
                .with("weight", changed.value(WEIGHT))
                .render();
    }

    private void hold(String purpose, String guard, String query, Held into) {
        held.add(variable(into));
        steps.add(purpose, guard, query, Effect.HOLDS, variable(into), null);
    }

    /** Fails the refresh if {@code evidence} has a row: the layer then lacks rows that the change takes away. */
    private void refuseOutOfStep(Held change, Select evidence) {
        String detail = table.name() + " lacks rows that the logs say it should hold. Either it was written to"
                + " directly, or a function that is declared IMMUTABLE is not.";
        steps.add(
                "Check that " + table.name() + " held every row that the change removes",
                change.guard(),
                evidence.sqlOf(List.of(Quoting.literal(ErrorCode.STORAGE_OUT_OF_STEP.name()), Quoting.literal(detail))),
                Effect.REFUSES);
    }

    private void addStages(int lastRead, Held written) {
        List<String> loads = inputs.stream().map(PostgresActions::variable).toList();
        stages.add(new Stage(false, firstStep, lastRead, loads, List.copyOf(held)));
        stages.add(new Stage(true, lastRead + 1, steps.last(), List.of(variable(written)), List.of()));
    }

    private static String variable(Held rows) {
        return PostgresObjects.variable(rows.number());
    }
}
