package dev.freshet.compiler.derive;

import dev.freshet.compiler.plan.AggregateCall;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.ColumnFactory;
import dev.freshet.compiler.plan.Conditions;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Limits;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Maintained.Lookup;
import dev.freshet.compiler.plan.Maintained.OuterJoin;
import dev.freshet.compiler.plan.Maintained.Recompute;
import dev.freshet.compiler.plan.Maintained.Store;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plan.Aggregate;
import dev.freshet.compiler.plan.Plan.Compute;
import dev.freshet.compiler.plan.Plan.Definition;
import dev.freshet.compiler.plan.Plan.Filter;
import dev.freshet.compiler.plan.Plan.Generate;
import dev.freshet.compiler.plan.Plan.Join;
import dev.freshet.compiler.plan.Plan.LeftJoin;
import dev.freshet.compiler.plan.Plan.Limit;
import dev.freshet.compiler.plan.Plan.Scan;
import dev.freshet.compiler.plan.Plan.Union;
import dev.freshet.compiler.plan.Plan.Window;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.plan.Revisions;
import dev.freshet.sql.ColumnType;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Removes subqueries and correlation from a plan. The one operation is {@code apply(outer, plan)}: each outer row,
 * paired with the rows that the plan gives for it. Filters and joins take the outer rows straight through. Anything
 * else is computed once for each distinct value of the outer columns that it reads, stored, and looked up.
 */
final class Deriver {
    private final ColumnFactory columns;
    private final UnaryOperator<Plan> tables;
    private final JoinNormalizer normalizer;
    private final EarlyStops earlyStops;
    private final KeyMatches keyMatches;
    private final IdentityHashMap<Plan, Plan> uncorrelated = new IdentityHashMap<>();

    private int operators;

    /** Takes what each table is to be read as. */
    Deriver(
            ColumnFactory columns,
            Revisions revisions,
            EarlyStops earlyStops,
            KeyMatches keyMatches,
            UnaryOperator<Plan> tables) {
        this.keyMatches = keyMatches;
        this.earlyStops = earlyStops;
        this.columns = columns;
        this.tables = tables;
        normalizer = new JoinNormalizer(revisions);
    }

    /** Derives a plan that reads no outer column. One that is used twice is stored once. */
    Plan derive(Plan plan) {
        Plan derived = uncorrelated.get(plan);
        if (derived == null) {
            derived = rewrite(Plans.UNIT, plan);
            uncorrelated.put(plan, derived);
        }
        return derived;
    }

    private Plan apply(Plan outer, Plan plan) {
        // With no outer rows there is nothing to be correlated with.
        return outer instanceof Plan.Unit || Plans.freeColumns(plan).isEmpty()
                ? normalizer.join(outer, derive(plan))
                : rewrite(outer, plan);
    }

    private Plan rewrite(Plan outer, Plan plan) {
        Limits.OPERATORS.check(++operators);
        if (plan instanceof Scan) {
            return tables.apply(plan);
        } else if (plan instanceof Window window && isSurrogateKey(window)) {
            return new Store(
                    new Maintained.Numbered(
                            derive(window.input()), window.calls().get(0).output()),
                    List.of());
        } else if (endsInRecompute(plan)) {
            return perKey(outer, plan, domain -> recompute(domain, plan));
        } else if (plan instanceof Filter filter) {
            return filter(apply(outer, filter.input()), filter.conditions());
        } else if (plan instanceof Compute compute) {
            Attached rows = new Attached(apply(outer, compute.input()));
            List<Definition> definitions = compute.definitions().stream()
                    .map(definition -> new Definition(definition.column(), rows.resolve(definition.value())))
                    .toList();
            return new Compute(rows.plan, definitions);
        } else if (plan instanceof Generate generate) {
            Attached rows = new Attached(apply(outer, generate.input()));
            Expr source = rows.resolve(generate.rows());
            return new Generate(rows.plan, source, generate.generated());
        } else if (plan instanceof Join join) {
            Plan joined = outer;
            for (Plan input : join.inputs()) {
                joined = apply(joined, input);
            }
            return filter(joined, join.conditions());
        } else if (plan instanceof LeftJoin join) {
            return leftJoin(apply(outer, join.left()), join);
        } else if (plan instanceof Union union && isClockRow(union)) {
            return rewrite(outer, asExpressions(union));
        } else if (plan instanceof Union union) {
            return perKey(outer, plan, domain -> union(domain, union));
        } else if (plan instanceof Aggregate aggregate) {
            return perKey(outer, plan, domain -> aggregate(domain, aggregate));
        } else if (plan instanceof Plan.Recursion recursion) {
            return perKey(outer, plan, domain -> recursion(domain, recursion));
        } else if (plan instanceof Plan.Unit || plan instanceof Plan.Previous) {
            return outer;
        }
        throw Plans.unhandled(plan);
    }

    /** Whether it only renames a CTE that works out some bounds from the clock. */
    private static boolean isClockRow(Union union) {
        return union.branches().size() == 1
                && union.inputs().get(0) instanceof Compute row
                && row.input() instanceof Plan.Unit
                && row.expressions().stream().anyMatch(Expr::readsClock)
                && row.expressions().stream().noneMatch(Expr::hasSubquery);
    }

    /** A join lifts expressions over itself, so its conditions then compare with the clock directly. */
    private static Plan asExpressions(Union union) {
        Map<Column, Expr> definitions = ((Compute) union.inputs().get(0)).definitionsByColumn();
        List<Expr> values = union.branches().get(0).values();
        return new Compute(
                Plans.UNIT,
                IntStream.range(0, values.size())
                        .mapToObj(index -> new Definition(
                                union.columns().get(index), values.get(index).substitute(definitions)))
                        .toList());
    }

    /** Plain conditions come first, so that subqueries are answered only for the rows that pass them. */
    private Plan filter(Plan input, List<Expr> conditions) {
        Plan filtered = normalizer.filter(
                input,
                conditions.stream()
                        .filter(condition -> !condition.hasSubquery())
                        .toList());
        for (Expr condition : conditions) {
            if (condition.hasSubquery()) {
                Attached rows = new Attached(filtered);
                Expr resolved = rows.resolve(condition);
                filtered = normalizer.filter(rows.plan, List.of(resolved));
            }
        }
        return filtered;
    }

    /** Rows, with the answer of each subquery that has been resolved against them. */
    private final class Attached {
        private Plan plan;

        Attached(Plan plan) {
            this.plan = plan;
        }

        Expr resolve(Expr expression) {
            if (!(expression instanceof Expr.Subquery subquery)) {
                return expression.mapOperands(this::resolve);
            }
            if (!plan.columns().contains(subquery.value())) {
                plan = apply(plan, subquery.row());
            }
            return Expr.of(subquery.value());
        }
    }

    /** The distinct values of some outer columns. With none, it is the one empty row. */
    private record Domain(Plan plan, List<Column> keys) {}

    private Plan perKey(Plan outer, Plan plan, Function<Domain, Plan> answer) {
        List<Column> read = outer instanceof Plan.Unit ? List.of() : Plans.freeColumns(plan);
        if (read.isEmpty()) {
            return normalizer.join(outer, answer.apply(new Domain(Plans.UNIT, List.of())));
        } else if (StepRows.are(outer)) {
            return StepRows.extend(outer, read, rows -> normalizer.searchable(perKey(rows, plan, answer)));
        } else if (outer instanceof Aggregate distinct && distinct.calls().isEmpty()) {
            return answer.apply(new Domain(distinct, distinct.keys()));
        }
        // A subquery can tell 1.0 from 1.00, so each spelling gets its own answer.
        List<Definition> spellings = read.stream()
                .filter(column -> !column.type().exact())
                .map(column -> new Definition(
                        columns.create(column.name() + "_spelling", ColumnType.TEXT),
                        new Expr.Spelling(Expr.of(column))))
                .toList();
        Plan input = Plans.compute(normalizer.searchable(outer), spellings);
        List<Column> keys =
                Plans.concat(read, spellings.stream().map(Definition::column).toList());
        Aggregate domain = new Aggregate(input, keys, List.of());
        Plan answers = answer.apply(new Domain(domain, keys));
        return new Lookup(input, domain, isStoredBy(answers, keys) ? answers : new Store(answers, keys));
    }

    private static boolean isStoredBy(Plan plan, List<Column> keys) {
        return (plan instanceof Aggregate aggregate && aggregate.keys().equals(keys))
                || (plan instanceof Recompute recompute
                        && recompute.keySets().get(0).columns().equals(keys));
    }

    /** Its step has the previous row for an outer row. Under UNION, its rows are found by all their columns. */
    private Plan recursion(Domain domain, Plan.Recursion written) {
        Plan.Previous previous = new Plan.Previous(Plans.concat(domain.keys(), written.columns()));
        BiFunction<Plan, Union.Branch, Union.Branch> keyed = (outer, branch) -> new Union.Branch(
                apply(outer, branch.input()), Plans.concat(Plans.refs(domain.keys()), branch.values()));
        Plan recursion = new Plan.Recursion(
                previous,
                keyed.apply(domain.plan(), written.start()),
                keyed.apply(previous, earlyStops.stepOf(written)),
                written.depth());
        return new Store(recursion, written.depth().isPresent() ? List.of() : previous.columns());
    }

    private Plan union(Domain domain, Union union) {
        return new Union(
                union.branches().stream()
                        .map(branch -> new Union.Branch(
                                normalizer.readOften(apply(domain.plan(), branch.input()), union),
                                Plans.concat(Plans.refs(domain.keys()), branch.values())))
                        .toList(),
                Plans.concat(domain.keys(), union.columns()));
    }

    private Plan aggregate(Domain domain, Aggregate aggregate) {
        Attached rows = new Attached(apply(domain.plan(), aggregate.input()));
        ClockColumns clock = new ClockColumns(columns);
        List<AggregateCall> calls = aggregate.calls().stream()
                .map(call -> clock.from(call.map(rows::resolve)))
                .toList();
        rows.plan = clock.over(rows.plan);
        List<Column> keys = Plans.concat(domain.keys(), aggregate.keys());
        Aggregate grouped = aggregate.keys().isEmpty() && !keys.isEmpty()
                ? forEveryKey(domain, rows.plan, calls)
                : new Aggregate(rows.plan, keys, calls);
        if (keys.isEmpty() && calls.stream().anyMatch(call -> call.kind() == AggregateCall.Kind.OTHER)) {
            // Every change reads the whole input again, so its joins and filters are at least not rerun.
            grouped = new Aggregate(normalizer.store(rows.plan), keys, calls);
        }
        return SplitDistinctAggregates.apply(grouped, columns);
    }

    /** Gives a key with no rows its group too, through an extra row that every call skips. */
    private Aggregate forEveryKey(Domain domain, Plan rows, List<AggregateCall> calls) {
        Column present = columns.create("present", ColumnType.BOOLEAN);
        Plan marked = Plans.compute(rows, present, Conditions.TRUE);
        return new Aggregate(
                Plans.padded(marked.columns(), List.of(marked, domain.plan())),
                domain.keys(),
                calls.stream().map(call -> call.where(Expr.of(present))).toList());
    }

    // A ⟕ B = (A ⋈ B) ∪ the rows of A that match nothing, padded
    private Plan leftJoin(Plan left, LeftJoin join) {
        Plan matches = Plans.filter(join.right(), Conditions.conjuncts(join.condition()));
        if (StepRows.are(left)) {
            List<Column> read = Plans.freeColumns(matches);
            return read.isEmpty()
                    ? normalizer.join(left, leftJoin(Plans.UNIT, join))
                    : StepRows.extend(left, read, rows -> normalizer.searchable(leftJoin(rows, join)));
        } else if (join.condition().hasSubquery()
                || !Plans.freeColumns(join.right()).isEmpty()) {
            return perKey(left, matches, domain -> matchesOrPadding(domain, matches));
        }
        Plan preserved = normalizer.searchable(left);
        LeftJoin written = new LeftJoin(preserved, normalizer.searchable(derive(join.right())), join.condition());
        Plan unmatched = keyMatches == KeyMatches.IMPLIED && UniqueMatch.holds(written)
                ? null
                : filter(preserved, List.of(Expr.not(Plans.exists(matches, columns))));
        Plan matched = apply(preserved, matches);
        List<Plan> both =
                List.of(matched, unmatched == null ? new Maintained.Unmatched(preserved, matched) : unmatched);
        return new OuterJoin(written, Plans.padded(written.columns(), both));
    }

    private Plan matchesOrPadding(Domain domain, Plan matches) {
        Plan matched = apply(domain.plan(), matches);
        Column count = columns.create("matches", ColumnType.BIGINT);
        Plan counted = forEveryKey(domain, matched, List.of(AggregateCall.countRows(count, Conditions.TRUE)));
        Plan unmatched = new Filter(counted, List.of(Expr.sql("({} = 0)", Expr.of(count))));
        return Plans.padded(Plans.concat(domain.keys(), matches.columns()), List.of(matched, unmatched));
    }

    /** Filters and expressions over a window or limit are recomputed with it, so that only their rows are stored. */
    private static boolean endsInRecompute(Plan plan) {
        if (plan instanceof Filter || plan instanceof Compute) {
            Plan below = plan;
            while ((below instanceof Filter || below instanceof Compute)
                    && below.expressions().stream().noneMatch(value -> value.hasSubquery() || value.readsClock())) {
                below = below.inputs().get(0);
            }
            return ((below instanceof Window window && !isSurrogateKey(window)) || below instanceof Limit)
                    && Plans.freeColumns(below).containsAll(Plans.freeColumns(plan));
        }
        return plan instanceof Window || plan instanceof Limit;
    }

    private static boolean isSurrogateKey(Window window) {
        return window.partition().isEmpty()
                && window.calls().size() == 1
                && window.calls().get(0).orderAndFrame().equals(Window.ANY_ORDER)
                && Plans.freeColumns(window).isEmpty();
    }

    private Recompute recompute(Domain domain, Plan plan) {
        if (plan instanceof Filter || plan instanceof Compute) {
            Recompute below = recompute(domain, plan.inputs().get(0));
            Plan body = plan instanceof Compute compute
                    ? new Compute(below.body(), compute.definitions())
                    : new Filter(below.body(), plan.expressions());
            return new Recompute(body, below.input(), below.keySets());
        }
        Attached rows = new Attached(apply(domain.plan(), plan.inputs().get(0)));
        List<Column> keys = Plans.concat(
                domain.keys(), plan instanceof Window window ? window.partition() : ((Limit) plan).partition());
        ClockColumns clock = new ClockColumns(columns);
        List<Window.Call> calls = plan instanceof Window window
                ? window.calls().stream()
                        .map(call -> new Window.Call(
                                call.output(),
                                clock.from(rows.resolve(call.function()), false),
                                clock.from(rows.resolve(call.orderAndFrame()), false)))
                        .toList()
                : List.of();
        rows.plan = clock.over(rows.plan);
        // With no key to narrow it, the input is stored: a limit then reads only the start of an index.
        Plan input = keys.isEmpty() ? normalizer.store(rows.plan) : rows.plan;
        Plan body = plan instanceof Limit limit
                ? new Limit(input, keys, limit.order(), limit.offset(), limit.count(), limit.withTies())
                : new Window(input, keys, ((Window) plan).inputOrder(), calls);
        return new Recompute(body, input, List.of(new Recompute.KeySet(keys, Optional.empty())));
    }
}
