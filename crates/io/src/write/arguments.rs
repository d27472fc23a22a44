//! The check that every writer makes of its arguments.

/// Refuses arguments that do not describe a valid file.
pub(super) fn require(condition: bool, message: &str) -> std::io::Result<()> {
    if condition {
        Ok(())
    } else {
        Err(std::io::Error::new(std::io::ErrorKind::InvalidInput, message))
    }
}
