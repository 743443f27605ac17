//! How much memory this process may still take.

use indicatif::HumanBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The address space that a thread reserves for its stack and its allocator, which `ulimit -v` counts.
const RESERVED_BY_THREAD: u64 = 68 << 20;

/// The least of what the machine has free, what its cgroup allows, and what `ulimit` allows so many more `threads`.
pub fn available(threads: usize) -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let pids = Vec::from_iter(sysinfo::get_current_pid());
    let memory_alone = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, memory_alone);
    let process = pids.first().and_then(|&pid| system.process(pid));

    // sysinfo gives 0 on a system that it does not know.
    let machine = Some(system.available_memory() + system.free_swap()).filter(|&bytes| bytes > 0);
    // A cgroup's free memory leaves out cached files, which give way.
    let cgroup = process.and_then(|process| process.cgroup_limits()).or_else(|| system.cgroup_limits());
    let cgroup = cgroup.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let address_space = address_space_limit().map(|limit| {
        let left = limit.saturating_sub(process.map_or(0, |process| process.virtual_memory()));
        // An allocator that cannot reserve its space does without.
        left - (left / 2).min(threads as u64 * RESERVED_BY_THREAD)
    });
    [machine, cgroup, address_space].into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// Fails with the [`shortfall`] if so many more bytes would not fit.
pub fn check(needed: u64) -> Result<(), String> {
    /// Asking the system takes longer than small jobs do.
    const SURE_TO_FIT: u64 = 32 << 20;
    let available = if needed > SURE_TO_FIT { available(0) } else { SURE_TO_FIT };
    if needed <= available { Ok(()) } else { Err(shortfall(needed, available)) }
}

/// Says that something does not fit.
pub fn shortfall(needed: u64, available: u64) -> String {
    format!("needs about {} of memory, and {} is available", HumanBytes(needed), HumanBytes(available))
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}
