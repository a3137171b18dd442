//! One text as the user gave it, and the others that it may refer to.

use std::rc::Rc;

#[derive(Debug)]
pub struct File {
    /// For errors. A text that the user did not name has one in angle brackets.
    pub name: String,
    pub text: String,
    /// All that it imports, directly or not: each text once, after its own imports.
    pub imports: Vec<Rc<File>>,
}

impl File {
    pub fn new(name: &str, text: &str, direct_imports: &[Rc<File>]) -> Rc<Self> {
        let mut imports = Vec::<Rc<File>>::new();
        for file in direct_imports.iter().flat_map(|direct| direct.imports.iter().chain([direct])) {
            if !imports.iter().any(|known| known.has_text_of(file)) {
                imports.push(file.clone());
            }
        }
        Rc::new(Self { name: name.into(), text: text.into(), imports })
    }

    /// Whether the other's declarations are in scope here.
    pub fn sees(&self, other: &File) -> bool {
        self.has_text_of(other) || self.imports.iter().any(|import| import.has_text_of(other))
    }

    fn has_text_of(&self, other: &File) -> bool {
        std::ptr::eq(self, other) || self.text == other.text
    }
}
