//! Narrows a grammar of calls to the tools that one reply may use.

use alloc::sync::Arc;

use super::Matcher;
use super::frame::Phase;
use crate::constraint::Constraint;
use crate::envelope::{Course, Selection};
use crate::format::{ChoiceError, ToolChoice};
use crate::table::Shared;

impl Constraint {
    /// A matcher at the start of a reply that makes only the calls that `choice` allows. Nothing
    /// is bound again. [`matcher`](Self::matcher) is the same for [`ToolChoice::auto`].
    ///
    /// # Errors
    ///
    /// If this is not a grammar of calls, if a tool is unknown, or if a call is required and none
    /// is allowed.
    pub fn matcher_for(&self, choice: &ToolChoice) -> Result<Matcher, ChoiceError> {
        let mut matcher = self.matcher();
        let selection = matcher.course().ok_or(ChoiceError::NotCalls)?.select(choice)?;
        matcher.follow(selection, self.0.envelope.starts[choice.mode as usize])?;
        Ok(matcher)
    }
}

impl Matcher {
    /// Makes a tool unreachable for the rest of the reply. A call of it whose arguments have begun
    /// goes on. [`rollback`](Self::rollback) does not reach past this.
    ///
    /// # Errors
    ///
    /// As for [`Constraint::matcher_for`]. A call is also required once its first bytes are written.
    pub fn forbid_tool(&mut self, tool: usize) -> Result<(), ChoiceError> {
        let selection = self.course().ok_or(ChoiceError::NotCalls)?.without(tool)?;
        self.follow(selection, self.stack[0].state())
    }

    fn follow(&mut self, selection: Selection, state: u32) -> Result<(), ChoiceError> {
        let tables = &*self.constraint.0;
        let course = Course::new(&tables.envelope, &tables.routes, Some(&selection));
        // The shortest way on from a call's arguments makes no call, so they owe what they did.
        if self.stack[0].phase == Phase::AfterValue {
            let frame = course.and_then(|course| course.arrive(&self.stack[0], state));
            let frame = frame.filter(|frame| self.budget.is_none_or(|left| frame.owed <= left));
            self.stack[0] = frame.ok_or(ChoiceError::NoCallLeft)?;
        }
        self.selection = Some(Shared::Heap(Arc::new(selection)));
        self.history.clear();
        Ok(())
    }
}
