package dev.freshet.compiler.plan;

import java.util.List;
import java.util.Optional;

/** The operators that only a maintenance plan has. Such a plan holds no subquery and reads no outer column. */
public sealed interface Maintained extends Plan {

    /** Keeps its input's rows in a table, where they can be found by {@code keys} if there are any. */
    record Store(Plan input, List<Column> keys) implements Maintained, Plan.Unary {
        /** Its input, if that is a recursion, whose step then reads this table. */
        public Optional<Recursion> recursion() {
            return input instanceof Recursion recursion ? Optional.of(recursion) : Optional.empty();
        }

        /** The column that numbers its rows, if one does. */
        public Optional<Column> number() {
            return input instanceof Numbered numbered ? Optional.of(numbered.number()) : Optional.empty();
        }
    }

    /** Gives its input's rows the numbers from 1, in any order. It is stored, so that a row keeps its number. */
    record Numbered(Plan input, Column number) implements Maintained, Plan.Unary {
        @Override
        public List<Column> columns() {
            return Plans.concat(input.columns(), List.of(number));
        }
    }

    /**
     * Keeps the rows of {@code body}, and computes afresh those under each key that a change touches.
     *
     * @param input the part of the body that is narrowed to those keys
     */
    record Recompute(Plan body, Plan input, List<KeySet> keySets) implements Maintained {
        /** Keys that come from the input's change or, where {@code logged} is given, straight from that table's log. */
        public record KeySet(List<Column> columns, Optional<Scan> logged) {}

        @Override
        public List<Plan> inputs() {
            return List.of(body);
        }

        @Override
        public List<Column> columns() {
            return body.columns();
        }
    }

    /**
     * Pairs each row with the stored answer of a correlated subquery. Keys match NULL to NULL.
     *
     * @param domain the distinct keys of the input
     * @param answers stored rows, for exactly those keys
     */
    record Lookup(Plan input, Aggregate domain, Plan answers) implements Maintained {
        public List<Column> keys() {
            return domain.keys();
        }

        @Override
        public List<Plan> inputs() {
            return List.of(input, domain, answers);
        }

        @Override
        public List<Column> columns() {
            return Plans.concat(input.columns(), answers.columns());
        }
    }

    /**
     * The rows of a left join's preserved side that match nothing, where none can match twice. Only its change is read.
     *
     * @param matched the inner join
     */
    record Unmatched(Plan preserved, Plan matched) implements Maintained {
        @Override
        public List<Plan> inputs() {
            return List.of(preserved, matched);
        }

        @Override
        public List<Column> columns() {
            return preserved.columns();
        }
    }

    /** A left join, which is read as written and changes as its matched and unmatched rows do. */
    record OuterJoin(LeftJoin join, Union matchedAndUnmatched) implements Maintained {
        /** Whether each row has at most one match. */
        public boolean followsKey() {
            return matchedAndUnmatched.inputs().stream().anyMatch(Unmatched.class::isInstance);
        }

        @Override
        public List<Plan> inputs() {
            return List.of(join, matchedAndUnmatched);
        }

        @Override
        public List<Column> columns() {
            return join.columns();
        }
    }
}
