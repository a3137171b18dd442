//! What the items of a block could share, if one thread or one workgroup ran a nest for all of them.
//!
//! An *operand* is a largest closed expression of the nest that takes a load, and that is not different for each item
//! and pass of the block.

use super::{
    dependence::{Dependence, Dependences},
    facts::Facts,
    index_form::{Axis, IndexForm, partial_form},
    nest::Nest,
    strides::near_axes,
};
use crate::{
    Type,
    ir::{BinaryOperator, ExpressionId, Indexing, Operation, StatementKind, VariableId, each_statement},
    util::{Map, Set},
};

const MOST_OPERANDS: usize = 8;
const LARGEST_OPERAND_BYTES: u32 = 64;
/// Values that are made of each other could take exponential time to follow.
const MOST_STEPS: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocking {
    /// A rectangle of items along x and y, as in a product of matrices.
    Product,
    /// Adjacent items along this axis, as in a convolution.
    Strip(usize),
}

impl Blocking {
    pub fn axes(self) -> u32 {
        match self {
            Blocking::Product => 0b11,
            Blocking::Strip(axis) => 1 << axis,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variety {
    /// The same in every pass.
    ByItem,
    /// The same for all items of the block.
    ByPass,
    /// Of a product: it differs only along this axis.
    Along(usize),
    /// Of a strip: in each pass, an item takes what its neighbour took in the one before.
    Sliding,
}

#[derive(Clone)]
pub struct Operand {
    pub expression: ExpressionId,
    pub ty: Type,
    pub variety: Variety,
    /// The innermost level's next pass loads from nearby.
    pub is_near_by_pass: bool,
}

/// The level along which operands slide.
#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub level: usize,
    /// The neighbour is the item before, and not the one after.
    pub is_reversed: bool,
}

#[derive(Clone)]
pub struct Reuse {
    pub operands: Vec<Operand>,
    /// The operand that each of these expressions is.
    pub uses: Map<ExpressionId, usize>,
    pub window: Option<Window>,
    /// Those that are left for each item and pass.
    pub own_loads: u32,
}

impl Reuse {
    pub fn count(&self, variety: Variety) -> u32 {
        self.operands.iter().filter(|operand| operand.variety == variety).count() as u32
    }
}

/// None if the items of such a block cannot make the same passes, or would share nothing.
pub fn reuse(facts: &Facts, nest: &Nest, blocking: Blocking) -> Option<Reuse> {
    let dependences = Dependences::new(facts, nest.counters());
    let find = |window| Finder::run(&dependences, nest, blocking, window);
    let differs = |axes: u32| axes & blocking.axes() != 0;
    let has_common_passes = nest.levels.iter().all(|level| !differs(level.axes()));
    let reuse = match (blocking, &nest.levels[..]) {
        // A triangle: the block makes the passes of its longest item.
        (Blocking::Product, [only]) if only.counted.direction == BinaryOperator::Add => {
            (!differs(only.start_axes) || !differs(only.end_axes)).then(|| find(None))?
        }
        _ if !has_common_passes => None,
        (Blocking::Product, _) => find(None),
        (Blocking::Strip(_), levels) => {
            // The sliding level must become the innermost.
            let first = if nest.is_unordered { 0 } else { levels.len() - 1 };
            let windows =
                (first..levels.len()).flat_map(|level| [false, true].map(|is_reversed| Window { level, is_reversed }));
            let sliding =
                windows.filter_map(|window| find(Some(window))).filter(|reuse| reuse.count(Variety::Sliding) > 0);
            sliding.min_by_key(|reuse| reuse.own_loads).or_else(|| find(None))
        }
    }?;
    let is_shared = match blocking {
        Blocking::Product => reuse.count(Variety::Along(0)) > 0 && reuse.count(Variety::Along(1)) > 0,
        Blocking::Strip(_) => reuse.count(Variety::ByPass) + reuse.count(Variety::Sliding) > 0,
    };
    is_shared.then_some(reuse)
}

struct Finder<'a> {
    dependences: &'a Dependences<'a>,
    nest: &'a Nest,
    blocking: Blocking,
    reuse: Reuse,
    followed: Set<VariableId>,
    steps: u32,
}

impl<'a> Finder<'a> {
    fn run(
        dependences: &'a Dependences<'a>,
        nest: &'a Nest,
        blocking: Blocking,
        window: Option<Window>,
    ) -> Option<Reuse> {
        let reuse = Reuse { operands: Vec::new(), uses: Map::default(), window, own_loads: 0 };
        let mut finder = Self { dependences, nest, blocking, reuse, followed: Set::default(), steps: 0 };
        nest.guards.iter().for_each(|(condition, _)| finder.search(*condition));
        each_statement(&nest.body, &mut |statement| match statement.kind {
            StatementKind::Declare { variable, .. } if dependences.closed_value(variable).is_some() => {}
            _ => statement.expressions().into_iter().for_each(|id| finder.search(*id)),
        });
        (finder.reuse.operands.len() <= MOST_OPERANDS).then_some(finder.reuse)
    }

    fn search(&mut self, id: ExpressionId) {
        let kernel = self.dependences.facts.kernel;
        let expression = &kernel[id];
        let dependence = self.dependences.of(id);
        if dependence.is_some_and(|dependence| !dependence.loads) {
            return;
        }
        let ty = expression.ty.value().map(Type::widened).filter(|ty| ty.register_size() <= LARGEST_OPERAND_BYTES);
        if let Some((ty, variety)) = ty.zip(dependence.and_then(|dependence| self.variety(id, dependence))) {
            return self.add(id, ty, variety);
        }
        self.reuse.own_loads += u32::from(expression.access().is_some_and(|access| access.action.reads()));
        match expression.variable() {
            Some(variable) if self.followed.insert(variable) => {
                self.dependences.closed_value(variable).into_iter().for_each(|value| self.search(value))
            }
            _ => expression.operands.iter().for_each(|operand| self.search(*operand)),
        }
    }

    fn variety(&mut self, id: ExpressionId, dependence: Dependence) -> Option<Variety> {
        match (dependence.axes & self.blocking.axes(), self.blocking) {
            _ if dependence.counters == 0 => Some(Variety::ByItem),
            (0, _) => Some(Variety::ByPass),
            (0b01, Blocking::Product) => Some(Variety::Along(0)),
            (0b10, Blocking::Product) => Some(Variety::Along(1)),
            (_, Blocking::Product) => None,
            (_, Blocking::Strip(axis)) => self.slides(id, axis, self.reuse.window?).then_some(Variety::Sliding),
        }
    }

    fn add(&mut self, id: ExpressionId, ty: Type, variety: Variety) {
        let kernel = self.dependences.facts.kernel;
        let known = self.reuse.operands.iter().position(|known| kernel.is_same(known.expression, id));
        self.reuse.uses.insert(id, known.unwrap_or(self.reuse.operands.len()));
        if known.is_none() {
            let is_near_by_pass = self.is_near_by_pass(id);
            self.reuse.operands.push(Operand { expression: id, ty, variety, is_near_by_pass });
        }
    }

    fn is_near_by_pass(&mut self, id: ExpressionId) -> bool {
        let facts = self.dependences.facts;
        let expression = &facts.kernel[id];
        let innermost = Axis::Counter(self.nest.levels[self.nest.levels.len() - 1].counted.counter);
        self.steps += 1;
        match expression.variable().and_then(|variable| self.dependences.closed_value(variable)) {
            _ if self.steps > MOST_STEPS => false,
            Some(value) => self.is_near_by_pass(value),
            None if expression.access().is_some_and(|access| access.index != Indexing::None) => {
                near_axes(facts, expression).contains(&innermost)
            }
            None => expression.operands.iter().any(|operand| self.is_near_by_pass(*operand)),
        }
    }

    /// Whether a closed value is a function of the sum of the coordinate and the pass, and of neither alone.
    fn slides(&mut self, id: ExpressionId, axis: usize, window: Window) -> bool {
        let expression = &self.dependences.facts.kernel[id];
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return false;
        } else if !self.moves(self.dependences.of(id), axis, window) {
            return true;
        } else if !expression.ty.is_integer() {
            return self.parts_slide(id, axis, window);
        }
        let width = expression.ty.width().unwrap_or(1) as usize;
        (0..width).all(|component| {
            let form = partial_form(&self.dependences.facts.uniformity, id, component);
            self.is_balanced(&form, axis, window) && self.rests_slide(&form, axis, window)
        })
    }

    fn moves(&self, dependence: Option<Dependence>, axis: usize, window: Window) -> bool {
        dependence.is_none_or(|dependence| (dependence.axes >> axis | dependence.counters >> window.level) & 1 != 0)
    }

    fn parts_slide(&mut self, id: ExpressionId, axis: usize, window: Window) -> bool {
        let expression = &self.dependences.facts.kernel[id];
        match expression.operation {
            Operation::Variable(variable) => {
                self.dependences.closed_value(variable).is_some_and(|value| self.slides(value, axis, window))
            }
            _ => expression.operands.iter().all(|operand| self.slides(*operand, axis, window)),
        }
    }

    fn rests_slide(&mut self, form: &IndexForm, axis: usize, window: Window) -> bool {
        form.iter().all(|term| match term.axis {
            Some(Axis::Rest(rest, component)) => {
                !self.moves(self.dependences.of_component(rest, component), axis, window)
                    || self.parts_slide(rest, axis, window)
            }
            _ => true,
        })
    }

    /// Whether the next pass changes the form as going to the neighbour does.
    fn is_balanced(&self, form: &IndexForm, axis: usize, window: Window) -> bool {
        let kernel = self.dependences.facts.kernel;
        let counted = &self.nest.levels[window.level].counted;
        let along = |wanted: Axis| form.iter().filter(move |term| term.axis == Some(wanted));
        let is_opposite = window.is_reversed == (counted.direction == BinaryOperator::Add);
        let sign = if is_opposite { u32::MAX } else { 1 };
        let by_item: Vec<_> = along(Axis::Coordinate(axis)).collect();
        let by_pass: Vec<_> = along(Axis::Counter(counted.counter)).collect();
        by_item.len() == by_pass.len()
            && by_item.iter().zip(by_pass).all(|(a, b)| {
                let mut values = a.values.iter().zip(&b.values);
                a.factor == b.factor.wrapping_mul(sign)
                    && a.values.len() == b.values.len()
                    && values.all(|((a, ours), (b, theirs))| ours == theirs && kernel.is_same(*a, *b))
            })
    }
}
