//! Carries the entries of a file from the threads that make them to the one that delivers them, in a fixed order.
//!
//! Each part of the work has a channel, which is sent through that of the enclosing part. The reader drains a part
//! before it goes on, so the order is the same however the threads run.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

use super::{CheckProgress, Entry};
use crate::error::Error;

enum Message {
    Entry(Entry),
    /// The messages of a part, with the number of its subject if it is under one.
    Part(Receiver<Message>, Option<usize>),
    /// The later parts under the subject of this number are not to be delivered.
    LeaveOut(usize),
}

pub(super) struct Tally<'a> {
    progress: Mutex<CheckProgress>,
    files: usize,
    observer: &'a (dyn Fn(&CheckProgress) + Sync),
}

/// Where one part of the work puts its entries. The part is done when this is dropped.
pub(super) struct Output<'a> {
    sender: Sender<Message>,
    tally: &'a Tally<'a>,
    /// How much of the whole check this part still stands for.
    share: f64,
}

pub(super) struct Inbox(Receiver<Message>);

impl<'a> Tally<'a> {
    pub fn new(files: usize, observer: &'a (dyn Fn(&CheckProgress) + Sync)) -> Self {
        let progress = CheckProgress { files, ..CheckProgress::default() };
        observer(&progress);
        Self { progress: Mutex::new(progress), files, observer }
    }

    pub fn update(&self, change: impl FnOnce(&mut CheckProgress)) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut progress);
        (self.observer)(&progress);
    }
}

impl<'a> Output<'a> {
    pub fn of_file(tally: &'a Tally<'a>) -> (Self, Inbox) {
        let (sender, receiver) = mpsc::channel();
        (Self { sender, tally, share: 1.0 / tally.files as f64 }, Inbox(receiver))
    }

    pub fn send(&self, entry: Entry) {
        if let Entry::Function(_) = entry {
            self.tally.update(|progress| progress.results += 1);
        }
        // Nobody reads a part that was left out, or any part once a delivery has failed.
        _ = self.sender.send(Message::Entry(entry));
    }

    /// Counts the first of `steps` equal steps, which are all that is left of this part, as done.
    pub fn advance(&mut self, steps: usize) {
        let step = self.share / steps.max(1) as f64;
        self.share -= step;
        self.tally.update(|progress| progress.share += step);
    }

    /// Hands the rest of the work to one part for each of `subjects`. What is sent here later comes after all of them.
    pub fn split(&mut self, subjects: impl ExactSizeIterator<Item = Option<usize>>) -> Vec<Self> {
        let share = self.share / subjects.len() as f64;
        let part = |subject| {
            let (sender, receiver) = mpsc::channel();
            _ = self.sender.send(Message::Part(receiver, subject));
            self.share -= share;
            Self { sender, tally: self.tally, share }
        };
        subjects.map(part).collect()
    }

    pub fn leave_out_later_parts(&self, subject: usize) {
        _ = self.sender.send(Message::LeaveOut(subject));
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        self.advance(1);
    }
}

impl Inbox {
    /// Delivers each entry of the file when it comes.
    pub fn read(self, deliver: &mut impl FnMut(Entry) -> Result<(), Error>) -> Result<(), Error> {
        let (mut open, mut left_out) = (vec![self.0], Vec::new());
        while let Some(innermost) = open.last() {
            match innermost.recv() {
                Ok(Message::Entry(entry)) => deliver(entry)?,
                Ok(Message::Part(_, Some(subject))) if left_out.contains(&subject) => {}
                Ok(Message::Part(receiver, _)) => open.push(receiver),
                Ok(Message::LeaveOut(subject)) => left_out.push(subject),
                Err(mpsc::RecvError) => drop(open.pop()),
            }
        }
        Ok(())
    }
}
