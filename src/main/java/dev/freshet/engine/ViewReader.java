package dev.freshet.engine;

import dev.freshet.sql.TableColumn;
import java.util.List;

/** Reads a view's rows. Each row comes as a JSON object that the database wrote. */
public interface ViewReader {
    List<String> rows(long viewId, List<TableColumn> columns, int limit, long offset);

    /** Compares the stored rows with the definition's, under the view's pinned settings. */
    Comparison compare(long viewId, List<TableColumn> columns, int sampleSize);

    /** The same for the rows that a read gives, which differ from the stored ones in a real-time view. */
    default Comparison compareAsRead(long viewId, List<TableColumn> columns, int sampleSize) {
        return compare(viewId, columns, sampleSize);
    }

    /** Something that SQL leaves open, so that two right results can differ in it. */
    enum Allowance {
        FLOAT_ROUNDING,
        AGGREGATE_ORDER,
        EQUAL_VALUES,
        TIES
    }

    /**
     * The verdict on a view.
     *
     * @param conclusive false where ties make several results right, and only the number of rows could be checked
     * @param allowances what may account for the rows that differ and were let pass
     */
    record Comparison(
            boolean matches,
            boolean conclusive,
            List<Allowance> allowances,
            long extraRows,
            long missingRows,
            List<Difference> sample) {}

    /**
     * A row that one side has more often than the other.
     *
     * @param surplus how many more copies the view has than the query; negative where it has fewer
     */
    record Difference(String row, long surplus) {}
}
