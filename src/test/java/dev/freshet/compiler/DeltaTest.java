package dev.freshet.compiler;

import static dev.freshet.compiler.Sample.column;
import static dev.freshet.compiler.Sample.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.freshet.compiler.delta.Aliases;
import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Changes;
import dev.freshet.compiler.delta.Crossing;
import dev.freshet.compiler.delta.Expressions;
import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.LayerTable;
import dev.freshet.compiler.delta.Rows;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.delta.Workspace;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.plan.AggregateCall.Kind;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.program.PostgresDialect;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The rules of change, over sources that are no logs: a table {@code t} changes by the rows of {@code delta_t}. */
class DeltaTest {
    private final Sample sample = new Sample();
    private final Plan.Scan sale = sample.table("sale", 1000, "id", "shop", "amount");
    private final Plan.Scan shop = sample.table("shop", 10, "id", "town");
    private final Map<String, String> held = new LinkedHashMap<>();

    @Test
    void aJoinsChangeHasThreeTerms() {
        Plan join = new Plan.Join(List.of(sale, shop), List.of(equal(column(sale, "shop"), column(shop, "id"))));
        Plan.Aggregate totals = sample.aggregate(join, List.of(column(shop, "town")), Kind.SUM, column(sale, "amount"));
        MaintenancePlan plan = sample.derive(totals, totals.columns());

        Change change = changesOf(plan).toMerge((Plan.Aggregate) plan.root());

        assertThat(held.keySet()).containsExactly("Collect the change in shop.sale", "Collect the change in shop.shop");
        assertThat(change.branches())
                .map(term -> term.from() + " " + term.value(Change.WEIGHT))
                .containsExactly(
                        "[held_1 h1, shop shop$1] h1.weight$",
                        "[held_1 h1, held_2 h2] h1.weight$ * (-h2.weight$)",
                        "[held_2 h2, sale sale$1] h2.weight$");
        assertThat(change.guard()).isEqualTo("any_1 OR any_2");
    }

    @Test
    void aSumTakesItsChangeAsItComesAndAMaximumHasItNetted() {
        assertThat(toMerge(sale, Kind.SUM).sql()).doesNotContain("GROUP BY");
        assertThat(toMerge(sale, Kind.MAX).sql()).contains("GROUP BY", "HAVING sum(signed$1.weight$) <> 0");
    }

    @Test
    void aConditionThatCanFailMeetsOnlyRowsThatExisted() {
        Expr divides = new Expr.Text(List.of("(1 / ", " > 0)"), List.of(Expr.of(column(sale, "amount"))), false);

        Change change = toMerge(new Plan.Filter(sale, List.of(divides)), Kind.SUM);

        assertThat(change.rows().where()).containsExactly("(1 / net$1.sale_amount > 0)");
    }

    @Test
    void anInputThatIsReadTwiceIsHeldOnce() {
        Plan twice = Plans.padded(sale.columns(), List.of(sale, sale));

        Change change = toMerge(twice, Kind.SUM);

        assertThat(held).hasSize(1);
        assertThat(change.branches()).map(Select::from).containsExactly(List.of("held_1 h1"), List.of("held_1 h1"));
    }

    @Test
    void constantRowsNeverChange() {
        assertThat(changesOf(sample.derive(sale, column(sale, "id")))
                        .of(Plans.UNIT)
                        .isNone())
                .isTrue();
    }

    @Test
    void anOperatorWithNoRuleOfChangeIsNotTakenForAFilter() {
        Plan window = new Plan.Window(sale, List.of(), List.of(), List.of());
        Changes changes = changesOf(sample.derive(sale, column(sale, "id")));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> changes.of(window))
                .withMessageContaining("Window");
    }

    private Change toMerge(Plan input, Kind kind) {
        Plan aggregate = sample.aggregate(input, List.of(column(sale, "shop")), kind, column(sale, "amount"));
        MaintenancePlan plan = sample.derive(aggregate, aggregate.columns());
        return changesOf(plan).toMerge((Plan.Aggregate) plan.root());
    }

    private Changes changesOf(MaintenancePlan plan) {
        Workspace workspace = new NamesOnly();
        Expressions expressions = new Expressions(PostgresDialect.INSTANCE);
        Aliases aliases = new Aliases();
        return new Changes(
                plan.required(),
                workspace,
                new Rows(plan.required(), workspace, expressions, aliases),
                expressions,
                aliases);
    }

    private record Source(Plan.Scan scan) implements ChangeSource {
        @Override
        public Select rows(String alias) {
            return Select.of(scan.table().name().name(), alias, scan.columns());
        }

        @Override
        public Change change(List<Column> columns) {
            List<Column> weighted = Change.weighted(columns);
            return new Change(
                    List.of(Select.of("delta_" + scan.table().name().name(), "d", weighted)),
                    weighted,
                    List.of("true"));
        }
    }

    private final class NamesOnly implements Workspace {
        @Override
        public ChangeSource source(Plan.Scan scan) {
            return new Source(scan);
        }

        @Override
        public void watch(Crossing crossing) {
            throw new AssertionError("These plans do not read the clock");
        }

        @Override
        public LayerTable table(Plan layer) {
            throw new AssertionError("These changes read no layer");
        }

        @Override
        public Held hold(String purpose, String guard, String query, List<Column> columns, List<Column> searchedBy) {
            assertThat(held.put(purpose, query)).isNull();
            int number = held.size();
            return new Held(number, columns, Select.of("held_" + number, "h" + number, columns), "any_" + number);
        }

        @Override
        public void holdInstead(String purpose, String guard, String query, Held into) {
            throw new AssertionError("These sources do not say how often their rows cancel out");
        }
    }
}
