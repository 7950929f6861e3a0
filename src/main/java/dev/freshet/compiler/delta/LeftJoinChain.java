package dev.freshet.compiler.delta;

import dev.freshet.compiler.derive.RequiredColumns;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Left joins to keys, on top of the rows that a change is joined to. None adds or removes a row, so their order hardly
 * matters, and a planner would spend far longer on searching for the best than the join takes.
 *
 * @param links from the bottom up
 */
record LeftJoinChain(Plan base, List<Maintained.OuterJoin> links) {
    /** How many joins the planner is given at a time. */
    private static final int GROUP = 4;

    /** Takes the links whose optional sides the conditions do not read, if there are enough of them to matter. */
    static Optional<LeftJoinChain> of(Plan plan, List<Expr> conditions) {
        Set<Column> read = new HashSet<>();
        conditions.forEach(condition -> read.addAll(condition.columns()));
        Deque<Maintained.OuterJoin> links = new ArrayDeque<>();
        Plan base = plan;
        while (base instanceof Maintained.OuterJoin outer
                && outer.followsKey()
                && Collections.disjoint(read, outer.join().right().columns())) {
            links.push(outer);
            base = outer.join().left();
        }
        return links.size() > GROUP ? Optional.of(new LeftJoinChain(base, List.copyOf(links))) : Optional.empty();
    }

    /** Pairs a change with the base, and then adds the links a few at a time. */
    Select joinedTo(
            Select changed, List<Column> changedColumns, List<Expr> conditions, Rows rows, RequiredColumns required) {
        Select joined = rows.filtered(changed.join(rows.of(base)), conditions);
        for (int index = 0; index < links.size(); index++) {
            Plan.LeftJoin link = links.get(index).join();
            if (index % GROUP == 0) {
                joined = rows.fenced(joined, Plans.concat(changedColumns, required.of(link.left())));
            }
            joined = rows.leftJoined(joined, link);
        }
        return joined;
    }
}
