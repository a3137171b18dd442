//! A histogram's `min` and `max`, which must stay sound whatever their params are set to.

use super::{Given, Slot};
use crate::{Result, Scalar, Value, error::ensure};

#[derive(Clone)]
pub struct Interval {
    /// `F32` or `I64`.
    pub scalar: Scalar,
    /// `min` and `max`. One that is in a buffer is not known.
    pub ends: [Option<Given>; 2],
}

impl Interval {
    fn number(&self, end: &Given) -> f64 {
        match Value::decode(&self.scalar.into(), &end.bytes) {
            Value::Number(number) => number,
            whole => whole.whole().map_or(f64::NAN, |whole| whole as i64 as f64),
        }
    }

    fn check_ends(&self, must_ascend: bool) -> Result {
        let largest = if self.scalar.is_float() { f32::MAX.into() } else { 2f64.powi(40) };
        let [min, max] = self.ends.each_ref().map(|end| end.as_ref().map(|end| self.number(end)));
        let are_finite = [min, max].iter().flatten().all(|end| end.abs() <= largest);
        ensure!(are_finite, Argument, "min and max must be finite, and for integers within 2⁴⁰");
        let are_crossed = min.zip(max).is_some_and(|(min, max)| min >= max);
        ensure!(!(must_ascend && are_crossed), Argument, "min must be less than max");
        Ok(())
    }

    /// For a run.
    pub fn check(&self) -> Result {
        self.check_ends(true)
    }

    /// For a change. Two params are set one at a time, and may cross on the way, so their order waits for a run.
    pub fn check_change(&self) -> Result {
        let [min, max] = self.ends.each_ref().map(|end| end.as_ref()?.slots.first().map(Slot::param_id));
        self.check_ends(min.zip(max).is_none_or(|(min, max)| min == max))
    }

    /// The same with a param's new value.
    pub fn with(&self, param_id: u64, value: &Value) -> Result<Self> {
        let mut changed = self.clone();
        for end in changed.ends.iter_mut().flatten() {
            *end = end.with(&|id| (id == param_id).then_some(value))?;
        }
        Ok(changed)
    }
}

/// Applies one of the two checks to each.
pub fn check_intervals(intervals: &[Interval], check: fn(&Interval) -> Result) -> Result {
    intervals
        .iter()
        .try_for_each(check)
        .map_err(|error| error.within(format_args!("histogram, with its params as set")))
}
