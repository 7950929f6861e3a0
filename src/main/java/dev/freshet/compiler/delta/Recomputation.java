package dev.freshet.compiler.delta;

import static dev.freshet.compiler.delta.Change.WEIGHT;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Maintained.Recompute;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.sql.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The change of rows that are recomputed by key: those stored under each touched key, and those that belong there. */
public record Recomputation(
        Recompute recompute, Rows rows, Changes changes, Workspace workspace, Expressions expressions) {

    /** Whether a primary key's row is gone, so that its table need not be searched for it. */
    private static final Column DELETED = new Column("deleted$", ColumnType.BOOLEAN);

    private record Touched(Recompute.KeySet keySet, Held keys) {}

    /**
     * Signed rows, not yet netted.
     *
     * @param stored the layer's rows, under the alias {@code stored$}
     * @param padding gives a recomputed row whatever a stored one has beside its values
     */
    public Change signed(Select stored, UnaryOperator<Select> padding, List<Column> values) {
        List<Touched> touched = recompute.keySets().stream()
                .flatMap(keySet -> touched(keySet).stream())
                .toList();
        List<Select> signed = new ArrayList<>();
        for (int index = 0; index < touched.size(); index++) {
            List<Touched> earlier = touched.subList(0, index);
            signed.add(notUnder(earlier, before(touched.get(index), stored)).with(WEIGHT, "-1"));
            for (Select fresh : after(touched.get(index))) {
                signed.add(padding.apply(notUnder(earlier, fresh).with(WEIGHT, "1")));
            }
        }
        List<String> guards = touched.stream().map(keys -> keys.keys().guard()).toList();
        return new Change(signed, Change.weighted(values), guards);
    }

    private Optional<Touched> touched(Recompute.KeySet keySet) {
        List<Column> keys = keySet.columns();
        if (keySet.logged().isPresent()) {
            return Optional.of(new Touched(keySet, loggedKeys(keySet.logged().get(), keys)));
        }
        Change change = changes.of(recompute.input());
        if (change.isNone()) {
            return Optional.empty();
        }
        Select changed = rows.subquery(change.branches(), keys, "changed");
        String sql = keys.isEmpty()
                ? changed.sql(keys) + "\nLIMIT 1"
                : expressions.grouped(changed, keys, Expressions.Sameness.EQUAL, List.of());
        String subject = Changes.subject(recompute.input());
        String purpose = keys.isEmpty() ? "See whether anything changed in " : "List the changed keys of ";
        List<Column> columns = keys.isEmpty() ? List.of(Select.ONE) : keys;
        return Optional.of(new Touched(keySet, workspace.hold(purpose + subject, change.guard(), sql, columns, keys)));
    }

    /** Searches in the order of a primary key go through its index, and often its table, just once. */
    private Held loggedKeys(Plan.Scan scan, List<Column> keys) {
        Change change = workspace.source(scan).change(keys);
        Select changed = rows.subquery(change.branches(), Change.weighted(keys), "changed");
        String deleted = Select.named("sum(" + changed.value(WEIGHT) + ") < 0", DELETED);
        String sql = expressions.grouped(changed, keys, Expressions.Sameness.EQUAL, List.of(deleted)) + "\nORDER BY "
                + IntStream.rangeClosed(1, keys.size())
                        .mapToObj(Integer::toString)
                        .collect(joining(", "));
        return workspace.hold(
                "List the changed keys of " + Changes.subject(scan),
                change.guard(),
                sql,
                Plans.concat(keys, List.of(DELETED)),
                keys);
    }

    private Select before(Touched touched, Select stored) {
        if (touched.keySet().columns().isEmpty()) {
            return stored;
        }
        Select keys = touched.keys().rowsIfAny();
        return stored.join(keys)
                .where(
                        touched.keySet().logged().isPresent()
                                ? equal(touched, stored)
                                : workspace.table(recompute).hasKey("stored$", keys::value));
    }

    private List<Select> after(Touched touched) {
        List<Column> keys = touched.keySet().columns();
        Select all = touched.keys().rowsIfAny();
        Select wanted = touched.keySet().logged().isPresent() ? all.where("NOT " + all.value(DELETED)) : all;
        List<Select> input =
                keys.isEmpty() ? rows.branches(recompute.input()) : rows.withKeys(recompute.input(), keys, wanted);
        return rows.body(recompute.body(), recompute.input(), input);
    }

    /** A row under several changed keys is taken only with the first of them. */
    private static Select notUnder(List<Touched> earlier, Select candidates) {
        Select remaining = candidates;
        for (Touched touched : earlier) {
            String under =
                    touched.keys().rows().where(equal(touched, candidates)).sqlOf(List.of("1"));
            remaining = remaining.where("NOT EXISTS " + Select.parenthesised(under));
        }
        return remaining;
    }

    /** Only for a primary key, which is never NULL. */
    private static String equal(Touched touched, Select candidates) {
        return touched.keySet().columns().stream()
                .map(key -> key.type()
                        .equal(candidates.value(key), touched.keys().rows().value(key)))
                .collect(joining(" AND "));
    }
}
