//! A run of bytes that repeats along up to two axes. Two with the same pitches are compared in constant time.

#[derive(Clone, Copy)]
struct Axis {
    count: i64,
    /// In bytes. It is at least the extent of what it repeats.
    pitch: i64,
}

/// It is never empty, and has no axis that its run or its other axis could take in.
#[derive(Clone, Copy)]
pub struct Lattice {
    start: i64,
    run: i64,
    inner: Option<Axis>,
    /// A lone axis is this one.
    outer: Option<Axis>,
}

impl Lattice {
    pub fn run(start: i64, run: i64) -> Self {
        Self { start, run, inner: None, outer: None }
    }

    /// `count` of these, `pitch` bytes apart.
    pub fn repeated(self, count: i64, pitch: i64) -> Self {
        match self.outer {
            _ if count == 1 => self,
            None if pitch == self.run => Self { run: count * self.run, ..self },
            Some(axis) if pitch == axis.count * axis.pitch => {
                Self { outer: Some(Axis { count: count * axis.count, ..axis }), ..self }
            }
            _ => Self { inner: self.outer, outer: Some(Axis { count, pitch }), ..self },
        }
    }

    /// The bytes from one run to the next, if there are several.
    pub fn period(self) -> Option<u32> {
        self.inner.or(self.outer).map(|axis| axis.pitch as u32)
    }

    /// If the allocation is laid out in rows of `period` bytes, how many columns from the first hold all of it.
    pub fn width(self, period: u32) -> u32 {
        let drifting =
            [self.inner, self.outer].into_iter().flatten().filter(|axis| axis.pitch % i64::from(period) != 0);
        drifting.fold(self.run, |width, axis| width + (axis.count - 1) * axis.pitch) as u32
    }

    fn end(self) -> i64 {
        let axes = [self.inner, self.outer].into_iter().flatten();
        axes.fold(self.start + self.run, |end, axis| end + (axis.count - 1) * axis.pitch)
    }

    /// What the outer axis repeats, moved by `shift` bytes.
    fn slice(self, shift: i64) -> Self {
        Self { start: self.start + shift, run: self.run, inner: None, outer: self.inner }
    }

    pub fn overlaps(self, other: Lattice) -> bool {
        if self.end() <= other.start || other.end() <= self.start {
            return false;
        }
        let pitch_of = |lattice: Lattice| lattice.outer.map_or(0, |axis| axis.pitch);
        let (coarse, fine) = if pitch_of(self) >= pitch_of(other) { (self, other) } else { (other, self) };
        let Some(Axis { count, pitch }) = coarse.outer else { return true };
        // Along a shared axis, only the distance between two slices matters. One of `fine` then stands for them all.
        let (target, first) = match fine.outer {
            Some(axis) if axis.pitch == pitch => (fine.slice(0), 1 - axis.count),
            _ => (fine, 0),
        };
        let nearest = (target.start - coarse.slice(0).end()).div_euclid(pitch) + 1;
        let farthest = (target.end() - 1 - coarse.start).div_euclid(pitch);
        (nearest.max(first)..=farthest.min(count - 1)).any(|step| coarse.slice(step * pitch).overlaps(target))
    }
}
