//! Moves bytes between the host and the GPU, whatever their offset, length and gaps.

use js_sys::Uint8Array;

use super::{Runtime, journal::Effect, memory::Memory, queue::Item, signal::Signal, upload::Bytes};
use crate::{Buffer, Result, Type, error::ensure, graph};

/// Copies a read's bytes, which are in the GPU's layout and last only for the call, and gives its result.
pub type Take = Box<dyn FnOnce(&Type, &Uint8Array) -> Uint8Array>;

enum Destination {
    Caller(Signal<Uint8Array>),
    /// The buffer's own array, as this submission left it.
    HostMemory(u64),
}

pub struct Read {
    pub buffer: Buffer,
    pub staging: Memory,
    pub mapped: Signal,
    destination: Destination,
    take: Take,
    backing: std::rc::Rc<super::memory::Backing>,
}

impl Read {
    pub fn is_proven(&self) -> bool {
        self.staging.exists.has_succeeded() && self.backing.memory.exists.has_succeeded()
    }

    pub fn mapped_bytes(&self) -> u64 {
        u64::from(self.buffer.view.rounded(Type::U32).span().len() as u32).max(8)
    }
}

pub fn to_host() -> Take {
    Box::new(Type::array_to_host)
}

pub fn to_vec<T: bytemuck::Pod>(bytes: &Uint8Array) -> Vec<T> {
    let mut values = vec![T::zeroed(); bytes.length() as usize / size_of::<T>()];
    bytes.copy_to(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Passes the bytes through wasm memory in pieces, since that never shrinks.
fn restrided(bytes: &Uint8Array, from: u32, to: u32, convert: &dyn Fn(&[u8]) -> Vec<u8>) -> Uint8Array {
    let (count, each) = (bytes.length() / from, (1 << 16) / from + 1);
    let result = Uint8Array::new_with_length(count * to);
    for start in (0..count).step_by(each as usize) {
        let end = count.min(start + each);
        result.subarray(start * to, end * to).copy_from(&convert(&bytes.subarray(start * from, end * from).to_vec()));
    }
    result
}

impl Type {
    /// Only vectors of three are laid out differently on the two sides.
    pub(super) fn array_to_gpu(&self, bytes: &Uint8Array) -> Uint8Array {
        match (self.host_stride(), self.stride()) {
            (from, to) if from == to => bytes.clone(),
            (from, to) => restrided(bytes, from, to, &|piece| self.to_gpu(piece).into()),
        }
    }

    pub(super) fn array_to_host(&self, bytes: &Uint8Array) -> Uint8Array {
        match (self.stride(), self.host_stride()) {
            (from, to) if from == to => bytes.slice(0, bytes.length()),
            (from, to) => restrided(bytes, from, to, &|piece| self.to_host(piece).into()),
        }
    }
}

impl Buffer {
    /// Whether the queue can write it as it is.
    fn is_in_words(&self) -> bool {
        let span = self.view.span();
        let ends_well = span.end.is_multiple_of(4) || span.end == self.allocation.bytes;
        self.view.is_dense() && span.start.is_multiple_of(4) && ends_well && !self.must_spare_padding()
    }

    pub(super) fn must_spare_padding(&self) -> bool {
        self.allocation.shares_padding.get() && self.ty().has_padding()
    }

    pub(super) fn check_host_bytes(&self, bytes: &Uint8Array) -> Result {
        let (given, stride, ty) = (bytes.length(), self.ty().host_stride(), self.ty());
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

impl Runtime {
    fn copy_item(&self, from: &Buffer, to: &Buffer) -> Result<Item> {
        let bound = self.prepare_eager(&graph::copy(from, to)?)?;
        Ok(Self::eager_run(bound.clone(), bound.words()))
    }

    /// What it takes to write the buffer from bytes in the host's layout.
    pub(super) fn write_items(&self, buffer: &Buffer, bytes: &Uint8Array) -> Result<Vec<Item>> {
        buffer.check_host_bytes(bytes)?;
        let bytes = buffer.ty().array_to_gpu(bytes);
        if buffer.is_empty() {
            return Ok(Vec::new());
        } else if buffer.is_in_words() {
            return Ok(vec![Item::Write(buffer.clone(), bytes)]);
        }
        let stand_in = self.stand_in(buffer)?;
        Ok(vec![Item::Write(stand_in.clone(), bytes), self.copy_item(&stand_in, buffer)?])
    }

    /// Writes a buffer that is not lent from wasm memory, with no copy between where it can.
    pub(super) fn write_slice(&self, buffer: &Buffer, bytes: &[u8]) -> Result {
        let (queue, is_as_on_gpu) = (&self.engine().order, buffer.ty().host_stride() == buffer.stride());
        let fits = !bytes.is_empty() && bytes.len() == buffer.view.span().len();
        if queue.is_blocked.get() || !fits || !is_as_on_gpu || !buffer.is_in_words() {
            return self.write_reclaimed(buffer, &bytes.into());
        }
        self.encode_write(buffer.clone(), Bytes::Slice(bytes), queue.issued.get() + 1);
        self.enqueue(Vec::new(), Vec::new());
        Ok(())
    }

    pub(super) fn read_items(&self, buffer: &Buffer, take: Take) -> Result<(Vec<Item>, Signal<Uint8Array>)> {
        let result = Signal::default();
        if buffer.view.is_dense() {
            return Ok((vec![Item::Read(buffer.clone(), take, result.clone())], result));
        }
        let stand_in = self.stand_in(buffer)?;
        Ok((vec![self.copy_item(buffer, &stand_in)?, Item::Read(stand_in, take, result.clone())], result))
    }

    pub(super) fn encode_write(&self, buffer: Buffer, bytes: Bytes, ticket: u64) {
        let (engine, Some(backing)) = (self.engine(), buffer.allocation.backing()) else { return };
        // A write lands before the whole of the next submit.
        if engine.batch.borrow().has_commands() {
            self.submit_batch();
        }
        let (memory, offset) = (&backing.memory, buffer.byte_offset());
        let upload = &mut || engine.upload(&memory.buffer, offset, bytes);
        // Asking for a verdict takes longer than a small write.
        if !memory.doubt().isolates() && !engine.has_shared_buffers.get() && !bytes.needs_pieces() {
            upload();
            return self.note(Effect::Write(buffer), Some(memory.exists.clone()), ticket);
        }
        let (exists, verdict) = (memory.exists.clone(), engine.scopes.using(upload));
        let outcome = Signal::of(Box::pin(async { exists.wait().await.and(verdict.await) }));
        self.note(Effect::Write(buffer), Some(outcome), ticket);
    }

    pub(super) fn encode_write_backs(&self) {
        let write_backs = std::mem::take(&mut self.engine().batch.borrow_mut().write_backs);
        for (buffer, ticket) in write_backs {
            self.stage_read(buffer, to_host(), Destination::HostMemory(ticket), ticket);
        }
    }

    pub(super) fn encode_read(&self, buffer: Buffer, take: Take, result: Signal<Uint8Array>, ticket: u64) {
        let doubt = buffer.allocation.backing().map(|backing| backing.memory.doubt());
        self.open_batch(doubt.filter(|doubt| doubt.isolates()).map(|doubt| doubt.signal).as_slice());
        // Whoever gets this data knows that the work before it is over, and may take its host memory to be theirs.
        self.encode_write_backs();
        self.stage_read(buffer, take, Destination::Caller(result), ticket);
    }

    fn stage_read(&self, buffer: Buffer, take: Take, destination: Destination, ticket: u64) {
        let (engine, Some(backing)) = (self.engine(), buffer.allocation.backing()) else { return };
        let span = buffer.view.rounded(Type::U32).span();
        let bytes = span.len() as u32;
        let staging = self.take_staging(bytes);
        engine.batch.borrow_mut().encoder(engine).copy_buffer_to_buffer(
            &backing.memory.buffer,
            span.start.into(),
            &staging.buffer,
            0,
            u64::from(bytes),
        );
        self.note(
            Effect::Read(Read { buffer, staging, mapped: Signal::default(), destination, take, backing }),
            None,
            ticket,
        );
    }

    /// Hands the bytes over. A read that fails tells its own caller, and no event.
    pub(super) async fn finish_read(&self, read: Read, outcome: Result) -> Result {
        self.poll_until(&read.mapped);
        let (engine, mapped) = (self.engine(), read.mapped.clone().wait().await);
        let (buffer, skipped) = (&read.buffer, read.buffer.byte_offset() % 4);
        let marks = match read.destination {
            Destination::Caller(_) => buffer.allocation.check_marks(&buffer.view),
            // The sound parts must reach the array, or its next upload would undo them.
            Destination::HostMemory(_) => Ok(()),
        };
        let marks = marks.map_err(|error| error.within(format_args!("{}", buffer.allocation.name())));
        let size = read.mapped_bytes();
        // Only the loss of the device fails the mapping of a buffer that exists.
        let is_alive = engine.check_alive().and(if read.is_proven() { mapped.clone() } else { Ok(()) });
        let bytes = is_alive.and(marks).and(outcome).and(mapped).and_then(|()| {
            let view = read
                .staging
                .buffer
                .get_mapped_range(..size)
                .map_err(|_| crate::error::error!(DeviceLost, "the device was lost during a read"))?;
            Ok((read.take)(
                buffer.ty(),
                &view.as_uint8array().subarray(skipped, skipped + buffer.view.span().len() as u32),
            ))
        });
        if bytes.is_ok() {
            read.staging.buffer.unmap();
            self.keep_staging(read.staging);
        }
        match read.destination {
            Destination::Caller(result) => {
                result.set(bytes);
                Ok(())
            }
            Destination::HostMemory(ticket) => {
                if let Err(error) = &bytes {
                    buffer.allocation.note_overwrite(&buffer.view, &Err(error.clone()));
                }
                read.backing.loans.give_back(bytes, ticket)
            }
        }
    }
}
