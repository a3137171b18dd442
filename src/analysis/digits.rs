//! Arithmetic on the low and the high digits of an index, as in `i / N * N + (i % N ^ j)`.
//!
//! An index is often a multiple of the item's row, and a place within that. An operator that works below some modulus
//! changes only the place, if the row's multiple is one of that modulus too.

use super::affine::{Affine, Interval, Term};
use crate::ir::BinaryOperator::{self, *};

/// What an operator does with its left operand, given its right one.
#[derive(Clone, Copy)]
enum Digits {
    Quotient,
    Remainder,
    RoundsDown,
    /// It changes only the remainder.
    Mixes,
}

fn digits(operator: BinaryOperator, right: Affine) -> Option<(Digits, i64)> {
    let is_low_mask = |mask: u32| mask & mask.wrapping_add(1) == 0;
    let Interval(least, most) = right.bounds;
    Some(match (operator, right.point()) {
        (Divide, Some(divisor @ 1..)) => (Digits::Quotient, divisor),
        (ShiftRight, Some(bits @ 0..32)) => (Digits::Quotient, 1 << bits),
        (Remainder, Some(divisor @ 1..)) => (Digits::Remainder, divisor),
        (And, Some(mask @ 0..)) if is_low_mask(mask as u32) => (Digits::Remainder, i64::from(mask as u32) + 1),
        (And, Some(mask)) if is_low_mask(!(mask as u32)) => (Digits::RoundsDown, i64::from(!(mask as u32)) + 1),
        (Xor | Or, _) if right.is_faithful() && least >= 0 => {
            (Digits::Mixes, (most as u64 + 1).next_power_of_two() as i64)
        }
        _ => return None,
    })
}

/// The modulus at which the operator cuts its left operand, if it does.
pub fn modulus(operator: BinaryOperator, right: Affine) -> Option<u32> {
    digits(operator, right)?.1.try_into().ok()
}

/// The result of an operator, where this knows more than `Affine::apply`.
pub fn apply(left: Affine, operator: BinaryOperator, right: Affine, extents: [u32; 3]) -> Option<Affine> {
    if matches!(operator, Xor | Or) && right.bounds.1 > left.bounds.1 {
        return apply(right, operator, left, extents);
    }
    let (digits, modulus) = digits(operator, right).filter(|_| left.point().is_none())?;
    let (row, place) = split(left, modulus, extents)?;
    let has_row = row.bounds.1 > 0;
    let Interval(least, most) = place.bounds;
    let rounded = |number: i64| number / modulus * modulus;
    let within = |least, most| Affine::within(Interval(least, most), None);
    let value = match digits {
        Digits::Quotient if has_row => divided(row, modulus).plus(within(least / modulus, most / modulus)),
        Digits::Remainder if has_row => place.modulo(modulus, false, extents),
        Digits::RoundsDown => row.plus(within(rounded(least), rounded(most))),
        Digits::Mixes => row.plus(within(rounded(least), rounded(most) + modulus - 1)),
        _ => return None,
    };
    Affine { signed: left.signed, ..value }.if_small()
}

/// `left - left % modulus`, where `operator` and `right` give that remainder.
pub fn less_its_remainder(left: Affine, operator: BinaryOperator, right: Affine, extents: [u32; 3]) -> Option<Affine> {
    let (Digits::Remainder, modulus) = digits(operator, right)? else { return None };
    let (row, place) = split(left, modulus, extents)?;
    let Interval(least, most) = place.bounds;
    let rounded = Interval(least / modulus * modulus, most / modulus * modulus);
    Some(Affine { signed: left.signed, ..row.plus(Affine::within(rounded, None)) })
}

/// Into the multiples of y and z, which `modulus` divides, and the rest, which is not negative.
fn split(number: Affine, modulus: i64, extents: [u32; 3]) -> Option<(Affine, Affine)> {
    if !number.is_faithful() || number.bounds.0 < 0 {
        return None;
    }
    let mut row = Affine::exactly(0, None);
    let mut place = number;
    for axis in (1..3).filter(|axis| number.terms[*axis].scale != 0) {
        let term = std::mem::take(&mut place.terms[axis]);
        if term.scale < 0 || term.scale % modulus != 0 || !term.is_unshifted() {
            return None;
        }
        row.terms[axis] = term;
        row.bounds.1 += term.bounds(Interval::below(extents[axis]), extents[axis])?.1;
    }
    if place.terms != number.terms {
        place.bounds = place.terms[0].bounds(Interval::below(extents[0]), extents[0])?.plus(place.constant);
    }
    (place.bounds.0 >= 0).then_some((row, place))
}

fn divided(row: Affine, modulus: i64) -> Affine {
    let terms = row.terms.map(|term| Term { scale: term.scale / modulus, ..term });
    Affine { terms, bounds: Interval(0, row.bounds.1 / modulus), ..row }
}
