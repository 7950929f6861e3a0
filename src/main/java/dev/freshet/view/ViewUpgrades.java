package dev.freshet.view;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.engine.Generator;
import java.util.List;

/** Keeps track of the views that the service has to compile again or rebuild unasked, as it does after an upgrade. */
public record ViewUpgrades(Catalog catalog) {
    /** The views to compile again, oldest first. */
    public List<Long> outdated() {
        return rows().compiledBefore(Generator.VERSION);
    }

    /** The views whose joins were ordered for much smaller tables. Compiling one again keeps its rows. */
    public List<Long> outgrown() {
        return catalog.database().inTransaction(catalog.engine().states()::outgrown);
    }

    /** Until such a view is compiled again, nothing says whether its old program left the right rows. */
    boolean isOutdated(StoredView view) {
        return rows().wasWrittenBefore(view.programId(), Generator.VERSION);
    }

    /** The views that await a complete refresh and could have it now, each after those that it reads. */
    public List<Long> awaitingRebuild() {
        return catalog.graph().inOrder(rows().rebuilds()).stream()
                .map(StoredView::id)
                .toList();
    }

    /** Whether a view that awaits a rebuild has had no complete refresh by other means. */
    public boolean needsRebuild(long id) {
        return catalog.obstacles(catalog.view(id)).has(ErrorCode.DEFINITION_CHANGED);
    }

    /** 0 once the view has been dropped. */
    public Integer versionOf(long id) {
        return catalog.rows().versionOf(id).orElse(0);
    }

    /** A migration may have unbound the view again meanwhile. */
    public void noteRebuilt(long id) {
        catalog.database().runDdl(() -> {
            rows().removeRebuild(id);
            if (!catalog.engine().binder().isBound(id) && versionOf(id) > 0) {
                rows().addRebuild(id);
            }
        });
    }

    void requestRebuild(long id) {
        rows().removeRebuild(id);
        rows().addRebuild(id);
    }

    /** In the transaction that replaced an outdated program. Says whether the view now awaits a rebuild. */
    boolean noteUpgraded(StoredView view) {
        Obstacles obstacles = catalog.obstacles(view);
        boolean rebuilds = obstacles.has(ErrorCode.DEFINITION_CHANGED) && !obstacles.has(ErrorCode.NOT_BUILT);
        if (rebuilds) {
            requestRebuild(view.id());
        }
        return rebuilds;
    }

    private UpgradeRows rows() {
        return catalog.database().repository(UpgradeRows.class);
    }
}
