package dev.freshet.engine;

import dev.freshet.compiler.derive.Explainer;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Stamp;
import dev.freshet.compiler.program.IndexAdvice;
import dev.freshet.compiler.program.PlanNode;
import dev.freshet.compiler.validate.LogNeed;
import dev.freshet.diagnostic.Problem;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the compiler found out about a query.
 *
 * @param columns the query's output columns
 * @param problems why it cannot be refreshed fast, whatever its logs hold
 * @param maintenance empty where there are problems
 */
public record Analysis(
        ViewCompiler compiler,
        List<TableColumn> columns,
        List<Problem> problems,
        Optional<MaintenancePlan> maintenance) {

    /** One for each table read. */
    public List<LogNeed> logNeeds() {
        return maintenance.map(MaintenancePlan::logNeeds).orElse(List.of());
    }

    public boolean readsClock() {
        return maintenance.filter(plan -> DeepStack.call(plan::readsClock)).isPresent();
    }

    /** Whether {@code KeyMatches.COUNTED} would give another plan. */
    public boolean impliesMatches() {
        return maintenance.filter(plan -> DeepStack.call(plan::impliesMatches)).isPresent();
    }

    private List<Stamp> stamps() {
        return maintenance.map(MaintenancePlan::stamps).orElse(List.of());
    }

    public Heading heading() {
        return new Heading(columns, stamps().stream().map(Stamp::name).toList());
    }

    public Optional<PlanNode> plan() {
        return maintenance.map(plan -> DeepStack.call(() -> Explainer.explain(plan)));
    }

    public List<IndexAdvice> indexAdvice() {
        return maintenance.map(compiler::indexAdvice).orElse(List.of());
    }

    public Installation completeOnly(long viewId, ViewSettings settings) {
        return compiler.completeOnly(viewId, settings, columns, stamps());
    }

    public Installation fast(long viewId, ViewSettings settings, Map<Long, StoredLog> logs) {
        return compiler.fast(viewId, settings, columns, maintenance.orElseThrow(), logs);
    }
}
