//! The storage of tensors, vectors and buffers: an array of scalars of one type.
//!
//! The bits lie side by side as little-endian bytes, as native code stores them. Flags such as poison, and residues, are
//! kept apart and take no memory until a scalar has one.

mod kernels;
mod residues;
mod walk;

pub(crate) use self::kernels::has_kernel;
pub(crate) use self::walk::Walk;
use crate::Scalar;
use crate::scalar::ScalarType;

#[derive(Debug)]
pub(crate) struct DenseArray {
    num: ScalarType,
    /// The bytes of one scalar: 1, 2, 4 or 8.
    size: u8,
    /// The mask to apply after sign extension: all bits for an integer, and those of its width for a float.
    mask: u64,
    bytes: Vec<u8>,
    /// How many of `flags` are not zero.
    flagged: usize,
    /// Empty, or one for each scalar.
    flags: Vec<u8>,
    /// Empty, or for each scalar what its tag holds above the flags.
    residues: Vec<u64>,
}

impl Default for DenseArray {
    fn default() -> Self {
        Self::zeros(ScalarType::INDEX, 0)
    }
}

impl Clone for DenseArray {
    fn clone(&self) -> Self {
        let flags = if self.flagged == 0 { Vec::new() } else { self.flags.clone() };
        Self { bytes: self.bytes.clone(), flags, residues: self.residues.clone(), ..*self }
    }
}

impl PartialEq for DenseArray {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl DenseArray {
    pub fn zeros(num: ScalarType, length: usize) -> Self {
        let size = num.width().div_ceil(8).next_power_of_two() as u8;
        let mask = if matches!(num, ScalarType::Int(_)) { u64::MAX } else { u64::MAX >> (64 - num.width()) };
        let bytes = vec![0; length * usize::from(size)];
        Self { num, size, mask, bytes, flagged: 0, flags: Vec::new(), residues: Vec::new() }
    }

    pub fn filled(num: ScalarType, length: usize, value: Scalar) -> Self {
        let mut array = Self::zeros(num, length);
        // Pages of zeros take no memory until they are written.
        if value.bits == 0 {
            array.fill_tags(value)
        } else {
            array.fill(value)
        }
        array
    }

    pub fn of(num: ScalarType, scalars: &[Scalar]) -> Self {
        let mut array = Self::zeros(num, 0);
        let bits = scalars.iter().map(|scalar| scalar.bits);
        array.bytes = match array.size {
            8 => bits.map(u64::to_le_bytes).collect::<Vec<_>>().into_flattened(),
            4 => bits.map(|bits| (bits as u32).to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            2 => bits.map(|bits| (bits as u16).to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            _ => bits.map(|bits| bits as u8).collect(),
        };
        if scalars.iter().fold(0, |all, scalar| all | scalar.tag) != 0 {
            scalars.iter().enumerate().for_each(|(position, scalar)| array.set_tag(position, scalar.tag));
        }
        array
    }

    pub fn from_fn(num: ScalarType, length: usize, mut scalar: impl FnMut(usize) -> Scalar) -> Self {
        let mut array = Self::zeros(num, length);
        (0..length).for_each(|position| array.set(position, scalar(position)));
        array
    }

    pub fn num(&self) -> ScalarType {
        self.num
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bytes.len() >> self.size.trailing_zeros()
    }

    /// The bytes of one scalar.
    #[inline(always)]
    pub fn scalar_size(&self) -> usize {
        self.size.into()
    }

    /// Whether any scalar has a flag, or may have a residue.
    #[inline(always)]
    pub fn has_tags(&self) -> bool {
        self.flagged | self.residues.len() != 0
    }

    /// Gives the array `length` scalars without tags. Their bits are arbitrary, so the caller must set them all.
    #[inline(always)]
    pub fn reset(&mut self, length: usize) {
        if self.bytes.len() != length * self.scalar_size() {
            self.resize(length);
        }
        self.flagged = 0;
        self.flags.clear();
        self.residues.clear();
    }

    #[inline(never)]
    fn resize(&mut self, length: usize) {
        match self.bytes.capacity() {
            // Fresh pages are zero already.
            0 => self.bytes = vec![0; length * self.scalar_size()],
            _ => self.bytes.resize(length * self.scalar_size(), 0),
        }
    }

    #[inline(always)]
    fn try_bits(&self, position: usize) -> Option<u64> {
        let signed = if self.size == 4 {
            i32::from_le_bytes(*self.bytes.as_chunks().0.get(position)?).into()
        } else if self.size == 8 {
            i64::from_le_bytes(*self.bytes.as_chunks().0.get(position)?)
        } else if self.size == 2 {
            i16::from_le_bytes(*self.bytes.as_chunks().0.get(position)?).into()
        } else {
            (*self.bytes.get(position)? as i8).into()
        };
        Some(signed as u64 & self.mask)
    }

    #[inline(always)]
    fn try_set_bits(&mut self, position: usize, bits: u64) -> Option<()> {
        if self.size == 4 {
            *self.bytes.as_chunks_mut().0.get_mut(position)? = (bits as u32).to_le_bytes();
        } else if self.size == 8 {
            *self.bytes.as_chunks_mut().0.get_mut(position)? = bits.to_le_bytes();
        } else if self.size == 2 {
            *self.bytes.as_chunks_mut().0.get_mut(position)? = (bits as u16).to_le_bytes();
        } else {
            *self.bytes.get_mut(position)? = bits as u8;
        }
        Some(())
    }

    #[inline(always)]
    fn tag(&self, position: usize) -> u64 {
        let residue = self.residues.get(position).copied().unwrap_or(0);
        residue << 8 | u64::from(self.flags.get(position).copied().unwrap_or(0))
    }

    #[inline(never)]
    fn set_tag(&mut self, position: usize, tag: u64) {
        let (flags, residue) = (tag as u8, tag >> 8);
        if flags != 0 && self.flags.is_empty() {
            self.flags.resize(self.len(), 0);
        }
        if let Some(old) = self.flags.get_mut(position) {
            self.flagged = self.flagged + usize::from(flags != 0) - usize::from(*old != 0);
            *old = flags;
        }
        if residue != 0 && self.residues.is_empty() {
            self.residues.resize(self.len(), 0);
        }
        if let Some(old) = self.residues.get_mut(position) {
            *old = residue;
        }
    }

    #[inline(always)]
    pub fn try_get(&self, position: usize) -> Option<Scalar> {
        Some(Scalar { bits: self.try_bits(position)?, tag: if self.has_tags() { self.tag(position) } else { 0 } })
    }

    #[inline(always)]
    pub fn try_set(&mut self, position: usize, value: Scalar) -> Option<()> {
        self.try_set_bits(position, value.bits)?;
        if self.has_tags() || value.tag != 0 {
            self.set_tag(position, value.tag);
        }
        Some(())
    }

    /// Like [`Self::set`], this panics if there is no such position.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Scalar {
        self.try_get(position).expect("a position in the array")
    }

    #[inline(always)]
    pub fn set(&mut self, position: usize, value: Scalar) {
        self.try_set(position, value).expect("a position in the array");
    }

    pub fn update(&mut self, mut change: impl FnMut(Scalar) -> Scalar) {
        (0..self.len()).for_each(|position| self.set(position, change(self.get(position))));
    }

    #[inline]
    pub fn fill(&mut self, value: Scalar) {
        match self.size {
            8 => self.bytes.as_chunks_mut().0.fill(value.bits.to_le_bytes()),
            4 => self.bytes.as_chunks_mut().0.fill((value.bits as u32).to_le_bytes()),
            2 => self.bytes.as_chunks_mut().0.fill((value.bits as u16).to_le_bytes()),
            _ => self.bytes.fill(value.bits as u8),
        }
        self.fill_tags(value);
    }

    #[inline]
    fn fill_tags(&mut self, value: Scalar) {
        let length = self.len();
        self.reset(length);
        if value.flags() != 0 {
            self.flagged = length;
            self.flags.resize(length, value.flags());
        }
        if value.tag >> 8 != 0 {
            self.residues.resize(length, value.tag >> 8);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> + Clone {
        (0..self.len()).map(|position| self.get(position))
    }

    pub fn to_vec(&self) -> Vec<Scalar> {
        let plain = |signed: i64| Scalar::from_bits(signed as u64 & self.mask);
        let mut all: Vec<Scalar> = match self.size {
            8 => self.bytes.as_chunks().0.iter().map(|&it| plain(i64::from_le_bytes(it))).collect(),
            4 => self.bytes.as_chunks().0.iter().map(|&it| plain(i32::from_le_bytes(it).into())).collect(),
            2 => self.bytes.as_chunks().0.iter().map(|&it| plain(i16::from_le_bytes(it).into())).collect(),
            _ => self.bytes.iter().map(|&it| plain((it as i8).into())).collect(),
        };
        if self.has_tags() {
            all.iter_mut().enumerate().for_each(|(position, scalar)| scalar.tag = self.tag(position));
        }
        all
    }

    /// For an array of `i1`, whether every scalar is true and has no tag.
    #[inline]
    pub fn is_all_set(&self) -> bool {
        !self.has_tags() && self.bytes.iter().all(|&byte| byte != 0)
    }

    /// The flags of any scalar at `first`, `first + stride` and so on.
    pub fn flags_along(&self, first: usize, stride: i64, length: usize) -> u8 {
        let at = |number: usize| self.flags[first.wrapping_add_signed(number as isize * stride as isize)];
        if self.flagged == 0 { 0 } else { (0..length).fold(0, |all, number| all | at(number)) }
    }

    /// Fills `bits` from the scalars at `first`, `first + stride` and so on.
    pub fn bits_along(&self, first: usize, stride: i64, bits: &mut [u64]) {
        let at = |number: usize| first.wrapping_add_signed(number as isize * stride as isize);
        match (stride, self.size) {
            (0, _) => bits.fill(self.get(first).bits),
            (1, 4) => (bits.iter_mut().zip(&self.bytes.as_chunks().0[first..]))
                .for_each(|(to, &from)| *to = i64::from(i32::from_le_bytes(from)) as u64 & self.mask),
            (1, 8) => (bits.iter_mut().zip(&self.bytes.as_chunks().0[first..]))
                .for_each(|(to, &from)| *to = u64::from_le_bytes(from)),
            _ => bits.iter_mut().enumerate().for_each(|(number, to)| *to = self.get(at(number)).bits),
        }
    }

    /// Sets the scalars from `first` on to `bits`, without tags.
    pub fn set_bits_from(&mut self, first: usize, bits: &[u64]) {
        match (self.has_tags(), self.size) {
            (false, 4) => (self.bytes.as_chunks_mut().0[first..].iter_mut().zip(bits))
                .for_each(|(to, &from)| *to = (from as u32).to_le_bytes()),
            (false, 8) => (self.bytes.as_chunks_mut().0[first..].iter_mut().zip(bits))
                .for_each(|(to, &from)| *to = from.to_le_bytes()),
            _ => (first..).zip(bits).for_each(|(position, &bits)| self.set(position, Scalar::from_bits(bits))),
        }
    }
}
