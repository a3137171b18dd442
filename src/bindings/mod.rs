//! The exports that the npm package calls. They only translate: the package has checked the types of their arguments.

mod buffers;
mod convert;
mod graphs;
mod handles;
mod runtime;
mod wire;
