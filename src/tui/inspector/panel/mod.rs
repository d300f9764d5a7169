//! The panels that stand in for the inspector's view until they are closed.

mod findings;
mod list;
mod readings;
mod repairs;
mod stats;

use crossterm::event::Event;
pub use findings::open as findings;
pub use readings::open as readings;
pub use repairs::open as repairs;
pub use stats::open as stats;

use super::document::Document;
use crate::diagnose::{Code, Policy};
use crate::layout::Line;
use crate::rewrite::Plan;
use crate::tui::canvas::Canvas;

pub trait Panel {
    fn handle(&mut self, event: &Event, document: &Document, plan: &mut Plan) -> Option<Outcome>;

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, plan: &Plan);

    /// Takes in what its worker has done.
    fn poll(&mut self) -> Option<Outcome> {
        None
    }

    fn is_busy(&self) -> bool {
        false
    }
}

/// How a panel ends.
pub enum Outcome {
    Close,
    /// Go to the fault with this offset and code.
    Visit((u64, Code)),
    /// Read the source in another way, and say so.
    Reread(Policy, String),
    Say(Line),
}
