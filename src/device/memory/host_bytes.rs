//! JavaScript's arrays of bytes: between the host's layout and the GPU's, and between a part and its allocation.

use js_sys::Uint8Array;

use crate::{Buffer, Result, Type, error::ensure};

/// Bytes pass through wasm memory in pieces of about this size, since that never shrinks.
const PIECE_BYTES: u32 = 1 << 16;

/// A copy of `base` in which `change` has worked on each `unit` of bytes, given the same unit of each of `others`.
fn changed<const N: usize>(
    base: &Uint8Array,
    others: [&Uint8Array; N],
    unit: u32,
    change: impl Fn(&mut [u8], [&[u8]; N]),
) -> Uint8Array {
    let piece_bytes = PIECE_BYTES.next_multiple_of(unit);
    let result = Uint8Array::new_with_length(base.length());
    for start in (0..base.length()).step_by(piece_bytes as usize) {
        let piece = |bytes: &Uint8Array| bytes.subarray(start, start.saturating_add(piece_bytes));
        let mut ours = piece(base).to_vec();
        let theirs = others.map(|other| piece(other).to_vec());
        for (target, at) in ours.chunks_mut(unit as usize).zip((0..).step_by(unit as usize)) {
            change(target, theirs.each_ref().map(|other| &other[at..at + unit as usize]));
        }
        piece(&result).copy_from(&ours);
    }
    result
}

/// `current`, with each number (or struct) that `edited` has changed from `original`. All are in the host's layout.
pub fn with_edits(current: &Uint8Array, original: &Uint8Array, edited: &Uint8Array, ty: &Type) -> Uint8Array {
    let unit = ty.host_scalar().map_or(ty.host_stride(), |scalar| scalar.size());
    changed(current, [original, edited], unit, |target, [before, after]| {
        if before != after {
            target.copy_from_slice(after);
        }
    })
}

fn copy_without_padding(ty: &Type, from: &[u8], to: &mut [u8]) {
    if matches!(ty, Type::Vector(..)) || !ty.has_padding() {
        let size = ty.size() as usize;
        return to[..size].copy_from_slice(&from[..size]);
    }
    for (part, offset) in ty.parts() {
        copy_without_padding(&part, &from[offset as usize..], &mut to[offset as usize..]);
    }
}

impl Buffer {
    pub(in crate::device) fn host_to_gpu(&self, bytes: &Uint8Array) -> Result<Uint8Array> {
        self.check_host_bytes(bytes)?;
        Ok(self.ty().array_to_gpu(bytes))
    }

    /// Calls `visit` with each row's bytes in `whole`, the allocation, and in `packed`, which has no gaps.
    fn pair_rows(&self, whole: &Uint8Array, packed: &Uint8Array, visit: fn(Uint8Array, Uint8Array)) {
        for number in 0..self.view.row_count() {
            let row = self.view.row(number);
            let start = number * row.len() as u32;
            visit(whole.subarray(row.start, row.end), packed.subarray(start, start + row.len() as u32));
        }
    }

    fn packed(&self, whole: &Uint8Array) -> Uint8Array {
        let packed = Uint8Array::new_with_length(self.len() * self.stride());
        self.pair_rows(whole, &packed, |row, packed_row| packed_row.set(&row, 0));
        packed
    }

    /// This part of the allocation's bytes, in the host's layout.
    pub(in crate::device) fn gather(&self, whole: &Uint8Array) -> Uint8Array {
        self.ty().array_to_host(&self.packed(whole))
    }

    /// The reverse.
    pub(in crate::device) fn scatter(&self, bytes: &Uint8Array, whole: &Uint8Array) {
        let mut packed = self.ty().array_to_gpu(bytes);
        if self.must_spare_padding() {
            let store = |target: &mut [u8], [element]: [&[u8]; 1]| copy_without_padding(self.ty(), element, target);
            packed = changed(&self.packed(whole), [&packed], self.stride(), store);
        }
        self.pair_rows(whole, &packed, |row, packed_row| row.set(&packed_row, 0));
    }
}

pub fn to_vec<T: bytemuck::Pod>(bytes: &Uint8Array) -> Vec<T> {
    let mut values = vec![T::zeroed(); bytes.length() as usize / size_of::<T>()];
    bytes.copy_to(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Converts elements of `from` bytes to elements of `to` bytes.
fn restrided(bytes: &Uint8Array, from: u32, to: u32, convert: &dyn Fn(&[u8]) -> Vec<u8>) -> Uint8Array {
    let count = bytes.length() / from;
    let each = PIECE_BYTES / from + 1;
    let result = Uint8Array::new_with_length(count * to);
    for start in (0..count).step_by(each as usize) {
        let end = count.min(start + each);
        result.subarray(start * to, end * to).copy_from(&convert(&bytes.subarray(start * from, end * from).to_vec()));
    }
    result
}

impl Type {
    /// Only vectors of three are laid out differently on the two sides.
    pub(in crate::device) fn array_to_gpu(&self, bytes: &Uint8Array) -> Uint8Array {
        match (self.host_stride(), self.stride()) {
            (from, to) if from == to => bytes.clone(),
            (from, to) => restrided(bytes, from, to, &|piece| self.to_gpu(piece).into()),
        }
    }

    pub(in crate::device) fn array_to_host(&self, bytes: &Uint8Array) -> Uint8Array {
        match (self.stride(), self.host_stride()) {
            (from, to) if from == to => bytes.slice(0, bytes.length()),
            (from, to) => restrided(bytes, from, to, &|piece| self.to_host(piece).into()),
        }
    }
}

impl Buffer {
    /// Whether the queue can write it as it is.
    pub(in crate::device) fn is_in_words(&self) -> bool {
        let span = self.view.span();
        let ends_well = span.end.is_multiple_of(4) || span.end == self.allocation.bytes;
        self.view.is_dense() && span.start.is_multiple_of(4) && ends_well && !self.must_spare_padding()
    }

    fn must_spare_padding(&self) -> bool {
        self.allocation.shares_padding.get() && self.ty().has_padding()
    }

    pub(in crate::device) fn check_host_bytes(&self, bytes: &Uint8Array) -> Result {
        let given = bytes.length();
        let ty = self.ty();
        let stride = ty.host_stride();
        let unit = ty.host_scalar().map_or(stride, |scalar| scalar.size());
        ensure!(
            given == self.len() * stride,
            Range,
            "{} elements of {ty} take an array of length {}, not {}",
            self.len(),
            self.len() * stride / unit,
            given / unit
        );
        Ok(())
    }
}
