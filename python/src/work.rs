//! Does loopcheck's work on another thread, while the calling thread waits without the GIL.
//!
//! Python handles signals only on its main thread, and a user's code may depend on the thread that it runs on. So the
//! calling thread looks for signals, and makes every call into Python on behalf of the work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use loopcheck_api::Context;
use loopcheck_api::oracle::STACK_BYTES;
use loopcheck_report::Describe;
use pyo3::prelude::*;

pyo3::import_exception!(loopcheck._errors, Error);

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Why the work gave no result.
pub enum Failure {
    Ours(loopcheck_api::Error),
    Python(PyErr),
    /// A call into Python raised an exception, or there was a signal. The calling thread has that exception.
    Stopped,
}

impl From<loopcheck_api::Error> for Failure {
    fn from(error: loopcheck_api::Error) -> Self {
        Self::Ours(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

enum Message {
    Call(Box<dyn FnOnce(Python) + Send>),
    Done,
}

#[derive(Default)]
struct State {
    /// The exception that ends the work.
    raised: Option<PyErr>,
    is_stopped: bool,
    cancel: Option<Box<dyn Fn() + Send>>,
}

/// The work's link to the calling thread.
#[derive(Clone)]
pub struct Caller {
    messages: Sender<Message>,
    state: Arc<Mutex<State>>,
}

impl Caller {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_stopped(&self) -> bool {
        self.state().is_stopped
    }

    fn stop(&self, raised: PyErr) {
        let mut state = self.state();
        (state.raised, state.is_stopped) = (Some(raised), true);
        state.cancel.iter().for_each(|cancel| cancel());
    }

    /// Has an exception cancel the work of `context`, even one that has been raised already.
    pub fn watch(&self, context: &Context) {
        let (mut state, cancel) = (self.state(), context.canceller());
        if state.is_stopped {
            cancel();
        }
        state.cancel = Some(Box::new(cancel));
    }

    /// Calls `function` on the calling thread. An error comes only once the context has been cancelled, so that a
    /// campaign does not count the case.
    pub fn call<T: Send + 'static>(
        &self,
        function: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let (caller, (reply, replied)) = (self.clone(), mpsc::channel());
        _ = self.messages.send(Message::Call(Box::new(move |py| match function(py) {
            Ok(value) => drop(reply.send(value)),
            Err(raised) => caller.stop(raised),
        })));
        replied.recv().map_err(|_| Failure::Stopped)
    }
}

/// Gives the result of `work`, or the exception that stopped it. A second signal does not wait for the work to end.
pub fn wait_for<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Caller) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let (messages, mut inbox) = mpsc::channel();
    let caller = Caller { messages, state: Arc::default() };
    let link = caller.clone();
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let ended = catch_unwind(AssertUnwindSafe(|| work(&link)));
        _ = link.messages.send(Message::Done);
        ended.ok()
    })?;
    loop {
        let inbox = &mut inbox;
        match py.detach(move || inbox.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(Message::Done) => break,
            Ok(Message::Call(call)) if !caller.is_stopped() => call(py),
            _ => {}
        }
        match py.check_signals() {
            Err(raised) if !caller.is_stopped() => caller.stop(raised),
            other => other?,
        }
    }
    let (ended, raised) = (thread.join().ok().flatten(), caller.state().raised.take());
    match (raised, ended) {
        (Some(raised), _) | (None, Some(Err(Failure::Python(raised)))) => Err(raised),
        (None, Some(Ok(result))) => Ok(result),
        (None, Some(Err(Failure::Ours(error)))) => Err(Error::new_err(error.describe())),
        (None, None | Some(Err(Failure::Stopped))) => Err(Error::new_err(loopcheck_api::Error::Bug.describe())),
    }
}
