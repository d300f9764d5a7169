//! Lists and checks many files in the background, and reports each as it is done.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use crate::diagnose::Cause;
use crate::engine::Engine;
use crate::layout::report;
use crate::scan::Counts;
use crate::tui::inspector::Subject;
use crate::tui::job::{Job, Progress, give_way_to_keys};

/// A larger file takes all the cores, so only one of those is checked at a time.
const SMALL_FILE: u64 = 256 << 10;

pub type Subjects =
    Box<dyn FnOnce(&mut dyn FnMut(Subject) -> io::Result<()>) -> io::Result<()> + Send>;

pub enum News {
    /// Files are numbered in the order in which they are listed.
    Listed(Subject),
    Checked(usize, Status),
}

pub enum Status {
    Waiting,
    Text {
        encodings: String,
        counts: Box<Counts>,
    },
    Binary,
    Unreadable(String),
}

pub fn start(subjects: Subjects, threads: usize, news: Sender<News>) -> Job<()> {
    Job::start(move |progress| {
        give_way_to_keys();
        // Listing is far quicker than checking, so it comes first, and the screen can say how much is left.
        let mut listed = VecDeque::new();
        subjects(&mut |subject| {
            listed.push_back((listed.len(), subject.clone()));
            let _ = news.send(News::Listed(subject));
            progress.reach(0)
        })?;
        let waiting = Mutex::new(listed);
        let large_files = Mutex::new(());
        let next = || {
            waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .pop_front()
        };
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((number, subject)) = next()
                        && progress.reach(0).is_ok()
                    {
                        let _ = news.send(News::Checked(
                            number,
                            check(&subject, &large_files, progress),
                        ));
                    }
                });
            }
        });
        Ok(())
    })
}

/// Checks one file again, which may have been written.
pub fn start_again(number: usize, subject: Subject, news: Sender<News>) -> Job<()> {
    Job::start(move |progress| {
        give_way_to_keys();
        let status = check(&subject, &Mutex::new(()), progress);
        progress.reach(0)?;
        let _ = news.send(News::Checked(number, status));
        Ok(())
    })
}

fn check(subject: &Subject, large_files: &Mutex<()>, progress: &Arc<Progress>) -> Status {
    let overview = subject.input().and_then(|input| {
        let is_large = input.size().is_none_or(|size| size > SMALL_FILE);
        let _turn = is_large.then(|| large_files.lock());
        let progress = Arc::clone(progress);
        Engine::new(input, subject.policy.clone())
            .watched_by(move |offset| progress.reach(offset))
            .overview()
    });
    match overview {
        Err(error) => Status::Unreadable(error.to_string()),
        Ok(overview) if matches!(overview.obstacle, Some(Cause::Binary(_))) => Status::Binary,
        Ok(overview) => Status::Text {
            encodings: overview.obstacle.as_ref().map_or_else(
                || report::encodings_in_brief(&overview.shares),
                report::obstacle,
            ),
            counts: Box::new(overview.counts),
        },
    }
}
