//! A result that comes later, and that many may wait for.

use std::{
    cell::RefCell,
    future::poll_fn,
    pin::Pin,
    rc::Rc,
    task::{Poll, Waker},
};

use crate::Result;

pub type LocalFuture<T> = Pin<Box<dyn Future<Output = T>>>;

/// One function for every future, as each instance of the executor's costs wasm.
pub fn spawn(future: LocalFuture<()>) {
    js_sys::futures::spawn_local(future);
}

#[derive(Default)]
pub struct Waiters(RefCell<Vec<Waker>>);

impl Waiters {
    pub async fn until(&self, is_ready: &dyn Fn() -> bool) {
        let poll = |context: &mut std::task::Context| {
            if is_ready() {
                return Poll::Ready(());
            }
            self.0.borrow_mut().push(context.waker().clone());
            Poll::Pending
        };
        poll_fn(poll).await;
    }

    pub fn wake(&self) {
        self.0.take().into_iter().for_each(Waker::wake);
    }
}

struct State<T> {
    result: RefCell<Option<Result<T>>>,
    waiters: Waiters,
}

pub struct Signal<T = ()>(Rc<State<T>>);

impl<T> Clone for Signal<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Signal<T> {
    fn default() -> Self {
        Self(Rc::new(State { result: RefCell::default(), waiters: Waiters::default() }))
    }
}

impl<T> PartialEq for Signal<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Clone + 'static> Signal<T> {
    pub fn of(future: LocalFuture<Result<T>>) -> Self {
        let signal = Self::default();
        let setter = signal.clone();
        spawn(Box::pin(async move { setter.set(future.await) }));
        signal
    }

    /// Only the first result counts.
    pub fn set(&self, result: Result<T>) {
        self.0.result.borrow_mut().get_or_insert(result);
        self.0.waiters.wake();
    }

    pub fn peek(&self) -> Option<Result<T>> {
        self.0.result.borrow().clone()
    }

    pub fn has_failed(&self) -> bool {
        matches!(*self.0.result.borrow(), Some(Err(_)))
    }

    pub fn has_succeeded(&self) -> bool {
        matches!(*self.0.result.borrow(), Some(Ok(_)))
    }

    pub async fn wait(self) -> Result<T> {
        loop {
            if let Some(result) = self.peek() {
                return result;
            }
            self.0.waiters.until(&|| self.0.result.borrow().is_some()).await;
        }
    }
}
