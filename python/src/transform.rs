//! Makes a subject of a Python function.

use std::sync::Arc;

use loopcheck_api::Context;
use loopcheck_api::oracle::{Callback, Exception, Subject, TransformFailure};
use pyo3::prelude::*;

use crate::work::Caller;

/// The attributes of a `Transform` of `_transform.py`.
#[derive(FromPyObject)]
pub struct Transform {
    name: String,
    generic: bool,
    apply: Py<PyAny>,
}

#[derive(FromPyObject)]
enum Reply {
    Target(String),
    Raised { is_crash: bool, message: String, exception: Py<PyAny> },
}

/// An exception of the user's, with its traceback.
#[derive(Clone)]
pub struct Raised(Arc<Py<PyAny>>);

impl Raised {
    pub fn in_failure(failure: &TransformFailure) -> Option<Self> {
        let TransformFailure::Raised(exception) = failure else { return None };
        exception.object.clone().downcast().ok().map(Self)
    }

    pub fn object(&self, py: Python) -> Py<PyAny> {
        self.0.clone_ref(py)
    }
}

impl Transform {
    pub fn into_subject(self, context: &Context, caller: &Caller) -> Subject {
        let (apply, caller) = (Arc::new(self.apply), caller.clone());
        let function = move |text: &str| {
            let (apply, text) = (apply.clone(), text.to_owned());
            match caller.call(move |py| apply.call1(py, (text,))?.extract(py)) {
                Ok(Reply::Target(text)) => Ok(text),
                Ok(Reply::Raised { is_crash, message, exception }) => {
                    Err(Exception { is_crash, message, object: Arc::new(exception) })
                }
                // The work has been cancelled, so nobody sees this verdict.
                Err(_) => Err(Exception { is_crash: false, message: String::new(), object: Arc::new(()) }),
            }
        };
        Subject::Callback(Arc::new(Callback {
            name: self.name,
            wants_generic: self.generic,
            max_nesting: context.max_nesting(),
            function: Box::new(function),
        }))
    }
}
