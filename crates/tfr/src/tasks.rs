//! How work is shared between threads.

/// Result values that are worth a task of their own.
pub(crate) const TASK_VALUES: usize = 1 << 16;
/// Enough tasks for a thread that is held up to delay the rest only a little.
const TASKS_PER_THREAD: usize = 4;

/// A few tasks for each thread, unless that would make them too small.
pub(crate) fn items_per_task(items: usize, values_per_item: usize) -> usize {
    let tasks = TASKS_PER_THREAD * rayon::current_num_threads();
    items.div_ceil(tasks).max(TASK_VALUES.div_ceil(values_per_item))
}
