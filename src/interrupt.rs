//! Lets work end in good order on Ctrl-C, or when a scheduler asks it to.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Set by the first signal. A second Ctrl-C ends the process at once.
pub fn flag() -> io::Result<&'static AtomicBool> {
    static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    flag::register_conditional_default(SIGINT, FLAG.clone())?;
    [SIGINT, SIGTERM].into_iter().try_for_each(|signal| flag::register(signal, FLAG.clone()).map(drop))?;
    // What a running tool would still give is dropped anyway, and it may be hanging.
    #[cfg(unix)]
    on_signals(&[SIGINT, SIGTERM], |_| drop(loopcheck_oracle::kill_running_tools()))?;
    Ok(&FLAG)
}

/// A tool leads a process group of its own, so it does not get the signal that ends us.
pub fn end_tools() -> io::Result<()> {
    #[cfg(unix)]
    on_signals(&[SIGINT, SIGTERM, signal_hook::consts::SIGHUP], |signal| {
        let _no_new_tools = loopcheck_oracle::kill_running_tools();
        _ = signal_hook::low_level::emulate_default_handler(signal);
    })?;
    Ok(())
}

/// `react` runs on a thread of its own, since a signal handler may take no lock.
#[cfg(unix)]
fn on_signals(signals: &[i32], react: fn(i32)) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(react)).map(drop)
}
