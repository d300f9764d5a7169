//! `learn`: the menu of lessons, the drill and the playground.

mod exercise;
mod facts;
mod lessons;
mod task;

use crossterm::event::Event;
use exercise::{Ending, Exercise};
use lessons::LESSONS;

use super::canvas::{Canvas, header_body_footer, inset};
use super::keymap::{BROWSE, Browse, footer};
use super::playground::Playground;
use super::{Request, Screen};
use crate::layout::{Emphasis, Line, Tone};

pub fn lesson_titles() -> Vec<String> {
    LESSONS.iter().map(|lesson| lesson.title.clone()).collect()
}

pub struct Course {
    /// The lessons, then the drill, then the playground.
    selected: usize,
    finished: Vec<bool>,
    doing: Option<(Activity, Exercise)>,
    random: fastrand::Rng,
}

#[derive(Clone, Copy)]
enum Activity {
    /// A step of the selected lesson.
    Step(usize),
    Drill {
        asked: u32,
        right: u32,
    },
}

impl Course {
    /// `lesson` counts from 1.
    pub fn open(lesson: Option<usize>) -> Self {
        let mut course = Self {
            selected: lesson.map_or(0, |number| number - 1),
            finished: vec![false; LESSONS.len()],
            doing: None,
            random: fastrand::Rng::new(),
        };
        if lesson.is_some() {
            course.begin(Activity::Step(0));
        }
        course
    }

    fn begin(&mut self, activity: Activity) {
        let step = match activity {
            Activity::Step(index) => LESSONS[self.selected].step.get(index).cloned(),
            Activity::Drill { .. } => Some(lessons::drill(&mut self.random)),
        };
        if step.is_none() {
            self.finished[self.selected] = true;
            self.selected += 1;
        }
        self.doing = step.map(|step| (activity, Exercise::new(step)));
    }

    fn menu(&self) -> Vec<Line> {
        let numbered =
            LESSONS
                .iter()
                .zip(&self.finished)
                .zip(1..)
                .map(|((lesson, &is_finished), number)| {
                    (
                        format!("{number:2}  {}", lesson.title),
                        if is_finished { "  done" } else { "" },
                    )
                });
        let others = [
            (
                "    Drill: encode and decode by hand, without end".into(),
                "",
            ),
            (
                "    Playground: change any bit and see what happens".into(),
                "",
            ),
        ];
        let row = |(index, (title, state)): (usize, (String, &str))| {
            Line::plain(format!(" {title} "))
                .emphasized(if index == self.selected {
                    Emphasis::Cursor
                } else {
                    Emphasis::None
                })
                .with(state, Tone::Good)
        };
        let mut rows: Vec<Line> = numbered.chain(others).enumerate().map(row).collect();
        rows.insert(LESSONS.len(), Line::default());
        [
            vec![
                Line::default(),
                Line::plain(
                    "Each lesson takes a few minutes: a few sentences, live bytes, and a task.",
                ),
                Line::default(),
            ],
            rows,
        ]
        .concat()
    }
}

impl Screen for Course {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        if let Some((activity, exercise)) = &mut self.doing {
            match (exercise.handle(event)?, *activity) {
                (Ending::Request(request), _) => return Some(request),
                (Ending::Left, _) => self.doing = None,
                (Ending::Solved, Activity::Step(index)) => self.begin(Activity::Step(index + 1)),
                (Ending::Solved, Activity::Drill { asked, right }) => {
                    let right = right + u32::from(!exercise.took_help);
                    self.begin(Activity::Drill {
                        asked: asked + 1,
                        right,
                    });
                }
            }
            return None;
        }
        match (Browse::of(event)?, self.selected.checked_sub(LESSONS.len())) {
            (Browse::Back, _) => return Some(Request::Close),
            (Browse::Choose, None) => self.begin(Activity::Step(0)),
            (Browse::Choose, Some(0)) => self.begin(Activity::Drill { asked: 0, right: 0 }),
            (Browse::Choose, Some(_)) => {
                return Some(Request::Open(Box::new(Playground::new("Aé🐄".as_bytes()))));
            }
            (browse, _) => {
                self.selected = browse.apply(self.selected, LESSONS.len() + 2, LESSONS.len())
            }
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let Some((activity, exercise)) = &self.doing else {
            let menu = self.menu();
            let hints = BROWSE.hints(&[
                (Browse::Choose, "start"),
                (Browse::Rows(1), "next"),
                (Browse::Back, "quit"),
            ]);
            canvas.rule(head, Line::new("Learn UTF-8", Tone::Strong));
            canvas.lines(
                inset(body),
                &menu[(self.selected + 5)
                    .saturating_sub(body.height.into())
                    .min(menu.len())..],
            );
            return canvas.line(inset(foot), &footer(&hints, foot.width.into()));
        };
        let (title, progress) = match *activity {
            Activity::Step(index) => (
                format!("{}. {}", self.selected + 1, LESSONS[self.selected].title),
                format!(
                    "step {} of {}",
                    index + 1,
                    LESSONS[self.selected].step.len()
                ),
            ),
            Activity::Drill { asked, right } => (
                "Drill".into(),
                format!("{right} of {asked} right at the first try"),
            ),
        };
        canvas.rule(
            head,
            Line::new(title, Tone::Strong).with(format!(" · {progress}"), Tone::Faint),
        );
        exercise.draw(canvas, body, foot);
    }
}

#[cfg(test)]
mod tests;
