//! Source text to a syntax tree with resolved names: the whole grammar of WGSL, with our attributes and type parameters.
//!
//! The parser is our own, as naga refuses those additions and would more than double the download. No tree is deeper
//! than `MAX_DEPTH`, so later stages may recurse freely.

mod cursor;
mod declarations;
mod expressions;
mod file;
mod lexer;
mod resolve;
mod source;
mod statements;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tree;

pub use file::File;
pub use source::{Source, Span};
pub(crate) use tree::reject;
pub use tree::{Kind, MAX_DEPTH, NodeId, Tree};

/// A text that imports nothing. `name` stands for it in errors.
pub fn parse(text: &str, name: &str) -> crate::Result<Tree> {
    parse_file(&File::new(name, text, &[]))
}

/// One tree for the file and its imports. Each of those has been parsed alone, so none runs on into the next.
pub fn parse_file(file: &std::rc::Rc<File>) -> crate::Result<Tree> {
    let source = Source::new(file)?;
    let tokens = lexer::tokenize(&source)?;
    let mut tree = Tree::new(source);
    declarations::module(&mut cursor::Cursor::new(&mut tree, tokens))?;
    resolve::resolve(&mut tree)?;
    Ok(tree)
}
