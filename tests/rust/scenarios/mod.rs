//! Five scenarios that restate graph tests of Intel's DPC++, each in both styles.

mod blocks;
mod fills;
mod reductions;
mod subgraphs;
mod update;
