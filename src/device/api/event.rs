//! Waiting for one submission.

use super::runtime::Runtime;
use crate::{Node, Result, error::error};

/// Stands for a submitted command.
#[derive(Clone)]
pub struct Event {
    pub(crate) runtime: Runtime,
    pub(crate) ticket: u64,
    pub(crate) node: Option<Node>,
}

impl Event {
    /// The node that the command became, if it was recorded.
    pub fn node(&self) -> Option<&Node> {
        self.node.as_ref()
    }

    /// Waits until the work has run, and host memory that it wrote is current.
    pub fn done(&self) -> impl Future<Output = Result> + use<> {
        let waiting = match self.node {
            Some(_) => Err(error!(Recording, "a recorded command does not run, so its event is never done")),
            None => self.runtime.wait_for(Some(self.ticket)),
        };
        async { waiting?.await }
    }
}
