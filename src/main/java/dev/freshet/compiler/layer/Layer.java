package dev.freshet.compiler.layer;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import java.util.List;
import java.util.Map;

/**
 * An operator whose rows are stored. The last one's table is the view's result.
 *
 * @param number its place from the bottom of the plan, counting from 1
 * @param values the columns that it stores
 * @param shown for the result, the names under which the view shows columns
 */
public record Layer(int number, Plan plan, List<Column> values, Map<Column, String> shown) {
    public boolean isResult() {
        return !shown.isEmpty();
    }

    /** Columns that tell its rows apart, are never NULL and can be hashed: its tables' primary keys. Or none. */
    public List<Column> identity() {
        if (!(plan instanceof Maintained.Recompute recompute)
                || recompute.keySets().get(0).logged().isEmpty()) {
            return List.of();
        }
        boolean onlyJoins = Plans.bottomUp(recompute.body()).stream()
                .allMatch(operator -> operator instanceof Plan.Scan
                        || operator instanceof Plan.Filter
                        || operator instanceof Plan.Compute
                        || operator instanceof Plan.Join);
        List<Column> keys = recompute.keySets().stream()
                .flatMap(keySet -> keySet.columns().stream())
                .toList();
        return onlyJoins && keys.stream().allMatch(key -> key.type().hashable()) ? keys : List.of();
    }

    /** The columns by which the layers above it find its rows. */
    public List<Column> keys() {
        if (plan instanceof Plan.Aggregate aggregate) {
            return aggregate.keys();
        } else if (plan instanceof Maintained.Recompute recompute) {
            Maintained.Recompute.KeySet first = recompute.keySets().get(0);
            return first.logged().isPresent() ? List.of() : first.columns();
        } else if (plan instanceof Maintained.Store store) {
            return store.number()
                    .map(number -> values.stream()
                            .filter(value -> !value.equals(number))
                            .toList())
                    .orElse(store.keys());
        }
        throw Plans.unhandled(plan);
    }
}
