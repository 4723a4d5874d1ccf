//! The kinds of job that a node can run.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Deserialize;

use super::{Job, NewJob, Outcome};
use crate::{Error, Result};

/// A job that has been read, and does nothing until it is awaited.
pub(super) type Run = BoxFuture<'static, Result<Outcome>>;
type Reader = Box<dyn Fn(&str, i16) -> serde_json::Result<Run> + Send + Sync>;

#[derive(Default)]
pub struct Registry {
    kinds: Vec<Kind>,
    pub(super) own_slots: HashMap<&'static str, usize>,
    /// Those that repeat for as long as the instance lasts.
    pub(crate) recurring: Vec<NewJob>,
}

pub(super) struct Kind {
    name: &'static str,
    about: &'static str,
    pub is_recurring: bool,
    pub deletes_by_age: bool,
    read: Reader,
}

impl Registry {
    pub(crate) fn add<J: Job>(&mut self, context: &Arc<J::Context>) {
        self.add_kind::<J>(context.clone(), false);
    }

    pub(crate) fn add_recurring<J: Job>(&mut self, job: J, context: &Arc<J::Context>) {
        self.recurring.push(job.to_queue());
        self.add_kind::<J>(context.clone(), true);
    }

    fn add_kind<J: Job>(&mut self, context: Arc<J::Context>, is_recurring: bool) {
        let read: Reader = Box::new(move |json, attempt| {
            let job: J = serde_json::from_str(json)?;
            let context = context.clone();
            Ok(Box::pin(async move { job.run(&context, attempt).await }))
        });
        self.own_slots.extend(J::OWN_SLOTS.map(|slots| (J::LANE, slots)));
        self.kinds.push(Kind {
            name: J::NAME,
            about: J::ABOUT,
            is_recurring,
            deletes_by_age: J::DELETES_BY_AGE,
            read,
        });
    }

    /// Kinds can share a name, as letters do. The job is then of the first that can read it.
    pub(super) fn read(&self, json: &str, attempt: i16) -> Result<(&Kind, Run)> {
        #[derive(Deserialize)]
        struct Named {
            task: String,
        }
        let unreadable = |cause: String| Error::internal(format!("its task can’t be read: {cause}"));
        let Named { task } = serde_json::from_str(json).map_err(|error| unreadable(error.to_string()))?;
        let mut cause = format!("this release has no `{task}`");
        for kind in self.kinds.iter().filter(|kind| kind.name == task) {
            match (kind.read)(json, attempt) {
                Ok(run) => return Ok((kind, run)),
                Err(error) => cause = error.to_string(),
            }
        }
        Err(unreadable(cause))
    }

    /// What a stored job is for, unless it can't be read.
    pub(crate) fn about(&self, json: &str) -> Option<&'static str> {
        self.read(json, 0).ok().map(|(kind, _)| kind.about)
    }
}
