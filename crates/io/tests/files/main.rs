//! Every test writes the files that it reads.

mod annotations;
mod arrays;
mod build;
mod mutation;
mod raw;
mod recordings;
mod support;
mod windows;
mod writers;
