use std::io::{Write, stdout};

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use sigdet_workflow::Error;

#[derive(Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Sigdet::command(), "sigdet", &mut script);
        Ok(stdout().write_all(&script)?)
    }
}
