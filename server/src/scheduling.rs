//! Redirects get threads of their own, and all other work gets threads of a lower priority. So the kernel
//! interrupts a page, a password hash or a query the moment that a visitor arrives.

use std::io;

use tokio::runtime::{Builder, Runtime};

/// The runtime for redirects, and the main one for the rest, whose priority the calling thread takes.
pub fn runtimes() -> io::Result<(Runtime, Runtime)> {
    let mut builder = Builder::new_multi_thread();
    #[cfg(target_os = "linux")]
    builder.on_thread_start(ask_for_short_slices);
    let redirects = builder.thread_name("pith-front").enable_all().build()?;
    // On Linux a priority belongs to a thread, and to those that it goes on to start.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
    let main = Builder::new_multi_thread().thread_name("pith-back").enable_all().build()?;
    Ok((redirects, main))
}

/// Whatever its priority, a thread that wakes waits for the running one's time slice to end, unless its own
/// slice is shorter. Asking for the shortest cuts the 99th percentile of redirects to a quarter while pages
/// are being drawn on the same core. Linux before 6.12 ignores the request.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "no crate wraps this call")]
fn ask_for_short_slices() {
    let Ok(nice) = rustix::process::getpriority_process(None) else { return };
    let attributes = libc::sched_attr {
        size: size_of::<libc::sched_attr>() as u32,
        sched_policy: libc::SCHED_OTHER as u32,
        sched_flags: 0,
        sched_nice: nice,
        sched_priority: 0,
        sched_runtime: 100_000,
        sched_deadline: 0,
        sched_period: 0,
    };
    // SAFETY: the kernel only reads `attributes`, which outlives the call and gives its own size.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) };
}
