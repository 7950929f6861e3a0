package dev.freshet.compiler.delta;

import static dev.freshet.compiler.delta.Change.WEIGHT;

import dev.freshet.compiler.derive.JoinOrder;
import dev.freshet.compiler.derive.JoinOrder.Stage;
import dev.freshet.compiler.derive.RequiredColumns;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The change of an inner join, one input at a time. */
record ChangeJoin(Changes changes, Rows rows, RequiredColumns required, Dialect dialect) {

    /** Without {@code net}, the last stage may leave in pairs of rows that cancel out. */
    Change of(Plan.Join join, boolean net) {
        List<Stage> stages = JoinOrder.of(join);
        Plan first = stages.get(0).input();
        Change change = stages.size() > 1 && stages.get(1).followsKey() && cannotFail(join)
                ? changes.heldLoosely(first)
                : changes.held(first);
        for (int next = 1; next < stages.size(); next++) {
            Stage stage = stages.get(next);
            Change paired = pair(stages.subList(0, next), change, stage, carried(join, stages, next));
            if (next < stages.size() - 1 || !stage.hasEquality()) {
                boolean netLater = next < stages.size() - 1 && stage.followsKey() && cannotFail(join);
                change = changes.hold(purpose(stage), netLater ? paired : real(paired, stage));
            } else {
                change = net || !stage.remaining().isEmpty() ? real(paired, stage) : paired;
            }
        }
        return change;
    }

    /** Pairs that never existed are then harmless until the last stage, and following a key makes few of them. */
    private static boolean cannotFail(Plan.Join join) {
        return join.conditions().stream().allMatch(Expr::isTotal);
    }

    // Δ(A ⋈ B) = ΔA ⋈ B + A ⋈ ΔB − ΔA ⋈ ΔB, where A and B are as they are now
    private Change pair(List<Stage> earlier, Change left, Stage stage, List<Column> columns) {
        Change right = changes.held(stage.input());
        List<Select> terms = new ArrayList<>(left.isNone() ? List.of() : withFormerRows(left, right, stage));
        Optional<LeftJoinChain> chain =
                earlier.size() == 1 ? LeftJoinChain.of(earlier.get(0).input(), stage.pairing()) : Optional.empty();
        if (!right.isNone() && chain.isPresent()) {
            terms.add(through(chain.get(), right, stage));
        } else if (!right.isNone()) {
            Select current = rows.joined(
                    earlier.stream().map(Stage::input).toList(),
                    earlier.stream().flatMap(done -> done.conditions().stream()).toList());
            boolean onlyFilters = Plans.isOneRow(stage.input())
                    && Collections.disjoint(columns, stage.input().columns());
            terms.addAll(
                    onlyFilters
                            ? new ChangeThreshold(rows, right, stage.pairing()).pairs(current)
                            : List.of(right.rows().where(right.guard()).join(current)));
        }
        List<Select> paired =
                terms.stream().map(term -> rows.filtered(term, stage.pairing())).toList();
        return new Change(paired, Change.weighted(columns), Change.guardsOf(List.of(left, right)));
    }

    // ΔA ⋈ B − ΔA ⋈ ΔB = ΔA ⋈ (B − ΔB)
    private List<Select> withFormerRows(Change left, Change right, Stage stage) {
        List<Select> undone = right.branches().stream()
                .map(changed -> changed.where(right.guard()).with(WEIGHT, "(-" + changed.value(WEIGHT) + ")"))
                .toList();
        Optional<Select> found = KeyLookup.of(stage)
                .flatMap(lookup -> lookup.referredToBy(left, rows, dialect, required.of(lookup.scan())));
        if (found.isEmpty()) {
            Select current = LeftJoinChain.of(stage.input(), stage.pairing())
                    .map(chain -> through(chain, left, stage))
                    .orElseGet(() -> left.rows().where(left.guard()).join(rows.of(stage.input())));
            return Plans.concat(
                    List.of(current),
                    undone.stream().map(former -> product(left, former)).toList());
        }
        Change signed = new Change(
                Plans.concat(List.of(found.get().with(WEIGHT, "1")), undone),
                Change.weighted(required.of(stage.input())),
                left.guards());
        Change former = changes.hold(
                "Look up the rows of " + Changes.subject(stage.input()) + " that the change refers to",
                changes.netted(signed));
        return List.of(product(left, former.rows()));
    }

    private Select through(LeftJoinChain chain, Change change, Stage stage) {
        return chain.joinedTo(change.rows().where(change.guard()), change.columns(), stage.pairing(), rows, required);
    }

    /** Cancels the pairs that never existed together, and only then tests the conditions that could fail on them. */
    private Change real(Change paired, Stage stage) {
        Change net = changes.netted(paired);
        List<Select> kept = net.branches().stream()
                .map(pairs -> rows.filtered(pairs, stage.remaining()))
                .toList();
        return new Change(kept, net.columns(), net.guards());
    }

    private static Select product(Change left, Select right) {
        return left.rows()
                .where(left.guard())
                .join(right)
                .with(WEIGHT, left.rows().value(WEIGHT) + " * " + right.value(WEIGHT));
    }

    /** The columns that are still read after a stage: by what is above the join, or by conditions not yet tested. */
    private List<Column> carried(Plan.Join join, List<Stage> stages, int stage) {
        Set<Column> read = new HashSet<>(required.of(join));
        stages.get(stage).remaining().forEach(condition -> read.addAll(condition.columns()));
        stages.subList(stage + 1, stages.size())
                .forEach(later -> later.conditions().forEach(condition -> read.addAll(condition.columns())));
        return stages.subList(0, stage + 1).stream()
                .flatMap(done -> done.input().columns().stream())
                .filter(read::contains)
                .toList();
    }

    private static String purpose(Stage stage) {
        return "Join the change with " + Changes.subject(stage.input())
                + (stage.hasEquality() ? "" : "; with no equality to follow, it can reach every row");
    }
}
