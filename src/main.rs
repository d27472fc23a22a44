//! The `sigdet` command: arguments, progress and printing. The work is in `sigdet-workflow`.

mod arguments;
mod commands;
mod printing;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use commands::Command;
use sigdet_workflow::Error;
use terminal::Terminal;

/// Learns a signal detector from a few labelled examples, holds it to a false-alarm rate, and finds
/// the signal in long recordings.
#[derive(Parser)]
#[command(version, after_help = "Try it: sigdet simulate recording -o demo")]
struct Sigdet {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// glibc hands freed memory back to the system until it has seen a large block freed (see "dynamic
/// mmap threshold" in mallopt(3)). Without this, a scan with filters spends half its time in page faults.
fn keep_freed_memory() {
    const BLOCK_BYTES: usize = 16 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES)));
}

fn main() -> ExitCode {
    keep_freed_memory();
    let Sigdet { command, threads } = Sigdet::parse();
    let terminal = Terminal::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    // With this thread in the pool, parallel work starts at once instead of after a wake-up. A
    // review needs it to serve its page.
    let pool = if matches!(command, Command::Review(_)) { pool } else { pool.use_current_thread() };
    let result = match pool.build_global() {
        Ok(()) => command.run(&terminal),
        Err(error) => Err(Error::Refused(format!("cannot start the threads: {error}"))),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wanted.
        Err(Error::Write(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Error::Unpaired(error)) => arguments::wrong_call(error),
        Err(error) => {
            terminal.error(&error);
            ExitCode::FAILURE
        }
    }
}
