package dev.freshet.compiler.layer;

import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Dialect;
import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.LayerTable;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import java.util.List;

/** Where an engine keeps one view's layers and held rows, and how it reads that view's sources. */
public interface Storage {
    Dialect dialect();

    AggregateDialect aggregates();

    /** Takes the columns that the plan reads of it. */
    ChangeSource source(Plan.Scan scan, List<Column> read);

    LayerTable table(Layer layer);

    /** How the layers above read a layer, once its actions have run. A refresh has written them to its table by then. */
    default LayerTable afterChange(Layer layer) {
        return table(layer);
    }

    /** Names the place for held rows, which later steps read under {@code alias}. */
    Held held(int number, String alias, List<Column> columns);
}
