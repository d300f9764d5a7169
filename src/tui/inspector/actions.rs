//! What each key's action does to the inspector, and what each panel's outcome does.

use std::io;
use std::ops::Range;
use std::time::Duration;

use super::document::Wanted;
use super::jumps::{self, Pending};
use super::keys::{self, Action};
use super::panel::{self, Answer, Outcome};
use super::work::{Choices, Kind};
use super::{Asking, Inspector, Parent, details};
use crate::tui::help::Help;
use crate::tui::playground::Playground;
use crate::tui::{Request, editor};

impl Inspector {
    pub(super) fn act(&mut self, action: Action) -> io::Result<Option<Request>> {
        let was_following = std::mem::take(&mut self.follows_end);
        match action {
            Action::Move(unit, direction) => self.step(unit, direction),
            Action::GoTo => self.asking = Some(Asking::Target(jumps::target_prompt())),
            Action::GoBack => self.go_back(),
            Action::Finding(direction) => self.seek_finding(direction),
            Action::Fault(direction) => {
                self.pending = Some(Pending::Fault(direction, Wanted::Faults))
            }
            Action::NonAscii(direction) => self.seek_non_ascii(direction),
            Action::Search => self.ask_query(),
            Action::Match(direction) => self.seek_match(direction),
            Action::SetMark => self.set_mark(),
            Action::GoToMark => self.go_to_mark(),
            Action::Follow => self.follows_end = !was_following,
            Action::NextView(direction) => {
                self.follows_end = was_following;
                self.show_view(self.views.next(self.document(), direction));
            }
            Action::View(view) => {
                self.follows_end = was_following;
                self.show_view(view);
            }
            Action::OnlyDamaged => self.flip_only_damaged(),
            Action::Card => return Ok(details::full(self)),
            Action::Explain => self.explain_selection(),
            Action::Findings => self.panel = Some(panel::findings(self.cursor)),
            Action::Readings => {
                self.show_original();
                self.panel = Some(panel::readings(
                    self.document(),
                    self.cursor,
                    self.selection(),
                ));
            }
            Action::Repairs => {
                self.show_original();
                self.panel = Some(panel::repairs());
            }
            Action::Stats => self.panel = Some(panel::stats(self.document(), self.selection())),
            Action::Edit(edit) => self.start_edit(edit)?,
            Action::Undo => self.undo()?,
            Action::Redo => self.redo()?,
            Action::Repaired => self.flip_repaired(),
            Action::Write => {
                self.ask_where_to_write(self.wants_repaired || self.work.is_after_repairs())
            }
            Action::Editor => return self.open_editor(),
            Action::Select => self.anchor = self.anchor.xor(Some(self.cursor)),
            Action::Copy => self.asking = Some(Asking::CopyFormat),
            Action::Playground => {
                let Range { start, end } = self.chosen();
                let sequences = self.reader().sequences(start..end.min(start + 256));
                return Ok(Some(Request::Open(Box::new(Playground::of(&sequences)))));
            }
            Action::Help => return Ok(Some(Help::help(keys::help()))),
            Action::Cancel => (self.anchor, self.search.hit) = (None, None),
            Action::Files if self.parent == Parent::Other => {
                self.say("Only this file is open. `mojiscope FOLDER` lists several.")
            }
            Action::Files => return Ok(self.leave(Answer::Close)),
            Action::Quit if self.parent == Parent::FileList => return Ok(self.leave(Answer::Quit)),
            Action::Quit => return Ok(self.leave(Answer::Close)),
        }
        Ok(None)
    }

    /// `way` is [`Answer::Close`] or [`Answer::Quit`].
    pub(super) fn leave(&mut self, way: Answer) -> Option<Request> {
        if self.work.is_unwritten() {
            self.panel = Some(panel::unwritten(way));
            return None;
        }
        Some(if way == Answer::Quit {
            Request::Quit
        } else {
            Request::Close
        })
    }

    fn ask_where_to_write(&mut self, with_repairs: bool) {
        self.panel = Some(panel::write(
            &self.opened,
            self.work.edited_places(),
            with_repairs,
        ));
    }

    fn open_editor(&mut self) -> io::Result<Option<Request>> {
        let path = self.opened.plain_path();
        let place = self
            .documents
            .original
            .place(self.documents.original_offset(self.cursor));
        match (path, place) {
            (None, _) => self.say("An editor needs a plain file. W writes one."),
            _ if self.work.is_edited() => self
                .say("The editor would not see the edits made here. W writes them, u undoes them."),
            (_, None) => self.say("The scan has not got here yet, so the line is not known."),
            (Some(path), Some(place)) => {
                return Ok(Some(Request::Edit(Box::new(editor::command(path, place)?))));
            }
        }
        Ok(None)
    }

    pub(super) fn take_outcome(&mut self, outcome: Outcome) -> io::Result<Option<Request>> {
        let panel = self.panel.take();
        match outcome {
            Outcome::Close => {}
            Outcome::Visit(key) => self.visit(key),
            Outcome::Tick(plan, offset) => {
                let choices = Choices {
                    plan,
                    ..self.work.choices.clone()
                };
                self.work.choose(Kind::Repair, choices, offset);
                self.documents.drop_repair();
                self.panel = panel;
            }
            Outcome::Reread(policy, message) => {
                let undoes_more = policy.undo.len() > self.work.choices.policy.undo.len();
                let kind = if undoes_more {
                    Kind::Repair
                } else {
                    Kind::Reading
                };
                let moved = self.work.choose(
                    kind,
                    Choices {
                        policy,
                        ..self.work.choices.clone()
                    },
                    self.cursor,
                );
                self.wants_repaired |= undoes_more;
                self.say(message);
                self.follow(&moved, 0)?;
            }
            Outcome::Locate(error) => self.seek_error(error),
            Outcome::Ask(request) => {
                self.panel = panel;
                return Ok(Some(request));
            }
            Outcome::Fail(error) => return Err(error),
            Outcome::Answer(Answer::Close) => return Ok(Some(Request::Close)),
            Outcome::Answer(Answer::Quit) => return Ok(Some(Request::Quit)),
            Outcome::Answer(Answer::AskWhere) => return self.act(Action::Write),
            Outcome::Answer(Answer::AskWhereRepaired) => self.ask_where_to_write(true),
            Outcome::Answer(answer) => self.answer_about_disk(answer)?,
            Outcome::Write(order) => {
                self.start_writing(order)
                    .map_err(|error| io::Error::other(format!("Nothing was written: {error}")))?;
                self.pursue_writing(Duration::from_millis(2));
            }
        }
        Ok(None)
    }
}
