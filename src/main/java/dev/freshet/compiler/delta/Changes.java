package dev.freshet.compiler.delta;

import static dev.freshet.compiler.delta.Change.WEIGHT;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.derive.RequiredColumns;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The change of each operator, from the changes of its inputs. Every row of a change is one that the operator gives
 * now or gave at the last refresh, so an expression above it never meets a row that did not exist.
 */
public final class Changes {
    private final RequiredColumns required;
    private final Workspace workspace;
    private final Rows rows;
    private final Expressions expressions;
    private final Aliases aliases;
    private final IdentityHashMap<Plan, Change> known = new IdentityHashMap<>();

    public Changes(RequiredColumns required, Workspace workspace, Rows rows, Expressions expressions, Aliases aliases) {
        this.required = required;
        this.workspace = workspace;
        this.rows = rows;
        this.expressions = expressions;
        this.aliases = aliases;
    }

    /** A layer's change is a by-product of updating it, and is recorded before anything above asks for it. */
    public void record(Plan layer, Change change) {
        known.put(layer, change);
    }

    public Change of(Plan plan) {
        Change change = known.get(plan);
        if (change == null) {
            change = derive(plan);
            change = required.isShared(plan) ? hold(purpose(plan), change) : change;
            known.put(plan, change);
        }
        return change;
    }

    /** The held changes that a layer takes over from those before it. Every other change has one reader. */
    public List<Held> heldUnder(Plan layer) {
        Map<Integer, Held> found = new TreeMap<>();
        Set<Plan> seen = Plans.identitySet();
        Deque<Plan> waiting = new ArrayDeque<>(layer.inputs());
        while (!waiting.isEmpty()) {
            Plan plan = waiting.pop();
            Change change = known.get(plan);
            if (change != null) {
                change.held().ifPresent(held -> found.put(held.number(), held));
            } else if (seen.add(plan)) {
                waiting.addAll(plan.inputs());
            }
        }
        return List.copyOf(found.values());
    }

    /** The change of an aggregate's input, netted only if the aggregate has need of that. */
    public Change toMerge(Plan.Aggregate aggregate) {
        boolean onlyAddsUp =
                aggregate.keys().stream().allMatch(key -> key.type().exact())
                        && required.calls(aggregate).stream()
                                .allMatch(call -> call.alwaysMerges()
                                        && call.argument().isTotal()
                                        && call.filter().isTotal());
        return onlyAddsUp ? gross(aggregate.input()) : of(aggregate.input());
    }

    /**
     * The change for a reader that only adds weights up and cannot fail. Rows that never existed cancel out there too,
     * so the work of netting them first is saved.
     */
    private Change gross(Plan plan) {
        if (required.isShared(plan)) {
            return of(plan);
        } else if (plan instanceof Plan.Scan scan) {
            return workspace.source(scan).change(required.of(scan));
        } else if (plan instanceof Plan.Join join) {
            return new ChangeJoin(this, rows, required, expressions.dialect()).of(join, false);
        }
        boolean harmless = (plan instanceof Plan.Filter || plan instanceof Plan.Compute)
                && plan.expressions().stream().allMatch(Expr::isTotal);
        if (!harmless) {
            return of(plan);
        }
        return required.clockUse(plan).isEmpty()
                ? rowByRow(plan, gross(plan.inputs().get(0)))
                : timed(plan, false);
    }

    /** The operator's change, computed once. */
    Change held(Plan plan) {
        Change change = hold(purpose(plan), of(plan));
        known.put(plan, change);
        return change;
    }

    /**
     * The same, for a reader that cannot fail and that nets or adds up what it makes of the rows. A table's change is then
     * left gross where netting would take longer than it saves.
     */
    Change heldLoosely(Plan plan) {
        Plan table = plan instanceof Plan.Filter filter && readsOneTableHarmlessly(filter) ? filter.input() : plan;
        // No other reader may be given rows that were left gross.
        boolean alone = !required.isShared(plan) && required.clockUse(plan).isEmpty();
        Optional<String> seldomCancels = alone && table instanceof Plan.Scan scan
                ? workspace.source(scan).seldomCancels()
                : Optional.empty();
        if (seldomCancels.isEmpty()) {
            return held(plan);
        }
        Change gross = gross(plan);
        Change net = netted(gross);
        String pending = "(" + gross.guard() + ") AND ";
        Held held = workspace.hold(
                purpose(plan), pending + "NOT (" + seldomCancels.get() + ")", net.sql(), net.columns(), List.of());
        workspace.holdInstead(
                purpose(plan) + ", as it was logged",
                pending + seldomCancels.get(),
                Select.unionAll(gross.branches(), net.columns()),
                held);
        return Change.of(held, net.columns());
    }

    Change hold(String purpose, Change change) {
        return change.held().isPresent() || change.isNone() ? change : workspace.hold(purpose, change, List.of());
    }

    private Change derive(Plan plan) {
        List<Column> columns = required.of(plan);
        if (!required.clockUse(plan).isEmpty()) {
            return timed(plan, true);
        } else if (plan instanceof Plan.Recursion recursion) {
            return new ChangeRecursion(this, new RecursiveRows(rows, recursion, expressions, aliases), workspace).of();
        } else if (plan instanceof Maintained.Numbered numbered) {
            return new ChangeNumbered(this, rows, expressions, workspace.table(numbered), numbered.number())
                    .of(
                            of(numbered.input()),
                            columns.stream()
                                    .filter(column -> !column.equals(numbered.number()))
                                    .toList());
        } else if (plan instanceof Plan.Unit || plan instanceof Plan.Previous) {
            return Change.none(columns);
        } else if (plan instanceof Plan.Scan scan) {
            return netted(workspace.source(scan).change(columns));
        } else if (plan instanceof Plan.Join join) {
            return new ChangeJoin(this, rows, required, expressions.dialect()).of(join, true);
        } else if (plan instanceof Maintained.Lookup lookup) {
            return new ChangeLookup(this, rows, expressions.dialect()).of(lookup, columns);
        } else if (plan instanceof Maintained.OuterJoin outer) {
            return of(outer.matchedAndUnmatched());
        } else if (plan instanceof Maintained.Unmatched unmatched) {
            return unmatched(unmatched, columns);
        } else if (plan instanceof Plan.Union union) {
            return union(union, columns);
        } else if (plan instanceof Plan.Filter filter && readsOneTableHarmlessly(filter)) {
            // Filtering first leaves fewer rows to net.
            return netted(rowByRow(filter, gross(filter.input())));
        } else if (plan instanceof Plan.Filter || plan instanceof Plan.Compute || plan instanceof Plan.Generate) {
            return rowByRow(plan, of(plan.inputs().get(0)));
        }
        throw Plans.unhandled(plan);
    }

    private Change timed(Plan plan, boolean net) {
        ChangeClock rule = new ChangeClock(this, rows, expressions, plan, required.clockUse(plan));
        Plan input = plan.inputs().get(0);
        // A rule that needs its input netted does that itself.
        Change changed = input instanceof Plan.Scan || !net ? gross(input) : of(input);
        Change crossing = rule.crossingRows(required.of(input));
        workspace.watch(new Crossing(crossing.guard(), crossing.sql(), rule.rereadsTable()));
        if (!net && plan instanceof Plan.Filter filter && input instanceof Plan.Scan) {
            return rule.ofHarmless(filter, changed, crossing, required.of(plan));
        }
        return rule.of(
                changed, hold("Find what time has changed in " + subject(input), crossing), required.of(plan), net);
    }

    private boolean readsOneTableHarmlessly(Plan.Filter filter) {
        return filter.input() instanceof Plan.Scan
                && !required.isShared(filter.input())
                && filter.expressions().stream().allMatch(Expr::isTotal);
    }

    // Δf(A) = f(ΔA), where f treats each row by itself
    private Change rowByRow(Plan plan, Change input) {
        return new Change(rows.through(plan, input.branches()), Change.weighted(required.of(plan)), input.guards());
    }

    // Δ(A − A ⋈ B) = ΔA − Δ(A ⋈ B), where no row of A matches twice
    private Change unmatched(Maintained.Unmatched plan, List<Column> columns) {
        Change all = of(plan.preserved());
        Change matched = of(plan.matched());
        List<Select> taken = matched.branches().stream()
                .map(pairs -> pairs.with(WEIGHT, "(-" + pairs.value(WEIGHT) + ")"))
                .toList();
        return netted(new Change(
                Plans.concat(all.branches(), taken), Change.weighted(columns), Change.guardsOf(List.of(all, matched))));
    }

    // Δ(A ∪ B) = ΔA ∪ ΔB
    private Change union(Plan.Union union, List<Column> columns) {
        List<Select> branches = new ArrayList<>();
        List<Change> inputs = new ArrayList<>();
        for (Plan.Union.Branch branch : union.branches()) {
            Change input = of(branch.input());
            inputs.add(input);
            input.branches().forEach(changed -> branches.add(rows.renamed(union, branch, changed)));
        }
        return new Change(branches, Change.weighted(columns), Change.guardsOf(inputs));
    }

    /** Adds up the weights of identical rows, and drops those that cancel out. */
    public Change netted(Change change) {
        return netted(change, change.columns(), List.of());
    }

    /** The same, keeping only some columns, and adding some aggregates of each set of identical rows. */
    public Change netted(Change change, List<Column> columns, List<Plan.Definition> aggregates) {
        List<Column> values =
                columns.stream().filter(column -> !column.equals(WEIGHT)).toList();
        if (change.isNone()) {
            return Change.none(Change.weighted(values));
        }
        List<Column> read = Plans.concat(
                values,
                aggregates.stream()
                        .flatMap(aggregate -> aggregate.value().columns().stream())
                        .distinct()
                        .toList());
        Select signed = rows.subquery(change.branches(), Change.weighted(read), "signed");
        String total = "sum(" + signed.value(WEIGHT) + ")";
        List<String> items =
                new ArrayList<>(List.of(Select.named(expressions.dialect().cast(total, WEIGHT.type()), WEIGHT)));
        aggregates.forEach(aggregate ->
                items.add(Select.named(expressions.sql(aggregate.value(), signed::value), aggregate.column())));
        String sql = expressions.grouped(signed, values, Expressions.Sameness.IDENTICAL, items) + "\nHAVING " + total
                + " <> 0\n" + expressions.dialect().fence();
        List<Column> netted = Plans.concat(
                Change.weighted(values),
                aggregates.stream().map(Plan.Definition::column).toList());
        return new Change(
                List.of(Select.of(Select.parenthesised(sql), aliases.next("net"), netted)), netted, change.guards());
    }

    private static String purpose(Plan plan) {
        return "Collect the change in " + subject(plan);
    }

    /** Names an operator's rows by the tables that they come from. */
    public static String subject(Plan plan) {
        String tables = Plans.scans(plan).stream()
                .map(scan -> scan.table().name().sql())
                .distinct()
                .collect(joining(", "));
        boolean oneTable = Plans.bottomUp(plan).stream()
                .allMatch(operator -> operator.inputs().size() < 2 && !Plans.isLayer(operator));
        return tables.isEmpty() ? "constant rows" : oneTable ? tables : "the rows derived from " + tables;
    }
}
