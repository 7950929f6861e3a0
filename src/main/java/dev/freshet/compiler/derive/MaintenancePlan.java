package dev.freshet.compiler.derive;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.ColumnFactory;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Limits;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Maintained.Recompute;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plan.Scan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.plan.Query;
import dev.freshet.compiler.plan.Revisions;
import dev.freshet.compiler.plan.UnsupportedQuery;
import dev.freshet.compiler.validate.LogNeed;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * How a view is maintained: a plan whose root is a layer, and that layer's table is the view's result.
 *
 * @param outputs the root's columns that the view shows, all different
 * @param storageVersion the version that last changed what its stored rows mean, so that only older rows are rebuilt
 */
public record MaintenancePlan(
        Plan root,
        List<Column> outputs,
        List<Stamp> stamps,
        RequiredColumns required,
        List<LogNeed> logNeeds,
        int storageVersion) {
    public static final int FIRST_STORAGE_VERSION = 1;
    private static final int REVISED_STORAGE_VERSION = 2;

    /** Derives it from a query whose outputs are all different columns. */
    public static MaintenancePlan of(Query query, ColumnFactory columns) {
        return of(query, columns, new Revisions());
    }

    /** The same, given what reading the query has noted. */
    public static MaintenancePlan of(Query query, ColumnFactory columns, Revisions revisions) {
        return of(query, List.of(), columns, revisions, KeyMatches.IMPLIED);
    }

    /** The same, with a stamp for each column that only shows the clock, unless an index or a check needs it. */
    public static MaintenancePlan stamped(
            Query query,
            Predicate<String> constrained,
            ColumnFactory columns,
            Revisions revisions,
            KeyMatches keyMatches) {
        Stamps stamps = Stamps.of(query, constrained, columns);
        return of(stamps.rest(), stamps.found(), columns, revisions, keyMatches);
    }

    private static MaintenancePlan of(
            Query query, List<Stamp> stamps, ColumnFactory columns, Revisions revisions, KeyMatches keyMatches) {
        Plan plan = query.plan();
        boolean showsRows = showsRows(plan);
        boolean allKeyed = Plans.scans(plan).stream().allMatch(MaintenancePlan::hasKey);
        // A key-only log gives no old values. They come from the view itself, which then holds every table's key,
        // or, beside a table that has no key, from a copy of each table that has one.
        Plan derived = derive(
                plan,
                new Deriver(
                        columns,
                        revisions,
                        new EarlyStops(plan),
                        keyMatches,
                        table -> showsRows && !allKeyed && hasKey((Scan) table) ? byKey(table) : table));
        Plan root;
        if (showsRows && allKeyed && !Plans.scans(plan).isEmpty()) {
            root = byKey(derived);
        } else {
            root = Plans.isLayer(derived) ? derived : new Maintained.Store(derived, List.of());
        }
        Limits.LAYERS.check(Plans.bottomUp(root).stream().filter(Plans::isLayer).count());
        Plans.bottomUp(root).forEach(MaintenancePlan::refuseMisplacedClock);
        RequiredColumns required = new RequiredColumns(root, query.outputs());
        int version = revisions.affect(root) ? REVISED_STORAGE_VERSION : FIRST_STORAGE_VERSION;
        return new MaintenancePlan(
                root, query.outputs(), stamps, required, logNeeds(root, required, showsRows), version);
    }

    /** A refusal has every reason, also the one that only deriving finds. */
    private static Plan derive(Plan plan, Deriver deriver) {
        List<Problem> refusals = new ArrayList<>(Refusals.of(plan));
        if (Refusals.hasStepOverManyRows(plan)) {
            // The deriver would only say the same in other words.
            throw new FreshetException(refusals);
        }
        try {
            Plan derived = deriver.derive(plan);
            if (refusals.isEmpty()) {
                return derived;
            }
        } catch (FreshetException refusal) {
            refusals.addAll(refusal.problems());
        }
        throw new FreshetException(refusals);
    }

    public boolean impliesMatches() {
        return Plans.bottomUp(root).stream().anyMatch(Maintained.Unmatched.class::isInstance);
    }

    /** The operators whose rows are stored, each after those that it reads. */
    public List<Plan> layers() {
        return Plans.bottomUp(root).stream().filter(Plans::isLayer).toList();
    }

    /** Whether it only filters, extends and joins rows, whatever the time, and so stores nothing. */
    static boolean showsRows(Plan plan) {
        return Plans.bottomUp(plan).stream()
                .allMatch(operator ->
                        operator.expressions().stream().noneMatch(value -> value.hasSubquery() || value.readsClock())
                                && (operator.inputs().isEmpty() || Plans.isRowByRow(operator)));
    }

    /** Whether time alone can change its rows. */
    public boolean readsClock() {
        return !stamps.isEmpty()
                || Plans.bottomUp(root).stream()
                        .anyMatch(operator -> !required.clockUse(operator).isEmpty());
    }

    /** A left join's own condition only reads its present rows. Any other operator has no rule for the clock. */
    private static void refuseMisplacedClock(Plan operator) {
        boolean hasRule = operator instanceof Plan.Filter
                || operator instanceof Plan.Compute
                || operator instanceof Plan.Generate
                || operator instanceof Plan.LeftJoin;
        if (!hasRule && operator.expressions().stream().anyMatch(Expr::readsClock)) {
            throw new UnsupportedQuery("it reads the clock where no rule covers that");
        }
    }

    private static boolean hasKey(Scan scan) {
        return !scan.table().primaryKey().isEmpty();
    }

    private static Plan byKey(Plan rows) {
        return new Recompute(
                rows,
                rows,
                Plans.scans(rows).stream()
                        .map(scan -> new Recompute.KeySet(scan.primaryKey(), Optional.of(scan)))
                        .toList());
    }

    private static List<LogNeed> logNeeds(Plan root, RequiredColumns required, boolean showsRows) {
        Map<Table, Set<TableColumn>> read = new LinkedHashMap<>();
        for (Scan scan : Plans.scans(root)) {
            Set<TableColumn> columns = read.computeIfAbsent(
                    scan.table(), table -> new TreeSet<>(Comparator.comparingInt(TableColumn::number)));
            required.of(scan).forEach(column -> columns.add(scan.source(column)));
        }
        List<LogNeed> needs = new ArrayList<>();
        read.forEach((table, columns) -> {
            if (showsRows && !table.primaryKey().isEmpty()) {
                needs.add(new LogNeed(table, LogNeed.Use.KEYS, table.primaryKey()));
            } else {
                LogNeed.Use use = showsRows ? LogNeed.Use.ROW_VALUES : LogNeed.Use.CHANGED_VALUES;
                needs.add(new LogNeed(table, use, List.copyOf(columns)));
            }
        });
        return List.copyOf(needs);
    }
}
