package dev.freshet.engine.postgres.read;

import static java.util.Objects.requireNonNull;

import dev.freshet.compiler.plan.Revisions;
import dev.freshet.compiler.plan.Revisions.Reach;
import dev.freshet.compiler.plan.UnsupportedQuery;
import dev.freshet.compiler.text.Token;
import dev.freshet.compiler.text.Token.Kind;
import dev.freshet.compiler.text.Tokens;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Tables;
import dev.freshet.engine.postgres.bind.ImpureFunctions;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * What a bound query uses, through any plain views, and why that may rule out a fast refresh. It is taken from the
 * server's own parse trees, since the text does not say which function an operator or a cast calls.
 */
final class Inspection {
    private static final String OBJECT_NAME = ":(vartype|resulttype) (24|220[2-6]|4089|4096) ";
    private static final Pattern SESSION_VALUE = Pattern.compile("CURRENT_\\w+|(SESSION_|SYSTEM_)?USER");
    private static final Pattern SYSTEM_COLUMN = Pattern.compile("ctid|tableoid|[xc](min|max)");
    private static final Pattern MOMENT = Pattern.compile("(?i)'\\s*(now|today|tomorrow|yesterday)\\s*'");

    private final JdbcClient jdbc;
    private final Tables tables;
    private final Probe probe;
    private final ImpureFunctions bodies;
    private final Map<QualifiedName, Table> relations = new LinkedHashMap<>();
    private final Map<QualifiedName, Token> queries = new LinkedHashMap<>();
    private final Set<QualifiedName> aggregates = new HashSet<>();
    private final Set<QualifiedName> setReturning = new HashSet<>();
    private final Set<Problem> problems = new LinkedHashSet<>();

    private final Set<String> wholeRows = new HashSet<>();
    private final Revisions revisions;
    private boolean readsClock;

    Inspection(JdbcClient jdbc, Tables tables, Probe probe, Table definition, Revisions revisions) {
        this.revisions = revisions;
        this.jdbc = jdbc;
        this.tables = tables;
        this.probe = probe;
        bodies = new ImpureFunctions(jdbc);
        inspectView(definition, probe.wrappedQuery(definition.name()));
    }

    List<Problem> problems() {
        return List.copyOf(problems);
    }

    /** A catalog's name is printed without its schema, and a view among them is not inspected. */
    boolean readsCatalog() {
        return relations.keySet().stream().anyMatch(Inspection::isCatalog);
    }

    Optional<Table> relation(QualifiedName name) {
        return Optional.ofNullable(relations.get(name));
    }

    Token query(QualifiedName view) {
        return requireNonNull(queries.get(view));
    }

    boolean isAggregate(FunctionCall call) {
        return aggregates.contains(call.name()) || call.isBuiltIn("JSON_ARRAYAGG") || call.isBuiltIn("JSON_OBJECTAGG");
    }

    boolean returnsSet(FunctionCall call) {
        return setReturning.contains(call.name());
    }

    /** Whether some query reads a whole row, as {@code to_jsonb(e.*)} does, from a FROM item with this alias. */
    boolean readsWholeRow(String alias) {
        return wholeRows.contains(alias);
    }

    boolean readsClock() {
        return readsClock;
    }

    boolean readsWholeRows() {
        return !wholeRows.isEmpty();
    }

    boolean isSecurityBarrier(Table view) {
        return exists("""
                SELECT FROM pg_class c, pg_options_to_table(c.reloptions) o
                WHERE c.oid = ?::oid AND CASE o.option_name WHEN 'security_barrier' THEN o.option_value::boolean END""", view.id());
    }

    private void inspectView(Table view, BoundQuery written) {
        FunctionInspection functions = FunctionInspection.of(jdbc, probe, bodies, written);
        BoundQuery query = functions.query();
        inspectConstructs(query.tree(), query.text());
        problems.addAll(functions.problems());
        functions.routines().forEach(this::noteKind);
        Tokens amended = ClockGuards.beforeCalls(
                new ClockGuards(jdbc, query.tree().text()).apply(withNamedRows(query)), functions.parsing());
        revisions.note(amended.sameAs(written.text()) ? Reach.NONE : Reach.ANY_LAYER);
        Tokens normalized = ClockTerms.normalize(amended);
        readsClock |= ClockTerms.anyIn(normalized);
        queries.put(view.name(), Token.group(Kind.PARENTHESES, true, normalized.list()));
        for (long id : query.tree().relations()) {
            tables.find(id).filter(relation -> id != view.id()).ifPresent(relation -> inspectRelation(relation, view));
        }
    }

    private Tokens withNamedRows(BoundQuery query) {
        try {
            return NamedRows.restore(query.tree().text(), query.text());
        } catch (UnsupportedQuery refusal) {
            problems.addAll(refusal.problems());
            return query.text();
        }
    }

    private void inspectConstructs(ParseTree tree, Tokens text) {
        if (tree.has(OBJECT_NAME)) {
            refuse("it reads a regclass or its like, whose text follows the catalogs", text.sql());
        }
        if (tree.has(":agglevelsup [1-9]")) {
            refuse("a subquery has an aggregate of only the outer query's columns", text.sql());
        }
        if (tree.has(":varattno -")) {
            text.runs().forEach(this::inspectSystemColumns);
        }
        text.runs().forEach(run -> IntStream.range(0, run.size()).forEach(index -> inspectToken(run, index)));
    }

    private void inspectSystemColumns(Tokens run) {
        IntStream.range(2, run.size())
                .filter(index -> run.has(index - 1, ".")
                        && run.at(index).isName()
                        && SYSTEM_COLUMN.matcher(run.at(index).text()).matches())
                .forEach(index -> refuse(
                        "it reads a system column, which no log records",
                        run.range(index - 2, index + 1).sql()));
    }

    private void inspectToken(Tokens run, int index) {
        Token token = run.at(index);
        if (token.isName() && run.has(index + 1, ". *")) {
            wholeRows.add(token.name());
        } else if (token.kind() == Kind.KEYWORD
                && !ClockTerms.isKeyword(token)
                && SESSION_VALUE.matcher(token.text()).matches()) {
            refuse(token.text() + " can change while no table does", token.text());
        } else if (token.is("TABLESAMPLE")) {
            refuse("it samples a table", run.from(index).sql());
        } else if (token.isParentheses()
                && Tokens.inside(token).at(0).kind() == Kind.CONSTANT
                && MOMENT.matcher(Tokens.inside(token).at(0).text()).matches()
                && run.at(index + 1).is("::")
                && run.at(index + 2).text().matches("date|time|timestamp")) {
            refuse("it reads the clock", token.text());
        }
    }

    private void noteKind(Routine routine) {
        if (routine.isAggregate()) {
            aggregates.add(routine.name());
        }
        if (routine.returnsSet()) {
            setReturning.add(routine.name());
        }
    }

    private void inspectRelation(Table relation, Table reader) {
        String name = relation.name().sql();
        boolean first = relations.put(relation.name(), relation) == null;
        if (isCatalog(relation.name())) {
            refuse("a system catalog can have no log", name);
        } else if (relation.kind() == Table.Kind.VIEW) {
            if (first) {
                inspectView(
                        relation, storedQuery(relation).map(probe::bind).orElseGet(() -> probe.query(relation.name())));
            }
        } else if (relation.kind() == Table.Kind.UNLOGGED_TABLE) {
            refuse(name + " is unlogged, so a crash empties it without a trace", name);
        } else if (relation.kind() == Table.Kind.OTHER
                && exists("SELECT FROM pg_class WHERE oid = ?::oid AND relkind = 'm'", relation.id())) {
            problems.add(UnsupportedQuery.problem(
                    name + " is not an ordinary table, but a native materialized view",
                    name,
                    "Adopt " + name + " first."));
        } else if (relation.kind() == Table.Kind.OTHER || hasUnloggablePartition(relation)) {
            refuse(name + " is not an ordinary table, or has a foreign or unlogged partition", name);
        } else if (relation.rowSecurity() || filtersForOwner(relation, reader)) {
            refuse(name + " has row-level security, which a log ignores", name);
        }
    }

    /** A real-time view is maintained from like any other, by its stored rows. */
    private Optional<String> storedQuery(Table view) {
        return jdbc.sql("""
                SELECT freshet_internal.stored_query(view_id) FROM freshet_catalog.view_state
                WHERE relation = ?::bigint::oid AND freshet_internal.shows_real_time(relation)""").param(view.id()).query(String.class).optional();
    }

    private static boolean isCatalog(QualifiedName relation) {
        return relation.schema().matches("pg_catalog|information_schema");
    }

    private boolean hasUnloggablePartition(Table table) {
        return table.kind() == Table.Kind.PARTITIONED_TABLE && exists("""
                SELECT FROM pg_partition_tree(?::oid) t JOIN pg_class c ON c.oid = t.relid
                WHERE c.relkind = 'f' OR c.relpersistence <> 'p'""", table.id());
    }

    /** A plain view reads its tables under its owner's policies, which may not be Freshet's. */
    private boolean filtersForOwner(Table table, Table view) {
        return exists("""
                SELECT FROM pg_class t, pg_class v
                WHERE t.oid = ?::oid AND v.oid = ?::oid AND t.relrowsecurity
                  AND pg_get_userbyid(v.relowner) <> current_user""", table.id(), view.id());
    }

    private boolean exists(String query, Object... parameters) {
        return jdbc.sql("SELECT EXISTS (" + query + ")")
                .params(parameters)
                .query(Boolean.class)
                .single();
    }

    private void refuse(String reason, String fragment) {
        problems.add(UnsupportedQuery.problem(reason, fragment));
    }
}
