package dev.freshet.compiler.derive;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.ClockRange;
import dev.freshet.compiler.plan.ClockUse;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plan.Aggregate;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.program.PlanNode;
import dev.freshet.compiler.program.PlanNode.Strategy;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** Says, for each operator of a maintenance plan, how a change passes through it and at what cost. */
public final class Explainer {
    /** JSON libraries refuse a document that nests much deeper. */
    private static final int MAX_DEPTH = 100;

    private final RequiredColumns required;
    private final IdentityHashMap<Plan, PlanNode> described = new IdentityHashMap<>();

    private int depth;

    private Explainer(RequiredColumns required) {
        this.required = required;
    }

    public static PlanNode explain(MaintenancePlan plan) {
        PlanNode rows = new Explainer(plan.required()).describe(plan.root());
        String stamps = plan.stamps().stream().map(Stamp::name).collect(joining(", "));
        return stamps.isEmpty()
                ? rows
                : new PlanNode(
                        "The clock, shown as " + stamps,
                        Strategy.MERGE,
                        "one stored row, whatever the view's size",
                        false,
                        List.of(rows));
    }

    /** An operator with several readers is described in full only once. */
    private PlanNode describe(Plan plan) {
        PlanNode earlier = described.get(plan);
        if (earlier != null) {
            return new PlanNode(earlier.operator(), earlier.strategy(), "shared; see above", false, List.of());
        }
        if (depth == MAX_DEPTH) {
            String name = Plans.bottomUp(plan).size() + " more operators";
            return new PlanNode(name, Strategy.PROPAGATE, "too deep to show; see the statements", false, List.of());
        }
        depth++;
        PlanNode node = operator(plan);
        depth--;
        described.put(plan, node);
        return node;
    }

    private PlanNode operator(Plan plan) {
        ClockUse clock = required.clockUse(plan);
        if (!clock.isEmpty()) {
            return timed(plan, clock);
        } else if (plan instanceof Plan.Scan scan) {
            return node("Table " + scan.table().name(), Strategy.READ_LOG, "reads the pending entries", plan);
        } else if (plan instanceof Plan.Unit) {
            return node("One row", Strategy.CONSTANT, "nothing", plan);
        } else if (plan instanceof Plan.Join join) {
            return join(join);
        } else if (plan instanceof Aggregate aggregate) {
            return aggregate(aggregate);
        } else if (plan instanceof Maintained.Store) {
            return node("Stored rows", Strategy.MERGE, "one index lookup or insert for each changed row", plan);
        } else if (plan instanceof Maintained.Recompute recompute) {
            return recompute(recompute);
        } else if (plan instanceof Maintained.Lookup lookup) {
            String cost = "one lookup for each changed row, and the rows of each key whose answer changed";
            return node("Subquery answers by " + names(lookup.keys()), Strategy.PROPAGATE, cost, plan);
        } else if (plan instanceof Maintained.OuterJoin outer) {
            String cost = "an inner join, and the rows that gain their first match or lose their last";
            return node("Left join", Strategy.PROPAGATE, cost, outer.matchedAndUnmatched());
        } else if (plan instanceof Maintained.Unmatched) {
            return node(
                    "Rows with no match", Strategy.PROPAGATE, "the changed rows, less those that match a key", plan);
        } else if (plan instanceof Plan.Window || plan instanceof Plan.Limit) {
            String name = plan instanceof Plan.Window ? "Window" : "First rows";
            return node(name, Strategy.RECOMPUTE_BY_KEY, "part of the recomputation above", plan);
        } else if (plan instanceof Plan.Recursion recursion) {
            String cost = recursion.depth().isPresent()
                    ? "the rows that follow from each changed row"
                    : "the rows that follow from each changed row; those that lost a derivation are derived again";
            return node("Recursion", Strategy.PROPAGATE, cost, plan);
        } else if (plan instanceof Maintained.Numbered) {
            return node("Row numbers", Strategy.PROPAGATE, "each changed row, and one more for each gap to fill", plan);
        } else if (plan instanceof Plan.Previous) {
            return node("The recursion's own rows", Strategy.PROPAGATE, "read from its stored rows", plan);
        } else if (plan instanceof Plan.Generate) {
            return node(rowByRowName(plan), Strategy.PROPAGATE, "one call for each changed row", plan);
        } else if (plan instanceof Plan.Filter || plan instanceof Plan.Compute || plan instanceof Plan.Union) {
            return node(rowByRowName(plan), Strategy.PROPAGATE, "constant work for each changed row", plan);
        }
        throw Plans.unhandled(plan);
    }

    private PlanNode timed(Plan plan, ClockUse clock) {
        String name = rowByRowName(plan) + " on the clock";
        if (clock.looseTerms().isEmpty()
                && clock.tests().stream().map(ClockRange::of).allMatch(Optional::isPresent)) {
            String cost = "the changed rows, and those that have crossed a boundary, by a range of an index";
            return node(name, Strategy.PROPAGATE, cost, plan);
        }
        String cost = clock.looseTerms().isEmpty()
                ? "reads every row, to find those that time has changed, whenever this changes: "
                        + spelled(clock.terms())
                : "every row changes whenever this does: " + spelled(clock.looseTerms());
        return new PlanNode(name, Strategy.PROPAGATE, cost, !Plans.scans(plan).isEmpty(), inputs(plan));
    }

    private static String rowByRowName(Plan plan) {
        if (plan instanceof Plan.Filter) {
            return "Filter";
        } else if (plan instanceof Plan.Generate) {
            return "Generated rows";
        }
        return plan.inputs().size() > 1 ? "Union all" : "Expressions";
    }

    private static String spelled(List<Expr.Clock> terms) {
        return terms.stream().map(term -> String.join("now()", term.pieces())).collect(joining(", "));
    }

    private PlanNode join(Plan.Join join) {
        boolean whole = !JoinOrder.of(join).stream().skip(1).allMatch(JoinOrder.Stage::hasEquality);
        String cost = whole
                ? "with no equality to follow, a change on one side can reach every row of the other"
                : "the rows that each changed row joins to";
        return new PlanNode("Join", Strategy.PROPAGATE, cost, whole, inputs(join));
    }

    private PlanNode aggregate(Aggregate aggregate) {
        List<AggregateCall> calls = required.calls(aggregate);
        boolean grouped = !aggregate.keys().isEmpty();
        String name = (calls.isEmpty() ? "Distinct" : "Aggregate") + (grouped ? " by " + names(aggregate.keys()) : "");
        String reread = grouped ? "the rows of a group" : "the whole input, which is one group,";
        if (calls.stream().anyMatch(call -> call.kind() == AggregateCall.Kind.OTHER)) {
            String cost = "reads " + reread + " whenever it changes";
            return new PlanNode(name, Strategy.RECOMPUTE_BY_KEY, cost, !grouped, inputs(aggregate));
        }
        boolean merges = calls.stream().allMatch(AggregateCall::alwaysMerges);
        String cost = "one stored row for each changed group"
                + (merges ? "" : "; reads " + reread + " if it loses its extreme, a float or an interval");
        return new PlanNode(name, Strategy.MERGE, cost, !merges && !grouped, inputs(aggregate));
    }

    private PlanNode recompute(Maintained.Recompute recompute) {
        String keys =
                recompute.keySets().stream().map(set -> names(set.columns())).collect(joining(" or "));
        if (!keys.isEmpty()) {
            return node("Rows by " + keys, Strategy.RECOMPUTE_BY_KEY, "the rows under each changed key", recompute);
        }
        boolean whole = readsWholeInput(recompute);
        String cost = whole
                ? "there is one partition, so any change reads the whole stored input"
                : "reads the first rows of the stored input, by index";
        return new PlanNode("Rows of one partition", Strategy.RECOMPUTE_BY_KEY, cost, whole, inputs(recompute));
    }

    /** Whether it has no key, and no limit that an index can serve either. */
    public static boolean readsWholeInput(Maintained.Recompute recompute) {
        return recompute.keySets().get(0).columns().isEmpty()
                && TopRows.of(recompute).isEmpty();
    }

    private PlanNode node(String name, Strategy strategy, String cost, Plan plan) {
        return new PlanNode(name, strategy, cost, false, inputs(plan));
    }

    private List<PlanNode> inputs(Plan plan) {
        return plan.inputs().stream().map(this::describe).toList();
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(Column::sql).collect(joining(", "));
    }
}
