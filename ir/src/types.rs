//! Types. They are interned for the whole process, so they are `Copy` and compare across modules.

use std::hash::Hash;
use std::ops::Deref;

use internment::Intern;
use smallvec::SmallVec;

use crate::Attr;

/// Marks a size, stride or offset that is known only at run time, as in MLIR.
pub const DYNAMIC: i64 = i64::MIN;

/// Interns a name or the text of a type that we do not know.
pub fn intern(text: &str) -> &'static str {
    Intern::<str>::from(text).as_ref()
}

/// The float types that the interpreter supports. Others, such as `f8E4M3FN` and `f80`, are [`Type::Opaque`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
}

impl FloatKind {
    pub const ALL: [Self; 4] = [Self::F16, Self::BF16, Self::F32, Self::F64];

    pub fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::BF16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// The value of a bit pattern. Every kind widens to `f64` exactly.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => half::bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f64::from(f32::from_bits(bits as u32)),
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// The bit pattern nearest to `value`, ties to even.
    #[inline(always)]
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::F16 => half::f16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::BF16 => half::bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
        }
    }
}

/// Rounds to `f32` by round-to-odd, so that rounding the result again to 16 bits gives the same as rounding once.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value || nearest.to_bits() & 1 == 1 {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits(if overshot { nearest.to_bits() - 1 } else { nearest.to_bits() + 1 })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// A signless integer of this width.
    Int(u32),
    SignedInt(u32),
    UnsignedInt(u32),
    Index,
    Float(FloatKind),
    MemRef(Shaped<MemRefType>),
    Tensor(Shaped<TensorType>),
    Vector(Intern<VectorType>),
    Function(Intern<FunctionType>),
    /// `complex<T>`, with the type of its parts.
    Complex(Intern<Type>),
    /// `!llvm.ptr`, with its address space.
    Pointer(u32),
    Aggregate(Intern<AggregateType>),
    /// Any other type, as its text with aliases expanded: `!gpu.async.token`, `tuple<f32>`, `none`.
    Opaque(Intern<str>),
}

pub trait Internable: Clone + Eq + Hash + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> Internable for T {}

/// A memref or tensor type. Its shape and its other parts are interned separately. Nothing interned is ever freed, and
/// a campaign makes far fewer distinct shapes and element types than combinations of the two.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Shaped<T: Internable> {
    /// `None` when unranked.
    shape: Option<Intern<SmallVec<[i64; 3]>>>,
    rest: Intern<T>,
}

impl<T: Internable> Copy for Shaped<T> {}

impl<T: Internable> Shaped<T> {
    fn new(shape: Option<&[i64]>, rest: Intern<T>) -> Self {
        Self { shape: shape.map(|shape| Intern::new(SmallVec::from_slice(shape))), rest }
    }

    #[inline]
    fn shape(&self) -> Option<&'static [i64]> {
        self.shape.map(|shape| &shape.as_ref()[..])
    }
}

impl<T: Internable> Deref for Shaped<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.rest
    }
}

/// The parts of a memref type other than its shape.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MemRefType {
    pub element: Type,
    pub layout: Layout,
    /// `None` is the default space, which MLIR also writes as 0.
    pub space: Option<Attr>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Layout {
    Identity,
    Strided {
        strides: Vec<i64>,
        offset: i64,
    },
    /// An affine map that is not the identity, or a dialect's attribute.
    Other(Attr),
}

/// The parts of a tensor type other than its shape.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TensorType {
    pub element: Type,
    pub encoding: Option<Attr>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    pub shape: Vec<i64>,
    pub element: Type,
    /// Bit `d` is set when dimension `d` is scalable.
    pub scalable: u64,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

/// A struct or an array of the `llvm` dialect.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AggregateType {
    Struct { name: Option<&'static str>, is_packed: bool, fields: Vec<Type> },
    Array(i64, Type),
}

impl AggregateType {
    pub fn member(&self, position: i64) -> Option<Type> {
        match self {
            Self::Struct { fields, .. } => fields.get(usize::try_from(position).ok()?).copied(),
            Self::Array(length, element) => (0..*length).contains(&position).then_some(*element),
        }
    }
}

impl From<AggregateType> for Type {
    fn from(ty: AggregateType) -> Self {
        Self::Aggregate(Intern::new(ty))
    }
}

/// The widest integer that has [parts](Type::parts).
pub const MAX_INT_WIDTH: u32 = 1024;

impl MemRefType {
    /// Unranked if there is no shape.
    pub fn shaped(self, shape: Option<&[i64]>) -> Type {
        Type::MemRef(Shaped::new(shape, Intern::new(self)))
    }
}

impl TensorType {
    /// Unranked if there is no shape.
    pub fn shaped(self, shape: Option<&[i64]>) -> Type {
        Type::Tensor(Shaped::new(shape, Intern::new(self)))
    }
}

impl From<VectorType> for Type {
    fn from(ty: VectorType) -> Self {
        Self::Vector(Intern::new(ty))
    }
}

impl Type {
    pub const I1: Self = Self::Int(1);
    pub const I8: Self = Self::Int(8);
    pub const I16: Self = Self::Int(16);
    pub const I32: Self = Self::Int(32);
    pub const I64: Self = Self::Int(64);
    pub const POINTER: Self = Self::Pointer(0);
    pub const F32: Self = Self::Float(FloatKind::F32);
    pub const F64: Self = Self::Float(FloatKind::F64);

    /// A memref with the identity layout in the default space.
    pub fn memref(shape: &[i64], element: Type) -> Self {
        MemRefType { element, layout: Layout::Identity, space: None }.shaped(Some(shape))
    }

    pub fn tensor(shape: &[i64], element: Type) -> Self {
        TensorType { element, encoding: None }.shaped(Some(shape))
    }

    pub fn vector(shape: &[i64], element: Type) -> Self {
        VectorType { shape: shape.to_vec(), element, scalable: 0 }.into()
    }

    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::Function(Intern::new(FunctionType { inputs: inputs.to_vec(), results: results.to_vec() }))
    }

    pub fn complex(part: Type) -> Self {
        Self::Complex(Intern::new(part))
    }

    /// `!llvm.struct<(...)>`.
    pub fn structure(fields: &[Type]) -> Self {
        AggregateType::Struct { name: None, is_packed: false, fields: fields.to_vec() }.into()
    }

    pub fn opaque(text: &str) -> Self {
        Self::Opaque(Intern::from(text))
    }

    /// The width of an integer of any signedness, or 64 for `index`.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        match self {
            Self::Int(width) | Self::SignedInt(width) | Self::UnsignedInt(width) => Some(width),
            Self::Index => Some(64),
            _ => None,
        }
    }

    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        match self {
            Self::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The width of an integer, `index` or float.
    pub fn bit_width(self) -> Option<u32> {
        self.int_width().or(self.float_kind().map(FloatKind::width))
    }

    /// The type of the parts of a complex type.
    pub fn as_complex(self) -> Option<Type> {
        match self {
            Self::Complex(part) => Some(*part),
            _ => None,
        }
    }

    pub fn as_aggregate(self) -> Option<&'static AggregateType> {
        match self {
            Self::Aggregate(ty) => Some(ty.as_ref()),
            _ => None,
        }
    }

    /// The type and the number of the parts of a scalar that is not one number of at most 64 bits. A complex number has
    /// its real part first. A wide integer is sign-extended to a multiple of 64 bits, and has its lowest bits first.
    #[inline]
    pub fn parts(self) -> Option<(Type, usize)> {
        match (self, self.int_width()) {
            (Self::Complex(part), _) if part.bit_width().is_some_and(|width| (1..=64).contains(&width)) => {
                Some((*part, 2))
            }
            (_, Some(width @ 65..=MAX_INT_WIDTH)) => Some((Self::I64, width.div_ceil(64) as usize)),
            _ => None,
        }
    }

    /// As [`Self::scalar`], but the type of the [parts](Self::parts) where the scalar has those. The arguments and
    /// results of a run hold numbers of this type.
    #[inline]
    pub fn part(self) -> Type {
        self.scalar().parts().map_or(self.scalar(), |(part, _)| part)
    }

    /// Whether this is an integer, `index` or float.
    #[inline]
    pub fn is_scalar(self) -> bool {
        self.bit_width().is_some()
    }

    pub fn as_memref(self) -> Option<&'static MemRefType> {
        match self {
            Self::MemRef(ty) => Some(ty.rest.as_ref()),
            _ => None,
        }
    }

    pub fn as_tensor(self) -> Option<&'static TensorType> {
        match self {
            Self::Tensor(ty) => Some(ty.rest.as_ref()),
            _ => None,
        }
    }

    pub fn as_vector(self) -> Option<&'static VectorType> {
        match self {
            Self::Vector(ty) => Some(ty.as_ref()),
            _ => None,
        }
    }

    pub fn as_function(self) -> Option<&'static FunctionType> {
        match self {
            Self::Function(ty) => Some(ty.as_ref()),
            _ => None,
        }
    }

    /// The shape of a ranked memref, tensor or vector.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match self {
            Self::MemRef(ty) => ty.shape(),
            Self::Tensor(ty) => ty.shape(),
            Self::Vector(ty) => Some(&ty.as_ref().shape),
            _ => None,
        }
    }

    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The scalar type at the bottom of this type, which may be a memref of vectors.
    #[inline]
    pub fn scalar(self) -> Type {
        self.element().element()
    }

    /// The element type of a memref, tensor or vector. Any other type is returned as it is.
    #[inline]
    pub fn element(self) -> Type {
        match self {
            Self::MemRef(ty) => ty.element,
            Self::Tensor(ty) => ty.element,
            Self::Vector(ty) => ty.element,
            _ => self,
        }
    }

    /// The same container with another shape; any other type stays as it is.
    pub fn with_shape(self, shape: &[i64]) -> Type {
        match self {
            Self::MemRef(ty) => Self::MemRef(Shaped::new(Some(shape), ty.rest)),
            Self::Tensor(ty) => Self::Tensor(Shaped::new(Some(shape), ty.rest)),
            Self::Vector(ty) => VectorType { shape: shape.into(), ..(*ty).clone() }.into(),
            _ => self,
        }
    }

    /// The same container with another element type. If `self` is not a container, the result is `element`.
    pub fn with_element(self, element: Type) -> Type {
        match self {
            Self::MemRef(ty) => MemRefType { element, ..(*ty).clone() }.shaped(ty.shape()),
            Self::Tensor(ty) => TensorType { element, ..(*ty).clone() }.shaped(ty.shape()),
            Self::Vector(ty) => VectorType { element, ..(*ty).clone() }.into(),
            _ => element,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FloatKind;

    #[test]
    fn narrowing_rounds_once() {
        // Just above the midpoint of 1 and its f16 successor; through f32 it would land on the tie.
        let value = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        assert_eq!(FloatKind::F16.round(value), 0x3c01);
        assert_eq!(FloatKind::F16.round(1.0 + 2f64.powi(-11)), 0x3c00);
    }
}
