package dev.freshet.compiler.layer;

import static java.util.Objects.requireNonNull;

import dev.freshet.compiler.delta.Aliases;
import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Changes;
import dev.freshet.compiler.delta.Crossing;
import dev.freshet.compiler.delta.Expressions;
import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.LayerTable;
import dev.freshet.compiler.delta.Rows;
import dev.freshet.compiler.delta.Workspace;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.RequiredColumns;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Limits;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes a maintenance plan's program, one layer at a time from the bottom up. Each layer's change feeds the next. */
public final class ProgramWriter implements Workspace {
    private final MaintenancePlan plan;
    private final Storage storage;
    private final Expressions expressions;
    private final Aliases aliases = new Aliases();
    private final Rows rows;
    private final Changes changes;
    private final IdentityHashMap<Plan, LayerTable> tables = new IdentityHashMap<>();
    private final List<Action> actions = new ArrayList<>();
    private final List<Crossing> crossings = new ArrayList<>();
    private int layerCount;
    private int heldCount;
    private long length;

    private ProgramWriter(MaintenancePlan plan, Storage storage) {
        this.plan = plan;
        this.storage = storage;
        expressions = new Expressions(storage.dialect());
        rows = new Rows(plan.required(), this, expressions, aliases);
        changes = new Changes(plan.required(), this, rows, expressions, aliases);
    }

    /** Takes the names under which the view shows the plan's outputs. */
    public static List<LayerProgram> write(MaintenancePlan plan, List<String> names, Storage storage) {
        Map<Column, String> shown = new HashMap<>();
        IntStream.range(0, names.size())
                .forEach(index -> shown.put(plan.outputs().get(index), names.get(index)));
        ProgramWriter writer = new ProgramWriter(plan, storage);
        List<Plan> stored = plan.layers();
        List<LayerProgram> layers = new ArrayList<>();
        for (Plan operator : stored) {
            layers.add(writer.write(operator, layers.size() == stored.size() - 1 ? shown : Map.of()));
        }
        return List.copyOf(layers);
    }

    private LayerProgram write(Plan operator, Map<Column, String> shown) {
        LayerRule rule = ruleFor(operator);
        Layer layer = new Layer(++layerCount, operator, rule.values(), shown);
        tables.put(operator, storage.table(layer));
        if (operator instanceof Maintained.Store store) {
            store.recursion().ifPresent(recursion -> tables.put(recursion.previous(), table(store)));
            store.number().ifPresent(number -> tables.put(store.input(), table(store)));
        }
        List<Held> inputs = changes.heldUnder(operator);
        actions.clear();
        crossings.clear();
        LayerChange change = rule.change(layer);
        changes.record(operator, change.rows());
        LayerProgram program = new LayerProgram(
                layer, rule.allRows(layer), inputs, Plans.concat(actions, change.writes()), List.copyOf(crossings));
        if (!change.writes().isEmpty()) {
            tables.put(operator, storage.afterChange(layer));
        }
        return program;
    }

    private LayerRule ruleFor(Plan operator) {
        if (operator instanceof Plan.Aggregate aggregate) {
            return new MergeGroups(this, aggregate, storage.aggregates());
        } else if (operator instanceof Maintained.Store store) {
            return new MergeRows(this, store);
        } else if (operator instanceof Maintained.Recompute recompute) {
            return new RecomputeByKey(this, recompute);
        }
        throw Plans.unhandled(operator);
    }

    @Override
    public ChangeSource source(Plan.Scan scan) {
        return storage.source(scan, required().of(scan));
    }

    @Override
    public LayerTable table(Plan layer) {
        return requireNonNull(tables.get(layer));
    }

    @Override
    public void watch(Crossing crossing) {
        crossings.add(crossing);
    }

    @Override
    public Held hold(String purpose, String guard, String query, List<Column> columns, List<Column> searchedBy) {
        length += query.length();
        Limits.PROGRAM_LENGTH.check(length);
        Held held = newHeld(columns);
        add(new Action.Hold(purpose, guard, query, held, searchedBy));
        return held;
    }

    @Override
    public void holdInstead(String purpose, String guard, String query, Held into) {
        add(new Action.Hold(purpose, guard, query, into, List.of()));
    }

    Held newHeld(List<Column> columns) {
        return storage.held(++heldCount, aliases.next("change"), columns);
    }

    void add(Action action) {
        actions.add(action);
    }

    RequiredColumns required() {
        return plan.required();
    }

    Rows rows() {
        return rows;
    }

    Changes changes() {
        return changes;
    }

    Expressions expressions() {
        return expressions;
    }
}
