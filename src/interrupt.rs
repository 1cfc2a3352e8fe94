//! Handles Ctrl-C, and the signal with which a scheduler ends a job.
//!
//! A tool leads a process group of its own, so it does not get the signal that we do, and has to be killed by us.

use std::io;

use loopcheck_api::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The first signal asks the work of `context` to end in good order. A second Ctrl-C ends the process at once.
pub fn finish_on_signal(context: &Context) -> io::Result<()> {
    let interrupter = context.interrupter();
    flag::register_conditional_default(SIGINT, interrupter.flag())?;
    [SIGINT, SIGTERM].into_iter().try_for_each(|signal| flag::register(signal, interrupter.flag()).map(drop))?;
    #[cfg(unix)]
    on_signals(&[SIGINT, SIGTERM], move |_| drop(interrupter.interrupt()))?;
    Ok(())
}

/// A signal kills the tools of `context`, and then ends the process as it would have without us.
#[cfg(unix)]
pub fn exit_on_signal(context: &Context) -> io::Result<()> {
    let interrupter = context.interrupter();
    on_signals(&[SIGINT, SIGTERM, signal_hook::consts::SIGHUP], move |signal| {
        let _no_new_tools = interrupter.interrupt();
        _ = signal_hook::low_level::emulate_default_handler(signal);
    })
}

/// Elsewhere a tool gets the console's interrupt by itself.
#[cfg(not(unix))]
pub fn exit_on_signal(_: &Context) -> io::Result<()> {
    Ok(())
}

/// `react` runs on a thread of its own, since a signal handler may take no lock.
#[cfg(unix)]
fn on_signals(signals: &[i32], react: impl Fn(i32) + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(react)).map(drop)
}
