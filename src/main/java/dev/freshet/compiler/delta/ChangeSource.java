package dev.freshet.compiler.delta;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import java.util.List;
import java.util.Optional;

/** Something outside a view that its plan reads, and that can say how it changed since the last refresh. */
public interface ChangeSource {
    /** Its rows as they are now. */
    Select rows(String alias);

    /** Signed rows, which have not been netted. */
    Change change(List<Column> columns);

    /** An SQL condition that the change is of modest size, and that few of its rows are likely to cancel out. */
    default Optional<String> seldomCancels() {
        return Optional.empty();
    }

    /** The part of a layer that {@link #change} does not account for, if the source can lose rows unlogged. */
    default Optional<LostRange> lostRange(Plan layer) {
        return Optional.empty();
    }
}
