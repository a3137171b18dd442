//! How to cut a run of sweeps into tiles. It takes later tiles to do as well as the first of the same depth.

/// A tile of the run's first `depth` sweeps.
pub struct Cut {
    pub depth: usize,
    /// Its time, over that of its sweeps without it.
    pub share: f32,
    /// It stores a view that it loads, so that view must change places with its ping-pong buffer.
    pub flips: bool,
}

/// The tiles that flip in a row must be even in number, or a copy comes before them.
#[derive(Clone, Copy, PartialEq)]
pub enum Flips {
    Even,
    Odd,
    /// They follow a tile that can store to either place.
    Free,
}

impl Flips {
    const ALL: [Flips; 3] = [Flips::Even, Flips::Odd, Flips::Free];

    /// After one more tile, or with none after a sweep by itself.
    pub fn after(self, cut: Option<&Cut>) -> Self {
        match (cut.map(|cut| cut.flips), self) {
            (None, _) | (Some(true), Flips::Odd) => Flips::Even,
            (Some(true), Flips::Even) => Flips::Odd,
            (Some(false), _) | (_, Flips::Free) => Flips::Free,
        }
    }
}

/// What is left of a run.
pub struct Run<'a> {
    pub cuts: &'a [Cut],
    /// The time of each sweep by itself.
    pub untiled: Vec<f32>,
    /// A sweep by itself counts for this share of its time, so a tile must take less.
    pub worthwhile_share: f32,
    pub copy_time: f32,
}

impl Run<'_> {
    /// The position of the cut with which the run ends soonest, or none if its first sweep should run by itself.
    pub fn first_cut(&self, flips: Flips) -> Option<usize> {
        let length = self.untiled.len();
        // From each sweep on, for each state of the flips.
        let mut times = vec![[0.0; 3]; length + 1];
        times[length][Flips::Odd as usize] = self.copy_time;
        for start in (1..length).rev() {
            times[start] = Flips::ALL.map(|flips| self.best_from(start, flips, &times).time);
        }
        self.best_from(0, flips, &times).cut
    }

    fn best_from(&self, start: usize, flips: Flips, times: &[[f32; 3]]) -> Way {
        // A last sweep cannot be tiled by itself, so whatever a tile saves on it counts.
        let share_alone = if start + 1 == self.untiled.len() { 1.0 } else { self.worthwhile_share };
        let way = |position: Option<usize>| {
            let cut = position.map(|position| &self.cuts[position]);
            let end = start + cut.map_or(1, |cut| cut.depth);
            let own = self.untiled.get(start..end)?.iter().sum::<f32>() * cut.map_or(share_alone, |cut| cut.share);
            let needs_copy = flips == Flips::Odd && !cut.is_some_and(|cut| cut.flips);
            let copy = if needs_copy { self.copy_time } else { 0.0 };
            Some(Way { cut: position, time: own + copy + times[end][flips.after(cut) as usize] })
        };
        let ways = (0..self.cuts.len()).rev().map(Some).chain([None]).filter_map(way);
        ways.min_by(|a, b| a.time.total_cmp(&b.time)).expect("a sweep can always run by itself")
    }
}

struct Way {
    cut: Option<usize>,
    time: f32,
}
