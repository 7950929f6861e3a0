package dev.freshet.engine;

import java.util.List;

/** Has a read of a view give its query's present result. */
public interface RealTimeEngine {
    boolean isOn(long viewId);

    /** Notes what is wanted, which the view's next compilation goes by. */
    void record(long viewId, boolean on);

    /** Gives the view that users read the form that was recorded. Its program has been installed. */
    void present(long viewId);

    /** The real-time views that a view reads, directly or through one another, each after those under it. */
    List<Long> sourcesOf(long viewId);
}
