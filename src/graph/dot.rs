//! A graph in Graphviz's language.

use super::model::{Command, Graph, Operation};
use crate::util::put;

impl Graph {
    /// Automatic edges are dashed. Each subgraph and body is drawn once, in a box that its nodes point to.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph {\n  node [shape=box];\n");
        let mut graphs = vec![self.clone()];
        let mut next = 0;
        while let Some(graph) = graphs.get(next).cloned() {
            let mut links = String::new();
            text.push_str(&if next > 0 { format!("  subgraph cluster_{next} {{\n") } else { String::new() });
            for node in graph.nodes() {
                let index = node.index;
                let stored = &graph.0.nodes.borrow()[index as usize];
                put!(text, "  n{next}_{index} [label=\"{}\"];\n", escape(&node.name()));
                for earlier in node.predecessors() {
                    let style = if stored.after.contains(&earlier.index) { "" } else { " [style=dashed]" };
                    put!(text, "  n{next}_{} -> n{next}_{index}{style};\n", earlier.index);
                }
                let published = stored.command.published_graph();
                for child in stored.command.children().iter().chain(&published).filter(|child| !child.is_empty()) {
                    let position = crate::util::intern(&mut graphs, child.clone());
                    put!(links, "  n{next}_{index} -> n{position}_0 [style=dotted, arrowhead=none];\n");
                }
            }
            put!(text, "{}{links}", if next > 0 { "  }\n" } else { "" });
            next += 1;
        }
        text + "}\n"
    }
}

impl Command {
    /// The graph that an executable was made from.
    fn published_graph(&self) -> Option<Graph> {
        let Operation::Executable(executable) = &*self.operation else { return None };
        Some(executable.current().ok()?.entries.first()?.node.as_ref()?.graph.clone())
    }
}

fn escape(label: &str) -> String {
    let mut text = String::new();
    for character in label.chars() {
        match character {
            '"' | '\\' => put!(text, "\\{character}"),
            '&' => text.push_str("&amp;"),
            '\n' => text.push_str("\\n"),
            _ => text.push(if character.is_control() { ' ' } else { character }),
        }
    }
    text
}
