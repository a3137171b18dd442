use super::Hazards;
use crate::{
    task::Access,
    testing::{Bytes, Random},
};

#[test]
fn hazards_order_every_conflict_and_nothing_else() {
    for seed in 0..500 {
        let (mut random, mut hazards) = (Random(seed), Hazards::default());
        // For each piece of work: the bytes that it touches, those that it writes, and a bit for all that it follows.
        let mut history: Vec<(Bytes, Bytes, u32)> = Vec::new();
        for work in 0..24 {
            let (mut accesses, mut touched, mut written) = (Vec::new(), 0, 0);
            for _ in 0..=random.below(3) {
                let ((view, bytes), writes) = (random.view(), random.one_in(2));
                accesses.push(Access { writes, ..Access::read(&view) });
                touched |= bytes;
                written |= if writes { bytes } else { 0 };
            }
            let conflicts = |earlier: u32| {
                let (their_touched, their_written, _) = history[earlier as usize];
                written & their_touched != 0 || touched & their_written != 0
            };
            let edges = hazards.visit(work, &accesses);
            assert!(edges.iter().all(|earlier| conflicts(*earlier)), "a needless edge to {work}, seed {seed}");
            let follows = edges.iter().fold(0, |all, earlier| all | 1 << earlier | history[*earlier as usize].2);
            let missed = (0..work).find(|earlier| conflicts(*earlier) && follows >> earlier & 1 == 0);
            assert_eq!(missed, None, "no path to {work}, seed {seed}");
            history.push((touched, written, follows));
        }
    }
}
