//! `learn`: the menu of lessons, the drill and the playground.

mod exercise;

use crossterm::event::Event;
use exercise::{Exercise, Move};
use ratatui::layout::Rect;

use super::canvas::{Canvas, header_body_footer, inset, top_rows};
use super::keymap::{BROWSE, Browse, footer};
use super::playground::Playground;
use super::{Request, Screen};
use crate::layout::figures::count;
use crate::layout::{Emphasis, Line, Tone};
use crate::teach::lessons::{Lesson, Lessons};
use crate::teach::{Drill, Progress, Question};

/// What `learn` opens on. Lessons and steps count from 0.
#[derive(Clone, Copy)]
pub enum Start {
    Menu,
    /// Its first step that is not solved.
    Lesson(usize),
    Step(usize, usize),
    Drill,
}

pub struct Course {
    lessons: Lessons,
    progress: Progress,
    drill: Drill,
    /// The lessons, then the drill, then the playground.
    selected: usize,
    doing: Option<(Activity, Exercise)>,
    /// Whether trouble with the progress file has been shown outside the menu.
    has_told_trouble: bool,
}

enum Activity {
    /// Of the selected lesson.
    Step(usize),
    Drill {
        question: Question,
        is_repeat: bool,
        is_counted: bool,
    },
}

impl Course {
    pub fn open(lessons: Lessons, progress: Progress, start: Start) -> Self {
        let drill = Drill::new(fastrand::Rng::new());
        let mut course = Self {
            lessons,
            progress,
            drill,
            selected: 0,
            doing: None,
            has_told_trouble: false,
        };
        match start {
            Start::Menu => {
                course.selected = course
                    .lessons
                    .all
                    .iter()
                    .position(|lesson| course.solved_in(lesson) < lesson.steps.len())
                    .unwrap_or(0)
            }
            Start::Lesson(lesson) => course.resume_lesson(lesson),
            Start::Step(lesson, step) => course.begin_step(lesson, step),
            Start::Drill => course.ask_question(),
        }
        course
    }

    fn solved_in(&self, lesson: &Lesson) -> usize {
        lesson
            .steps
            .iter()
            .filter(|step| self.progress.has_solved(&step.id))
            .count()
    }

    fn resume_lesson(&mut self, lesson: usize) {
        let open = self.lessons.all[lesson]
            .steps
            .iter()
            .position(|step| !self.progress.has_solved(&step.id));
        self.begin_step(lesson, open.unwrap_or(0));
    }

    /// Past a lesson's last step is the menu, on the next lesson.
    fn begin_step(&mut self, lesson: usize, index: usize) {
        let step = self.lessons.all[lesson].steps.get(index);
        self.selected = lesson + usize::from(step.is_none());
        self.doing = step.map(|step| (Activity::Step(index), Exercise::new(step.clone(), None)));
    }

    fn ask_question(&mut self) {
        self.selected = self.lessons.all.len();
        let (question, is_repeat) = self.drill.next(&self.progress);
        let exercise = question
            .step()
            .map(|step| Exercise::new(step, question.working()));
        self.doing = exercise.map(|exercise| {
            (
                Activity::Drill {
                    question,
                    is_repeat,
                    is_counted: false,
                },
                exercise,
            )
        });
    }

    fn follow(&mut self, made: Move) -> Option<Request> {
        let lesson = self.selected;
        match (made, &mut self.doing.as_mut()?.0) {
            (Move::Ask(request), _) => return Some(request),
            (Move::Leave, _) => self.doing = None,
            (Move::Right, &mut Activity::Step(index)) => self
                .progress
                .solve(&self.lessons.all[lesson].steps[index].id),
            (Move::Next, &mut Activity::Step(index)) => self.begin_step(lesson, index + 1),
            (Move::Back, &mut Activity::Step(index @ 1..)) => self.begin_step(lesson, index - 1),
            (Move::Back, Activity::Step(_)) if lesson > 0 => {
                self.begin_step(lesson - 1, self.lessons.all[lesson - 1].steps.len() - 1)
            }
            (Move::Next, Activity::Drill { .. }) => self.ask_question(),
            // Only the first try counts.
            (
                made @ (Move::Right | Move::Missed),
                Activity::Drill {
                    question,
                    is_counted: is_counted @ false,
                    ..
                },
            ) => {
                *is_counted = true;
                match made {
                    Move::Right => self.drill.count_right(question, &mut self.progress),
                    _ => self.drill.count_missed(question, &mut self.progress),
                }
            }
            (Move::Right | Move::Missed | Move::Back, _) => {}
        }
        None
    }

    fn menu(&self) -> Vec<Line> {
        let entry = |(lesson, number): (&Lesson, usize)| {
            let state = match self.solved_in(lesson) {
                0 => Line::default(),
                solved if solved == lesson.steps.len() => Line::new("done", Tone::Good),
                solved => Line::new(format!("{solved} of {}", lesson.steps.len()), Tone::Faint),
            };
            (format!("{number:2}  {}", lesson.title), state)
        };
        let missed = match self.progress.missed().len() {
            0 => Line::default(),
            missed => Line::new(
                format!("{} to come back to", count(missed as u64, "question")),
                Tone::Faint,
            ),
        };
        let others = [
            ("    Drill: questions without end".into(), missed),
            ("    Playground: change any bit".into(), Line::default()),
        ];
        let row = |(index, (title, state)): (usize, (String, Line))| {
            let emphasis = if index == self.selected {
                Emphasis::Cursor
            } else {
                Emphasis::None
            };
            Line::plain(format!(" {title} "))
                .emphasized(emphasis)
                .with(" ", Tone::Plain)
                .then(state)
        };
        self.lessons
            .all
            .iter()
            .zip(1..)
            .map(entry)
            .chain(others)
            .enumerate()
            .map(row)
            .collect()
    }

    /// Draws any trouble with the progress file at the bottom of `body`, and gives what is left of that.
    fn tell_trouble(&self, canvas: &mut Canvas, body: Rect) -> Rect {
        let Some(trouble) = &self.progress.trouble else {
            return body;
        };
        let width = usize::from(inset(body).width);
        let lines: Vec<Line> = Line::new(trouble, Tone::Warning)
            .wrapped(width, 0)
            .into_iter()
            .flat_map(|line| line.folded(width, 0))
            .collect();
        let (rest, bottom) = top_rows(
            body,
            body.height
                .saturating_sub(lines.len() as u16)
                .max(body.height / 2),
        );
        canvas.lines(inset(bottom), &lines);
        rest
    }

    fn draw_menu(&self, canvas: &mut Canvas) {
        let [head, body, foot] = header_body_footer(canvas.area());
        canvas.rule(head, Line::new(&self.lessons.title, Tone::Strong));
        let body = self.tell_trouble(canvas, body);
        let menu = self.menu();
        let body = top_rows(body, u16::from(usize::from(body.height) > menu.len())).1;
        canvas.lines(
            inset(body),
            &menu[(self.selected + 1)
                .saturating_sub(body.height.into())
                .min(menu.len())..],
        );
        let hints = [
            vec![("↑↓", "choose")],
            BROWSE.hints(&[(Browse::Choose, "start"), (Browse::Back, "quit")]),
        ]
        .concat();
        canvas.line(inset(foot), &footer(&hints, foot.width.into()));
    }

    fn title(&self, activity: &Activity) -> Line {
        let (name, state) = match *activity {
            Activity::Step(index) => {
                let lesson = &self.lessons.all[self.selected];
                let done = if self.progress.has_solved(&lesson.steps[index].id) {
                    ", done"
                } else {
                    ""
                };
                (
                    format!("{}. {}", self.selected + 1, lesson.title),
                    format!("step {} of {}{done}", index + 1, lesson.steps.len()),
                )
            }
            Activity::Drill { is_repeat, .. } => {
                let name = if is_repeat {
                    "Drill: one that you missed"
                } else {
                    "Drill"
                };
                (
                    name.into(),
                    format!("{} of {} right at once", self.drill.right, self.drill.asked),
                )
            }
        };
        super::overlay::title(&name, &state)
    }
}

impl Screen for Course {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        if let Some((_, exercise)) = &mut self.doing {
            self.has_told_trouble |= self.progress.trouble.is_some() && event.is_key_press();
            let made = exercise.handle(event)?;
            return self.follow(made);
        }
        let count = self.lessons.all.len();
        match (Browse::of(event)?, self.selected.checked_sub(count)) {
            (Browse::Back, _) => return Some(Request::Close),
            (Browse::Choose, None) => self.resume_lesson(self.selected),
            (Browse::Choose, Some(0)) => self.ask_question(),
            (Browse::Choose, Some(_)) => {
                return Some(Request::Open(Box::new(Playground::default())));
            }
            (browse, _) => self.selected = browse.apply(self.selected, count + 2, count),
        }
        self.has_told_trouble |= self.progress.trouble.is_some();
        None
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let Some((activity, _)) = &self.doing else {
            return self.draw_menu(canvas);
        };
        let [head, mut body, foot] = header_body_footer(canvas.area());
        canvas.rule(head, self.title(activity));
        if !self.has_told_trouble {
            body = self.tell_trouble(canvas, body);
        }
        if let Some((_, exercise)) = &mut self.doing {
            exercise.draw(canvas, body, foot);
        }
    }
}

#[cfg(test)]
mod tests;
