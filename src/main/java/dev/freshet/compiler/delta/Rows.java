package dev.freshet.compiler.delta;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.derive.RequiredColumns;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plan.Union;
import dev.freshet.compiler.plan.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes SQL for an operator's rows as they are now. A layer is read from its table. */
public final class Rows {
    private final RequiredColumns required;
    private final Workspace workspace;
    private final Expressions expressions;
    private final Aliases aliases;

    public Rows(RequiredColumns required, Workspace workspace, Expressions expressions, Aliases aliases) {
        this.required = required;
        this.workspace = workspace;
        this.expressions = expressions;
        this.aliases = aliases;
    }

    Rows with(Expressions other) {
        return new Rows(required, workspace, other, aliases);
    }

    /** The rows as a union of flat SELECTs, each of which a join can search by index. */
    public List<Select> branches(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            return List.of(
                    workspace.source(scan).rows(aliases.next(scan.table().name().name())));
        } else if (plan instanceof Plan.Recursion recursion) {
            return List.of(new RecursiveRows(this, recursion, expressions, aliases).all());
        } else if (Plans.isLayer(plan) || plan instanceof Plan.Previous) {
            return List.of(workspace.table(plan).read(aliases.next("layer")));
        } else if (plan instanceof Maintained.Numbered numbered) {
            Select all = of(numbered.input()).with(numbered.number(), "row_number() OVER ()");
            return List.of(subquery(List.of(all), required.of(numbered), "numbered"));
        } else if (plan instanceof Plan.Unit) {
            return List.of(Select.ONE_ROW);
        } else if (plan instanceof Plan.Join join) {
            return List.of(joined(join.inputs(), join.conditions()));
        } else if (plan instanceof Maintained.OuterJoin outer) {
            return List.of(leftJoined(of(outer.join().left()), outer.join()));
        } else if (plan instanceof Maintained.Lookup lookup) {
            return List.of(withAnswers(lookup, of(lookup.input())));
        } else if (plan instanceof Union union) {
            return union.branches().stream()
                    .flatMap(branch -> branches(branch.input()).stream().map(rows -> renamed(union, branch, rows)))
                    .toList();
        }
        return through(plan, branches(plan.inputs().get(0)));
    }

    public Select of(Plan plan) {
        List<Select> branches = branches(plan);
        return branches.size() == 1 ? branches.get(0) : subquery(branches, required.of(plan), "rows");
    }

    /** The rows that a recomputed body gives when its input is these rows. */
    public List<Select> body(Plan body, Plan input, List<Select> inputRows) {
        return body == input ? inputRows : through(body, body(body.inputs().get(0), input, inputRows));
    }

    /** The rows that a recursion's step gives for these previous rows. */
    Select stepFrom(Plan step, Plan.Previous previous, Select previousRows) {
        if (step == previous) {
            return previousRows;
        } else if (!Plans.bottomUp(step).contains(previous)) {
            return of(step);
        }
        List<Select> inputs = step.inputs().stream()
                .map(input -> stepFrom(input, previous, previousRows))
                .toList();
        return step instanceof Plan.Join join
                ? filtered(inputs.stream().reduce(Select.ONE_ROW, Select::join), join.conditions())
                : through(step, inputs).get(0);
    }

    /** Passes rows, or a change's rows, through an operator that has one input. */
    List<Select> through(Plan plan, List<Select> input) {
        if (plan instanceof Plan.Window || plan instanceof Plan.Limit) {
            Select plain = subquery(input, required.of(plan.inputs().get(0)), "input");
            OrderedRows ordered = new OrderedRows(expressions, aliases, plain, required.of(plan));
            return List.of(
                    plan instanceof Plan.Limit limit ? ordered.limit(limit) : ordered.window((Plan.Window) plan));
        }
        LongValues longValues = new LongValues(expressions.dialect(), aliases);
        List<Expr> evaluated = plan instanceof Plan.Compute compute
                ? required.definitions(compute).stream()
                        .map(Plan.Definition::value)
                        .toList()
                : plan.expressions();
        return input.stream()
                .map(rows -> rowByRow(plan, longValues.before(evaluated, rows)))
                .toList();
    }

    private Select rowByRow(Plan plan, Select rows) {
        if (plan instanceof Plan.Compute compute) {
            Select extended = rows;
            for (Plan.Definition definition : required.definitions(compute)) {
                extended = extended.with(definition.column(), expressions.operand(definition.value(), rows::value));
            }
            return extended;
        } else if (plan instanceof Plan.Generate generate) {
            String alias = aliases.next("generated");
            String names = generate.generated().stream().map(Column::sql).collect(joining(", "));
            String item = expressions.dialect().lateral(expressions.sql(generate.rows(), rows::value)) + " " + alias
                    + (names.isEmpty() ? "" : "(" + names + ")");
            return rows.joinLateral(
                    item, Select.of("", alias, generate.generated()).values());
        } else if (plan instanceof Plan.Filter filter) {
            return filtered(rows, filter.conditions());
        }
        throw Plans.unhandled(plan);
    }

    Select renamed(Union union, Union.Branch branch, Select rows) {
        Map<Column, String> values = new HashMap<>();
        for (Column column : required.of(union)) {
            values.put(
                    column,
                    expressions.operand(branch.values().get(union.columns().indexOf(column)), rows::value));
        }
        if (rows.values().containsKey(Change.WEIGHT)) {
            values.put(Change.WEIGHT, rows.value(Change.WEIGHT));
        }
        return new Select(rows.from(), rows.where(), values, rows.laterals());
    }

    Select filtered(Select rows, List<Expr> conditions) {
        Select filtered = rows;
        for (Expr condition : conditions) {
            filtered = filtered.where(expressions.sql(condition, rows::value));
        }
        return filtered;
    }

    Select joined(List<Plan> inputs, List<Expr> conditions) {
        return filtered(inputs.stream().map(this::of).reduce(Select.ONE_ROW, Select::join), conditions);
    }

    /** The same rows, in a subquery that is planned by itself. */
    Select fenced(Select rows, List<Column> columns) {
        String sql = rows.sql(columns) + "\n" + expressions.dialect().fence();
        return Select.of(Select.parenthesised(sql), aliases.next("joined"), columns);
    }

    Select leftJoined(Select left, Plan.LeftJoin join) {
        Plan optional = join.right();
        Select right = optional instanceof Plan.Scan || Plans.isLayer(optional)
                ? of(optional)
                : subquery(branches(optional), required.of(optional), "optional");
        return left.leftJoin(right, expressions.sql(join.condition(), left.join(right)::value));
    }

    Select withAnswers(Maintained.Lookup lookup, Select rows) {
        String alias = aliases.next("answer");
        LayerTable answers = workspace.table(lookup.answers());
        return rows.join(answers.read(alias)).where(answers.hasKey(alias, rows::value));
    }

    /** The plan's rows that have the same keys as a row of {@code wanted}, each joined to that row. */
    public List<Select> withKeys(Plan plan, List<Column> keys, Select wanted) {
        KeySearch search = new KeySearch(expressions.dialect(), wanted, keys, key -> Plans.neverNull(plan, key));
        return branches(plan).stream().flatMap(rows -> search.in(rows).stream()).toList();
    }

    /** The same rows, with plain columns. */
    public Select subquery(List<Select> branches, List<Column> columns, String name) {
        return Select.of(Select.parenthesised(Select.unionAll(branches, columns)), aliases.next(name), columns);
    }
}
