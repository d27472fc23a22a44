/// An instruction set.
///
/// pulp's registers are aligned only as their numbers are. These types raise the alignment of
/// vectors in memory, since a load that straddles two cache lines takes twice as long.
pub trait Simd: pulp::Simd {
    /// Has the alignment of one register.
    type One: Copy + Send + Sync;
    /// Has that of two, up to a cache line.
    type Two: Copy + Send + Sync;
}

macro_rules! alignments {
    ($($name:ident $bytes:literal),*) => {$(
        #[derive(Clone, Copy)]
        #[repr(align($bytes))]
        #[allow(dead_code, unreachable_pub, reason = "not every processor has each")]
        pub struct $name;
    )*};
}

alignments!(Bytes16 16, Bytes32 32, Bytes64 64);

impl Simd for pulp::Scalar {
    type One = ();
    type Two = ();
}

#[cfg(target_arch = "aarch64")]
impl Simd for pulp::aarch64::Neon {
    type One = Bytes16;
    type Two = Bytes32;
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V3 {
    type One = Bytes32;
    type Two = Bytes64;
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V4 {
    type One = Bytes64;
    type Two = Bytes64;
}
