//! The choice of an instruction set.

use std::sync::OnceLock;

pub use pulp::Arch;
use pulp::Simd;

/// The environment variable that caps the instruction set, at `avx2` or at `scalar`.
pub const CAP_VARIABLE: &str = "SIGDET_INSTRUCTIONS";

static CHOSEN: OnceLock<Arch> = OnceLock::new();

/// Evaluates an expression with the best instruction set of this processor.
///
/// What the expression calls must be `#[inline(always)]`, or it is compiled without those
/// instructions. That goes for closures too, so kernels are written with plain loops.
#[macro_export]
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        match $crate::chosen() {
            #[cfg(target_arch = "x86_64")]
            $crate::Arch::V4($simd) => $crate::with_simd!($simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Arch::V3($simd) => $crate::with_simd!($simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Arch::Neon($simd) => $crate::with_simd!($simd => $body),
            _ => {
                let $simd = $crate::Scalar::new();
                $body
            }
        }
    };
    // A generic function that is not inlined takes up its caller's instruction set with this form.
    ($simd:expr => $body:expr) => {
        $crate::enable($simd, #[inline(always)] || $body)
    };
}

/// Runs a kernel with an instruction set enabled.
///
/// The bound makes the closure `FnOnce` itself. The shim for any other kind is not inlined.
#[inline(always)]
pub fn enable<R>(simd: impl Simd, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// The instruction set of this process. It never changes, so tables may be laid out for it.
#[inline]
pub fn chosen() -> Arch {
    *CHOSEN.get_or_init(|| best_within(&std::env::var(CAP_VARIABLE).unwrap_or_default()))
}

/// Does what the environment variable would, if nothing has run yet. Returns whether AVX2 is now in
/// use.
pub fn cap_at_avx2() -> bool {
    CHOSEN.get_or_init(|| best_within("avx2"));
    instructions() == "AVX2"
}

fn best_within(cap: &str) -> Arch {
    match (cap, Arch::new()) {
        ("scalar", _) => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        ("avx2", Arch::V4(widest)) => Arch::V3(*widest),
        (_, best) => best,
    }
}

/// The name of the instruction set in use.
pub fn instructions() -> &'static str {
    match chosen() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "NEON",
        _ => "scalar",
    }
}

/// Asks for the cache line of a place, which may lie past the end of the slice.
#[inline(always)]
pub fn prefetch<T>(values: &[T], place: usize) {
    let _address = values.as_ptr().wrapping_add(place);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
