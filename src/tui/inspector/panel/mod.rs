//! The panels that open over the inspector's view, and take its keys until they are closed.

mod explanation;
mod findings;
mod question;
mod readings;
mod repairs;
mod stats;
mod write;

use std::io;

use crossterm::event::Event;
pub use explanation::open as explanation;
pub use findings::open as findings;
pub use question::{Answer, changed_on_disk, unwritten};
pub use readings::open as readings;
pub use repairs::open as repairs;
pub use stats::open as stats;
pub use write::open as write;

use super::document::{Document, Key};
use super::saving::Order;
use crate::diagnose::Policy;
use crate::explain::ErrorMessage;
use crate::rewrite::Plan;
use crate::tui::Request;
use crate::tui::canvas::Canvas;

pub(in crate::tui) trait Panel {
    fn handle(&mut self, event: &Event, document: &Document, plan: &Plan) -> Option<Outcome>;

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, plan: &Plan);

    /// Takes in what its worker has done.
    fn poll(&mut self) -> Option<Outcome> {
        None
    }

    fn is_busy(&self) -> bool {
        false
    }

    /// Drops what it has read of the document.
    fn forget(&mut self) {}

    /// Whether it is about the file as it is, even while the repaired text is wanted.
    fn needs_original(&self) -> bool {
        false
    }

    fn asks_to_leave(&self) -> bool {
        false
    }
}

/// What a panel asks of the inspector. All but [`Self::Tick`] and [`Self::Ask`] close it.
pub(in crate::tui) enum Outcome {
    Close,
    Visit(Key),
    /// These are the repairs to make, after a choice at this offset.
    Tick(Plan, u64),
    /// Read the source in another way, and say so.
    Reread(Policy, String),
    Write(Order),
    /// Go to the place that this error is about.
    Locate(ErrorMessage),
    /// Pass this on to the program.
    Ask(Request),
    Answer(Answer),
    Fail(io::Error),
}
