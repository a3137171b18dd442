//! Lets a plain object own something of the device layer without knowing its type.
//!
//! The device layer puts its value in a table, and gives the object the key. The value lives as long as the key.

use std::{cell::RefCell, marker::PhantomData, rc::Rc};

/// Owns one value of the table for objects of type `Holder`.
pub struct Key<Holder> {
    index: usize,
    table: Rc<dyn Release>,
    holder: PhantomData<fn() -> Holder>,
}

/// Stands for the function of a host task, or of `encode`.
pub struct HostKey(pub Key<HostKey>);

trait Release {
    fn release(&self, index: usize);
}

impl<Holder> Drop for Key<Holder> {
    fn drop(&mut self) {
        self.table.release(self.index);
    }
}

struct Slots<T> {
    values: RefCell<Vec<Option<Rc<T>>>>,
    free: RefCell<Vec<usize>>,
}

impl<T> Release for Slots<T> {
    fn release(&self, index: usize) {
        // The value may own other keys of this table, so it must outlast the borrow.
        let _value = self.values.borrow_mut()[index].take();
        self.free.borrow_mut().push(index);
    }
}

/// There is one table for each type of holder.
pub struct SideTable<Holder, T> {
    slots: Rc<Slots<T>>,
    holder: PhantomData<fn() -> Holder>,
}

impl<Holder, T: 'static> SideTable<Holder, T> {
    pub fn new() -> Self {
        Self { slots: Rc::new(Slots { values: RefCell::default(), free: RefCell::default() }), holder: PhantomData }
    }

    pub fn insert(&self, value: Rc<T>) -> Key<Holder> {
        let mut values = self.slots.values.borrow_mut();
        let index = self.slots.free.borrow_mut().pop().unwrap_or(values.len());
        if index == values.len() {
            values.push(None);
        }
        values[index] = Some(value);
        Key { index, table: self.slots.clone(), holder: PhantomData }
    }

    pub fn get(&self, key: &Key<Holder>) -> Rc<T> {
        self.slots.values.borrow()[key.index].clone().expect("a value lives as long as its key")
    }

    pub fn values(&self) -> Vec<Rc<T>> {
        self.slots.values.borrow().iter().flatten().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Link(#[expect(dead_code, reason = "it is only dropped")] Option<Key<Link>>);

    #[test]
    fn a_value_goes_with_its_key_and_takes_its_own_keys_along() {
        let table = SideTable::<Link, Link>::new();
        let inner = Rc::new(Link(None));
        let outer = table.insert(Rc::new(Link(Some(table.insert(inner.clone())))));
        assert_eq!(Rc::strong_count(&inner), 2);
        drop(outer);
        assert_eq!(Rc::strong_count(&inner), 1);
        let key = table.insert(inner.clone());
        assert!(Rc::ptr_eq(&table.get(&key), &inner));
    }
}
