//! Damaged sources give errors, and never a panic.

use crate::{
    fuzzing::compile,
    testing::{Random, setting},
};

/// Tokens stand apart, so that they can be swapped.
const SOURCES: [&str; 3] = [
    "struct S { a : u8 , @align( 32 ) v : vec3f , m : mat2x2f , w : array< i16 , N > } const N = 2 * 2 ; \
     override K : i32 = 3 ; var<private> n : i32 = 1 ; alias A = array< S > ; \
     fn at ( x : A , p : vec2i ) -> f32 { return x [ clamp ( p , vec2i ( 0 ) , vec2i ( K ) ) ] . v . y ; } \
     @kernel fn f ( @index p : vec2i , @range r : vec2i , s : S , x : A , y : array< u8 > ) { \
     var t = 0.0 ; for ( var k = -1 ; k <= 1 ; k ++ ) { t += at ( x , ( p + k ) % r ) ; } \
     let q = & x [ p ] ; ( * q ) . w [ n ] -= 1 ; if ( t > 1.0 && s . a == 2u ) { return ; } else { n <<= 1u ; } \
     y [ p . y * r . x + p . x ] = select ( u8 ( t ) , 1u , p . x == 0 ) ; _ = shape ( & y ) ; }",
    "fn op ( a : vec2u , b : vec2u ) -> vec2u { return a ^ b ; } var<workgroup> w : array< atomic< u32 > , 4 > ; \
     @kernel fn f ( @builtin( local_invocation_index ) l : u32 , @local t : array< i8 > , x : array< i8 > , \
     c : array< atomic< i32 > > , @reduce( op , vec2u ( ) ) r : vec2u , @reduce( min ) b : array< f32 > ) { \
     var own : array< i8 , 8 > ; copy ( x , l , own , 0 , 8 ) ; copy ( own , 0 , t , l , 8 ) ; workgroupBarrier ( ) ; \
     atomicMax ( & c [ l ] , t [ 0 ] ) ; combine ( r , vec2u ( l ) ) ; combine ( b [ l ] , 1.0 ) ; \
     switch l { case 0 , default : { atomicAdd ( & w [ 1 ] , arrayLength ( & x ) ) ; } } \
     loop { continuing { break if workgroupUniformLoad ( & t [ 1 ] ) > 0 ; } } }",
    "struct D { n : u32 , v : array< vec2f > } struct U { m : mat3x3f , k : array< vec4u , 2 > } \
     @group( 0 ) @binding( 0 ) var< storage , read_write > d : D ; @group( 0 ) @binding( 1 ) var< uniform > u : U ; \
     @compute @workgroup_size( 4 , 2 ) fn f ( @builtin( global_invocation_id ) g : vec3u ) { \
     if g . x < arrayLength ( & d . v ) { d . v [ g . x ] . x += u . m [ 1 ] [ u . k [ d . n ] . z ] ; } }",
];
const STRAYS: [&str; 10] =
    ["0", "4294967295", "2147483648", "-2147483648", "0x7fffffff", "f", "u64", "bool", "é", "1e9"];

#[test]
fn damaged_sources_never_panic() {
    let rounds = setting("KERNELGRAPH_SOURCES").unwrap_or(10_000);
    SOURCES.iter().for_each(|source| compile(source).unwrap());
    let mut compiled = 0;
    for seed in 0..rounds {
        let mut random = Random(seed);
        let source = random.pick(&SOURCES);
        let mut tokens: Vec<&str> = source.split_whitespace().collect();
        for _ in 0..=random.below(3) {
            let (at, other) = (random.below(tokens.len() as u32) as usize, random.pick(&tokens));
            let is_like =
                |token: &&str| token.starts_with(char::is_alphanumeric) == other.starts_with(char::is_alphanumeric);
            match random.below(6) {
                0 => drop(tokens.remove(at)),
                1 => tokens.insert(at, other),
                2 => tokens[at] = random.pick(&STRAYS),
                _ => tokens[at..].iter_mut().filter(|token| is_like(token)).take(1).for_each(|token| *token = other),
            }
        }
        let damaged = tokens.join(" ");
        let outcome = std::panic::catch_unwind(|| compile(&damaged));
        compiled += u32::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {damaged}")).is_ok());
    }
    assert!(compiled > rounds as u32 / 50, "only {compiled} sources got as far as code");
}
