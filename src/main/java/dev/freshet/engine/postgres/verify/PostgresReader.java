package dev.freshet.engine.postgres.verify;

import dev.freshet.engine.Heading;
import dev.freshet.engine.ViewReader;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.Savepoints;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.engine.postgres.storage.StampTable;
import dev.freshet.engine.postgres.storage.StorageSql;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Pages through a view's rows, and judges whether they are a result that its query could give. */
public record PostgresReader(JdbcClient jdbc, Statements statements, Savepoints savepoints) implements ViewReader {
    /** A tie that decides the result goes unseen in this many shuffles about once in four thousand times. */
    private static final int SHUFFLES = 12;

    /** It reads the view itself, whose columns may have been renamed, in one scan from the start. */
    @Override
    public List<String> rows(long viewId, List<TableColumn> columns, int limit, long offset) {
        statements.execute("SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0");
        String view = jdbc.sql("SELECT freshet_internal.display_name(?)")
                .param(viewId)
                .query(String.class)
                .single();
        return statements.query(
                "SELECT to_json(page.*) FROM (TABLE %s LIMIT %s OFFSET %s) page".formatted(view, limit, offset),
                (row, index) -> row.getString(1));
    }

    private String shownRows(long viewId, List<TableColumn> columns) {
        return StorageSql.shownRows(viewId, new Heading(columns, new StampTable(statements, viewId).columns()));
    }

    private long count(String query) {
        return statements
                .query("SELECT count(*) FROM (" + query + ") counted", (row, index) -> row.getLong(1))
                .get(0);
    }

    @Override
    public Comparison compare(long viewId, List<TableColumn> columns, int sampleSize) {
        return compare(shownRows(viewId, columns), viewId, columns, sampleSize);
    }

    @Override
    public Comparison compareAsRead(long viewId, List<TableColumn> columns, int sampleSize) {
        String query = jdbc.sql("SELECT freshet_internal.real_time_query(?)")
                .param(viewId)
                .query(String.class)
                .single();
        return compare(query, viewId, columns, sampleSize);
    }

    private Comparison compare(String stored, long viewId, List<TableColumn> columns, int sampleSize) {
        QualifiedName definition = InternalNames.definition(viewId);
        Nondeterminism nondeterminism = Nondeterminism.of(jdbc, definition);
        RowComparer comparer = new RowComparer(statements, definition, columns, nondeterminism, sampleSize);
        String query = "TABLE " + definition.sql();
        Comparison plain = comparer.compare(stored, query);
        if (plain.matches() || !nondeterminism.picksRows()) {
            return plain;
        }
        Optional<FinalLimit> limit = nondeterminism.finalLimit();
        if (limit.isPresent()) {
            boolean possible = plain.extraRows() == plain.missingRows() && isCutOf(stored, limit.get(), comparer);
            return possible ? new Comparison(true, true, withTies(plain), 0, 0, List.of()) : plain;
        }
        if (!tiesMatter(nondeterminism, query, comparer)) {
            return plain;
        }
        return new Comparison(
                plain.extraRows() == plain.missingRows(),
                false,
                withTies(plain),
                plain.extraRows(),
                plain.missingRows(),
                plain.sample());
    }

    /** Whether the rows hold all that the limit must keep, and nothing that it must leave out, however ties fall. */
    private boolean isCutOf(String stored, FinalLimit limit, RowComparer comparer) {
        String allowed = limit.withTies(limit.offset() + limit.count());
        String skipped = limit.withTies(lastWholeTie(limit, limit.offset()));
        String required = limit.withTies(lastWholeTie(limit, limit.offset() + limit.count()));
        String skippable = limit.withTies(limit.offset());
        return comparer.compare(union(stored, skipped), allowed).extraRows() == 0
                && comparer.compare(required, union(stored, skippable)).extraRows() == 0;
    }

    private static String union(String first, String second) {
        return "(" + first + ") UNION ALL (" + second + ")";
    }

    /** The greatest number of leading rows whose ties all fall within the first {@code bound}. */
    private long lastWholeTie(FinalLimit limit, long bound) {
        long low = 0;
        long high = bound;
        while (low < high) {
            long middle = (low + high + 1) / 2;
            if (count(limit.withTies(middle)) <= bound) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** Breaks ties at random to see whether the result moves. Where they cannot be shuffled, it assumes so. */
    private boolean tiesMatter(Nondeterminism nondeterminism, String query, RowComparer comparer) {
        return nondeterminism
                .shuffled()
                .flatMap(shuffled -> savepoints.attemptValue(() -> IntStream.range(0, SHUFFLES)
                        .anyMatch(attempt -> !comparer.compare(shuffled, query).matches())))
                .orElse(true);
    }

    private static List<Allowance> withTies(Comparison comparison) {
        return Stream.concat(comparison.allowances().stream(), Stream.of(Allowance.TIES))
                .toList();
    }
}
