//! Dense linear algebra and vector arithmetic for the sigdet crates
