//! The one error type, with a stable code for programs and a message for people.

use std::{fmt, rc::Rc};

/// The stable kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// The browser has no WebGPU, or no adapter.
    NoWebGpu,
    /// A kernel's source is wrong.
    Compile,
    /// An argument or option is missing, unknown or malformed.
    Argument,
    /// A buffer has the wrong element type.
    Type,
    /// A slice, region, shape or launch range is wrong.
    Range,
    /// A limit of the device or of the runtime would be passed.
    Limit,
    /// The device lacks a feature.
    Feature,
    /// An edge would close a cycle.
    Cycle,
    /// An update does not fit the executable.
    Update,
    /// The call is not allowed while recording, or only then.
    Recording,
    /// The resource was disposed.
    Disposed,
    /// The resource belongs to another runtime or graph.
    Foreign,
    /// The device is gone.
    DeviceLost,
    /// Work failed on the GPU.
    Gpu,
    /// A host task failed.
    HostTask,
    /// A kernel's `assert` failed, in debug mode.
    Assert,
}

impl Code {
    /// The code as JavaScript sees it.
    pub fn name(self) -> &'static str {
        match self {
            Code::NoWebGpu => "no-webgpu",
            Code::Compile => "compile",
            Code::Argument => "argument",
            Code::Type => "type",
            Code::Range => "range",
            Code::Limit => "limit",
            Code::Feature => "feature",
            Code::Cycle => "cycle",
            Code::Update => "update",
            Code::Recording => "recording",
            Code::Disposed => "disposed",
            Code::Foreign => "foreign",
            Code::DeviceLost => "device-lost",
            Code::Gpu => "gpu",
            Code::HostTask => "host-task",
            Code::Assert => "assert",
        }
    }
}

/// What went wrong, and how to mend it.
#[derive(Clone, Debug)]
pub struct Error(Rc<Facts>);

#[derive(Clone, Debug)]
struct Facts {
    code: Code,
    message: String,
    location: Option<Location>,
    #[cfg_attr(not(feature = "bindings"), allow(dead_code))]
    cause: Option<Thrown>,
}

/// What JavaScript threw.
#[cfg(target_arch = "wasm32")]
type Thrown = wasm_bindgen::JsValue;
#[cfg(not(target_arch = "wasm32"))]
type Thrown = std::convert::Infallible;

/// The place in a source that an error is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The source's name, or else `<kernel>`, `<shader>` or `<module>`.
    pub file: String,
    /// Counted from one.
    pub line: u32,
    /// Counted from one, in UTF-16 code units, as editors and JavaScript count.
    pub column: u32,
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.code() == other.code() && self.message() == other.message()
    }
}

/// The result of any call that can fail.
pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// Makes an error, for instance in a host task.
    #[inline(never)]
    pub fn new(code: Code, message: impl fmt::Display) -> Self {
        Self(Rc::new(Facts { code, message: message.to_string(), location: None, cause: None }))
    }

    /// The kind of error.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// Names the cause and the mend.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where a compile error or a failed `assert` lies, if that is known.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self(Rc::new(Facts { location: Some(location), ..Facts::clone(&self.0) }))
    }

    /// Puts `place` before the message.
    pub(crate) fn within(self, place: fmt::Arguments) -> Self {
        self.reworded(self.code(), format_args!("{place}: {self}"))
    }

    pub(crate) fn reworded(&self, code: Code, message: fmt::Arguments) -> Self {
        Self(Rc::new(Facts { code, message: message.to_string(), ..Facts::clone(&self.0) }))
    }

    /// Keeps what JavaScript threw.
    pub(crate) fn caused_by(self, cause: Thrown) -> Self {
        Self(Rc::new(Facts { cause: Some(cause), ..Facts::clone(&self.0) }))
    }

    #[cfg(feature = "bindings")]
    pub(crate) fn cause(&self) -> Option<&Thrown> {
        self.0.cause.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($code:ident, $($message:tt)+) => { $crate::Error::new($crate::Code::$code, format_args!($($message)+)) };
    ($code:expr, $($message:tt)+) => { $crate::Error::new($code, format_args!($($message)+)) };
}

macro_rules! bail {
    ($($error:tt)+) => { return Err($crate::error::error!($($error)+)) };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure, error};
