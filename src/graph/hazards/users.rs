//! The last writer of some bytes, and their readers since.

/// The work on some bytes that still matters.
#[derive(Clone, Default)]
pub struct Users {
    pub writer: Option<u32>,
    /// Since that writer, ascending.
    pub readers: Vec<u32>,
}

impl Users {
    pub fn writer(work: u32) -> Self {
        Self { writer: Some(work), readers: Vec::new() }
    }

    pub fn record(&mut self, work: u32, writes: bool) {
        if writes {
            *self = Self::writer(work);
        } else if self.readers.last() != Some(&work) {
            self.readers.push(work);
        }
    }

    /// Lists those that conflict with an access, from the work numbered `since` on.
    pub fn list_conflicts(&self, writes: bool, since: u32, found: &mut Vec<u32>) {
        found.extend(self.writer.filter(|writer| *writer >= since));
        if writes {
            found.extend(&self.readers[self.readers.partition_point(|reader| *reader < since)..]);
        }
    }
}
