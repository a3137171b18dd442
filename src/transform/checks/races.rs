//! Loads and stores leave their item's stamp in a *shadow* of the memory, and look there for another's.
//!
//! The shadow has a cell for each run of bytes that is only ever touched whole, so items may share an element if they
//! keep to different members. Atomics never race. What goes through a pointer to workgroup memory is not seen.

use super::{
    checker::Checker,
    site::{Area, Check, Checks, Memory, Subject, Touch},
};
use crate::{
    Result, Scalar, Type,
    ir::{
        Access, Action, AddressSpace, BinaryOperator, Block, ExpressionId, Function, Indexing, Operation, Parameter,
        PathStep, Role, Statement, StatementKind, Storage, swizzle,
    },
    syntax::Span,
    util::{Map, common_divisor},
};

const AREA: Type = Type::Vector(Scalar::U32, 4);

/// The bytes that one load or store touches.
struct Location {
    memory: Memory,
    touch: Touch,
    /// The one that a report names.
    index: Option<ExpressionId>,
    /// The element's coordinates.
    point: ExpressionId,
    stride: u32,
    /// From the element to the bytes, with an index for each `PathStep::Element`.
    path: Vec<PathStep>,
    path_indices: Vec<ExpressionId>,
    size: u32,
    inside: ExpressionId,
}

type Watch<'a> = fn(&mut Checker<'a>, ExpressionId, &mut Block) -> Result;

impl<'a> Checker<'a> {
    fn is_watched(&self, parameter: usize) -> bool {
        let is_racy = matches!(self.checks, Checks::All { racy } if racy.contains(&parameter));
        is_racy || self.kernel.parameters[parameter].role == Role::Local
    }

    /// Whether the expression names a part of a `var<workgroup>`.
    pub fn is_in_workgroup_memory(&self, id: ExpressionId) -> bool {
        let root = self.kernel.root_variable(id);
        root.is_some_and(|root| matches!(self.kernel[root].storage, Storage::Var(AddressSpace::Workgroup)))
            && self.kernel[id].ty.value().is_some()
    }

    pub fn watched_access(&mut self, load: ExpressionId) -> Result<ExpressionId> {
        if !self.is_watched(self.access_of(load).parameter) {
            return Ok(load);
        }
        self.in_function(load, self.kernel[load].operands.clone(), Self::watch_access)
    }

    pub fn watched_variable(&mut self, reference: ExpressionId) -> Result<ExpressionId> {
        let (_, indices) = self.path_to(reference);
        self.in_function(reference, indices, |this, reference, block| this.watch_variable(reference, false, block))
    }

    /// A `workgroupUniformLoad` is a barrier.
    pub fn after_barrier(&mut self, load: ExpressionId) -> Result<ExpressionId> {
        self.in_function(load, vec![load], |this, value, block| {
            block.push(this.run("pass_barrier", Vec::new(), this.kernel[value].span)?);
            Ok(())
        })
    }

    /// A call of a new function, which takes these parts of the expression, runs what `watch` adds, and gives the whole.
    fn in_function(
        &mut self,
        id: ExpressionId,
        mut parts: Vec<ExpressionId>,
        watch: Watch<'a>,
    ) -> Result<ExpressionId> {
        let span = self.kernel[id].span;
        parts.retain(|part| !self.kernel[*part].is_constant);
        let mut parameters = Vec::new();
        let mut replacements = Map::default();
        for part in &parts {
            let Some(ty) = self.kernel[*part].ty.value().cloned() else { return Ok(id) };
            let (parameter, name) = self.kernel.parameter("part", ty, span)?;
            parameters.push(parameter);
            replacements.insert(*part, name);
        }
        let whole = self.kernel.replace(id, &replacements)?;
        let mut body = Block::new();
        watch(self, whole, &mut body)?;
        body.push(StatementKind::Return(Some(whole)).at(span));
        let result = self.kernel[id].ty.clone();
        let function = self.kernel.functions.add(Function { name: "watched".into(), parameters, result, body, span });
        self.kernel.add(Operation::Call(function), parts, span)
    }

    /// Its indices must have no effects.
    pub fn watch_access(&mut self, id: ExpressionId, block: &mut Block) -> Result {
        let span = self.kernel[id].span;
        let access = self.access_of(id);
        let parameter = access.parameter;
        if !self.is_watched(parameter) {
            return Ok(());
        }
        let mut path_indices = self.kernel[id].operands[..access.index_count()].to_vec();
        let index = (access.index != Indexing::None).then(|| path_indices.remove(0));
        let point = match index {
            Some(number) if access.index == Indexing::Linear => {
                let shape = self.shape_of(parameter, span)?;
                self.call("point_of", vec![number, shape], span)?
            }
            _ => self.as_point(index, span)?,
        };
        let (subject, indexing) = match (index, path_indices.first()) {
            (None, Some(_)) => (Subject::Within(parameter), Indexing::Linear),
            _ => (Subject::Parameter(parameter), access.index),
        };
        let location = Location {
            memory: Memory::Parameter(parameter),
            touch: Touch { subject, indexing, stores: access.action.writes() },
            index: index.or(path_indices.first().copied()),
            point,
            stride: if index.is_some() { self.kernel.parameter_types[parameter].stride() } else { 0 },
            size: if access.action.moves_word() { 4 } else { access.ty.size() },
            inside: self.is_inside(id)?,
            path: access.path,
            path_indices,
        };
        self.watch(location, span, block)
    }

    /// The steps from a variable to the part that a reference names, and their indices. A swizzle of several components
    /// stands for its whole vector.
    fn path_to(&self, reference: ExpressionId) -> (Vec<PathStep>, Vec<ExpressionId>) {
        let expression = &self.kernel[reference];
        let Some(&base) = expression.operands.first() else { return Default::default() };
        let (mut path, mut indices) = self.path_to(base);
        let Some(ty) = self.kernel[base].ty.value() else { return (path, indices) };
        match (&expression.operation, ty, ty.element()) {
            (Operation::Member(name), Type::Struct(structure), _) => {
                let member = structure.members.iter().filter(|member| *member.name == **name);
                path.extend(member.map(|member| PathStep::Member { name: name.to_string(), offset: member.offset }));
            }
            _ if self.is_swizzled(reference) => {}
            (Operation::Member(name), _, Some((component, width))) => {
                let offset = swizzle(name, width).map_or(0, |picked| picked[0] as u32 * component.size());
                path.push(PathStep::Member { name: name.to_string(), offset });
            }
            (_, _, Some((element, length))) => {
                path.push(PathStep::Element { stride: element.stride(), length });
                indices.push(expression.operands[1]);
            }
            _ => {}
        }
        (path, indices)
    }

    /// Whether it is a swizzle of several components.
    fn is_swizzled(&self, reference: ExpressionId) -> bool {
        let expression = &self.kernel[reference];
        matches!(&expression.operation, Operation::Member(name) if name.len() > 1)
            && self.kernel[expression.operands[0]].ty.width().is_some()
    }

    /// Its indices must have no effects.
    pub fn watch_variable(&mut self, mut reference: ExpressionId, stores: bool, block: &mut Block) -> Result {
        while self.is_swizzled(reference) {
            reference = self.kernel[reference].operands[0];
        }
        let span = self.kernel[reference].span;
        let mut root = reference;
        while let Some(base) = self.kernel[root].operands.first() {
            root = *base;
        }
        let (Some(variable), Some(ty)) = (self.kernel[root].variable(), self.kernel[reference].ty.value().cloned())
        else {
            return Ok(());
        };
        let (path, indices) = self.path_to(reference);
        let path_indices =
            indices.iter().map(|index| self.kernel.convert(*index, Type::U32)).collect::<Result<Vec<_>>>()?;
        let lengths = path.iter().filter_map(|step| match step {
            PathStep::Element { length, .. } => Some(*length),
            PathStep::Member { .. } => None,
        });
        let mut inside = self.kernel.truth(true, span)?;
        for (index, length) in path_indices.iter().zip(lengths) {
            let below = self.kernel.binary_with(*index, BinaryOperator::Less, length)?;
            inside = self.kernel.binary(inside, BinaryOperator::And, below)?;
        }
        let indexing = if indices.is_empty() { Indexing::None } else { Indexing::Linear };
        let location = Location {
            memory: Memory::Variable(variable),
            touch: Touch { subject: Subject::Own(self.kernel[root].span), indexing, stores },
            index: path_indices.first().copied(),
            point: self.as_point(None, span)?,
            stride: 0,
            path,
            path_indices,
            size: ty.size(),
            inside,
        };
        self.watch(location, span, block)
    }

    /// A load of the parameter that says where the memory's shadow is.
    fn area(&mut self, memory: Memory, granule: u32, span: Span) -> Result<ExpressionId> {
        let position = self.areas.iter().position(|area| area.memory == memory).unwrap_or(self.areas.len());
        if position == self.areas.len() {
            self.areas.push(Area { memory, granule });
            let parameter = Parameter { name: "area".into(), role: Role::Uniform, indexed: false };
            self.kernel.parameters = self.kernel.parameters.iter().cloned().chain([parameter]).collect();
            self.kernel.parameter_types.push(AREA);
        }
        let area = &mut self.areas[position];
        area.granule = common_divisor(area.granule.into(), granule.into()) as u32;
        let parameter = self.kernel.parameters.len() - self.areas.len() + position;
        let access = Access { index: Indexing::None, ..Access::of_element(parameter, Action::Load, AREA) };
        self.kernel.access(access, Vec::new(), span)
    }

    fn watch(&mut self, location: Location, span: Span, block: &mut Block) -> Result {
        let mut granule = common_divisor(location.stride.into(), location.size.into());
        let mut offset = self.kernel.zero(Type::U32, span)?;
        let mut indices = location.path_indices.into_iter();
        for step in &location.path {
            let (PathStep::Member { offset: bytes, .. } | PathStep::Element { stride: bytes, .. }) = *step;
            granule = common_divisor(granule, bytes.into());
            let mut further = self.kernel.integer(bytes, span)?;
            if matches!(step, PathStep::Element { .. }) {
                further = self.kernel.binary(
                    indices.next().expect("each array has its index"),
                    BinaryOperator::Multiply,
                    further,
                )?;
            }
            offset = self.kernel.binary(offset, BinaryOperator::Add, further)?;
        }
        let is_local = match location.memory {
            Memory::Parameter(parameter) => self.kernel.parameters[parameter].role == Role::Local,
            Memory::Variable(_) => true,
        };
        let stores = location.touch.stores;
        let bytes =
            vec![self.kernel.integer(location.stride, span)?, offset, self.kernel.integer(location.size, span)?];
        let arguments = vec![
            self.site(Check::Race(location.touch), span)?,
            self.as_point(location.index, span)?,
            self.area(location.memory, granule as u32, span)?,
            location.point,
            self.point(bytes, span)?,
            self.kernel.truth(stores, span)?,
            self.kernel.truth(is_local, span)?,
            self.kernel.truth(self.cooperates, span)?,
        ];
        block.push(Statement::when(location.inside, vec![self.run("watch", arguments, span)?], span));
        Ok(())
    }
}
