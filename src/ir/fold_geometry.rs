//! The values of products with matrices, and of the built-in functions that take float vectors or matrices whole.
//!
//! Lowering does not check the arguments of built-in functions, so those that do not fit give no value.

use super::constant::Constant;

type Vector = Vec<f64>;
/// By columns.
type Matrix = Vec<Vector>;

/// A scalar counts as a vector of one.
fn vector(value: &Constant) -> Option<Vector> {
    value.parts().iter().map(Constant::float).collect()
}

/// A vector counts as a matrix of one row.
fn matrix(value: &Constant) -> Option<Matrix> {
    value.parts().iter().map(vector).collect()
}

fn of_vector(vector: Vector) -> Constant {
    match vector[..] {
        [scalar] => Constant::Float(scalar),
        _ => Constant::Composite(vector.into_iter().map(Constant::Float).collect()),
    }
}

fn of_matrix(matrix: Matrix) -> Constant {
    Constant::Composite(matrix.into_iter().map(of_vector).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

fn scaled(factor: f64, a: &[f64]) -> Vector {
    a.iter().map(|component| factor * component).collect()
}

fn difference(a: &[f64], b: &[f64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn transposed(columns: &[Vector]) -> Option<Matrix> {
    let row = |position: usize| columns.iter().map(|column| column.get(position).copied()).collect();
    (0..columns.first()?.len()).map(row).collect()
}

/// Of a square matrix, along its first row.
fn determinant(columns: &[Vector]) -> f64 {
    if columns.is_empty() {
        return 1.0;
    }
    let term = |position: usize| {
        let mut minor: Matrix = columns.iter().map(|column| column[1..].to_vec()).collect();
        minor.remove(position);
        let sign = if position.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * columns[position][0] * determinant(&minor)
    };
    (0..columns.len()).map(term).sum()
}

fn refracted(incident: &[f64], normal: &[f64], ratio: f64) -> Vector {
    let cosine = dot(normal, incident);
    let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    if squared < 0.0 {
        return vec![0.0; incident.len()];
    }
    difference(&scaled(ratio, incident), &scaled(ratio * cosine + squared.sqrt(), normal))
}

/// A matrix or a vector, times a matrix.
pub fn times_matrix(left: &Constant, right: &Constant) -> Option<Constant> {
    Constant::compose(right.parts().iter().map(|column| times_vector(left, column)))
}

pub fn times_vector(left: &Constant, right: &Constant) -> Option<Constant> {
    let column = vector(right)?;
    Some(of_vector(transposed(&matrix(left)?)?.iter().map(|row| dot(row, &column)).collect()))
}

pub fn on_matrix(name: &str, value: &Constant) -> Option<Constant> {
    let columns = matrix(value)?;
    let is_square = columns.iter().all(|column| column.len() == columns.len());
    match name {
        "transpose" => transposed(&columns).map(of_matrix),
        "determinant" if is_square => Some(Constant::Float(determinant(&columns))),
        _ => None,
    }
}

pub fn on_vectors(name: &str, values: &[Constant]) -> Option<Constant> {
    let vectors: Vec<Vector> = values.iter().map(vector).collect::<Option<_>>()?;
    Some(of_vector(match (name, &vectors[..]) {
        ("length", [a]) => vec![length(a)],
        ("normalize", [a]) => a.iter().map(|component| component / length(a)).collect(),
        (_, [a, b, ..]) if a.len() != b.len() => return None,
        ("dot", [a, b]) => vec![dot(a, b)],
        ("distance", [a, b]) => vec![length(&difference(a, b))],
        ("cross", [a, b]) if a.len() == 3 => {
            vec![a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
        }
        ("faceForward", [a, b, c]) => scaled(if dot(b, c) < 0.0 { 1.0 } else { -1.0 }, a),
        ("reflect", [incident, normal]) => difference(incident, &scaled(2.0 * dot(normal, incident), normal)),
        ("refract", [incident, normal, ratio]) => refracted(incident, normal, *ratio.first()?),
        _ => return None,
    }))
}
