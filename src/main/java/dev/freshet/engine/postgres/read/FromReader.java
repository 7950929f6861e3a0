package dev.freshet.engine.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Conditions;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.compiler.plan.Query;
import dev.freshet.compiler.plan.UnsupportedQuery;
import dev.freshet.compiler.text.Scope;
import dev.freshet.compiler.text.TextBuilder;
import dev.freshet.compiler.text.Token;
import dev.freshet.compiler.text.Tokens;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads a FROM clause, and names its items in the scope. Each comes back as a query of all its columns. */
record FromReader(Reading reading, Scope scope, ExpressionReader expressions) {
    FromReader(Reading reading, Scope scope) {
        this(reading, scope, new ExpressionReader(reading, scope, ExpressionReader.Extension.NONE));
    }

    Query read(Tokens clause) {
        List<Query> items = clause.split(",").stream().map(this::item).toList();
        if (items.size() == 1) {
            return items.get(0);
        }
        Plan plan = items.isEmpty()
                ? Plans.UNIT
                : new Plan.Join(items.stream().map(Query::plan).toList(), List.of());
        return new Query(plan, List.of(), List.of(), List.of());
    }

    Query item(Tokens written) {
        Tokens tokens = written.has(0, "LATERAL") ? written.from(1) : written;
        Token first = tokens.at(0);
        if (first.isQuery() && (expressions.readsTable(first) || ClockTerms.anyIn(Tokens.inside(first)))) {
            return named(new QueryReader(reading).read(Tokens.inside(first), scope), tokens.from(1), Optional.empty());
        } else if (first.isQuery()) {
            return generated(expressions.opaque(tokens.upTo(1)), tokens.from(1));
        } else if (first.isParentheses()) {
            Query join = new JoinReader(this).read(Tokens.inside(first));
            return tokens.size() == 1 ? join : named(join, tokens.from(1), Optional.empty());
        } else if (tokens.has(0, "ONLY")) {
            return relation(tokens.from(1), true);
        } else if (first.isName() && FunctionCall.at(tokens, 0).isEmpty()) {
            return tokens.at(1).is(".") ? relation(tokens, false) : commonTable(tokens);
        }
        int alias = tokens.size() - (tokens.last().isName() ? 1 : tokens.size() > 2 ? 2 : 0);
        Tokens aliasTokens = alias == tokens.size()
                ? TokenTree.read(Quoting.name(first.text().toLowerCase(Locale.ROOT)))
                : tokens.from(alias);
        return generated(expressions.read(tokens.upTo(alias)), aliasTokens);
    }

    private Query generated(Expr source, Tokens alias) {
        TextBuilder rows =
                new TextBuilder().text("(SELECT * FROM ").operand(source).text(" " + alias.sql() + ")");
        return named(reading.generate(Plans.UNIT, rows.build()), alias.upTo(1), Optional.empty());
    }

    private Query commonTable(Tokens tokens) {
        Query rows = scope.commonTable(tokens.at(0).name())
                .orElseThrow(() -> new UnsupportedQuery("Freshet cannot read this FROM item", tokens.sql()))
                .get();
        return named(rows, tokens.size() == 1 ? tokens : tokens.from(1), Optional.empty());
    }

    private Query relation(Tokens tokens, boolean only) {
        QualifiedName name = new QualifiedName(tokens.at(0).name(), tokens.at(2).name());
        Table table = reading.inspection().relation(name).orElseThrow();
        Tokens alias = tokens.from(tokens.size() == 3 ? 2 : 3);
        List<String> names = table.columns().stream().map(TableColumn::name).toList();
        if (table.kind() == Table.Kind.VIEW) {
            Query inlined =
                    new QueryReader(reading).readWrapped(reading.inspection().query(name));
            if (reading.inspection().isSecurityBarrier(table)) {
                reading.fences().add(inlined.plan());
            }
            return named(
                    new Query(inlined.plan(), inlined.outputs(), names, inlined.order()), alias, Optional.of(name));
        } else if (only && table.kind() == Table.Kind.PARTITIONED_TABLE) {
            reading.refuse("ONLY " + name + " holds no rows of its own", name.sql());
        }
        List<Column> columns = table.columns().stream()
                .map(column -> reading.columns().create(column.name(), column.type()))
                .toList();
        Plan.Scan scan = new Plan.Scan(table.inherited() ? asRead(table, only) : table, only, columns);
        Query rows = named(new Query(scan, columns, names, List.of()), alias, Optional.of(name));
        scope.addPrimaryKey(scan.primaryKey(), rows.plan().columns());
        return rows;
    }

    /** An inheritance parent as a scan sees it. Neither its key nor its NOT NULL need hold for its children's rows. */
    private static Table asRead(Table parent, boolean only) {
        List<TableColumn> nullable = parent.columns().stream()
                .map(column -> new TableColumn(column.number(), column.name(), column.type(), false))
                .toList();
        return new Table(
                parent.id(),
                parent.name(),
                parent.kind(),
                only ? parent.columns() : nullable,
                only ? parent.primaryKey() : List.of(),
                only && parent.keyAlwaysHolds(),
                !only,
                parent.rowSecurity(),
                parent.estimatedRows());
    }

    private Query named(Query rows, Tokens alias, Optional<QualifiedName> rowType) {
        List<String> given = alias.size() > 1 ? Tokens.names(alias.at(1)) : List.of();
        List<String> names = rows.renamed(given).names();
        String name = alias.at(0).name();
        Plan plan = rows.plan();
        Optional<Expr> wholeRow = Optional.empty();
        if (reading.inspection().readsWholeRow(name)) {
            // An outer join pads this column too, and that makes the whole row NULL rather than a row of NULLs.
            Column present = reading.columns().create(name + "_present", ColumnType.BOOLEAN);
            plan = Plans.compute(plan, present, Conditions.TRUE);
            wholeRow = Optional.of(
                    Expr.sql("(CASE WHEN {} THEN {} END)", Expr.of(present), row(rows.outputs(), names, rowType)));
        }
        scope.addRelation(name, new Scope.Relation(names, rows.outputs(), wholeRow));
        return new Query(plan, rows.outputs(), names, rows.order());
    }

    private static Expr row(List<Column> columns, List<String> names, Optional<QualifiedName> rowType) {
        if (rowType.isPresent()) {
            return new TextBuilder()
                    .text("ROW(")
                    .list(Plans.refs(columns))
                    .text(")::" + rowType.get().sql())
                    .build();
        }
        String fields = names.stream().map(Quoting::name).collect(joining(", "));
        return new TextBuilder()
                .text("(SELECT whole$ FROM (SELECT ")
                .list(Plans.refs(columns))
                .text(") whole$" + (names.isEmpty() ? "" : "(" + fields + ")") + ")")
                .build();
    }
}
