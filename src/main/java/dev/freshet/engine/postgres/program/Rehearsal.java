package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.plan.UnsupportedQuery;
import dev.freshet.compiler.validate.LogNeed;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.ViewSettings;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import dev.freshet.sql.Template;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

/**
 * Has the server plan a view's fast program, against stand-ins for its storage and logs, and rolls that back. A query
 * is called fast only if its program passes, so explain, creation and refresh cannot disagree.
 */
public record Rehearsal(Statements statements, TypeCatalog types) {
    /** Far above any real view's number, so that the stand-ins' names are free. */
    private static final long FIRST_NUMBER = 1L << 48;

    /** SQLSTATEs that blame the statement: its syntax, an unsupported feature, its size or the number of its locks. */
    private static final Pattern REFUSALS = Pattern.compile("42(?!501).*|0A.*|54.*|53200|XX000");

    /** A missing privilege, or a constant that cannot be computed, is for the build to report. */
    private static final Pattern NOT_THE_PROGRAM = Pattern.compile("42501|22.*|23.*|P0.*");

    /** Throws {@link UnsupportedQuery} if the server refuses any part of the program. */
    public void check(Table definition, MaintenancePlan plan) {
        refuseMixedInheritance(plan);
        long number = ThreadLocalRandom.current().nextLong(FIRST_NUMBER, 2 * FIRST_NUMBER);
        List<String> script = new ArrayList<>(List.of(
                "CREATE VIEW " + InternalNames.definition(number).sql() + " AS TABLE "
                        + definition.name().sql(),
                "CREATE TABLE " + InternalNames.result(number).sql() + " (LIKE "
                        + definition.name().sql() + ")"));
        Map<Long, StoredLog> logs = new HashMap<>();
        for (LogNeed need : plan.logNeeds()) {
            QualifiedName entries = InternalNames.of(number, "log_" + logs.size());
            script.add(standIn(entries, need));
            Map<Integer, Integer> slots =
                    need.columns().stream().collect(Collectors.toMap(TableColumn::number, TableColumn::number));
            logs.put(need.table().id(), new StoredLog(0, entries, slots));
        }
        script.addAll(new PostgresProgram(number, new ViewSettings(List.of(), "UTC"), definition.columns(), false)
                .rehearsal(plan, logs, types));
        statements.execute("SAVEPOINT rehearsal");
        try {
            statements.execute(String.join(";\n", script));
        } catch (DataAccessException failure) {
            judge(failure);
        } finally {
            statements.execute("ROLLBACK TO rehearsal; RELEASE rehearsal");
        }
    }

    /** PostgreSQL 18 can take a join of the two for a self-join and remove it, so that the steps would not agree. */
    private static void refuseMixedInheritance(MaintenancePlan plan) {
        Map<Long, Boolean> withChildren = new HashMap<>();
        for (LogNeed need : plan.logNeeds()) {
            Table table = need.table();
            if (withChildren.computeIfAbsent(table.id(), id -> table.inherited()) != table.inherited()) {
                String name = table.name().sql();
                throw new UnsupportedQuery(name + " is read both with and without its children", "ONLY " + name);
            }
        }
    }

    /** A view with the columns of a log. */
    private static String standIn(QualifiedName entries, LogNeed need) {
        return Template.of("""
                CREATE VIEW ${entries}_image AS SELECT ${values};
                CREATE VIEW ${entries} AS SELECT ${plain}, NULL::${entries}_image[] AS old_rows, NULL::${entries}_image[] AS new_rows,
                  NULL::xid8 AS xid, NULL::bigint AS seq, NULL::oid AS part, NULL::text AS op, NULL::bytea[] AS elided, NULL::tid AS ctid""")
                .with("entries", entries)
                .with("values", nulls(need, "value_"))
                .with(
                        "plain",
                        Stream.of(nulls(need, "old_"), nulls(need, "new_"), List.of("1 AS batch_size"))
                                .flatMap(List::stream)
                                .toList())
                .render();
    }

    private static List<String> nulls(LogNeed need, String prefix) {
        return need.columns().stream()
                .map(column -> "NULL::" + column.type().base() + column.type().collateClause() + " AS " + prefix
                        + column.number())
                .toList();
    }

    private static void judge(DataAccessException failure) {
        String state =
                failure.getMostSpecificCause() instanceof SQLException cause ? String.valueOf(cause.getSQLState()) : "";
        if (REFUSALS.matcher(state).matches()) {
            String message = String.valueOf(failure.getMostSpecificCause().getMessage())
                    .lines()
                    .findFirst()
                    .orElse("");
            throw new UnsupportedQuery("PostgreSQL refuses the program that would maintain it (" + message + ")");
        } else if (!NOT_THE_PROGRAM.matcher(state).matches()) {
            throw failure;
        }
    }
}
