//! What is known of an integer in a kernel, in terms of the item's own coordinates.
//!
//! The true value equals the modelled one modulo 2³². Operations that do not respect that first ask for `is_faithful`.

use crate::ir::BinaryOperator;

/// Past this, products could overflow, and no index is in bounds anyway.
const LARGEST: i64 = 1 << 33;

/// From the first number to the second, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval(pub i64, pub i64);

impl Interval {
    /// The coordinates along an axis.
    pub fn below(extent: u32) -> Self {
        Self(0, i64::from(extent.max(1)) - 1)
    }

    /// What both have, if anything.
    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self(self.0.max(other.0), self.1.min(other.1))).filter(|both| both.0 <= both.1)
    }

    pub fn point(self) -> Option<i64> {
        (self.0 == self.1).then_some(self.0)
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    pub fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn times(self, factor: i64) -> Self {
        let (a, b) = (self.0.saturating_mul(factor), self.1.saturating_mul(factor));
        Self(a.min(b), a.max(b))
    }
}

/// `scale × (coordinate + offset)`, for one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Term {
    pub scale: i64,
    pub offset: Interval,
    /// The sum in brackets holds only modulo the axis's extent.
    pub wrapped: bool,
    /// What stands in brackets is known to lie within the extent.
    pub inside: bool,
}

impl Term {
    /// It is a multiple of the coordinate itself.
    pub fn is_unshifted(self) -> bool {
        self.offset == Interval(0, 0) && !self.wrapped
    }

    /// For these coordinates of an axis of this extent.
    pub fn bounds(self, coordinates: Interval, extent: u32) -> Option<Interval> {
        let shifted = coordinates.plus(self.offset);
        let in_brackets = match (self.wrapped, self.inside) {
            (false, false) => shifted,
            (false, true) => shifted.meet(Interval::below(extent))?,
            (true, true) => Interval::below(extent),
            (true, false) => return None,
        };
        Some(in_brackets.times(self.scale)).filter(|bounds| -LARGEST <= bounds.0 && bounds.1 <= LARGEST)
    }
}

/// The sum of three terms and a constant, which lies within `bounds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    pub terms: [Term; 3],
    pub constant: Interval,
    pub bounds: Interval,
    /// Unknown for a literal with no suffix.
    pub signed: Option<bool>,
}

impl Affine {
    pub fn within(bounds: Interval, signed: Option<bool>) -> Self {
        Self { terms: Default::default(), constant: bounds, bounds, signed }
    }

    pub fn exactly(value: i64, signed: Option<bool>) -> Self {
        Self::within(Interval(value, value), signed)
    }

    pub fn coordinate(axis: usize, extent: u32) -> Self {
        let mut value = Self::exactly(0, Some(false));
        if extent > 1 {
            value.terms[axis] = Term { scale: 1, inside: true, ..Term::default() };
            value.bounds.1 = i64::from(extent) - 1;
        }
        value
    }

    pub fn point(&self) -> Option<i64> {
        self.bounds.point().filter(|_| self.is_faithful())
    }

    pub fn is_faithful(&self) -> bool {
        let (low, high) = match self.signed {
            Some(true) => (i32::MIN.into(), i32::MAX.into()),
            Some(false) => (0, u32::MAX.into()),
            None => (-LARGEST, LARGEST),
        };
        low <= self.bounds.0 && self.bounds.1 <= high
    }

    /// As one coordinate and an offset, if it is no more than that.
    pub fn along_axis(&self, extents: [u32; 3]) -> Option<(usize, Term)> {
        let mut axes = (0..3).filter(|axis| self.terms[*axis].scale != 0);
        let axis = axes.next().filter(|axis| self.terms[*axis].scale == 1)?;
        let inside = self.bounds.0 >= 0 && self.bounds.1 < extents[axis].into();
        let term = Term { offset: self.terms[axis].offset.plus(self.constant), inside, ..self.terms[axis] };
        axes.next().is_none().then_some((axis, term))
    }

    fn on_axis(axis: usize, term: Term, bounds: Interval, extents: [u32; 3]) -> Self {
        let mut value = Self { bounds, ..Self::exactly(0, None) };
        value.terms[axis] = Term { inside: bounds.0 >= 0 && bounds.1 < extents[axis].into(), ..term };
        value
    }

    fn scaled(mut self, factor: i64, extents: [u32; 3]) -> Option<Self> {
        if let Some((axis, term)) = self.along_axis(extents) {
            self = Self::on_axis(axis, term, self.bounds, extents);
        }
        for term in &mut self.terms {
            term.scale = term.scale.checked_mul(factor).filter(|scale| scale.abs() <= LARGEST)?;
        }
        Self { constant: self.constant.times(factor), bounds: self.bounds.times(factor), ..self }.if_small()
    }

    pub fn if_small(self) -> Option<Self> {
        let small = |interval: Interval| -LARGEST <= interval.0 && interval.1 <= LARGEST;
        (small(self.bounds) && small(self.constant) && self.terms.iter().all(|term| small(term.offset))).then_some(self)
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.bounds = self.bounds.plus(other.bounds);
        self.constant = self.constant.plus(other.constant);
        for (ours, theirs) in self.terms.iter_mut().zip(other.terms).filter(|pair| pair.1.scale != 0) {
            if ours.scale != 0 {
                return Self::within(self.bounds, None);
            }
            *ours = theirs;
        }
        self
    }

    /// One of the two.
    pub fn either(self, other: Self, extents: [u32; 3]) -> Self {
        let bounds = self.bounds.hull(other.bounds);
        let value = match (self.along_axis(extents), other.along_axis(extents)) {
            (Some((axis, ours)), Some((theirs_axis, theirs))) if axis == theirs_axis => {
                let near = |term: Term| nearest(term.offset, extents[axis]);
                let wrapped =
                    ours.wrapped || theirs.wrapped || near(ours) != ours.offset || near(theirs) != theirs.offset;
                Self::on_axis(axis, Term { offset: near(ours).hull(near(theirs)), wrapped, ..ours }, bounds, extents)
            }
            _ => Self::within(bounds, None),
        };
        Self { signed: self.signed.or(other.signed), ..value }
    }

    /// This constant as an offset from the coordinate, where `probe` is known to equal `value`.
    pub fn given(self, probe: Self, value: i64, extents: [u32; 3]) -> Self {
        match (self.point(), probe.along_axis(extents).filter(|_| probe.is_faithful())) {
            (Some(point), Some((axis, term))) => {
                let offset = term.offset.plus(Interval(point - value, point - value));
                Self { signed: self.signed, ..Self::on_axis(axis, Term { offset, ..term }, self.bounds, extents) }
            }
            _ => self,
        }
    }

    /// The same with tighter bounds, where `probe` is known to differ from `value`.
    pub fn given_other(mut self, probe: Self, value: i64, extents: [u32; 3]) -> Self {
        let exact_offset = |number: Self| {
            let (axis, term) = number.along_axis(extents).filter(|(_, term)| !term.wrapped)?;
            Some((axis, term.offset.point()?))
        };
        if let (Some((axis, ours)), Some((probe_axis, theirs))) = (exact_offset(self), exact_offset(probe))
            && axis == probe_axis
            && probe.is_faithful()
            && self.bounds.point().is_none()
        {
            let excluded = value + ours - theirs;
            self.bounds.0 += i64::from(self.bounds.0 == excluded);
            self.bounds.1 -= i64::from(self.bounds.1 == excluded);
        }
        self
    }

    fn limited(self, limit: Self, upper: bool, extents: [u32; 3]) -> Self {
        let pick = if upper { i64::min } else { i64::max };
        let bounds = Interval(pick(self.bounds.0, limit.bounds.0), pick(self.bounds.1, limit.bounds.1));
        match (self.along_axis(extents), limit.point()) {
            (Some((axis, mut term)), Some(limit)) if !term.wrapped => {
                let last = i64::from(extents[axis]) - 1;
                if upper {
                    term.offset.0 = term.offset.0.min(limit - last);
                } else {
                    term.offset.1 = term.offset.1.max(limit);
                }
                Self::on_axis(axis, term, bounds, extents)
            }
            (None, None) if self.point().is_some() => limit.limited(self, upper, extents),
            _ => Self::within(bounds, None),
        }
    }

    pub fn modulo(self, modulus: i64, keeps_sign: bool, extents: [u32; 3]) -> Self {
        let bounds = Interval(if keeps_sign && self.bounds.0 < 0 { 1 - modulus } else { 0 }, modulus - 1);
        match self.along_axis(extents) {
            _ if self.bounds.0 >= 0 && self.bounds.1 < modulus => self,
            Some((axis, term)) if i64::from(extents[axis]) == modulus => {
                let term = Term { offset: nearest(term.offset, extents[axis]), wrapped: true, ..term };
                Self::on_axis(axis, term, bounds, extents)
            }
            _ => Self::within(bounds, None),
        }
    }

    /// The least of the two if `limit` is an upper one, and else the greatest.
    pub fn limited_by(self, limit: Self, is_upper: bool, extents: [u32; 3]) -> Option<Self> {
        let are_faithful = self.is_faithful() && limit.is_faithful();
        are_faithful.then(|| Self { signed: self.signed, ..self.limited(limit, is_upper, extents) })?.if_small()
    }

    pub fn apply(mut self, operator: BinaryOperator, mut other: Self, extents: [u32; 3]) -> Option<Self> {
        use BinaryOperator::*;
        if !operator.is_shift() {
            self.signed = self.signed.or(other.signed);
            other.signed = self.signed;
        }
        let faithful = self.is_faithful() && other.is_faithful();
        let exactly = |value: i64| Self::exactly(value, None);
        let Interval(low, high) = self.bounds;
        let value = match (operator, self.point(), other.point()) {
            (Add, ..) => self.plus(other),
            (Subtract, ..) => self.plus(other.scaled(-1, extents)?),
            (Multiply, _, Some(factor)) => self.scaled(factor, extents)?,
            (Multiply, Some(factor), _) => other.scaled(factor, extents)?,
            (ShiftLeft, _, Some(bits @ 0..32)) => self.scaled(1 << bits, extents)?,
            (And, Some(a), Some(b)) => exactly(a & b),
            (And, _, Some(mask @ 0..)) if mask & (mask + 1) == 0 => self.modulo(mask + 1, false, extents),
            _ if !faithful => return None,
            (And, ..) if other.bounds.0 >= 0 => Self::within(Interval(0, other.bounds.1), None),
            (Or, Some(a), Some(b)) => exactly(a | b),
            (Xor, Some(a), Some(b)) => exactly(a ^ b),
            (Remainder, Some(a), Some(b)) => exactly(a.checked_rem(b)?),
            (Remainder, _, Some(modulus @ 1..)) => self.modulo(modulus, true, extents),
            (Divide, _, Some(by @ 1..)) => Self::within(Interval(low / by, high / by), None),
            (ShiftRight, _, Some(bits @ 0..32)) => Self::within(Interval(low >> bits, high >> bits), None),
            _ => return None,
        };
        Self { signed: self.signed, ..value }.if_small()
    }
}

/// The same offsets modulo `extent`, as near zero as they go.
pub fn nearest(offset: Interval, extent: u32) -> Interval {
    let extent = i64::from(extent.max(1));
    let shift = (offset.0 + offset.1 + extent - 1).div_euclid(2 * extent) * extent;
    offset.plus(Interval(-shift, -shift))
}
